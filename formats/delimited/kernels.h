/* The inner loops of reading delimited text whose separator and line end are one byte each, and that has no
 * escapes. They agree with split.h. All text and arrays are padded as an arena's are. */
#pragma once

#include "engine/data/cpu.h"
#include "formats/text/source.h"

typedef struct {
  char separator, line_end;
  char quote; /* or 0 */
} MrDelimiters;

/* What a record may hold. One that shares 64 bytes with such a record is flagged as well. */
enum {
  MR_RECORD_QUOTED = 1,  /* cells that start and end with a quote */
  MR_RECORD_AWKWARD = 2, /* doubled quotes, or anything around a cell's quotes */
};

typedef struct {
  guint32 *starts; /* the offset after each separator and line end that is outside quotes */
  gsize count, most;
  guint8 *flags; /* for each record, and zeroed beforehand */
} MrCellIndex;

typedef struct {
  void (*cut) (MrText text, MrDelimiters marks, MrTextCuts *cuts);

  /* FALSE if there are more than `most`. There is room for 80 beyond that. */
  gboolean (*index) (const MrTextChunk *chunk, MrDelimiters marks, MrCellIndex *index);
} MrDelimitedKernels;

MR_DECLARE_KERNELS (MrDelimitedKernels, mr_delimited_kernels);
