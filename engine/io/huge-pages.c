#include "engine/io/huge-pages.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <uv.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* since Linux 6.1 */
#endif

enum {
  PAGE = 2 << 20,
  FIRST_PAGE = 3, /* a small file gains nothing */
  PAGES_AHEAD = 2,
  PAUSE = 32, /* pages to leave small before a huge one is tried again */
  /* Pages ahead of one file must not be what fills the file system for another. */
  PAGES_LEFT_FREE = 64,
};

MrHugePages
mr_huge_pages_for (int fd)
{
  struct statfs system;

  return (MrHugePages){ .enabled = fstatfs (fd, &system) == 0 && system.f_type == TMPFS_MAGIC,
                        .next = FIRST_PAGE };
}

static gboolean
collapse (int fd, off_t start)
{
  struct statfs system;

  if (fstatfs (fd, &system) != 0
      || (system.f_blocks && system.f_bavail * system.f_bsize < (guint64) PAGES_LEFT_FREE * PAGE))
    return FALSE;
  /* The kernel wants the file to reach the end of the range, a small page in it, and an aligned mapping. */
  if (fallocate (fd, 0, start + PAGE - 1, 1) != 0)
    return FALSE;

  char *room = mmap (NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED)
    return FALSE;

  char *page = room + (-(guintptr) room & (PAGE - 1));
  gboolean may_go_on = mmap (page, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd, start) == page
                       && (madvise (page, PAGE, MADV_COLLAPSE) == 0 || errno == EAGAIN);
  munmap (room, 2 * PAGE);
  return may_go_on;
}

static int
page_at (guint64 offset)
{
  return (int) MIN (offset / PAGE, G_MAXINT / 2);
}

static guint
bit_of (int page)
{
  return 1U << page % 32;
}

/* Two threads at once may lose a sample, which does no harm. */
static int
average_in (int *average, double sample, double weight)
{
  int updated = (int) MIN ((1 - weight) * g_atomic_int_get (average) + weight * sample, G_MAXINT);

  g_atomic_int_set (average, updated);
  return updated;
}

void
mr_huge_pages_extend (MrHugePages *pages, int fd, guint64 written)
{
  int next = g_atomic_int_get (&pages->next), page = MAX (next, page_at (written) + 1);

  if (!g_atomic_int_get (&pages->enabled) || page > page_at (written) + PAGES_AHEAD
      || !g_atomic_int_compare_and_exchange (&pages->next, next, page + 1))
    return;

  guint64 started = uv_hrtime ();
  if (!collapse (fd, (off_t) page * PAGE))
    g_atomic_int_set (&pages->enabled, FALSE);
  g_atomic_int_or (&pages->huge, bit_of (page));

  int cost = average_in (&pages->huge_cost, (double) (uv_hrtime () - started), 0.25);
  /* Threads can share the cost of huge pages, but not that of small ones. */
  if (cost / 2 > g_atomic_int_get (&pages->small_cost))
    g_atomic_int_add (&pages->next, PAUSE);
}

void
mr_huge_pages_wrote (MrHugePages *pages, guint64 offset, gsize size, guint64 nanoseconds)
{
  int page = page_at (offset);
  guint huge = g_atomic_int_and (&pages->huge, ~bit_of (page + 16));

  if (huge & (bit_of (page) | bit_of (page_at (offset + size))) || size == 0)
    return;

  average_in (&pages->small_cost, (double) nanoseconds * PAGE / (double) size, MIN ((double) size / PAGE, 1));
}
