#include "engine/run/balance.h"

#include "engine/run/task.h"

#include <uv.h>

static gboolean is_wanted;

static void
read_environment (void)
{
  is_wanted = g_strcmp0 (g_getenv ("MILLRACE_BALANCE"), "check") == 0;
}

void
mr_task_absorb (MrTask *task, guint32 count)
{
  task->visits[task->step->rank].absorbed += count;
}

void
mr_task_check_balance (MrTask *task)
{
  static uv_once_t once = UV_ONCE_INIT;
  const MrStep *step = task->step;
  const MrVisit *visit = &task->visits[step->rank];

  uv_once (&once, read_environment);
  /* Inlets and sinks absorb all their rows, and a step that fails leaves the rest of its batch. */
  if (!is_wanted || mr_step_is_inlet (step) || step->outlets->len < 2 || task->failure.step || task->ended)
    return;

  guint64 found = (guint64) visit->filtered.count + visit->rejected.count + visit->absorbed;
  for (guint port = 0; port < mr_step_reject_port (step); port++)
    found += visit->outputs[port].rows.count;

  /* A row may go to several outputs, or become several. */
  gboolean may_multiply =
      mr_step_reject_port (step) > 1 || visit->absorbed || visit->outputs[0].lineage != visit->input.lineage;
  if (found < visit->input.rows.count || (found > visit->input.rows.count && !may_multiply))
    mr_task_fail_with (
        task,
        g_error_new (MR_ERROR, MR_ERROR_DATA,
                     "its counts do not balance: of a batch's %u rows it accounts for %" G_GUINT64_FORMAT,
                     visit->input.rows.count, found));
}
