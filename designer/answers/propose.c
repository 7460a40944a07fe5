/* The `columns` that the step at `element` should have, and the `settings` that go with them: by a sample of
 * its data, or else by a `copybook`. The question's own `settings` are tried in place of the step's. */
#include "designer/answers/answer.h"
#include "engine/run/proposal.h"
#include "engine/run/sketch.h"

static void
say_attributes (MrAnswer *answer, const char *key, const MrNode *node)
{
  mr_say_object (answer, key);
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];

    mr_say_text (answer, attribute->name, attribute->value);
  }
  mr_say_end (answer);
}

static void
say_proposal (MrAnswer *answer, const MrProposal *proposal)
{
  say_attributes (answer, "settings", proposal->settings);
  mr_say_number (answer, "rows", proposal->rows);
  if (proposal->doubt)
    mr_say_text (answer, "doubt", proposal->doubt);
  if (proposal->choice) {
    mr_say_object (answer, "choice");
    mr_say_text (answer, "attribute", proposal->choice);
    mr_say_texts (answer, "values", proposal->values);
    mr_say_end (answer);
  }
  mr_say_list (answer, "columns");
  for (guint i = 0; i < proposal->columns->len; i++) {
    const MrProposedColumn *column = proposal->columns->pdata[i];

    mr_say_object (answer, NULL);
    say_attributes (answer, "attributes", column->element);
    mr_say_texts (answer, "samples", column->samples);
    if (column->doubt)
      mr_say_text (answer, "doubt", column->doubt);
    mr_say_end (answer);
  }
  mr_say_end (answer);
}

/* The step as it would be with no columns. */
static void
clear_step (MrNode *step, const char *const *settings)
{
  for (guint i = step->children->len; i-- > 0;)
    if (strcmp (((const MrNode *) step->children->pdata[i])->name, "column") == 0)
      g_ptr_array_remove_index (step->children, i);
  g_ptr_array_remove (step->attributes, (gpointer) mr_node_attribute (step, mr_shared_schema_param.name));
  for (; *settings; settings++) {
    g_auto (GStrv) sides = g_strsplit (*settings, "=", 2);

    if (sides[0] && sides[1])
      mr_node_set (step, sides[0], sides[1]);
  }
}

/* That it has no columns is to be expected, but a setting that was patched would give those of other data. */
static gboolean
check_settings (const MrSketch *sketch, const MrNode *step, GError **error)
{
  for (guint i = 0; i < mr_sketch_problems (sketch)->len; i++) {
    const MrFinding *problem = mr_sketch_problems (sketch)->pdata[i];

    if (problem->element == step && problem->attribute)
      return mr_fail (error, MR_ERROR_INVALID, "%s", problem->message);
  }
  return TRUE;
}

static gboolean
propose_from_data (const MrQuestion *question, MrProposal *proposal, GError **error)
{
  g_autoptr (MrNode) job = mr_question_job (question, error);
  MrNode *element = job ? mr_question_element (question, "element", job, error) : NULL;
  MrRunOptions options = mr_question_options (question);

  if (!element)
    return FALSE;
  clear_step (element, mr_question_list (question, "settings"));

  g_autoptr (MrSketch) sketch = mr_sketch_new (g_steal_pointer (&job), &options, mr_job_bind);
  MrStep *step = mr_sketch_find (sketch, element);
  if (!step)
    return mr_fail (error, MR_ERROR_INVALID, "<%s> is not a step", element->name);
  return check_settings (sketch, element, error) && mr_step_propose (step, proposal, error);
}

/* The columns that `millrace decode` would give. */
static gboolean
propose_from_copybook (const MrQuestion *question, MrProposal *proposal, GError **error)
{
  const char *path = mr_question_path (question, "copybook", error);
  MrRunOptions options = { .log_level = MR_LOG_ERROR };

  if (!path)
    return FALSE;

  MrNode *job = mr_node_new ("job"), *reader = mr_node_add (job, "file-input-ebcdic");
  mr_node_set (reader, "file", "-");
  mr_node_set_literal (reader, "copybook", path);

  g_autoptr (MrSketch) sketch = mr_sketch_new (job, &options, mr_job_bind);
  const GArray *outputs = g_array_index (mr_sketch_steps (sketch), MrSketchStep, 0).outputs;
  if (mr_sketch_problems (sketch)->len)
    return mr_fail (error, MR_ERROR_INVALID, "%s",
                    ((const MrFinding *) mr_sketch_problems (sketch)->pdata[0])->message);
  return mr_proposal_add_schema (proposal, g_array_index (outputs, MrSketchOutput, 0).schema, error);
}

MR_ANSWER (propose)
{
  g_autoptr (MrProposal) proposal = mr_proposal_new ();

  if (!(mr_question_text (question, "copybook", NULL) ? propose_from_copybook
                                                      : propose_from_data) (question, proposal, error))
    return FALSE;
  say_proposal (answer, proposal);
  return TRUE;
}
