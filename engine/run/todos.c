/* <todo> and <note>: what an importer, or a person, has to say about a job. */
#include "engine/run/fill.h"

typedef struct {
  char *step, *text;
} Params;

const MrParam mr_todo_params[] = {
  { .name = "step",
    MR_TEXT (Params, step),
    .main = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "The step that it is about. A <todo> may stand in for one that is not there." },
  { .name = "text",
    MR_SOURCE (Params, text),
    .required = TRUE,
    .holds = MR_HOLDS_TEXT,
    .doc = "What it says." },
  { .name = NULL },
};

void
mr_todo_load (MrRun *run, const MrNode *node)
{
  gboolean blocks = strcmp (node->name, "todo") == 0;
  Params params = { 0 };

  if (!mr_fill (run, NULL, node, mr_todo_params, NULL, &params))
    return;

  MrStep *step = params.step ? g_hash_table_lookup (run->steps_by_id, params.step) : NULL;
  if (blocks && params.step && !step)
    step = mr_graph_stand_in (run, node, params.step);
  if (blocks && step)
    step->binding = MR_BROKEN;
  mr_run_remark (blocks ? run->problems : run->notes, blocks ? node : NULL, node->line, step, "%s",
                 params.text);
}
