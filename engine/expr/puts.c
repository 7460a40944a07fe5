#include "engine/expr/puts.h"

#include "engine/expr/collections/collection.h"
#include "engine/expr/objects/heap.h"

#include <uv.h>

typedef struct {
  MrValue key, before;
  gboolean was_there;
} Put;

/* Those of one batch. It has its own memory, since a failed batch's is gone before they are undone. */
typedef struct {
  GList link;
  MrPuts *owner;
  MrArena *arena;
  Put *puts;
  guint32 count, n_settled;
  guint32 *ends; /* for each row, the count after it */
  guint32 n_rows;
} Journal;

struct MrPuts {
  uv_mutex_t lock;
  GQueue journals; /* the oldest first */
  Journal *open;
  GPtrArray *spare_arenas;
};

MrPuts *
mr_puts_new (void)
{
  MrPuts *puts = g_new0 (MrPuts, 1);

  if (uv_mutex_init (&puts->lock) != 0)
    g_error ("cannot make a lock");
  puts->spare_arenas = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_arena_free);
  return puts;
}

void
mr_puts_free (MrPuts *puts)
{
  g_ptr_array_unref (puts->spare_arenas);
  uv_mutex_destroy (&puts->lock);
  g_free (puts);
}

static void
forget (Journal *journal)
{
  MrPuts *puts = journal->owner;
  MrArena *arena = journal->arena;

  uv_mutex_lock (&puts->lock);
  g_queue_unlink (&puts->journals, &journal->link);
  mr_arena_reset (arena);
  g_ptr_array_add (puts->spare_arenas, arena);
  uv_mutex_unlock (&puts->lock);
}

static gboolean
settle (void *data, guint32 first, guint32 end, GError **error)
{
  Journal *journal = data;

  journal->n_settled = journal->ends[end - 1];
  if (end == journal->n_rows)
    forget (journal);
  return TRUE;
}

void
mr_puts_begin (MrFrame *frame, MrRows rows)
{
  MrPuts *puts = mr_env_puts (frame->env);
  GPtrArray *spare = puts->spare_arenas;

  uv_mutex_lock (&puts->lock);

  MrArena *arena = spare->len ? g_ptr_array_steal_index (spare, spare->len - 1) : mr_arena_new ();
  Journal *journal = puts->open = mr_arena_array (arena, Journal, 1);
  *journal =
      (Journal){ { .data = journal }, puts, arena, .ends = mr_arena_array (arena, guint32, rows.count) };
  g_queue_push_tail_link (&puts->journals, &journal->link);
  uv_mutex_unlock (&puts->lock);
  mr_arena_append (frame->arena, frame->draws, frame->n_draws, ((MrDraw){ rows, settle, journal }));
}

void
mr_puts_end_row (MrFrame *frame)
{
  Journal *journal = mr_env_puts (frame->env)->open;

  journal->ends[journal->n_rows++] = journal->count;
}

void
mr_puts_end (MrFrame *frame)
{
  mr_env_puts (frame->env)->open = NULL;
}

static MrValue
put (MrCall *call, MrValue key, MrValue value)
{
  MrMap *map = (MrMap *) mr_env_globals (call->frame->env);
  Journal *journal = mr_env_puts (call->frame->env)->open;
  gsize count = map->count;
  MrValue before = mr_map_put (call, map, key, value, TRUE);

  if (journal)
    mr_arena_append (journal->arena, journal->puts, journal->count,
                     ((Put){ mr_value_copy (&key, journal->arena), mr_value_copy (&before, journal->arena),
                             map->count == count }));
  return before;
}

MR_EXPORTED_FUNCTION (mr_put_global, put (call, MR_VALUE (0), MR_VALUE (1)))

static void
undo (MrCall *call, MrMap *map, const Put *put)
{
  MrMapEntry *entry = mr_map_find (call, map, put->key);

  /* There is none if the put ran out of memory. */
  if (entry && put->was_there)
    mr_cell_set (call, &map->object, &entry->value, put->before);
  else if (entry)
    mr_map_remove (call, map, entry);
}

void
mr_puts_rewind (MrEnv *env)
{
  GQueue *journals = &mr_env_puts (env)->journals;

  while (journals->tail) {
    Journal *journal = journals->tail->data;

    for (guint32 i = journal->count; i-- > journal->n_settled;)
      undo (MR_CALL_APART (env, journal->arena), (MrMap *) mr_env_globals (env), &journal->puts[i]);
    forget (journal);
  }
}
