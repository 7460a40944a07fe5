#include "engine/data/digits.h"

#include "engine/data/decimal.h"

char *
mr_put_digits (char *out, guint64 value, guint width)
{
  guint guess = g_bit_storage (value) * 1233 >> 12; /* 1233 / 4096 is just under log10(2) */
  guint count = MAX (width, guess + (value >= (guint64) mr_powers_of_ten[guess])), left = count;

  /* Eight at a time, whose pairs need not wait for one another. */
  for (; left >= 8; left -= 8, value /= 100000000) {
    guint32 eight = value % 100000000, high = eight / 10000, low = eight % 10000;

    mr_put_pair (mr_put_pair (out + left - 8, high / 100), high % 100);
    mr_put_pair (mr_put_pair (out + left - 4, low / 100), low % 100);
  }
  for (; left >= 2; left -= 2, value /= 100)
    mr_put_pair (out + left - 2, value % 100);
  if (left)
    *out = (char) ('0' + value);
  return out + count;
}
