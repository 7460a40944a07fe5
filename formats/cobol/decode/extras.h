/* Columns that say something about a record, and not what is in it. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef enum {
  MR_EXTRA_TYPE,
  MR_EXTRA_FILE,
  MR_EXTRA_NUMBER, /* in its file, from 1 */
  MR_EXTRA_LENGTH,
  MR_EXTRA_KEY, /* its number over all files */
  MR_EXTRA_PARENT_KEY,
  MR_N_EXTRAS
} MrExtra;

MrField *mr_extra_field (MrExtra extra, const char *name);

/* A row for each of `records`, which have a type. */
MrColumn mr_extra_column (MrExtra extra, const MrReading *reading, const guint32 *records, guint32 count);
