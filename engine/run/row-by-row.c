/* For a flow whose steps share changing state, where nothing may be computed ahead. A task has one record,
 * each step gets one row at a time, and what it does takes effect at once. */
#include "engine/run/task.h"
#include "engine/run/transaction.h"

static gboolean visit_step (MrTask *task, MrStep *step);

/* Gives the rows of one output, each to all its consumers before the next. */
static gboolean
hand_out (MrTask *task, const MrStep *step, guint port)
{
  MrBatch *output = &task->visits[step->rank].outputs[port];
  const guint32 *rows = mr_rows_index (output->rows, task->arena);
  guint32 count = output->rows.count;

  for (guint32 i = 0; i < count; i++) {
    MrArenaMark mark = mr_arena_mark (task->arena);

    output->rows = (MrRows){ rows + i, 1 };
    for (guint k = 0; k < step->consumers->len; k++) {
      MrStep *consumer = step->consumers->pdata[k];

      if (consumer->upstream_port == port && !visit_step (task, consumer))
        return FALSE;
    }
    mr_arena_rewind (task->arena, mark);
  }
  output->rows.count = 0;
  return TRUE;
}

/* Settles what the current step has done, and gives its rows to the steps after it. */
static gboolean
pass_on (MrTask *task, gpointer unused)
{
  const MrStep *step = task->step;
  const MrVisit *visit = &task->visits[step->rank];

  mr_task_assemble (task);
  if (task->ended || !mr_task_settle (task, step->rank, step->rank))
    return FALSE;
  g_array_set_size (task->blocks, 0);

  for (guint i = 0; i < step->consumers->len && visit->outputs; i++) {
    MrStep *consumer = step->consumers->pdata[i];
    guint32 count = visit->outputs[consumer->upstream_port].rows.count;

    if (count == 1 ? !visit_step (task, consumer) : !hand_out (task, step, consumer->upstream_port))
      return FALSE;
  }
  return TRUE;
}

static gboolean
visit_step (MrTask *task, MrStep *step)
{
  if (step->upstream) {
    task->visits[step->rank] = (MrVisit){ 0 };
    mr_task_show_row (task, step);
  }
  for (guint i = 0; i < step->stages->len; i++)
    mr_task_run_stage (task, &g_array_index (step->stages, MrStage, i));
  task->step = step;

  gboolean ok = pass_on (task, NULL);
  mr_step_hide_row (step);
  return ok;
}

void
mr_run_row_by_row (MrFlow *flow)
{
  MrTask *task = mr_task_take (flow->subjob->run);
  MrTransaction *transaction = flow->subjob->run->root->transaction;

  mr_transaction_enter (transaction, task);
  for (guint64 number = 0; mr_task_start (task, flow, number, 1); number++) {
    task->pass_piece = pass_on;
    if (!visit_step (task, mr_flow_source (flow)))
      break;
  }
  mr_transaction_leave (transaction);
  mr_task_put_back (task);
}
