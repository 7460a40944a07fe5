/* A tile of cells is first copied word by word into arrays, which is quicker than the processor's gathers.
 * Each lane then works on one cell, eight bytes at a time. */
#include "formats/text/cell-kernels.h"

#include "engine/data/simd-digits.h"

enum { TILE = 64 };

typedef struct {
  guint64 words[MR_SHAPE_WORDS][TILE];
  guint64 sizes[TILE];
} __attribute__ ((aligned (MR_ALIGN))) Tile;

/* With `backward`, word 0 is the last eight bytes of a cell. Lanes past `count` get empty cells. */
MR_SPECIALISED void
gather (Tile *restrict tile, const MrText *restrict cells, guint32 count, int words, gboolean backward)
{
#pragma GCC unroll 4
  for (guint32 i = 0; i < count; i++) {
    MrText cell = cells[i];

    tile->sizes[i] = cell.size;
#pragma GCC unroll 4
    for (gssize k = 0; k < words; k++)
      memcpy (&tile->words[k][i], backward ? cell.data + cell.size - 8 * (k + 1) : cell.data + 8 * k, 8);
  }
  for (guint32 i = count; i % MR_LANES; i++) {
    tile->sizes[i] = 0;
    for (int k = 0; k < words; k++)
      tile->words[k][i] = 0;
  }
}

static inline guint32
list_odd (guint64 bits, guint32 first, guint32 count, guint32 *odd, guint32 n_odd)
{
  for (bits &= G_MAXUINT64 >> (TILE - count); bits; bits &= bits - 1)
    odd[n_odd++] = first + __builtin_ctzll (bits);
  return n_odd;
}

/* Numbers */

typedef struct {
  MrU64s magnitudes, some_places, all_places;
} Summary;

/* Turns digits into their values, and clears the sign and all before it. Gives the negative lanes. */
MR_SPECIALISED MrU64s
isolate_digits (MrU64s *word, MrU64s size, int words)
{
  MrU64s minus = { 0 };

#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    MrU64s before = 8 * (guint64) (k + 1) - size;
    MrU64s first = (MrU64s) (before < 8) >> 63 << (before << 3 & 63);
    MrU64s digits = (word[k] ^ MR_EACH_BYTE ('0')) & (-first | (MrU64s) ((MrI64s) before < 0));
    MrU64s sign = (MrU64s) ((MrU8s) digits == ('-' ^ '0')) & ((first << 8) - first);

    word[k] = digits & ~sign;
    minus |= sign;
  }
  return (MrU64s) (minus != 0);
}

/* Moves what is before the point up over it. Gives the lanes that had one. */
MR_SPECIALISED MrU64s
close_point (MrU64s *word, char point, int words, MrU64s *places)
{
  MrU64s seen = { 0 }, after = { 0 };

#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    MrU64s points = (MrU64s) ((MrU8s) word[k] == (guint8) (point ^ '0')), here = (MrU64s) (points != 0);
    MrU64s moving = seen | (here & (((points & -points) << 8) - 1));
    MrU64s moved = k + 1 < words ? word[k] << 8 | word[k + 1] >> 56 : word[k] << 8;

    word[k] = (word[k] & ~moving) | (moved & moving);
    after += ~moving & MR_EACH_BYTE (1);
    seen |= here;
  }
  *places = mr_sum_bytes (after) & seen;
  return seen;
}

MR_SPECIALISED MrU64s
join_digits (const MrU64s *word, int words, MrU64s *bad)
{
  MrU64s value = { 0 };

#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    MrU64s fours = mr_join_halves (mr_join_bytes (mr_swap_bytes (word[k]), 10), 100);
    MrU64s eight = (fours & G_MAXUINT32) + mr_multiply_low (fours >> 32, 10000);

    *bad |= (MrU64s) ((MrU8s) word[k] > 9);
    if (k == 2)
      *bad |= (MrU64s) ((MrI64s) eight >= (gint64) (G_MAXINT64 / MR_E16));
    value += k == 0 ? eight : k == 1 ? mr_multiply_low (eight, MR_E8) : eight * MR_E16;
  }
  return value;
}

MR_SPECIALISED void
read_tile (const MrText *cells, guint32 first, guint32 count, char point, int words, MrNumerals *numerals,
           Summary *summary)
{
  gint64 *all_digits = numerals->digits + first, *all_places = point ? numerals->places + first : NULL;
  guint64 odd = 0;
  Tile tile;

  gather (&tile, cells + first, count, words, TRUE);
  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s word[MR_MOST_WORDS], size = mr_load (tile.sizes + i), places = { 0 };

#pragma GCC unroll 3
    for (int k = 0; k < words; k++)
      word[k] = mr_load (tile.words[k] + i);

    MrU64s negative = isolate_digits (word, size, words), n_digits = size + negative;
    if (point)
      n_digits += close_point (word, point, words, &places);

    MrU64s bad = (MrU64s) (n_digits == 0) | (MrU64s) ((MrI64s) size > 8 * (gint64) words);
    MrU64s value = join_digits (word, words, &bad);
    /* A double has a zero of either sign. */
    MrU64s good = (MrU64s) ((bad | (negative & (MrU64s) (value == 0))) == 0);

    mr_store (all_digits + i, ((value ^ negative) - negative) & good);
    summary->magnitudes |= value & good;
    odd |= mr_lane_bits (~good) << i;
    if (point) {
      mr_store (all_places + i, places & good);
      summary->some_places |= places & good;
      summary->all_places &= places | ~good;
    }
  }
  numerals->n_odd = list_odd (odd, first, count, numerals->odd, numerals->n_odd);
}

/* The sizes less one, ORed, which is enough to tell how many words the longest cell has. */
static inline guint64
size_bits (const MrText *cells, guint32 count)
{
  enum { PER_VECTOR = MR_LANES / 2 };
  MrU64s lanes = { 0 };
  guint64 bits = 0;
  guint32 i = 0;

  for (; i + PER_VECTOR <= count; i += PER_VECTOR) {
    MrU64s views = mr_load (cells + i);
    lanes |= views + (MrU64s) (views != 0);
  }
  for (; i < count; i++)
    bits |= cells[i].size - (cells[i].size != 0);
  for (int lane = 1; lane < MR_LANES; lane += 2)
    bits |= lanes[lane];
  return bits;
}

MR_SPECIALISED void
read_tiles (const MrText *cells, guint32 count, char point, MrNumerals *numerals, Summary *summary)
{
  for (guint32 first = 0; first < count; first += TILE) {
    guint32 n = MIN (count - first, TILE);
    guint64 bits = size_bits (cells + first, n);

    if (bits < 8)
      read_tile (cells, first, n, point, 1, numerals, summary);
    else if (bits < 16)
      read_tile (cells, first, n, point, 2, numerals, summary);
    else
      read_tile (cells, first, n, point, 3, numerals, summary);
  }
}

static void
read_numerals (const MrText *cells, guint32 count, char point, MrNumerals *numerals)
{
  Summary summary = { .all_places = ~(MrU64s){ 0 } };
  guint64 some = 0, all = G_MAXUINT64;

  numerals->n_odd = 0;
  numerals->magnitudes = 0;
  if (point)
    read_tiles (cells, count, point, numerals, &summary);
  else
    read_tiles (cells, count, 0, numerals, &summary);
  for (int lane = 0; lane < MR_LANES; lane++) {
    numerals->magnitudes |= summary.magnitudes[lane];
    some |= summary.some_places[lane];
    all &= summary.all_places[lane];
  }
  numerals->common_places = some & ~all ? -1 : (int) some;
}

/* Dates */

static inline MrU64s
pair_at (const MrU64s *pairs, const MrDateShape *shape, guint pair)
{
  return pairs[shape->places[pair] / 8] >> shape->places[pair] % 8 * 8 & 0xFF;
}

/* The 29th of February counts as bad, and so is left to the careful reader. */
static inline MrU64s
days_of (const MrU64s *pairs, const MrDateShape *shape, MrU64s *bad)
{
  enum { DAYS_PAST_28 = 0x3BBEECC, MARCH_OF_YEAR_0 = 719468 };
  MrU64s year =
      mr_multiply_low (pair_at (pairs, shape, MR_PAIR_CENTURY), 100) + pair_at (pairs, shape, MR_PAIR_YEAR);
  MrU64s month = pair_at (pairs, shape, MR_PAIR_MONTH), day = pair_at (pairs, shape, MR_PAIR_DAY) - 1;
  MrU64s length = 28 + (DAYS_PAST_28 >> (month << 1 & 31) & 3), early = (MrU64s) ((MrI64s) month < 3);

  *bad |= (MrU64s) ((year == 0) | (month - 1 >= 12) | (day >= length));
  year += early;

  MrU64s century = mr_multiply_low (year, 5243) >> 19;
  MrU64s in_year = (mr_multiply_low (month - 3 + (early & 12), 979) + 15) >> 5;
  return mr_multiply_low (year, 365) + (year >> 2) - century + (century >> 2) + in_year + day
         - MARCH_OF_YEAR_0;
}

static inline MrU64s
micros_of (const MrU64s *pairs, const MrDateShape *shape, MrU64s *bad)
{
  MrU64s value = pair_at (pairs, shape, MR_PAIR_HOUR);

  *bad |= (MrU64s) ((MrI64s) value > 23);
  for (guint pair = MR_PAIR_MINUTE; pair < MR_N_PAIRS + MR_FRACTION_PAIRS; pair++) {
    MrU64s part = pair_at (pairs, shape, pair);
    guint32 base = pair < MR_N_PAIRS ? 60 : 100;

    *bad |= (MrU64s) ((MrI64s) part >= (gint64) base);
    value = mr_multiply_low (value, base) + part;
  }
  return value;
}

/* At each byte, the number that it and the next make. Gives the bytes that do not fit the shape. */
MR_SPECIALISED MrU64s
pair_digits (const Tile *tile, guint32 i, const MrDateShape *shape, int words, MrU64s *pairs)
{
  MrU64s bad = (MrU64s) (mr_load (tile->sizes + i) != shape->size), next = { 0 };

#pragma GCC unroll 4
  for (gssize k = words - 1; k >= 0; k--) {
    gssize bytes = CLAMP (shape->size - 8 * k, 0, 8);
    guint64 text, slack, within = bytes == 8 ? G_MAXUINT64 : (G_GUINT64_CONSTANT (1) << 8 * bytes) - 1;

    memcpy (&text, shape->text + 8 * k, 8);
    memcpy (&slack, shape->slack + 8 * k, 8);

    MrU64s digits = (mr_load (tile->words[k] + i) ^ text) & within;
    bad |= (MrU64s) ((MrU8s) digits > (MrU8s) ((MrU64s){ 0 } + slack));
    pairs[k] = (digits << 3) + (digits << 1) + (digits >> 8 | next << 56);
    next = digits;
  }
  return bad;
}

MR_SPECIALISED guint32
read_shaped (const MrText *cells, guint32 count, const MrDateShape shape, gboolean with_time, int words,
             gint64 *values, guint32 *odd)
{
  guint32 n_odd = 0;
  Tile tile;

  for (guint32 first = 0; first < count; first += TILE) {
    guint32 n = MIN (count - first, TILE);
    guint64 odd_bits = 0;

    gather (&tile, cells + first, n, words, FALSE);
    for (guint32 i = 0; i < n; i += MR_LANES) {
      MrU64s pairs[MR_SHAPE_WORDS], bad = pair_digits (&tile, i, &shape, words, pairs);
      MrU64s value = days_of (pairs, &shape, &bad);

      if (with_time)
        value = value * G_TIME_SPAN_DAY + micros_of (pairs, &shape, &bad);
      mr_store (values + first + i, value & (MrU64s) (bad == 0));
      odd_bits |= mr_lane_bits (bad) << i;
    }
    n_odd = list_odd (odd_bits, first, n, odd, n_odd);
  }
  return n_odd;
}

static guint32
read_dates (const MrText *cells, guint32 count, const MrDateShape *shape, gboolean with_time, gint64 *values,
            guint32 *odd)
{
  return shape->size < 16 ? read_shaped (cells, count, *shape, with_time, 2, values, odd)
                          : read_shaped (cells, count, *shape, with_time, MR_SHAPE_WORDS, values, odd);
}

const MrCellKernels MR_KERNEL (mr_cell_kernels) = { read_numerals, read_dates };
