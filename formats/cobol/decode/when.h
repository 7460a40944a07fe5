/* A condition on a record: an expression over its items, evaluated by column.
 *
 * Items and 88 levels are named as in the copybook, in any case and with `-` or `_`. Only those that are
 * named are decoded, leniently: an invalid number is null. A condition that cannot be evaluated is not met.
 */
#pragma once

#include "formats/cobol/decode/cells.h"

/* The items that the conditions of one area read. Those that hold the same bytes are read once. */
typedef struct MrProbes MrProbes;

MrProbes *mr_probes_new (const MrLayout *layout, const MrWalker *walker, guint32 prefix, const MrEnv *env);
void mr_probes_free (MrProbes *probes);

/* Where mr_when_test() keeps what it has read at one site. */
MrColumn *mr_probes_cache (const MrProbes *probes, MrArena *arena);

/* `KIND is "ZZ"`: what the conditions saw in a row. */
const char *mr_probes_show (const MrProbes *probes, MrColumn *cache, const MrSite *site, guint32 row);

typedef struct MrWhen MrWhen;

/* Names resolve in `within` first, then in each group around it, then anywhere. It may be NULL. */
MrWhen *mr_when_new (MrProbes *probes, const MrItem *within, const char *source, GError **error);
void mr_when_free (MrWhen *when);

const char *mr_when_source (const MrWhen *when);

/* The rows that meet the condition. `cache` may be NULL. */
MrRows mr_when_test (const MrWhen *when, const MrSite *site, MrRows rows, MrColumn *cache);

/* Of guint32: the bytes, from the start of the prefix, that alone decide it. NULL if they cannot be listed.
 */
const GArray *mr_when_bytes (const MrWhen *when);

/* A copy of an item that gives its bytes as text or as they are. It borrows from the item; g_free() it. */
MrItem *mr_item_view (const MrItem *item, MrCoding coding);
