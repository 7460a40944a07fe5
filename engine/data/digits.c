#include "engine/data/digits.h"

#include "engine/data/decimal.h"

char *
mr_put_digits (char *out, guint64 value, guint width)
{
  guint guess = g_bit_storage (value) * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
  guint count = MAX (width, guess + (value >= (guint64) mr_powers_of_ten[guess])), left = count;

  for (; left >= 2; left -= 2, value /= 100)
    mr_put_pair (out + left - 2, value % 100);
  if (left)
    *out = (char) ('0' + value);
  return out + count;
}
