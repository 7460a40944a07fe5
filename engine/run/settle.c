/* The last stage of every subjob, where a batch takes effect. */
#include "engine/run/rejects.h"

static void
count_visit (const MrTask *task, MrStep *step)
{
  const MrVisit *visit = &task->visits[step->rank];
  const MrLineage *lineage = visit->input.lineage;

  step->result.nanoseconds += visit->nanoseconds;
  if (!visit->outputs)
    return;

  guint32 rows_in = mr_task_reached (task, step, lineage, visit->input.rows);
  guint32 filtered = mr_task_reached (task, step, lineage, visit->filtered);
  guint32 rejected = mr_task_reached (task, step, lineage, visit->rejected);
  if (rejected) {
    g_free (step->error_message);
    step->error_message = g_strdup (mr_fault_message (task, step, &visit->faults.items[rejected - 1]));
  }
  /* The one row of a step that stands alone is only a means to run it. */
  if (!step->upstream && !step->component->frame)
    return;

  step->counts.rows_in += rows_in;
  step->counts.filtered += filtered;
  step->counts.rejected += rejected;
  step->counts.lines += step->upstream ? rows_in : rows_in - filtered - rejected;
  for (guint port = 0; port < step->outlets->len; port++)
    g_array_index (step->result.outputs, MrTally, port).count +=
        mr_task_reached (task, step, visit->outputs[port].lineage, visit->outputs[port].rows);
  for (guint32 i = 0; i < visit->n_tallied; i++)
    g_array_index (step->result.tallies, MrTally, visit->tallied[i].tally).count += visit->tallied[i].count;
}

static void
show_progress (const MrTask *task)
{
  const MrRunOptions *options = &task->subjob->run->options;
  const MrStep *source = mr_subjob_source (task->subjob);

  if (options->progress && source->component->frame)
    options->progress (
        &(MrProgress){ source->id, source->counts.rows_in, task->bytes_done, task->bytes_total },
        options->progress_data);
}

gboolean
mr_task_settle (MrTask *task, guint first_rank, guint n_ranks)
{
  MrSubjob *subjob = task->subjob;
  MrStep **steps = (MrStep **) subjob->steps->pdata + first_rank;
  GError *error = g_steal_pointer (&task->framing_error);

  if (error || !mr_cancel_check (subjob->run->options.cancel, &error))
    return mr_subjob_fail (subjob, mr_subjob_source (subjob), error);
  for (guint i = 0; i < n_ranks; i++)
    mr_rejects_enforce_count (task, steps[i]);
  for (guint i = 0; i < n_ranks; i++)
    count_visit (task, steps[i]);
  if (!mr_task_deliver (task))
    return FALSE;
  if (task->failed_step) {
    mr_fail (&error, MR_ERROR_DATA, "%s", mr_fault_message (task, task->failed_step, &task->failure));
    mr_subjob_fail (subjob, task->failed_step, error);
    subjob->failure.exit_code = task->exit_code;
    return FALSE;
  }
  if (first_rank == 0)
    show_progress (task);
  return TRUE;
}
