/* One record, item by item, as a decoder would see it. For showing, not for speed. */
#pragma once

#include "formats/cobol/decode/reading.h"

typedef struct {
  const MrItem *item;
  gint64
      offset; /* the true one, from the start of the record with its prefix. The record may end before it */
  const guint32 *subscripts; /* from 1, for each table that is the item or around it, outermost first */
  guint n_subscripts;
  gboolean on_trial;    /* it is in a branch of an area without rules, or is passed over */
  gboolean passed_over; /* it is in a branch that the rules did not choose */
} MrVisited;

/* Which branches of an area with rules are visited. With all, so is a record that meets no rule for a branch.
 */
typedef enum { MR_BRANCHES_CHOSEN, MR_BRANCHES_ALL } MrBranches;

typedef void (*MrItemVisitor) (const MrVisited *visited, gpointer data);

/* Visits a record of a sorted reading in the order of the copybook, from its 01 level on: groups too, and
 * each entry in use of a table. Gives the record's type, or NULL if it is skipped or has none. A bad count,
 * or an area in which no rule is met, is blamed on the record. */
const MrItem *mr_reading_visit (MrReading *reading, guint32 record, MrBranches branches,
                                MrItemVisitor visitor, gpointer data);
