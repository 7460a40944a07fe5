/* What the code of the step at `element` `reads`, as columns of its rows, and the `types` of its values. */
#include "designer/answers/survey-places.h"

static void
say_types (MrAnswer *answer, const MrSurvey *survey, const MrNode *element)
{
  const MrField *result = mr_survey_result (survey, element);

  if (result) {
    mr_say_object (answer, NULL);
    mr_say_surveyed (answer, survey, element);
    mr_say_text (answer, "type", mr_type_name (result->type));
    mr_say_end (answer);
  }
  for (guint i = 0; i < element->children->len; i++)
    say_types (answer, survey, element->children->pdata[i]);
}

MR_ANSWER (reads)
{
  g_autoptr (MrNode) job = mr_question_job (question, error);
  const MrNode *step = job ? mr_question_element (question, "element", job, error) : NULL;

  if (!step)
    return FALSE;

  const MrRunOptions options = mr_question_options (question);
  g_autoptr (MrSurvey) survey = mr_survey_new (job, &options, mr_job_bind);
  const GArray *uses = mr_survey_uses (survey);

  mr_say_list (answer, "reads");
  for (guint i = 0; i < uses->len; i++) {
    const MrUse *use = &g_array_index (uses, MrUse, i);

    if (use->kind != MR_MENTION_COLUMN || mr_survey_top (survey, use->element) != step)
      continue;
    mr_say_object (answer, NULL);
    mr_say_surveyed (answer, survey, use->element);
    mr_say_text (answer, "attribute", use->param->name);
    mr_say_text (answer, "row", use->row);
    mr_say_text (answer, "column", use->column->name);
    mr_say_end (answer);
  }
  mr_say_end (answer);
  mr_say_list (answer, "types");
  say_types (answer, survey, step);
  mr_say_end (answer);
  return TRUE;
}
