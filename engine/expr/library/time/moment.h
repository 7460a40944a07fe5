/* The dates and times of java.time, and of java.sql. All are one struct, to the microsecond. */
#pragma once

#include "engine/expr/library/values.h"

typedef struct {
  MrObject object;
  gint64 shown;    /* microseconds from 1970 on its own clock; a LocalTime is on the first day */
  gint32 offset;   /* seconds that the clock is ahead of UTC */
  GTimeZone *zone; /* NULL for the classes that have none */
} MrMoment;

#define MR_MOMENT(i) MR_OBJECT (MrMoment, i)

extern const MrClass mr_local_date_class, mr_local_time_class, mr_local_date_time_class, mr_year_month_class,
    mr_instant_class, mr_zoned_class, mr_offset_class, mr_sql_timestamp_class, mr_sql_date_class;

/* For the `types` of a function. */
#define MR_ZONED "ZonedDateTime OffsetDateTime"
#define MR_DATED "LocalDate LocalDateTime " MR_ZONED
#define MR_TIMED "LocalTime LocalDateTime " MR_ZONED
#define MR_MOMENTS "Instant YearMonth LocalTime " MR_DATED

static inline gboolean
mr_moment_is (const MrMoment *moment, const MrClass *class)
{
  return mr_kind_description (moment->object.kind) == class;
}

static inline gint64
mr_moment_instant (const MrMoment *moment)
{
  return moment->shown - (gint64) moment->offset * G_USEC_PER_SEC;
}

static inline gint64
mr_moment_days (const MrMoment *moment)
{
  return mr_floor_divide (moment->shown, G_TIME_SPAN_DAY);
}

/* One of the class of the call's result, for an instant as the zone's clocks show it, or for what they show.
 */
MrValue mr_moment_at (MrCall *call, gint64 instant, GTimeZone *zone);
MrValue mr_moment_showing (MrCall *call, gint64 shown, GTimeZone *zone);

/* The same in the zone of `model`, whose offset it keeps if it can. */
MrValue mr_moment_like (MrCall *call, const MrMoment *model, gint64 shown);

/* text.c */
void mr_moment_describe (MrCall *call, MrObject *object, MrBuilder *text);
