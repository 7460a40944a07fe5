/* What a time zone's clocks show at a moment. A NULL zone is UTC.
 *
 * GLib walks all of a zone's transitions for each question, so every thread keeps the answers that it got. */
#pragma once

#include "engine/data/rows.h"
#include "engine/data/text.h"

typedef struct {
  gint32 offset;     /* seconds ahead of UTC */
  gint32 saving;     /* how many of them are for daylight saving */
  const char *label; /* the abbreviation, such as CEST */
} MrZoneTime;

/* `seconds` count from 1970 in UTC. */
MrZoneTime mr_zone_at (GTimeZone *zone, gint64 seconds);

/* The offset to take from what the clocks show. A time that they show twice is the later one, and one that
 * they skip has the offset from before the gap. */
gint32 mr_zone_offset_of_clock (GTimeZone *zone, gint64 shown);

/* Adds the offset to each of the timestamps, which count microseconds. It is right for 30,000 years back. */
void mr_zone_to_clock (GTimeZone *zone, gint64 *timestamps, guint32 count);

/* The reverse, for `rows`. Those just before a change of the clocks are left as they are, and added to
 * `unsure`. */
void mr_zone_from_clock (GTimeZone *zone, gint64 *timestamps, MrRows rows, guint32 *unsure,
                         guint32 *n_unsure);

/* The system's zone, or NULL if that is UTC. */
GTimeZone *mr_zone_new_local (void);

/* Its identifier is the offset, as in +01:00. */
GTimeZone *mr_zone_new_fixed (gint32 offset);

/* As Java's ZoneId reads it: a region, or an offset such as +01:00, GMT+1 or UTC+01:00, which all lie east of
 * Greenwich. NULL if it is unknown. */
GTimeZone *mr_zone_new_named (const char *name);

/* A zone's name at the start of `text`, such as CEST or Pacific Standard Time. The zone's own abbreviations
 * about the time `shown` come first. Gives the length of the name, or 0. */
gsize mr_zone_read_name (MrText text, GTimeZone *zone, gint64 shown, gint32 *offset);

/* The name in full, or the abbreviation if that is all there is. */
const char *mr_zone_full_name (MrZoneTime time);
