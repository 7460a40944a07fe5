/* Chooses among the builds of a kernel file (see simd.h) at run time. */
#pragma once

#include <glib.h>

typedef enum { MR_SIMD_PORTABLE, MR_SIMD_AVX2, MR_SIMD_AVX512 } MrSimd;

/* A word, or a vector's lane, that has this in all its bytes. */
#define MR_EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (guint8) (byte))

/* The values of MILLRACE_SIMD, in the order of MrSimd and ending in NULL. */
extern const char *const mr_simd_names[];

/* The best level that the processor has, or the lower one that MILLRACE_SIMD asks for. */
MrSimd mr_simd_level (void);

/* Declares the table of functions that a kernel file defines as MR_KERNEL (name), and picks one build. */
#ifdef __x86_64__
#define MR_DECLARE_KERNELS(Type, name) extern const Type name##_portable, name##_avx2, name##_avx512
#define MR_KERNELS_AT(name, level)                                                                           \
  ((level) == MR_SIMD_AVX512 ? &name##_avx512 : (level) == MR_SIMD_AVX2 ? &name##_avx2 : &name##_portable)
#else
#define MR_DECLARE_KERNELS(Type, name) extern const Type name##_portable
#define MR_KERNELS_AT(name, level) (&name##_portable)
#endif

#define MR_KERNELS(name) MR_KERNELS_AT (name, mr_simd_level ())
