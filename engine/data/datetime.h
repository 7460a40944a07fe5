/* Dates and timestamps to and from text, by patterns in the letters of Java's SimpleDateFormat.
 *
 * Names are English and weeks are those of the United States. Unlike Java's, a run of more than three S is a
 * fraction of a second, so SSSSSS is microseconds. */
#pragma once

#include "engine/data/calendar.h"
#include "engine/data/column.h"

typedef struct MrDatePattern MrDatePattern;

/* A compiled pattern is immutable, and may be shared between threads. */
MrDatePattern *mr_date_pattern_new (const char *pattern, GError **error);
void mr_date_pattern_free (MrDatePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDatePattern, mr_date_pattern_free)

/* How dates and times are spelled. All zero means ISO 8601 in UTC. */
typedef struct {
  const MrDatePattern *pattern;
  GTimeZone *zone;
} MrSpelling;

/* Reads a date or a timestamp, strictly. With no pattern it takes ISO 8601 and the spellings that cannot be
 * mistaken. Gives NULL, or why not. */
const char *mr_datetime_parse (MrType type, MrText text, const MrSpelling *spelling, MrArena *arena,
                               gint64 *result);

MrText mr_datetime_format (MrType type, gint64 value, const MrSpelling *spelling, MrArena *arena);

/* Formats `rows` of a column into `cells`: by row number if `by_row`, else one after the other. A null gives
 * empty text. */
void mr_datetime_format_column (const MrColumn *column, MrRows rows, const MrSpelling *spelling,
                                gboolean by_row, MrArena *arena, MrText *cells);
