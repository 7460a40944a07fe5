/* For kernel files only: 64 bytes of text as bit masks, the first byte's bit lowest. */
#pragma once

#include "engine/data/simd.h"

enum { MR_BLOCK = 64 };

static inline guint64
mr_block_equal (const char *block, char byte)
{
  guint64 bits = 0;

#pragma GCC unroll 4
  for (int i = 0; i < MR_BLOCK; i += MR_VECTOR_SIZE)
    bits |= mr_bits ((MrU8s) ((MrU8s) mr_load (block + i) == (guint8) byte)) << i;
  return bits;
}

/* The bits of the bytes that are text, when `left` bytes of it remain. */
static inline guint64
mr_block_within (gsize left)
{
  return G_LIKELY (left >= MR_BLOCK) ? G_MAXUINT64 : (G_GUINT64_CONSTANT (1) << left) - 1;
}

/* Writes `base` plus the number of each bit that is set, and gives their count. It works in runs of `usual`,
 * so that a branch seldom depends on that count, and may overwrite up to 16 more entries. */
MR_SPECIALISED guint32
mr_block_list (guint64 bits, guint32 base, int usual, guint32 *list)
{
  int count = __builtin_popcountll (bits), done = 0;

#if MR_VECTOR_SIZE == 64
  const MrU64s numbers = (MrU64s){ 0, 1, 2, 3, 4, 5, 6, 7 } * 0x0808080808080808 + 0x0706050403020100;
  __m512i packed = _mm512_maskz_compress_epi8 (bits, (__m512i) numbers);

  do {
    mr_store (list + done, (MrU64s) ((MrU32s) _mm512_cvtepu8_epi32 (_mm512_castsi512_si128 (packed)) + base));
    packed = _mm512_alignr_epi32 (packed, packed, 4);
    done += 16;
  } while (done < count);
#else
  do {
#pragma GCC unroll 12
    for (int i = 0; i < usual; i++, bits &= bits - 1) {
#ifdef __BMI__
      guint32 place = base + _tzcnt_u64 (bits);
#else
      guint32 place = base + __builtin_ctzll (bits | G_GUINT64_CONSTANT (1) << 63);
#endif
      /* Packing these into a vector is slower than storing each. */
      __asm__("" : "+r"(place));
      list[done + i] = place;
    }
    done += usual;
  } while (done < count);
#endif
  return count;
}
