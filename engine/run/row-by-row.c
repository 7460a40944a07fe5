/* For a subjob whose steps share changing state, where nothing may be computed ahead. A task has one record,
 * each step gets one row at a time, and what it does takes effect at once. */
#include "engine/run/task.h"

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

static gboolean
visit_step (MrTask *task, MrStep *step)
{
  MrVisit *visit = &task->visits[step->rank];

  if (step->upstream)
    *visit = (MrVisit){ 0 };
  task->n_blocks = 0;
  for (guint i = 0; i < step->stages->len; i++)
    mr_task_run_stage (task, &g_array_index (step->stages, MrStage, i));
  mr_task_assemble (task);
  if (!mr_task_settle (task, step->rank, 1))
    return FALSE;

  for (guint i = 0; i < step->consumers->len && visit->outputs; i++) {
    MrStep *consumer = step->consumers->pdata[i];
    guint32 count = visit->outputs[consumer->upstream_port].rows.count;

    if (count == 1 ? !visit_step (task, consumer) : !hand_out (task, step, consumer->upstream_port))
      return FALSE;
  }
  return TRUE;
}

void
mr_run_row_by_row (MrSubjob *subjob)
{
  MrTask *task = mr_task_take (subjob->run);

  for (guint64 number = 0; mr_task_start (task, subjob, number, 1); number++)
    if (!visit_step (task, mr_subjob_source (subjob)))
      break;
  mr_task_put_back (task);
}
