/* The rows of one batch, checked and measured, so that they can be given a place in a block and then written
 * there with nothing left to go wrong. */
#pragma once

#include "engine/data/batch.h"
#include "formats/arrow/layout.h"

/* What a part has for one field. A slot is a row or, within a list, an entry. */
typedef struct {
  guint32 count;       /* of slots */
  const guint8 *nulls; /* by slot, or NULL if none is */
  /* Bitmaps, with ones after the last slot for a whole further word. NULL without nulls, and but for
   * booleans.
   */
  const guint64 *validity, *bits;

  /* Of text and lists: where each slot ends among the bytes or entries. */
  const guint32 *ends;
  MrText bytes;

  /* Of other leaves. */
  const void *values; /* gint64 or double, undefined where null. For a decimal with no factor, MrInt128 */
  MrInt128 factor;    /* that brings a decimal to its scale */
} MrArrowSlice;

typedef struct MrArrowPart MrArrowPart;
struct MrArrowPart {
  MrArrowSlice *slices; /* by field */
  MrArrowPart *next;    /* with the rows that follow, where a batch has too much text for 32-bit offsets */

  /* For block.h. */
  struct MrArrowBlock *block;
  const struct MrArrowExtent *starts;
};

/* Gives the first part. A value that does not fit adds a fault, and `rows` is set to those that are left. */
MrArrowPart *mr_arrow_parts_new (const MrArrowLayout *layout, const MrBatch *batch, MrArena *arena,
                                 MrFaults *faults, MrRows *rows);
