/* Folds any number of rows into groups, in bounded memory, and gives the groups in the plan's order.
 *
 * Groups are held in memory while they fit. Then the rows of new groups are deferred through a sieve, and the
 * held groups follow them there, saved, at the end or when they outgrow their memory. Sorted, a saved group
 * comes just before its further rows. So every function meets every value in input order, however the rows
 * went, and no two states are ever merged. The finished groups are sorted back into first-seen order,
 * and for any other order they are sorted once more.
 *
 * Each batch is numbered, folded and deferred. Numbering and folding each go in input order, but may run at
 * the same time, and deferring on any threads. Then finish, and read one call at a time. Opening what was
 * read may be left to any thread. */
#pragma once

#include "components/groups/fold.h"
#include "components/groups/hash-order.h"
#include "engine/store/pack.h"
#include "engine/store/sorter.h"

/* What bind works out. Rows have some columns with the key among them, and then the values of each fold. */
typedef struct {
  const MrKeys *keys;
  guint first_value; /* the column of the first fold */
  GArray *folds;     /* of MrFold */
  MrStateLayout layout;
  MrOrderPlan order;
  int none_if_empty;           /* with no rows there is no group, even without key columns */
  const MrPacker *head_packer; /* the key columns */
  const MrPacker *row_packer;  /* those and the values */
} MrGroupPlan;

typedef struct {
  const MrColumn *columns;
  const MrText *keys;
  const guint64 *sequences; /* no less than the number of rows before each, and ascending within a group */
  guint32 count;

  /* Numbering sets the rest. */
  guint32 *numbers;
  MrRows numbered, left;
  gboolean scattered; /* over more states than a cache holds */
  gboolean evicts;    /* they are the last that the held groups take */
} MrGroupRows;

/* Groups that follow each other: held ones from `first` on, or saved ones. */
typedef struct {
  guint32 first, count;
  MrSlice saved;
} MrGroupRun;

typedef struct MrGrouping MrGrouping;

MrGrouping *mr_grouping_new (const MrGroupPlan *plan, MrWorkspace *workspace, gsize memory, GError **error);
void mr_grouping_free (MrGrouping *grouping);

void mr_grouping_number (MrGrouping *grouping, MrGroupRows *rows, MrArena *arena);
gboolean mr_grouping_fold (MrGrouping *grouping, const MrGroupRows *rows, MrArena *arena, GError **error);

/* Only this reads the sequence numbers, and only those of the rows that were left. */
gboolean mr_grouping_defer (MrGrouping *grouping, const MrGroupRows *rows, MrArena *arena, GError **error);

/* Between batches: saves the held groups, so that all further rows are left, and may come in any order. */
gboolean mr_grouping_evict (MrGrouping *grouping, GError **error);

/* In place of all that: takes groups that were finished elsewhere and saved, which its sequence numbers
 * order. */
gboolean mr_grouping_restore (MrGrouping *grouping, const MrRecord *saved, guint32 count, GError **error);

gboolean mr_grouping_finish (MrGrouping *grouping, GError **error);

/* The next groups: at most `most`, fewer if they are large, and none at the end. */
gboolean mr_grouping_read (MrGrouping *grouping, guint32 most, MrArena *arena, MrGroupRun *run,
                           GError **error);

MrGroups mr_grouping_open (const MrGrouping *grouping, const MrGroupRun *run, MrArena *arena);
