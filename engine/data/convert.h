/* Values to and from the text that files and parameters hold, and the limits that a field sets on them. */
#pragma once

#include "engine/data/column.h"
#include "engine/data/datetime.h"

/* The spelling of a field, whose pattern was checked where it was declared. Clear it after use. */
MrSpelling mr_spelling_of (const MrField *field, GTimeZone *zone);
void mr_spelling_clear (MrSpelling *spelling);

/* Reads `text` as a `type`, strictly. Gives NULL, or why not: `"1,5" is not a decimal number`.
 * Bytes are read from hexadecimal. Both the value and the reason live in `arena` or in `text`. */
const char *mr_value_parse (MrType type, MrText text, const MrSpelling *spelling, MrArena *arena,
                            MrValue *result);

/* The low bits that a byte, short, int, long or char holds. */
static inline gint64
mr_whole_wrap (MrType type, gint64 value)
{
  switch (type) {
  case MR_TYPE_BYTE:
    return (gint8) value;
  case MR_TYPE_SHORT:
    return (gint16) value;
  case MR_TYPE_CHAR:
    return (guint16) value;
  case MR_TYPE_INT:
    return (gint32) value;
  default:
    return value;
  }
}

static inline gboolean
mr_whole_fits (MrType type, gint64 value)
{
  return mr_whole_wrap (type, value) == value;
}

/* Decimals are plain, floats as in Java with the fewest digits that read back, and bytes hexadecimal.
 * The value is neither null nor nested. The result is padded if the value's own text is. */
MrText mr_value_format (const MrValue *value, const MrSpelling *spelling, MrArena *arena);

/* mr_value_format() for each of `rows`, into `cells[0]` to `cells[rows.count - 1]`. A null gives empty
 * text. Dates and times take a path that costs no call per row. */
void mr_column_format (const MrColumn *column, MrRows rows, const MrSpelling *spelling, MrArena *arena,
                       MrText *cells);

/* Holds `rows` of a column to the field's `length`, `scale` and `required`, and gives decimals that scale.
 * A value is never cut or rounded: its row goes to `faults` instead. Gives the rows that fit. */
MrRows mr_column_fit (MrColumn *column, MrRows rows, const MrField *field, MrArena *arena, MrFaults *faults);
