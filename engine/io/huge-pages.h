/* Huge pages for a growing file in memory. For engine/io only.
 *
 * tmpfs allocates a file 4 KB at a time under the file's lock, which makes writing the slowest part of a job
 * and one that threads cannot share. With a huge page put in place ahead of it, a write is only a copy. Disk
 * file systems do the like by themselves. Nothing depends on this working. */
#pragma once

#include <glib.h>

typedef struct {
  int enabled; /* atomic */
  int next;    /* atomic: the first page that no thread has taken on */
} MrHugePages;

/* `fd` is open for reading and writing. */
MrHugePages mr_huge_pages_for (int fd);

/* Puts a page in place if one is due. Any thread may call this at any time. The file may then be longer than
 * what was written to it. */
void mr_huge_pages_extend (MrHugePages *pages, int fd, guint64 written);
