#include "engine/run/task.h"

#include "engine/run/balance.h"
#include "engine/run/previewer.h"
#include "engine/run/rejects.h"

#include <time.h>

MrTask *
mr_task_take (MrRun *run)
{
  if (run->spare_tasks->len)
    return g_ptr_array_steal_index (run->spare_tasks, run->spare_tasks->len - 1);

  MrTask *task = g_new0 (MrTask, 1);
  task->arena = mr_arena_new ();
  task->blocks = g_array_new (FALSE, FALSE, sizeof (MrBlock));
  return task;
}

void
mr_task_put_back (MrTask *task)
{
  g_ptr_array_add (task->flow->subjob->run->spare_tasks, task);
}

void
mr_task_free (MrTask *task)
{
  mr_arena_free (task->arena);
  g_array_unref (task->blocks);
  g_clear_error (&task->framing_error);
  g_free (task);
}

/* The exact clock would take a tenth of the time of a flow that goes row by row. The coarse one ticks every
 * few milliseconds, and over many rows each step gets its share of the ticks. */
guint64
mr_task_clock (const MrTask *task)
{
  enum { EXACT_ROWS = 100 };
  struct timespec now;

  clock_gettime (
      task->flow->row_by_row && task->number >= EXACT_ROWS ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC, &now);
  return now.tv_sec * G_GUINT64_CONSTANT (1000000000) + now.tv_nsec;
}

gboolean
mr_task_start (MrTask *task, MrFlow *flow, guint64 number, guint32 most)
{
  MrStep *source = mr_flow_source (flow);
  MrOrigin *origin = &task->origin;

  mr_arena_reset (task->arena);
  g_clear_error (&task->framing_error);
  *task = (MrTask){ .arena = task->arena,
                    .flow = flow,
                    .number = number,
                    .step = source,
                    .blocks = g_array_set_size (task->blocks, 0) };
  task->visits = mr_arena_array0 (task->arena, MrVisit, flow->steps->len);

  guint64 started = mr_task_clock (task);
  if (!source->component->frame)
    origin->count = number == 0;
  else if (source->run->options.previewer && mr_step_is_reader (source)
               ? !mr_preview_frame (source, task, most, &task->framing_error)
               : !source->component->frame (source, task, most, origin, &task->framing_error))
    origin->count = 0;
  if (!origin->file)
    origin->first = source->rows_seen + 1;
  source->rows_seen += origin->count;
  task->bytes_done = flow->bytes_done;
  task->bytes_total = flow->bytes_total;
  task->visits[0].nanoseconds = mr_task_clock (task) - started;
  return origin->count || task->framing_error;
}

static int
compare_positions (const MrPosition *a, const MrPosition *b)
{
  int order = mr_lineage_compare (a->lineage, a->row, b->lineage, b->row);

  return order ? order : (int) a->rank - (int) b->rank;
}

gboolean
mr_task_has_failed (const MrTask *task)
{
  return task->failure.step
         && (!task->horizon || compare_positions (&task->failure.position, task->horizon) <= 0);
}

guint32
mr_task_reached (const MrTask *task, const MrStep *step, const MrLineage *lineage, MrRows rows)
{
  const MrPosition *end = mr_task_has_failed (task) ? &task->failure.position : task->horizon;
  guint32 low = 0, high = rows.count;

  if (!end)
    return rows.count;
  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (compare_positions (&(MrPosition){ lineage, mr_rows_at (rows, middle), step->rank }, end) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

gboolean
mr_task_fail_at (MrTask *task, MrStep *step, MrFault fault)
{
  MrPosition position = { task->visits[step->rank].input.lineage, fault.row, step->rank };

  if (task->failure.step && compare_positions (&position, &task->failure.position) >= 0)
    return FALSE;
  task->failure = (__typeof__ (task->failure)){ step, position, mr_fault_message (task, step, &fault),
                                                .code = MR_ERROR_DATA };
  return TRUE;
}

static void
arrive (MrTask *task, const MrStep *step, MrVisit *visit)
{
  const MrBatch *offered = step->upstream ? task->visits[step->upstream->rank].outputs : NULL;
  MrBatch batch = { .length = task->origin.count, .rows = mr_rows_all (task->origin.count) };

  if (step->upstream)
    batch = offered ? offered[step->upstream_port] : (MrBatch){ 0 };

  guint32 reached = MAX (mr_task_reached (task, step, batch.lineage, batch.rows), visit->taken);
  if (visit->taken)
    batch.rows.index = mr_rows_index (batch.rows, task->arena) + visit->taken;
  batch.rows.count = reached - visit->taken;
  visit->taken = reached;
  visit->received = visit->input = batch;
  if (batch.rows.count)
    visit->outputs = mr_arena_array0 (task->arena, MrBatch, step->outlets->len);
}

static void
send_draws (MrTask *task, const MrFrame *frame)
{
  for (guint32 i = 0; frame && i < frame->n_draws; i++)
    mr_task_hand_over (task, frame->draws[i].rows, frame->draws[i].settle, frame->draws[i].data);
}

static void
send_prints_and_faults (MrTask *task, const MrVisit *visit)
{
  send_draws (task, visit->frame);
  if (visit->frame)
    mr_task_print (task, visit->frame->prints, visit->frame->n_prints);
  if (visit->frame && visit->frame->exit.wanted)
    mr_task_die (task, visit->frame->exit.row, visit->frame->exit.code, TRUE, "System.exit() was called");
  mr_rejects_route (task);
  mr_task_check_balance (task);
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

  /* A copy, since a piece takes the place of the input. */
  MrBatch batch = visit->input;
  guint64 started = mr_task_clock (task);
  task->step = step;
  stage->func (step, task, &batch);
  if (stage->last)
    send_prints_and_faults (task, visit);
  visit->nanoseconds += mr_task_clock (task) - started;
}

static MrVisit *
current (MrTask *task)
{
  return &task->visits[task->step->rank];
}

void
mr_task_number_rows (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  current (task)->rows_before = inlet->rows_seen;
  inlet->rows_seen += batch->rows.count;
}

guint64
mr_task_rows_before (const MrTask *task)
{
  return task->visits[task->step->rank].rows_before;
}

void
mr_task_begin_piece (MrTask *task, const MrBatch *piece)
{
  send_draws (task, current (task)->frame);
  current (task)->input = *piece;
  current (task)->frame = NULL;
}

gboolean
mr_task_flush (MrTask *task)
{
  MrStep *step = task->step;
  MrVisit *visit = current (task);
  guint64 started = mr_task_clock (task);

  if (visit->input.rows.count && !task->ended) {
    send_prints_and_faults (task, visit);
    task->ended = !task->pass_piece (task, task->runner);
  }
  /* The time went to other steps, or to waiting. The stage's own, which is added later, includes it. */
  task->step = step;
  *visit = (MrVisit){ .received = visit->received,
                      .taken = visit->taken,
                      .slot = visit->slot,
                      .outputs = memset (visit->outputs, 0, step->outlets->len * sizeof (MrBatch)),
                      .nanoseconds = visit->nanoseconds - (mr_task_clock (task) - started) };
  return !task->ended;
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

void
mr_task_set_origin (MrTask *task, const MrOrigin *origin)
{
  MrVisit *visit = current (task);

  task->origin = *origin;
  visit->taken = origin->count;
  visit->received = visit->input = (MrBatch){ .length = origin->count, .rows = mr_rows_all (origin->count) };
}

void
mr_task_name_lines (MrTask *task, const char *name)
{
  task->line_name = name;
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

void *
mr_task_slot_ahead (MrTask *task, guint distance)
{
  const MrTask *later = task->find_ahead ? task->find_ahead (task, distance, task->runner) : NULL;

  return later ? later->visits[task->step->rank].slot : NULL;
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
                               .faults = &visit->faults,
                               .runs_ahead = !task->flow->row_by_row };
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
    g_array_append_val (task->blocks,
                        ((MrBlock){ task->step, output, current (task)->input.lineage, .lines = lines }));
}

void
mr_task_hand_over (MrTask *task, MrRows rows, MrHandOver func, void *data)
{
  MrBlock block = { .step = task->step,
                    .lineage = current (task)->input.lineage,
                    .lines.rows = rows,
                    .hand_over = func,
                    .data = data };

  g_array_append_val (task->blocks, block);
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
  if (mr_task_fail_at (task, task->step,
                       (MrFault){ .row = row, .reason = mr_arena_printf (task->arena, "%s", reason) }))
    task->failure.ending = (MrEnding){ .has_code = exit_code != 0, .code = exit_code };
}

void
mr_task_die (MrTask *task, guint32 row, int exit_code, gboolean at_once, const char *reason)
{
  if (mr_task_fail_at (task, task->step,
                       (MrFault){ .row = row, .reason = mr_arena_printf (task->arena, "%s", reason) }))
    task->failure.ending = (MrEnding){ TRUE, at_once, TRUE, exit_code };
}

void
mr_task_fail_with (MrTask *task, GError *error)
{
  const MrVisit *visit = current (task);
  const char *message = mr_arena_printf (task->arena, "%s", error->message);

  if (visit->input.rows.count
      && mr_task_fail_at (task, task->step,
                          (MrFault){ .row = mr_rows_at (visit->input.rows, 0), .reason = message })) {
    task->failure.message = message;
    task->failure.code = error->domain == MR_ERROR ? (MrErrorCode) error->code : MR_ERROR_IO;
  }
  g_error_free (error);
}
