#include "formats/sql/binder.h"

#include "engine/data/calendar.h"
#include "formats/text/cells.h"

#include <float.h>

enum { MICRO_DIGITS = 6 };

struct MrSqlBinder {
  char *name;
  MrSqlColumn target;
  MrSqlConversion conversion;
  MrSqlReader *reader; /* if the values go by way of text */
  MrField *scale;      /* that decimals are held to, or NULL */
};

static MrSqlKind
kind_of (MrType type)
{
  if (mr_type_is_whole (type))
    return MR_SQL_INTEGER;
  switch (type) {
  case MR_TYPE_BOOLEAN:
    return MR_SQL_BOOLEAN;
  case MR_TYPE_FLOAT:
  case MR_TYPE_DOUBLE:
    return MR_SQL_REAL;
  case MR_TYPE_DECIMAL:
    return MR_SQL_DECIMAL;
  case MR_TYPE_DATE:
    return MR_SQL_DATE;
  case MR_TYPE_TIMESTAMP:
    return MR_SQL_TIMESTAMP;
  case MR_TYPE_BYTES:
    return MR_SQL_BYTES;
  default:
    return MR_SQL_TEXT;
  }
}

static gboolean
goes_by_text (MrSqlKind from, MrSqlKind to, gboolean is_lenient)
{
  if (from == MR_SQL_DATE)
    return to == MR_SQL_TIMESTAMP || to == MR_SQL_INSTANT;
  if (is_lenient)
    return FALSE;
  if (from == MR_SQL_TEXT)
    return to >= MR_SQL_BOOLEAN && to != MR_SQL_TIME;
  return (from == MR_SQL_REAL || from == MR_SQL_DECIMAL) && from != to
         && (to == MR_SQL_INTEGER || to == MR_SQL_DECIMAL);
}

MrSqlBinder *
mr_sql_binder_new (const MrField *field, const MrSqlColumn *target, MrSqlConversion conversion)
{
  MrSqlBinder *self = g_new (MrSqlBinder, 1);
  MrSqlColumn source = { .kind = kind_of (field->type) };

  *self = (MrSqlBinder){ g_strdup (field->name), target ? *target : (MrSqlColumn){ 0 },
                         .conversion = conversion };

  /* Too many digits are for the database to refuse, and a double is the real to read. */
  MrSqlColumn wide = self->target;
  wide.size = wide.kind == MR_SQL_INTEGER && wide.size != MR_UNSET ? (gint32) sizeof (gint64) : MR_UNSET;

  g_autoptr (MrField) stored = mr_sql_field_of (&wide, field->name);
  if (goes_by_text (source.kind, wide.kind, conversion.is_lenient))
    self->reader = mr_sql_reader_new (stored, &source, NULL, conversion, NULL);
  else if (source.kind == MR_SQL_DECIMAL && wide.kind == MR_SQL_DECIMAL && !conversion.is_lenient)
    self->scale = g_steal_pointer (&stored);
  return self;
}

void
mr_sql_binder_free (MrSqlBinder *self)
{
  g_clear_pointer (&self->reader, mr_sql_reader_free);
  g_clear_pointer (&self->scale, mr_field_unref);
  g_free (self->name);
  g_free (self);
}

/* By row. */
static MrText *
spell (const MrColumn *column, MrRows rows, GTimeZone *zone, MrArena *arena)
{
  if (mr_column_storage (column) == MR_STORAGE_TEXT)
    return column->texts;

  MrCells cells =
      mr_cells_format (column, (MrTile){ rows.index, 0, rows.count }, &(MrSpelling){ .zone = zone }, arena);
  MrText *texts =
      rows.index ? mr_arena_array (arena, MrText, column->length) : mr_cells_edit (&cells, rows.count, arena);

  for (guint32 i = 0; rows.index && i < rows.count; i++)
    texts[rows.index[i]] = cells.texts[i];
  return texts;
}

static void
misfit (const MrSqlBinder *self, const MrColumn *column, guint32 row, const char *complaint, MrArena *arena,
        MrFaults *faults)
{
  MrText shown = mr_datetime_format (column->type, column->ints[row],
                                     &(MrSpelling){ .zone = self->conversion.zone }, arena);

  mr_faults_add (faults, arena,
                 (MrFault){ .row = row,
                            .column = self->name,
                            .reason = mr_arena_printf (arena, "%s: %.*s %s", self->name, (int) shown.size,
                                                       shown.data, complaint) });
}

static void
check_fractions (const MrSqlBinder *self, const MrColumn *column, MrRows rows, MrArena *arena,
                 MrFaults *faults)
{
  gint32 scale = self->target.scale;

  if (self->target.kind < MR_SQL_TIME || scale < 0 || scale >= MICRO_DIGITS || self->conversion.is_lenient)
    return;
  MR_EACH_ROW (row, rows)
    if (column->ints[row] % (gint64) mr_powers_of_ten[MICRO_DIGITS - scale])
      misfit (
          self, column, row,
          mr_arena_printf (arena, "is finer than the column, which has %d digits after the seconds", scale),
          arena, faults);
}

/* Whether it is the real written out further than it need be, as 0.10000000000000001 is. */
static gboolean
spells_real (MrDecimal given, double real, MrArena *arena)
{
  enum { MOST_DIGITS = 60 };
  char text[2 * MOST_DIGITS];
  const char *format = mr_arena_printf (arena, "%%.%de", MIN (mr_decimal_precision (given), MOST_DIGITS) - 1);
  MrDecimal stored;

  return mr_decimal_parse (mr_text_of (g_ascii_formatd (text, sizeof text, format, real)), arena, &stored)
         && mr_decimal_compare (given, stored) == 0;
}

/* A number fits a real if it reads back as it was. One that may have been a real before also fits if it
 * spells the one that is stored. */
static gboolean
fits_real (const MrSqlColumn *target, MrText text, gboolean may_be_real, MrArena *arena)
{
  gboolean is_single = target->size == (gint32) sizeof (float);
  MrDecimal given, stored;
  MrValue real;

  if (target->scale == MR_UNSET && text.size <= (is_single ? FLT_DIG : DBL_DIG)
      && !memchr (text.data, 'E', text.size) && !memchr (text.data, 'e', text.size))
    return TRUE;
  /* NaN and the infinities. */
  if (!mr_decimal_parse (text, arena, &given))
    return TRUE;
  if ((target->scale != MR_UNSET && !mr_decimal_rescale (given, target->scale, arena, &stored))
      || mr_value_parse (is_single ? MR_TYPE_FLOAT : MR_TYPE_DOUBLE, text, NULL, arena, &real))
    return FALSE;
  return (mr_decimal_parse (mr_value_format (&real, NULL, arena), arena, &stored)
          && mr_decimal_compare (given, stored) == 0)
         || (may_be_real && spells_real (given, real.real, arena));
}

static gboolean
may_be_rounded (const MrSqlBinder *self, MrType type)
{
  const MrSqlColumn *target = &self->target;

  if (target->kind != MR_SQL_REAL || self->conversion.is_lenient)
    return FALSE;
  if (kind_of (type) == MR_SQL_REAL)
    return target->scale != MR_UNSET || (type == MR_TYPE_DOUBLE && target->size == (gint32) sizeof (float));
  return mr_type_is_number (type) || kind_of (type) == MR_SQL_TEXT;
}

static void
check_reals (const MrSqlBinder *self, const MrColumn *column, const MrText *texts, MrRows rows,
             gboolean may_be_real, MrArena *arena, MrFaults *faults)
{
  MrRows present = mr_column_present (column, rows, arena);

  MR_EACH_ROW (row, present)
    if (!fits_real (&self->target, mr_text_strip (texts[row], MR_STRIP_BOTH), may_be_real, arena))
      mr_faults_add (faults, arena,
                     (MrFault){ .row = row,
                                .column = self->name,
                                .reason = mr_arena_printf (
                                    arena, "%s: %.*s would be rounded in a floating-point column", self->name,
                                    (int) MIN (texts[row].size, 60), texts[row].data) });
}

/* A time of day is read as one of 1 January 1970. */
static void
check_times (const MrSqlBinder *self, const MrColumn *column, const MrColumn *shown, MrRows rows,
             MrArena *arena, MrFaults *faults)
{
  if (self->target.kind != MR_SQL_TIME || self->conversion.is_lenient)
    return;
  MR_EACH_ROW (row, rows)
    if (mr_floor_divide (shown->ints[row], G_TIME_SPAN_DAY) != 0)
      misfit (self, column, row, "has a date, which a column for the time of day cannot hold", arena, faults);
}

/* What the clocks of the stored zone show, counted as if that were UTC. */
static MrColumn
show_on_clock (const MrSqlBinder *self, const MrColumn *column, MrRows rows, MrArena *arena, MrFaults *faults)
{
  GTimeZone *zone = self->conversion.stored_zone;
  MrColumn shown = mr_column_new (MR_TYPE_TIMESTAMP, column->length, arena);
  gboolean is_stored = (self->target.kind == MR_SQL_TIMESTAMP || self->target.kind == MR_SQL_TEXT)
                       && !self->conversion.is_lenient;

  shown.nulls = column->nulls;
  MR_EACH_ROW (row, rows) {
    gint64 seconds = mr_floor_divide (column->ints[row], G_USEC_PER_SEC),
           offset = mr_zone_at (zone, seconds).offset;

    shown.ints[row] = column->ints[row] + offset * G_USEC_PER_SEC;
    if (is_stored && mr_zone_offset_of_clock (zone, seconds + offset) != offset)
      misfit (self, column, row,
              "is a time that the clocks show twice, and the column has no time zone to tell them apart. Set "
              "stored-zone=\"UTC\"",
              arena, faults);
  }
  return shown;
}

static void
bind_timestamps (const MrSqlBinder *self, const MrColumn *column, MrRows rows, MrSqlValues *values,
                 MrArena *arena, MrFaults *faults)
{
  MrRows present = mr_column_present (column, rows, arena);
  gboolean is_instant = self->target.kind == MR_SQL_INSTANT;
  MrColumn shown = is_instant || !self->conversion.stored_zone
                       ? *column
                       : show_on_clock (self, column, present, arena, faults);
  MrText *texts = spell (&shown, rows, NULL, arena);

  check_fractions (self, column, present, arena, faults);
  check_times (self, column, &shown, present, arena, faults);
  /* From 2024-03-05T10:00:00Z. The text is in the arena. */
  MR_EACH_ROW (row, present)
    *(char *) memchr (texts[row].data, 'T', texts[row].size--) = ' ';
  values->kind = is_instant ? MR_SQL_INSTANT : MR_SQL_TIMESTAMP;
  values->texts = texts;
  values->wholes = shown.ints;
}

static MrColumn
count_flags (const MrColumn *column, MrRows rows, MrArena *arena)
{
  MrColumn wholes = mr_column_new (MR_TYPE_LONG, column->length, arena);

  wholes.nulls = column->nulls;
  MR_EACH_ROW (row, rows)
    wholes.ints[row] = column->flags[row];
  return wholes;
}

/* As the decimal that it is spelled as: 0.1f is 0.1, and not 0.10000000149011612. */
static const double *
widen_floats (const MrText *texts, const MrColumn *column, MrRows rows, MrArena *arena)
{
  double *reals = mr_arena_array (arena, double, column->length);
  MrRows present = mr_column_present (column, rows, arena);
  MrValue value;

  MR_EACH_ROW (row, present)
    reals[row] =
        mr_value_parse (MR_TYPE_DOUBLE, texts[row], NULL, arena, &value) ? column->reals[row] : value.real;
  return reals;
}

static MrColumn
convert (const MrSqlBinder *self, const MrColumn *given, MrRows rows, MrArena *arena, MrFaults *faults)
{
  MrColumn column = *given;

  if (self->reader) {
    MrColumn cells = { MR_TYPE_STRING, given->length, .nulls = given->nulls,
                       .texts = spell (given, rows, self->conversion.zone, arena) };

    return mr_sql_reader_read (self->reader, &cells, rows, arena, faults);
  }
  if (self->scale)
    mr_column_fit (&column, rows, self->scale, arena, faults);
  if (column.type == MR_TYPE_TIMESTAMP && self->target.kind == MR_SQL_DATE)
    return mr_sql_dates_of (given, rows, self->name, &self->conversion, arena, faults);
  return column;
}

MrSqlValues
mr_sql_bind (const MrSqlBinder *self, const MrColumn *given, MrRows rows, MrArena *arena, MrFaults *faults)
{
  guint32 first = faults->count;
  MrColumn column = convert (self, given, rows, arena, faults);
  MrSqlValues values = { .kind = kind_of (column.type), .nulls = column.nulls };

  rows = mr_faults_spare (faults, first, rows, arena);
  if (values.kind == MR_SQL_TIMESTAMP) {
    bind_timestamps (self, &column, rows, &values, arena, faults);
    return values;
  }
  if (values.kind == MR_SQL_BOOLEAN && self->target.kind == MR_SQL_TEXT)
    values.kind = MR_SQL_TEXT;
  else if (values.kind == MR_SQL_BOOLEAN)
    column = count_flags (&column, rows, arena);
  values.texts = spell (&column, rows, self->conversion.zone, arena);
  if (may_be_rounded (self, given->type))
    check_reals (self, &column, kind_of (given->type) == MR_SQL_TEXT ? given->texts : values.texts, rows,
                 values.kind == MR_SQL_REAL, arena, faults);
  if (values.kind == MR_SQL_REAL) {
    values.reals =
        column.type == MR_TYPE_FLOAT ? widen_floats (values.texts, &column, rows, arena) : column.reals;
  } else if (values.kind != MR_SQL_TEXT && mr_column_storage (&column) == MR_STORAGE_INT) {
    values.wholes = column.ints;
    values.scale = column.type == MR_TYPE_DECIMAL ? column.scale : 0;
  }
  return values;
}

static inline guint64
mix (guint64 hash, guint64 more)
{
  hash = (hash ^ more) * 0x9E3779B97F4A7C15;
  return hash ^ hash >> 29;
}

/* Collations differ in what they make of case, accents and spaces at the end. */
static guint64
mix_text (guint64 hash, MrText text)
{
  g_autofree char *plain = NULL;

  for (gsize i = 0; i < text.size && !plain; i++)
    if (text.data[i] & 0x80) {
      g_autofree char *valid = g_utf8_make_valid (text.data, (gssize) text.size);
      g_autofree char *folded = g_utf8_casefold (valid, -1);

      plain = g_utf8_normalize (folded, -1, G_NORMALIZE_NFKD);
      text = mr_text_of (plain);
    }
  text = mr_text_strip (text, MR_STRIP_RIGHT);
  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at))
    if (!(*at & 0x80))
      hash = mix (hash, (guchar) g_ascii_tolower (*at));
    else if (!g_unichar_ismark (g_utf8_get_char (at)))
      hash = mix (hash, g_utf8_get_char (at));
  return hash;
}

guint64
mr_sql_hash (guint64 hash, const MrSqlValues *values, guint32 row)
{
  hash = mix (hash, 1);
  if (mr_sql_is_null (values, row))
    return hash;
  if (values->wholes)
    return mix (hash, values->wholes[row]);

  MrText text = values->texts[row];
  if (values->kind == MR_SQL_TEXT)
    return mix_text (hash, text);
  if (values->kind == MR_SQL_DECIMAL && memchr (text.data, '.', text.size)) {
    while (text.data[text.size - 1] == '0')
      text.size--;
    text.size -= text.data[text.size - 1] == '.';
  }
  for (gsize i = 0; i < text.size; i++)
    hash = mix (hash, (guchar) text.data[i]);
  return hash;
}
