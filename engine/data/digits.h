/* Whole numbers as decimal digits, one value at a time. Each call gives the end of what it wrote. */
#pragma once

#include "engine/data/decimal.h"

#include <string.h>

/* A sign and the digits of any 64-bit number. */
enum { MR_WHOLE_SIZE = 21 };

/* Two digits of a number under 100. */
static inline char *
mr_put_pair (char *out, guint value)
{
  static const char pairs[] =
      "00010203040506070809101112131415161718192021222324252627282930313233343536373839"
      "40414243444546474849505152535455565758596061626364656667686970717273747576777879"
      "8081828384858687888990919293949596979899";

  memcpy (out, pairs + 2 * (gsize) value, 2);
  return out + 2;
}

/* Zero has none. */
static inline guint
mr_count_digits (guint64 value)
{
  guint guess = g_bit_storage (value) * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */

  return guess + (value >= (guint64) mr_powers_of_ten[guess]);
}

/* At least `width` digits, with zeros in front. */
char *mr_put_digits (char *out, guint64 value, guint width);

static inline guint64
mr_magnitude (gint64 value)
{
  return value < 0 ? -(guint64) value : (guint64) value;
}

static inline char *
mr_put_whole (char *out, gint64 value)
{
  *out = '-';
  return mr_put_digits (out + (value < 0), mr_magnitude (value), 1);
}
