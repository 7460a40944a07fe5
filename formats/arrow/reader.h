/* Slots of another library's array as a column. Everything is copied, so the array may then be released. */
#pragma once

#include "engine/data/column.h"
#include "formats/arrow/type.h"

typedef struct {
  GTimeZone *zone; /* that of timestamps without one; NULL for UTC */
  MrArena *arena;
  MrFaults *faults; /* a value that cannot be held exactly adds one */
} MrArrowReader;

/* `count` slots from `first` on, of an array that the type describes. */
MrColumn mr_arrow_read (const MrArrowReader *reader, const MrArrowType *type, const struct ArrowArray *array,
                        gint64 first, guint32 count);

/* Roughly the bytes that reading them takes. */
gsize mr_arrow_weigh (const MrArrowType *type, const struct ArrowArray *array, gint64 first, gint64 count);
