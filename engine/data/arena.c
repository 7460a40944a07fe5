#include "engine/data/arena.h"

#include <stdio.h>
#include <string.h>

/* A sanitizer sees only blocks. So for the fuzzers each allocation has its own, which goes at a reset. */
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { FIRST_BLOCK = 0, LARGEST_DOUBLED_BLOCK = 0, KEEPS_BLOCKS = FALSE };
#else
enum { FIRST_BLOCK = 16 << 10, LARGEST_DOUBLED_BLOCK = 2 << 20, KEEPS_BLOCKS = TRUE };
#endif

enum { FIRST_CAPACITY = 8, USUAL_MESSAGE = 256 };

struct MrArenaBlock {
  MrArenaBlock *next;
  gsize size;  /* without the padding */
  char data[]; /* MR_PAD bytes, `size` bytes, MR_PAD bytes */
};

struct MrArenaHold {
  MrArenaHold *before;
  void *data;
  GDestroyNotify release;
};

void
mr_arena_hold (MrArena *arena, void *data, GDestroyNotify release)
{
  char *room = mr_arena_bytes (arena, sizeof (MrArenaHold) + G_ALIGNOF (MrArenaHold));
  MrArenaHold *hold = (MrArenaHold *) (room + (-(guintptr) room & (G_ALIGNOF (MrArenaHold) - 1)));

  *hold = (MrArenaHold){ arena->holds, data, release };
  arena->holds = hold;
}

static void
release_holds (MrArena *arena, const MrArenaHold *kept)
{
  for (; arena->holds != kept; arena->holds = arena->holds->before)
    arena->holds->release (arena->holds->data);
}

static MrArenaBlock *
block_new (gsize size, MrArenaBlock *next)
{
  MrArenaBlock *block = g_malloc (sizeof *block + MR_PAD + size + MR_PAD);

  block->next = next;
  block->size = size;
  return block;
}

static void
free_blocks (MrArenaBlock *first)
{
  for (MrArenaBlock *block = first, *next; block; block = next) {
    next = block->next;
    g_free (block);
  }
}

static void
enter (MrArena *arena, MrArenaBlock *block)
{
  arena->current = block;
  arena->next = block->data + MR_PAD;
  arena->end = arena->next + block->size;
}

MrArena *
mr_arena_new (void)
{
  MrArena *arena = g_new0 (MrArena, 1);

  arena->first = block_new (FIRST_BLOCK, NULL);
  enter (arena, arena->first);
  return arena;
}

void
mr_arena_free (MrArena *arena)
{
  if (!arena)
    return;
  release_holds (arena, NULL);
  free_blocks (arena->first);
  g_free (arena);
}

void
mr_arena_reset (MrArena *arena)
{
  release_holds (arena, NULL);
  enter (arena, arena->first);
  if (!KEEPS_BLOCKS)
    free_blocks (g_steal_pointer (&arena->current->next));
}

gsize
mr_arena_size (const MrArena *arena)
{
  gsize size = arena->next - (arena->current->data + MR_PAD);

  for (const MrArenaBlock *block = arena->first; block != arena->current; block = block->next)
    size += block->size;
  return size;
}

MrArenaMark
mr_arena_mark (const MrArena *arena)
{
  return *arena;
}

void
mr_arena_rewind (MrArena *arena, MrArenaMark mark)
{
  release_holds (arena, mark.holds);
  *arena = mark;
}

void
mr_arena_grow (MrArena *arena, gsize size)
{
  MrArenaBlock *next = arena->current->next;

  /* A spare block that is too small is replaced, not skipped, so the chain never outgrows one batch. */
  if (!next || next->size < size) {
    MrArenaBlock *rest = next ? next->next : NULL;
    gsize doubled = MIN (arena->current->size * 2, LARGEST_DOUBLED_BLOCK);

    g_free (next);
    next = arena->current->next = block_new (MAX (doubled, KEEPS_BLOCKS ? size + size / 4 : size), rest);
  }
  enter (arena, next);
}

void *
mr_arena_alloc0 (MrArena *arena, gsize size)
{
  return memset (mr_arena_alloc (arena, size), 0, size);
}

void *
mr_arena_extend (MrArena *arena, void *array, gsize count, gsize element_size)
{
  if (count == 0)
    return mr_arena_alloc (arena, FIRST_CAPACITY * element_size);
  if (count < FIRST_CAPACITY || (count & (count - 1)))
    return array;
  return memcpy (mr_arena_alloc (arena, 2 * count * element_size), array, count * element_size);
}

char *
mr_arena_vprintf (MrArena *arena, const char *format, va_list args)
{
  char usual[USUAL_MESSAGE];
  va_list copy;

  va_copy (copy, args);
  const int written = vsnprintf (usual, sizeof usual, format, copy);
  va_end (copy);

  const gsize size = MAX (written, 0);
  g_autofree char *longer = size < sizeof usual ? NULL : g_strdup_vprintf (format, args);
  char *text = memcpy (mr_arena_bytes (arena, size + 1), longer ? longer : usual, size);
  text[size] = '\0';
  return text;
}

char *
mr_arena_printf (MrArena *arena, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  char *text = mr_arena_vprintf (arena, format, args);
  va_end (args);
  return text;
}
