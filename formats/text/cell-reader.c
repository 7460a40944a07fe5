#include "formats/text/cell-reader.h"

#include "engine/data/error.h"
#include "engine/data/numeral.h"
#include "engine/data/real.h"
#include "formats/text/date-shape.h"
#include "formats/text/java-cells.h"

struct MrCellReader {
  MrField *field;
  MrSpelling spelling;
  const MrCellKernels *kernels;
  MrStrip trim;
  MrStrip typed_trim; /* what a cell loses that is not read as text */
  gboolean as_java;
  gboolean empty_is_null, has_empty_bytes;
  gboolean point_is_assumed, has_accounting_signs;
  MrText point, grouping;
  MrText null_text, fallback; /* without data if there is none */
};

/* One column being read. */
typedef struct {
  const MrCellReader *reader;
  const MrText *cells; /* every one may be followed */
  const guint8 *nulls;
  guint32 length;
  MrColumn column;
  guint32 *odd, n_odd; /* the rows that are left for read_odd() */
  MrArena *arena;
  MrFaults *faults;
} Reading;

/* One cell at a time */

static gboolean
starts_with (const char *at, const char *end, MrText start)
{
  return start.size && mr_text_starts_with ((MrText){ at, end - at }, start);
}

/* Copies the digits before the point without their grouping, which must be in threes, or as in India in twos
 * before the last three. Gives where they end, or NULL. */
static const char *
ungroup (const char *at, const char *end, MrText grouping, char **out)
{
  gsize digits = 0, groups = 0;

  while (at < end && (g_ascii_isdigit (*at) || starts_with (at, end, grouping))) {
    if (g_ascii_isdigit (*at)) {
      *(*out)++ = *at++;
      digits++;
      continue;
    }
    if (digits > 3 || digits < (groups ? 2 : 1) || (!groups && (*out)[-(gssize) digits] == '0'))
      return NULL;
    at += grouping.size;
    digits = 0;
    groups++;
  }
  return groups && digits != 3 ? NULL : at;
}

/* The number with a period for its point and no grouping; without data if the separators are misplaced. */
static MrText
respell (MrText text, MrText point, MrText grouping, MrArena *arena)
{
  const char *at = text.data, *end = at + text.size;
  char *start = mr_arena_bytes (arena, text.size), *out = start;

  if (at < end && (*at == '-' || *at == '+'))
    *out++ = *at++;
  at = ungroup (at, end, grouping, &out);
  if (at && starts_with (at, end, point)) {
    *out++ = '.';
    at += point.size;
  }
  if (!at || memchr (at, '.', end - at))
    return (MrText){ 0 };
  return (MrText){ start, (char *) mempcpy (out, at, end - at) - start };
}

MrText
mr_cell_reader_spell_number (const MrCellReader *self, MrText number, MrArena *arena)
{
  const char *period = *self->point.data == '.' ? NULL : memchr (number.data, '.', number.size);

  if (!period || !mr_type_is_number (self->field->type))
    return number;

  gsize before = period - number.data, after = number.size - before - 1;
  char *start = mr_arena_bytes (arena, before + self->point.size + after);
  memcpy (mempcpy (mempcpy (start, number.data, before), self->point.data, self->point.size), period + 1,
          after);
  return (MrText){ start, before + self->point.size + after };
}

/* Every way in which other separators would make a number of the text. */
static const char *
suggest_separators (const MrCellReader *self, MrText text, MrArena *arena)
{
  static const char *const points[] = { ".", "," };
  static const char *const groupings[] = { "", ",", ".", " ", "'", "\u00A0", "\u202F", "\u2019" };
  gboolean whole = mr_type_is_whole (self->field->type);
  const char *advice = "";

  /* No separator makes a number of a word, and some files have millions of those. */
  if (text.size == 0 || g_ascii_isalpha (*text.data))
    return advice;
  for (guint p = 0; p < G_N_ELEMENTS (points); p++)
    for (guint g = 0; g < G_N_ELEMENTS (groupings); g++) {
      MrText plain = respell (text, mr_text_of (points[p]), mr_text_of (groupings[g]), arena);
      MrNumeral numeral;

      if (g_str_equal (points[p], groupings[g]) || !plain.data || !mr_numeral_scan (plain, &numeral))
        continue;

      /* A whole number can only be helped by grouping, and then the point does not matter. */
      gboolean helps = whole ? g && numeral.scale == 0 && (p == 0 || *groupings[g] == '.')
                             : plain.size < text.size || memcmp (plain.data, text.data, text.size) != 0
                                   || *self->point.data != '.';
      if (helps)
        advice = mr_arena_printf (
            arena, "%s%s decimal-separator=\"%s\"%s", advice, *advice ? ", or" : ". To read it, set",
            points[p], g ? mr_arena_printf (arena, " thousands-separator=\"%s\"", groupings[g]) : "");
      break;
    }
  return advice;
}

/* 12.0 is whole. 12.000 may be twelve thousand. */
static MrText
drop_zero_fraction (MrText text)
{
  gsize size = text.size;

  while (size && text.data[size - 1] == '0')
    size--;

  gsize zeros = text.size - size;
  return zeros && zeros != 3 && size > 1 && text.data[size - 1] == '.' ? (MrText){ text.data, size - 1 }
                                                                       : text;
}

static const char *
parse_number (const MrCellReader *self, MrText text, MrArena *arena, MrValue *value)
{
  gboolean usual = !self->grouping.size && *self->point.data == '.';
  MrText plain = usual ? text : respell (text, self->point, self->grouping, arena);
  MrType type = self->field->type;
  const char *why = plain.data
                        ? mr_value_parse (type, mr_type_is_whole (type) ? drop_zero_fraction (plain) : plain,
                                          &self->spelling, arena, value)
                        : "";
  MrNumeral numeral;

  if (!why)
    return NULL;
  if (!usual && !(plain.data && mr_numeral_scan (plain, &numeral)))
    why = mr_arena_printf (arena, "%s is not a number with the separators that are set",
                           mr_text_show (text, arena));
  return mr_arena_printf (arena, "%s%s", why, suggest_separators (self, text, arena));
}

/* 5.25-, (5.25) or the same after U+2212, with a plain minus before it; else without data. */
static MrText
respell_minus (MrText text, MrArena *arena)
{
  static const char *const marks[][2] = { { "", "-" }, { "(", ")" }, { "\u2212", "" } };

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++) {
    MrText before = mr_text_of (marks[i][0]), after = mr_text_of (marks[i][1]);

    if (text.size > before.size + after.size && mr_text_starts_with (text, before)
        && memcmp (text.data + text.size - after.size, after.data, after.size) == 0) {
      gsize size = text.size - before.size - after.size;
      char *start = mr_arena_bytes (arena, 1 + size);

      *start = '-';
      memcpy (start + 1, text.data + before.size, size);
      return (MrText){ start, 1 + size };
    }
  }
  return (MrText){ 0 };
}

/* Those spellings are taken only on request, since 2024- may as well be a date that was cut. */
static const char *
parse_signed (const MrCellReader *self, MrText text, MrArena *arena, MrValue *value)
{
  MrText negative = respell_minus (text, arena);
  gboolean is_negative = negative.data && !parse_number (self, negative, arena, value);

  if (is_negative && self->has_accounting_signs)
    return NULL;

  const char *why = parse_number (self, text, arena, value);
  return why && is_negative ? mr_arena_printf (arena, "%s. To read it, set negatives=\"accounting\"", why)
                            : why;
}

static const char *
parse (const MrCellReader *self, MrText text, MrArena *arena, MrValue *value)
{
  const MrField *field = self->field;

  const char *why =
      self->as_java
          ? mr_java_cell_parse (field->type, text, self->point, self->grouping, &self->spelling, arena, value)
      : mr_type_is_number (field->type) ? parse_signed (self, text, arena, value)
                                        : mr_value_parse (field->type, text, &self->spelling, arena, value);
  MrDecimal rescaled;

  /* This keeps the column narrow. A value that needs more digits is left for mr_column_fit() to refuse. */
  if (!why && field->type == MR_TYPE_DECIMAL && field->scale != MR_UNSET
      && mr_decimal_rescale (value->decimal, field->scale, arena, &rescaled))
    value->decimal = rescaled;
  return why;
}

static const char *
suggest_null (MrText text, MrArena *arena)
{
  static const char *const words[] = { "null", "none", "nil", "na", "n/a", "#n/a", "nan", "-", "\\N" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (mr_text_is_word (text, words[i]))
      return mr_arena_printf (arena, ". If it stands for null, set null=\"%.*s\"", (int) text.size,
                              text.data);
  return "";
}

static void
read_odd (Reading *r, guint32 row)
{
  const MrCellReader *self = r->reader;
  const char *name = self->field->name;
  MrText text = r->cells[row];
  MrValue value;

  text = mr_text_strip (text, self->typed_trim);
  if (text.size == 0 && (!self->has_empty_bytes || (r->nulls && r->nulls[row]))) {
    mr_column_set_null (&r->column, row, r->arena);
    return;
  }

  const char *why = parse (self, text, r->arena, &value);
  if (!why) {
    mr_column_set (&r->column, row, &value, r->arena);
    return;
  }
  mr_column_set_null (&r->column, row, r->arena);
  mr_faults_add (r->faults, r->arena,
                 (MrFault){ .row = row,
                            .column = name,
                            .reason = mr_arena_printf (r->arena, "%s: %s%s", name, why,
                                                       suggest_null (text, r->arena)) });
}

/* A column at a time */

static MrNumerals
read_numerals (Reading *r, gint64 *digits, gboolean whole)
{
  const MrCellReader *self = r->reader;
  MrNumerals numerals = { .digits = digits,
                          .places = whole ? NULL : mr_arena_array (r->arena, gint64, r->length),
                          .odd = r->odd };

  self->kernels->read_numerals (r->cells, r->length, whole ? 0 : *self->point.data, &numerals);
  r->n_odd = numerals.n_odd;
  return numerals;
}

static void
read_wholes (Reading *r)
{
  MrColumn *column = &r->column;

  if (mr_whole_fits (column->type, (gint64) read_numerals (r, column->ints, TRUE).magnitudes))
    return;
  for (guint32 row = 0; row < r->length; row++)
    if (!mr_whole_fits (column->type, column->ints[row]))
      r->odd[r->n_odd++] = row;
}

static void
read_decimals (Reading *r)
{
  MrColumn *column = &r->column;
  MrNumerals numerals = read_numerals (r, column->ints, FALSE);
  gint32 scale = r->reader->field->scale;

  column->scale = scale != MR_UNSET ? scale : MAX (numerals.common_places, 0);
  if (numerals.common_places == column->scale)
    return;
  if (scale == MR_UNSET) {
    mr_column_widen (column, r->arena);
    for (guint32 row = 0; row < r->length; row++)
      column->decimals[row].scale = (gint32) numerals.places[row];
    return;
  }
  for (guint32 row = 0; row < r->length; row++) {
    guint64 lacking = scale - numerals.places[row];
    gint64 *value = &column->ints[row];

    if (lacking > 18 ? *value != 0
                     : __builtin_mul_overflow (*value, (gint64) mr_powers_of_ten[lacking], value))
      r->odd[r->n_odd++] = row;
  }
}

static void
read_reals (Reading *r)
{
  MrNumerals numerals = read_numerals (r, mr_arena_array (r->arena, gint64, r->length), FALSE);

  mr_reals_from_digits (numerals.digits, numerals.places, r->length, r->column.type == MR_TYPE_FLOAT,
                        r->column.reals);
}

/* The kernel has read wall-clock times as if they were in UTC. */
static void
move_to_zone (Reading *r, GTimeZone *zone)
{
  MrRows plain = mr_rows_except (mr_rows_all (r->length), (MrRows){ r->odd, r->n_odd }, r->arena);

  mr_zone_from_clock (zone, r->column.ints, plain, r->odd, &r->n_odd);
}

static gboolean
read_dates (Reading *r)
{
  const MrCellReader *self = r->reader;
  gboolean with_time = r->column.type == MR_TYPE_TIMESTAMP, in_utc;
  guint32 sample = 0;
  MrDateShape shape;

  /* To Java, more than three digits after the seconds are still milliseconds. */
  if (self->spelling.habits && self->spelling.pattern && strstr (self->spelling.pattern->source, "SSSS"))
    return FALSE;
  while (sample + 1 < r->length && r->cells[sample].size == 0)
    sample++;
  if (!mr_date_shape_find (r->column.type, self->spelling.pattern, r->cells[sample], &shape, &in_utc))
    return FALSE;
  r->n_odd = self->kernels->read_dates (r->cells, r->length, &shape, with_time, r->column.ints, r->odd);
  if (with_time && !in_utc && self->spelling.zone)
    move_to_zone (r, self->spelling.zone);
  return TRUE;
}

/* FALSE if no kernel serves the type. */
static gboolean
read_plain (Reading *r)
{
  MrType type = r->column.type;

  if (type == MR_TYPE_DATE || type == MR_TYPE_TIMESTAMP)
    return read_dates (r);
  /* To Java 010 is a byte in octal, and a separator of thousands is dropped even if it is the point too. */
  if (r->reader->as_java && (type == MR_TYPE_BYTE || mr_text_equal (r->reader->point, r->reader->grouping)))
    return FALSE;
  if (mr_type_is_whole (type))
    read_wholes (r);
  else if (type == MR_TYPE_DECIMAL)
    read_decimals (r);
  else if (mr_type_is_number (type))
    read_reals (r);
  return mr_type_is_number (type);
}

/* Applies the style. A cell that is null or not among `rows` becomes empty. */
static MrColumn
tidy (const MrCellReader *self, const MrColumn *cells, MrRows rows, MrArena *arena)
{
  MrStrip trim = self->trim | self->typed_trim;
  MrColumn tidied = mr_column_new (MR_TYPE_STRING, cells->length, arena);
  guint8 *nulls = mr_arena_array0 (arena, guint8, cells->length), any_null = FALSE;
  MrText fallback = self->fallback.data ? mr_text_copy (self->fallback, arena) : self->fallback;

  for (guint32 row = 0; rows.count < cells->length && row < cells->length; row++)
    tidied.texts[row] = mr_text_empty;
  MR_EACH_ROW (row, rows) {
    gboolean null = mr_column_is_null (cells, row);
    MrText text = null ? mr_text_empty : mr_text_strip (cells->texts[row], trim);

    if (self->null_text.data && mr_text_equal (text, self->null_text)) {
      text.size = 0;
      null = TRUE;
    }
    if (fallback.data && text.size == 0) {
      text = fallback;
      null = FALSE;
    }
    tidied.texts[row] = text;
    any_null |= nulls[row] = null | (self->empty_is_null & (text.size == 0));
  }
  tidied.nulls = any_null ? nulls : NULL;
  return tidied;
}

static MrColumn
read_typed (const MrCellReader *self, const MrColumn *cells, MrArena *arena, MrFaults *faults)
{
  Reading r = { .reader = self,
                .cells = cells->texts,
                .nulls = cells->nulls,
                .length = cells->length,
                .column = mr_column_new (self->field->type, cells->length, arena),
                .odd = mr_arena_array (arena, guint32, cells->length),
                .arena = arena,
                .faults = faults };
  MrRows odd = r.length && read_plain (&r) ? (MrRows){ r.odd, r.n_odd } : mr_rows_all (r.length);

  MR_EACH_ROW (row, odd)
    read_odd (&r, row);
  return r.column;
}

MrColumn
mr_cell_reader_read (const MrCellReader *self, const MrColumn *cells, MrRows rows, MrArena *arena,
                     MrFaults *faults)
{
  gboolean is_string = self->field->type == MR_TYPE_STRING;
  gboolean untidy = self->trim || self->null_text.data || self->fallback.data
                    || (is_string ? self->empty_is_null : cells->nulls || rows.count < cells->length);
  MrColumn column = untidy ? tidy (self, cells, rows, arena) : *cells;
  guint32 first = faults->count;

  if (!is_string)
    column = read_typed (self, &column, arena, faults);
  mr_column_fit (&column, mr_faults_spare (faults, first, rows, arena), self->field, arena, faults);
  return column;
}

void
mr_cell_reader_null_others (MrColumn *column, MrRows rows, MrArena *arena)
{
  MrRows others = mr_rows_except (mr_rows_all (column->length), rows, arena);

  MR_EACH_ROW (row, others)
    mr_column_set_null (column, row, arena);
}

/* Making */

static MrText
keep (const char *text)
{
  return text ? mr_text_of (g_strdup (text)) : (MrText){ 0 };
}

static gboolean
check_separators (const char *point, const char *grouping, GError **error)
{
  if (strlen (point) != 1 || !g_ascii_ispunct (*point) || strchr ("+-", *point))
    return mr_fail (error, MR_ERROR_INVALID,
                    "decimal-separator: \"%s\" is not one mark, such as a period or a comma", point);
  if (strpbrk (grouping, "0123456789+-eE") || strchr (grouping, *point))
    return mr_fail (error, MR_ERROR_INVALID,
                    "thousands-separator: \"%s\" can be part of a number whose decimal-separator is \"%s\"",
                    grouping, point);
  return TRUE;
}

static gboolean
check_fallback (const MrCellReader *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrColumn cells = mr_column_new (MR_TYPE_STRING, 1, arena);
  MrFaults faults = { 0 };

  cells.texts[0] = mr_text_empty;
  mr_cell_reader_read (self, &cells, mr_rows_all (1), arena, &faults);
  return faults.count == 0 || mr_fail (error, MR_ERROR_INVALID, "the default of %s", faults.items[0].reason);
}

static gboolean
loses_spaces (MrType type, gboolean as_java)
{
  if (as_java)
    return type == MR_TYPE_DATE || type == MR_TYPE_TIMESTAMP;
  return type != MR_TYPE_STRING && type != MR_TYPE_CHAR;
}

MrCellReader *
mr_cell_reader_new (const MrField *field, const MrCellSyntax *style, GTimeZone *zone, GError **error)
{
  const char *point = style->decimal_separator ? style->decimal_separator : ".";
  const char *grouping = style->thousands_separator ? style->thousands_separator : "";
  gboolean as_java = style->parsing > MR_PARSE_STRICT;
  g_autoptr (MrCellReader) self = g_new (MrCellReader, 1);

  *self = (MrCellReader){ .field = mr_field_ref (field),
                          .spelling = mr_spelling_of (field, zone),
                          .kernels = MR_KERNELS (mr_cell_kernels),
                          .trim = MAX (style->trim, 0),
                          .typed_trim = loses_spaces (field->type, as_java) ? MR_STRIP_BOTH : MR_STRIP_NONE,
                          .as_java = as_java,
                          .has_empty_bytes = style->tells_null && field->type == MR_TYPE_BYTES && !as_java,
                          .empty_is_null = style->empty == MR_EMPTY_NULL,
                          .has_accounting_signs = style->negatives == MR_NEGATIVES_ACCOUNTING,
                          .point_is_assumed = !style->decimal_separator };
  if (as_java)
    self->spelling.habits = style->parsing == MR_PARSE_JAVA ? MR_DATES_CHECKED : MR_DATES_LENIENT;
  self->point = keep (point);
  self->grouping = keep (grouping);
  self->null_text = keep (style->null_text);
  self->fallback = keep (style->fallback);
  if (!check_separators (point, as_java ? "" : grouping, error)
      || (style->fallback && !check_fallback (self, error)))
    return NULL;
  return g_steal_pointer (&self);
}

void
mr_cell_reader_free (MrCellReader *self)
{
  const MrText texts[] = { self->point, self->grouping, self->null_text, self->fallback };

  for (guint i = 0; i < G_N_ELEMENTS (texts); i++)
    g_free ((char *) texts[i].data);
  mr_spelling_clear (&self->spelling);
  mr_field_unref (self->field);
  g_free (self);
}

const MrField *
mr_cell_reader_field (const MrCellReader *self)
{
  return self->field;
}

gboolean
mr_cell_reader_can_fail (const MrCellReader *self)
{
  return self->field->type != MR_TYPE_STRING || self->field->required || self->field->length != MR_UNSET;
}

static gboolean
may_be_thousands (MrText text)
{
  enum { GROUP = sizeof ".000" - 1 };
  gsize sign = text.size && (*text.data == '-' || *text.data == '+');

  return text.size > sign + GROUP && text.size < sign + 2 * GROUP && text.data[text.size - GROUP] == '.'
         && text.data[sign] != '0';
}

void
mr_cell_reader_doubt_periods (const MrCellReader *self, const MrColumn *cells, MrRows rows, MrArena *arena,
                              MrFaults *faults)
{
  const MrField *field = self->field;

  if (!self->point_is_assumed || field->type != MR_TYPE_DECIMAL || field->scale == MR_UNSET
      || field->scale >= 3)
    return;
  MR_EACH_ROW (row, rows) {
    MrText text =
        mr_column_is_null (cells, row) ? mr_text_empty : mr_text_strip (cells->texts[row], MR_STRIP_BOTH);

    if (may_be_thousands (text))
      mr_faults_add (
          faults, arena,
          (MrFault){ .row = row,
                     .column = field->name,
                     .reason = mr_arena_printf (
                         arena,
                         "%s: the period in %s may group thousands. If it does, set decimal-separator=\",\" "
                         "thousands-separator=\".\"; if not, decimal-separator=\".\"",
                         field->name, mr_text_show (text, arena)) });
  }
}
