/* The spelling that decimals and floats share: a sign, digits with at most one point, and an exponent. */
#pragma once

#include "engine/data/decimal.h"

enum { MR_NUMERAL_SMALL_DIGITS = 38 };

typedef struct {
  gboolean negative;
  MrText digits;       /* as written, with the point */
  gsize n_significant; /* digits from the first that is not 0 */
  MrUint128 magnitude; /* the digits as one number, if there are at most MR_NUMERAL_SMALL_DIGITS */
  gint64 scale;        /* the value is the digits x 10^-scale; an absurd exponent is clamped */
} MrNumeral;

/* FALSE unless all of `text` is a numeral. */
gboolean mr_numeral_scan (MrText text, MrNumeral *numeral);
