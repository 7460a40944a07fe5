/* Turns a numeric item into what the kernels need to read it. */
#pragma once

#include "formats/cobol/decode/kernels.h"
#include "formats/cobol/layout/layout.h"

enum { MR_NARROW_DIGITS = 18, MR_MOST_PIECES = 3 };

typedef struct {
  MrNumberKernel kernel;
  MrNumberPlan plan;
  guint digits;
} MrNumberPiece;

/* Gives the number of pieces, lowest first, or 0 if the item is left to codec.h. A single piece gives the
 * value. Of several, each gives its digits, and the one with the sign their complement if it is minus. */
guint mr_number_plan (const MrItem *item, const MrNumberKernels *kernels,
                      MrNumberPiece pieces[MR_MOST_PIECES]);
