/* The last stage of every flow, where a batch takes effect. */
#include "engine/run/rejects.h"

static void
count_received (const MrTask *task, const MrStep *step, MrVisit *visit)
{
  MrCounts *counts = &step->owner->counts;
  guint32 count = mr_task_reached (task, step, visit->received.lineage, visit->received.rows);

  /* A lookup's rows are not the step's own, and a step that stands alone has a row only as a means to run. */
  if (mr_step_is_inlet (step) ? !step->owner->upstream : step->upstream || mr_step_is_reader (step)) {
    counts->rows_in += count;
    counts->lines += count;
  }
  step->owner->result.nanoseconds += visit->nanoseconds;
  visit->received.rows.count = 0;
  visit->nanoseconds = 0;
}

static void
show_rejects (MrTask *task, const MrStep *step, const MrFaults *faults, guint32 count)
{
  const MrRunOptions *options = &step->run->options;

  for (guint32 i = 0; options->rejected && !step->run->caller && i < count; i++)
    if (!options->rejected (step, task, &faults->items[i], options->rejected_data))
      break;
}

static void
count_given (MrTask *task, const MrStep *step, const MrVisit *visit)
{
  MrStep *owner = step->owner;
  guint32 filtered = mr_task_reached (task, step, visit->input.lineage, visit->filtered);
  guint32 rejected = mr_task_reached (task, step, visit->input.lineage, visit->rejected);

  if (rejected) {
    g_free (owner->error_message);
    owner->error_message = g_strdup (mr_fault_message (task, step, &visit->faults.items[rejected - 1]));
    show_rejects (task, step, &visit->faults, rejected);
  }

  /* The row of a step that stands alone does not count, but rows that it makes of that one do. */
  gboolean stands_alone = !step->upstream && !step->component->frame;
  if (!visit->outputs || (stands_alone && !visit->input.lineage))
    return;
  if (stands_alone)
    owner->counts.lines += mr_task_reached (task, step, visit->outputs[0].lineage, visit->outputs[0].rows);

  owner->counts.filtered += filtered;
  owner->counts.rejected += rejected;
  owner->counts.lines -= mr_step_is_reader (step) ? filtered + rejected : 0;
  for (guint port = 0; port < step->outlets->len; port++) {
    guint32 count = mr_task_reached (task, step, visit->outputs[port].lineage, visit->outputs[port].rows);

    g_array_index (step->result.outputs, MrTally, port).count += count;
    mr_step_outlet (step, port)->given += count;
    if (mr_step_outlet (step, port)->has_bad_rows && port != mr_step_reject_port (step))
      owner->caught += count;
  }
  for (guint32 i = 0; i < visit->n_tallied; i++)
    g_array_index (owner->result.tallies, MrTally, visit->tallied[i].tally).count += visit->tallied[i].count;
}

static void
show_progress (const MrTask *task)
{
  const MrRunOptions *options = &task->flow->subjob->run->options;
  const MrStep *source = mr_flow_source (task->flow);

  if (options->progress && source->component->frame)
    options->progress (&(MrProgress){ source->id, task->origin.first + task->origin.count - 1,
                                      task->bytes_done, task->bytes_total },
                       options->progress_data);
}

gboolean
mr_task_settle (MrTask *task, guint first_rank, guint last_rank)
{
  MrSubjob *subjob = task->flow->subjob;
  MrStep **steps = (MrStep **) task->flow->steps->pdata;
  GError *error = g_steal_pointer (&task->framing_error);

  if (error || !mr_cancel_check (subjob->run->options.cancel, &error))
    return mr_subjob_fail (subjob, steps[0], error);

  /* With a piece, the steps before it are counted later, unless there is no later. */
  guint first_open = task->horizon ? 0 : first_rank;
  for (guint rank = first_open; rank <= last_rank; rank++)
    mr_rejects_enforce_count (task, steps[rank]);

  gboolean failed = mr_task_has_failed (task);
  for (guint rank = failed ? first_open : first_rank; rank <= last_rank; rank++) {
    if (failed || !task->horizon || rank > first_rank)
      count_received (task, steps[rank], &task->visits[rank]);
    count_given (task, steps[rank], &task->visits[rank]);
  }
  if (!mr_task_deliver (task))
    return FALSE;
  if (failed) {
    mr_subjob_fail (subjob, task->failure.step,
                    g_error_new_literal (MR_ERROR, task->failure.code, task->failure.message));
    subjob->failure.ending = task->failure.ending;
    return FALSE;
  }
  if (first_rank == 0)
    show_progress (task);
  return TRUE;
}
