/* Finds items by name. Names match in any case and with `_` for `-`. */
#pragma once

#include "formats/cobol/layout/layout.h"

/* The one spelling of all those that match. */
char *mr_name_fold (const char *name);

/* The parts of `OUTER.NAME` or `NAME OF OUTER`, innermost first. There is at least one. */
GStrv mr_name_split (const char *name);

gboolean mr_item_is_called (const MrItem *item, const char *name);

/* Whether the item has the first name, and groups around it have the others in their order. */
gboolean mr_item_answers_to (const MrItem *item, char *const *parts);

/* Every item of that name, in order. None is an error. */
GPtrArray *mr_layout_find_all (const MrLayout *layout, const char *name, GError **error);
