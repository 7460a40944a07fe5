/* The parameters of steps that read text at fixed positions. */
#pragma once

#include "components/files/cell-params.h"
#include "formats/positional/slicer.h"

/* Describes an MrCutStyle: unit, short-rows and long-rows. */
extern const MrParam mr_cut_style_params[];

/* A <column> with start, width, align and padding. */
typedef struct {
  MrCellColumn cell;
  gint64 start, width;
  int align;
  char *padding;
} MrSpanColumn;

extern const MrParam mr_span_column_params[];

/* A slicer that the step owns, for a list of MrSpanColumn that is not empty. An error points at the element.
 */
const MrSlicer *mr_span_columns_bind (MrStep *step, const GPtrArray *columns, MrCutStyle style,
                                      GError **error);

/* Where one column stands. `span` comes with the place after the column before. */
gboolean mr_span_column_place (const MrSpanColumn *column, gboolean last, MrSpan *span, GError **error);

gboolean mr_unit_check (MrUnit unit, const char *encoding, GError **error);
