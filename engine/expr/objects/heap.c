#include "engine/expr/objects/heap.h"

#include "engine/expr/library/operators.h"

struct MrHeap {
  gsize bytes; /* 1 for its owner, and those of its objects: so it also counts who needs the heap */
  gsize limit;
};

MrHeap *
mr_heap_new (gsize limit)
{
  MrHeap *heap = g_new (MrHeap, 1);

  *heap = (MrHeap){ 1, limit };
  return heap;
}

static void
give_back (MrHeap *heap, gsize bytes)
{
  if (__atomic_sub_fetch (&heap->bytes, bytes, __ATOMIC_ACQ_REL) == 0)
    g_free (heap);
}

void
mr_heap_release (MrHeap *heap)
{
  give_back (heap, 1);
}

gsize
mr_heap_size (const MrHeap *heap)
{
  return __atomic_load_n (&heap->bytes, __ATOMIC_RELAXED);
}

static void
count (MrObject *object, gssize bytes)
{
  object->bytes += bytes;
  __atomic_add_fetch (&object->heap->bytes, bytes, __ATOMIC_RELAXED);
}

static gboolean
has_room (MrCall *call, const MrHeap *heap, gsize bytes)
{
  return !call->function || mr_heap_size (heap) + bytes <= heap->limit
         || mr_call_throw (call, "OutOfMemoryError", "objects are past their limit of %zu MiB of memory",
                           heap->limit >> 20);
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
    give_back (object->heap, object->bytes);
    g_free (object);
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
  /* calloc() would pass by the thread's cache of small blocks. */
  MrObject *object = memset (g_malloc (size), 0, size);

  *object = (MrObject){ .refs = 1, .kind = kind, .ops = &ops, .heap = mr_env_heap (call->frame->env) };
  has_room (call, object->heap, size);
  count (object, (gssize) size);
  mr_arena_hold (call->arena, object, (GDestroyNotify) mr_object_unref);
  return object;
}
