/* A job whose rows are worked on by the tasks of a cluster, such as Spark's.
 *
 * The *driver* runs the job as ever: its triggers, its contexts and whatever only acts. A subjob that reads
 * files is *spread*: each of its flows becomes one or more *passes*, and a pass is some tasks with the same
 * orders. A task takes in parcels, sends others, and ends with a report. It changes nothing that the driver
 * does not adopt, so it may run any number of times.
 *
 * The cluster only runs tasks and moves parcels. Orders, parcels and reports mean nothing to it. */
#pragma once

#include "engine/run/run.h"

/* Parcels that a pass takes in: those of one exchange of an earlier pass. Each goes to the task
 * (first + bucket) * n_tasks / total, or with a total of 0 to every task. */
typedef struct {
  guint pass, exchange;
  guint first, total;
} MrRoute;

typedef struct {
  guint number;
  guint oldest;      /* the parcels of passes before this one are no longer needed */
  const char *title; /* for people */
  guint n_tasks;
  const void *orders;
  gsize size;
  const MrRoute *routes;
  guint n_routes;
  gboolean sends;   /* a later pass will take parcels of it */
  GBytes **reports; /* for the cluster to set: that of one attempt at each task */
} MrPass;

typedef struct MrCluster {
  guint cores;
  guint64 task_bytes;      /* about how much input a task should have */
  guint64 broadcast_bytes; /* the largest lookup that every task gets whole */
  guint64 task_memory;     /* 0 for its share of its machine's */
  /* Gives NULL, or why the pass could not be run. */
  const char *(*run) (MrPass *pass);

  guint n_passes, oldest, n_spreads; /* the engine's */
} MrCluster;

typedef struct {
  guint exchange; /* of a parcel that comes in: the number of its route */
  guint bucket;
  const void *data;
  gsize size;
} MrParcel;

typedef enum { MR_NO_MORE_PARCELS, MR_PARCEL_RECEIVED, MR_PARCEL_LOST } MrReceipt;

typedef struct {
  guint number; /* of the task, from 0 */
  guint threads;
  /* Parcels come by route, then by the task that sent them, and then as they were sent. The data of each is
   * borrowed until the next call. Calls of both come from any one thread at a time. */
  MrReceipt (*receive) (MrParcel *parcel);
  gboolean (*send) (const MrParcel *parcel);
} MrWorker;

/* Runs a task, and gives its report, also after a failure. `options` has only the components and readers. */
GBytes *mr_cluster_work (GBytes *orders, const MrWorker *worker, const MrRunOptions *options);
