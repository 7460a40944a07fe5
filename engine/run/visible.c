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

MrVariables *
mr_step_new_variables (MrStep *step)
{
  return step->variables = new_variables (step);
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

/* A row is gone once an inlet has taken it, but variables last. */
static void
add_forerunners (MrScope *scope, MrStep *step, gboolean with_rows)
{
  for (; step; step = step->upstream ? step->upstream : step->main_inlet) {
    if (step->variables)
      mr_scope_add_variables (scope, step->variables);
    if (with_rows && step->upstream)
      mr_scope_add_variables (scope, row_variables (step));
    with_rows &= step->upstream != NULL;
  }
}

static void
add_turns (MrScope *scope, const MrStep *step)
{
  const GPtrArray *models = step->flow ? mr_flow_source (step->flow)->models : NULL;

  for (guint i = models ? models->len : 0; i-- > 0;)
    if (((const MrStep *) models->pdata[i])->component == &mr_turn)
      add_forerunners (scope, models->pdata[i], TRUE);
}

MrScope *
mr_step_outer_scope (const MrStep *step)
{
  MrScope *scope = mr_scope_new (step->run->env);

  add_turns (scope, step);
  return scope;
}

MrScope *
mr_step_closing_scope (const MrStep *step)
{
  MrScope *scope = mr_scope_new (step->run->env);

  add_forerunners (scope, step->upstream, FALSE);
  add_turns (scope, step);
  return scope;
}

MrScope *
mr_step_scope (const MrStep *step)
{
  MrScope *scope = mr_scope_new (step->run->env);

  if (step->row_name)
    mr_scope_add_row (scope, step->row_name, step->input);
  add_forerunners (scope, step->upstream ? step->upstream : step->main_inlet, step->upstream != NULL);
  add_turns (scope, step);
  return scope;
}

MrScope *
mr_trigger_scope (const MrTrigger *trigger)
{
  MrScope *scope = mr_scope_new (trigger->step->run->env);

  add_forerunners (scope, trigger->step, trigger->on == MR_ON_EACH);
  add_turns (scope, trigger->step);
  return scope;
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
