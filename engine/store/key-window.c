#include "engine/store/key-window.h"

enum {
  FEWEST_STRAYS = 1024,
  MOST_PLACES_FOR_ONE = 10,
  MOST_PLACES = 1 << 30, /* which with the slots' keys leaves ranks 32 bits */
};

void
mr_key_window_clear (MrKeyWindow *window)
{
  mr_region_clear (&window->region);
  *window = (MrKeyWindow){ 0 };
}

/* It has a margin on each side that is to be widened, for the numbers yet to come. */
static MrKeyWindow
plan_wider (const MrKeyWindow *window)
{
  MrKeyWindow wider = *window;
  guint64 margin = (window->most - window->least) / 4, end = window->first + window->size;

  if (!window->size || window->least < window->first)
    wider.first = window->least - MIN (margin, window->least - 1);
  wider.size = (window->most < end ? end : window->most + 1 + margin) - wider.first;
  return wider;
}

gboolean
mr_key_window_is_due (const MrKeyWindow *window, gsize memory)
{
  if (window->strays < MAX (FEWEST_STRAYS, window->held / 16))
    return FALSE;

  MrKeyWindow wider = plan_wider (window);
  return wider.size <= MIN (MOST_PLACES_FOR_ONE * ((guint64) window->held + window->strays), MOST_PLACES)
         && mr_key_window_bytes (&wider) <= memory;
}

gboolean
mr_key_window_widen (MrKeyWindow *window)
{
  MrKeyWindow wider = plan_wider (window);

  if (!mr_region_init_dense (&wider.region, mr_key_window_bytes (&wider) + sizeof *wider.ranks))
    return FALSE;
  wider.ranks = (guint32 *) (void *) wider.region.data;
  if (window->size)
    memcpy (wider.ranks + (window->first - wider.first), window->ranks, mr_key_window_bytes (window));
  mr_region_clear (&window->region);
  *window = wider;
  return TRUE;
}

gboolean
mr_key_window_take (MrKeyWindow *window, guint64 number, guint32 rank)
{
  guint64 place = mr_key_window_place (window, number);

  if (place == window->size)
    return FALSE;
  window->ranks[place] = rank;
  window->held++;
  window->strays--;
  return TRUE;
}
