/* One batch on its way through a subjob, with all that the steps have made of it. For engine/run only.
 *
 * A task has no effect outside itself until it is settled, which happens in input order. So it does not
 * matter how far later batches, or later rows of this one, had come when a row fails the job: the outcome is
 * that of a loop which takes one row at a time, depth first, and stops there. */
#pragma once

#include "engine/run/plan.h"

typedef struct {
  guint tally;
  guint64 count;
} MrTallied;

/* A place in the row-by-row loop: a row, and a step that has it. */
typedef struct {
  const MrLineage *lineage;
  guint32 row;
  guint rank;
} MrPosition;

/* What one step did with the batch. */
typedef struct {
  MrBatch received; /* until it is counted */
  MrBatch input;    /* the same, or the current piece */
  guint32 taken;    /* rows of the step before that this one has had, with that step's earlier pieces */
  MrBatch *outputs; /* for each port; NULL until the step has had rows */
  MrFaults faults;
  MrRows filtered, rejected;
  guint32 absorbed;
  MrFrame *frame;
  void *slot;
  MrTallied *tallied;
  guint32 n_tallied;
  guint64 rows_before;
  guint64 nanoseconds;
} MrVisit;

/* Lines that wait to be written. */
typedef struct {
  MrStep *step;
  MrOutput *output;
  const MrLineage *lineage;
  MrLines lines;
  guint32 delivered;    /* of the lines */
  MrHandOver hand_over; /* in place of an output, and then the lines have only rows */
  void *data;
} MrBlock;

/* All that the task has for one output, in the order of rows. */
typedef struct {
  MrStep *step; /* the one that a failure to write is laid to */
  MrOutput *output;
  MrText bytes;
} MrDelivery;

struct MrTask {
  MrArena *arena;
  MrFlow *flow;
  guint64 number; /* in the input, from 0 */
  guint stage;    /* the next one */
  MrOrigin origin;
  const char *line_name; /* or NULL */
  guint64 bytes_done, bytes_total;
  GError *framing_error; /* then it has no records */

  /* Whoever runs the task says here how mr_task_flush() takes a piece onward. */
  gboolean (*pass_piece) (MrTask *task, gpointer data);
  MrTask *(*find_ahead) (const MrTask *task, guint distance, gpointer data); /* or NULL */
  gpointer runner;
  const MrPosition *horizon; /* while a piece is passed on: its end */
  gboolean ended;            /* a flush has found or made the subjob failed */

  MrStep *step;    /* whose stage is running */
  MrVisit *visits; /* by rank */
  GArray *blocks;  /* of MrBlock, by rank */
  MrDelivery *deliveries;
  guint32 n_deliveries;

  /* The earliest failure so far. */
  struct {
    MrStep *step;
    MrPosition position;
    const char *message;
    MrErrorCode code;
    MrEnding ending;
  } failure;
};

/* The run keeps spare tasks, so that their arenas are reused. One thread at a time. */
MrTask *mr_task_take (MrRun *run);
void mr_task_put_back (MrTask *task);
void mr_task_free (MrTask *task);

/* In nanoseconds, for timing the steps. */
guint64 mr_task_clock (const MrTask *task);

/* Forgets the last batch, and has the source frame the next. FALSE at the end of the input. */
gboolean mr_task_start (MrTask *task, MrFlow *flow, guint64 number, guint32 most);

void mr_task_run_stage (MrTask *task, const MrStage *stage);

/* The first stage of every inlet. */
void mr_task_number_rows (MrStep *inlet, MrTask *task, const MrBatch *batch);

/* Notes a failure at a row of the step's input, unless there is an earlier one. Gives whether it did. */
gboolean mr_task_fail_at (MrTask *task, MrStep *step, MrFault fault);

/* Whether it has failed within the horizon. */
gboolean mr_task_has_failed (const MrTask *task);

/* How many of the rows, which are at the step or leave it, the row-by-row loop would reach before the failure
 * or the horizon. */
guint32 mr_task_reached (const MrTask *task, const MrStep *step, const MrLineage *lineage, MrRows rows);

/* Queues text for the console, for the current step. It may be in any order of rows. */
void mr_task_print (MrTask *task, MrPrint *prints, guint32 count);

/* deliver.c: merges the blocks into deliveries. This can be done ahead, in parallel. */
void mr_task_assemble (MrTask *task);

/* deliver.c: writes them, in input order. */
gboolean mr_task_deliver (MrTask *task);

/* deliver.c: prepares those outputs for more. It can take long, so no batch should wait on the caller. */
void mr_task_make_room (MrTask *task);

/* settle.c: counts what the steps from one rank to another did, and delivers. In input order. Gives FALSE
 * once it has failed the subjob. */
gboolean mr_task_settle (MrTask *task, guint first_rank, guint last_rank);

/* pieces.c: a `pass_piece` for a task that is the oldest of its flow. */
gboolean mr_task_pass_piece (MrTask *task);
