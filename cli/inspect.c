/* millrace inspect. It binds the step that `decode` would run, and looks through that at the file. */
#include "cli/commands.h"
#include "cli/launch.h"
#include "cli/step-options.h"
#include "cli/terminal.h"
#include "components/mainframe/file-input-ebcdic.h"
#include "formats/cobol/inspect/diagnosis.h"
#include "formats/cobol/inspect/listing.h"

#define READER "file-input-ebcdic"

enum { MOST_TYPES_TRIED = 64 };

typedef struct {
  MrNode *job; /* of one step */
  const char *path;
  guint64 wanted;
} Inspection;

/* Binding */

typedef struct {
  MrComponent component; /* the reader, with one of the bind functions below */
  const MrComponent *components[2];
  MrRunOptions options;
  MrRun *run;
  const MrLayout *layout;
  MrStep *step;
} Binding;

/* A bind function is given nothing of its caller's. */
static Binding *under_way;

static gboolean
bind_layout (MrStep *step, GError **error)
{
  under_way->layout = mr_layout_params_bind (step, mr_file_input_ebcdic_layout (step), NULL, NULL, error);
  return under_way->layout != NULL;
}

static gboolean
bind_reader (MrStep *step, GError **error)
{
  under_way->step = step;
  return mr_component_find (READER)->bind (step, error);
}

static void
binding_free (Binding *binding)
{
  mr_run_free (binding->run);
  g_free (binding);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Binding, binding_free)

static MrNode *
step_of (const MrNode *job)
{
  return job->children->pdata[0];
}

/* Takes over the job. */
static Binding *
binding_new (MrNode *job, gboolean (*bind) (MrStep *, GError **))
{
  Binding *binding = under_way = g_new0 (Binding, 1);

  binding->component = *mr_component_find (READER);
  binding->component.bind = bind;
  binding->component.need = NULL;
  binding->components[0] = &binding->component;
  binding->options.components = binding->components;
  binding->run = mr_run_new (job, &binding->options);
  under_way = NULL;
  return binding;
}

static gboolean
is_bound (const Binding *binding)
{
  return mr_run_problems (binding->run)->len == 0;
}

static MrSurvey *
survey_job (const Inspection *self, MrNode *job, MrSurveyPlan plan)
{
  g_autoptr (Binding) binding = binding_new (job, bind_reader);

  if (!is_bound (binding))
    return NULL;

  MrRecordSource source = mr_file_input_ebcdic_source (binding->step, self->path);
  return mr_survey_new (&source, plan);
}

static MrSurvey *
retry (const char *const *changes, MrSurveyPlan plan, gpointer data)
{
  const Inspection *self = data;
  MrNode *job = mr_node_copy (self->job), *step = step_of (job);

  for (; *changes; changes += 2) {
    MrAttribute *attribute = mr_node_set (step, changes[0], changes[1]);

    if (!*changes[1])
      g_ptr_array_remove (step->attributes, attribute);
  }
  return survey_job (self, job, plan);
}

/* Several 01 levels without a rule */

static MrNode *
with_only (MrNode *job, const MrItem *record)
{
  mr_node_set_literal (mr_node_add (step_of (job), "record"), "name", record->name);
  return job;
}

/* The 01 level that the wanted record fits, or else that most records do; NULL if rules are not what lacks.
 */
static const MrItem *
likeliest_record (const Inspection *self, const MrLayout *layout)
{
  const MrItem *best = NULL;
  guint64 best_score = 0;

  for (guint i = 0; layout->records->len > 1 && i < MIN (layout->records->len, MOST_TYPES_TRIED); i++) {
    const MrItem *record = layout->records->pdata[i];
    g_autoptr (MrSurvey) survey = survey_job (self, with_only (mr_node_copy (self->job), record),
                                              (MrSurveyPlan){ .wanted = self->wanted });
    guint64 score =
        !survey ? 0 : 1 + survey->fitting + (self->wanted && survey->listed_fits ? G_MAXUINT32 : 0);

    if (score > best_score) {
      best = record;
      best_score = score;
    }
  }
  return best;
}

/* The command */

static int
inspect_data (Inspection *self, const MrLayout *layout, GString *out)
{
  g_autoptr (Binding) binding = binding_new (mr_node_copy (self->job), bind_reader);
  const MrItem *record = is_bound (binding) ? NULL : likeliest_record (self, layout);
  g_autoptr (GError) error = NULL;

  if (record) {
    g_string_append_printf (
        out, "\nNo rule says which 01 level each record is, so all are read here as %s.\n", record->name);
    binding_free (binding);
    binding = binding_new (mr_node_copy (with_only (self->job, record)), bind_reader);
  }
  if (mr_launch_complain (binding->run))
    return MR_EXIT_USAGE;

  MrRecordSource source = mr_file_input_ebcdic_source (binding->step, self->path);
  gboolean done =
      mr_diagnose (&(MrPatient){ &source, self->wanted, record != NULL, retry, self }, out, &error);
  fputs (out->str, stdout);
  return done ? MR_EXIT_DONE : mr_complain (MR_EXIT_FAILED, "%s", error->message);
}

static int
inspect (Inspection *self, const char *data)
{
  g_autoptr (Binding) binding = binding_new (mr_node_copy (self->job), bind_layout);
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  if (mr_launch_complain (binding->run))
    return MR_EXIT_USAGE;
  mr_list_layout (binding->layout, out);
  if (!data) {
    fputs (out->str, stdout);
    return MR_EXIT_DONE;
  }
  g_auto (GStrv) paths = mr_input_expand (data, &error);
  if (!paths)
    return mr_complain (MR_EXIT_FAILED, "%s", error->message);
  self->path = paths[0];
  if (g_str_equal (data, "-")
      || (g_file_test (self->path, G_FILE_TEST_EXISTS) && !g_file_test (self->path, G_FILE_TEST_IS_REGULAR)))
    return mr_complain (MR_EXIT_USAGE,
                        "%s: inspect reads its input more than once, so it needs a regular file", data);
  if (paths[1])
    g_string_append_printf (out, "\nOf the files that match, this is about the first: %s\n", self->path);
  return inspect_data (self, binding->layout, out);
}

static gboolean
set_record_number (const char *option, const char *value, gpointer wanted, GError **error)
{
  return g_ascii_string_to_unsigned (value, 10, 1, G_MAXINT64, wanted, NULL)
         || mr_fail (error, MR_ERROR_INVALID, "it takes a number; the first record is 1");
}

int
mr_command_inspect (int argc, char **argv)
{
  g_autoptr (MrOptions) options = mr_options_new (
      "inspect [DATA] --copybook FILE [OPTION]...",
      "Shows a copybook's items with their offsets and sizes. With DATA, it also shows a record with its\n"
      "bytes, and says where the file stops fitting the copybook and what the cause may be.");
  g_autoptr (MrNode) job = mr_node_new ("job");
  MrNode *step = mr_node_add (job, READER);
  Inspection self = { .job = job };
  int exit_code;

  mr_node_set (job, "name", "inspect");
  mr_node_set (job, "format", "1");
  mr_node_set (step, "id", "read");
  mr_node_set (step, "file", "-");
  mr_options_add (
      options,
      (MrOption){ "record-number", 0, "N",
                  "The record to show, from 1. By default the first that does not fit, or else the first.",
                  set_record_number, &self.wanted });
  mr_decode_options_add (options, step);

  char **operands = mr_options_parse (options, argc, argv, 0, 1, &exit_code);
  if (!operands)
    return exit_code;
  if (self.wanted && !operands[0])
    return mr_complain (MR_EXIT_USAGE, "--record-number needs a data file");
  return inspect (&self, operands[0]);
}
