/* Takes one piece of a step that multiplies rows through the rest of the flow, ahead of the rest of its
 * batch.
 *
 * The end of the piece is the task's horizon, at which everything is cut as it would be at a failure. Steps
 * before this one have had the whole batch, and their lines up to the horizon are written now. Steps after it
 * get their rows up to the horizon, are settled, and start afresh with the next piece. */
#include "engine/run/task.h"

static void
run_later_stages (MrTask *task, const MrStep *step)
{
  const GArray *stages = task->flow->stages;

  for (guint i = 0; i < stages->len && !task->ended; i++)
    if (g_array_index (stages, MrStage, i).step->rank > step->rank)
      mr_task_run_stage (task, &g_array_index (stages, MrStage, i));
}

static void
forget_later_steps (MrTask *task, const MrStep *step)
{
  const GPtrArray *steps = task->flow->steps;
  guint n_blocks = 0;

  for (guint rank = step->rank + 1; rank < steps->len; rank++) {
    gboolean rows_remain = ((const MrStep *) steps->pdata[rank])->upstream->rank < step->rank;

    task->visits[rank] = (MrVisit){ .taken = rows_remain ? task->visits[rank].taken : 0 };
  }
  while (n_blocks < task->blocks->len
         && g_array_index (task->blocks, MrBlock, n_blocks).step->rank < step->rank)
    n_blocks++;
  g_array_set_size (task->blocks, n_blocks);
  task->n_deliveries = 0;
}

gboolean
mr_task_pass_piece (MrTask *task)
{
  const MrStep *step = task->step;
  MrVisit *visit = &task->visits[step->rank];
  MrPosition horizon = { visit->input.lineage, mr_rows_at (visit->input.rows, visit->input.rows.count - 1),
                         step->last_rank };
  const MrPosition *outer = task->horizon;
  __typeof__ (task->failure) known = task->failure;

  task->horizon = &horizon;
  run_later_stages (task, step);

  gboolean ok = !task->ended && mr_task_settle (task, step->rank, task->flow->steps->len - 1);
  forget_later_steps (task, step);
  task->horizon = outer;
  /* A failure that lies further on will be found again, and its message is in the piece's memory. */
  task->failure = known;
  return ok;
}
