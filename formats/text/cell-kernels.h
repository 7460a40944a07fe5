/* The inner loops of reading numbers and dates from text. They take what is plain, and list the other cells
 * as odd. All cells and arrays are padded as an arena's are. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/date-pattern.h"

typedef struct {
  gint64 *digits; /* each cell's as one number, with its sign; 0 if it is odd */
  gint64 *places; /* how many of them follow the point; unused where there can be none */
  guint32 *odd;
  guint32 n_odd;
  guint64 magnitudes; /* of all cells, ORed */
  int common_places;  /* of all cells that are not odd, or -1 if they differ */
} MrNumerals;

enum { MR_SHAPE_WORDS = 4, MR_LONGEST_SHAPE = 8 * MR_SHAPE_WORDS - 2, MR_FRACTION_PAIRS = 3 };

/* Text of one size, with pairs of digits at fixed places. */
typedef struct {
  guint8 text[8 * MR_SHAPE_WORDS];  /* with 0 for each digit */
  guint8 slack[8 * MR_SHAPE_WORDS]; /* 9 at a digit, else 0 */
  guint8 size;
  guint8 places[MR_N_PAIRS + MR_FRACTION_PAIRS]; /* `size` for a pair that is not there */
} MrDateShape;

typedef struct {
  /* Plain is an optional minus and up to 18 digits or so, with one `point` among them unless that is 0. */
  void (*read_numerals) (const MrText *cells, guint32 count, char point, MrNumerals *numerals);

  /* Gives days, or `with_time` microseconds in UTC, and the number of odd cells. */
  guint32 (*read_dates) (const MrText *cells, guint32 count, const MrDateShape *shape, gboolean with_time,
                         gint64 *values, guint32 *odd);
} MrCellKernels;

MR_DECLARE_KERNELS (MrCellKernels, mr_cell_kernels);
