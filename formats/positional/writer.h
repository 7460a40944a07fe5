/* Rows as lines of UTF-8 in which each value has its fixed place. A value is never cut. */
#pragma once

#include "engine/data/batch.h"
#include "formats/positional/slicer.h"

enum { MR_WIDEST_LINE = 1 << 20 };

typedef struct {
  MrSpan span;                               /* it has padding */
  const MrField *field;                      /* not nested */
  const char *null_text, *decimal_separator; /* or NULL */
} MrPlace;

typedef struct MrPositionalWriter MrPositionalWriter;

/* The places are from left to right, do not overlap, and outlive the writer. Gaps are filled with spaces. */
MrPositionalWriter *mr_positional_writer_new (const MrPlace *places, guint n_places, MrUnit unit,
                                              const char *line_end, GTimeZone *zone);
void mr_positional_writer_free (MrPositionalWriter *writer);

/* There is a column for each place. A row with a value that is too wide or holds a line break is a fault. */
MrLines mr_positional_writer_write (const MrPositionalWriter *writer, const MrColumn *columns, MrRows rows,
                                    MrArena *arena, MrFaults *faults);
