/* What each packed value starts with (see pack.c): a number of 1 to 8 bytes, below which three bits say how
 * many. Writing one may overwrite 7 bytes past it. */
#pragma once

#include "engine/store/record.h"

enum {
  MR_CODE_NULL,
  MR_CODE_64,
  MR_CODE_128,
  MR_CODE_LIMBS,
  MR_CODE_SMALL, /* and all above it: this much more than a number that is folded, so that its sign is lowest
                  */
};

enum {
  MR_CODE_SIZE_BITS = 3,
  MR_CODE_SMALL_BITS = 60,
  MR_CODE_SCALE_BITS = 5, /* which a small decimal has below its folded number */
};

static inline char *
mr_code_put (char *to, guint64 code)
{
  gsize size = mr_significant_bytes (code << MR_CODE_SIZE_BITS | 1);

  mr_store_64 (to, GUINT64_TO_LE ((code << MR_CODE_SIZE_BITS) + size - 1));
  return to + size;
}

static inline guint64
mr_code_get (const char **at)
{
#define BYTES(n) (G_MAXUINT64 >> (64 - 8 * (n)))
  static const guint64 masks[] = { BYTES (1), BYTES (2), BYTES (3), BYTES (4),
                                   BYTES (5), BYTES (6), BYTES (7), BYTES (8) };
#undef BYTES
  guint64 word = GUINT64_FROM_LE (mr_load_64 (*at)), extra = word % G_N_ELEMENTS (masks);

  *at += extra + 1;
  return (word & masks[extra]) >> MR_CODE_SIZE_BITS;
}
