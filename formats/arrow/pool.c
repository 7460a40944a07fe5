#include "formats/arrow/pool.h"

#include "engine/data/arena.h"
#include "engine/data/error.h"

#include <uv.h>

enum { MOST_KEPT = 4, LEAST_MAPPED = 2 << 20 };

struct MrArrowPool {
  uv_mutex_t lock;
  guint n_out;
  gboolean closed;
  MrRegion kept[MOST_KEPT];
  guint n_kept;
};

MrArrowPool *
mr_arrow_pool_new (void)
{
  MrArrowPool *pool = g_new0 (MrArrowPool, 1);

  if (uv_mutex_init (&pool->lock) != 0)
    g_error ("cannot make a lock");
  return pool;
}

/* The last user of a closed pool frees it. */
static void
unlock (MrArrowPool *pool)
{
  gboolean is_last = pool->closed && pool->n_out == 0;

  uv_mutex_unlock (&pool->lock);
  if (is_last) {
    uv_mutex_destroy (&pool->lock);
    g_free (pool);
  }
}

void
mr_arrow_pool_close (MrArrowPool *pool)
{
  uv_mutex_lock (&pool->lock);
  pool->closed = TRUE;
  while (pool->n_kept)
    mr_region_clear (&pool->kept[--pool->n_kept]);
  unlock (pool);
}

gboolean
mr_arrow_pool_take (MrArrowPool *pool, gsize size, MrArrowMemory *memory, GError **error)
{
  if (size < LEAST_MAPPED) {
    *memory = (MrArrowMemory){ .data = g_aligned_alloc (1, size, MR_ALIGN), .size = size };
    return TRUE;
  }
  *memory = (MrArrowMemory){ .size = size, .pool = pool };
  uv_mutex_lock (&pool->lock);
  pool->n_out++;
  if (size == MR_ARROW_BLOCK_SIZE && pool->n_kept)
    memory->region = pool->kept[--pool->n_kept];
  uv_mutex_unlock (&pool->lock);
  if (!memory->region.data && !mr_region_init_dense (&memory->region, size)) {
    mr_arrow_memory_clear (memory);
    return mr_fail (error, MR_ERROR_IO, "cannot get %" G_GSIZE_FORMAT " bytes of memory for Arrow arrays",
                    size);
  }
  memory->data = memory->region.data;
  return TRUE;
}

void
mr_arrow_memory_clear (MrArrowMemory *memory)
{
  MrArrowPool *pool = memory->pool;

  if (pool) {
    uv_mutex_lock (&pool->lock);
    pool->n_out--;
    if (memory->data && memory->size == MR_ARROW_BLOCK_SIZE && !pool->closed && pool->n_kept < MOST_KEPT) {
      pool->kept[pool->n_kept++] = memory->region;
      memory->region.data = NULL;
    }
    unlock (pool);
    mr_region_clear (&memory->region);
  } else {
    g_aligned_free (memory->data);
  }
  *memory = (MrArrowMemory){ .size = memory->size };
}
