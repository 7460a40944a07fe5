#include "engine/store/region.h"

#include "engine/data/error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, SMALL_END = 1 << 20 };

static gsize
page_size (void)
{
  return (gsize) sysconf (_SC_PAGESIZE);
}

/* Advises on the whole pages of `page` bytes that lie within a range. Nothing depends on its working. */
static void
advise (char *start, gsize size, gsize page, int advice)
{
  gsize skipped = -(guintptr) start & (page - 1);

  if (size >= skipped + page)
    madvise (start + skipped, (size - skipped) & ~(page - 1), advice);
}

gboolean
mr_region_init (MrRegion *region, gsize size, gsize least, GError **error)
{
  gsize margin = page_size ();
  char *mapped;

  while ((mapped = mmap (NULL, size + 2 * margin, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))
         == MAP_FAILED) {
    if (size <= least)
      return mr_fail (error, MR_ERROR_IO, "cannot get %" G_GSIZE_FORMAT " bytes of memory: %s", size,
                      g_strerror (errno));
    /* The address space is limited, so leave some of it to others. */
    size = MAX (size / 4, least);
  }
  *region = (MrRegion){ mapped + margin, size };
  if (size > 2 * SMALL_END)
    advise (region->data + SMALL_END, size - 2 * SMALL_END, HUGE_PAGE, MADV_HUGEPAGE);
  return TRUE;
}

gboolean
mr_region_init_dense (MrRegion *region, gsize size)
{
  gsize padded = size + (size >= HUGE_PAGE ? HUGE_PAGE : 0);

  if (!mr_region_init (region, padded, padded, NULL))
    return FALSE;

  gsize skipped = padded > size ? -(guintptr) region->data & (HUGE_PAGE - 1) : 0;
  if (skipped)
    munmap (region->data - page_size (), skipped);
  *region = (MrRegion){ region->data + skipped, padded - skipped };
  advise (region->data, size, HUGE_PAGE, MADV_HUGEPAGE);
  return TRUE;
}

void
mr_region_release (const MrRegion *region, gsize start, gsize size)
{
  advise (region->data + start, size, page_size (), MADV_DONTNEED);
}

void
mr_region_clear (MrRegion *region)
{
  if (region->data)
    munmap (region->data - page_size (), region->size + 2 * page_size ());
  *region = (MrRegion){ 0 };
}
