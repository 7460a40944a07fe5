/* Writes a column as one elementary item of many records: by a kernel where there is one, and each odd cell
 * by codec.h. A putter is immutable once planned. */
#pragma once

#include "engine/data/datetime.h"
#include "formats/cobol/encode/kernels.h"
#include "formats/cobol/layout/layout.h"

/* Some of the records of a tile. */
typedef struct {
  guint32 count;
  gboolean consecutive;       /* the rows are */
  gsize entry_offset;         /* of the entries that are being written, from the first of their tables */
  guint32 slots[MR_PUT_TILE]; /* each one's number in the tile */
  guint32 rows[MR_PUT_TILE];  /* each one's row in the columns at hand */
  guint8 *bases[MR_PUT_TILE]; /* `bases[i] + item->offset` is where an item goes */
} MrPlaces;

typedef struct {
  const MrItem *item;
  MrSpelling spelling; /* of dates; it owns the pattern */
  const MrEncodeKernels *kernels;
  MrPutNumbers put_numbers; /* NULL if no kernel takes the item as a number */
  MrNumberForm number;
  const MrTextForm *text; /* NULL if no kernel takes it as text */
} MrPutter;

/* For columns like `field`, which is not nested. A date is spelled by `pattern`, or with NULL by its field's.
 * What the putter needs beside itself goes into `forms`, a table from code pages to memory for g_free().
 * Clear the putter even after a failure. */
gboolean mr_putter_plan (MrPutter *putter, const MrItem *item, const MrField *field, const char *pattern,
                         GTimeZone *zone, MrSimd level, GHashTable *forms, GError **error);
void mr_putter_clear (MrPutter *putter);

/* A row's value as codec.h takes it. */
MrValue mr_putter_value (const MrPutter *putter, const MrColumn *column, guint32 row, MrArena *arena);

/* Blames each date that its pattern would not give back, as for a lost century. A fault's row is the slot. */
void mr_putter_check_dates (const MrPutter *putter, const MrColumn *column, const MrPlaces *places,
                            MrArena *arena, MrFaults *faults);

/* The row of a fault is the slot. */
void mr_putter_write (const MrPutter *putter, const MrColumn *column, const MrPlaces *places, MrArena *arena,
                      MrFaults *faults);
