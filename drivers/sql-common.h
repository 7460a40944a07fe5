/* What the drivers of several databases need alike. */
#pragma once

#include "engine/data/calendar.h"
#include "engine/data/digits.h"
#include "formats/sql/driver.h"

/* A date, a timestamp or an instant, as a clock shows it that is `minutes` ahead. */
static inline MrLocalTime
mr_sql_clock_of (const MrSqlValues *values, guint32 row, gint32 minutes)
{
  if (values->kind == MR_SQL_DATE)
    return (MrLocalTime){ .days = values->wholes[row] };

  gint64 shown = values->wholes[row] + minutes * G_TIME_SPAN_MINUTE,
         in_day = mr_floor_modulo (shown, G_TIME_SPAN_DAY);
  return (MrLocalTime){ .days = mr_floor_divide (shown, G_TIME_SPAN_DAY),
                        .second = (gint32) (in_day / G_USEC_PER_SEC),
                        .micro = (gint32) (in_day % G_USEC_PER_SEC) };
}

/* Errors */

/* Sets `error` as formats/sql/driver.h has it, and gives FALSE. `state` is the SQLSTATE, or NULL. */
static inline gboolean
mr_sql_fail (GError **error, MrSqlErrorCode code, const char *message, const char *state)
{
  g_autofree char *line = g_utf8_make_valid (message, -1);

  g_strstrip (g_strdelimit (line, "\r\n", ' '));
  if (state)
    g_set_error (error, MR_SQL_ERROR, code, "%s (SQLSTATE %s)", line, state);
  else
    g_set_error_literal (error, MR_SQL_ERROR, code, line);
  return FALSE;
}

/* By what the standard, ODBC and PostgreSQL say of an SQLSTATE. */
static inline MrSqlErrorCode
mr_sql_classify (const char *state)
{
  if (g_str_has_prefix (state, "22") || g_str_has_prefix (state, "23") || g_str_has_prefix (state, "44"))
    return MR_SQL_REFUSED;
  if (g_str_equal (state, "55P03") || g_str_equal (state, "HYT00"))
    return MR_SQL_LOCKED;
  return g_str_has_prefix (state, "08") ? MR_SQL_LOST
         : g_str_equal (state, "42S02") ? MR_SQL_MISSING
                                        : MR_SQL_FAILED;
}

static inline gboolean
mr_sql_refuse_value (GError **error, const MrSqlValues *values, guint32 row, const char *complaint)
{
  g_set_error (error, MR_SQL_ERROR, MR_SQL_REFUSED, "%.*s %s", (int) values->texts[row].size,
               values->texts[row].data, complaint);
  return FALSE;
}

/* Any value that is not null. A driver's struct for a date has no room for every year. */
static inline gboolean
mr_sql_check_year (const MrSqlValues *values, guint32 row, GError **error)
{
  if (values->kind != MR_SQL_DATE && values->kind != MR_SQL_TIMESTAMP && values->kind != MR_SQL_INSTANT)
    return TRUE;

  gint64 days = mr_sql_clock_of (values, row, 0).days;
  return (days >= mr_new_year (1) && days < mr_new_year (10000))
         || mr_sql_refuse_value (error, values, row, "is not in the years 1 to 9999");
}

/* Logins and statements */

/* NULL if the URL has no such option. */
static inline const char *
mr_sql_option (const MrSqlLogin *login, const char *name)
{
  for (const char *const *option = login->options; option && *option; option += 2)
    if (g_ascii_strcasecmp (option[0], name) == 0)
      return option[1];
  return NULL;
}

/* The nearest that databases take for a session's zone. */
static inline gint32
mr_sql_usable_offset (gint32 minutes)
{
  return CLAMP (minutes, -12 * 60, 13 * 60);
}

/* How many minutes the job's clocks are ahead of UTC, as far as that is usable. */
static inline gint32
mr_sql_offset_now (const MrSqlLogin *login)
{
  g_autoptr (GTimeZone) zone = g_time_zone_new_identifier (login->time_zone);
  gint interval = zone ? g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, time (NULL)) : 0;

  return mr_sql_usable_offset (zone ? g_time_zone_get_offset (zone, interval) / 60 : 0);
}

/* Whether it is an INSERT, UPDATE or the like, and so no call, which may have any number of results. */
static inline gboolean
mr_sql_changes_rows (const char *sql)
{
  static const char *const verbs[] = { "INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE" };

  sql += strspn (sql, " \t\r\n");
  for (gsize i = 0; i < G_N_ELEMENTS (verbs); i++)
    if (g_ascii_strncasecmp (sql, verbs[i], strlen (verbs[i])) == 0)
      return TRUE;
  return FALSE;
}

/* An insert of `count` rows, for the table and the columns of an MrSqlPlan. */
static inline char *
mr_sql_wide_insert (const char *table, const char *columns, guint n_parameters, guint32 count)
{
  GString *sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT INTO %s %s VALUES ", table, columns);
  for (guint32 i = 0; i < count * n_parameters; i++)
    g_string_append (sql, i == 0 ? "(?" : i % n_parameters ? ",?" : "),(?");
  return g_string_free (g_string_append_c (sql, ')'), FALSE);
}

/* Cells */

static inline void
mr_sql_put_text (GString *cells, const char *text, gsize size)
{
  mr_sql_put_cell (cells, size, text, size);
}

/* In the fewest digits that say which float it is. As a double, 0.1 would be 0.10000000149011612. */
static inline void
mr_sql_put_float (GString *cells, const void *bytes)
{
  static const char *const formats[] = { "%.6g", "%.7g", "%.8g", "%.9g" };
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  float value;

  memcpy (&value, bytes, sizeof value);

  double wide = value;
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++) {
    wide = g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], value), NULL);
    if ((float) wide == value)
      break;
  }
  mr_sql_put_cell (cells, MR_SQL_CELL_REAL, &wide, sizeof wide);
}

/* Room for a date, a time, its fraction and an offset. Each of these gives the end of what it wrote. */
enum { MR_SQL_CLOCK_BYTES = 48 };

static inline char *
mr_sql_put_part (char *out, char before, guint value)
{
  *out = before;
  return mr_put_pair (out + 1, value % 100);
}

static inline char *
mr_sql_put_date (char *out, guint year, guint month, guint day)
{
  out = mr_put_pair (mr_put_pair (out, year / 100 % 100), year % 100);
  return mr_sql_put_part (mr_sql_put_part (out, '-', month), '-', day);
}

static inline char *
mr_sql_put_time (char *out, guint hour, guint minute, guint second)
{
  return mr_sql_put_part (mr_sql_put_part (mr_put_pair (out, hour % 100), ':', minute), ':', second);
}

static inline char *
mr_sql_put_fraction (char *out, guint64 nanoseconds, guint digits)
{
  *out = '.';
  for (guint i = 9; i > 0; i--, nanoseconds /= 10)
    out[i] = (char) ('0' + nanoseconds % 10);
  return digits ? out + 1 + digits : out;
}

static inline char *
mr_sql_put_offset (char *out, gint32 minutes)
{
  return mr_sql_put_part (mr_sql_put_part (out, minutes < 0 ? '-' : '+', ABS (minutes) / 60), ':',
                          ABS (minutes) % 60);
}
