/* Text is trimmed, packed, and then translated as one run of bytes. With AVX-512, translating costs so little
 * that it is quicker to leave each cell in a slot of its own, spaces and all. */
#include "engine/data/simd-table.h"
#include "formats/cobol/decode/gather.h"

/* Translating */

/* Gives whether a byte may be left that is not ASCII. */
static inline gboolean
translate (const guint8 *to_ascii, char *at, const char *end)
{
  MrU8s seen = { 0 };

  if (to_ascii) {
    MrByteTable table;

    mr_table_init (&table, to_ascii);
    for (; at < end; at += MR_VECTOR_SIZE) {
      MrU8s ascii = mr_look_up (&table, (MrU8s) mr_load (at));

      mr_store (at, (MrU64s) ascii);
      seen |= ascii;
    }
  } else {
    for (; at < end; at += MR_VECTOR_SIZE)
      seen |= (MrU8s) mr_load (at);
  }
  return mr_bits (seen) != 0;
}

/* The last of `count` packed cells that starts at or before `byte`. */
static inline gsize
row_holding (const MrText *texts, gsize count, const char *byte)
{
  gsize row = 0;

  for (; count > 1; count -= count / 2)
    row += texts[row + count / 2].data <= byte ? count / 2 : 0;
  return row;
}

static void
find_odd_text (const MrText *texts, gsize count, const char *end, MrTileBits *odd)
{
  for (const char *at = texts[0].data; at < end;) {
    guint64 bits = mr_bits ((MrU8s) mr_load (at));

    at += bits ? __builtin_ctzll (bits) : MR_VECTOR_SIZE;
    if (bits && at < end) {
      gsize row = row_holding (texts, count, at);

      odd->words[row / 64] |= G_GUINT64_CONSTANT (1) << row % 64;
      at = MAX (at + 1, texts[row].data + texts[row].size);
    }
  }
}

/* Packing */

/* A bit for each byte that trimming would keep. */
static inline guint64
kept_bits (MrCell cell, guint8 space)
{
  guint64 blank = mr_cell_bits ((MrCell) ((cell == space) | (cell == 0)));

  return blank ^ G_MAXUINT64 >> (64 - MR_CELL_SIZE);
}

/* Items of up to a word. They keep their spaces, so that no row waits for the one before. */
static char *
pack_words (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts)
{
#define LANE(lane) lane
  const gsize offset = plan->offset, size = plan->size;
  const guint64 inside = MR_EACH_BYTE (1) >> 8 * (8 - size), always = plan->trim ? 0 : inside;
  const guint8 space = plan->space;
  MrU64s places = (MrU64s){ MR_EACH_LANE (LANE) } * size + (guintptr) to, pairs[2];

  for (gsize row = 0; row < count; row += MR_LANES, places += MR_LANES * size) {
    MrU8s words = (MrU8s) mr_gather (bases + row, (gssize) offset);
    MrU64s kept = (~(MrU64s) ((words == space) | (words == 0)) & inside) | always;

#pragma GCC unroll 8
    for (gsize i = row; i < row + MR_LANES; i++)
      memcpy (to + i * size, bases[i] + offset, 8);
    kept |= kept >> 8;
    kept |= kept >> 16;
    mr_zip (places, mr_sum_bytes (kept | kept >> 32), pairs);
    mr_store (texts + row, pairs[0]);
    mr_store (texts + row + MR_LANES / 2, pairs[1]);
  }
  return to + count * size;
}

static inline gsize
trimmed_size (const guint8 *from, gssize size, guint8 space)
{
  for (; size > 0; size -= MR_CELL_SIZE) {
    guint64 kept = kept_bits (mr_load_cell (from + size - MR_CELL_SIZE), space);

    if (kept)
      return MAX (size - MR_CELL_SIZE + 64 - __builtin_clzll (kept), 0);
  }
  return 0;
}

/* One more than the number of the highest bit that is set among the lowest `limit`, which may be over 64. */
static inline gsize
bit_length (guint64 bits, gsize limit)
{
  bits &= ((G_GUINT64_CONSTANT (1) << limit % 64) - 1) | -(guint64) (limit >= 64);
  return 64 - __builtin_clzll (bits | 1) - (bits == 0);
}

/* Items that the padding after a record covers, without a branch that depends on the data. */
static char *
pack_medium (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts)
{
  const gsize offset = plan->offset, full = plan->size;
  const guint64 always = plan->trim ? 0 : G_MAXUINT64;
  const guint32 *sizes = plan->sizes;
  const guint8 space = plan->space;

  for (gsize row = 0; row < count; row++) {
    const guint8 *from = bases[row] + offset;
    gsize limit = sizes ? sizes[row] : full;
    guint64 kept[MR_PAD / 64] = { always, always };

#pragma GCC unroll 8
    for (gsize at = 0; at < MR_PAD; at += MR_VECTOR_SIZE) {
      if (at >= full)
        break;

      MrU8s bytes = (MrU8s) mr_load (from + at);
      kept[at / 64] |= (mr_bits ((MrU8s) (bytes != space)) & mr_bits ((MrU8s) (bytes != 0))) << at % 64;
    }
#pragma GCC unroll 8
    for (gsize at = 0; at < MR_PAD; at += MR_VECTOR_SIZE)
      if (at < full)
        mr_store (to + at, mr_load (from + at));

    gsize low = bit_length (kept[0], limit), high = bit_length (kept[1], limit - MIN (limit, 64));
    gsize size = MAX (low, (64 + high) & -(gsize) (high > 0));
    texts[row] = (MrText){ to, size };
    to += size;
  }
  return to;
}

static char *
pack_any (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts)
{
  for (gsize row = 0; row < count; row++) {
    const guint8 *from = bases[row] + plan->offset;
    gsize size = plan->sizes ? plan->sizes[row] : plan->size;

    if (plan->trim)
      size = trimmed_size (from, (gssize) size, plan->space);
    for (gsize at = 0; at < size; at += MR_VECTOR_SIZE)
      mr_store (to + at, mr_load (from + at));
    texts[row] = (MrText){ to, size };
    to += size;
  }
  return to;
}

#if MR_VECTOR_SIZE == 64
/* The cells of as many rows as a vector has slots of `width` bytes. */
MR_SPECIALISED __m512i
load_slots (const MrBase *bases, gsize offset, gsize width)
{
#define PART(Type, row) *(const Type *) (bases[row] + offset)
  if (width == 64)
    return PART (__m512i_u, 0);
  if (width == 32)
    return _mm512_inserti64x4 (_mm512_castsi256_si512 (PART (__m256i_u, 0)), PART (__m256i_u, 1), 1);

  __m512i two = _mm512_inserti32x4 (_mm512_castsi128_si512 (PART (__m128i_u, 0)), PART (__m128i_u, 1), 1);
  return _mm512_inserti32x4 (_mm512_inserti32x4 (two, PART (__m128i_u, 2), 2), PART (__m128i_u, 3), 3);
}

/* `kept` has `width` bits for each row. */
MR_SPECIALISED void
describe_slots (const guint8 *kept, gsize count, const char *slots, gsize width, MrText *texts)
{
  MrU64s places = (MrU64s){ MR_EACH_LANE (LANE) } * width + (guintptr) slots, pairs[2];

  for (gsize row = 0; row < count; row += MR_LANES, places += MR_LANES * width, kept += width) {
    __m512i bits = width == 64   ? *(const __m512i_u *) kept
                   : width == 32 ? _mm512_cvtepu32_epi64 (*(const __m256i_u *) kept)
                                 : _mm512_cvtepu16_epi64 (*(const __m128i_u *) kept);

    mr_zip (places, 64 - (MrU64s) _mm512_lzcnt_epi64 (bits), pairs);
    mr_store (texts + row, pairs[0]);
    mr_store (texts + row + MR_LANES / 2, pairs[1]);
  }
}

MR_SPECIALISED char *
fill_slots (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts,
            MrTileBits *odd, gsize width)
{
  const gsize offset = plan->offset, step = 64 / width,
              vectors = (count + MR_LANES - 1) / MR_LANES * width / 8;
  const guint64 inside = G_MAXUINT64 / (G_MAXUINT64 >> (64 - width)) * (G_MAXUINT64 >> (64 - plan->size));
  const guint64 always = plan->trim ? 0 : inside;
  const __m512i spaces = _mm512_set1_epi8 ((char) plan->space);
  char *slots = to + (-(guintptr) to & 63);
  guint64 kept[MR_TILE];
  MrByteTable table;

  mr_table_init (&table, plan->to_ascii);
  for (gsize i = 0; i < vectors; i++) {
    __m512i cells = load_slots (bases + i * step, offset, width);
    __m512i ascii = (__m512i) mr_look_up (&table, (MrU8s) cells);

    kept[i] = _mm512_mask_cmpneq_epi8_mask (_mm512_mask_test_epi8_mask (inside, cells, cells), cells, spaces)
              | always;
    mr_store (slots + 64 * i, (MrU64s) ascii);
    for (guint64 high = _mm512_movepi8_mask (ascii) & inside; G_UNLIKELY (high); high &= high - 1) {
      gsize row = i * step + __builtin_ctzll (high) / width;

      odd->words[row / 64] |= (guint64) (row < count) << row % 64;
    }
  }
  describe_slots ((const guint8 *) kept, count, slots, width, texts);
  return slots + count * width;
}
#else
/* Items of up to `n_cells` vectors, without a branch that depends on the data. */
MR_SPECIALISED char *
pack_short (const MrTextPlan *plan, const MrBase *bases, gsize count, char *to, MrText *texts, guint n_cells)
{
  const gsize offset = plan->offset;
  const guint64 inside = G_MAXUINT64 >> (64 - plan->size), always = plan->trim ? 0 : inside;
  const guint8 space = plan->space;

  for (gsize row = 0; row < count; row++) {
    const guint8 *from = bases[row] + offset;
    guint64 kept = always;

#pragma GCC unroll 2
    for (gsize at = 0; at < (gsize) n_cells * MR_CELL_SIZE; at += MR_CELL_SIZE) {
      MrCell cell = mr_load_cell (from + at);

      kept |= kept_bits (cell, space) << at;
      mr_store_cell (to + at, cell);
    }
    kept &= inside;
    gsize size = 63 - __builtin_clzll (2 * kept + 1);
    texts[row] = (MrText){ to, size };
    to += size;
  }
  return to;
}

#endif

static char *
read_text (const MrTextPlan *plan, const MrBase *bases, guint32 count, char *to, MrText *texts,
           MrTileBits *odd)
{
  gsize size = plan->sizes ? G_MAXSIZE : plan->size;
  char *end;

  *odd = (MrTileBits){ { 0 } };
  if (size <= 8)
    end = pack_words (plan, bases, count, to, texts);
#if MR_VECTOR_SIZE == 64
  else if (size <= 16)
    return fill_slots (plan, bases, count, to, texts, odd, 16);
  else if (size <= 32)
    return fill_slots (plan, bases, count, to, texts, odd, 32);
  else if (size <= 64)
    return fill_slots (plan, bases, count, to, texts, odd, 64);
#else
  else if (size <= MR_CELL_SIZE)
    end = pack_short (plan, bases, count, to, texts, 1);
  else if (size < 2 * MR_CELL_SIZE)
    end = pack_short (plan, bases, count, to, texts, 2);
#endif
  else if (plan->size <= MR_PAD)
    end = pack_medium (plan, bases, count, to, texts);
  else
    end = pack_any (plan, bases, count, to, texts);

  /* What the last vector holds past the end must not pass for odd text. */
  mr_store (end, (MrU64s){ 0 });
  if (translate (plan->is_ascii ? NULL : plan->to_ascii, to, end))
    find_odd_text (texts, count, end, odd);
  return end;
}

const MrTextKernel MR_KERNEL (mr_text_kernel) = read_text;
