/* What the files that read arrays have in common. */
#pragma once

#include "formats/arrow/reader.h"

/* Slots of one array, with its offset added already. */
typedef struct {
  const MrArrowReader *reader;
  const MrArrowType *type;
  const struct ArrowArray *array;
  gint64 first;     /* where they follow one another */
  const gint64 *at; /* or else each one's place */
  guint32 count;
  guint8 *nulls;         /* or NULL. A null slot's place must not be read if it is in `at` */
  const guint32 *owners; /* each one's row; NULL for its own number */
} MrArrowSlots;

static inline gboolean
mr_arrow_slot_is_null (const MrArrowSlots *slots, guint32 i)
{
  return slots->nulls && slots->nulls[i];
}

static inline gint64
mr_arrow_place (const MrArrowSlots *slots, guint32 i)
{
  return slots->at ? slots->at[i] : slots->first + i;
}

static inline gboolean
mr_arrow_bit (const void *bitmap, gint64 place)
{
  return ((const guint8 *) bitmap)[place >> 3] >> (place & 7) & 1;
}

/* Buffers need not be aligned. */
#define MR_ARROW_LOAD(Type, buffer, place)                                                                   \
  ({                                                                                                         \
    Type loaded_;                                                                                            \
    memcpy (&loaded_, (const char *) (buffer) + (place) * (gint64) sizeof loaded_, sizeof loaded_);          \
    loaded_;                                                                                                 \
  })

static inline gint64
mr_arrow_offset (const void *buffer, guint width, gint64 place)
{
  return width == sizeof (gint32) ? MR_ARROW_LOAD (gint32, buffer, place)
                                  : MR_ARROW_LOAD (gint64, buffer, place);
}

/* Makes the row of slot `i` bad. */
void mr_arrow_refuse (const MrArrowSlots *slots, guint32 i, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Of a type of whole numbers, dates or timestamps, as they are. A null gives 0. */
gint64 *mr_arrow_read_wholes (const MrArrowSlots *slots);

/* Of a type without children, and at least one slot. It leaves `nulls` to the caller. */
MrColumn mr_arrow_read_leaf (const MrArrowSlots *slots);
