/* Where things are in a record that has DEPENDING ON.
 *
 * A walk reads the counts of one record and leaves a trail of spans: one for each item that `varies`, in the
 * order of the copybook, outer before inner. A table whose entries vary has one more before each entry. The
 * walk goes through every REDEFINES branch and never fails: a bad count matters only to who gets there. */
#pragma once

#include "formats/cobol/layout/layout.h"

typedef enum {
  MR_COUNT_GOOD,
  MR_COUNT_CUT, /* the record ends before the count does */
  MR_COUNT_BAD,
} MrCountState;

typedef struct {
  const MrItem *item;
  gint32 growth;   /* the true size less the full one; never positive */
  guint32 next;    /* the first span that is not inside this one */
  guint32 entries; /* of a table; 0 if the count is not good */
  guint32 counter; /* the true offset of the item that the table depends on */
  MrCountState state;
} MrItemSpan;

/* Counts by their bytes. A file has few different ones, and a look here is quicker than decoding them. */
typedef struct {
  struct {
    const MrItem *table;
    guint64 bytes;
    gint64 count;
  } slots[64];
} MrCountMemo;

/* Starts zeroed, and may hold any number of records. */
typedef struct {
  MrItemSpan *spans;
  guint32 count;
  guint32 *counters; /* the walk's own */
  MrCountMemo *memo; /* optional; it starts zeroed, and may serve one trail after another */
} MrTrail;

typedef struct MrWalker MrWalker;

/* With `slide`, what follows a table starts after its last entry in use; otherwise after all of them. */
MrWalker *mr_walker_new (const MrLayout *layout, gboolean slide);
void mr_walker_free (MrWalker *walker);

/* Says that `table` has so many entries when the item that it depends on holds `code`. */
gboolean mr_walker_add_code (MrWalker *walker, const MrItem *table, const char *code, guint64 entries,
                             GError **error);

/* As given to mr_walker_new(). */
gboolean mr_walker_lets_slide (const MrWalker *walker);

/* Whether anything inside a group, or inside each entry of a table, varies. */
gboolean mr_walker_entries_vary (const MrWalker *walker, const MrItem *table);

/* Whether the item's distance from the start of its record, or of its table's entry, depends on a count. */
gboolean mr_walker_moves (const MrWalker *walker, const MrItem *item);

/* Whether anything in the item but a FILLER can be elsewhere than it would be with full tables. */
gboolean mr_walker_slides (const MrWalker *walker, const MrItem *item);

/* Walks a record that varies. `bytes` are without the prefix. Gives the record's span. */
guint32 mr_walk (const MrWalker *walker, const MrItem *record, MrText bytes, MrTrail *trail, MrArena *arena);

/* The true offset of an item that is in no table. `*span` is its record's, and becomes its own if it varies.
 */
guint32 mr_walker_locate (const MrWalker *walker, const MrItem *item, const MrTrail *trail, guint32 *span);

/* Where an item that is in no table ends, in a record whose counts are good. */
gsize mr_walker_end (const MrWalker *walker, const MrItem *item, MrText bytes, MrArena *arena);

/* The entries that the cell at `bytes` gives a table, or -1. One that was never set says that there are none.
 */
gint64 mr_walker_count (const MrWalker *walker, const MrItem *table, const guint8 *bytes, MrArena *arena);

/* Why a count is MR_COUNT_BAD. */
const char *mr_explain_count (const MrItem *table, const guint8 *counter, MrArena *arena);

/* The first item of the REDEFINES area that an item is a branch of, or NULL. An 01 level has none. */
static inline const MrItem *
mr_area_of (const MrItem *item)
{
  if (!item->parent || item->renames)
    return NULL;
  return item->redefined ? item : item->redefines;
}

/* How far a span moves what follows its item. A shared area keeps its size. */
static inline gint32
mr_span_shift (const MrItemSpan *span, const MrItem *item)
{
  return mr_area_of (item) ? 0 : span->growth;
}

static inline const MrItem *
mr_record_of (const MrItem *item)
{
  while (item->parent)
    item = item->parent;
  return item;
}

/* The innermost table that is the item or around it, or NULL. */
static inline const MrItem *
mr_table_of (const MrItem *item)
{
  while (item && !item->table)
    item = item->parent;
  return item;
}
