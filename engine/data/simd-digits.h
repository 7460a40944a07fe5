/* For kernel files only: whole numbers to their decimal digits, a number to a lane and eight digits to a
 * word. */
#pragma once

#include "engine/data/simd.h"

#define MR_E8 G_GUINT64_CONSTANT (100000000)
#define MR_E16 (MR_E8 * MR_E8)

enum { MR_MOST_WORDS = 3 };

/* Divides by multiplying the top 32 bits, which may come out one short, and leaves the remainder. */
MR_SPECIALISED MrU64s
mr_divide (MrU64s *value, guint64 divisor, int dropped_bits, int shift)
{
  guint32 reciprocal = ((unsigned __int128) 1 << (dropped_bits + shift)) / divisor;
  MrU64s quotient = mr_multiply_low (*value >> dropped_bits, reciprocal) >> shift;
  MrU64s rest = *value - mr_multiply_low (quotient, (guint32) divisor);

  if (divisor >> 32)
    rest -= mr_multiply_low (quotient, divisor >> 32) << 32;

  MrU64s short_by_one = (MrU64s) ((MrI64s) rest >= (gint64) divisor);
  *value = rest - (short_by_one & divisor);
  return quotient - short_by_one;
}

/* Hides the factor from the compiler, which would make a longer chain of shifts and additions of it. */
static inline MrU16s
mr_multiply_words (MrU16s vector, guint16 factor)
{
  __asm__("" : "+r"(factor));
  return vector * factor;
}

/* The eight digits of numbers under 10^8, each 0 to 9, the first in the lowest byte. */
static inline MrU64s
mr_spread_digits (MrU64s value)
{
  MrU64s high = mr_multiply_low (value, 109951163) >> 40; /* / 10000 */
  MrU16s fours = (MrU16s) (high | (value - mr_multiply_low (high, 10000)) << 32);
  MrU16s hundreds = mr_multiply_high (fours, 5243) >> 3;
  MrU16s pairs = hundreds | (MrU16s) ((MrU32s) (fours - mr_multiply_words (hundreds, 100)) << 16);
  MrU16s tens = mr_multiply_high (pairs, 6554);

  return (MrU64s) ((pairs << 8) - mr_multiply_words (tens, (10 << 8) - 1));
}

/* Numbers that have at most 8 x `words` digits as that many under 10^8, the highest first. */
MR_SPECIALISED void
mr_split_words (MrU64s value, MrU64s *word, int words)
{
  if (words == 3)
    word[0] = mr_divide (&value, MR_E16, 32, 53);
  if (words >= 2)
    word[words - 2] = mr_divide (&value, MR_E8, 22, 36);
  word[words - 1] = value;
}

/* The same, spread into digits. */
MR_SPECIALISED void
mr_spread_words (MrU64s value, MrU64s *word, int words)
{
  mr_split_words (value, word, words);
#pragma GCC unroll 3
  for (int k = 0; k < words; k++)
    word[k] = mr_spread_digits (word[k]);
}

static inline gsize
mr_words_slot (int words)
{
  return 8 * (words + (words == MR_MOST_WORDS));
}

static inline void
mr_store_zipped (void *to, MrU64s a, MrU64s b)
{
  MrU64s pair[2];

  mr_zip (a, b, pair);
  mr_store (to, pair[0]);
  mr_store ((char *) to + MR_VECTOR_SIZE, pair[1]);
}

/* Stores each lane's words side by side, at the end of a slot of mr_words_slot() bytes. */
MR_SPECIALISED void
mr_store_words (void *slots, const MrU64s *word, int words)
{
  MrU64s odd[2], even[2];

  if (words == 1) {
    mr_store (slots, word[0]);
  } else if (words == 2) {
    mr_store_zipped (slots, word[0], word[1]);
  } else {
    mr_zip (word[0], word[1], even);
    mr_zip (word[0], word[2], odd);
    mr_store_zipped (slots, even[0], odd[0]);
    mr_store_zipped ((char *) slots + 2 * MR_VECTOR_SIZE, even[1], odd[1]);
  }
}
