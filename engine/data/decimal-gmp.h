/* Decimals as GMP integers, for the values that 128 bits cannot hold. Private to decimal*.c. */
#pragma once

#include "engine/data/decimal.h"

#include <gmp.h>

G_STATIC_ASSERT (sizeof (mp_limb_t) == sizeof (guint64));

typedef __mpz_struct MrBig;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrBig, mpz_clear)

static inline MrUint128
mr_decimal_magnitude (MrDecimal small)
{
  return small.unscaled < 0 ? -(MrUint128) small.unscaled : (MrUint128) small.unscaled;
}

/* unscaled x 10^zeros, for the caller to clear. */
MrBig mr_decimal_to_big (MrDecimal value, guint zeros);

/* Uses limbs only if it must. */
MrDecimal mr_decimal_from_big (const MrBig *unscaled, gint32 scale, MrArena *arena);
