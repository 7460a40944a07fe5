/* One Arrow record batch in the making, with all its buffers in one piece of memory.
 *
 * Consumers are slow on many small batches, so a block gathers the parts of many of ours. Parts are placed in
 * order, which is quick, and then written straight to those places, on any number of threads at once. A block
 * cannot grow: each buffer gets the share of the memory that it would have needed for the block before. */
#pragma once

#include "formats/arrow/part.h"
#include "formats/arrow/pool.h"

/* Of one field. */
typedef struct MrArrowExtent {
  gsize slots, bytes;
} MrArrowExtent;

typedef struct MrArrowBlock MrArrowBlock;

/* A block with room for `part` at least. `usual` has an extent for each field, which starts as zeros and is
 * kept up by mr_arrow_block_measure(). */
MrArrowBlock *mr_arrow_block_new (const MrArrowLayout *layout, const MrArrowPart *part,
                                  const MrArrowExtent *usual, MrArrowPool *pool, GError **error);
void mr_arrow_block_free (MrArrowBlock *block);

/* Gives the part the next place, or FALSE if there is no room. `arena` is the part's. */
gboolean mr_arrow_block_place (MrArrowBlock *block, MrArrowPart *part, MrArena *arena);

/* Of a part that has its place. */
void mr_arrow_part_write (const MrArrowPart *part);

/* Copies what has been placed to `extents`. */
void mr_arrow_block_measure (const MrArrowBlock *block, MrArrowExtent *extents);

/* The block refers to it only by offsets, so it may be put aside and replaced by a copy. */
MrArrowMemory *mr_arrow_block_memory (MrArrowBlock *block);

/* Gives the first `rows`, which have been written, and the block itself to `array`. */
void mr_arrow_block_export (MrArrowBlock *block, gsize rows, struct ArrowArray *array);
