#include "engine/expr/objects/heap.h"

#include "engine/expr/library/operators.h"
#include "engine/expr/objects/blocks.h"

/* Threads that all counted in one place would mostly wait for it. So each counts in a share of the heap, and
 * only whole lots of that reach the sum. */
enum { N_SHARES = 16, LOT = 64 << 10, CACHE_LINE = 64 };

typedef struct Whole Whole;

/* A share. Any of them stands for the whole. */
struct MrHeap {
  gsize bytes;
  gsize n_users; /* its objects, and the heap's owner */
  Whole *whole;
  char apart[CACHE_LINE];
};

struct Whole {
  MrHeap shares[N_SHARES];
  gsize lots, limit;
  guint n_used; /* of the shares */
};

MrHeap *
mr_heap_new (gsize limit)
{
  Whole *whole = g_new (Whole, 1);

  *whole = (Whole){ .limit = limit, .n_used = N_SHARES };
  for (guint i = 0; i < N_SHARES; i++)
    whole->shares[i] = (MrHeap){ .n_users = 1, .whole = whole };
  return whole->shares;
}

static void
leave (MrHeap *share)
{
  Whole *whole = share->whole;

  if (__atomic_sub_fetch (&share->n_users, 1, __ATOMIC_ACQ_REL) == 0
      && __atomic_sub_fetch (&whole->n_used, 1, __ATOMIC_ACQ_REL) == 0)
    g_free (whole);
}

void
mr_heap_release (MrHeap *heap)
{
  MrHeap *shares = heap->whole->shares;

  for (guint i = 0; i < N_SHARES; i++)
    leave (&shares[i]);
}

static MrHeap *
own_share (Whole *whole)
{
  static _Thread_local guint number;
  static guint n_threads;

  if (!number)
    number = __atomic_add_fetch (&n_threads, 1, __ATOMIC_RELAXED);
  return &whole->shares[number % N_SHARES];
}

gsize
mr_heap_size (const MrHeap *heap)
{
  /* For a moment, one thread may have taken off a lot that another has yet to add. */
  const gssize lots = __atomic_load_n (&heap->whole->lots, __ATOMIC_RELAXED);

  return MAX (lots, 0) * LOT + __atomic_load_n (&own_share (heap->whole)->bytes, __ATOMIC_RELAXED) % LOT;
}

static void
count (MrObject *object, gssize bytes)
{
  const gsize after = __atomic_add_fetch (&object->heap->bytes, bytes, __ATOMIC_RELAXED);
  const gsize lots = after / LOT - (after - bytes) / LOT;

  object->bytes += bytes;
  if (lots)
    __atomic_add_fetch (&object->heap->whole->lots, lots, __ATOMIC_RELAXED);
}

static gboolean
has_room (MrCall *call, const MrHeap *heap, gsize bytes)
{
  return !call->function || mr_heap_size (heap) + bytes <= heap->whole->limit
         || mr_call_throw (call, "OutOfMemoryError", "objects are past their limit of %zu MiB of memory",
                           heap->whole->limit >> 20);
}

gboolean
mr_object_charge (MrCall *call, MrObject *object, gssize bytes)
{
  if (bytes > 0 && !has_room (call, object->heap, bytes))
    return FALSE;
  count (object, bytes);
  return TRUE;
}

/* Objects that another's end sets free wait their turn, so that a long chain does not take a deep stack. */
static void
object_free (MrObject *object)
{
  static _Thread_local MrObject *waiting;
  static _Thread_local gboolean busy;

  object->next = waiting;
  waiting = object;
  if (busy)
    return;
  busy = TRUE;
  while ((object = waiting)) {
    const MrClass *class = mr_kind_description (object->kind);

    waiting = object->next;
    if (class->clear)
      class->clear (object);
    count (object, -(gssize) object->bytes);
    leave (object->heap);
    mr_block_free (object, class->size);
  }
  busy = FALSE;
}

static MrText
object_format (MrObject *object, GTimeZone *zone, MrArena *arena)
{
  g_autoptr (MrEnv) env = mr_env_new (&(MrEnvSettings){ .zone = zone });

  return mr_call_to_string (MR_CALL_APART (env, arena), mr_object_value (object));
}

void *
mr_object_allocate (MrCall *call, MrKind kind)
{
  static const MrObjectOps ops = { object_free, object_format };
  gsize size = mr_kind_description (kind)->size;
  MrObject *object = mr_block_new0 (size);

  *object = (MrObject){
    .refs = 1, .kind = kind, .ops = &ops, .heap = own_share (mr_env_heap (call->frame->env)->whole)
  };
  __atomic_add_fetch (&object->heap->n_users, 1, __ATOMIC_RELAXED);
  has_room (call, object->heap, size);
  count (object, (gssize) size);
  mr_arena_hold (call->arena, object, (GDestroyNotify) mr_object_unref);
  return object;
}
