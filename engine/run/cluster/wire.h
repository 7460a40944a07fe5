/* What the driver and its tasks tell each other, as GVariants. Both have bound the same job, and name a step
 * by its place among those of its subjob. */
#pragma once

#include "engine/run/plan.h"

typedef enum {
  MR_PASS_ROWS,   /* runs a flow: writes its files, and sends what reaches its inlets */
  MR_PASS_SAMPLE, /* runs only the way to one inlet, and reports some of its keys */
  MR_PASS_ASK,    /* runs only the way to a lookup's step, and sends each key that it would look up */
  MR_PASS_ANSWER, /* takes in a lookup's rows and those keys, and sends the rows that were asked for */
  MR_PASS_GATHER, /* takes in an inlet's rows, and sends what its step makes of them */
} MrPassKind;

/* What the records of a route are to its inlet. */
typedef enum { MR_FEED_ROWS, MR_FEED_OUTCOMES, MR_FEED_ASKS, MR_FEED_ANSWERS } MrFeedKind;

/* An inlet, an MrFeedKind, all the rows that it had and that were rejected on their way, and for
 * MR_FEED_ROWS the rows before those of each sender. */
#define MR_FEED_TYPE "(uuttat)"

/* An inlet, its buckets, the places that they share, and for a range the least key of each but the first. */
#define MR_OUTBOX_TYPE "(uutaay)"

/* A step that writes a file, and the path of a file in the folder for its attempts. */
#define MR_SINK_TYPE "(uay)"

/* The version, the job with its state, the subjob and a hash of its columns, the memory, an MrPassKind, the
 * source or inlet that the pass starts from, the inlet that it is about, its tasks, any index of the source,
 * and the feeds, outboxes and sinks. */
#define MR_ORDERS_TYPE                                                                                       \
  "(svuttuuuumay"                                                                                            \
  "a" MR_FEED_TYPE "a" MR_OUTBOX_TYPE "a" MR_SINK_TYPE ")"

enum {
  MR_ORDERS_VERSION,
  MR_ORDERS_JOB,
  MR_ORDERS_SUBJOB,
  MR_ORDERS_COLUMNS,
  MR_ORDERS_MEMORY,
  MR_ORDERS_KIND,
  MR_ORDERS_START,
  MR_ORDERS_TARGET,
  MR_ORDERS_TASKS,
  MR_ORDERS_INDEX,
  MR_ORDERS_FEEDS,
  MR_ORDERS_OUTBOXES,
  MR_ORDERS_SINKS,
};

/* A failure: its step, code and message, which is none if all went well, and its MrEnding. */
#define MR_FAILURE_TYPE "(uiaybbbi)"

/* What went into an outbox or came by a route. */
typedef struct {
  guint64 rows; /* that the inlet had */
  guint64 bytes;
  guint64 digest; /* a sum over the records, so that it is the same wherever they go */
  guint64 probes; /* the same over the keys that were looked up, or would have been */
} MrTraffic;

/* The failure, each step's counts, the traffic of the outboxes and of the feeds, a sample of keys, and the
 * name of the attempt. */
#define MR_REPORT_TYPE "(" MR_FAILURE_TYPE "a(atay)a(tttt)a(tttt)aayay)"

enum {
  MR_REPORT_FAILURE,
  MR_REPORT_COUNTS,
  MR_REPORT_SENT,
  MR_REPORT_RECEIVED,
  MR_REPORT_SAMPLE,
  MR_REPORT_ATTEMPT
};

guint mr_wire_step_number (const MrStep *step);

/* Any bytes, or a string that need not be UTF-8 and may be NULL. What is read lasts as long as the whole. */
GVariant *mr_wire_bytes (MrText bytes);
GVariant *mr_wire_string (const char *string);
MrText mr_wire_get_bytes (GVariant *whole, gsize child);
const char *mr_wire_get_string (GVariant *whole, gsize child);

/* A member of the type u or t. */
guint64 mr_wire_get_number (GVariant *whole, gsize child);

/* A member that is an array of things of one size. */
gconstpointer mr_wire_get_array (GVariant *whole, gsize child, gsize size, gsize *count);

/* Changes when the name, type or use of any column in the subjob does. */
guint64 mr_wire_hash_columns (const MrSubjob *subjob);

/* What each step of a task has counted, and adding that to the driver's steps. The latter also adds each
 * step's tallies to its array among `tallies`. */
GVariant *mr_wire_counts (const MrSubjob *subjob);
void mr_wire_add_counts (MrSubjob *subjob, GVariant *counts, guint64 *const *tallies);

GVariant *mr_wire_failure (const MrFailure *failure);

/* Makes it the subjob's, if it is one. Gives whether all went well. */
gboolean mr_wire_take_failure (MrSubjob *subjob, GVariant *failure);
