/* For kernel files only: replaces each byte of a vector by its entry in a table of 256. The entries outlive
 * the table. */
#pragma once

#include "engine/data/simd.h"

#if MR_VECTOR_SIZE == 64
typedef struct {
  __m512i quarters[4];
} MrByteTable;

static inline void
mr_table_init (MrByteTable *table, const guint8 *entries)
{
  memcpy (table, entries, sizeof *table);
}

static inline MrU8s
mr_look_up (const MrByteTable *table, MrU8s bytes)
{
  __m512i low = _mm512_permutex2var_epi8 (table->quarters[0], (__m512i) bytes, table->quarters[1]);
  __m512i high = _mm512_permutex2var_epi8 (table->quarters[2], (__m512i) bytes, table->quarters[3]);

  return (MrU8s) _mm512_mask_blend_epi8 (mr_bits (bytes), low, high);
}
#elif MR_VECTOR_SIZE == 32
/* A shuffle looks up 16 entries, and gives 0 for a negative index. With the index less 16 at each step, a
 * byte meets every row up to its own; so each row holds its difference from the one before. */
typedef struct {
  __m256i rows[16];
} MrByteTable;

static inline void
mr_table_init (MrByteTable *table, const guint8 *entries)
{
  __m256i before = { 0 };

#pragma GCC unroll 16
  for (gsize i = 0; i < 16; i++) {
    __m256i row = _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const __m128i_u *) (entries + 16 * i)));

    table->rows[i] = row ^ before;
    before = i == 7 ? _mm256_setzero_si256 () : row;
  }
}

static inline MrU8s
mr_look_up (const MrByteTable *table, MrU8s bytes)
{
  MrU8s index = bytes & 0x7F;
  __m256i low = { 0 }, high = { 0 };

#pragma GCC unroll 8
  for (gsize i = 0; i < 8; i++, index -= 16) {
    low ^= _mm256_shuffle_epi8 (table->rows[i], (__m256i) index);
    high ^= _mm256_shuffle_epi8 (table->rows[i + 8], (__m256i) index);
  }
  return (MrU8s) _mm256_blendv_epi8 (low, high, (__m256i) bytes);
}
#else
typedef struct {
  const guint8 *entries;
} MrByteTable;

static inline void
mr_table_init (MrByteTable *table, const guint8 *entries)
{
  table->entries = entries;
}

static inline MrU8s
mr_look_up (const MrByteTable *table, MrU8s bytes)
{
  MrU64s from = (MrU64s) bytes, to = { 0 };

#pragma GCC unroll 8
  for (guint shift = 0; shift < 64; shift += 8)
    to |= (MrU64s){ table->entries[from[0] >> shift & 0xFF], table->entries[from[1] >> shift & 0xFF] }
          << shift;
  return (MrU8s) to;
}
#endif
