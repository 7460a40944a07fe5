/* Cuts lines of UTF-8 into cells at fixed positions, and takes the padding off. No text is copied.
 *
 * Make a slicer from the spans, and then cut any number of batches, from any thread. */
#pragma once

#include "engine/data/column.h"

typedef enum { MR_UNIT_CHARACTERS, MR_UNIT_BYTES } MrUnit;

/* Where a value stands in its span. The padding is on the other side, or on both. */
typedef enum { MR_ALIGN_LEFT, MR_ALIGN_RIGHT, MR_ALIGN_CENTER } MrAlignment;

/* In place of a width: all that is left of the line, which may be nothing. */
#define MR_REST_OF_LINE G_MAXUINT32

typedef struct {
  const char *name;     /* of its column, for faults; it outlives the slicer */
  guint32 start, width; /* in units, from 0. Spans may overlap, leave gaps and be in any order. */
  MrAlignment alignment;
  gunichar padding; /* 0 leaves the cell as it is */
} MrSpan;

enum { MR_SHORT_IS_EMPTY = 2 };

typedef struct {
  MrUnit unit;
  int allow_short; /* a line may end early: a span that it does not reach is null, or with MR_SHORT_IS_EMPTY
                      empty */
  gboolean allow_long; /* a line may have more than spaces after the last span */
} MrCutStyle;

typedef struct MrSlicer MrSlicer;

MrSlicer *mr_slicer_new (const MrSpan *spans, guint n_spans, MrCutStyle style);
void mr_slicer_free (MrSlicer *slicer);

/* The positions that a whole line has at least. */
gsize mr_slicer_width (const MrSlicer *slicer);

/* Where each span is in a line, with its padding. One that the line does not reach is empty, at its end. */
MrText *mr_slicer_locate (const MrSlicer *slicer, MrText line, MrArena *arena);

/* Cuts `rows` of a string column, none of them null, into a string column in `cells` for each span. One for
 * which `wanted` is false is left alone. Gives the rows that fit. The others go to `faults`: those too short
 * or too long, those that end inside a right-aligned value, and those in which a position in bytes falls
 * inside a character. */
MrRows mr_slicer_cut (const MrSlicer *slicer, const MrColumn *lines, MrRows rows, const gboolean *wanted,
                      MrColumn *cells, MrArena *arena, MrFaults *faults);
