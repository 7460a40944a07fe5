#include "engine/run/task.h"

#include "engine/run/rejects.h"

#include <uv.h>

MrTask *
mr_task_take (MrRun *run)
{
  if (run->spare_tasks->len)
    return g_ptr_array_steal_index (run->spare_tasks, run->spare_tasks->len - 1);

  MrTask *task = g_new0 (MrTask, 1);
  task->arena = mr_arena_new ();
  return task;
}

void
mr_task_put_back (MrTask *task)
{
  g_ptr_array_add (task->subjob->run->spare_tasks, task);
}

void
mr_task_free (MrTask *task)
{
  mr_arena_free (task->arena);
  g_clear_error (&task->framing_error);
  g_free (task);
}

gboolean
mr_task_start (MrTask *task, MrSubjob *subjob, guint64 number, guint32 most)
{
  MrStep *source = mr_subjob_source (subjob);
  guint64 started = uv_hrtime ();

  mr_arena_reset (task->arena);
  g_clear_error (&task->framing_error);
  *task = (MrTask){ .arena = task->arena, .subjob = subjob, .number = number, .step = source };
  task->visits = mr_arena_array0 (task->arena, MrVisit, subjob->steps->len);

  if (!source->component->frame)
    task->origin.count = number == 0;
  else if (!source->component->frame (source, task, most, &task->origin, &task->framing_error))
    task->origin.count = 0;
  task->bytes_done = subjob->bytes_done;
  task->bytes_total = subjob->bytes_total;
  task->visits[0].nanoseconds = uv_hrtime () - started;
  return task->origin.count || task->framing_error;
}

static int
compare_to_failure (const MrTask *task, const MrStep *step, const MrLineage *lineage, guint32 row)
{
  const MrStep *failed = task->failed_step;
  int order = mr_lineage_compare (lineage, row, task->visits[failed->rank].input.lineage, task->failure.row);

  return order ? order : (int) step->rank - (int) failed->rank;
}

guint32
mr_task_reached (const MrTask *task, const MrStep *step, const MrLineage *lineage, MrRows rows)
{
  guint32 low = task->failed_step ? 0 : rows.count, high = rows.count;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (compare_to_failure (task, step, lineage, mr_rows_at (rows, middle)) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

void
mr_task_fail_at (MrTask *task, MrStep *step, MrFault fault, int exit_code)
{
  if (task->failed_step
      && compare_to_failure (task, step, task->visits[step->rank].input.lineage, fault.row) >= 0)
    return;
  task->failed_step = step;
  task->failure = fault;
  task->exit_code = exit_code;
}

static void
arrive (MrTask *task, const MrStep *step, MrVisit *visit)
{
  const MrBatch *offered = step->upstream ? task->visits[step->upstream->rank].outputs : NULL;

  if (!step->upstream)
    visit->input = (MrBatch){ .length = task->origin.count, .rows = mr_rows_all (task->origin.count) };
  else if (offered)
    visit->input = offered[step->upstream_port];
  visit->input.rows.count = mr_task_reached (task, step, visit->input.lineage, visit->input.rows);
  if (visit->input.rows.count)
    visit->outputs = mr_arena_array0 (task->arena, MrBatch, step->outlets->len);
}

void
mr_task_run_stage (MrTask *task, const MrStage *stage)
{
  MrStep *step = stage->step;
  MrVisit *visit = &task->visits[step->rank];

  if (stage->first)
    arrive (task, step, visit);
  if (visit->input.rows.count == 0)
    return;

  guint64 started = uv_hrtime ();
  task->step = step;
  stage->func (step, task, &visit->input);
  if (stage->last) {
    if (visit->frame)
      mr_task_print (task, visit->frame->prints, visit->frame->n_prints);
    mr_rejects_route (task);
  }
  visit->nanoseconds += uv_hrtime () - started;
}

static MrVisit *
current (MrTask *task)
{
  return &task->visits[task->step->rank];
}

MrArena *
mr_task_arena (MrTask *task)
{
  return task->arena;
}

const MrOrigin *
mr_task_origin (const MrTask *task)
{
  return &task->origin;
}

MrFaults *
mr_task_faults (MrTask *task)
{
  return &current (task)->faults;
}

void **
mr_task_slot (MrTask *task)
{
  return &current (task)->slot;
}

MrFrame *
mr_task_frame (MrTask *task)
{
  MrVisit *visit = current (task);

  if (!visit->frame) {
    visit->frame = mr_arena_array (task->arena, MrFrame, 1);
    *visit->frame = (MrFrame){ .env = task->step->run->env,
                               .arena = task->arena,
                               .length = visit->input.length,
                               .slots = &visit->input.columns,
                               .faults = &visit->faults };
  }
  return visit->frame;
}

void
mr_task_emit (MrTask *task, guint port, MrBatch batch)
{
  current (task)->outputs[port] = batch;
}

void
mr_task_filter (MrTask *task, MrRows rows)
{
  current (task)->filtered = rows;
}

void
mr_task_write (MrTask *task, MrOutput *output, MrLines lines)
{
  if (lines.rows.count)
    mr_arena_append (task->arena, task->blocks, task->n_blocks, ((MrBlock){ task->step, output, lines }));
}

static int
compare_prints (gconstpointer a, gconstpointer b, gpointer unused)
{
  guint32 x = ((const MrPrint *) a)->row, y = ((const MrPrint *) b)->row;

  return (x > y) - (x < y);
}

static void
print_to (MrTask *task, MrOutput *output, const MrPrint *prints, guint32 count)
{
  const MrRun *run = task->step->run;
  guint32 *rows = mr_arena_array (task->arena, guint32, count), n = 0;
  gsize *ends = mr_arena_array (task->arena, gsize, count), size = 0;

  for (guint32 i = 0; i < count; i++)
    size += prints[i].text.size;

  char *start = mr_arena_reserve (task->arena, size), *out = start;
  for (guint32 i = 0; i < count; i++) {
    if ((prints[i].to_stderr ? run->err : run->out) != output)
      continue;
    out = mempcpy (out, prints[i].text.data, prints[i].text.size);
    rows[n] = prints[i].row;
    ends[n++] = out - start;
  }
  mr_arena_keep (task->arena, out);
  mr_task_write (task, output, (MrLines){ .data = start, .ends = ends, .rows = { rows, n } });
}

void
mr_task_print (MrTask *task, MrPrint *prints, guint32 count)
{
  const MrRun *run = task->step->run;

  if (count == 0)
    return;
  /* GLib's sort is stable, so each row's prints stay in program order. */
  g_qsort_with_data (prints, (int) count, sizeof *prints, compare_prints, NULL);
  print_to (task, run->out, prints, count);
  if (run->err != run->out)
    print_to (task, run->err, prints, count);
}

void
mr_task_tally (MrTask *task, guint tally, guint64 count)
{
  MrVisit *visit = current (task);

  if (count)
    mr_arena_append (task->arena, visit->tallied, visit->n_tallied, ((MrTallied){ tally, count }));
}

void
mr_task_fail (MrTask *task, guint32 row, int exit_code, const char *reason)
{
  mr_task_fail_at (task, task->step,
                   (MrFault){ .row = row, .reason = mr_arena_printf (task->arena, "%s", reason) }, exit_code);
}
