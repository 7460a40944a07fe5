/* The routines that write and read dates: those of TalendDate, ParserUtils and FormatterUtils. */
#include "engine/expr/library/cache.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/talend/talend.h"

/* A variant says where the arguments are, and how to spell. */
enum { DATE_FIRST = 1, IN_UTC = 2, IN_ZONE = 4, IN_LOCALE = 8 };

#define LIKE_SIMPLE_FORMAT (MR_DATES_AS_JAVA | MR_DATES_ROLL_OVER | MR_DATES_IGNORE_TAIL)

static const char full_pattern[] = "yyyy-MM-dd HH:mm:ss";

/* Makes each pair of replacements in turn, and compiles the result. */
static gpointer
compile_after (const char *const *pairs, MrText pattern, GError **error)
{
  g_autoptr (GString) text = g_string_new_len (pattern.data, (gssize) pattern.size);

  for (; *pairs; pairs += 2)
    g_string_replace (text, pairs[0], pairs[1], 0);
  return mr_date_pattern_new (text->str, error);
}

static gpointer
compile_for_now (MrText pattern, GError **error)
{
  return compile_after ((const char *const[]){ "CC", "yy", "YY", "yy", "DD", "dd", "hh", "HH", NULL },
                        pattern, error);
}

static gpointer
compile_sql (MrText pattern, GError **error)
{
  /* HH24 hides as a control character while HH is replaced. */
  return compile_after ((const char *const[]){ "Y",  "y",   "RR",   "yy", "MONTH", "MMMM", "MON",  "MMM",
                                               "WW", "w",   "W",    "F",  "AM",    "a",    "A.M.", "a",
                                               "PM", "a",   "P.M.", "a",  "DY",    "E",    "DDD",  "D",
                                               "DD", "d",   "HH24", "\1", "HH",    "hh",   "\1",   "HH",
                                               "MS", "sss", "MI",   "mm", "SS",    "ss",   NULL },
                        pattern, error);
}

static MrCache now_patterns = { MR_CACHE_ENTRIES, compile_for_now, (GDestroyNotify) mr_date_pattern_free };
static MrCache sql_patterns = { MR_CACHE_ENTRIES, compile_sql, (GDestroyNotify) mr_date_pattern_free };

static MrSpelling
spelling_with (MrCall *call, const MrDatePattern *pattern)
{
  return (MrSpelling){ .pattern = pattern, .zone = mr_call_zone (call), .habits = LIKE_SIMPLE_FORMAT };
}

MrSpelling
mr_talend_spelling (MrCall *call, MrText pattern)
{
  return spelling_with (call, mr_call_date_pattern (call, pattern));
}

/* A code names a country if it can, and else a language. What can be neither stands for English. */
static const MrLocale *
locale_of (MrCall *call, MrText code)
{
  for (const MrLocale *locale = mr_locales; locale->tag && code.size == 2; locale++)
    if (strlen (locale->tag) > 3 && g_ascii_strncasecmp (locale->tag + 3, code.data, 2) == 0)
      return locale;
  return code.size == 2 || code.size == 3
             ? mr_call_locale_named (call, mr_call_change_case (call, code, FALSE))
             : NULL;
}

static MrSpelling
spelling_of (MrCall *call)
{
  gint64 how = call->function->variant;
  MrSpelling spelling =
      mr_talend_spelling (call, MR_TEXT_OR (how & DATE_FIRST, mr_text_of (MR_TALEND_PATTERN)));

  spelling.habits |= MR_DATES_BY_PLACE;
  if (how & (IN_UTC | IN_ZONE))
    spelling.zone = how & IN_UTC ? NULL : mr_call_zone_named (call, MR_TEXT (2));
  if (how & IN_LOCALE)
    spelling.locale = locale_of (call, MR_TEXT_OR (2, mr_text_of ("en")));
  return spelling;
}

static MrText
formatted (MrCall *call)
{
  const MrSpelling spelling = spelling_of (call);

  return mr_call_format_date (call, MR_VALUE (!(call->function->variant & DATE_FIRST)), &spelling);
}

MR_FUNCTION (format_by_row, texts, formatted (call))

static void
format (MrCall *call)
{
  guint place = !(call->function->variant & DATE_FIRST), known = call->faults->count;

  if (call->rows.count && !call->args[!place].mask && (call->n_args < 3 || !call->args[2].mask)) {
    call->row = mr_rows_at (call->rows, 0);

    const MrSpelling spelling = spelling_of (call);
    if (call->faults->count == known) {
      mr_call_format_dates (call, place, &spelling);
      return;
    }
  }
  format_by_row (call);
}

static gint64
parsed (MrCall *call)
{
  MrSpelling spelling = spelling_of (call);

  if (!(call->function->variant & IN_LOCALE) && !MR_FLAG_OR (2, TRUE))
    spelling.habits &= ~MR_DATES_ROLL_OVER;
  return mr_call_parse_date (call, MR_TEXT (1), &spelling, "RuntimeException", "java.text.ParseException: ");
}

MrValue
mr_talend_parse_field (MrCall *call, MrText pattern, gboolean is_lenient)
{
  MrSpelling spelling = mr_talend_spelling (call, pattern);

  if (mr_text_trim (MR_TEXT_OR (0, mr_text_empty)).size == 0)
    return MR_NULL;
  spelling.habits = is_lenient ? MR_DATES_LENIENT : MR_DATES_CHECKED;
  return mr_whole_value (MR_TYPE_TIMESTAMP, mr_call_parse_date (call, mr_text_trim (MR_TEXT (0)), &spelling,
                                                                "RuntimeException", ""));
}

/* The text that the date in argument 0 is written as, or NULL data if it is no date. */
static MrText
written_again (MrCall *call, const MrSpelling *spelling)
{
  gint64 timestamp;

  if (MR_IS_NULL (0) || mr_datetime_parse (MR_TYPE_TIMESTAMP, MR_TEXT (0), spelling, call->arena, &timestamp))
    return (MrText){ 0 };
  return mr_datetime_format (MR_TYPE_TIMESTAMP, timestamp, spelling, call->arena);
}

static gboolean
is_a_date (MrCall *call)
{
  MrSpelling spelling = mr_talend_spelling (call, MR_TEXT_OR (1, mr_text_of (full_pattern)));

  if (call->n_args > 2) {
    spelling.habits &= ~MR_DATES_ROLL_OVER;
    spelling.zone = MR_FLAG (2) ? NULL : spelling.zone;
  }

  MrText again = written_again (call, &spelling);
  return again.data
         && (call->n_args > 2 ? mr_utf16_length (again) == mr_utf16_length (MR_TEXT (0))
                              : mr_compare_ignoring_case (again, MR_TEXT (0)) == 0);
}

static gboolean
is_strictly_a_date (MrCall *call)
{
  if (MR_IS_NULL (0))
    return FALSE;
  if (MR_TEXT_OR (1, mr_text_empty).size == 0)
    return mr_call_fail (call, "Date format is not defined");

  MrText again = written_again (
      call, &(MrSpelling){ .pattern = mr_call_time_pattern (call, MR_TEXT (1)), .habits = MR_DATES_AS_JAVA });
  return again.data && mr_text_equal (again, MR_TEXT (0));
}

static MrText
now_as_text (MrCall *call)
{
  const MrSpelling spelling =
      spelling_with (call, mr_cache_get (&now_patterns, call, MR_TEXT_OR (0, mr_text_of (full_pattern))));

  return mr_datetime_format (MR_TYPE_TIMESTAMP, mr_call_now (), &spelling, call->arena);
}

static MrText
with_offset (MrCall *call)
{
  const MrSpelling spelling = mr_talend_spelling (call, mr_text_of ("yyyy-MM-dd HH:mm:ss.SSSXXX"));

  return mr_call_replace (call, mr_call_format_date (call, MR_VALUE (0), &spelling), mr_call_text (call, "Z"),
                          mr_text_of ("+00:00"));
}

static gboolean
means_millis (MrText format)
{
  return mr_text_equal (format, mr_text_of ("J"));
}

static gint64
from_sql (MrCall *call, MrText text, MrText format)
{
  if (means_millis (format))
    return mr_call_from_millis (call, mr_call_parse (call, MR_TYPE_LONG, text).integer);

  const MrSpelling spelling = format.size ? spelling_with (call, mr_cache_get (&sql_patterns, call, format))
                                          : mr_talend_spelling (call, mr_text_of ("MM/dd/yyyy HH:mm:ss.SSS"));
  return mr_call_parse_date (call, text, &spelling, NULL, "");
}

static MrText
to_sql (MrCall *call, MrText format)
{
  if (means_millis (format))
    return mr_call_to_string (call, mr_whole_value (MR_TYPE_LONG, mr_floor_divide (MR_INT (0), 1000)));

  const MrSpelling spelling = spelling_with (
      call, mr_cache_get (&sql_patterns, call, format.size ? format : mr_text_of ("MM/DD/YYYY HH24:MI:SS")));
  return mr_call_format_date (call, MR_VALUE (0), &spelling);
}

MR_FUNCTION (parse, ints, parsed (call))
MR_VALUE_FUNCTION (parse_field, mr_talend_parse_field (call, MR_TEXT_OR (1, mr_text_of (MR_TALEND_PATTERN)),
                                                       MR_FLAG_OR (2, TRUE)))
MR_FUNCTION (is_date, flags, is_a_date (call))
MR_FUNCTION (is_date_strictly, flags, is_strictly_a_date (call))
MR_FUNCTION (get_date, texts, now_as_text (call))
MR_FUNCTION (format_with_offset, texts, with_offset (call))
MR_VALUE_FUNCTION (to_date, MR_TEXT_OR (0, mr_text_empty).size
                                ? mr_whole_value (MR_TYPE_TIMESTAMP,
                                                  from_sql (call, MR_TEXT (0), MR_TEXT_OR (1, mr_text_empty)))
                                : MR_NULL)
MR_FUNCTION (to_char, texts, to_sql (call, MR_TEXT_OR (1, mr_text_empty)))

const MrFunction mr_talend_date_text_functions[] = {
  { "static String TalendDate.formatDate(String pattern, Date date)", .run = format, .pattern = 1,
    .help =
        "As text, in the job's zone or another, or with the names of a country or language such as `FR`." },
  { "static String TalendDate.formatDateInUTC(String pattern, Date date)", .run = format, .variant = IN_UTC,
    .pattern = 1 },
  { "static String TalendDate.formatDateInTimeZone(String pattern, Date date, String zone)", .run = format,
    .variant = IN_ZONE },
  { "static String TalendDate.formatDateLocale(String pattern, Date date, String? code)", .run = format,
    .variant = IN_LOCALE },
  { "static String TalendDate.formatDatetimeoffset(Date date)", .run = format_with_offset,
    .help = "As in `2024-03-05 10:15:30.000+01:00`." },
  { "static Date TalendDate.parseDate(String pattern, String text)", .run = parse,
    .help = "Reads as Java does. What follows the date is ignored, and unless told otherwise 31 February is "
            "in March." },
  { "static Date TalendDate.parseDate(String pattern, String text, boolean lenient)", .run = parse },
  { "static Date TalendDate.parseDateInUTC(String pattern, String text)", .run = parse, .variant = IN_UTC },
  { "static Date TalendDate.parseDateInUTC(String pattern, String text, boolean lenient)", .run = parse,
    .variant = IN_UTC },
  { "static Date TalendDate.parseDateLocale(String pattern, String text, String? code)", .run = parse,
    .variant = IN_LOCALE },
  { "static boolean TalendDate.isDate(String? text, String? pattern)", .run = is_date,
    .help = "Whether reading it and writing it again gives the same." },
  { "static boolean TalendDate.isDate(String? text, String? pattern, boolean inUTC)", .run = is_date },
  { "static boolean TalendDate.isDateStrict(String? text, String? pattern)", .run = is_date_strictly },
  { "static String TalendDate.getDate(String? pattern)", .run = get_date, .effects = MR_EXPR_READS_STATE,
    .help = "Now, as text. `CCYY` is the year, `DD` the day and `hh` the hour of 24." },
  { "static Date TalendDate.TO_DATE(String? text)", .run = to_date,
    .help = "From and to text, by a format in SQL's manner such as `YYYY-MM-DD HH24:MI:SS`." },
  { "static Date TalendDate.TO_DATE(String? text, String? format)", .run = to_date },
  { "static String TalendDate.TO_CHAR(Date? date, String? format)", .run = to_char,
    .flags = MR_FUNCTION_KEEPS_NULL },
  { "static Date ParserUtils.parseTo_Date(String? text, String? pattern)", .run = parse_field,
    .help = "Reads all of the trimmed text, by default as `dd-MM-yyyy`. Blank text is null." },
  { "static Date ParserUtils.parseTo_Date(String? text, String? pattern, boolean lenient)",
    .run = parse_field },
  { "static String FormatterUtils.format_Date(Date? date, String? pattern)", .run = format,
    .variant = DATE_FIRST, .flags = MR_FUNCTION_KEEPS_NULL,
    .help = "As `formatDate` and its kin, but null gives null." },
  { "static String FormatterUtils.format(Date? date, String? pattern)", .run = format, .variant = DATE_FIRST,
    .flags = MR_FUNCTION_KEEPS_NULL },
  { "static String FormatterUtils.format_DateInUTC(Date? date, String? pattern)", .run = format,
    .variant = DATE_FIRST | IN_UTC, .flags = MR_FUNCTION_KEEPS_NULL },
  { "static String FormatterUtils.format_DateInTimeZone(Date? date, String? pattern, String zone)",
    .run = format, .variant = DATE_FIRST | IN_ZONE, .flags = MR_FUNCTION_KEEPS_NULL },
  { "static String FormatterUtils.format_Date_Locale(Date? date, String? pattern, String? code)",
    .run = format, .variant = DATE_FIRST | IN_LOCALE, .flags = MR_FUNCTION_KEEPS_NULL },
  { 0 },
};
