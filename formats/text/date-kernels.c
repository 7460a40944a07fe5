/* The calendar is that of mr_civil_from_days(), with each division as a multiplication that is exact in the
 * range at hand. */
#include "formats/text/date-kernels.h"

#include "engine/data/simd-digits.h"

static inline void
split_day (MrU64s day, MrU64s *part)
{
  enum { MARCH_TO_JANUARY = 306 };
  MrU64s quarters = 4 * (day + MARCH_TO_JANUARY) + 3, century = mr_multiply_low (quarters, 15051803) >> 41;
  MrU64s in_century = (quarters - mr_multiply_low (century, MR_CYCLE_DAYS)) | 3;
  MrU64s year = mr_multiply_low (in_century, 2939745) >> 32;
  MrU64s in_year = (in_century - mr_multiply_low (year, 1461)) >> 2;
  MrU64s month = (mr_multiply_low (in_year, 2141) + 1305) >> 16; /* from March */
  MrU64s next = (MrU64s) ((MrI64s) in_year >= MARCH_TO_JANUARY), carry = (MrU64s) (year - next == 100);

  part[MR_PAIR_CENTURY] = century - carry;
  part[MR_PAIR_YEAR] = (year - next) & ~carry;
  part[MR_PAIR_MONTH] = month + 3 - (next & 12);
  part[MR_PAIR_DAY] = in_year - ((mr_multiply_low (month, 979) + 15) >> 5) + 1;
}

static inline void
split_second (MrU64s second, MrU64s *part)
{
  part[MR_PAIR_HOUR] = mr_multiply_low (second, 37283) >> 27;
  second -= mr_multiply_low (part[MR_PAIR_HOUR], 3600);
  part[MR_PAIR_MINUTE] = mr_multiply_low (second, 4370) >> 18;
  part[MR_PAIR_SECOND] = second - mr_multiply_low (part[MR_PAIR_MINUTE], 60);
}

MR_SPECIALISED void
put_pair (MrU64s *word, int words, guint place, MrU64s number)
{
  MrU64s tens = mr_multiply_low (number, 103) >> 10;
  MrU64s pair = (number << 8) - mr_multiply_low (tens, (10 << 8) - 1) + ('0' << 8 | '0');

#pragma GCC unroll 3
  for (guint k = 0; k < (guint) words; k++)
    if (place / 8 == k)
      word[k] |= pair << place % 8 * 8;
    else if (place + 1 == 8 * k)
      word[k] |= pair >> 8;
}

MR_SPECIALISED void
format_words (const guint64 *moments, guint32 count, const MrDateStencil stencil, int words, char *slots,
              MrText *cells)
{
  gsize slot = mr_words_slot (words);
  gboolean has_time =
      MIN (stencil.places[MR_PAIR_HOUR], MIN (stencil.places[MR_PAIR_MINUTE], stencil.places[MR_PAIR_SECOND]))
      < stencil.size;
  guint64 text[MR_MOST_WORDS];
  MrU64s start;

  memcpy (text, stencil.text, sizeof text);
  for (gsize lane = 0; lane < MR_LANES; lane++)
    start[lane] = (guintptr) slots + (lane + 1) * slot - (gsize) 8 * words;
  for (guint32 i = 0; i < count; i += MR_LANES, start += MR_LANES * slot) {
    MrU64s moment = mr_load (moments + i), part[MR_N_PAIRS] = { 0 }, word[MR_MOST_WORDS];

#pragma GCC unroll 3
    for (int k = 0; k < words; k++)
      word[k] = (MrU64s){ 0 } + text[k];
    split_day (moment & G_MAXUINT32, part);
    if (has_time)
      split_second (moment >> 32, part);
#pragma GCC unroll 7
    for (int pair = 0; pair < MR_N_PAIRS; pair++)
      if (stencil.places[pair] < stencil.size)
        put_pair (word, words, stencil.places[pair], part[pair]);
    mr_store_words (slots + i * slot, word, words);
    mr_store_zipped (cells + i, start, (MrU64s){ 0 } + stencil.size);
  }
}

static void
format_dates (const guint64 *moments, guint32 count, const MrDateStencil *stencil, char *slots, MrText *cells)
{
  if (stencil->size <= 16)
    format_words (moments, count, *stencil, 2, slots, cells);
  else
    format_words (moments, count, *stencil, 3, slots, cells);
}

const MrDateKernels MR_KERNEL (mr_date_kernels) = { format_dates };
