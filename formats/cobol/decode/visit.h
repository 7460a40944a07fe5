/* One record, item by item, as a decoder would see it. For showing, not for speed. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef struct {
  const MrItem *item;
  gint64
      offset; /* the true one, from the start of the record with its prefix. The record may end before it */
  const guint32 *subscripts; /* from 1, for each table that is the item or around it, outermost first */
  guint n_subscripts;
  gboolean on_trial; /* it is in a branch of an area without rules */
} MrVisited;

typedef void (*MrItemVisitor) (const MrVisited *visited, gpointer data);

/* Visits a record of a sorted reading in the order of the copybook, from its 01 level on: groups too, each
 * entry in use of a table, and of an area with rules the branch that applies. Gives the record's type, or
 * NULL if it is skipped or has none. A bad count, or an area in which no rule is met, is blamed on the
 * record. */
const MrItem *mr_reading_visit (MrReading *reading, guint32 record, MrItemVisitor visitor, gpointer data);
