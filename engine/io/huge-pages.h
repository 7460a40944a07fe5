/* Huge pages for a growing file in memory. For engine/io only.
 *
 * tmpfs allocates a file 4 KB at a time under the file's lock, which makes writing the slowest part of a job
 * and one that threads cannot share. With a huge page put in place ahead of it, a write is only a copy. Disk
 * file systems do the like by themselves. Nothing depends on this working.
 *
 * A huge page can also cost far more than small ones: where memory must be compacted for it, or fetched from
 * the host of a virtual machine. So both kinds are timed, and the cheaper is used. */
#pragma once

#include <glib.h>

/* All members are atomic. */
typedef struct {
  int enabled;
  int next;                  /* the first page that no thread has taken on, or passed over */
  guint huge;                /* a bit for each recent page that is huge, by its number modulo 32 */
  int huge_cost, small_cost; /* nanoseconds lately, for a huge page and for writing as much to small ones */
} MrHugePages;

/* `fd` is open for reading and writing. */
MrHugePages mr_huge_pages_for (int fd);

/* Puts a page in place if one is due. Any thread may call this at any time. The file may then be longer than
 * what was written to it. */
void mr_huge_pages_extend (MrHugePages *pages, int fd, guint64 written);

/* Tells how long a write took. By one thread at a time. */
void mr_huge_pages_wrote (MrHugePages *pages, guint64 offset, gsize size, guint64 nanoseconds);
