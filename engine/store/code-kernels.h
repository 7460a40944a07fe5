/* The inner loops of pack.c: a band of small numbers as codes, and back. Each has a position in each row,
 * which it moves on. If some value is not for them, they give FALSE and have moved none. */
#pragma once

#include "engine/data/cpu.h"

/* So few rows that their strings stay in the nearest cache from one column to the next. */
enum { MR_BAND_ROWS = 64 };

/* What stands below each folded number: a decimal's scale, or nothing. */
typedef struct {
  guint bits, value;
} MrCodeTag;

/* All arrays have room for `count` rounded up to a multiple of 8. `nulls` of put() may be NULL. */
typedef struct {
  gboolean (*put) (const gint64 *values, const guint8 *nulls, guint32 count, MrCodeTag tag, char **ends);
  gboolean (*get) (const char **positions, guint32 count, MrCodeTag tag, gint64 *values, guint8 *nulls);
} MrCodeKernels;

MR_DECLARE_KERNELS (MrCodeKernels, mr_code_kernels);
