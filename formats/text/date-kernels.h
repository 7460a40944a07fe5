/* The inner loop of writing dates and times by a stencil. All arrays are padded as an arena's are. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/date-pattern.h"

enum { MR_LONGEST_KERNEL_STENCIL = 24, MR_DATE_SLOT = 32 };

/* The days of the years 1 to 9999. */
enum { MR_FIRST_KERNEL_DAY = -719162, MR_KERNEL_DAYS = 3652059 };

typedef struct {
  /* Each of `moments` has the days since MR_FIRST_KERNEL_DAY in its low half, and the second of the day in
   * its high one. `cells` point into `slots`, and both have room for `count` rounded up to a multiple of 8.
   */
  void (*format_dates) (const guint64 *moments, guint32 count, const MrDateStencil *stencil, char *slots,
                        MrText *cells);
} MrDateKernels;

MR_DECLARE_KERNELS (MrDateKernels, mr_date_kernels);
