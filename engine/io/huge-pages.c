#include "engine/io/huge-pages.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/vfs.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* since Linux 6.1 */
#endif

enum {
  PAGE = 2 << 20,
  FIRST_PAGE = 3, /* a small file gains nothing */
  PAGES_AHEAD = 2,
  /* Pages ahead of one file must not be what fills the file system for another. */
  PAGES_LEFT_FREE = 64,
};

MrHugePages
mr_huge_pages_for (int fd)
{
  struct statfs system;

  return (MrHugePages){ fstatfs (fd, &system) == 0 && system.f_type == TMPFS_MAGIC, FIRST_PAGE };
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

void
mr_huge_pages_extend (MrHugePages *pages, int fd, guint64 written)
{
  int next = g_atomic_int_get (&pages->next), current = (int) MIN (written / PAGE, G_MAXINT / 2);
  int page = MAX (next, current + 1);

  if (g_atomic_int_get (&pages->enabled) && page <= current + PAGES_AHEAD
      && g_atomic_int_compare_and_exchange (&pages->next, next, page + 1)
      && !collapse (fd, (off_t) page * PAGE))
    g_atomic_int_set (&pages->enabled, FALSE);
}
