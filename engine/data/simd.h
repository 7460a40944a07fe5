/* For kernel files only. A kernel is written once, in the compiler's vector types, and the build compiles
 * it three times: portable, AVX2 and AVX-512. Each build defines one table of functions, named by
 * MR_KERNEL(), and cpu.h picks among them. Here are the few operations that C's operators cannot spell.
 *
 * A kernel file calls nothing else in the project that is not inline. */
#pragma once

#include "engine/data/cpu.h"

#include <string.h>

#if defined(MR_KERNEL_AVX512)
#define MR_KERNEL(name) name##_avx512
#define MR_VECTOR_SIZE 64
#elif defined(MR_KERNEL_AVX2)
#define MR_KERNEL(name) name##_avx2
#define MR_VECTOR_SIZE 32
#else
#define MR_KERNEL(name) name##_portable
#define MR_VECTOR_SIZE 16
#endif

#ifdef __SSE2__
#include <immintrin.h>
#endif

/* A function whose arguments are constants where it is called, so that each call is its own loop. */
#define MR_SPECIALISED static inline __attribute__ ((always_inline))

enum { MR_LANES = MR_VECTOR_SIZE / 8 };

typedef guint8 MrU8s __attribute__ ((vector_size (MR_VECTOR_SIZE)));
typedef gint8 MrI8s __attribute__ ((vector_size (MR_VECTOR_SIZE)));
typedef guint16 MrU16s __attribute__ ((vector_size (MR_VECTOR_SIZE)));
typedef guint32 MrU32s __attribute__ ((vector_size (MR_VECTOR_SIZE)));
typedef guint64 MrU64s __attribute__ ((vector_size (MR_VECTOR_SIZE)));
typedef gint64 MrI64s __attribute__ ((vector_size (MR_VECTOR_SIZE)));

/* A cell's worth of bytes. Most text is short, and a wider load would cross more cache lines. */
#define MR_CELL_SIZE (MR_VECTOR_SIZE < 32 ? MR_VECTOR_SIZE : 32)
typedef guint8 MrCell __attribute__ ((vector_size (MR_CELL_SIZE)));

static inline MrU64s
mr_load (const void *from)
{
  MrU64s vector;

  memcpy (&vector, from, sizeof vector);
  return vector;
}

static inline void
mr_store (void *to, MrU64s vector)
{
  memcpy (to, &vector, sizeof vector);
}

static inline MrCell
mr_load_cell (const void *from)
{
  MrCell cell;

  memcpy (&cell, from, sizeof cell);
  return cell;
}

static inline void
mr_store_cell (void *to, MrCell cell)
{
  memcpy (to, &cell, sizeof cell);
}

/* The top bit of each byte, the first byte's lowest. */
static inline guint32
mr_cell_bits (MrCell cell)
{
#if MR_CELL_SIZE == 32
  return _mm256_movemask_epi8 ((__m256i) cell);
#elif defined(__SSE2__)
  return _mm_movemask_epi8 ((__m128i) cell);
#else
  MrU64s halves = (((MrU64s) cell & 0x8080808080808080) * 0x0002040810204081) >> 56;
  return halves[0] | halves[1] << 8;
#endif
}

static inline guint64
mr_bits (MrU8s bytes)
{
#if MR_VECTOR_SIZE == 64
  return _mm512_movepi8_mask ((__m512i) bytes);
#else
  return mr_cell_bits (bytes);
#endif
}

static inline gboolean
mr_any (MrU64s vector)
{
  return mr_bits ((MrU8s) ((MrU8s) vector != 0)) != 0;
}

/* The low 32 bits of each lane, times `factor`, in 64 bits. */
static inline MrU64s
mr_multiply_low (MrU64s vector, guint32 factor)
{
#if MR_VECTOR_SIZE == 64
  return (MrU64s) _mm512_mul_epu32 ((__m512i) vector, _mm512_set1_epi64 (factor));
#elif MR_VECTOR_SIZE == 32
  return (MrU64s) _mm256_mul_epu32 ((__m256i) vector, _mm256_set1_epi64x (factor));
#elif defined(__SSE2__)
  return (MrU64s) _mm_mul_epu32 ((__m128i) vector, _mm_set1_epi64x (factor));
#else
  return (vector & G_MAXUINT32) * factor;
#endif
}

/* The high 16 bits of each lane times `factor`. */
static inline MrU16s
mr_multiply_high (MrU16s vector, guint16 factor)
{
#if MR_VECTOR_SIZE == 64
  return (MrU16s) _mm512_mulhi_epu16 ((__m512i) vector, _mm512_set1_epi16 ((short) factor));
#elif MR_VECTOR_SIZE == 32
  return (MrU16s) _mm256_mulhi_epu16 ((__m256i) vector, _mm256_set1_epi16 ((short) factor));
#elif defined(__SSE2__)
  return (MrU16s) _mm_mulhi_epu16 ((__m128i) vector, _mm_set1_epi16 ((short) factor));
#else
  MrU32s pairs = (MrU32s) vector;
  return (MrU16s) ((pairs & 0xFFFF) * factor >> 16 | ((pairs >> 16) * factor & 0xFFFF0000));
#endif
}

/* In each 16-bit lane, the low byte plus `factor` times the high one. The sums are under 32,768. */
static inline MrU64s
mr_join_bytes (MrU64s vector, guint8 factor)
{
#if MR_VECTOR_SIZE == 64
  return (MrU64s) _mm512_maddubs_epi16 ((__m512i) vector, _mm512_set1_epi16 ((short) (factor << 8 | 1)));
#elif MR_VECTOR_SIZE == 32
  return (MrU64s) _mm256_maddubs_epi16 ((__m256i) vector, _mm256_set1_epi16 ((short) (factor << 8 | 1)));
#else
  return (MrU64s) (((MrU16s) vector & 0xFF) + ((MrU16s) vector >> 8) * factor);
#endif
}

/* In each 32-bit lane, the low half plus `factor` times the high one. All three are under 32,768. */
static inline MrU64s
mr_join_halves (MrU64s vector, guint16 factor)
{
#if MR_VECTOR_SIZE == 64
  return (MrU64s) _mm512_madd_epi16 ((__m512i) vector, _mm512_set1_epi32 (factor << 16 | 1));
#elif MR_VECTOR_SIZE == 32
  return (MrU64s) _mm256_madd_epi16 ((__m256i) vector, _mm256_set1_epi32 (factor << 16 | 1));
#elif defined(__SSE2__)
  return (MrU64s) _mm_madd_epi16 ((__m128i) vector, _mm_set1_epi32 (factor << 16 | 1));
#else
  return (MrU64s) (((MrU32s) vector & 0xFFFF) + ((MrU32s) vector >> 16) * factor);
#endif
}

/* A bit for each lane that is not zero, the first lane's lowest. */
static inline guint64
mr_lane_bits (MrU64s vector)
{
#if MR_VECTOR_SIZE == 64
  return _mm512_test_epi64_mask ((__m512i) vector, (__m512i) vector);
#elif MR_VECTOR_SIZE == 32
  return _mm256_movemask_pd ((__m256d) (vector == 0)) ^ 15;
#else
  return (vector[0] != 0) | (vector[1] != 0) << 1;
#endif
}

/* Reverses the bytes of each lane. */
static inline MrU64s
mr_swap_bytes (MrU64s vector)
{
#if MR_VECTOR_SIZE == 64
  __m128i order = _mm_set_epi64x (0x08090A0B0C0D0E0F, 0x0001020304050607);
  return (MrU64s) _mm512_shuffle_epi8 ((__m512i) vector, _mm512_broadcast_i32x4 (order));
#elif MR_VECTOR_SIZE == 32
  __m128i order = _mm_set_epi64x (0x08090A0B0C0D0E0F, 0x0001020304050607);
  return (MrU64s) _mm256_shuffle_epi8 ((__m256i) vector, _mm256_broadcastsi128_si256 (order));
#else
  return (MrU64s){ GUINT64_SWAP_LE_BE (vector[0]), GUINT64_SWAP_LE_BE (vector[1]) };
#endif
}

/* The sum of the eight bytes of each lane, which is under 256. */
static inline MrU64s
mr_sum_bytes (MrU64s vector)
{
#if MR_VECTOR_SIZE == 64
  return (MrU64s) _mm512_sad_epu8 ((__m512i) vector, _mm512_setzero_si512 ());
#elif MR_VECTOR_SIZE == 32
  return (MrU64s) _mm256_sad_epu8 ((__m256i) vector, _mm256_setzero_si256 ());
#elif defined(__SSE2__)
  return (MrU64s) _mm_sad_epu8 ((__m128i) vector, _mm_setzero_si128 ());
#else
  return vector * 0x0101010101010101 >> 56;
#endif
}

/* The lanes of two vectors in turn: a0 b0 a1 b1 ... */
static inline void
mr_zip (MrU64s a, MrU64s b, MrU64s zipped[2])
{
#if MR_VECTOR_SIZE == 64
  zipped[0] = __builtin_shufflevector (a, b, 0, 8, 1, 9, 2, 10, 3, 11);
  zipped[1] = __builtin_shufflevector (a, b, 4, 12, 5, 13, 6, 14, 7, 15);
#elif MR_VECTOR_SIZE == 32
  zipped[0] = __builtin_shufflevector (a, b, 0, 4, 1, 5);
  zipped[1] = __builtin_shufflevector (a, b, 2, 6, 3, 7);
#else
  zipped[0] = __builtin_shufflevector (a, b, 0, 2);
  zipped[1] = __builtin_shufflevector (a, b, 1, 3);
#endif
}
