/* Memory for the life of one batch. Allocation moves a pointer; a reset keeps the blocks, so the next
 * batch reuses memory that is still in cache. One thread uses an arena at a time.
 *
 * Everything here is padded, so that vector code needs no bounds check: MR_PAD bytes before and after any
 * allocation may be read, and MR_PAD bytes after one made by mr_arena_alloc() may be overwritten. */
#pragma once

#include <glib.h>

enum { MR_PAD = 128, MR_ALIGN = 64 };

typedef struct MrArenaBlock MrArenaBlock;
typedef struct MrArenaHold MrArenaHold;

typedef struct {
  char *next, *end; /* the free part of `current` */
  MrArenaBlock *current, *first;
  MrArenaHold *holds; /* the latest */
} MrArena;

/* A position to go back to. */
typedef MrArena MrArenaMark;

MrArena *mr_arena_new (void);
void mr_arena_free (MrArena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrArena, mr_arena_free)

/* Ends the life of all allocations. */
void mr_arena_reset (MrArena *arena);

/* The memory that is in use. */
gsize mr_arena_size (const MrArena *arena);

/* Ends the life of the allocations made since the mark. */
MrArenaMark mr_arena_mark (const MrArena *arena);
void mr_arena_rewind (MrArena *arena, MrArenaMark mark);

/* Calls `release` when an allocation made now would end. */
void mr_arena_hold (MrArena *arena, void *data, GDestroyNotify release);

/* Moves to a block with `size` free bytes. For the inline functions below. */
void mr_arena_grow (MrArena *arena, gsize size);

/* Room for up to `size` bytes whose true length is known only once they are written. Nothing is taken
 * until mr_arena_keep() is told where they end. MR_PAD bytes past `size` may be overwritten. */
static inline char *
mr_arena_reserve (MrArena *arena, gsize size)
{
  if (G_UNLIKELY ((gsize) (arena->end - arena->next) < size))
    mr_arena_grow (arena, size);
  return arena->next;
}

static inline void
mr_arena_keep (MrArena *arena, char *end)
{
  arena->next = end;
}

/* Exactly `size` bytes, unaligned, for one value's text. */
static inline char *
mr_arena_bytes (MrArena *arena, gsize size)
{
  char *start = mr_arena_reserve (arena, size);

  arena->next += size;
  return start;
}

/* An array: aligned, and not cleared. */
static inline void *
mr_arena_alloc (MrArena *arena, gsize size)
{
  char *start = mr_arena_reserve (arena, size + MR_ALIGN + MR_PAD);

  start += -(guintptr) start & (MR_ALIGN - 1);
  arena->next = start + size + MR_PAD;
  return start;
}

void *mr_arena_alloc0 (MrArena *arena, gsize size);

#define mr_arena_array(arena, Type, n) ((Type *) mr_arena_alloc ((arena), sizeof (Type) * (gsize) (n)))
#define mr_arena_array0(arena, Type, n) ((Type *) mr_arena_alloc0 ((arena), sizeof (Type) * (gsize) (n)))

/* Makes room for one more element in an array that has only ever been grown by this call, starting from
 * NULL and a count of 0. Gives the array, which may have moved. */
void *mr_arena_extend (MrArena *arena, void *array, gsize count, gsize element_size);

#define mr_arena_append(arena, array, count, ...)                                                            \
  ((array) = mr_arena_extend ((arena), (array), (count), sizeof *(array)), (array)[(count)++] = __VA_ARGS__)

char *mr_arena_printf (MrArena *arena, const char *format, ...) G_GNUC_PRINTF (2, 3);
char *mr_arena_vprintf (MrArena *arena, const char *format, va_list args) G_GNUC_PRINTF (2, 0);
