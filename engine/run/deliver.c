/* Writes a task's lines. Where several steps write to one output, as loggers do, their lines are merged so
 * that each row has all of its own before the next row has any. */
#include "engine/run/task.h"

/* The lines of a block that are still to be merged. */
typedef struct {
  const MrLines *lines;
  const MrLineage *lineage;
  guint32 next, count;
  gsize at; /* where line `next` starts */
} Cursor;

static Cursor
cursor_new (const MrTask *task, MrBlock *block, gboolean in_order)
{
  const MrLines *lines = &block->lines;
  guint32 next = block->delivered,
          count = MAX (next, mr_task_reached (task, block->step, block->lineage, lines->rows));
  Cursor cursor = { lines, block->lineage, next, count, next ? lines->ends[next - 1] : 0 };

  if (in_order && count > next && lines->joiner && !block->step->wrote) {
    cursor.at += lines->joiner;
    block->step->wrote = TRUE;
  }
  if (in_order)
    block->delivered = count;
  return cursor;
}

static gsize
cursor_size (const Cursor *cursor)
{
  return cursor->count > cursor->next ? cursor->lines->ends[cursor->count - 1] - cursor->at : 0;
}

/* The cursors lie by rank, so the first wins a tie. */
static gboolean
precedes (const Cursor *a, const Cursor *b)
{
  int order = mr_lineage_compare (a->lineage, mr_rows_at (a->lines->rows, a->next), b->lineage,
                                  mr_rows_at (b->lines->rows, b->next));

  return order ? order < 0 : a < b;
}

static void
sift_down (Cursor **heap, guint count, guint at)
{
  Cursor *moving = heap[at];

  for (guint child; (child = 2 * at + 1) < count; at = child) {
    child += child + 1 < count && precedes (heap[child + 1], heap[child]);
    if (!precedes (heap[child], moving))
      break;
    heap[at] = heap[child];
  }
  heap[at] = moving;
}

static MrText
merge (Cursor *cursors, guint n_cursors, MrArena *arena)
{
  Cursor **heap = mr_arena_array (arena, Cursor *, n_cursors);
  guint count = 0;
  gsize size = 0;

  for (Cursor *cursor = cursors; cursor < cursors + n_cursors; cursor++) {
    size += cursor_size (cursor);
    if (cursor->next < cursor->count)
      heap[count++] = cursor;
  }
  for (guint at = count / 2; at-- > 0;)
    sift_down (heap, count, at);

  char *start = mr_arena_bytes (arena, size);
  for (char *out = start; count;) {
    Cursor *first = heap[0];
    gsize end = first->lines->ends[first->next++];

    out = mempcpy (out, first->lines->data + first->at, end - first->at);
    first->at = end;
    if (first->next == first->count)
      heap[0] = heap[--count];
    sift_down (heap, count, 0);
  }
  return (MrText){ start, size };
}

static gboolean
is_assembled (const MrTask *task, const MrOutput *output)
{
  for (guint32 i = 0; i < task->n_deliveries; i++)
    if (task->deliveries[i].output == output)
      return TRUE;
  return FALSE;
}

static void
assemble (MrTask *task, gboolean in_order)
{
  MrBlock *blocks = (MrBlock *) task->blocks->data;
  Cursor *cursors = mr_arena_array (task->arena, Cursor, task->blocks->len);

  task->deliveries = mr_arena_array (task->arena, MrDelivery, task->blocks->len);
  task->n_deliveries = 0;
  for (guint32 i = 0; i < task->blocks->len; i++) {
    MrBlock *block = &blocks[i];
    guint n = 0;

    if (block->hand_over || is_assembled (task, block->output))
      continue;
    cursors[n++] = cursor_new (task, block, in_order);
    for (guint32 k = i + 1; k < task->blocks->len; k++)
      if (blocks[k].output == block->output)
        cursors[n++] = cursor_new (task, &blocks[k], in_order);

    MrText bytes = n == 1 ? (MrText){ block->lines.data + cursors->at, cursor_size (cursors) }
                          : merge (cursors, n, task->arena);
    task->deliveries[task->n_deliveries++] = (MrDelivery){ block->step, block->output, bytes };
  }
}

void
mr_task_assemble (MrTask *task)
{
  assemble (task, FALSE);
}

/* Assembling ahead cannot know of a limit on rejects being passed, nor which line is a step's first. */
static gboolean
needs_reassembly (const MrTask *task)
{
  const MrBlock *blocks = (const MrBlock *) task->blocks->data;

  for (guint32 i = 0; i < task->blocks->len; i++)
    if (blocks[i].lines.joiner && !blocks[i].step->wrote)
      return TRUE;
  return task->failure.step || task->horizon;
}

static gboolean
hand_over (const MrTask *task, MrBlock *block)
{
  guint32 first = block->delivered,
          end = mr_task_reached (task, block->step, block->lineage, block->lines.rows);
  guint64 started = mr_task_clock (task);
  GError *error = NULL;

  if (end <= first)
    return TRUE;
  block->delivered = end;
  if (!block->hand_over (block->data, first, end, &error))
    return mr_subjob_fail (task->flow->subjob, block->step, error);
  block->step->result.nanoseconds += mr_task_clock (task) - started;
  return TRUE;
}

gboolean
mr_task_deliver (MrTask *task)
{
  MrRun *run = task->flow->subjob->run;

  if (needs_reassembly (task))
    assemble (task, TRUE);
  for (guint32 i = 0; i < task->n_deliveries; i++) {
    const MrDelivery *delivery = &task->deliveries[i];
    guint64 started = mr_task_clock (task);
    GError *error = NULL;

    if (delivery->bytes.size == 0)
      continue;
    if (delivery->output == run->err)
      mr_run_clear_console (run);
    if (!mr_output_write (delivery->output, delivery->bytes.data, delivery->bytes.size, &error)
        || !mr_output_flush (delivery->output, &error))
      return mr_subjob_fail (task->flow->subjob, delivery->step, error);
    delivery->step->result.nanoseconds += mr_task_clock (task) - started;
  }
  for (guint32 i = 0; i < task->blocks->len; i++) {
    MrBlock *block = &g_array_index (task->blocks, MrBlock, i);

    if (block->hand_over && !hand_over (task, block))
      return FALSE;
  }
  return TRUE;
}

void
mr_task_make_room (MrTask *task)
{
  for (guint32 i = 0; i < task->n_deliveries; i++)
    mr_output_make_room (task->deliveries[i].output);
}
