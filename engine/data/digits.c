#include "engine/data/digits.h"

char *
mr_put_digits (char *out, guint64 value, guint width)
{
  guint digits = mr_count_digits (value), count = MAX (width, digits), left = count;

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
