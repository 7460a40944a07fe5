#include "engine/data/cpu.h"

const char *const mr_simd_names[] = { "portable", "avx2", "avx512", NULL };

static MrSimd
best_level (void)
{
#ifdef __x86_64__
  /* Every processor with AVX2 and BMI2 also has LZCNT and MOVBE, and every one with VBMI2 the rest. */
  if (__builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("bmi2"))
    return __builtin_cpu_supports ("avx512vbmi2") ? MR_SIMD_AVX512 : MR_SIMD_AVX2;
#endif
  return MR_SIMD_PORTABLE;
}

MrSimd
mr_simd_level (void)
{
  static gsize level_plus_one;

  if (g_once_init_enter (&level_plus_one)) {
    MrSimd level = best_level ();

    for (MrSimd lower = MR_SIMD_PORTABLE; lower < level; lower++)
      if (g_strcmp0 (g_getenv ("MILLRACE_SIMD"), mr_simd_names[lower]) == 0)
        level = lower;
    g_once_init_leave (&level_plus_one, level + 1);
  }
  return level_plus_one - 1;
}
