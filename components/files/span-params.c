#include "components/files/span-params.h"

#include "formats/text/encoder.h"

enum { MOST_POSITION = 1 << 28 };

const MrParam mr_cut_style_params[] = {
  { .name = "unit",
    MR_CHOICE (MrCutStyle, unit, MR_CHOICES ("characters", "bytes")),
    .fallback = "characters",
    .early = TRUE,
    .doc = "What positions and widths count." },
  { .name = "short-rows",
    MR_CHOICE (MrCutStyle, allow_short, MR_CHOICES ("reject", "null", "empty")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "For a text that ends early: a bad row, or null or an empty cell in the columns that it does not "
           "reach." },
  { .name = "long-rows",
    MR_CHOICE (MrCutStyle, allow_long, MR_CHOICES ("reject", "ignore")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "For a text with more than spaces after the last column: a bad row, or the rest is passed over." },
  { .name = NULL },
};

const MrParam mr_span_column_params[] = {
  { MR_INCLUDE (MrSpanColumn, cell, mr_cell_column_params) },
  { .name = "start",
    MR_INTEGER (MrSpanColumn, start, 1, MOST_POSITION),
    .main = TRUE,
    .doc = "Its first position, from 1. Without one, it follows the column before." },
  { .name = "width",
    MR_INTEGER (MrSpanColumn, width, 1, MOST_POSITION),
    .main = TRUE,
    .doc = "The positions that it takes. The last column may have none, and takes the rest." },
  { .name = "align",
    MR_CHOICE (MrSpanColumn, align, MR_CHOICES ("left", "right", "center")),
    .doc = "Where the value stands, with padding on the other side. By default numbers are on the right, and "
           "all else on the left." },
  { .name = "padding",
    MR_TEXT (MrSpanColumn, padding),
    .fallback = " ",
    .doc = "The character that fills the width. Empty keeps the text as it is." },
  { .name = NULL },
};

gboolean
mr_span_column_place (const MrSpanColumn *column, gboolean last, MrSpan *span, GError **error)
{
  const MrDeclared *declared = &column->cell.declared;
  gboolean is_number = declared->type != MR_UNSET && mr_type_is_number (declared->type);

  span->name = declared->name;
  span->start = column->start == MR_UNSET ? span->start : column->start - 1;
  span->width = column->width == MR_UNSET ? MR_REST_OF_LINE : column->width;
  span->alignment = column->align != MR_UNSET ? (MrAlignment) column->align
                    : is_number               ? MR_ALIGN_RIGHT
                                              : MR_ALIGN_LEFT;
  if (column->width == MR_UNSET && !last)
    return mr_fail (error, MR_ERROR_INVALID, "%s needs a width; only the last column can take the rest",
                    span->name);
  if (span->start > MOST_POSITION)
    return mr_fail (error, MR_ERROR_INVALID, "%s starts past the limit of %d positions", span->name,
                    MOST_POSITION);
  if (!g_utf8_validate (column->padding, -1, NULL) || g_utf8_strlen (column->padding, -1) > 1)
    return mr_fail (error, MR_ERROR_INVALID, "padding: it must be one character");
  span->padding = g_utf8_get_char (column->padding);
  if (span->padding != '0' || declared->type == MR_UNSET || declared->type == MR_TYPE_STRING)
    return TRUE;

  /* Zeros are part of a number or date: without them 000 would be null. */
  span->padding = ' ';
  return !is_number || span->alignment == MR_ALIGN_RIGHT
         || mr_fail (error, MR_ERROR_INVALID,
                     "zeros after %s could not be told from its own; set align=\"right\"", span->name);
}

const MrSlicer *
mr_span_columns_bind (MrStep *step, const GPtrArray *columns, MrCutStyle style, GError **error)
{
  g_autofree MrSpan *spans = g_new0 (MrSpan, columns->len);

  for (guint i = 0; i < columns->len; i++) {
    const MrSpanColumn *column = columns->pdata[i];

    spans[i].start = i ? spans[i - 1].start + spans[i - 1].width : 0;
    if (!mr_span_column_place (column, i + 1 == columns->len, &spans[i], error)) {
      mr_step_blame (step, column->cell.node);
      return NULL;
    }
  }
  return mr_step_own (step, mr_slicer_new (spans, columns->len, style), (GDestroyNotify) mr_slicer_free);
}

gboolean
mr_unit_check (MrUnit unit, const char *encoding, GError **error)
{
  return unit != MR_UNIT_BYTES || mr_encoding_is_utf8 (encoding)
         || mr_fail (error, MR_ERROR_INVALID,
                     "unit: bytes can be counted only in UTF-8. If %s has one byte for each character, leave "
                     "unit out",
                     encoding);
}
