/* Memory for blocks. Fresh pages cost as much as filling them does, so a few large pieces that a consumer
 * gives back are kept for the next blocks. Any thread may make any call. */
#pragma once

#include "engine/store/region.h"

enum { MR_ARROW_BLOCK_SIZE = 16 << 20 };

typedef struct MrArrowPool MrArrowPool;

typedef struct {
  char *data; /* aligned to MR_ALIGN and not cleared; NULL if there is none */
  gsize size;
  MrRegion region;
  MrArrowPool *pool;
} MrArrowMemory;

MrArrowPool *mr_arrow_pool_new (void);

/* Nothing is taken or kept after this. Memory that is still out stays good. */
void mr_arrow_pool_close (MrArrowPool *pool);

gboolean mr_arrow_pool_take (MrArrowPool *pool, gsize size, MrArrowMemory *memory, GError **error);
void mr_arrow_memory_clear (MrArrowMemory *memory);
