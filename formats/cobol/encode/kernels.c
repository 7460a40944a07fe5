/* A column is spelled in vectors into a buffer on the stack, and then dealt out to the records. */
#include "formats/cobol/encode/kernels.h"

#include "engine/data/simd-digits.h"
#include "engine/data/simd-table.h"

/* Two moves that may overlap cover any size from `width` to twice that. */
MR_SPECIALISED void
deal_by (MrTargets targets, const guint8 *from, gsize stride, gsize width)
{
  for (guint32 i = 0; i < targets.count; i++, from += stride) {
    guint8 *to = targets.bases[i] + targets.offset;

    memcpy (to, from, width);
    memcpy (to + targets.size - width, from + targets.size - width, width);
  }
}

static void
deal (MrTargets targets, const guint8 *from, gsize stride)
{
  if (targets.size > 64)
    for (guint32 i = 0; i < targets.count; i++)
      memcpy (targets.bases[i] + targets.offset, from + i * stride, targets.size);
  else if (targets.size > 32)
    deal_by (targets, from, stride, 32);
  else if (targets.size > 16)
    deal_by (targets, from, stride, 16);
  else if (targets.size > 8)
    deal_by (targets, from, stride, 8);
  else if (targets.size > 4)
    deal_by (targets, from, stride, 4);
  else if (targets.size > 2)
    deal_by (targets, from, stride, 2);
  else
    deal_by (targets, from, stride, 1);
}

/* Numbers */

static guint32
find_odd_numbers (const MrNumberForm *form, const gint64 *values, guint32 count, guint32 *odd)
{
  guint32 n_odd = 0;

  for (guint32 first = 0; first < count; first += MR_LANES) {
    MrI64s lanes = (MrI64s) mr_load (values + first);

    for (guint64 bits = mr_lane_bits ((MrU64s) ((lanes <= form->above) | (lanes >= form->below))); bits;
         bits &= bits - 1)
      if (first + __builtin_ctzll (bits) < count)
        odd[n_odd++] = first + __builtin_ctzll (bits);
  }
  return n_odd;
}

/* Each number ends where its slot of the buffer does. */
MR_SPECIALISED void
spell_zoned (const MrNumberForm *form, const gint64 *values, guint32 count, guint8 *slots, int words)
{
  const guint8 zero = form->zero;

  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s value = mr_load (values + i), minus = (MrU64s) ((MrI64s) value < 0), word[MR_MOST_WORDS];

    mr_spread_words ((value ^ minus) - minus, word, words);
#pragma GCC unroll 3
    for (int k = 0; k < words; k++)
      word[k] = (MrU64s) ((MrU8s) word[k] | zero);
    mr_store_words (slots + i * mr_words_slot (words), word, words);
  }
}

static guint32
put_zoned (const MrNumberForm *form, const gint64 *values, MrTargets targets, guint32 *odd)
{
  guint8 slots[MR_PUT_TILE * 32];
  int words = (form->n_digits + 7) / 8;
  gsize stride = mr_words_slot (words);
  const guint8 *digits = slots + stride - form->n_digits;

  if (words == 1)
    spell_zoned (form, values, targets.count, slots, 1);
  else if (words == 2)
    spell_zoned (form, values, targets.count, slots, 2);
  else
    spell_zoned (form, values, targets.count, slots, 3);
  deal ((MrTargets){ targets.bases, targets.offset + form->digits_at, form->n_digits, targets.count }, digits,
        stride);

  if (form->sign_at >= 0) {
    const guint8 *digit = digits + MIN (form->sign_at, form->n_digits - 1);
    gsize offset = targets.offset + form->sign_at;

    for (guint32 i = 0; i < targets.count; i++, digit += stride)
      targets.bases[i][offset] = form->punches[values[i] < 0][*digit & 15];
  }
  return find_odd_numbers (form, values, targets.count, odd);
}

/* Eight digits, a byte each, as the four low bytes of the lane. */
static inline MrU64s
pack_digits (MrU64s digits)
{
  MrU64s pairs = (digits << 4 | digits >> 8) & 0x00FF00FF00FF00FF;
  MrU64s fours = (pairs | pairs >> 8) & 0x0000FFFF0000FFFF;

  return (fours | fours >> 16) & G_MAXUINT32;
}

MR_SPECIALISED void
spell_packed (const MrNumberForm *form, const gint64 *values, guint32 count, guint8 *slots, int words)
{
  const guint64 plus = (guint64) form->halves[0] << 56, flip = plus ^ (guint64) form->halves[1] << 56;
  const int packed_words = (words + 1) / 2;

  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s value = mr_load (values + i), minus = (MrU64s) ((MrI64s) value < 0);
    MrU64s word[MR_MOST_WORDS], packed[MR_MOST_WORDS];

    /* One more digit makes room for the sign. */
    value = (value ^ minus) - minus;
    mr_spread_words (plus ? (value << 3) + (value << 1) : value, word, words);
    packed[0] = pack_digits (word[0]) << 32;
    if (words > 1)
      packed[packed_words - 1] = pack_digits (word[words - 2]) | pack_digits (word[words - 1]) << 32;
    packed[packed_words - 1] |= plus ^ (minus & flip);
    mr_store_words (slots + i * mr_words_slot (packed_words), packed, packed_words);
  }
}

static guint32
put_packed (const MrNumberForm *form, const gint64 *values, MrTargets targets, guint32 *odd)
{
  guint8 slots[MR_PUT_TILE * 16];
  gsize stride = targets.size > 8 ? 16 : 8;

  if (targets.size <= 4)
    spell_packed (form, values, targets.count, slots, 1);
  else if (targets.size <= 8)
    spell_packed (form, values, targets.count, slots, 2);
  else
    spell_packed (form, values, targets.count, slots, 3);
  deal (targets, slots + stride - targets.size, stride);
  return find_odd_numbers (form, values, targets.count, odd);
}

static guint32
put_binary (const MrNumberForm *form, const gint64 *values, MrTargets targets, guint32 *odd)
{
  guint8 slots[MR_PUT_TILE * sizeof *values];

  for (guint32 i = 0; !form->little_endian && i < targets.count; i += MR_LANES)
    mr_store (slots + i * sizeof *values, mr_swap_bytes (mr_load (values + i)));
  deal (targets, form->little_endian ? (const guint8 *) values : slots + sizeof *values - targets.size,
        sizeof *values);
  return find_odd_numbers (form, values, targets.count, odd);
}

/* Text */

/* Pads each value with spaces to `size`. One that is longer starts with a byte that is odd. */
MR_SPECIALISED void
pad_short (const MrText *values, guint32 count, gsize size, guint8 *to, gsize n_cells)
{
  static const guint8 ramp[2 * MR_PAD] = { [0 ... MR_PAD - 1] = 0xFF };

  for (guint32 i = 0; i < count; i++, to += size) {
    MrText value = values[i];
    const guint8 *kept = ramp + MR_PAD - MIN (value.size, size);

    for (gsize at = 0; at < n_cells * MR_CELL_SIZE; at += MR_CELL_SIZE)
      mr_store_cell (to + at, ((mr_load_cell (value.data + at) ^ ' ') & mr_load_cell (kept + at)) ^ ' ');
    if (G_UNLIKELY (value.size > size))
      *to = 0xFF;
  }
}

static void
pad_long (const MrText *values, guint32 count, gsize size, guint8 *to)
{
  memset (to, ' ', count * size);
  for (guint32 i = 0; i < count; i++, to += size)
    if (values[i].size > size)
      *to = 0xFF;
    else
      memcpy (to, values[i].data, values[i].size);
}

/* Translates `count` cells in place, and lists the odd ones, numbered from `first`. */
static inline guint32
translate (const MrTextForm *form, const MrByteTable *table, guint8 *cells, guint32 count, guint32 size,
           guint32 first, guint32 *odd)
{
  const guint8 odd_byte = form->odd;
  guint32 n_odd = 0, total = count * size, unlisted = 0;

  for (guint32 at = 0; at < total; at += MR_VECTOR_SIZE) {
    MrU8s bytes = mr_look_up (table, (MrU8s) mr_load (cells + at));

    mr_store (cells + at, (MrU64s) bytes);
    for (guint64 bits = mr_bits ((MrU8s) (bytes == odd_byte)); G_UNLIKELY (bits); bits &= bits - 1) {
      guint32 byte = at + __builtin_ctzll (bits);

      if (byte >= unlisted && byte < total) {
        odd[n_odd++] = first + byte / size;
        unlisted = (byte / size + 1) * size;
      }
    }
  }
  return n_odd;
}

static guint32
put_text (const MrTextForm *form, const MrText *values, MrTargets targets, guint32 *odd)
{
  guint8 cells[2 * MR_PUT_MOST_TEXT + MR_PAD];
  const gsize size = targets.size;
  guint32 step = 2 * MR_PUT_MOST_TEXT / size, n_odd = 0;
  MrByteTable table;

  mr_table_init (&table, form->bytes);
  for (guint32 first = 0; first < targets.count; first += step) {
    guint32 count = MIN (step, targets.count - first);

    if (size <= MR_CELL_SIZE)
      pad_short (values + first, count, size, cells, 1);
    else if (size <= MR_PAD)
      pad_short (values + first, count, size, cells, (size + MR_CELL_SIZE - 1) / MR_CELL_SIZE);
    else
      pad_long (values + first, count, size, cells);
    memset (cells + count * size, ' ', MR_VECTOR_SIZE);
    n_odd += translate (form, &table, cells, count, size, first, odd + n_odd);
    deal ((MrTargets){ targets.bases + first, targets.offset, size, count }, cells, size);
  }
  return n_odd;
}

const MrEncodeKernels MR_KERNEL (mr_encode_kernels) = { put_zoned, put_packed, put_binary, put_text };
