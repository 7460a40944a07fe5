/* The part of a key table for whole numbers that lie close together, as most identifiers do. Each number has
 * its own place in an array, which is several times smaller than slots for them, and needs no search.
 *
 * It starts all zero. The table tells it of each *stray*, a number that went to a slot instead. When a wider
 * window is due, the table makes it so and hands the strays over. For key-table.c only. */
#pragma once

#include "engine/store/keys.h"
#include "engine/store/record.h"
#include "engine/store/region.h"

typedef struct {
  MrRegion region;
  guint32 *ranks; /* 1 + what each number is numbered, or 0; after the last is a 0 for all the others */
  guint64 first, size;
  guint32 held, strays;
  guint64 least, most; /* of all that have been strays; 0 before the first */
} MrKeyWindow;

void mr_key_window_clear (MrKeyWindow *window);

static inline gsize
mr_key_window_bytes (const MrKeyWindow *window)
{
  return window->size * sizeof *window->ranks;
}

/* Numbers are those of mr_key_as_number(). One that has no place, as 0 never has, gives `size`. */
static inline guint64
mr_key_window_place (const MrKeyWindow *window, guint64 number)
{
  return MIN (number - window->first, window->size);
}

static inline void
mr_key_window_note_stray (MrKeyWindow *window, guint64 number)
{
  if (!number)
    return;
  window->strays++;
  window->least = MIN (window->least - 1, number - 1) + 1;
  window->most = MAX (window->most, number);
}

/* Whether one that has a place for all strays is worth making, and takes at most `memory`. */
gboolean mr_key_window_is_due (const MrKeyWindow *window, gsize memory);

/* FALSE, with nothing changed, if the memory cannot be had. */
gboolean mr_key_window_widen (MrKeyWindow *window);

/* Takes a stray in, if it has a place. */
gboolean mr_key_window_take (MrKeyWindow *window, guint64 number, guint32 rank);
