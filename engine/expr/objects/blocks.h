/* Small blocks for objects. Those of a batch are all freed at once, far more than malloc() keeps at hand, so
 * each thread keeps some for its next batch. */
#pragma once

#include <glib.h>

/* Not cleared. */
void *mr_block_new (gsize size);
void *mr_block_new0 (gsize size);

/* On any thread, with the size that it was made with. `block` may be NULL. */
void mr_block_free (void *block, gsize size);
