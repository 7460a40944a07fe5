/* millrace inspect. It binds the step that `decode` would run, and looks through that at the file. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "components/mainframe/inspection.h"
#include "formats/cobol/inspect/listing.h"
#include "lib/conversion.h"

static void
print_sentences (const GPtrArray *sentences)
{
  for (guint i = 0; i < sentences->len; i++)
    printf ("  %s\n", (const char *) sentences->pdata[i]);
}

/* Gives whether the run has problems. */
static gboolean
complain (const MrRun *run)
{
  const GPtrArray *problems = mr_run_problems (run);

  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *text = mr_remark_text (problems->pdata[i]);
    mr_complain (MR_EXIT_USAGE, "%s", text);
  }
  return problems->len > 0;
}

static int
inspect_data (MrInspection *inspection, const char *path, guint64 wanted, const GString *preamble)
{
  const MrPatient *patient = mr_inspection_open (inspection, path, wanted);
  g_autoptr (GError) error = NULL;

  if (!patient) {
    complain (mr_inspection_run (inspection));
    return MR_EXIT_USAGE;
  }
  fputs (preamble->str, stdout);
  if (patient->stand_in)
    printf ("\nNo rule says which 01 level each record is, so all are read here as %s.\n",
            patient->stand_in->name);

  g_autoptr (MrDiagnosis) diagnosis = mr_diagnose (patient, (MrFileSurveyPlan){ TRUE, wanted }, &error);
  if (!diagnosis)
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);
  if (diagnosis->listing)
    printf ("\n%s", diagnosis->listing);
  puts ("\nDiagnosis");
  print_sentences (diagnosis->findings);
  print_sentences (diagnosis->causes);
  if (wanted && !diagnosis->listing)
    return mr_complain (MR_EXIT_FAILED,
                        "%s: there is no record %" G_GUINT64_FORMAT "; %" G_GUINT64_FORMAT " could be read",
                        path, wanted, diagnosis->records);
  return MR_EXIT_DONE;
}

static int
inspect (const MrNode *job, const char *data, guint64 wanted)
{
  const MrRunOptions options = { 0 };
  g_autoptr (MrInspection) inspection = mr_inspection_new (job, &options);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (complain (mr_inspection_run (inspection)))
    return MR_EXIT_USAGE;
  mr_list_layout (mr_inspection_layout (inspection), out);
  if (!data) {
    fputs (out->str, stdout);
    return MR_EXIT_DONE;
  }
  g_auto (GStrv) paths = mr_input_expand (data, &error);
  if (!paths)
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);
  if (g_str_equal (data, "-")
      || (g_file_test (paths[0], G_FILE_TEST_EXISTS) && !g_file_test (paths[0], G_FILE_TEST_IS_REGULAR)))
    return mr_complain (MR_EXIT_USAGE,
                        "%s: inspect reads its input more than once, so it needs a regular file", data);
  if (paths[1])
    g_string_append_printf (out, "\nOf the files that match, this is about the first: %s\n", paths[0]);
  return inspect_data (inspection, paths[0], wanted, out);
}

static gboolean
set_record_number (const char *option, const char *value, gpointer wanted, GError **error)
{
  return g_ascii_string_to_unsigned (value, 10, 1, G_MAXINT64, wanted, NULL)
         || mr_fail (error, MR_ERROR_INVALID, "it takes a number; the first record is 1");
}

int
mr_command_inspect (const MrArguments *arguments)
{
  static const MrSyntax syntax = {
    "inspect [DATA] --copybook FILE [OPTION]...",
    "Shows a copybook's items with their offsets and sizes. With DATA, it also shows a record with its\n"
    "bytes, and says where the file stops fitting the copybook and what the cause may be.",
    0, 1
  };
  g_autoptr (MrOptions) options = mr_options_new ();
  g_autoptr (MrNode) job = mr_node_new ("job");
  MrNode *step = mr_node_add (job, "file-input-ebcdic");
  guint64 wanted = 0;
  int exit_code;

  mr_node_set (job, "name", "inspect");
  mr_node_set (job, "format", "1");
  mr_node_set (step, "id", "read");
  mr_node_set (step, "file", "-");
  mr_options_add (
      options,
      (MrOption){ "record-number", 0, "N",
                  "The record to show, from 1. By default the first that does not fit, or else the first.",
                  set_record_number, &wanted });
  mr_decode_options_add (options, step);

  char **operands = mr_arguments_parse (&syntax, options, arguments, &exit_code);
  if (!operands)
    return exit_code;
  if (wanted && !operands[0])
    return mr_complain (MR_EXIT_USAGE, "--record-number needs a data file");
  return inspect (job, operands[0], wanted);
}
