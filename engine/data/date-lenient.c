/* Reads dates as Java's SimpleDateFormat does: each item of the pattern sets a field of a calendar, which
 * then works out the moment. A number has any length unless another follows it at once. */
#include "engine/data/calendar-fields.h"
#include "engine/data/date-pattern.h"

typedef struct {
  const char *at, *end;
  const MrDatePattern *pattern;
  const MrLanguage *language;
  MrCalendar calendar;
  gboolean by_week;      /* the year is that of the week, as the last of y and Y said */
  gboolean at_year_turn; /* two digits named the year in which the hundred that they can mean begins */
} Reader;

static gboolean
take (Reader *r, char wanted)
{
  return mr_take_char (&r->at, r->end, wanted);
}

static gboolean
take_digits (Reader *r, const char *end, gint32 *number)
{
  const char *start = r->at;
  gint64 value = 0;

  for (; r->at < end && g_ascii_isdigit (*r->at) && value <= G_MAXINT32; r->at++)
    value = value * 10 + (*r->at - '0');
  *number = (gint32) value;
  return r->at > start && value <= G_MAXINT32;
}

static gboolean
take_number (Reader *r, const char *end, gint32 *number)
{
  gboolean negative = r->at < end && take (r, '-');

  if (!take_digits (r, end, number))
    return FALSE;
  *number = negative ? -*number : *number;
  return TRUE;
}

/* The bytes that spell `name` in any case, or 0. */
static gsize
size_of_name (const Reader *r, const char *name)
{
  const char *at = r->at;

  for (; *name; name = g_utf8_next_char (name), at = g_utf8_next_char (at))
    if (at >= r->end
        || ((*at | *name) & 0x80 ? g_unichar_tolower (g_utf8_get_char_validated (at, r->end - at))
                                       != g_unichar_tolower (g_utf8_get_char (name))
                                 : g_ascii_tolower (*at) != g_ascii_tolower (*name)))
      return 0;
  return at - r->at;
}

/* The longest of the names that is next. The field gets `first` plus its place in its list. */
static gboolean
take_name (Reader *r, const char *const *names, const char *const *short_names, MrCalendarField field,
           gint32 first)
{
  gsize longest = 0;

  for (gint32 i = 0; names[i]; i++) {
    gsize size = size_of_name (r, names[i]);

    if ((size = size ? size : size_of_name (r, short_names[i])) > longest) {
      longest = size;
      mr_calendar_set (&r->calendar, field, first + i);
    }
  }
  r->at += longest;
  return longest > 0;
}

static gboolean
take_pair (Reader *r, gint32 *number)
{
  const char *start = r->at;

  return take_digits (r, MIN (start + 2, r->end), number) && r->at == start + 2;
}

/* What follows the sign, as under X, XX or XXX. With a style of 0, as in GMT+1:00. */
static gboolean
take_offset (Reader *r, guint style, gint32 *offset)
{
  gint32 sign = r->at[-1] == '-' ? -1 : 1, hours, minutes = 0;

  if (!(style ? take_pair (r, &hours) : take_digits (r, MIN (r->at + 2, r->end), &hours))
      || (style != 1 && !((style == 2 || take (r, ':')) && take_pair (r, &minutes))))
    return FALSE;
  *offset = sign * (hours * 3600 + minutes * 60);
  return hours < 24 && minutes < 60;
}

static gboolean
take_zone (Reader *r, MrDateItem item, gint32 *offset)
{
  *offset = 0;
  if (take (r, '+') || take (r, '-'))
    return take_offset (r, item.letter == 'X' ? item.count : 2, offset);
  if (item.letter == 'X')
    return take (r, 'Z');

  gsize size = size_of_name (r, "GMT");
  r->at += size;
  if (size)
    return !(take (r, '+') || take (r, '-')) || take_offset (r, 0, offset);
  size = mr_zone_read_name ((MrText){ r->at, r->end - r->at }, r->calendar.zone, r->pattern->now, offset);
  r->at += size;
  return size > 0;
}

static gboolean
take_word (Reader *r, MrDateItem item)
{
  const MrLanguage *language = r->language;
  gint32 offset;

  switch (item.letter) {
  case 'G':
    return take_name (r, language->eras, language->eras, MR_CALENDAR_ERA, 0);
  case 'E':
    return take_name (r, language->weekdays, language->short_weekdays, MR_CALENDAR_DAY_OF_WEEK, 1);
  case 'a':
    return take_name (r, language->half_days, language->half_days, MR_CALENDAR_AM_PM, 0);
  case 'M':
  case 'L':
    return take_name (r, language->months, language->short_months, MR_CALENDAR_MONTH, 0);
  default:
    if (!take_zone (r, item, &offset))
      return FALSE;
    mr_calendar_set (&r->calendar, MR_CALENDAR_ZONE_OFFSET, offset * 1000);
    mr_calendar_set (&r->calendar, MR_CALENDAR_DST_OFFSET, 0);
    return TRUE;
  }
}

static gboolean
take_numeric (Reader *r, MrDateItem item, const char *end)
{
  const char *start = r->at;
  gint32 number, first_year = r->pattern->first_year, hours = item.letter == 'k' ? 24 : 12;

  if (!take_number (r, end, &number))
    return FALSE;
  switch (item.letter) {
  case 'y':
  case 'Y':
    r->by_week = item.letter == 'Y';
    if (item.count <= 2 && r->at == start + 2 && *start != '-') {
      number = first_year + (gint32) mr_floor_modulo (number - first_year, 100);
      r->at_year_turn = number == first_year;
    }
    break;
  case 'M':
  case 'L':
    number--;
    break;
  case 'u':
    number = number >= 1 && number <= 7 ? number % 7 + 1 : number;
    break;
  case 'k':
  case 'h':
    if (r->calendar.strict && (number < 1 || number > hours))
      return FALSE;
    number = number == hours ? 0 : number;
    break;
  default:
    break;
  }
  mr_calendar_set (&r->calendar, mr_date_item_field (item), number);
  return TRUE;
}

static gboolean
take_item (Reader *r, guint i)
{
  const MrDateItem *item = &r->pattern->items[i];
  const char *start = r->at;

  if (!item->letter)
    return take (r, item->literal);
  while (take (r, ' ') || take (r, '\t'))
    continue;
  if (!mr_date_item_is_number (*item))
    return take_word (r, *item);
  if (i + 1 == r->pattern->n_items || !mr_date_item_is_number (item[1]))
    return take_numeric (r, *item, r->end);
  return r->end - start >= item->count && take_numeric (r, *item, start + item->count);
}

/* Each number is where the pattern has it, and nothing else is looked at. */
static gboolean
take_by_place (Reader *r)
{
  const char *place = r->at;

  if (r->end - place < r->pattern->stencil.size)
    return FALSE;
  for (guint i = 0; i < r->pattern->n_items; i++) {
    MrDateItem item = r->pattern->items[i];

    r->at = place;
    place += MAX (item.count, 1);
    if (item.letter && ((take (r, '+') && *r->at == '-') || !take_numeric (r, item, place) || r->at != place))
      return FALSE;
  }
  r->at = r->end;
  return TRUE;
}

/* Under Y, only the week and the weekday count, and whatever names the month or its day is overwritten. */
static gboolean
apply_week_year (MrCalendar *calendar)
{
  const gint32 *fields = calendar->fields;
  gint32 year = fields[MR_CALENDAR_YEAR];
  gint64 week = calendar->turns[MR_CALENDAR_WEEK_OF_YEAR] ? fields[MR_CALENDAR_WEEK_OF_YEAR] : 1;
  gint64 weekday = calendar->turns[MR_CALENDAR_DAY_OF_WEEK] ? (gint64) fields[MR_CALENDAR_DAY_OF_WEEK] - 1
                                                            : calendar->week.first_day;

  if (ABS (year) > MR_MOST_YEAR || ABS (week) > MR_MOST_YEAR)
    return FALSE;

  gint64 days = mr_first_week (mr_new_year (year), calendar->week)
                + 7 * (week - 1 + mr_floor_divide (weekday, 7))
                + mr_floor_modulo (weekday - calendar->week.first_day, 7);
  MrCivil civil = mr_civil_from_days (days);
  mr_calendar_set (calendar, MR_CALENDAR_ERA, civil.year > 0);
  mr_calendar_set (calendar, MR_CALENDAR_YEAR, civil.year > 0 ? civil.year : 1 - civil.year);
  mr_calendar_set (calendar, MR_CALENDAR_MONTH, civil.month - 1);
  mr_calendar_set (calendar, MR_CALENDAR_DAY_OF_MONTH, civil.day);
  return !calendar->strict || mr_week_year (days, calendar->week) == year;
}

static gboolean
resolve (const Reader *r, gint32 more_years, gint64 *timestamp)
{
  MrCalendar calendar = r->calendar;

  calendar.fields[MR_CALENDAR_YEAR] += more_years;
  if ((r->by_week && !apply_week_year (&calendar)) || !mr_calendar_settle (&calendar))
    return FALSE;
  *timestamp = calendar.timestamp;
  return TRUE;
}

static gboolean
is_before_first_moment (const Reader *r, gint64 timestamp)
{
  gint64 first = r->pattern->now * G_USEC_PER_SEC;

  mr_timestamp_add (&first, r->calendar.zone, (MrTimeStep){ .months = 12 }, -MR_YEARS_BACK);
  return timestamp < first;
}

static gboolean
take_all (Reader *r, MrDateHabits habits)
{
  static const char zeros[] = "000Z";
  const char *source = r->pattern->source;
  guint n_items = r->pattern->n_items;

  if (habits & MR_DATES_BY_PLACE
      && (strcmp (source, "yyyy-MM-dd") == 0 || strcmp (source, "yyyy-MM-dd HH:mm:ss") == 0))
    return take_by_place (r);
  /* The seconds would swallow the zeros. */
  if (habits & MR_DATES_BY_PLACE && strcmp (source, "yyyy-MM-dd'T'HH:mm:ss'000Z'") == 0) {
    if ((gsize) (r->end - r->at) < strlen (zeros)
        || memcmp (r->end -= strlen (zeros), zeros, strlen (zeros)) != 0)
      return FALSE;
    n_items -= strlen (zeros);
  }
  for (guint i = 0; i < n_items; i++)
    if (!take_item (r, i))
      return FALSE;
  return TRUE;
}

const char *
mr_datetime_parse_as_java (MrType type, MrText text, const MrSpelling *spelling, gint64 *result)
{
  const MrLocale *locale = mr_locale_or_default (spelling->locale);
  MrDateHabits habits = spelling->habits;
  Reader r = { .at = text.data,
               .end = text.data + text.size,
               .pattern = spelling->pattern,
               .language = locale->language,
               .calendar = mr_calendar_blank (type == MR_TYPE_DATE ? NULL : spelling->zone, locale->week) };

  r.calendar.strict = !(habits & MR_DATES_ROLL_OVER);
  while (habits & MR_DATES_TRIMMED && r.at < r.end && (guint8) r.at[0] <= ' ')
    r.at++;
  while (habits & MR_DATES_TRIMMED && r.at < r.end && (guint8) r.end[-1] <= ' ')
    r.end--;
  if (!take_all (&r, habits) || (r.at < r.end && !(habits & MR_DATES_IGNORE_TAIL)))
    return mr_date_misfit;
  if (!resolve (&r, 0, result)
      || (r.at_year_turn && is_before_first_moment (&r, *result) && !resolve (&r, 100, result)))
    return "there is no such day or time";
  if (type == MR_TYPE_DATE)
    *result = mr_local_time (*result, NULL).days;
  return NULL;
}
