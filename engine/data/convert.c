#include "engine/data/convert.h"

#include "engine/data/digits.h"
#include "engine/data/numeral.h"
#include "engine/data/real.h"

#include <math.h>

static const char *
refuse (MrText text, const char *complaint, MrArena *arena)
{
  return mr_arena_printf (arena, "%s %s", mr_text_show (text, arena), complaint);
}

static const char *
out_of_range (MrType type, MrText text, MrArena *arena)
{
  return mr_arena_printf (arena, "%s is out of range for the type %s", mr_text_show (text, arena),
                          mr_type_name (type));
}

static const char *
parse_boolean (MrText text, MrArena *arena, gint64 *result)
{
  *result = mr_text_is_word (text, "true") || mr_text_is_word (text, "1");
  return *result || mr_text_is_word (text, "false") || mr_text_is_word (text, "0")
             ? NULL
             : refuse (text, "is not true or false", arena);
}

static const char *
parse_whole (MrType type, MrText text, MrArena *arena, gint64 *result)
{
  gboolean negative = text.size && text.data[0] == '-', overflow = FALSE;
  gsize start = negative || (text.size && text.data[0] == '+'), i = start;

  for (*result = 0; i < text.size && (guint8) (text.data[i] - '0') <= 9; i++) {
    overflow |= __builtin_mul_overflow (*result, 10, result);
    overflow |= __builtin_add_overflow (*result, negative ? '0' - text.data[i] : text.data[i] - '0', result);
  }
  if (i == start || i < text.size)
    return refuse (text, "is not a whole number", arena);
  return overflow || !mr_whole_fits (type, *result) ? out_of_range (type, text, arena) : NULL;
}

static const char *
parse_real (MrType type, MrText text, MrArena *arena, double *result)
{
  if (!mr_real_parse (text, type == MR_TYPE_FLOAT, result))
    return refuse (text, "is not a number", arena);
  return isinf (*result) && text.data[text.size - 1] != 'y' ? out_of_range (type, text, arena) : NULL;
}

static const char *
parse_decimal (MrText text, MrArena *arena, MrDecimal *result)
{
  MrNumeral numeral;

  if (mr_decimal_parse (text, arena, result))
    return NULL;
  if (!mr_numeral_scan (text, &numeral))
    return refuse (text, "is not a decimal number", arena);
  return mr_arena_printf (arena, "%s is past the limit of %d digits for a decimal",
                          mr_text_show (text, arena), MR_DECIMAL_LIMIT);
}

static const char *
parse_char (MrText text, MrArena *arena, gint64 *result)
{
  /* Four bytes would be two UTF-16 units. */
  if (text.size == 0 || text.size > 3 || text.size != (gsize) g_utf8_skip[(guint8) text.data[0]])
    return refuse (text, "is not one character", arena);
  *result = g_utf8_get_char (text.data);
  return mr_whole_fits (MR_TYPE_CHAR, *result) ? NULL : refuse (text, "is not one character", arena);
}

static const char *
parse_hex (MrText text, MrArena *arena, MrText *result)
{
  char *bytes = mr_arena_bytes (arena, text.size / 2);

  for (gsize i = 0; i < text.size; i += 2) {
    int high = g_ascii_xdigit_value (text.data[i]);
    int low = i + 1 < text.size ? g_ascii_xdigit_value (text.data[i + 1]) : -1;

    if (high < 0 || low < 0)
      return refuse (text, "is not pairs of hexadecimal digits", arena);
    bytes[i / 2] = (char) (high << 4 | low);
  }
  *result = (MrText){ bytes, text.size / 2 };
  return NULL;
}

const char *
mr_value_parse (MrType type, MrText text, const MrSpelling *spelling, MrArena *arena, MrValue *result)
{
  *result = (MrValue){ .type = type };
  switch (type) {
  case MR_TYPE_BOOLEAN:
    return parse_boolean (text, arena, &result->integer);
  case MR_TYPE_BYTE:
  case MR_TYPE_SHORT:
  case MR_TYPE_INT:
  case MR_TYPE_LONG:
    return parse_whole (type, text, arena, &result->integer);
  case MR_TYPE_FLOAT:
  case MR_TYPE_DOUBLE:
    return parse_real (type, text, arena, &result->real);
  case MR_TYPE_DECIMAL:
    return parse_decimal (text, arena, &result->decimal);
  case MR_TYPE_CHAR:
    return parse_char (text, arena, &result->integer);
  case MR_TYPE_DATE:
  case MR_TYPE_TIMESTAMP:
    return mr_datetime_parse (type, text, spelling, arena, &result->integer);
  case MR_TYPE_BYTES:
    return parse_hex (text, arena, &result->text);
  default:
    *result = (MrValue){ .type = MR_TYPE_STRING, .text = text };
    return NULL;
  }
}

/* A boolean, a character, or a number other than a decimal. */
static MrText
format_short (const MrValue *value, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, MR_REAL_SIZE), *end;

  if (value->type == MR_TYPE_BOOLEAN)
    end = g_stpcpy (start, value->integer ? "true" : "false");
  else if (value->type == MR_TYPE_CHAR)
    end = start + g_unichar_to_utf8 (value->integer, start);
  else if (mr_type_is_whole (value->type))
    end = mr_put_whole (start, value->integer);
  else
    end = mr_put_real (start, value->real, value->type == MR_TYPE_FLOAT);
  mr_arena_keep (arena, end);
  return (MrText){ start, end - start };
}

MrText
mr_value_format (const MrValue *value, const MrSpelling *spelling, MrArena *arena)
{
  switch (value->type) {
  case MR_TYPE_STRING:
    return value->text;
  case MR_TYPE_BYTES:
    return mr_text_hex (value->text, arena);
  case MR_TYPE_DECIMAL:
    return mr_decimal_format (value->decimal, arena);
  case MR_TYPE_DATE:
  case MR_TYPE_TIMESTAMP:
    return mr_datetime_format (value->type, value->integer, spelling, arena);
  case MR_TYPE_OBJECT:
    return value->object->ops->format (value->object, spelling ? spelling->zone : NULL, arena);
  default:
    return format_short (value, arena);
  }
}

static void
format_reals (const MrColumn *column, MrRows rows, MrArena *arena, MrText *cells)
{
  double *values = mr_arena_array (arena, double, rows.count);

  MR_EACH_ROW (row, rows)
    values[row_i] = mr_column_is_null (column, row) ? 0 : column->reals[row];
  mr_reals_format (values, rows.count, column->type == MR_TYPE_FLOAT, arena, cells);
  for (guint32 i = 0; column->nulls && i < rows.count; i++)
    cells[i].size &= (gsize) column->nulls[mr_rows_at (rows, i)] - 1;
}

void
mr_column_format (const MrColumn *column, MrRows rows, const MrSpelling *spelling, MrArena *arena,
                  MrText *cells)
{
  if (column->type == MR_TYPE_DATE || column->type == MR_TYPE_TIMESTAMP) {
    mr_datetime_format_column (column, rows, spelling, FALSE, arena, cells);
    return;
  }
  if (mr_column_storage (column) == MR_STORAGE_REAL) {
    format_reals (column, rows, arena, cells);
    return;
  }
  MR_EACH_ROW (row, rows) {
    MrValue value = mr_column_get (column, row);
    *cells++ = value.null ? mr_text_empty : mr_value_format (&value, spelling, arena);
  }
}

/* A column being held to its field. */
typedef struct {
  const MrField *field;
  MrArena *arena;
  MrFaults *faults;
} Fit;

static void
misfit (const Fit *fit, guint32 row, const char *shown, const char *complaint)
{
  const char *name = fit->field->name;

  mr_faults_add (fit->faults, fit->arena,
                 (MrFault){ .row = row,
                            .column = name,
                            .reason = mr_arena_printf (fit->arena, "%s: %s %s", name, shown, complaint) });
}

static void
fit_texts (const Fit *fit, const MrColumn *column, MrRows rows)
{
  gsize most = fit->field->length;
  gboolean is_string = column->type == MR_TYPE_STRING;

  MR_EACH_ROW (row, rows) {
    MrText text = column->texts[row];
    gsize length = text.size > most && is_string ? mr_text_length (text) : text.size;

    if (length > most)
      misfit (fit, row,
              is_string ? mr_text_show (text, fit->arena) : mr_text_show_bytes (text, 16, fit->arena),
              mr_arena_printf (fit->arena, "has %zu %s, and the length is %zu", length,
                               is_string ? "characters" : "bytes", most));
  }
}

static void
misfit_number (const Fit *fit, guint32 row, MrDecimal value, const char *complaint)
{
  MrText shown = mr_decimal_format_scientific (value, fit->arena);

  misfit (fit, row,
          mr_arena_printf (fit->arena, "%.*s%s", (int) MIN (shown.size, 60), shown.data,
                           shown.size > 60 ? "..." : ""),
          complaint);
}

/* Others may share the column's arrays, so the result is a new column. */
static MrColumn
fit_scale (const Fit *fit, const MrColumn *column, MrRows rows)
{
  MrColumn fitted = mr_column_new (MR_TYPE_DECIMAL, column->length, fit->arena);

  fitted.scale = fit->field->scale;
  MR_EACH_ROW (row, rows) {
    MrDecimal given = mr_column_decimal (column, row);
    MrValue value = { .type = MR_TYPE_DECIMAL };

    if (mr_decimal_rescale (given, fitted.scale, fit->arena, &value.decimal))
      mr_column_set (&fitted, row, &value, fit->arena);
    else
      misfit_number (
          fit, row, given,
          mr_arena_printf (fit->arena, "has more digits after the point than the scale of %d", fitted.scale));
  }
  fitted.nulls = column->nulls;
  return fitted;
}

static void
fit_digits (const Fit *fit, const MrColumn *column, MrRows rows)
{
  gint32 most = fit->field->length, scale = column->type == MR_TYPE_DECIMAL ? column->scale : 0;
  guint64 bound = (guint64) mr_powers_of_ten[MIN (most, 19)];

  MR_EACH_ROW (row, rows) {
    if (!column->wide && scale >= 0 && mr_magnitude (column->ints[row]) < bound)
      continue;

    MrDecimal value = column->wide ? column->decimals[row] : mr_decimal_of (column->ints[row], scale);
    gint32 digits = mr_decimal_precision (value) + MAX (-value.scale, 0);
    if (digits > most && mr_decimal_sign (value))
      misfit_number (fit, row, value,
                     mr_arena_printf (fit->arena, "has %d digits, and the length is %d", digits, most));
  }
}

MrRows
mr_column_fit (MrColumn *column, MrRows rows, const MrField *field, MrArena *arena, MrFaults *faults)
{
  const Fit fit = { field, arena, faults };
  guint32 first = faults->count;
  gboolean is_decimal = column->type == MR_TYPE_DECIMAL;
  gboolean rescales =
      is_decimal && field->scale != MR_UNSET && (column->wide || column->scale != field->scale);

  if (field->required && column->nulls)
    MR_EACH_ROW (row, rows)
      if (column->nulls[row])
        misfit (&fit, row, "a value", "is required");
  if (!rescales && field->length == MR_UNSET)
    return mr_faults_spare (faults, first, rows, arena);

  MrRows present = column->nulls ? mr_rows_where (rows, column->nulls, FALSE, arena) : rows;
  if (rescales)
    *column = fit_scale (&fit, column, present);
  if (field->length != MR_UNSET && (is_decimal || mr_type_is_whole (column->type)))
    fit_digits (&fit, column, mr_faults_spare (faults, first, present, arena));
  else if (field->length != MR_UNSET && mr_type_storage (column->type) == MR_STORAGE_TEXT)
    fit_texts (&fit, column, present);
  return mr_faults_spare (faults, first, rows, arena);
}

MrSpelling
mr_spelling_of (const MrField *field, GTimeZone *zone)
{
  return (MrSpelling){ .pattern = field->pattern ? mr_date_pattern_new (field->pattern, NULL) : NULL,
                       .zone = zone };
}

void
mr_spelling_clear (MrSpelling *spelling)
{
  if (spelling->pattern)
    mr_date_pattern_free ((MrDatePattern *) g_steal_pointer (&spelling->pattern));
}
