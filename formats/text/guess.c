#include "formats/text/guess.h"

/* An int has room to grow beyond the sample. What a long cannot hold is a code, and no quantity. */
enum { MOST_INT_DIGITS = 8, MOST_LONG_DIGITS = 18, MONEY_SCALE = 2 };

/* The cells that have a value, and the guess so far. */
typedef struct {
  MrText *values;
  guint32 count;
  gboolean likes_comma;
  MrGuess guess;
  MrArena *arena;
} Sample;

static gboolean
reads (const MrField *field, const MrCellSyntax *style, MrText *cells, guint32 count, MrArena *arena)
{
  g_autoptr (MrCellReader) reader = mr_cell_reader_new (field, style, NULL, NULL);
  MrColumn column = { .type = MR_TYPE_STRING, .length = count, .texts = cells };
  MrFaults faults = { 0 };

  if (reader)
    mr_cell_reader_read (reader, &column, mr_rows_all (count), arena, &faults);
  return reader && faults.count == 0;
}

/* The first value alone rules out most guesses. */
static gboolean
reads_as (const Sample *self, MrType type, const char *pattern, const MrCellSyntax *style)
{
  g_autoptr (MrField) field = mr_field_new ("", type);
  g_autoptr (MrArena) scratch = mr_arena_new ();

  field->pattern = g_strdup (pattern);
  return reads (field, style, self->values, 1, scratch)
         && reads (field, style, self->values, self->count, scratch);
}

static gboolean
all_match (const Sample *self, const char *pattern)
{
  g_autoptr (GRegex) regex =
      g_regex_new (pattern, G_REGEX_RAW | G_REGEX_CASELESS | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
  gboolean all = TRUE;

  for (guint32 i = 0; all && i < self->count; i++)
    all = g_regex_match_full (regex, self->values[i].data, (gssize) self->values[i].size, 0, 0, NULL, NULL);
  return all;
}

static gboolean
settle (Sample *self, MrType type, const char *pattern)
{
  if (!reads_as (self, type, pattern, &self->guess.style))
    return FALSE;
  self->guess.field->type = type;
  self->guess.field->pattern = g_strdup (pattern);
  return TRUE;
}

static guint
count_digits (const char *at, const char *end)
{
  guint count = 0;

  for (; at < end; at++)
    count += g_ascii_isdigit (*at);
  return count;
}

/* A leading zero or plus sign would be lost, so it makes a code of the value. */
static gboolean
are_numbers (const Sample *self, const char *point, const char *groups)
{
  g_autofree char *pattern = g_strdup_printf ("^-?(?:(?:0|[1-9]\\d*%s%s%s)(?:\\Q%s\\E\\d+)?|\\Q%s\\E\\d+)$",
                                              groups ? "|[1-9]\\d{0,2}(?:\\Q" : "", groups ? groups : "",
                                              groups ? "\\E\\d{3})+" : "", point, point);

  return all_match (self, pattern);
}

/* A scale is a limit, so there is one only where the sample looks as if it had been made with one. */
static gboolean
settle_number (Sample *self, const char *point)
{
  guint digits = 0, least = G_MAXUINT, most = 0;

  for (guint32 i = 0; i < self->count; i++) {
    const char *start = self->values[i].data, *end = start + self->values[i].size;
    const char *at = memmem (start, end - start, point, strlen (point));
    guint places = at ? count_digits (at, end) : 0, whole = count_digits (start, at ? at : end);

    digits = MAX (digits, whole);
    least = MIN (least, places);
    most = MAX (most, places);
  }
  if (most == 0)
    return digits <= MOST_LONG_DIGITS
           && settle (self, digits <= MOST_INT_DIGITS ? MR_TYPE_INT : MR_TYPE_LONG, NULL);
  if (!settle (self, MR_TYPE_DECIMAL, NULL))
    return FALSE;
  if (most == MONEY_SCALE || (most == least && self->count > 1))
    self->guess.field->scale = (gint32) most;
  return TRUE;
}

static gboolean
guess_number (Sample *self)
{
  static const struct {
    char *point, *groups;
  } ways[] = { { ".", NULL }, { ".", "," }, { ",", NULL }, { ",", "." }, { ",", " " }, { ".", "'" } };
  const MrCellSyntax given = self->guess.style;
  const char *given_point = given.decimal_separator ? given.decimal_separator : ".";

  if (given.decimal_separator || given.thousands_separator)
    return are_numbers (self, given_point, given.thousands_separator) && settle_number (self, given_point);

  gboolean is_unclear =
      all_match (self, "^-?(?:0|[1-9]\\d{0,2}(?:[.,]\\d{3})?)$") && !all_match (self, "^-?\\d+$");
  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++) {
    gboolean has_comma = *ways[i].point == ',';

    if ((is_unclear && has_comma != self->likes_comma) || !are_numbers (self, ways[i].point, ways[i].groups))
      continue;
    self->guess.style.decimal_separator = has_comma ? ways[i].point : NULL;
    self->guess.style.thousands_separator = ways[i].groups;
    if (!settle_number (self, ways[i].point))
      break;
    if (is_unclear && (has_comma || ways[i].groups))
      self->guess.doubt = ways[i].groups
                              ? "The mark may be a decimal point, and not one between thousands."
                              : "The mark may stand between thousands, and not be a decimal point.";
    return TRUE;
  }
  self->guess.style = given;
  return all_match (self, "^-?(?:0|[1-9]\\d*)(?:\\.\\d+)?(?:e[-+]?\\d+)?$")
         && !all_match (self, "^-?\\d+(?:e\\d+)?$") && settle (self, MR_TYPE_DOUBLE, NULL);
}

/* The pattern for that day with whichever time follows it, or NULL. */
static const char *
find_pattern (const Sample *self, const char *day)
{
  static const char *const times[] = { " HH:mm:ss",     " HH:mm",           " H:mm:ss",   " H:mm",
                                       " HH:mm:ss.SSS", " HH:mm:ss.SSSSSS", " h:mm:ss a", " h:mm a" };

  if (!memchr (self->values->data, ':', self->values->size))
    return reads_as (self, MR_TYPE_DATE, day, &self->guess.style) ? day : NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (times); i++) {
    const char *pattern = mr_arena_printf (self->arena, "%s%s", day, times[i]);

    if (reads_as (self, MR_TYPE_TIMESTAMP, pattern, &self->guess.style))
      return pattern;
  }
  return NULL;
}

static gboolean
guess_date (Sample *self)
{
  /* In each, % is the mark that the first value has. A rival has the month first. */
  static const struct {
    const char *shape, *day, *rival;
  } days[] = {
    { "^\\d{4}\\W\\d\\d\\W\\d\\d\\b", "yyyy%MM%dd", NULL },
    { "^\\d{4}\\W\\d\\d?\\W\\d\\d?\\b", "yyyy%M%d", NULL },
    { "^\\d\\d\\W\\d\\d\\W\\d{4}\\b", "dd%MM%yyyy", "MM%dd%yyyy" },
    { "^\\d\\d?\\W\\d\\d?\\W\\d{4}\\b", "d%M%yyyy", "M%d%yyyy" },
    { "^\\d\\d[./-]\\d\\d[./-]\\d\\d\\b", "dd%MM%yy", "MM%dd%yy" },
    { "^\\d\\d?/\\d\\d?/\\d\\d\\b", "d%M%yy", "M%d%yy" },
    { "^\\d\\d?\\W[a-z]{3}\\W\\d{4}\\b", "d%MMM%yyyy", NULL },
    { "^\\d\\d?\\W[a-z]{3}\\W\\d\\d\\b", "d%MMM%yy", NULL },
    { "^\\d\\d? [a-z]+ \\d{4}\\b", "d MMMM yyyy", NULL },
    { "^[a-z]{3} \\d\\d?, \\d{4}\\b", "MMM d, yyyy", NULL },
    { "^[a-z]+ \\d\\d?, \\d{4}\\b", "MMMM d, yyyy", NULL },
  };
  const char *first = mr_text_to_string (*self->values, self->arena);
  char mark = first[strspn (first, G_CSET_DIGITS)];
  MrType type = strchr (first, ':') ? MR_TYPE_TIMESTAMP : MR_TYPE_DATE;

  if (!strpbrk (first, G_CSET_DIGITS) || !mark)
    return FALSE;
  if (all_match (self, "^\\d{4}-\\d\\d-\\d\\d")
      && (settle (self, MR_TYPE_DATE, NULL) || settle (self, MR_TYPE_TIMESTAMP, NULL)))
    return TRUE;
  for (gsize i = 0; i < G_N_ELEMENTS (days); i++) {
    const char *patterns[] = { days[i].day, days[i].rival };

    if (!all_match (self, days[i].shape))
      continue;
    for (gsize k = 0; k < G_N_ELEMENTS (patterns) && patterns[k]; k++)
      patterns[k] =
          find_pattern (self, g_strdelimit (mr_arena_printf (self->arena, "%s", patterns[k]), "%", mark));
    if (patterns[0] && patterns[1] && mark != '.')
      self->guess.doubt =
          mr_arena_printf (self->arena, "Day and month are ambiguous: the pattern may be %s.", patterns[1]);
    else if ((patterns[0] || patterns[1]) && !strstr (days[i].day, "yyyy"))
      self->guess.doubt = "The year has two digits, so its century and its place are a guess.";
    if (patterns[0] || patterns[1])
      return settle (self, type, patterns[0] ? patterns[0] : patterns[1]);
  }
  return FALSE;
}

static gboolean
guess_type (Sample *self)
{
  if (all_match (self, "^(?:true|false)$"))
    return settle (self, MR_TYPE_BOOLEAN, NULL);
  if (all_match (self, "^(?:19|20)\\d{6}$") && settle (self, MR_TYPE_DATE, "yyyyMMdd")) {
    self->guess.doubt = "These may be numbers that only look like dates.";
    return TRUE;
  }
  return guess_number (self) || guess_date (self);
}

static gboolean
is_text (MrText cell, const char *text)
{
  return text && mr_text_equal (cell, mr_text_of (text));
}

static char *
find_null (const MrText *cells, guint32 count)
{
  static char *const words[] = { "NULL", "null", "N/A", "n/a", "NA", "\\N", "-", "None" };

  for (guint32 i = 0; i < count; i++)
    for (gsize k = 0; k < G_N_ELEMENTS (words); k++)
      if (is_text (mr_text_strip (cells[i], MR_STRIP_BOTH), words[k]))
        return words[k];
  return NULL;
}

MrGuess
mr_guess_column (const char *name, const MrText *cells, guint32 count, const MrCellSyntax *style,
                 gboolean likes_comma, MrArena *arena)
{
  Sample self = { .values = mr_arena_array (arena, MrText, count),
                  .likes_comma = likes_comma,
                  .guess = { mr_field_new (name, MR_TYPE_STRING), .style = *style },
                  .arena = arena };

  if (!style->null_text)
    self.guess.style.null_text = find_null (cells, count);
  for (guint32 i = 0; i < count; i++) {
    MrText value = mr_text_strip (cells[i], MR_STRIP_BOTH);

    if (value.size && !is_text (value, self.guess.style.null_text))
      self.values[self.count++] = value;
  }
  if (self.count && guess_type (&self))
    return self.guess;
  /* In a column of text, such a word may be meant as it is. */
  return (MrGuess){ self.guess.field, *style,
                    self.count || !count ? NULL : "The sample has no value to tell its type by." };
}

gboolean
mr_guess_fits (const MrGuess *guess, MrText cell, MrArena *arena)
{
  MrText *cells = mr_arena_array (arena, MrText, 1);

  *cells = mr_text_copy (cell, arena);
  return reads (guess->field, &guess->style, cells, 1, arena);
}
