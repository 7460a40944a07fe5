/* The records of a mainframe file, as the job's `step` reads them. With `data`, it reads that file in place
 * of its own. `want` names one of the parts at the end of this file. */
#include "components/mainframe/framing-params.h"
#include "designer/answers/bench.h"
#include "designer/answers/bytes.h"
#include "formats/cobol/inspect/listing.h"

enum { MOST_BRANCHES = 1000, SOON_COUNTED = 32 << 20, USUAL_RATIO = 10 /* of compression */ };

static const char *const usual_encodings[] = { "IBM037", "IBM500",     "IBM1047", "IBM1140",
                                               "IBM273", "IBM277",     "IBM278",  "IBM280",
                                               "IBM284", "IBM285",     "IBM297",  "IBM930",
                                               "ASCII",  "ISO-8859-1", "UTF-8",   NULL };

static void
say_remarks (MrAnswer *answer, const char *key, const GPtrArray *remarks)
{
  mr_say_list (answer, key);
  for (guint i = 0; i < remarks->len; i++)
    mr_say_text (answer, NULL, ((const MrRemark *) remarks->pdata[i])->message);
  mr_say_end (answer);
}

/* What a rule can be about. */
static void
find_branches (const GPtrArray *items, GPtrArray *names)
{
  for (guint i = 0; i < items->len && names->len < MOST_BRANCHES; i++) {
    const MrItem *item = items->pdata[i];

    if (!item->filler && (!item->parent || mr_area_of (item)))
      g_ptr_array_add (names, item->name);
    find_branches (item->children, names);
  }
}

static const MrCodePage *
code_page_of (const MrBench *bench, const MrLayout *layout)
{
  const char *name = mr_node_get (bench->job->children->pdata[bench->job->children->len - 1], "encoding");
  const MrCodePage *page = layout ? ((const MrItem *) layout->records->pdata[0])->code_page
                           : name ? mr_code_page (name, NULL)
                                  : NULL;

  return page ? page : mr_code_page ("IBM037", NULL);
}

static void
say_worked_out (gpointer answer, const char *param, const char *value)
{
  mr_say_text (answer, param, value);
}

/* Counts the records if that is quick, and otherwise gives an `estimate` by the first. */
static void
measure (MrBench *bench)
{
  mr_bench_reach (bench, MR_SURVEY_SAMPLE);
  if (bench->cursor->has_ended)
    return;

  const MrInput *input = bench->cursor->input;
  gboolean is_plain = mr_input_length (input) != 0;
  guint64 size = mr_input_size (input), taken = is_plain ? bench->end : mr_input_position (input);
  gint64 estimate = (gint64) ((double) bench->records * (double) size / (double) MAX (taken, 1));

  mr_bench_approach (bench, G_MAXINT64);
  if (size && size - mr_input_position (bench->cursor->input) <= SOON_COUNTED / (is_plain ? 1 : USUAL_RATIO))
    while (mr_bench_next (bench))
      ;
  else
    mr_say_number (bench->answer, "estimate", estimate);
}

/* It changes with the file and with the copybooks. */
static void
say_version (const MrBench *bench, const MrLayout *layout, const GPtrArray *problems)
{
  g_autoptr (GString) text = g_string_new (bench->stamp);

  if (layout)
    mr_list_layout (layout, text);
  for (guint i = 0; i < problems->len; i++)
    g_string_append (text, ((const MrRemark *) problems->pdata[i])->message);

  g_autofree char *version = g_compute_checksum_for_string (G_CHECKSUM_SHA256, text->str, (gssize) text->len);
  mr_say_text (bench->answer, "version", version);
}

/* Gives the step's `problems`, the `notes` on its copybook, the `file`, the `characters` of its code page,
 * the `branches` that rules can name, and what was `workedOut`. */
static gboolean
say_summary (MrBench *bench, GError **error)
{
  const MrRun *run = mr_inspection_run (bench->inspection);
  const MrLayout *layout = mr_inspection_layout (bench->inspection);
  const MrCodePage *page = code_page_of (bench, layout);
  g_autoptr (GPtrArray) branches = g_ptr_array_new ();
  MrAnswer *answer = bench->answer;

  if (bench->cursor)
    measure (bench);
  if (layout) {
    find_branches (layout->records, branches);
    mr_say_texts (answer, "notes", layout->notes);
  }
  mr_say_texts (answer, "branches", branches);
  say_remarks (answer, "problems", mr_run_problems (run));
  say_version (bench, layout, mr_run_problems (run));
  mr_say_list (answer, "encodings");
  for (const char *const *name = usual_encodings; *name; name++)
    mr_say_text (answer, NULL, *name);
  mr_say_end (answer);
  if (bench->path)
    mr_say_text (answer, "file", bench->path);
  if (page) {
    mr_say_text (answer, "encoding", page->name);
    mr_say_characters (answer, "characters", page);
  }
  if (bench->patient && bench->patient->stand_in)
    mr_say_text (answer, "standIn", bench->patient->stand_in->name);
  mr_say_flag (answer, "isUnframed", bench->unframed);
  mr_say_object (answer, "workedOut");
  if (bench->cursor && !bench->unframed && bench->cursor->framer)
    mr_framing_params_compare (bench->patient->source->framing, mr_framer_framing (bench->cursor->framer),
                               say_worked_out, answer);
  mr_say_end (answer);
  if (bench->cursor && bench->cursor->framer)
    mr_say_flag (answer, "isDecided", mr_framer_is_decided (bench->cursor->framer));
  return TRUE;
}

/* Gives what `millrace inspect` says of the first records: `findings` and `causes`, and the `cure` as the
 * values of attributes. Null takes one away. */
static gboolean
say_diagnosis (MrBench *bench, GError **error)
{
  g_autoptr (MrDiagnosis) diagnosis = mr_diagnose (bench->patient, (MrFileSurveyPlan){ 0 }, error);

  if (!diagnosis)
    return FALSE;
  mr_say_texts (bench->answer, "findings", diagnosis->findings);
  mr_say_texts (bench->answer, "causes", diagnosis->causes);
  mr_say_object (bench->answer, "cure");
  for (guint i = 0; i < diagnosis->cure->len; i += 2) {
    const char *value = diagnosis->cure->pdata[i + 1];

    mr_say_text (bench->answer, diagnosis->cure->pdata[i], *value ? value : NULL);
  }
  mr_say_end (bench->answer);
  return TRUE;
}

MR_ANSWER (records)
{
  static const struct {
    const char *name;
    gboolean (*say) (MrBench *bench, GError **error);
    gboolean needs_records;
  } parts[] = {
    { "summary", say_summary, FALSE },   { "record", mr_bench_say_record, FALSE },
    { "page", mr_bench_say_page, TRUE }, { "count", mr_bench_say_count, TRUE },
    { "bad", mr_bench_say_bad, TRUE },   { "diagnosis", say_diagnosis, TRUE },
  };
  const char *want = mr_question_text (question, "want", "");
  gsize i = 0;

  while (i < G_N_ELEMENTS (parts) && strcmp (parts[i].name, want) != 0)
    i++;
  if (i == G_N_ELEMENTS (parts))
    return mr_fail (error, MR_ERROR_INVALID, "the request's \"want\" names no part of the answer");

  g_autoptr (MrBench) bench = mr_bench_new (question, answer, error);
  if (bench && parts[i].needs_records && !bench->cursor)
    return mr_fail (error, MR_ERROR_INVALID, "the step has %s", bench->path ? "problems" : "no file");
  if (!bench || !parts[i].say (bench, error))
    return FALSE;
  mr_bench_conclude (bench);
  return TRUE;
}
