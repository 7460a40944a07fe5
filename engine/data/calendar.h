/* The Gregorian calendar, also before 1582, and time zones. Days and microseconds count from 1970-01-01.
 * A NULL zone is UTC. */
#pragma once

#include <glib.h>

enum { MR_SECONDS_PER_DAY = 86400 };

typedef struct {
  gint32 year;       /* 0 is 1 BC */
  gint32 month, day; /* from 1 */
} MrCivil;

static inline gint64
mr_floor_divide (gint64 value, gint64 positive)
{
  return value / positive - (value % positive < 0);
}

static inline gint64
mr_floor_modulo (gint64 value, gint64 positive)
{
  return value % positive + (value % positive < 0 ? positive : 0);
}

/* Years are counted from March here, which puts the leap day last, and from so many cycles of 400 years back
 * that the date of every timestamp is positive. */
enum {
  MR_CYCLES_BACK = 1000,
  MR_CYCLE_DAYS = 146097,
  MR_MARCH_EPOCH = 719468 + MR_CYCLES_BACK * MR_CYCLE_DAYS
};

static inline MrCivil
mr_civil_from_days (gint64 days)
{
  guint32 quarters = 4 * (guint32) (days + MR_MARCH_EPOCH) + 3;
  guint32 century = quarters / MR_CYCLE_DAYS, in_century = quarters % MR_CYCLE_DAYS | 3;
  guint32 in_year = in_century % 1461 / 4, month = (5 * in_year + 2) / 153, next = in_year >= 306;

  return (MrCivil){ (gint32) (100 * century + in_century / 1461 + next) - 400 * MR_CYCLES_BACK,
                    (gint32) (month + 3 - 12 * next), (gint32) (in_year - (153 * month + 2) / 5 + 1) };
}

/* A day past the end of its month runs on into the next. */
static inline gint64
mr_civil_to_days (MrCivil civil)
{
  gint64 early = civil.month < 3, year = civil.year - early + (gint64) 400 * MR_CYCLES_BACK;
  gint64 in_year = (153 * (civil.month - 3 + 12 * early) + 2) / 5 + civil.day - 1;

  return year * 365 + year / 4 - year / 100 + year / 400 + in_year - MR_MARCH_EPOCH;
}

/* Whether there is such a day in the years 1 to 9999. */
gboolean mr_civil_is_valid (MrCivil civil);

/* 0 is Sunday. */
static inline gint32
mr_weekday (gint64 days)
{
  return (gint32) mr_floor_modulo (days + 4, 7);
}

/* In English, and ending in NULL. The first three letters are the short name. */
extern const char *const mr_month_names[], *const mr_weekday_names[];

/* What a calendar and a clock on the wall show. */
typedef struct {
  gint64 days;
  gint32 second;     /* of the day */
  gint32 micro;      /* of the second */
  gint32 offset;     /* seconds ahead of UTC */
  const char *label; /* the zone's abbreviation, such as CEST */
} MrLocalTime;

static inline MrLocalTime
mr_local_time (gint64 timestamp, GTimeZone *zone)
{
  gint64 seconds = mr_floor_divide (timestamp, G_USEC_PER_SEC);
  MrLocalTime local = { .micro = (gint32) mr_floor_modulo (timestamp, G_USEC_PER_SEC), .label = "UTC" };

  if (zone) {
    gint interval = g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, seconds);
    local.offset = g_time_zone_get_offset (zone, interval);
    local.label = g_time_zone_get_abbreviation (zone, interval);
  }
  local.days = mr_floor_divide (seconds + local.offset, MR_SECONDS_PER_DAY);
  local.second = (gint32) mr_floor_modulo (seconds + local.offset, MR_SECONDS_PER_DAY);
  return local;
}

/* When the zone's clocks show this. Of a time that they show twice, it is the standard one. For one that they
 * skip, it is the end of the gap, and the result is FALSE. */
gboolean mr_timestamp_at (gint64 days, gint32 second, GTimeZone *zone, gint64 *timestamp);
