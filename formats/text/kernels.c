#include "formats/text/kernels.h"

#include "engine/data/simd-digits.h"

/* Numbers are written right-aligned into words of eight characters. */
G_STATIC_ASSERT (MR_NUMBER_SLOT == 8 * (MR_MOST_WORDS + 1));

/* What a scale means for each word. A mask has FF at the characters that it is about. */
typedef struct {
  guint64 whole[MR_MOST_WORDS];    /* left of the point, where the digits move up to make room for it */
  guint64 fraction[MR_MOST_WORDS]; /* where they stay */
  guint64 shown[MR_MOST_WORDS];    /* written even if zero */
  guint64 zeros[MR_MOST_WORDS];    /* the characters of the number 0 */
} Shape;

/* The characters from `position` on, in a word that starts at position 0. */
static inline guint64
from_position (int position)
{
  return position <= 0 ? G_MAXUINT64 : position >= 8 ? 0 : G_MAXUINT64 << (8 * position);
}

MR_SPECIALISED Shape
shape_of (int words, int scale)
{
  Shape shape;

#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    int point = 8 * (words - k) - 1 - scale;

    shape.whole[k] = scale ? ~from_position (point) : 0;
    shape.fraction[k] = scale ? from_position (point + 1) : G_MAXUINT64;
    shape.shown[k] = from_position (scale ? point - 1 : point);
    shape.zeros[k] = MR_EACH_BYTE ('0') ^ (~(shape.whole[k] | shape.fraction[k]) & MR_EACH_BYTE ('0' ^ '.'));
  }
  return shape;
}

/* Gives the lengths. `word` has a zero after the last. */
MR_SPECIALISED MrU64s
spell (MrU64s *word, MrU64s negative, const Shape *shape, int words, gboolean has_point)
{
  MrU64s shown[MR_MOST_WORDS + 1], begun = { 0 }, ones = { 0 };

#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    if (has_point)
      word[k] = ((word[k] >> 8 | word[k + 1] << 56) & shape->whole[k]) | (word[k] & shape->fraction[k]);
    MrU64s nonzero = (MrU64s) ((MrI8s) word[k] > 0) | shape->shown[k];
    shown[k] = nonzero | -nonzero | begun;
    begun = (MrU64s) ((MrI64s) shown[k] < 0);
    ones += shown[k] & MR_EACH_BYTE (1);
  }
  shown[words] = begun;
#pragma GCC unroll 3
  for (int k = 0; k < words; k++) {
    MrU64s sign = (shown[k] >> 8 | shown[k + 1] << 56) & ~shown[k] & negative;
    word[k] = (word[k] | shape->zeros[k]) ^ (sign & MR_EACH_BYTE ('0' ^ '-'));
  }
  return mr_sum_bytes (ones) - negative;
}

/* Three short loops, since in one long one each vector would wait for its own last step. */
MR_SPECIALISED void
format_words (const gint64 *values, guint32 count, guint scale, char *slots, MrText *cells, int words,
              gboolean has_point)
{
  enum { RUN = 128 };
  const gsize slot_size = mr_words_slot (words);
  Shape shape = shape_of (words, has_point ? (int) scale : 0);
  MrU64s slot_ends, groups[RUN / MR_LANES * MR_MOST_WORDS];

  for (int lane = 0; lane < MR_LANES; lane++)
    slot_ends[lane] = (guintptr) slots + (lane + 1) * slot_size;

  for (gsize first = 0; first < count; first += RUN) {
    gsize end = MIN (first + RUN, count);
    MrU64s *group = groups;

    for (gsize i = first; i < end; i += MR_LANES, group += words) {
      MrU64s value = mr_load (values + i), negative = (MrU64s) ((MrI64s) value < 0);
      mr_split_words ((value ^ negative) - negative, group, words);
    }
    for (MrU64s *digits = groups; digits < group; digits++)
      *digits = mr_spread_digits (*digits);

    group = groups;
    for (gsize i = first; i < end; i += MR_LANES, group += words) {
      const MrU64s none = { 0 };
      MrU64s word[MR_MOST_WORDS + 1] = { group[0], words > 1 ? group[1] : none, words > 2 ? group[2] : none,
                                         none };
      MrU64s length = spell (word, (MrU64s) ((MrI64s) mr_load (values + i) < 0), &shape, words, has_point);

      mr_store_words (slots + i * slot_size, word, words);
      mr_store_zipped (cells + i, slot_ends - length, length);
      slot_ends += MR_LANES * slot_size;
    }
  }
}

static inline int
any_negative (MrU64s vector)
{
  return mr_any (vector >> 63);
}

/* The words that the longest of the values needs. */
static int
count_words (const gint64 *values, guint32 count, guint scale)
{
  /* What one and two words hold, without and with a sign; and the same where the point takes a character. */
  static const guint64 limits[2][4] = { { MR_E8 - 1, MR_E8 / 10 - 1, MR_E16 - 1, MR_E16 / 10 - 1 },
                                        { MR_E8 / 10 - 1, MR_E8 / 100 - 1, MR_E16 / 10 - 1,
                                          MR_E16 / 100 - 1 } };
  const guint64 *limit = limits[scale > 0];
  MrU64s past_one = { 0 }, past_two = { 0 }, signs = { 0 };
  MrI64s lanes;

  for (int lane = 0; lane < MR_LANES; lane++)
    lanes[lane] = lane;
  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s value = mr_load (values + i);

    if (G_UNLIKELY (count - i < MR_LANES))
      value &= (MrU64s) (lanes < (gint64) (count - i));
    /* A value beyond a limit makes one of these negative. */
    past_one |= (limit[0] - value) | (value + limit[1]);
    past_two |= (limit[2] - value) | (value + limit[3]);
    signs |= value;
  }

  int by_digits = 1 + any_negative (past_one) + any_negative (past_two);
  int by_scale = scale ? ((int) scale + 2 + any_negative (signs) + 7) / 8 : 1;
  return MAX (by_digits, by_scale);
}

static gsize
format_numbers (const gint64 *values, guint32 count, guint scale, char *slots, MrText *cells)
{
  int words = count_words (values, count, scale);

  if (words == 1)
    scale ? format_words (values, count, scale, slots, cells, 1, TRUE)
          : format_words (values, count, scale, slots, cells, 1, FALSE);
  else if (words == 2)
    scale ? format_words (values, count, scale, slots, cells, 2, TRUE)
          : format_words (values, count, scale, slots, cells, 2, FALSE);
  else
    scale ? format_words (values, count, scale, slots, cells, 3, TRUE)
          : format_words (values, count, scale, slots, cells, 3, FALSE);
  return mr_words_slot (words);
}

static inline guint64
watched_bits (const char *at, MrWatched watched)
{
  guint8 to_zero = 0x100 - (watched.beyond_ascii ? 0x80 : 0xED);
  MrCell bytes = mr_load_cell (at);

  return mr_cell_bits (
      (MrCell) (((bytes | watched.first_bits) == watched.first)
                | ((bytes | watched.second_bits) == watched.second)
                | ((MrCell) (bytes + to_zero) <= (guint8) (watched.last_control + to_zero))));
}

static guint32
find_watched (const MrText *cells, guint32 count, MrWatched watched, guint32 *found, gsize *size)
{
  guint32 n_found = 0;
  gsize total = 0;

  for (guint32 i = 0; i < count; i++) {
    const char *at = cells[i].data;
    gsize left = cells[i].size;
    guint64 bits = 0;

    total += left;
    for (; G_UNLIKELY (left > MR_CELL_SIZE); at += MR_CELL_SIZE, left -= MR_CELL_SIZE)
      bits |= watched_bits (at, watched);
    bits |= watched_bits (at, watched) & ((G_GUINT64_CONSTANT (1) << left) - 1);
    if (G_UNLIKELY (bits))
      found[n_found++] = i;
  }
  *size += total;
  return n_found;
}

/* Copies whole vectors; what spills over is overwritten by whatever comes next. */
static inline char *
put (char *out, MrText text)
{
  mr_store_cell (out, mr_load_cell (text.data));
  if (G_UNLIKELY (text.size > MR_CELL_SIZE))
    for (gsize done = MR_CELL_SIZE; done < text.size; done += MR_VECTOR_SIZE)
      mr_store (out + done, mr_load (text.data + done));
  return out + text.size;
}

MR_SPECIALISED void
stitch_lines (const MrStrand *strands, guint n_strands, MrText end, guint32 count, char *data, gsize at,
              gsize *ends, gboolean one_byte_glue)
{
  const MrStrand *last = strands + n_strands;
  char *out = data + at;
  char separator = one_byte_glue ? *strands[1].glue.data : 0;

  for (guint32 row = 0; row < count; row++) {
    const MrStrand *strand = strands;

    if (one_byte_glue) {
      out = put (put (out, strand->glue), strand->cells[row]);
      strand++;
    }
    for (; strand < last; strand++) {
      MrText cell = strand->cells[row];

      if (one_byte_glue)
        *out++ = separator;
      else
        out = put (out, strand->glue);
      out = put (out, cell);
    }
    out = put (out, end);
    ends[row] = out - data;
  }
}

static void
stitch (const MrStrand *strands, guint n_strands, MrText end, guint32 count, char *data, gsize at,
        gsize *ends)
{
  gboolean one_byte_glue = n_strands > 1;

  for (guint i = 1; i < n_strands && one_byte_glue; i++)
    one_byte_glue = strands[i].glue.size == 1 && *strands[i].glue.data == *strands[1].glue.data;
  if (one_byte_glue)
    stitch_lines (strands, n_strands, end, count, data, at, ends, TRUE);
  else
    stitch_lines (strands, n_strands, end, count, data, at, ends, FALSE);
}

const MrTextKernels MR_KERNEL (mr_text_kernels) = { format_numbers, find_watched, stitch };
