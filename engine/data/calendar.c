#include "engine/data/calendar.h"

const char *const mr_month_names[] = { "January",  "February", "March",  "April",     "May",
                                       "June",     "July",     "August", "September", "October",
                                       "November", "December", NULL };
const char *const mr_weekday_names[] = { "Sunday",   "Monday", "Tuesday",  "Wednesday",
                                         "Thursday", "Friday", "Saturday", NULL };

gboolean
mr_civil_is_valid (MrCivil civil)
{
  return civil.year >= 1 && civil.year <= 9999 && civil.month >= 1 && civil.month <= 12 && civil.day >= 1
         && (civil.day <= 28 || civil.day <= g_date_get_days_in_month (civil.month, civil.year));
}

gboolean
mr_timestamp_at (gint64 days, gint32 second, GTimeZone *zone, gint64 *timestamp)
{
  gint64 wanted = days * MR_SECONDS_PER_DAY + second, shown = wanted;
  gint32 offset = 0;

  if (zone)
    offset = g_time_zone_get_offset (zone, g_time_zone_adjust_time (zone, G_TIME_TYPE_STANDARD, &shown));
  *timestamp = (shown - offset) * G_USEC_PER_SEC;
  return shown == wanted;
}
