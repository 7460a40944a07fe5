#include "engine/data/zone.h"

enum { SPAN_BITS = 22, N_SPANS = 1024, MOST_ZONES = 8, HOUR = 3600, DAY = 24 * HOUR };

/* About seven weeks of one zone, in which the clocks change once at most. */
typedef struct {
  const GTimeZone *zone;
  gint64 number;
  gint64 change;
  MrZoneTime times[2]; /* before the change, and from then on */
} Span;

typedef struct {
  GPtrArray *zones; /* references, so that an address never comes to mean another zone */
  Span spans[N_SPANS];
} Memory;

static _Thread_local Memory *memory;

static void
forget (gpointer data)
{
  g_ptr_array_unref (((Memory *) data)->zones);
  g_free (data);
}

static void
hold (GTimeZone *zone)
{
  static GPrivate owner = G_PRIVATE_INIT (forget);

  if (memory && g_ptr_array_find (memory->zones, zone, NULL))
    return;
  if (!memory || memory->zones->len == MOST_ZONES) {
    memory = g_new0 (Memory, 1);
    memory->zones = g_ptr_array_new_with_free_func ((GDestroyNotify) g_time_zone_unref);
    g_private_replace (&owner, memory);
  }
  g_ptr_array_add (memory->zones, g_time_zone_ref (zone));
}

static gint
interval_at (GTimeZone *zone, gint64 seconds)
{
  return g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, seconds);
}

static MrZoneTime
time_in (GTimeZone *zone, gint interval)
{
  return (MrZoneTime){ g_time_zone_get_offset (zone, interval),
                       g_time_zone_is_dst (zone, interval) ? HOUR : 0,
                       g_time_zone_get_abbreviation (zone, interval) };
}

static MrZoneTime
look_up (GTimeZone *zone, gint64 seconds)
{
  gint64 number = seconds >> SPAN_BITS, low = number * (1 << SPAN_BITS), high = low + (1 << SPAN_BITS) - 1;
  gint first = interval_at (zone, low), last = interval_at (zone, high);

  if (last > first + 1)
    return time_in (zone, interval_at (zone, seconds));
  while (first != last && low + 1 < high) {
    gint64 middle = low + (high - low) / 2;

    *(interval_at (zone, middle) == first ? &low : &high) = middle;
  }
  hold (zone);

  Span *span = &memory->spans[number & (N_SPANS - 1)];
  *span = (Span){ zone, number, high, { time_in (zone, first), time_in (zone, last) } };
  return span->times[seconds >= high];
}

/* NULL if it is not known yet. */
static inline const Span *
span_at (const Memory *known, const GTimeZone *zone, gint64 seconds)
{
  const Span *span = known ? &known->spans[seconds >> SPAN_BITS & (N_SPANS - 1)] : NULL;

  return span && span->zone == zone && span->number == seconds >> SPAN_BITS ? span : NULL;
}

MrZoneTime
mr_zone_at (GTimeZone *zone, gint64 seconds)
{
  const Span *span = zone ? span_at (memory, zone, seconds) : NULL;

  return span   ? span->times[seconds >= span->change]
         : zone ? look_up (zone, seconds)
                : (MrZoneTime){ .label = "UTC" };
}

static inline gint64
offset_at (GTimeZone *zone, gint64 seconds)
{
  const Span *span = span_at (memory, zone, seconds);

  return G_LIKELY (span) ? span->times[seconds >= span->change].offset : look_up (zone, seconds).offset;
}

/* Division of what is positive is quicker, and rounds down. */
static inline gint64
seconds_of (gint64 timestamp)
{
  const gint64 lead = G_GINT64_CONSTANT (1) << 40;

  return (gint64) (((guint64) timestamp + lead * G_USEC_PER_SEC) / G_USEC_PER_SEC) - lead;
}

void
mr_zone_to_clock (GTimeZone *zone, gint64 *timestamps, guint32 count)
{
  for (guint32 i = 0; i < count; i++)
    timestamps[i] += offset_at (zone, seconds_of (timestamps[i])) * G_USEC_PER_SEC;
}

void
mr_zone_from_clock (GTimeZone *zone, gint64 *timestamps, MrRows rows, guint32 *unsure, guint32 *n_unsure)
{
  MR_EACH_ROW (row, rows) {
    gint64 shown = seconds_of (timestamps[row]), offset = offset_at (zone, shown + DAY);

    /* The offset from after any change holds, unless that change is still to come. */
    if (G_LIKELY (offset_at (zone, shown - offset) == offset))
      timestamps[row] -= offset * G_USEC_PER_SEC;
    else
      unsure[(*n_unsure)++] = row;
  }
}

gint32
mr_zone_offset_of_clock (GTimeZone *zone, gint64 shown)
{
  gint32 after = mr_zone_at (zone, shown + DAY).offset, found = mr_zone_at (zone, shown - after).offset;

  return found == after ? after : mr_zone_at (zone, shown - DAY).offset;
}

GTimeZone *
mr_zone_new_local (void)
{
  GTimeZone *zone = g_time_zone_new_local ();

  if (interval_at (zone, G_MAXINT32) > 0 || strcmp (g_time_zone_get_abbreviation (zone, 0), "UTC") != 0)
    return zone;
  g_time_zone_unref (zone);
  return NULL;
}

GTimeZone *
mr_zone_new_fixed (gint32 offset)
{
  char id[sizeof "+596523:00:00"];

  g_snprintf (id, sizeof id, "%c%02d:%02d:%02d", offset < 0 ? '-' : '+', ABS (offset) / HOUR,
              ABS (offset) / 60 % 60, ABS (offset) % 60);
  if (offset % 60 == 0)
    *strrchr (id, ':') = '\0';
  return g_time_zone_new_identifier (id);
}

/* +1, +01, +0130 or +01:30. */
static GTimeZone *
zone_at_offset (const char *text)
{
  if (!g_regex_match_simple ("^[-+](\\d|[01]\\d|2[0-3])(:?[0-5]\\d)?$", text, 0, 0))
    return NULL;

  char *end;
  gint32 number = (gint32) strtol (text + 1, &end, 10), hours = end - text > 3 ? number / 100 : number;
  gint32 minutes = *end ? (gint32) strtol (end + 1, NULL, 10) : end - text > 3 ? number % 100 : 0;
  return mr_zone_new_fixed ((*text == '-' ? -60 : 60) * (hours * 60 + minutes));
}

/* GLib would also take a path, or a rule of POSIX's in which the sign is reversed. */
static GTimeZone *
zone_of_region (const char *name)
{
  return g_regex_match_simple ("^([A-Za-z]+(/[-+\\w]+)*|EST5EDT|CST6CDT|MST7MDT|PST8PDT|GMT0)$", name, 0, 0)
             ? g_time_zone_new_identifier (name)
             : NULL;
}

GTimeZone *
mr_zone_new_named (const char *name)
{
  gsize prefix = g_str_has_prefix (name, "GMT") || g_str_has_prefix (name, "UTC") ? 3
                 : g_str_has_prefix (name, "UT")                                  ? 2
                                                                                  : 0;
  GTimeZone *zone =
      zone_at_offset (g_str_equal (name, "Z") || g_str_equal (name, "UT") ? "+0" : name + prefix);

  return zone ? zone : zone_of_region (name);
}

static const struct {
  const char *label, *name;
  gint32 minutes;
} known[] = {
  { "UTC", "Coordinated Universal Time", 0 },
  { "GMT", "Greenwich Mean Time", 0 },
  { "WET", "Western European Standard Time", 0 },
  { "WEST", "Western European Summer Time", 60 },
  { "BST", "British Summer Time", 60 },
  { "CET", "Central European Standard Time", 60 },
  { "CEST", "Central European Summer Time", 120 },
  { "EET", "Eastern European Standard Time", 120 },
  { "EEST", "Eastern European Summer Time", 180 },
  { "SAST", "South Africa Standard Time", 120 },
  { "MSK", "Moscow Standard Time", 180 },
  { "IST", "India Standard Time", 330 },
  { "ICT", "Indochina Time", 420 },
  { "SGT", "Singapore Standard Time", 480 },
  { "HKT", "Hong Kong Standard Time", 480 },
  { "JST", "Japan Standard Time", 540 },
  { "KST", "Korean Standard Time", 540 },
  { "AEST", "Australian Eastern Standard Time", 600 },
  { "AEDT", "Australian Eastern Daylight Time", 660 },
  { "NZST", "New Zealand Standard Time", 720 },
  { "NZDT", "New Zealand Daylight Time", 780 },
  { "BRT", "Brasilia Standard Time", -180 },
  { "EST", "Eastern Standard Time", -300 },
  { "EDT", "Eastern Daylight Time", -240 },
  { "CST", "Central Standard Time", -360 },
  { "CDT", "Central Daylight Time", -300 },
  { "MST", "Mountain Standard Time", -420 },
  { "MDT", "Mountain Daylight Time", -360 },
  { "PST", "Pacific Standard Time", -480 },
  { "PDT", "Pacific Daylight Time", -420 },
};

static gsize
size_if_first (MrText text, const char *word)
{
  gsize size = strlen (word);

  return text.size >= size && g_ascii_strncasecmp (text.data, word, size) == 0 ? size : 0;
}

gsize
mr_zone_read_name (MrText text, GTimeZone *zone, gint64 shown, gint32 *offset)
{
  gsize size = 0;

  for (gint64 season = 0; zone && season < 3 && !size; season++) {
    MrZoneTime time = mr_zone_at (zone, shown + season * 122 * DAY);

    size = size_if_first (text, time.label);
    *offset = time.offset;
  }
  for (gsize i = 0; i < G_N_ELEMENTS (known) && !size; i++) {
    size = MAX (size_if_first (text, known[i].name), size_if_first (text, known[i].label));
    *offset = known[i].minutes * 60;
  }
  return size;
}

const char *
mr_zone_full_name (MrZoneTime time)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known); i++)
    if (known[i].minutes * 60 == time.offset && strcmp (known[i].label, time.label) == 0)
      return known[i].name;
  return time.label;
}
