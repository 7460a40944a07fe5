#include "formats/sql/reader.h"

#include "engine/data/calendar.h"
#include "formats/text/chunk.h"

enum {
  DATE_SIZE = sizeof "2024-03-05" - 1,
  TIMESTAMP_SIZE = sizeof "2024-03-05 10:00:00" - 1,
  REAL_DIGITS = 15
};

/* Makes a cell one that the cell reader takes. No data means null. */
typedef MrText (*Tidy) (const MrSqlReader *self, MrText text, MrArena *arena);

struct MrSqlReader {
  MrField *field;
  MrSqlKind kind;
  MrSqlConversion conversion;
  MrCellReader *cells; /* NULL for bytes */
  Tidy tidy;           /* or NULL */
  GTimeZone *shift;    /* what the cell reader takes for UTC is in this zone */
};

MrField *
mr_sql_field_of (const MrSqlColumn *column, const char *name)
{
  static const MrType types[] = {
    [MR_SQL_BYTES] = MR_TYPE_BYTES,         [MR_SQL_BOOLEAN] = MR_TYPE_BOOLEAN,
    [MR_SQL_INTEGER] = MR_TYPE_LONG,        [MR_SQL_REAL] = MR_TYPE_DOUBLE,
    [MR_SQL_DECIMAL] = MR_TYPE_DECIMAL,     [MR_SQL_DATE] = MR_TYPE_DATE,
    [MR_SQL_TIMESTAMP] = MR_TYPE_TIMESTAMP, [MR_SQL_INSTANT] = MR_TYPE_TIMESTAMP,
  };
  MrField *field = mr_field_new (name, types[column->kind]);
  gboolean is_short = column->size > 0 && column->size <= (gint32) sizeof (gint32);

  if (column->kind == MR_SQL_INTEGER && column->size == MR_UNSET) {
    field->type = MR_TYPE_DECIMAL;
    field->scale = 0;
  } else if (is_short && (column->kind == MR_SQL_INTEGER || column->kind == MR_SQL_REAL)) {
    field->type = column->kind == MR_SQL_INTEGER ? MR_TYPE_INT : MR_TYPE_FLOAT;
  } else if (column->kind == MR_SQL_DECIMAL && column->scale >= 0) {
    field->scale = column->scale;
    field->length = column->size > 0 && column->size >= column->scale ? column->size : MR_UNSET;
  }
  return field;
}

static gboolean
is_one_of (MrText text, const char *const *words)
{
  for (; *words; words++)
    if (mr_text_is_word (text, *words))
      return TRUE;
  return FALSE;
}

static MrText
digit (gboolean flag, MrArena *arena)
{
  return mr_text_copy (mr_text_of (flag ? "1" : "0"), arena);
}

static MrText
tidy_boolean (const MrSqlReader *self, MrText text, MrArena *arena)
{
  static const char *const yes[] = { "t", "true", "y", "yes", "on", NULL }, *const no[] = { "f",   "false",
                                                                                            "n",   "no",
                                                                                            "off", NULL };
  MrDecimal number;

  if (is_one_of (text, yes) || is_one_of (text, no))
    return digit (is_one_of (text, yes), arena);
  return self->conversion.is_lenient && mr_decimal_parse (text, arena, &number)
             ? digit (mr_decimal_sign (number) != 0, arena)
             : text;
}

static MrText
tidy_whole (const MrSqlReader *self, MrText text, MrArena *arena)
{
  MrRounding rounding = self->conversion.is_lenient ? MR_ROUND_DOWN : MR_ROUND_UNNECESSARY;
  MrDecimal number;

  for (gsize i = 1; i < text.size; i++)
    if (!g_ascii_isdigit (text.data[i]))
      return mr_decimal_parse (text, arena, &number) && mr_decimal_round (number, 0, rounding, arena, &number)
                 ? mr_decimal_format (number, arena)
                 : text;
  return text;
}

/* A sum of reals has noise in its last digits, which no database shows. */
static MrText
tidy_real (const MrSqlReader *self, MrText text, MrArena *arena)
{
  MrDecimal number, rounded;

  if (text.size <= REAL_DIGITS || !mr_decimal_parse (text, arena, &number)
      || mr_decimal_rescale (number, self->field->scale, arena, &rounded))
    return text;
  mr_decimal_round_digits (number, REAL_DIGITS, MR_ROUND_HALF_EVEN, arena, &rounded);
  return mr_decimal_format (rounded, arena);
}

static MrText
tidy_char (const MrSqlReader *self, MrText text, MrArena *arena)
{
  return (MrText){ text.data, text.size ? MIN (text.size, (gsize) g_utf8_skip[(guint8) *text.data]) : 0 };
}

/* As JDBC has them: MySQL's date of zeros, SQLite's milliseconds, and more digits than a microsecond. */
static MrText
tidy_leniently (const MrSqlReader *self, MrText text, MrArena *arena)
{
  enum { FINEST = TIMESTAMP_SIZE + sizeof ".000000" - 1 };
  MrValue value;

  if (text.size >= DATE_SIZE && memcmp (text.data, "0000-00-00", DATE_SIZE) == 0)
    return (MrText){ 0 };
  if (text.size && !memchr (text.data + 1, '-', text.size - 1) && self->kind != MR_SQL_TEXT
      && !mr_value_parse (MR_TYPE_LONG, text, NULL, arena, &value) && mr_millis_in_range (value.integer))
    return mr_datetime_format (MR_TYPE_TIMESTAMP, value.integer * 1000, &(MrSpelling){ 0 }, arena);

  gsize end = MIN (TIMESTAMP_SIZE + 1, text.size);
  while (end < text.size && g_ascii_isdigit (text.data[end]))
    end++;
  if (end <= FINEST)
    return text;
  return mr_text_of (
      mr_arena_printf (arena, "%.*s%.*s", FINEST, text.data, (int) (text.size - end), text.data + end));
}

/* In the session's zone, the first and the last instants that we have can fall in 1 BC and in 10000. Those
 * years have the calendar of 2000. */
static MrText
tidy_far_year (MrText text, MrArena *arena)
{
  enum { DAYS_IN_400_YEARS = 146097 };
  gboolean is_last = memcmp (text.data, "10000-", 6) == 0;
  gint64 instant;

  if (!is_last && (memcmp (text.data, "0001-", 5) != 0 || memcmp (text.data + text.size - 3, " BC", 3) != 0))
    return text;

  const char *moved =
      mr_arena_printf (arena, "2000%.*s", (int) text.size - (is_last ? 5 : 7), text.data + 4 + is_last);
  if (mr_datetime_parse (MR_TYPE_TIMESTAMP, mr_text_of (moved), &(MrSpelling){ 0 }, arena, &instant))
    return text;
  instant += G_TIME_SPAN_DAY * DAYS_IN_400_YEARS * (is_last ? 20 : -5);
  return instant >= mr_new_year (1) * G_TIME_SPAN_DAY && instant < mr_new_year (10000) * G_TIME_SPAN_DAY
             ? mr_datetime_format (MR_TYPE_TIMESTAMP, instant, &(MrSpelling){ 0 }, arena)
             : text;
}

static MrText
tidy_moment (const MrSqlReader *self, MrText text, MrArena *arena)
{
  if (self->kind == MR_SQL_TIME && text.size)
    text = mr_text_of (mr_arena_printf (arena, "1970-01-01 %.*s", (int) text.size, text.data));
  if (self->kind == MR_SQL_INSTANT && text.size > TIMESTAMP_SIZE)
    text = tidy_far_year (text, arena);
  /* The vector path reads times that have no offset. */
  if (self->kind == MR_SQL_INSTANT && text.size > TIMESTAMP_SIZE
      && memcmp (text.data + text.size - 3, "+00", 3) == 0)
    text.size -= 3;
  return self->conversion.is_lenient ? tidy_leniently (self, text, arena) : text;
}

static Tidy
choose_tidy (const MrSqlReader *self, MrType type)
{
  if (type == MR_TYPE_BOOLEAN || (mr_type_is_number (type) && self->kind == MR_SQL_BOOLEAN))
    return tidy_boolean;
  if (mr_type_is_whole (type) && self->kind != MR_SQL_INTEGER
      && (self->kind != MR_SQL_TEXT || self->conversion.is_lenient))
    return tidy_whole;
  if (type == MR_TYPE_DECIMAL && self->kind == MR_SQL_REAL && self->field->scale != MR_UNSET)
    return tidy_real;
  if (type == MR_TYPE_CHAR && self->conversion.is_lenient)
    return tidy_char;
  return type == MR_TYPE_TIMESTAMP
                 && (self->kind == MR_SQL_TIME || self->kind == MR_SQL_INSTANT || self->conversion.is_lenient)
             ? tidy_moment
             : NULL;
}

/* The field that the text is read as. A pattern says how a date is spelled in text, and in no other column.
 */
static MrField *
field_to_read (const MrSqlReader *self, const MrSqlColumn *source)
{
  const MrField *field = self->field;
  gboolean is_lenient = self->conversion.is_lenient;

  if (field->type == MR_TYPE_OBJECT)
    return mr_sql_field_of (source, field->name);

  MrField *read = mr_field_copy (field, field->name);
  if (self->kind > MR_SQL_TEXT || is_lenient)
    g_clear_pointer (&read->pattern, g_free);
  if (field->type == MR_TYPE_DATE && (self->kind == MR_SQL_INSTANT || is_lenient))
    read->type = MR_TYPE_TIMESTAMP;
  return read;
}

MrSqlReader *
mr_sql_reader_new (const MrField *field, const MrSqlColumn *source, const MrCellSyntax *syntax,
                   MrSqlConversion conversion, GError **error)
{
  MrSqlReader *self = g_new (MrSqlReader, 1);
  MrCellSyntax own = { .trim = syntax ? syntax->trim : 0, .fallback = syntax ? syntax->fallback : NULL };
  GTimeZone *zone = source->kind == MR_SQL_INSTANT     ? NULL
                    : source->kind == MR_SQL_TIMESTAMP ? conversion.stored_zone
                                                       : conversion.zone;

  *self = (MrSqlReader){ .field = mr_field_ref (field), .kind = source->kind, .conversion = conversion };

  g_autoptr (MrField) read = field_to_read (self, source);
  self->tidy = choose_tidy (self, read->type);
  /* A time that the clocks skip is then no fault. */
  if (conversion.is_lenient && read->type == MR_TYPE_TIMESTAMP)
    self->shift = g_steal_pointer (&zone);
  if (read->type != MR_TYPE_BYTES && !(self->cells = mr_cell_reader_new (read, &own, zone, error)))
    g_clear_pointer (&self, mr_sql_reader_free);
  return self;
}

void
mr_sql_reader_free (MrSqlReader *self)
{
  g_clear_pointer (&self->cells, mr_cell_reader_free);
  mr_field_unref (self->field);
  g_free (self);
}

static MrColumn
tidy_cells (const MrSqlReader *self, const MrColumn *cells, MrRows rows, MrArena *arena)
{
  MrColumn tidied = mr_column_new (MR_TYPE_STRING, cells->length, arena);

  MR_EACH_ROW (row, rows) {
    tidied.texts[row] =
        mr_column_is_null (cells, row) ? (MrText){ 0 } : self->tidy (self, cells->texts[row], arena);
    if (!tidied.texts[row].data)
      mr_column_set_null (&tidied, row, arena);
  }
  return tidied;
}

static inline gboolean
is_ascii (MrText text)
{
  guint8 all = 0;

  for (gsize i = 0; i < text.size; i++)
    all |= text.data[i];
  return all < 0x80;
}

static MrRows
check_text (const char *name, const MrColumn *cells, MrRows rows, MrArena *arena, MrFaults *faults)
{
  MrRows present = mr_column_present (cells, rows, arena);
  guint32 first = faults->count;

  MR_EACH_ROW (row, present)
    if (!is_ascii (cells->texts[row]) && mr_text_check_utf8 (cells->texts[row], "UTF-8", arena))
      mr_faults_add (faults, arena,
                     (MrFault){ .row = row,
                                .column = name,
                                .reason = mr_arena_printf (
                                    arena, "%s: %s is not text in UTF-8; read it with type=\"bytes\"", name,
                                    mr_text_show_bytes (cells->texts[row], 16, arena)) });
  return mr_faults_spare (faults, first, rows, arena);
}

static gboolean
names_offset (MrText text)
{
  for (gsize i = DATE_SIZE; i < text.size; i++)
    if (text.data[i] == 'Z' || text.data[i] == '+' || text.data[i] == '-')
      return TRUE;
  return FALSE;
}

static void
shift_to_zone (MrColumn *column, const MrColumn *cells, MrRows rows, GTimeZone *zone)
{
  MR_EACH_ROW (row, rows) {
    if (mr_column_is_null (column, row)
        || (!mr_column_is_null (cells, row) && names_offset (cells->texts[row])))
      continue;

    MrLocalTime shown = mr_local_time (column->ints[row], NULL);
    mr_timestamp_at (shown.days, shown.second, zone, &column->ints[row]);
    column->ints[row] += shown.micro;
  }
}

MrColumn
mr_sql_dates_of (const MrColumn *timestamps, MrRows rows, const char *name, const MrSqlConversion *conversion,
                 MrArena *arena, MrFaults *faults)
{
  MrColumn dates = mr_column_new (MR_TYPE_DATE, timestamps->length, arena);
  MrRows present = mr_column_present (timestamps, rows, arena);

  dates.nulls = timestamps->nulls;
  MR_EACH_ROW (row, present) {
    MrLocalTime local = mr_local_time (timestamps->ints[row], conversion->zone);

    dates.ints[row] = local.days;
    if (conversion->is_lenient || (!local.second && !local.micro))
      continue;

    MrText shown = mr_datetime_format (MR_TYPE_TIMESTAMP, timestamps->ints[row],
                                       &(MrSpelling){ .zone = conversion->zone }, arena);
    mr_faults_add (
        faults, arena,
        (MrFault){ .row = row,
                   .column = name,
                   .reason = mr_arena_printf (arena, "%s: %.*s has a time of day, which a date cannot hold",
                                              name, (int) shown.size, shown.data) });
  }
  return dates;
}

static MrColumn
box (const MrColumn *column, MrRows rows, MrArena *arena)
{
  MrColumn objects = mr_column_new (MR_TYPE_OBJECT, column->length, arena);

  MR_EACH_ROW (row, rows) {
    MrValue value = mr_column_get (column, row);

    mr_column_set (&objects, row, &value, arena);
  }
  return objects;
}

MrColumn
mr_sql_reader_read (const MrSqlReader *self, const MrColumn *cells, MrRows rows, MrArena *arena,
                    MrFaults *faults)
{
  MrColumn tidied = self->tidy ? tidy_cells (self, cells, rows, arena) : *cells, column = tidied;

  if (!self->cells) {
    column.type = MR_TYPE_BYTES;
    mr_column_fit (&column, rows, self->field, arena, faults);
  } else {
    if (mr_cell_reader_field (self->cells)->type == MR_TYPE_STRING)
      rows = check_text (self->field->name, cells, rows, arena, faults);
    column = mr_cell_reader_read (self->cells, &tidied, rows, arena, faults);
  }
  if (self->shift)
    shift_to_zone (&column, &tidied, rows, self->shift);
  if (self->field->type == MR_TYPE_OBJECT)
    return box (&column, rows, arena);
  return column.type == self->field->type
             ? column
             : mr_sql_dates_of (&column, rows, self->field->name, &self->conversion, arena, faults);
}
