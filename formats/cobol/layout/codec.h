/* One value of one elementary item, to and from its bytes. This is the reference for every coding: the
 * column kernels take the common cases, and leave each odd cell to it. */
#pragma once

#include "engine/data/value.h"
#include "formats/cobol/layout/layout.h"

typedef enum {
  MR_CELL_GOOD,
  MR_CELL_NEVER_SET, /* a zoned or packed item of spaces, low-values or high-values: the value is null */
  MR_CELL_BAD,
} MrCellState;

/* Reads the item->size bytes at `bytes` as an item->type. Text is trimmed as the item says. */
MrCellState mr_cell_decode (const MrItem *item, const guint8 *bytes, MrArena *arena, MrValue *value);

/* Why a cell is bad: `BALANCE (S9(11)V99 COMP-3) holds 00 00 4B 12 50 00 0C, which is not packed decimal`. */
const char *mr_cell_explain (const MrItem *item, const guint8 *bytes, MrArena *arena);

/* Writes item->size bytes, and gives NULL; or gives why the value does not fit. Nothing is ever cut or
 * rounded. A null becomes spaces. */
const char *mr_cell_encode (const MrItem *item, const MrValue *value, guint8 *bytes, MrArena *arena);
