/* Values to and from text, and the limits of a field. Decimal arithmetic and the pattern letters are held
 * against a JDK in tests/engine/expr. */
#include "engine/data/convert.h"
#include "engine/data/real.h"

#include <math.h>

typedef struct {
  MrType type;
  const char *text;
  const char *expected; /* the value written again, or what the reason has after the quoted text */
  const char *pattern;
} Case;

static const char *
read_and_write (const Case *c, GTimeZone *zone, MrArena *arena)
{
  g_autoptr (MrDatePattern) pattern = c->pattern ? mr_date_pattern_new (c->pattern, NULL) : NULL;
  const char *shown = mr_text_show (mr_text_of (c->text), arena);
  MrValue value;
  const char *why = mr_value_parse (c->type, mr_text_of (c->text),
                                    &(MrSpelling){ .pattern = pattern, .zone = zone }, arena, &value);

  if (why)
    return g_str_has_prefix (why, shown) ? why + strlen (shown) + 1 : why;
  return mr_text_to_string (mr_value_format (&value, &(MrSpelling){ .zone = zone }, arena), arena);
}

static void
check_cases (const Case *cases, GTimeZone *zone)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (; cases->text; cases++)
    g_assert_cmpstr (read_and_write (cases, zone, arena), ==, cases->expected);
}

#define CASES(...) ((const Case[]){ __VA_ARGS__, { 0 } })
#define CASE(type, ...) CASE_ (MR_TYPE_##type, __VA_ARGS__, NULL, NULL)
#define CASE_(type, text, expected, pattern, ...)                                                            \
  {                                                                                                          \
    type, text, expected, pattern                                                                            \
  }

static void
test_scalars (void)
{
  check_cases (
      CASES (CASE (BOOLEAN, "TRUE", "true"), CASE (BOOLEAN, "0", "false"),
             CASE (BOOLEAN, "yes", "is not true or false"), CASE (BYTE, "-128", "-128"),
             CASE (BYTE, "128", "is out of range for the type byte"), CASE (INT, "+007", "7"),
             CASE (INT, "1.0", "is not a whole number"), CASE (INT, "-", "is not a whole number"),
             CASE (INT, " 1", "is not a whole number"),
             CASE (LONG, "-9223372036854775808", "-9223372036854775808"),
             CASE (LONG, "9223372036854775808", "is out of range for the type long"),
             CASE (DECIMAL, "-.050", "-0.050"), CASE (DECIMAL, "1.5E+3", "1500"), CASE (DECIMAL, "0E+3", "0"),
             CASE (DECIMAL, "-0.0", "0.0"), CASE (DECIMAL, "12.", "12"),
             CASE (DECIMAL, "-00123456789012345678901234567890.123456789012345",
                   "-123456789012345678901234567890.123456789012345"),
             CASE (DECIMAL, "1,5", "is not a decimal number"), CASE (DECIMAL, ".", "is not a decimal number"),
             CASE (DECIMAL, "1e", "is not a decimal number"),
             CASE (DECIMAL, "1E-99999999999999999999999", "is past the limit of 10000 digits for a decimal"),
             CASE (DOUBLE, "1e7", "1.0E7"), CASE (DOUBLE, "9999999", "9999999.0"),
             CASE (DOUBLE, ".001", "0.001"), CASE (DOUBLE, "0.00099", "9.9E-4"), CASE (DOUBLE, "-0", "-0.0"),
             CASE (DOUBLE, "2e23", "2.0E23"), CASE (DOUBLE, "5e-324", "4.9E-324"),
             CASE (DOUBLE, "-2.2250738585072014E-308", "-2.2250738585072014E-308"),
             CASE (DOUBLE, "-Infinity", "-Infinity"),
             CASE (DOUBLE, "1e309", "is out of range for the type double"),
             CASE (DOUBLE, "0x10", "is not a number"), CASE (FLOAT, "0.1", "0.1"),
             CASE (FLOAT, "1e-45", "1.4E-45"), CASE (FLOAT, "1.00000017881393432617187499", "1.0000001"),
             CASE (FLOAT, "1e39", "is out of range for the type float"), CASE (CHAR, "\u20ac", "\u20ac"),
             CASE (CHAR, "ab", "is not one character"), CASE (CHAR, "\U0001F600", "is not one character"),
             CASE (BYTES, "00c1Ff", "00C1FF"), CASE (BYTES, "abc", "is not pairs of hexadecimal digits")),
      NULL);
}

#define NO_SHAPE "write it as in 2024-03-05 or 2024-03-05T10:15:30, or set a pattern"

static void
test_dates_by_shape (void)
{
  check_cases (CASES (CASE (DATE, "2024-02-29", "2024-02-29"), CASE (DATE, "0001-01-01", "0001-01-01"),
                      CASE (DATE, "9999-12-31", "9999-12-31"), CASE (DATE, "2024/3/5", "2024-03-05"),
                      CASE (DATE, "20240305", "2024-03-05"), CASE (DATE, "5 Mar 2024", "2024-03-05"),
                      CASE (DATE, "05-MAR-2024", "2024-03-05"),
                      CASE (DATE, "Tuesday, March 5, 2024", "2024-03-05"),
                      CASE (DATE, "2024-03-05 00:00:00", "2024-03-05"),
                      CASE (DATE, "1900-02-29", "is not a date: there is no such day"),
                      CASE (DATE, "0000-00-00", "is not a date: there is no such day"),
                      CASE (DATE, "05032024", "is not a date: there is no such day"),
                      CASE (DATE, "Mon 5 Mar 2024", "is not a date: it is on another day of the week"),
                      CASE (DATE, "25/03/2024",
                            "is not a date: with the day or the month first it needs a pattern, such as "
                            "dd/MM/yyyy or MM/dd/yyyy"),
                      CASE (DATE, "5 Mar 24", "is not a date: " NO_SHAPE),
                      CASE (DATE, "2024-03/05", "is not a date: " NO_SHAPE),
                      CASE (DATE, "2O24-03-05", "is not a date: " NO_SHAPE),
                      CASE (DATE, "202403051", "is not a date: " NO_SHAPE),
                      CASE (DATE, "", "is not a date: " NO_SHAPE),
                      CASE (DATE, "2024-03-05T10:15:30",
                            "is not a date: it has a time of day, which needs the type timestamp"),
                      CASE (TIMESTAMP, "2024-03-05", "2024-03-05T00:00:00Z"),
                      CASE (TIMESTAMP, "1969-12-31 23:59:59.5", "1969-12-31T23:59:59.500Z"),
                      CASE (TIMESTAMP, "2024-03-05-10.15.30.123456", "2024-03-05T10:15:30.123456Z"),
                      CASE (TIMESTAMP, "20240305T101530+0530", "2024-03-05T04:45:30Z"),
                      CASE (TIMESTAMP, "Mar 5 2024 12:05 am GMT-01:00", "2024-03-05T01:05:00Z"),
                      CASE (TIMESTAMP, "2024-03-05T10:15:30.123456000Z", "2024-03-05T10:15:30.123456Z"),
                      CASE (TIMESTAMP, "2024-03-05T10:15:30.123456789Z",
                            "is not a timestamp: it is finer than a microsecond"),
                      CASE (TIMESTAMP, "2024-03-05T10:60:00", "is not a timestamp: there is no such time"),
                      CASE (TIMESTAMP, "2024-03-05T24:00:00", "is not a timestamp: there is no such time")),
               NULL);
}

static void
test_dates_by_pattern (void)
{
  check_cases (
      CASES (CASE (DATE, "5/3/2024", "2024-03-05", "dd/MM/yyyy"),
             CASE (DATE, "2024366", "2024-12-31", "yyyyDDD"), CASE (DATE, "240305", "2024-03-05", "yyMMdd"),
             CASE (DATE, "202403", "2024-03-01", "yyyyMM"),
             CASE (DATE, "2023366", "is not a date: there is no such day", "yyyyDDD"),
             CASE (DATE, "5/3/24", "is not a date: it does not fit the pattern \"dd/MM/yyyy\"", "dd/MM/yyyy"),
             CASE (DATE, "2024035", "is not a date: it does not fit the pattern \"yyyyMMdd\"", "yyyyMMdd"),
             CASE (DATE, "20240305x", "is not a date: it does not fit the pattern \"yyyyMMdd\"", "yyyyMMdd"),
             CASE (DATE, "2024-03-05", "is not a date: D is the day of the year; the day of the month is d",
                   "yyyy-MM-DD"),
             CASE (DATE, "2024-03-05",
                   "the pattern \"yyyy-mm-dd\" cannot read dates: m is the minute; the month is M",
                   "yyyy-mm-dd"),
             CASE (DATE, "2024-03-05",
                   "the pattern \"YYYY-MM-dd\" cannot read dates: Y is the year of the week; the year is y",
                   "YYYY-MM-dd"),
             CASE (TIMESTAMP, "10:15:30.000250", "1970-01-01T10:15:30.000250Z", "HH:mm:ss.SSSSSS"),
             CASE (TIMESTAMP, "12 o'clock PM", "1970-01-01T12:00:00Z", "h 'o''clock' a"),
             CASE (TIMESTAMP, "30.5", "is not a timestamp: it does not fit the pattern \"ss.SSS\"", "ss.SSS"),
             CASE (TIMESTAMP, "13:00", "is not a timestamp: it does not fit the pattern \"hh:mm\"", "hh:mm")),
      NULL);
}

static void
test_zone (void)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier ("CET-1CEST,M3.5.0,M10.5.0/3");

  check_cases (
      CASES (CASE (TIMESTAMP, "2024-07-01T12:00:00", "2024-07-01T12:00:00+02:00"),
             CASE (TIMESTAMP, "2024-01-01T12:00:00Z", "2024-01-01T13:00:00+01:00"),
             CASE (TIMESTAMP, "2024-10-27 02:30", "2024-10-27T02:30:00+01:00"),
             CASE (TIMESTAMP, "2024-10-27 02:30 CEST", "2024-10-27T02:30:00+02:00"),
             CASE (TIMESTAMP, "2024-03-31T02:30:00",
                   "is not a timestamp: the clocks of the job's time zone skip that time"),
             CASE (TIMESTAMP, "2024-03-31 12:00 IST",
                   "is not a timestamp: its time zone is not the job's, and not an offset such as +01:00"),
             CASE (DATE, "2024-03-31", "2024-03-31")),
      zone);
}

static void
test_calendar (void)
{
  GDate date;

  g_date_clear (&date, 1);
  g_date_set_dmy (&date, 1, G_DATE_JANUARY, 1);
  for (gint64 days = -719162; g_date_get_year (&date) < 10000; days += 11, g_date_add_days (&date, 11)) {
    MrCivil civil = mr_civil_from_days (days);

    g_assert_true (civil.year == g_date_get_year (&date) && civil.month == (gint32) g_date_get_month (&date)
                   && civil.day == g_date_get_day (&date));
    g_assert_true (mr_civil_to_days (civil) == days
                   && mr_weekday (days) == (gint32) g_date_get_weekday (&date) % 7);
  }
}

static void
test_format_column (void)
{
  static const struct {
    const char *pattern, *expected;
  } cases[] = {
    { NULL, "1969-12-31T23:59:59.999999Z||+294247-01-10T04:00:54.775807Z|-290308-12-21T19:59:05.224192Z" },
    { "dd.MM.yy HH", "31.12.69 23||10.01.47 04|21.12.09 19" },
    { "d MMM y G, SSSS", "31 Dec 1969 AD, 9999||10 Jan 294247 AD, 7758|21 Dec 290309 BC, 2241" },
  };
  g_autoptr (MrArena) arena = mr_arena_new ();
  const MrColumn column = { .type = MR_TYPE_TIMESTAMP,
                            .length = 5,
                            .nulls = (guint8[]){ 0, 0, 1, 0, 0 },
                            .ints = (gint64[]){ 0, -1, 0, G_MAXINT64, G_MININT64 } };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_autoptr (MrDatePattern) pattern =
        cases[i].pattern ? mr_date_pattern_new (cases[i].pattern, NULL) : NULL;
    g_autoptr (GString) found = g_string_new (NULL);
    MrText cells[4];

    mr_column_format (&column, (MrRows){ (guint32[]){ 1, 2, 3, 4 }, 4 },
                      &(MrSpelling){ .pattern = pattern, .zone = NULL }, arena, cells);
    for (guint k = 0; k < 4; k++)
      g_string_append_printf (found, "%s%s", k ? "|" : "", mr_text_to_string (cells[k], arena));
    g_assert_cmpstr (found->str, ==, cases[i].expected);
  }
}

static double
read_back (const char *text, gboolean single)
{
  return single ? strtof (text, NULL) : strtod (text, NULL);
}

/* It reads back, no shorter number does, and if the C library's nearest of its length does, it is that one.
 */
static void
check_shortest (double value, gboolean single, MrArena *arena)
{
  char text[MR_REAL_SIZE + 1], other[40];
  MrDecimal ours, theirs;
  double again;

  if (!isfinite (value) || value == 0)
    return;
  *mr_put_real (text, value, single) = '\0';
  g_assert_true (read_back (text, single) == value && mr_real_parse (mr_text_of (text), single, &again)
                 && again == value);
  g_assert_true (mr_decimal_parse (mr_text_of (text), arena, &ours));
  if (single && fabs (value) >= 0x1p24 && fabs (value) < 0x1p63)
    return;

  int digits = MAX (mr_decimal_precision (mr_decimal_strip (ours, G_MININT32, arena)), 2);
  g_snprintf (other, sizeof other, "%.*e", digits - 2, value);
  g_assert_true (digits == 2 || read_back (other, single) != value);
  g_snprintf (other, sizeof other, "%.*e", digits - 1, value);
  g_assert_true (mr_decimal_parse (mr_text_of (other), arena, &theirs));
  if (read_back (other, single) == value && mr_decimal_compare (ours, theirs) != 0)
    g_test_fail_printf ("%s is written for %s", text, other);
}

static void
test_shortest (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (int power = -1074; power < 1024; power++) {
    check_shortest (ldexp (1, power), FALSE, arena);
    check_shortest ((float) ldexp (1, power), TRUE, arena);
    check_shortest (ldexp (power + 1074, -1074), FALSE, arena);
    check_shortest (ldexp (power + 1074, -149), TRUE, arena);
  }
  for (guint i = 0; i < (g_test_thorough () ? 5000000 : 20000); i++) {
    union {
      guint32 bits[2];
      double wide;
      float narrow;
    } random = { { g_rand_int (rand), g_rand_int (rand) } };
    double round = g_rand_int_range (rand, 1, 100000) * pow (10, g_rand_int_range (rand, -12, 25));

    check_shortest (random.wide, FALSE, arena);
    check_shortest (random.narrow, TRUE, arena);
    check_shortest (round, FALSE, arena);
    check_shortest ((float) round, TRUE, arena);
  }
}

static void
test_reals_by_column (void)
{
  static const double samples[] = {
    0,    -0.0,      1,   -1.5,     9999999.5, 1e7,       -1234567.125,
    1e-3, -0.000999, NAN, INFINITY, -INFINITY, 0.1 + 0.2, -2.2250738585072014E-308
  };
  enum { COUNT = 150 };
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrColumn column = mr_column_new (MR_TYPE_DOUBLE, COUNT, arena);
  MrText cells[COUNT];

  for (guint32 row = 0; row < COUNT; row++)
    column.reals[row] = samples[row % G_N_ELEMENTS (samples)];
  for (guint32 row = 0; row < COUNT; row += 11)
    mr_column_set_null (&column, row, arena);
  mr_column_format (&column, mr_rows_all (COUNT), &(MrSpelling){ 0 }, arena, cells);
  for (guint32 row = 0; row < COUNT; row++) {
    MrValue value = mr_column_get (&column, row);
    MrText alone = value.null ? mr_text_empty : mr_value_format (&value, &(MrSpelling){ 0 }, arena);

    g_assert_cmpmem (cells[row].data, cells[row].size, alone.data, alone.size);
  }
}

static void
test_fit (void)
{
  static const struct {
    MrType type;
    gint32 length, scale;
    const char *text, *expected;
  } cases[] = {
    { MR_TYPE_STRING, 2, MR_UNSET, "\u00e9\u00e9", "\u00e9\u00e9" },
    { MR_TYPE_STRING, 2, MR_UNSET, "abc", "x: \"abc\" has 3 characters, and the length is 2" },
    { MR_TYPE_BYTES, 1, MR_UNSET, "C3A9", "x: C3 A9 has 2 bytes, and the length is 1" },
    { MR_TYPE_INT, 2, MR_UNSET, "-99", "-99" },
    { MR_TYPE_INT, 2, MR_UNSET, "100", "x: 100 has 3 digits, and the length is 2" },
    { MR_TYPE_DECIMAL, 4, 2, "-12", "-12.00" },
    { MR_TYPE_DECIMAL, 4, 2, "1.2500", "1.25" },
    { MR_TYPE_DECIMAL, 4, 2, "1.255", "x: 1.255 has more digits after the point than the scale of 2" },
    { MR_TYPE_DECIMAL, 4, 2, "123", "x: 123.00 has 5 digits, and the length is 4" },
    { MR_TYPE_DECIMAL, MR_UNSET, 2, "922337203685477580", "922337203685477580.00" },
    { MR_TYPE_DECIMAL, 3, MR_UNSET, "1E+3", "x: 1E+3 has 4 digits, and the length is 3" },
    { MR_TYPE_DOUBLE, MR_UNSET, MR_UNSET, NULL, "x: a value is required" },
  };
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++) {
    const MrField field = {
      .name = "x", .type = cases[i].type, .length = cases[i].length, .scale = cases[i].scale, .required = TRUE
    };
    MrColumn column = mr_column_new (field.type, 1, arena);
    MrValue value = { .null = TRUE };
    MrFaults faults = { 0 };
    MrText cell = mr_text_empty;

    if (cases[i].text)
      g_assert_null (mr_value_parse (field.type, mr_text_of (cases[i].text), NULL, arena, &value));
    mr_column_set (&column, 0, &value, arena);

    MrRows good = mr_column_fit (&column, mr_rows_all (1), &field, arena, &faults);
    mr_column_format (&column, good, NULL, arena, &cell);
    g_assert_cmpstr (good.count ? mr_text_to_string (cell, arena) : faults.items[0].reason, ==,
                     cases[i].expected);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_set_nonfatal_assertions ();
  g_test_add_func ("/convert/scalars", test_scalars);
  g_test_add_func ("/convert/dates-by-shape", test_dates_by_shape);
  g_test_add_func ("/convert/dates-by-pattern", test_dates_by_pattern);
  g_test_add_func ("/convert/zone", test_zone);
  g_test_add_func ("/convert/calendar", test_calendar);
  g_test_add_func ("/convert/format-column", test_format_column);
  g_test_add_func ("/convert/shortest", test_shortest);
  g_test_add_func ("/convert/reals-by-column", test_reals_by_column);
  g_test_add_func ("/convert/fit", test_fit);
  return g_test_run ();
}
