/* The calendar, time zones, and date patterns in the letters of Java's SimpleDateFormat. */
#pragma once

#include "engine/data/text.h"

typedef struct MrDatePattern MrDatePattern;

/* A compiled pattern is immutable, and may be shared between threads. */
MrDatePattern *mr_date_pattern_new (const char *pattern, GError **error);
void mr_date_pattern_free (MrDatePattern *pattern);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDatePattern, mr_date_pattern_free)
