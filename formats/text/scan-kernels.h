/* The inner loops of a text source. All text and arrays are padded as an arena's are. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/text.h"

/* From characters outside ASCII to single bytes. Either way gives -1 for one that has none. */
typedef struct {
  const gint16 *from_latin1;
  int (*other) (MrText character, void *data);
  void *data;
} MrNarrowing;

typedef struct {
  /* Lists the offset after each `line_end`, and gives their number, which is at most `most`. */
  guint32 (*find_lines) (MrText text, char line_end, guint32 *ends, guint32 most);

  gboolean (*is_ascii) (MrText text);

  /* Converts a single-byte encoding that extends ASCII, by a table of up to three bytes and their number. A
   * byte that has none becomes FF. Moves `ends`, the last of which is the text's, and gives the new size. */
  gsize (*widen) (MrText text, const guint8 (*table)[4], guint32 *ends, guint32 count, char *out);
  /* The reverse, for `count` lines that together are `text`. FALSE at a character that has no byte. */
  gboolean (*narrow) (MrText text, const MrNarrowing *narrowing, const gsize *ends, guint32 count, char *out,
                      gsize *new_ends);
} MrScanKernels;

MR_DECLARE_KERNELS (MrScanKernels, mr_scan_kernels);
