/* Large memory, straight from the system. Only the pages that are written to take up memory, so a holder of
 * rows may make a region of its whole share at once, and is then sure to stay within it. */
#pragma once

#include <glib.h>

typedef struct {
  char *data; /* zeroed, aligned to a page, and with MR_PAD bytes to spare at both ends */
  gsize size;
} MrRegion;

/* On huge pages but for both ends, so that a little use costs little. Where the system will not promise
 * `size`, the region is smaller, but has `least`. */
gboolean mr_region_init (MrRegion *region, gsize size, gsize least, GError **error);

/* For memory that will all be used, and at random: on huge pages from its very start. */
gboolean mr_region_init_dense (MrRegion *region, gsize size);

/* Gives the whole pages within a range back to the system. They read as zeros again. */
void mr_region_release (const MrRegion *region, gsize start, gsize size);

/* Also of a region that is all zero. */
void mr_region_clear (MrRegion *region);
