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

/* 10^0 to 10^38. */
extern const MrUint128 mr_powers_of_ten[39];

/* Reads `-12.50` or `1.5E+3`, keeping the written scale. */
gboolean mr_decimal_parse (MrText text, MrArena *arena, MrDecimal *result);

/* All scale digits and no exponent: `-0.05`, `800.00`. */
MrText mr_decimal_format (MrDecimal value, MrArena *arena);

/* By value: 1.5 equals 1.50. */
int mr_decimal_compare (MrDecimal a, MrDecimal b);

MrDecimal mr_decimal_add (MrDecimal a, MrDecimal b, MrArena *arena);

/* The same value at another scale. FALSE if a digit other than 0 would be lost. */
gboolean mr_decimal_rescale (MrDecimal value, gint32 scale, MrArena *arena, MrDecimal *result);
