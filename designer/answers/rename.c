/* The `edits` that rename what the `attribute` of `element` declares, by default a step's id, `to` another
 * name. `missed` are the uses that could not be followed, and `notes` the steps that show the name outside
 * the job. */
#include "engine/run/rename/rename.h"

#include "designer/answers/survey-places.h"

static void
say_edits (MrAnswer *answer, const MrSurvey *survey, const GArray *edits)
{
  mr_say_list (answer, "edits");
  for (guint i = 0; i < edits->len; i++) {
    const MrEdit *edit = &g_array_index (edits, MrEdit, i);

    mr_say_object (answer, NULL);
    mr_say_surveyed (answer, survey, edit->element);
    if (edit->attribute)
      mr_say_text (answer, "attribute", edit->attribute);
    mr_say_text (answer, "value", edit->value);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

static void
say_remarks (MrAnswer *answer, const char *key, const MrSurvey *survey, const GPtrArray *remarks)
{
  mr_say_list (answer, key);
  for (guint i = 0; i < remarks->len; i++) {
    const MrFinding *remark = remarks->pdata[i];

    mr_say_object (answer, NULL);
    mr_say_surveyed (answer, survey, remark->element);
    if (remark->step)
      mr_say_text (answer, "step", remark->step);
    mr_say_text (answer, "message", remark->message);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

MR_ANSWER (rename)
{
  const char *to = mr_question_need (question, "to", error);
  g_autoptr (MrNode) job = to ? mr_question_job (question, error) : NULL;
  const MrNode *element = job ? mr_question_element (question, "element", job, error) : NULL;

  if (!element)
    return FALSE;

  const MrRunOptions options = mr_question_options (question);
  g_autoptr (MrSurvey) survey = mr_survey_new (job, &options, mr_job_bind);
  g_autoptr (MrRenamed) renamed =
      mr_rename (survey, element, mr_question_text (question, "attribute", "id"), to, error);
  if (!renamed)
    return FALSE;
  say_edits (answer, survey, renamed->edits);
  say_remarks (answer, "missed", survey, renamed->missed);
  say_remarks (answer, "notes", survey, renamed->notes);
  return TRUE;
}
