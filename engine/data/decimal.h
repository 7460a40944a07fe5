/* Exact decimals of any size, with the arithmetic of Java's BigDecimal. */
#pragma once

#include "engine/data/text.h"

typedef __int128 MrInt128;
typedef unsigned __int128 MrUint128;

/* unscaled x 10^-scale. Values past 128 bits keep their digits as GMP limbs in an arena. */
typedef struct {
  MrInt128 unscaled; /* when `n_limbs` is 0 */
  gint32 scale;
  gint32 n_limbs; /* negative for a negative value, as in an mpz_t */
  const guint64 *limbs;
} MrDecimal;

static inline MrDecimal
mr_decimal_of (MrInt128 unscaled, gint32 scale)
{
  return (MrDecimal){ .unscaled = unscaled, .scale = scale };
}

/* The most digits, and the largest scale of either sign, that a decimal may have. Parsing refuses more.
 * Whoever multiplies or chooses a scale checks with mr_decimal_in_limits(), which bounds all later work. */
enum { MR_DECIMAL_LIMIT = 10000 };

/* Numbered as Java's BigDecimal.ROUND_ constants are. */
typedef enum {
  MR_ROUND_UP,
  MR_ROUND_DOWN,
  MR_ROUND_CEILING,
  MR_ROUND_FLOOR,
  MR_ROUND_HALF_UP,
  MR_ROUND_HALF_DOWN,
  MR_ROUND_HALF_EVEN,
  MR_ROUND_UNNECESSARY, /* a call that would have to round gives FALSE */
} MrRounding;

/* Whether an inexact quotient, cut toward zero, moves one step away from it. `half` is the order of the
 * remainder and half the divisor. */
static inline gboolean
mr_rounds_away (MrRounding rounding, int sign, int half, gboolean odd)
{
  switch (rounding) {
  case MR_ROUND_UP:
    return TRUE;
  case MR_ROUND_CEILING:
    return sign > 0;
  case MR_ROUND_FLOOR:
    return sign < 0;
  case MR_ROUND_HALF_UP:
    return half >= 0;
  case MR_ROUND_HALF_DOWN:
    return half > 0;
  case MR_ROUND_HALF_EVEN:
    return half + odd > 0;
  default:
    return FALSE;
  }
}

/* 10^0 to 10^38. */
extern const MrUint128 mr_powers_of_ten[39];

/* Reads `-12.50` or `1.5E+3`, keeping the written scale. */
gboolean mr_decimal_parse (MrText text, MrArena *arena, MrDecimal *result);

/* All scale digits and no exponent: `-0.05`, `800.00`. */
MrText mr_decimal_format (MrDecimal value, MrArena *arena);

/* As BigDecimal.toString(), which has an exponent if the scale is negative or the value tiny: `1E-7`. */
MrText mr_decimal_format_scientific (MrDecimal value, MrArena *arena);

static inline int
mr_decimal_sign (MrDecimal value)
{
  MrInt128 signed_part = value.n_limbs ? value.n_limbs : value.unscaled;

  return (signed_part > 0) - (signed_part < 0);
}

/* The number of digits in `unscaled`; 1 for zero. */
gint32 mr_decimal_precision (MrDecimal value);

gboolean mr_decimal_in_limits (MrDecimal value);

/* By value: 1.5 equals 1.50. */
int mr_decimal_compare (MrDecimal a, MrDecimal b);

MrDecimal mr_decimal_negate (MrDecimal value);
MrDecimal mr_decimal_add (MrDecimal a, MrDecimal b, MrArena *arena);
MrDecimal mr_decimal_multiply (MrDecimal a, MrDecimal b, MrArena *arena);

/* The quotient at `scale`. The divisor is not zero. */
gboolean mr_decimal_divide (MrDecimal a, MrDecimal b, gint32 scale, MrRounding rounding, MrArena *arena,
                            MrDecimal *result);

/* The quotient to `digits` significant digits, or with 0 the exact one, which may not exist. An exact
 * quotient has the scale nearest to a's less b's. The divisor is not zero. */
gboolean mr_decimal_divide_digits (MrDecimal a, MrDecimal b, gint32 digits, MrRounding rounding,
                                   MrArena *arena, MrDecimal *result);

gboolean mr_decimal_round (MrDecimal value, gint32 scale, MrRounding rounding, MrArena *arena,
                           MrDecimal *result);

/* To at most `digits` significant digits; 0 keeps them all. */
gboolean mr_decimal_round_digits (MrDecimal value, gint32 digits, MrRounding rounding, MrArena *arena,
                                  MrDecimal *result);

/* Drops zeros at the end, while the scale is above `least_scale`. */
MrDecimal mr_decimal_strip (MrDecimal value, gint32 least_scale, MrArena *arena);

/* The low 64 bits of the whole part. Gives whether they are all of the value. */
gboolean mr_decimal_to_whole (MrDecimal value, MrArena *arena, gint64 *result);

/* The same value at another scale. FALSE if a digit other than 0 would be lost. */
gboolean mr_decimal_rescale (MrDecimal value, gint32 scale, MrArena *arena, MrDecimal *result);
