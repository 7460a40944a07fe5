/* What the first bytes of a file say, whatever its copybook does. */
#pragma once

#include "engine/io/input.h"
#include "formats/cobol/layout/looks.h"

typedef struct {
  MrLooks looks;
  gboolean is_utf8;
  gboolean has_line_feeds;
  guint32 period; /* the distance at which the bytes repeat their pattern, or 0 */
} MrClues;

gboolean mr_clues_read (const char *path, MrCompression compression, MrClues *clues, GError **error);
