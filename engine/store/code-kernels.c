#include "engine/store/code-kernels.h"

#include "engine/data/simd.h"
#include "engine/store/codes.h"

static inline MrU64s
lane_numbers (void)
{
  MrU64s numbers;

  for (int lane = 0; lane < MR_LANES; lane++)
    numbers[lane] = lane;
  return numbers;
}

/* The lanes that hold one of the `left` rows that remain. */
static inline MrU64s
lanes_within (guint32 left)
{
  return (MrU64s) ((MrI64s) lane_numbers () < (gint64) left);
}

static gboolean
put (const gint64 *values, const guint8 *nulls, guint32 count, MrCodeTag tag, char **ends)
{
  const MrU64s own_byte = ((MrU64s){ 0 } + 0xFF) << 8 * lane_numbers ();
  guint64 words[MR_BAND_ROWS], afters[MR_BAND_ROWS];
  MrU64s all = { 0 };

  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s value = mr_load (values + i), present = lanes_within (count - i);

    if (nulls)
      present &= (MrU64s) ((own_byte & mr_load_64 ((const char *) nulls + i)) == 0);

    MrU64s folded = (value << 1 ^ (MrU64s) ((MrI64s) value < 0)) & present;
    MrU64s word = ((folded << tag.bits) + (tag.value + MR_CODE_SMALL)) << MR_CODE_SIZE_BITS & present;
    MrU64s later = word >> 8;

    /* A byte counts if it, or one above it, is not zero. */
    later |= later >> 8;
    later |= later >> 16;
    later |= later >> 32;

    MrU64s extra = mr_sum_bytes ((MrU64s) ((MrU8s) later != 0) & MR_EACH_BYTE (1));
    mr_store (words + i, word | extra);
    mr_store (afters + i, mr_load (ends + i) + extra + 1);
    all |= folded;
  }
  if (mr_any (all >> (MR_CODE_SMALL_BITS - tag.bits)))
    return FALSE;
#pragma GCC unroll 4
  for (guint32 i = 0; i < count; i++)
    mr_store_64 (ends[i], words[i]);
  for (guint32 i = 0; i < count; i += MR_LANES)
    mr_store (ends + i, mr_load (afters + i));
  return TRUE;
}

static gboolean
get (const char **positions, guint32 count, MrCodeTag tag, gint64 *values, guint8 *nulls)
{
  const guint64 tag_mask = (G_GUINT64_CONSTANT (1) << tag.bits) - 1;
  guint64 words[MR_BAND_ROWS + MR_LANES];
  MrU64s odd = { 0 };

#pragma GCC unroll 4
  for (guint32 i = 0; i < count; i++)
    words[i] = mr_load_64 (positions[i]);
  mr_store (words + count, odd);
  for (guint32 i = 0; i < count; i += MR_LANES) {
    MrU64s word = mr_load (words + i), extra = word & 7;
    MrU64s code = (word & ~(~(MrU64s){ 0 } << 8 << (extra << 3))) >> MR_CODE_SIZE_BITS;
    MrU64s null = (MrU64s) (code == MR_CODE_NULL), tagged = code - MR_CODE_SMALL, folded = tagged >> tag.bits;

    odd |= (tagged >> 63 | ((tagged & tag_mask) ^ tag.value)) & ~null;
    mr_store (values + i, folded >> 1 ^ -(folded & 1));
    /* Spreads a bit for each lane to a byte. */
    mr_store_64 ((char *) nulls + i,
                 ((mr_lane_bits (null) * MR_EACH_BYTE (1) & 0x8040201008040201) + MR_EACH_BYTE (0x7F)) >> 7
                     & MR_EACH_BYTE (1));
    mr_store (words + i, extra + 1);
  }
  if (mr_any (odd))
    return FALSE;
  for (guint32 i = 0; i < count; i += MR_LANES)
    mr_store (positions + i, mr_load (positions + i) + mr_load (words + i));
  return TRUE;
}

const MrCodeKernels MR_KERNEL (mr_code_kernels) = { put, get };
