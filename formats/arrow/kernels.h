/* The inner loops between columns and Arrow's buffers. What they read is padded as an arena's arrays are.
 * Those that put values write no byte beyond them, since another thread may be writing there, and give zeros
 * where `nulls`, which may be NULL, says so. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/decimal.h"

typedef struct {
  /* A bit for each flag that is 0, and then ones, in count / 64 + 2 words. */
  void (*pack_zeros) (const guint8 *flags, guint32 count, guint64 *bits);
  /* Whether no value that is not null has a magnitude above `most`, which is below 2^63. */
  gboolean (*are_within) (const gint64 *values, const guint8 *nulls, guint32 count, guint64 most);

  /* Sets where each text would end if they were joined. Gives them all, with NULL for `data` unless they lie
   * one after another already. */
  MrText (*measure_texts) (const MrText *texts, guint32 count, guint32 *ends);
  /* Into an arena's array, which it gives back. */
  char *(*join_texts) (const MrText *texts, guint32 count, char *out);

  void (*put_offsets) (const guint32 *ends, guint32 count, guint32 start, guint32 *out);
  /* The low `width` bytes of each. */
  void (*put_wholes) (const gint64 *values, const guint8 *nulls, guint32 count, guint width, void *out);
  void (*put_floats) (const double *values, const guint8 *nulls, guint32 count, float *out);
  void (*put_decimals) (const gint64 *values, const guint8 *nulls, guint32 count, MrInt128 factor,
                        MrInt128 *out);
} MrArrowKernels;

MR_DECLARE_KERNELS (MrArrowKernels, mr_arrow_kernels);

static inline const MrArrowKernels *
mr_arrow_kernels (void)
{
  return MR_KERNELS (mr_arrow_kernels);
}
