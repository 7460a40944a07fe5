/* The first rows at the output `from` of a job. It reads `records` of each source, and from a server only
 * with `connect`. With `row` it gives that row alone, with its long values whole. */
#include "engine/run/preview.h"

#include "designer/answers/rejects.h"
#include "designer/answers/shown-rows.h"
#include "lib/results.h"

enum {
  USUAL_RECORDS = 10000,
  LEAST_LOOKUP_RECORDS = 2000000,
  USUAL_MILLIS = 1000, /* for so many records or fewer */
  MOST_MILLIS = 10000,
  LOOKUP_MILLIS = 4000,
  PATIENCE_MILLIS = 20000,
};

static void
say_obstacle (MrAnswer *answer, const char *key, const MrObstacle *obstacle)
{
  static const char *const kinds[] = { [MR_OBSTACLE_EFFECT] = "effect",
                                       [MR_OBSTACLE_SERVER] = "server",
                                       [MR_OBSTACLE_PROBLEM] = "problem",
                                       [MR_OBSTACLE_FAILURE] = "failure" };

  mr_say_object (answer, key);
  mr_say_text (answer, "kind", kinds[obstacle->kind]);
  mr_say_text (answer, "step", obstacle->step);
  mr_say_text (answer, "message", obstacle->message);
  mr_say_end (answer);
}

static void
say_cut (MrAnswer *answer, const MrCut *cut)
{
  static const char *const causes[] = {
    [MR_CUT_RECORDS] = "records", [MR_CUT_TIME] = "time", [MR_CUT_TURN] = "turn"
  };

  mr_say_object (answer, NULL);
  mr_say_text (answer, "step", cut->step);
  mr_say_text (answer, "cause", causes[cut->cause]);
  mr_say_flag (answer, "lookup", cut->is_lookup);
  mr_say_number (answer, "records", (gint64) cut->records);
  mr_say_end (answer);
}

static void
say_outcome (MrAnswer *answer, const MrPreview *preview)
{
  g_autoptr (GString) json = g_string_new (NULL);

  if (preview->obstacle.kind)
    say_obstacle (answer, "obstacle", &preview->obstacle);
  mr_say_flag (answer, "connects", preview->connects);
  mr_say_number (answer, "count", (gint64) preview->n_rows);
  mr_say_list (answer, "cuts");
  for (guint i = 0; i < preview->cuts->len; i++)
    say_cut (answer, &g_array_index (preview->cuts, MrCut, i));
  mr_say_end (answer);
  mr_say_list (answer, "leftOut");
  for (guint i = 0; i < preview->left_out->len; i++)
    say_obstacle (answer, NULL, &g_array_index (preview->left_out, MrObstacle, i));
  mr_say_end (answer);
  mr_say_list (answer, "effects");
  for (guint i = 0; i < preview->effects->len; i++)
    mr_say_text (answer, NULL, preview->effects->pdata[i]);
  mr_say_end (answer);
  mr_say_list (answer, "steps");
  for (guint i = 0; i < preview->steps->len; i++) {
    mr_step_result_append_json (g_string_truncate (json, 0), preview->steps->pdata[i]);
    mr_say_json (answer, NULL, (MrText){ json->str, json->len });
  }
  mr_say_end (answer);
}

MR_ANSWER (preview)
{
  const char *from = mr_question_need (question, "from", error);
  MrNode *job = from ? mr_question_job (question, error) : NULL;

  if (!job)
    return FALSE;

  gint64 records = mr_question_number (question, "records", USUAL_RECORDS);
  MrRunOptions options = mr_question_options (question);
  g_autoptr (MrRejectSample) rejects = mr_reject_sample_new (&options);
  g_autoptr (MrShownRows) shown = mr_shown_rows_new (mr_question_number (question, "row", -1));
  MrPreviewRequest request = {
    .output = from,
    .cap = { MAX (records, 1), records > USUAL_RECORDS ? MOST_MILLIS : USUAL_MILLIS },
    .lookup_cap = { MAX (records, LEAST_LOOKUP_RECORDS),
                    records > USUAL_RECORDS ? MOST_MILLIS : LOOKUP_MILLIS },
    .hurries = records <= USUAL_RECORDS,
    .patience = PATIENCE_MILLIS,
    .may_connect = mr_question_flag (question, "connect"),
    .take = mr_shown_rows_take,
    .data = shown,
  };

  options.cancel = mr_answer_cancel (answer);

  g_autoptr (MrRun) whole = mr_job_bind (job, &options);
  g_autoptr (MrPreview) preview = mr_preview_run (whole, &request);
  say_outcome (answer, preview);
  mr_say_rows (answer, shown, preview->tap);
  mr_say_rejects (answer, "rejects", rejects, whole);
  return TRUE;
}
