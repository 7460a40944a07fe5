/* Reads a copybook as it was written, with all that it copies, into a draft. */
#pragma once

#include "formats/cobol/layout/draft.h"

enum {
  MR_DEEPEST_COPY = 16,
  MR_MOST_COPIES = 1000,
  MR_LARGEST_COPYBOOK = 16 << 20, /* in bytes, with all that it copies */
};

typedef enum {
  MR_MARGINS_FIXED, /* columns 8 to 72 */
  MR_MARGINS_LONG,  /* from column 8 */
  MR_MARGINS_FREE,
} MrMargins;

typedef struct {
  const char *path;
  const char *name; /* of its record, or NULL for the 01 level's or else the file's */
  int margins;      /* an MrMargins, or MR_UNSET to work them out for each file */
} MrCopybook;

gboolean mr_copybook_read (MrDraft *draft, const MrCopybook *copybook, GError **error);
