/* One of N shares of a set of files.
 *
 * The files lie end to end, and their bytes are cut into N equal ranges. A record belongs to the share in
 * whose range it starts, and so does damaged framing. A compressed file belongs to the one that has its
 * middle. Where records start is known only to a framer, which goes from the start of a file or from a mark
 * that an index has kept. So an index saves time, and changes no result. */
#pragma once

#include <glib.h>

enum { MR_MOST_SHARES = 1000000 };

/* What an index starts with, before the version of its format. */
#define MR_INDEX_START "millrace index "

typedef struct {
  guint number, count; /* the former is from 1 */
  GBytes *index;       /* or NULL */
  /* If set, the reader gives no records, and has put an index for `count` shares here once it is open. */
  GBytes **made;
} MrShare;

/* For g_free(): the path with `number` for each {partition}, as wide as `count`. Both are 0 for the whole. */
char *mr_share_name (const char *path, guint number, guint count);

/* Reads K/N. */
gboolean mr_share_parse (const char *text, guint *number, guint *count, GError **error);

/* Reads N. */
gboolean mr_share_parse_count (const char *text, guint *count, GError **error);
