/* Reads dates and timestamps: first the text into fields, by a pattern or by its own shape, and then the
 * fields into a value. Nothing is rolled over, guessed or dropped. */
#include "engine/data/date-pattern.h"

enum { NONE = G_MININT32 };

typedef struct {
  const char *at, *end;
  MrCivil civil;      /* month and day may be NONE */
  gint32 day_of_year; /* or NONE, like the three below */
  gint32 weekday;
  gint32 afternoon;
  gint32 offset;
  gint32 hour, minute, second, micro;
  gint32 finer; /* the digits past the microseconds */
  gboolean has_hour;
  gboolean half_day; /* the hour is on a clock of twelve */
  MrText zone_label;
} Reader;

static gboolean
take (Reader *r, char wanted)
{
  return mr_take_char (&r->at, r->end, wanted);
}

static gboolean
take_any (Reader *r, const char *wanted)
{
  return r->at < r->end && *r->at && strchr (wanted, *r->at) && take (r, *r->at);
}

static gboolean
take_word (Reader *r, const char *word, gsize size)
{
  if ((gsize) (r->end - r->at) < size || g_ascii_strncasecmp (r->at, word, size) != 0)
    return FALSE;
  r->at += size;
  return TRUE;
}

/* One of `names`, whole or by its first three letters. Sets `*number` to `first` plus its place. */
static gboolean
take_name (Reader *r, const char *const *names, gint32 first, gint32 *number)
{
  for (gint32 i = 0; names[i]; i++)
    if (take_word (r, names[i], strlen (names[i])) || take_word (r, names[i], strnlen (names[i], 3))) {
      *number = first + i;
      return TRUE;
    }
  return FALSE;
}

static gboolean
take_half_day (Reader *r)
{
  return take_name (r, (const char *const[]){ "AM", "PM", NULL }, 0, &r->afternoon);
}

static guint
digits_ahead (const Reader *r)
{
  guint count = 0;

  while (r->at + count < r->end && (guint8) (r->at[count] - '0') <= 9)
    count++;
  return count;
}

static inline gboolean
take_number (Reader *r, guint least, guint most, gint32 *number)
{
  guint count = 0;

  for (*number = 0; count < most && r->at < r->end && (guint8) (*r->at - '0') <= 9; count++)
    *number = MIN (*number, 9999999) * 10 + (*r->at++ - '0');
  return count >= least;
}

/* `count` digits of a second. */
static gboolean
take_fraction (Reader *r, guint count)
{
  guint kept = MIN (count, 6);

  if (!count || !take_number (r, kept, kept, &r->micro))
    return FALSE;
  r->micro *= (gint32) mr_powers_of_ten[6 - kept];
  return take_number (r, count - kept, count - kept, &r->finer);
}

/* Z, UTC, +01, +0100, +01:00, GMT+01:00, or letters that the job's zone may know. */
static gboolean
take_zone (Reader *r)
{
  gboolean named = take_word (r, "UTC", 3) || take_word (r, "GMT", 3) || take (r, 'Z');
  gboolean behind = take (r, '-');
  gint32 hours, minutes = 0, seconds = 0;

  if (!behind && !take (r, '+')) {
    if (named) {
      r->offset = 0;
      return TRUE;
    }
    for (r->zone_label.data = r->at; r->at < r->end && g_ascii_isupper (*r->at); r->at++)
      r->zone_label.size++;
    return r->zone_label.size > 0;
  }
  if (!take_number (r, 2, 2, &hours)
      || ((take (r, ':') || digits_ahead (r)) && !take_number (r, 2, 2, &minutes))
      || (take (r, ':') && !take_number (r, 2, 2, &seconds)))
    return FALSE;
  r->offset = (behind ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds);
  return hours < 24 && minutes < 60 && seconds < 60;
}

/* A number that touches another has as many digits as its letters. A year never has fewer than four, but for
 * the two of yy. */
static gboolean
take_year (Reader *r, const MrDatePattern *pattern, guint count, gboolean touches)
{
  guint digits = count > 2                                       ? MAX (count, 4)
                 : touches || (pattern->is_modern && count == 2) ? 2
                                                                 : digits_ahead (r);

  if ((digits < 4 && digits != 2) || !take_number (r, digits, digits, &r->civil.year))
    return FALSE;
  if (digits == 2)
    r->civil.year = pattern->first_year + (gint32) mr_floor_modulo (r->civil.year - pattern->first_year, 100);
  return TRUE;
}

static gboolean
take_hour (Reader *r, char letter, gint32 hour)
{
  gint32 first = letter == 'k' || letter == 'h', hours = letter == 'H' || letter == 'k' ? 24 : 12;

  r->has_hour = TRUE;
  r->half_day = hours == 12;
  r->hour = hour % hours;
  return hour >= first && hour < first + hours;
}

static gboolean
take_numeric_item (Reader *r, const MrDatePattern *pattern, MrDateItem item, gboolean touches)
{
  guint usual = item.letter == 'D' || item.letter == 'S' ? 3 : 2;
  gint32 number;

  if (item.letter == 'y')
    return take_year (r, pattern, item.count, touches);
  if (item.letter == 'S' && (item.count > 3 || pattern->is_modern))
    return take_fraction (r, item.count);
  /* Under SSS, .5 could be 5 or 500 milliseconds. */
  if (!take_number (r, touches || item.letter == 'S' ? item.count : 1,
                    touches ? item.count : MAX (item.count, usual), &number))
    return FALSE;
  switch (item.letter) {
  case 'M':
  case 'L':
    r->civil.month = number;
    return TRUE;
  case 'd':
    r->civil.day = number;
    return TRUE;
  case 'D':
    r->day_of_year = number;
    return TRUE;
  case 'u':
    r->weekday = number % 7;
    return number >= 1 && number <= 7;
  case 'm':
    r->minute = number;
    return TRUE;
  case 's':
    r->second = number;
    return TRUE;
  case 'S':
    r->micro = number * 1000;
    return TRUE;
  default:
    return take_hour (r, item.letter, number);
  }
}

static gboolean
take_item (Reader *r, const MrDatePattern *pattern, guint i)
{
  const MrDateItem *item = &pattern->items[i];

  if (!item->letter)
    return take (r, item->literal);
  if (mr_date_item_is_number (*item))
    return take_numeric_item (r, pattern, *item,
                              (i > 0 && mr_date_item_is_number (item[-1]))
                                  || (i + 1 < pattern->n_items && mr_date_item_is_number (item[1])));
  switch (item->letter) {
  case 'G':
    return take_word (r, "AD", 2);
  case 'E':
    return take_name (r, mr_weekday_names, 0, &r->weekday);
  case 'a':
    return take_half_day (r);
  case 'M':
  case 'L':
    return take_name (r, mr_month_names, 1, &r->civil.month);
  default:
    return take_zone (r);
  }
}

static gboolean
take_pattern (Reader *r, const MrDatePattern *pattern)
{
  for (guint i = 0; i < pattern->n_items; i++)
    if (!take_item (r, pattern, i))
      return FALSE;
  return TRUE;
}

static void
skip_separators (Reader *r)
{
  while (take_any (r, " -/.,"))
    ;
}

static gboolean
take_month_name (Reader *r)
{
  skip_separators (r);
  if (!take_name (r, mr_month_names, 1, &r->civil.month))
    return FALSE;
  skip_separators (r);
  return TRUE;
}

/* 2024-03-05, 2024/3/5, 20240305, 2024-Mar-05 */
static gboolean
take_year_first (Reader *r, gboolean compact)
{
  MrCivil *civil = &r->civil;

  take_number (r, 4, 4, &civil->year);
  if (compact)
    return take_number (r, 2, 2, &civil->month) && take_number (r, 2, 2, &civil->day);
  if (!take_any (r, "-/. "))
    return FALSE;

  char separator = r->at[-1];
  return (take_number (r, 1, 2, &civil->month) ? take (r, separator) : take_month_name (r))
         && take_number (r, 1, 2, &civil->day);
}

/* A date that starts with its year or has its month in letters. */
static gboolean
take_any_date (Reader *r)
{
  guint digits = digits_ahead (r);

  if (digits >= 4)
    return take_year_first (r, digits > 4);
  if (take_name (r, mr_weekday_names, 0, &r->weekday))
    skip_separators (r);

  gboolean day_first = take_number (r, 1, 2, &r->civil.day);
  if (!take_month_name (r)
      || (!day_first && !(take_number (r, 1, 2, &r->civil.day) && take_any (r, " -/.,"))))
    return FALSE;
  skip_separators (r);
  return take_number (r, 4, 4, &r->civil.year);
}

/* T10:15, 10:15:30.25, 3:05 PM, T101530, and Db2's -10.15.30.000000; then perhaps a zone. */
static gboolean
take_any_time (Reader *r)
{
  gboolean dotted = take (r, '-');
  char separator = dotted ? '.' : ':';

  if (!dotted && !take_any (r, "Tt "))
    return FALSE;

  gboolean compact = digits_ahead (r) >= 4;
  r->has_hour = TRUE;
  if (!take_number (r, 1, 2, &r->hour) || (compact ? dotted : !take (r, separator))
      || !take_number (r, 2, 2, &r->minute))
    return FALSE;
  if (compact ? digits_ahead (r) > 0 : take (r, separator))
    if (!take_number (r, 2, 2, &r->second) || (take_any (r, ".,") && !take_fraction (r, digits_ahead (r))))
      return FALSE;
  if (r->at == r->end)
    return TRUE;
  take (r, ' ');
  if (take_half_day (r) && !take_hour (r, 'h', r->hour))
    return FALSE;
  take (r, ' ');
  return r->at == r->end || take_zone (r);
}

static const char *
resolve_day (Reader *r, gint64 *days)
{
  MrCivil civil = { r->civil.year, r->civil.month == NONE ? 1 : r->civil.month,
                    r->civil.day == NONE ? 1 : r->civil.day };

  if (!mr_civil_is_valid (civil))
    return "there is no such day";
  *days = mr_civil_to_days (civil);
  if (r->day_of_year != NONE) {
    *days = mr_civil_to_days ((MrCivil){ civil.year, 1, r->day_of_year });

    MrCivil found = mr_civil_from_days (*days);
    if (found.year != civil.year)
      return "there is no such day";
    if ((r->civil.month != NONE && found.month != civil.month)
        || (r->civil.day != NONE && found.day != civil.day))
      return "D is the day of the year; the day of the month is d";
  }
  return r->weekday == NONE || r->weekday == mr_weekday (*days) ? NULL : "it is on another day of the week";
}

/* Finds the offset that the zone's abbreviation stands for about that time. */
static gboolean
resolve_label (Reader *r, gint64 local_seconds, GTimeZone *zone)
{
  for (GTimeType type = G_TIME_TYPE_STANDARD; zone && type <= G_TIME_TYPE_DAYLIGHT; type++) {
    gint interval = g_time_zone_find_interval (zone, type, local_seconds);

    if (interval >= 0
        && mr_text_equal (r->zone_label, mr_text_of (g_time_zone_get_abbreviation (zone, interval)))) {
      r->offset = g_time_zone_get_offset (zone, interval);
      return TRUE;
    }
  }
  return FALSE;
}

static const char *
resolve (Reader *r, MrType type, GTimeZone *zone, gint64 *result)
{
  gint64 days;
  const char *why = resolve_day (r, &days);

  if (why)
    return why;
  if (r->afternoon == TRUE && (r->half_day || !r->has_hour))
    r->hour += 12;
  if (r->hour > 23 || r->minute > 59 || r->second > 59 || r->micro >= G_USEC_PER_SEC
      || (r->afternoon != NONE && r->afternoon != (r->hour >= 12)))
    return "there is no such time";
  if (r->finer)
    return "it is finer than a microsecond";

  gint32 second = r->hour * 3600 + r->minute * 60 + r->second;
  if (type == MR_TYPE_DATE) {
    *result = days;
    return second || r->micro ? "it has a time of day, which needs the type timestamp" : NULL;
  }
  if (r->zone_label.size && !resolve_label (r, days * MR_SECONDS_PER_DAY + second, zone))
    return "its time zone is not the job's, and not an offset such as +01:00";
  if (r->offset != NONE)
    mr_timestamp_at (days, second - r->offset, NULL, result);
  else if (!mr_timestamp_at (days, second, zone, result) && r->has_hour)
    return "the clocks of the job's time zone skip that time";
  *result += r->micro;
  return NULL;
}

/* Why text that has none of the known shapes was refused. */
static const char *
explain_shape (Reader r)
{
  gint32 first, second;
  guint digits = digits_ahead (&r);

  if (r.at + digits == r.end && (digits == 10 || digits == 13))
    return "set a pattern, such as yyyyMMddHH. If it counts seconds or milliseconds since 1970, read it as "
           "a long, "
           "and convert it with new Date(milliseconds)";
  if (take_number (&r, 1, 2, &first) && take_any (&r, "-/.") && take_number (&r, 1, 2, &second)
      && take_any (&r, "-/."))
    return "with the day or the month first it needs a pattern, such as dd/MM/yyyy or MM/dd/yyyy";
  return "write it as in 2024-03-05 or 2024-03-05T10:15:30, or set a pattern";
}

/* The pair at a place of the stencil, or 0 if it has none. Other bytes than digits give a number too. */
static inline gint32
pair_at (const MrDateStencil *stencil, MrText text, MrDatePair pair)
{
  const char *at = text.data + stencil->places[pair];

  return stencil->places[pair] == stencil->size ? 0 : (at[0] & 15) * 10 + (at[1] & 15);
}

/* The quick way for text that is just what the stencil would write. Anything else, right or wrong, is left to
 * the careful one. */
static gboolean
read_stencil (const MrDateStencil *stencil, MrType type, MrText text, GTimeZone *zone, gint64 *result)
{
  char again[sizeof stencil->text + 2];

  if (text.size != stencil->size || stencil->places[MR_PAIR_CENTURY] == stencil->size)
    return FALSE;

  MrCivil civil = { pair_at (stencil, text, MR_PAIR_CENTURY) * 100 + pair_at (stencil, text, MR_PAIR_YEAR),
                    pair_at (stencil, text, MR_PAIR_MONTH), pair_at (stencil, text, MR_PAIR_DAY) };
  gint32 second = pair_at (stencil, text, MR_PAIR_HOUR) * 3600 + pair_at (stencil, text, MR_PAIR_MINUTE) * 60
                  + pair_at (stencil, text, MR_PAIR_SECOND);
  if (!mr_civil_is_valid (civil) || second >= (type == MR_TYPE_DATE ? 1 : MR_SECONDS_PER_DAY))
    return FALSE;
  mr_put_stencil (again, stencil, civil, second);

  guint8 differs = 0;
  for (gsize i = 0; i < text.size; i++)
    differs |= again[i] ^ text.data[i];
  *result = mr_civil_to_days (civil);
  return !differs && (type == MR_TYPE_DATE || mr_timestamp_at (*result, second, zone, result));
}

static Reader
reader_of (MrText text)
{
  return (Reader){ .at = text.data,
                   .end = text.data + text.size,
                   .civil = { 1970, NONE, NONE },
                   .day_of_year = NONE,
                   .weekday = NONE,
                   .afternoon = NONE,
                   .offset = NONE };
}

static gboolean
take_all (Reader *r, const MrDatePattern *pattern)
{
  return (pattern ? take_pattern (r, pattern) : take_any_date (r) && (r->at == r->end || take_any_time (r)))
         && r->at == r->end;
}

gboolean
mr_datetime_offset_in (MrText text, const MrDatePattern *pattern, gint32 *offset)
{
  Reader r = reader_of (text);

  if (!take_all (&r, pattern) || r.offset == NONE)
    return FALSE;
  *offset = r.offset;
  return TRUE;
}

static const char *
parse_strictly (MrType type, MrText text, const MrSpelling *spelling, gint64 *result)
{
  Reader r = reader_of (text);

  if (take_all (&r, spelling->pattern))
    return resolve (&r, type, spelling->zone, result);
  return spelling->pattern ? mr_date_misfit : explain_shape (reader_of (text));
}

static const char *
parse_carefully (MrType type, MrText text, const MrSpelling *spelling, MrArena *arena, gint64 *result)
{
  const MrDatePattern *pattern = spelling->pattern;

  if (pattern && pattern->unreadable && !spelling->habits)
    return mr_arena_printf (arena, "the pattern \"%s\" cannot read dates: %s", pattern->source,
                            pattern->unreadable);

  const char *why = pattern && spelling->habits ? mr_datetime_parse_as_java (type, text, spelling, result)
                                                : parse_strictly (type, text, spelling, result);
  if (pattern && why == mr_date_misfit)
    why = mr_arena_printf (arena, "%s \"%s\"", why, pattern->source);
  return why ? mr_arena_printf (arena, "%s is not a %s: %s", mr_text_show (text, arena), mr_type_name (type),
                                why)
             : NULL;
}

const char *
mr_datetime_parse (MrType type, MrText text, const MrSpelling *spelling, MrArena *arena, gint64 *result)
{
  const MrDateStencil *stencil = spelling->pattern               ? &spelling->pattern->stencil
                                 : text.size == mr_iso_date.size ? &mr_iso_date
                                                                 : &mr_iso_timestamp;

  return read_stencil (stencil, type, text, spelling->zone, result)
             ? NULL
             : parse_carefully (type, text, spelling, arena, result);
}
