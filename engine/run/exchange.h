/* How the rows of a step's inlets travel between the tasks of a cluster, as records of store/record.h.
 *
 * The task that has the rows packs them, and so finds every bad row while it still knows the row's origin.
 * The task that gets them adds them, inlet by inlet, and the step goes on from `collected` as ever. Both have
 * the step open. The records of one key come in input order, and a record's sequence number is `n_tags`
 * times its row's number in the whole input, plus its tag. */
#pragma once

#include "engine/run/component.h"
#include "engine/store/record.h"

typedef enum {
  MR_BY_RANGE, /* each task has a range of keys, the same for all inlets, and gives its rows in key order */
  MR_IN_TURN,  /* each has rows that follow each other, one inlet after another */
  /* A task that has all the rows of some keys works on them, and `drain` sends the outcome on to where its
   * row's number belongs. There it is restored and collected, and so leaves in first-seen order. */
  MR_BY_KEY_AND_BACK,
  /* A small lookup goes whole to every task. A large one is spread by key, and the tasks that will look rows
   * up first ask for their keys, and add what `answer` gives them. */
  MR_ON_REQUEST,
} MrRouting;

/* For some rows of a batch, one after the other from [0]. Keys are as the sorter wants them. */
typedef struct {
  MrRows rows;
  const MrText *keys; /* NULL if all are empty */
  const MrText *payloads;
  const guint8 *tags; /* or NULL */
} MrPacked;

typedef struct MrOutbox MrOutbox;

/* It may overwrite the array. */
typedef gboolean (*MrAddRecords) (MrStep *inlet, MrRecord *records, guint32 count, MrArena *arena,
                                  GError **error);

struct MrExchange {
  MrRouting routing;
  guint n_tags;                                                         /* at least 1 */
  MrPacked (*pack) (MrStep *inlet, MrTask *task, const MrBatch *batch); /* a parallel stage */
  MrAddRecords add;

  /* Optional: whether one task must have all of the inlet's rows, or for a lookup every task. */
  gboolean (*is_whole) (const MrStep *inlet);

  /* After `collected`: puts each outcome at the sequence number of its first row. */
  gboolean (*drain) (MrStep *inlet, MrOutbox *outbox, GError **error);
  MrAddRecords restore;

  /* After `collected`: puts the records of each key at the sequence number of the one that asks for it. */
  gboolean (*answer) (MrStep *inlet, const MrRecord *asks, guint32 count, MrOutbox *outbox, MrArena *arena,
                      GError **error);

  /* Optional: holds the sums of all the tasks' tallies to the step's limits. The step is not open. */
  gboolean (*judge) (MrStep *step, const guint64 *tallies, GError **error);
};

/* A record for each packed row of the batch, numbered after the rows that the inlet had before. */
MrRecord *mr_task_records (MrTask *task, const MrBatch *batch, MrPacked packed, guint n_tags);

gboolean mr_outbox_put (MrOutbox *outbox, guint64 place, const MrRecord *record, GError **error);

/* In bind: whether this is a cluster's task, in which the step's inlets are filled by `add` alone. */
gboolean mr_step_is_in_task (const MrStep *step);

/* From `drain`: accounts for rows that go no further. */
void mr_step_count_filtered (MrStep *step, guint64 count);

/* From a stage that is about to look keys up. FALSE means that they are only being asked for, and that the
 * rows should go no further. */
gboolean mr_task_ask (MrTask *task, MrStep *inlet, const MrText *keys, guint32 count);
