/* Making moments, converting them, and reading their fields. */
#include "engine/expr/library/time/moment.h"

#include "engine/expr/library/table.h"

static void
moment_clear (MrObject *object)
{
  g_clear_pointer (&((MrMoment *) object)->zone, g_time_zone_unref);
}

static int
compare_moments (MrCall *call, MrObject *a, MrObject *b)
{
  gint64 x = mr_moment_instant ((MrMoment *) a), y = mr_moment_instant ((MrMoment *) b);

  return (x > y) - (x < y);
}

#define MOMENT_CLASS(package, name)                                                                          \
  {                                                                                                          \
    package, name, { "Temporal" }, sizeof (MrMoment), .immutable = TRUE, .clear = moment_clear,              \
                                                      .describe = mr_moment_describe,                        \
                                                      .compare = compare_moments, MR_SAME_AS_TEXT            \
  }

static const MrClass accessor_class = { .package = "java.time.temporal", .name = "TemporalAccessor" };
static const MrClass temporal_class = { .package = "java.time.temporal",
                                        .name = "Temporal",
                                        .parents = { "TemporalAccessor" } };
const MrClass mr_local_date_class = MOMENT_CLASS ("java.time", "LocalDate");
const MrClass mr_local_time_class = MOMENT_CLASS ("java.time", "LocalTime");
const MrClass mr_local_date_time_class = MOMENT_CLASS ("java.time", "LocalDateTime");
const MrClass mr_year_month_class = MOMENT_CLASS ("java.time", "YearMonth");
const MrClass mr_instant_class = MOMENT_CLASS ("java.time", "Instant");
const MrClass mr_zoned_class = MOMENT_CLASS ("java.time", "ZonedDateTime");
const MrClass mr_offset_class = MOMENT_CLASS ("java.time", "OffsetDateTime");
const MrClass mr_sql_timestamp_class = MOMENT_CLASS ("java.sql", "Timestamp");
/* Its name has its package, so that Date alone is that of java.util. */
const MrClass mr_sql_date_class = MOMENT_CLASS ("java.sql", "java.sql.Date");

gboolean
mr_kind_is_sql_date (MrKind kind)
{
  return mr_kind_is_counted (kind)
         && (mr_kind_description (kind) == &mr_sql_timestamp_class
             || mr_kind_description (kind) == &mr_sql_date_class);
}

gint64
mr_sql_date_instant (const MrObject *date)
{
  return mr_moment_instant ((const MrMoment *) date);
}

MrValue
mr_moment_at (MrCall *call, gint64 instant, GTimeZone *zone)
{
  const MrClass *class = mr_kind_description (call->kind);
  MrMoment *self = mr_object_new (call, class);
  MrLocalTime local = mr_local_time (instant, class == &mr_instant_class ? NULL : zone);

  self->shown = instant + (gint64) local.offset * G_USEC_PER_SEC;
  if (class == &mr_local_time_class) {
    self->shown -= local.days * G_TIME_SPAN_DAY;
  } else if (class == &mr_local_date_class || class == &mr_year_month_class) {
    self->shown = (local.days - (class == &mr_year_month_class ? mr_civil_from_days (local.days).day - 1 : 0))
                  * G_TIME_SPAN_DAY;
  } else if (class != &mr_local_date_time_class && class != &mr_instant_class) {
    self->offset = local.offset;
    self->zone =
        class == &mr_offset_class || !zone ? mr_zone_new_fixed (local.offset) : g_time_zone_ref (zone);
  }
  return mr_object_value (self);
}

/* A time that the clocks show twice is the earlier here, where to a Calendar it is the later. */
MrValue
mr_moment_showing (MrCall *call, gint64 shown, GTimeZone *zone)
{
  gint64 seconds = mr_floor_divide (shown, G_USEC_PER_SEC);
  gint32 offset = mr_zone_at (zone, seconds - MR_SECONDS_PER_DAY).offset;

  if (mr_zone_at (zone, seconds - offset).offset != offset || mr_kind_is_sql_date (call->kind))
    offset = mr_zone_offset_of_clock (zone, seconds);
  return mr_moment_at (call, shown - (gint64) offset * G_USEC_PER_SEC, zone);
}

MrValue
mr_moment_like (MrCall *call, const MrMoment *model, gint64 shown)
{
  gint64 instant = shown - (gint64) model->offset * G_USEC_PER_SEC;

  return mr_local_time (instant, model->zone).offset == model->offset
             ? mr_moment_at (call, instant, model->zone)
             : mr_moment_showing (call, shown, model->zone);
}

static gint64
in_range (MrCall *call, gint64 value, gint64 least, gint64 most, const char *field)
{
  if (value >= least && value <= most)
    return value;
  mr_call_throw (call, "DateTimeException", "Invalid value for %s: %" G_GINT64_FORMAT, field, value);
  return least;
}

static gint64
day_of (MrCall *call, gint64 year, gint64 month, gint64 day)
{
  MrCivil civil = { (gint32) in_range (call, year, -MR_MOST_YEAR, MR_MOST_YEAR, "Year"),
                    (gint32) in_range (call, month, 1, 12, "MonthOfYear"), 1 };

  civil.day = (gint32) in_range (call, day, 1, mr_month_length (civil), "DayOfMonth");
  return mr_civil_to_days (civil) * G_TIME_SPAN_DAY;
}

static gint64
time_of (MrCall *call, gint64 hour, gint64 minute, gint64 second, gint64 nano)
{
  return in_range (call, hour, 0, 23, "HourOfDay") * G_TIME_SPAN_HOUR
         + in_range (call, minute, 0, 59, "MinuteOfHour") * G_TIME_SPAN_MINUTE
         + in_range (call, second, 0, 59, "SecondOfMinute") * G_TIME_SPAN_SECOND
         + in_range (call, nano, 0, 999999999, "NanoOfSecond") / 1000;
}

#define DAY_FROM(i) day_of (call, MR_INT (i), MR_INT ((i) + 1), MR_INT_OR ((i) + 2, 1))
#define TIME_FROM(i)                                                                                         \
  time_of (call, MR_INT_OR (i, 0), MR_INT_OR ((i) + 1, 0), MR_INT_OR ((i) + 2, 0), MR_INT_OR ((i) + 3, 0))

/* The fields that a calendar lacks. */
enum { NANO = MR_N_CALENDAR_FIELDS, MONTH_LENGTH, YEAR_LENGTH, EPOCH_DAY, SECOND_OF_DAY };

static gint64
field_of (const MrMoment *self, gint64 field)
{
  MrLocalTime local = mr_local_time (self->shown, NULL);
  MrCivil civil = mr_civil_from_days (local.days);

  switch (field) {
  case MR_CALENDAR_YEAR:
    return civil.year;
  case MR_CALENDAR_MONTH:
    return civil.month;
  case NANO:
    return (gint64) local.micro * 1000;
  case MONTH_LENGTH:
    return mr_month_length (civil);
  case YEAR_LENGTH:
    return mr_new_year (civil.year + 1) - mr_new_year (civil.year);
  case EPOCH_DAY:
    return local.days;
  case SECOND_OF_DAY:
    return local.second;
  default:
    return mr_calendar_field (&local, civil, mr_locales->week, field);
  }
}

/* A day past the end of another month or year becomes the last. */
static MrValue
changed (MrCall *call, const MrMoment *self, gint64 field, gint64 value)
{
#define PART(name) (field == (name) ? value : field_of (self, name))
  gint64 day = day_of (call, PART (MR_CALENDAR_YEAR), PART (MR_CALENDAR_MONTH),
                       field == MR_CALENDAR_DAY_OF_MONTH ? value : 1);

  if (field == MR_CALENDAR_DAY_OF_YEAR)
    day = (mr_new_year ((gint32) PART (MR_CALENDAR_YEAR))
           + in_range (call, value, 1, PART (YEAR_LENGTH), "DayOfYear") - 1)
          * G_TIME_SPAN_DAY;
  else if (field != MR_CALENDAR_DAY_OF_MONTH)
    day += (MIN (PART (MR_CALENDAR_DAY_OF_MONTH), field_of (&(MrMoment){ .shown = day }, MONTH_LENGTH)) - 1)
           * G_TIME_SPAN_DAY;
  return mr_moment_like (call, self,
                         day
                             + time_of (call, PART (MR_CALENDAR_HOUR_OF_DAY), PART (MR_CALENDAR_MINUTE),
                                        PART (MR_CALENDAR_SECOND), PART (NANO)));
#undef PART
}

/* The first or the last day of a month or a year. */
typedef struct {
  MrObject object;
  gint64 field; /* negative for the last */
} Adjuster;

static const MrClass adjuster_class = { "java.time.temporal", "TemporalAdjuster", .size = sizeof (Adjuster),
                                        .immutable = TRUE };

static MrValue
adjuster_value (MrCall *call)
{
  Adjuster *self = mr_object_new (call, &adjuster_class);

  self->field = call->function->variant;
  return mr_object_value (self);
}

static MrValue
adjusted (MrCall *call, const MrMoment *self, gint64 field)
{
  if (field > 0)
    return changed (call, self, field, 1);
  return changed (call, self, -field,
                  field_of (self, -field == MR_CALENDAR_DAY_OF_YEAR ? YEAR_LENGTH : MONTH_LENGTH));
}

/* Argument `i` if there is one, and else the job's zone. */
static GTimeZone *
zone_or_own (MrCall *call, guint i)
{
  return i < call->n_args ? mr_call_zone_argument (call, i) : mr_call_zone (call);
}

/* The variant is the milliseconds in a unit. */
static gint64
since_1970 (MrCall *call)
{
  return mr_call_add_time (call, 0, NULL, (MrTimeStep){ .millis = call->function->variant },
                           MR_INT_OR (0, 0));
}

static gint64
in_units (MrCall *call, gint64 instant)
{
  return mr_floor_divide (instant, call->function->variant * 1000);
}

static gint64
instant_in_zone (MrCall *call)
{
  gint64 shown = MR_MOMENT (0)->shown;

  return shown - (gint64) mr_zone_at (mr_call_zone_argument (call, 1), 0).offset * G_USEC_PER_SEC;
}

static MrValue
offset_of (MrCall *call)
{
  g_autoptr (GTimeZone) zone = mr_zone_new_fixed (MR_MOMENT (0)->offset);

  return mr_zone_value (call, zone);
}

MR_VALUE_FUNCTION (now, mr_moment_at (call, g_get_real_time (), zone_or_own (call, 0)))
MR_VALUE_FUNCTION (of_date, mr_moment_at (call, DAY_FROM (0) + TIME_FROM (3), NULL))
MR_VALUE_FUNCTION (of_time, mr_moment_at (call, TIME_FROM (0), NULL))
MR_VALUE_FUNCTION (of_units, mr_moment_at (call, since_1970 (call),
                                           mr_kind_is_sql_date (call->kind) ? mr_call_zone (call) : NULL))
MR_VALUE_FUNCTION (of_day_and_time, mr_moment_at (call, MR_MOMENT (0)->shown + MR_MOMENT (1)->shown, NULL))
MR_VALUE_FUNCTION (at_time, mr_moment_at (call, MR_MOMENT (0)->shown + TIME_FROM (1), NULL))
MR_VALUE_FUNCTION (as_shown, mr_moment_at (call, MR_MOMENT (0)->shown, NULL))
MR_VALUE_FUNCTION (same_instant,
                   mr_moment_at (call, mr_moment_instant (MR_MOMENT (0)),
                                 call->n_args == 1 && MR_MOMENT (0)->zone ? MR_MOMENT (0)->zone
                                                                          : zone_or_own (call, 1)))
MR_VALUE_FUNCTION (same_clock, mr_moment_showing (call, MR_MOMENT (0)->shown, zone_or_own (call, 1)))
MR_VALUE_FUNCTION (instant_at, mr_moment_at (call, instant_in_zone (call), NULL))
MR_VALUE_FUNCTION (from_date, mr_moment_at (call, MR_INT (0), NULL))
MR_FUNCTION (to_date, ints, mr_floor_divide (mr_moment_instant (MR_MOMENT (0)), 1000) * 1000)
MR_FUNCTION (to_units, ints,
             in_units (call, call->n_args > 1 ? instant_in_zone (call) : mr_moment_instant (MR_MOMENT (0))))
MR_FUNCTION (get, ints, field_of (MR_MOMENT (0), call->function->variant))
MR_FUNCTION (is_leap, flags, field_of (MR_MOMENT (0), YEAR_LENGTH) == 366)
MR_VALUE_FUNCTION (with, changed (call, MR_MOMENT (0), call->function->variant,
                                  MR_INT_OR (1, field_of (MR_MOMENT (0), MONTH_LENGTH))))
MR_VALUE_FUNCTION (adjuster, adjuster_value (call))
MR_VALUE_FUNCTION (adjust, adjusted (call, MR_MOMENT (0), MR_OBJECT (Adjuster, 1)->field))
MR_VALUE_FUNCTION (get_zone, mr_zone_value (call, MR_MOMENT (0)->zone))
MR_VALUE_FUNCTION (get_offset, offset_of (call))
MR_FUNCTION (in_order, flags,
             compare_moments (call, MR_OBJECT (MrObject, 0), MR_OBJECT (MrObject, 1))
                 == call->function->variant)
MR_FUNCTION (beside_date, flags,
             (mr_moment_instant (MR_MOMENT (0)) > MR_INT (1))
                     - (mr_moment_instant (MR_MOMENT (0)) < MR_INT (1))
                 == call->function->variant)
MR_FUNCTION (compare_to, ints, compare_moments (call, MR_OBJECT (MrObject, 0), MR_OBJECT (MrObject, 1)))

#define SQL "Timestamp java.sql.Date"
#define CLASS(name, class)                                                                                   \
  {                                                                                                          \
    "class " name, .declares = &(class)                                                                      \
  }
#define FIELD(getter, setter, field, classes)                                                                \
  { "int Box.get" getter "()", .run = get, .variant = (field), .types = (classes) },                         \
  {                                                                                                          \
    "Box Box.with" setter "(int value)", .run = with, .variant = (field), .types = (classes)                 \
  }

const MrFunction mr_moment_functions[] = {
  { "class Temporal", .declares = &temporal_class,
    .help = "Dates and times that never change, to the microsecond." },
  CLASS ("TemporalAccessor", accessor_class),
  CLASS ("LocalDate", mr_local_date_class),
  CLASS ("LocalTime", mr_local_time_class),
  CLASS ("LocalDateTime", mr_local_date_time_class),
  CLASS ("YearMonth", mr_year_month_class),
  CLASS ("Instant", mr_instant_class),
  CLASS ("ZonedDateTime", mr_zoned_class),
  CLASS ("OffsetDateTime", mr_offset_class),
  { "static Box Box.now()", .run = now, .types = MR_MOMENTS, .effects = MR_EXPR_READS_STATE,
    .help = "Now, in the job's zone or another." },
  { "static Box Box.now(ZoneId zone)", .run = now, .types = "YearMonth LocalTime " MR_DATED,
    .effects = MR_EXPR_READS_STATE },
  { "static YearMonth YearMonth.of(int year, int month)", .run = of_date,
    .help = "From its fields. Months count from 1." },
  { "static LocalDate LocalDate.of(int year, int month, int day)", .run = of_date },
  { "static LocalDateTime LocalDateTime.of(int year, int month, int day, int hour, int minute)",
    .run = of_date },
  { "static LocalDateTime LocalDateTime.of(int year, int month, int day, int hour, int minute, int second)",
    .run = of_date },
  { "static LocalDateTime LocalDateTime.of(int year, int month, int day, int hour, int minute, int second, "
    "int nano)",
    .run = of_date },
  { "static LocalDateTime LocalDateTime.of(LocalDate day, LocalTime time)", .run = of_day_and_time },
  { "static LocalTime LocalTime.of(int hour, int minute)", .run = of_time },
  { "static LocalTime LocalTime.of(int hour, int minute, int second)", .run = of_time },
  { "static LocalTime LocalTime.MIDNIGHT", .run = of_time },
  { "static LocalDate LocalDate.ofEpochDay(long days)", .run = of_units, .variant = G_TIME_SPAN_DAY / 1000,
    .help = "From and to the time since 1970." },
  { "long LocalDate.toEpochDay()", .run = get, .variant = EPOCH_DAY },
  { "static Instant Instant.ofEpochSecond(long seconds)", .run = of_units, .variant = 1000 },
  { "static Instant Instant.ofEpochMilli(long millis)", .run = of_units, .variant = 1 },
  { "static Instant Instant.EPOCH", .run = of_units, .variant = 1 },
  { "long Instant.getEpochSecond()", .run = to_units, .variant = 1000 },
  { "long Instant.toEpochMilli()", .run = to_units, .variant = 1 },
  { "long Box.toEpochSecond()", .run = to_units, .variant = 1000, .types = MR_ZONED },
  { "long LocalDateTime.toEpochSecond(ZoneOffset offset)", .run = to_units, .variant = 1000 },
  { "Instant Date.toInstant()", .run = from_date, .help = "The same instant." },
  { "static Date Date.from(Instant instant)", .run = to_date },
  { "Instant Box.toInstant()", .run = same_instant, .types = "Timestamp " MR_ZONED },
  { "ZonedDateTime Instant.atZone(ZoneId zone)", .run = same_instant },
  { "OffsetDateTime Instant.atOffset(ZoneOffset offset)", .run = same_instant },
  { "static Box Box.ofInstant(Instant instant, ZoneId zone)", .run = same_instant,
    .types = "LocalTime " MR_DATED },
  { "ZonedDateTime ZonedDateTime.withZoneSameInstant(ZoneId zone)", .run = same_instant },
  { "OffsetDateTime ZonedDateTime.toOffsetDateTime()", .run = same_instant },
  { "OffsetDateTime OffsetDateTime.withOffsetSameInstant(ZoneOffset offset)", .run = same_instant },
  { "ZonedDateTime OffsetDateTime.atZoneSameInstant(ZoneId zone)", .run = same_instant },
  { "LocalDate Box.toLocalDate()", .run = as_shown, .types = "java.sql.Date LocalDateTime " MR_ZONED,
    .help = "The same day and time on the clock." },
  { "LocalTime Box.toLocalTime()", .run = as_shown, .types = "LocalDateTime " MR_ZONED },
  { "LocalDateTime Box.toLocalDateTime()", .run = as_shown, .types = "Timestamp " MR_ZONED },
  { "static Box Box.from(Temporal moment)", .run = as_shown, .types = "YearMonth LocalDate" },
  { "LocalDateTime LocalDate.atStartOfDay()", .run = as_shown },
  { "ZonedDateTime LocalDate.atStartOfDay(ZoneId zone)", .run = same_clock },
  { "LocalDateTime LocalDate.atTime(int hour, int minute)", .run = at_time },
  { "LocalDateTime LocalDate.atTime(int hour, int minute, int second)", .run = at_time },
  { "LocalDateTime LocalDate.atTime(LocalTime time)", .run = of_day_and_time },
  { "ZonedDateTime LocalDateTime.atZone(ZoneId zone)", .run = same_clock },
  { "OffsetDateTime LocalDateTime.atOffset(ZoneOffset offset)", .run = same_clock },
  { "Instant LocalDateTime.toInstant(ZoneOffset offset)", .run = instant_at },
  { "static ZonedDateTime ZonedDateTime.of(LocalDateTime time, ZoneId zone)", .run = same_clock },
  { "ZonedDateTime ZonedDateTime.withZoneSameLocal(ZoneId zone)", .run = same_clock },
  { "LocalDate YearMonth.atDay(int day)", .run = with, .variant = MR_CALENDAR_DAY_OF_MONTH },
  { "LocalDate YearMonth.atEndOfMonth()", .run = with, .variant = MR_CALENDAR_DAY_OF_MONTH },
  { "int Box.lengthOfMonth()", .run = get, .variant = MONTH_LENGTH, .types = "YearMonth LocalDate",
    .help = "Its fields, and a copy with one changed." },
  { "int Box.lengthOfYear()", .run = get, .variant = YEAR_LENGTH, .types = "YearMonth LocalDate" },
  { "boolean Box.isLeapYear()", .run = is_leap, .types = "YearMonth LocalDate" },
  FIELD ("Year", "Year", MR_CALENDAR_YEAR, "YearMonth " MR_DATED),
  FIELD ("MonthValue", "Month", MR_CALENDAR_MONTH, "YearMonth " MR_DATED),
  FIELD ("DayOfMonth", "DayOfMonth", MR_CALENDAR_DAY_OF_MONTH, MR_DATED),
  FIELD ("DayOfYear", "DayOfYear", MR_CALENDAR_DAY_OF_YEAR, MR_DATED),
  FIELD ("Hour", "Hour", MR_CALENDAR_HOUR_OF_DAY, MR_TIMED),
  FIELD ("Minute", "Minute", MR_CALENDAR_MINUTE, MR_TIMED),
  FIELD ("Second", "Second", MR_CALENDAR_SECOND, MR_TIMED),
  FIELD ("Nano", "Nano", NANO, MR_TIMED),
  { "int LocalTime.toSecondOfDay()", .run = get, .variant = SECOND_OF_DAY },
  { "ZoneId ZonedDateTime.getZone()", .run = get_zone },
  { "ZoneOffset Box.getOffset()", .run = get_offset, .types = MR_ZONED },
  { "boolean Box.isBefore(Box other)", .run = in_order, .variant = -1, .types = MR_MOMENTS,
    .help = "The order in time. `compareTo` gives -1, 0 or 1." },
  { "boolean Box.isAfter(Box other)", .run = in_order, .variant = 1, .types = MR_MOMENTS },
  { "boolean Box.isEqual(Box other)", .run = in_order, .variant = 0, .types = MR_DATED },
  { "int Box.compareTo(Box other)", .run = compare_to, .types = "Timestamp " MR_MOMENTS },
  { "class Timestamp", .declares = &mr_sql_timestamp_class,
    .help = "Those of `java.sql`, in the job's zone. Either serves wherever a Date is needed." },
  CLASS ("java.sql.Date", mr_sql_date_class),
  { "new Box(long millis)", .run = of_units, .variant = 1, .types = SQL },
  { "static Timestamp Timestamp.from(Instant instant)", .run = same_instant },
  { "static Timestamp Timestamp.valueOf(LocalDateTime time)", .run = same_clock },
  { "static java.sql.Date java.sql.Date.valueOf(LocalDate day)", .run = same_clock },
  { "long Box.getTime()", .run = to_units, .variant = 1, .types = SQL },
  { "int Timestamp.getNanos()", .run = get, .variant = NANO },
  { "boolean Box.before(Date other)", .run = beside_date, .variant = -1, .types = SQL },
  { "boolean Box.after(Date other)", .run = beside_date, .variant = 1, .types = SQL },
  { "class TemporalAdjuster", .declares = &adjuster_class, .help = "The same time on another day." },
  { "Box Box.with(TemporalAdjuster day)", .run = adjust, .types = MR_DATED },
  { "static TemporalAdjuster TemporalAdjusters.firstDayOfMonth()", .run = adjuster,
    .variant = MR_CALENDAR_DAY_OF_MONTH },
  { "static TemporalAdjuster TemporalAdjusters.lastDayOfMonth()", .run = adjuster,
    .variant = -MR_CALENDAR_DAY_OF_MONTH },
  { "static TemporalAdjuster TemporalAdjusters.firstDayOfYear()", .run = adjuster,
    .variant = MR_CALENDAR_DAY_OF_YEAR },
  { "static TemporalAdjuster TemporalAdjusters.lastDayOfYear()", .run = adjuster,
    .variant = -MR_CALENDAR_DAY_OF_YEAR },
  { 0 },
};
