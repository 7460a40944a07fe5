#include "formats/arrow/queue.h"

#include "engine/data/error.h"
#include "engine/store/spill.h"
#include "formats/arrow/block.h"

#include <uv.h>

/* In nanoseconds. */
enum {
  RECHECK = 20 * 1000 * 1000,   /* a cancellation does not signal the condition */
  LINGER = 200 * 1000 * 1000,   /* after which a consumer takes a block that is not full */
  PATIENCE = 500 * 1000 * 1000, /* after which a queue that was being read counts as left */
};

enum { MOST_AHEAD = 2 * MR_ARROW_BLOCK_SIZE };

/* The lock guards the hub and all its queues. */
struct MrArrowHub {
  uv_mutex_t lock;
  uv_cond_t changed;
  guint n_wanted;  /* queues that are not abandoned */
  guint n_waiting; /* consumers that wait for the job */
  gboolean awaited, ended;
  char *failure;
};

typedef struct Entry Entry;
struct Entry {
  Entry *next;
  MrArrowBlock *block;
  gsize placed, settled; /* rows */
  guint64 spilled_at;    /* if the block has no memory */
};

/* The entries before `unready` are for the consumer to take. */
struct MrArrowQueue {
  MrArrowHub *hub;
  MrArrowLayout *layout;
  gboolean is_fixed; /* the layout has been seen, or used */

  Entry *first, *unready, *last;
  Entry *open; /* `last`, while it takes more parts */
  MrArrowExtent *usual;
  MrArrowPool *pool;
  gsize ready, resident; /* the bytes of those entries, and of those among them that are not spilled */
  MrWorkspace workspace;
  MrSpill *spill;

  guint64 last_read; /* when, or 0 */
  gboolean abandoned, fails_at_once;
  char *failure;
};

MrArrowHub *
mr_arrow_hub_new (void)
{
  MrArrowHub *hub = g_new0 (MrArrowHub, 1);

  if (uv_mutex_init (&hub->lock) != 0 || uv_cond_init (&hub->changed) != 0)
    g_error ("cannot make a lock");
  return hub;
}

void
mr_arrow_hub_free (MrArrowHub *hub)
{
  uv_cond_destroy (&hub->changed);
  uv_mutex_destroy (&hub->lock);
  g_free (hub->failure);
  g_free (hub);
}

static void
announce_and_unlock (MrArrowHub *hub)
{
  uv_cond_broadcast (&hub->changed);
  uv_mutex_unlock (&hub->lock);
}

void
mr_arrow_hub_await (MrArrowHub *hub)
{
  uv_mutex_lock (&hub->lock);
  hub->awaited = TRUE;
  announce_and_unlock (hub);
}

void
mr_arrow_hub_end (MrArrowHub *hub, const char *failure)
{
  uv_mutex_lock (&hub->lock);
  if (!hub->ended)
    hub->failure = failure ? g_utf8_make_valid (failure, -1) : NULL;
  hub->ended = TRUE;
  announce_and_unlock (hub);
}

MrArrowQueue *
mr_arrow_queue_new (MrArrowHub *hub)
{
  MrArrowQueue *queue = g_new0 (MrArrowQueue, 1);

  queue->hub = hub;
  queue->pool = mr_arrow_pool_new ();
  queue->spill = mr_spill_new (&queue->workspace);
  hub->n_wanted++;
  return queue;
}

/* Entries */

static Entry
pop (MrArrowQueue *queue)
{
  g_autofree Entry *entry = queue->first;
  const MrArrowMemory *memory = mr_arrow_block_memory (entry->block);

  queue->first = entry->next;
  if (!queue->first)
    queue->last = NULL;
  queue->ready -= memory->size;
  queue->resident -= memory->data ? memory->size : 0;
  return *entry;
}

/* Passes the entries that are complete to the consumer. */
static void
advance (MrArrowQueue *queue)
{
  for (Entry *entry; (entry = queue->unready) && entry != queue->open && entry->settled == entry->placed;) {
    queue->ready += mr_arrow_block_memory (entry->block)->size;
    queue->resident += mr_arrow_block_memory (entry->block)->size;
    queue->unready = entry->next;
    uv_cond_broadcast (&queue->hub->changed);
  }
  while (queue->abandoned && queue->first != queue->unready)
    mr_arrow_block_free (pop (queue).block);
}

static void
close_entry (MrArrowQueue *queue)
{
  if (queue->open)
    mr_arrow_block_measure (queue->open->block, queue->usual);
  queue->open = NULL;
  advance (queue);
}

static gboolean
open_entry (MrArrowQueue *queue, const MrArrowPart *part, GError **error)
{
  close_entry (queue);

  Entry entry = { .block = mr_arrow_block_new (queue->layout, part, queue->usual, queue->pool, error) };
  if (!entry.block)
    return FALSE;
  queue->open = g_memdup2 (&entry, sizeof entry);
  *(queue->last ? &queue->last->next : &queue->first) = queue->open;
  queue->last = queue->open;
  if (!queue->unready)
    queue->unready = queue->open;
  return TRUE;
}

static void
drop_unsettled (MrArrowQueue *queue)
{
  for (Entry *entry = queue->unready; entry; entry = entry->next)
    entry->placed = entry->settled;
  close_entry (queue);
}

void
mr_arrow_queue_free (MrArrowQueue *queue)
{
  queue->abandoned = TRUE;
  drop_unsettled (queue);
  g_clear_pointer (&queue->pool, mr_arrow_pool_close);
  g_clear_pointer (&queue->layout, mr_arrow_layout_unref);
  mr_spill_free (queue->spill);
  g_free ((char *) queue->workspace.folder);
  g_free (queue->usual);
  g_free (queue->failure);
  g_free (queue);
}

/* The job's side */

gboolean
mr_arrow_queue_offer (MrArrowQueue *queue, const MrArrowLayout *layout, const MrWorkspace *workspace,
                      GError **error)
{
  uv_mutex_lock (&queue->hub->lock);

  gboolean fits = !queue->is_fixed || mr_arrow_layout_equal (queue->layout, layout);
  if (!queue->is_fixed) {
    g_clear_pointer (&queue->layout, mr_arrow_layout_unref);
    queue->layout = mr_arrow_layout_ref (layout);
    g_free (queue->usual);
    queue->usual = g_new0 (MrArrowExtent, layout->count);
  }
  queue->workspace.memory = workspace->memory;
  if (!queue->workspace.folder)
    queue->workspace.folder = g_strdup (workspace->folder);
  announce_and_unlock (queue->hub);
  return fits
         || mr_fail (error, MR_ERROR_INVALID,
                     "the columns have changed since the stream gave its schema. Declare them in the job");
}

gboolean
mr_arrow_queue_place (MrArrowQueue *queue, MrArrowPart *first, MrArena *arena, GError **error)
{
  gboolean ok = TRUE;

  uv_mutex_lock (&queue->hub->lock);
  queue->is_fixed = TRUE;
  for (MrArrowPart *part = first; ok && part && !queue->abandoned && !queue->failure;) {
    if (queue->open && mr_arrow_block_place (queue->open->block, part, arena)) {
      queue->open->placed += part->slices->count;
      part = part->next;
    } else {
      ok = open_entry (queue, part, error);
    }
  }
  uv_mutex_unlock (&queue->hub->lock);
  return ok;
}

/* Of the entries from `entry` on, those that are ready and do not fit in memory. */
static gboolean
spill_from (MrArrowQueue *queue, Entry *entry, GError **error)
{
  for (; entry != queue->unready && queue->resident > MAX (queue->workspace.memory, MOST_AHEAD);
       entry = entry->next) {
    MrArrowMemory *memory = mr_arrow_block_memory (entry->block);

    if (!memory->data)
      continue;
    entry->spilled_at = mr_spill_size (queue->spill);
    if (!mr_spill_append (queue->spill, memory->data, memory->size, error))
      return FALSE;
    queue->resident -= memory->size;
    mr_arrow_memory_clear (memory);
  }
  return TRUE;
}

/* Whether the program may be unable to read the queue until the job has gone further. */
static gboolean
is_left_for_later (const MrArrowQueue *queue)
{
  return (queue->hub->awaited || queue->hub->n_waiting)
         && (!queue->last_read || uv_hrtime () - queue->last_read > PATIENCE);
}

gboolean
mr_arrow_queue_settle (MrArrowQueue *queue, gsize count, const MrCancel *cancel, GError **error)
{
  MrArrowHub *hub = queue->hub;
  gboolean ok = TRUE;

  uv_mutex_lock (&hub->lock);
  for (Entry *entry = queue->unready; entry && count; entry = entry->next) {
    gsize share = MIN (count, entry->placed - entry->settled);

    entry->settled += share;
    count -= share;
  }
  advance (queue);
  while (queue->ready > MOST_AHEAD && !is_left_for_later (queue) && (ok = mr_cancel_check (cancel, error)))
    uv_cond_timedwait (&hub->changed, &hub->lock, RECHECK);
  ok = ok && spill_from (queue, queue->first, error);
  uv_mutex_unlock (&hub->lock);
  return ok;
}

gboolean
mr_arrow_queue_flush (MrArrowQueue *queue, const MrCancel *cancel, GError **error)
{
  gboolean ok = TRUE;

  uv_mutex_lock (&queue->hub->lock);
  close_entry (queue);
  while (queue->first && !is_left_for_later (queue) && (ok = mr_cancel_check (cancel, error)))
    uv_cond_timedwait (&queue->hub->changed, &queue->hub->lock, RECHECK);
  uv_mutex_unlock (&queue->hub->lock);
  return ok;
}

void
mr_arrow_queue_fail (MrArrowQueue *queue, const char *failure, gboolean at_once)
{
  uv_mutex_lock (&queue->hub->lock);
  if (!queue->failure)
    queue->failure = g_utf8_make_valid (failure, -1);
  queue->fails_at_once = at_once;
  drop_unsettled (queue);
  announce_and_unlock (queue->hub);
}

/* The consumer's side */

static void
wait_for_job (MrArrowHub *hub)
{
  hub->n_waiting++;
  uv_cond_timedwait (&hub->changed, &hub->lock, LINGER);
  hub->n_waiting--;
}

static const char *
failure_of (const MrArrowQueue *queue)
{
  return queue->hub->failure ? queue->hub->failure : queue->failure;
}

gboolean
mr_arrow_queue_lacks_schema (MrArrowQueue *queue)
{
  uv_mutex_lock (&queue->hub->lock);
  gboolean lacks = !queue->layout && !queue->hub->ended;
  uv_mutex_unlock (&queue->hub->lock);
  return lacks;
}

const char *
mr_arrow_queue_schema (MrArrowQueue *queue, struct ArrowSchema *schema)
{
  MrArrowHub *hub = queue->hub;

  uv_mutex_lock (&hub->lock);
  while (!queue->layout && !hub->ended)
    wait_for_job (hub);

  const char *failure = queue->is_fixed ? NULL : failure_of (queue);
  if (!failure && !queue->layout)
    failure = "the job has ended without running the step, whose columns are not known until it runs";
  if (!failure) {
    queue->is_fixed = TRUE;
    mr_arrow_layout_export (queue->layout, schema);
  }
  uv_mutex_unlock (&hub->lock);
  return failure;
}

static gboolean
restore (MrArrowQueue *queue, const Entry *entry, GError **error)
{
  MrArrowMemory *memory = mr_arrow_block_memory (entry->block);

  if (!mr_arrow_pool_take (queue->pool, memory->size, memory, error)
      || !mr_spill_read (queue->spill, entry->spilled_at, memory->data, memory->size, error))
    return FALSE;
  mr_spill_discard (queue->spill, entry->spilled_at, memory->size);
  return TRUE;
}

/* Leaves `array` as it is if the entry has no rows, or has lost them. */
static void
export_first (MrArrowQueue *queue, struct ArrowArray *array)
{
  g_autoptr (GError) error = NULL;
  Entry entry = pop (queue);

  if (entry.settled && (mr_arrow_block_memory (entry.block)->data || restore (queue, &entry, &error)))
    mr_arrow_block_export (entry.block, entry.settled, array);
  else
    mr_arrow_block_free (entry.block);
  if (error) {
    queue->failure = queue->failure ? queue->failure : g_utf8_make_valid (error->message, -1);
    queue->fails_at_once = queue->abandoned = TRUE;
    close_entry (queue);
  }
}

const char *
mr_arrow_queue_next (MrArrowQueue *queue, struct ArrowArray *array)
{
  MrArrowHub *hub = queue->hub;
  guint64 asked = uv_hrtime ();

  *array = (struct ArrowArray){ 0 };
  uv_mutex_lock (&hub->lock);
  while (!array->release) {
    if (queue->first != queue->unready)
      export_first (queue, array);
    else if (queue->first && queue->first == queue->open && (hub->ended || uv_hrtime () - asked >= LINGER))
      close_entry (queue);
    else if (hub->ended || queue->fails_at_once)
      break;
    else
      wait_for_job (hub);
  }
  queue->last_read = uv_hrtime ();

  const char *failure = array->release ? NULL : failure_of (queue);
  if (!array->release && hub->ended)
    g_clear_pointer (&queue->pool, mr_arrow_pool_close);
  announce_and_unlock (hub);
  return failure;
}

void
mr_arrow_queue_abandon (MrArrowQueue *queue, void (*stop) (gpointer data), gpointer data)
{
  MrArrowHub *hub = queue->hub;

  uv_mutex_lock (&hub->lock);
  queue->abandoned = TRUE;
  close_entry (queue);
  g_clear_pointer (&queue->pool, mr_arrow_pool_close);
  if (--hub->n_wanted == 0 && !hub->awaited && !hub->ended && stop)
    stop (data);
  announce_and_unlock (hub);
}
