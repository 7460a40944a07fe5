/* What a step's code can see beyond its own input: the rows that the steps before it have at that moment, the
 * variables of their code, and the same for each turn that it runs in. Using any makes a flow go row by row.
 */
#include "engine/expr/code.h"
#include "engine/run/task.h"

static MrVariables *
new_variables (MrStep *step)
{
  return mr_step_own (step, mr_variables_new (), (GDestroyNotify) mr_variables_free);
}

void
mr_step_name_row (MrStep *step, const char *name)
{
  step->row_name = name;
  g_hash_table_add (step->run->visible_names, mr_variables_row_prefix (name));
}

MrVariables *
mr_step_new_variables (MrStep *step)
{
  step->variables = new_variables (step);
  step->variables->census = step->run->visible_names;
  return step->variables;
}

static MrVariables *
row_variables (MrStep *step)
{
  if (!step->row_variables) {
    step->row_variables = new_variables (step);
    mr_variables_stand_for_row (step->row_variables, step->row_name, step->input);
  }
  return step->row_variables;
}

/* A row is gone once an inlet has taken it, but variables last. Gives whether a visit has ended the walk. */
static gboolean
walk_forerunners (MrStep *step, gboolean with_rows, MrVariablesVisit visit, void *data)
{
  for (; step; step = step->upstream ? step->upstream : step->main_inlet) {
    if ((step->variables && visit (step->variables, data))
        || (with_rows && step->upstream && visit (row_variables (step), data)))
      return TRUE;
    with_rows &= step->upstream != NULL;
  }
  return FALSE;
}

static void
walk_turns (const void *step, MrVariablesVisit visit, void *data)
{
  const MrFlow *flow = ((const MrStep *) step)->flow;
  const GPtrArray *models = flow ? mr_flow_source (flow)->models : NULL;

  for (guint i = models ? models->len : 0; i-- > 0;)
    if (((const MrStep *) models->pdata[i])->component == &mr_turn
        && walk_forerunners (models->pdata[i], TRUE, visit, data))
      return;
}

static void
walk_at_close (const void *start, MrVariablesVisit visit, void *data)
{
  const MrStep *step = start;

  if (!walk_forerunners (step->upstream, FALSE, visit, data))
    walk_turns (step, visit, data);
}

static void
walk_at_row (const void *start, MrVariablesVisit visit, void *data)
{
  const MrStep *step = start;

  if (!walk_forerunners (step->upstream ? step->upstream : step->main_inlet, step->upstream != NULL, visit,
                         data))
    walk_turns (step, visit, data);
}

static void
walk_at_trigger (const void *start, MrVariablesVisit visit, void *data)
{
  const MrTrigger *trigger = start;

  if (!walk_forerunners (trigger->step, trigger->on == MR_ON_EACH, visit, data))
    walk_turns (trigger->step, visit, data);
}

static MrScope *
new_scope (MrRun *run, MrVariablesWalk walk, const void *start)
{
  MrScope *scope = mr_scope_new (run->env);

  mr_scope_set_far_variables (scope, (MrFarVariables){ walk, start, run->visible_names });
  return scope;
}

MrScope *
mr_step_outer_scope (const MrStep *step)
{
  return new_scope (step->run, walk_turns, step);
}

MrScope *
mr_step_closing_scope (const MrStep *step)
{
  return new_scope (step->run, walk_at_close, step);
}

MrScope *
mr_step_scope (const MrStep *step)
{
  MrScope *scope = new_scope (step->run, walk_at_row, step);

  if (step->row_name)
    mr_scope_add_row (scope, step->row_name, step->input);
  return scope;
}

MrScope *
mr_trigger_scope (const MrTrigger *trigger)
{
  return new_scope (trigger->step->run, walk_at_trigger, trigger);
}

void
mr_plan_visible_rows (MrStep *step)
{
  const GPtrArray *used = step->row_variables ? step->row_variables->all : NULL;

  for (guint i = 0; used && i < used->len; i++) {
    mr_step_need (step, ((const MrVariable *) used->pdata[i])->column);
    step->changes_state = TRUE;
  }
  /* What runs in the turns may not be bound yet. */
  for (MrStep *each = step; step->component == &mr_turn && each->upstream; each = each->upstream) {
    row_variables (each);
    for (guint column = 0; column < each->input->count; column++)
      mr_step_need (each, column);
  }
}

void
mr_task_show_row (MrTask *task, const MrStep *step)
{
  const MrBatch *offered = &task->visits[step->upstream->rank].outputs[step->upstream_port];

  if (step->row_variables && offered->rows.count)
    mr_variables_set_row (step->row_variables, offered->columns, mr_rows_at (offered->rows, 0));
}

void
mr_step_hide_row (const MrStep *step)
{
  if (step->row_variables)
    mr_variables_set_row (step->row_variables, NULL, 0);
}
