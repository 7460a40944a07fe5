#include "engine/expr/objects/blocks.h"

#include <string.h>

/* AddressSanitizer must see each block's own size and end. */
#if defined __SANITIZE_ADDRESS__
#define LARGEST 0
#elif defined __has_feature
#if __has_feature(address_sanitizer)
#define LARGEST 0
#endif
#endif
#ifndef LARGEST
#define LARGEST 256
#endif

enum { GRAIN = 16, MOST_KEPT = 4 << 20 };

typedef struct Spare {
  struct Spare *next;
} Spare;

static _Thread_local struct {
  Spare *by_size[LARGEST / GRAIN + 1];
  gsize room; /* 0 before the thread has begun to keep any, and after it has ended */
  gboolean has_begun;
} kept;

static void
give_up_all (G_GNUC_UNUSED gpointer data)
{
  kept.room = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (kept.by_size); i++)
    for (Spare *spare; (spare = kept.by_size[i]); g_free (spare))
      kept.by_size[i] = spare->next;
}

static gsize
grains_of (gsize size)
{
  return (size + GRAIN - 1) / GRAIN;
}

void *
mr_block_new (gsize size)
{
  if (size == 0 || size > LARGEST)
    return g_malloc (size);

  Spare *spare = kept.by_size[grains_of (size)];
  if (!spare)
    return g_malloc (grains_of (size) * GRAIN);
  kept.by_size[grains_of (size)] = spare->next;
  kept.room += grains_of (size) * GRAIN;
  return spare;
}

void *
mr_block_new0 (gsize size)
{
  return size == 0 || size > LARGEST ? g_malloc0 (size) : memset (mr_block_new (size), 0, size);
}

void
mr_block_free (void *block, gsize size)
{
  static GPrivate owner = G_PRIVATE_INIT (give_up_all);

  if (G_UNLIKELY (!kept.has_begun)) {
    kept.has_begun = TRUE;
    kept.room = MOST_KEPT;
    g_private_set (&owner, &kept);
  }
  if (!block || size > LARGEST || kept.room < grains_of (size) * GRAIN) {
    g_free (block);
    return;
  }
  *(Spare *) block = (Spare){ kept.by_size[grains_of (size)] };
  kept.by_size[grains_of (size)] = block;
  kept.room -= grains_of (size) * GRAIN;
}
