/* One pass, as the driver sees it: give it its feeds, outboxes and sinks, run it, and settle it. */
#pragma once

#include "engine/io/part-folder.h"
#include "engine/run/cluster/cluster.h"
#include "engine/run/cluster/wire.h"

/* What the tasks of a pass have sent by one outbox. */
typedef struct {
  guint pass, exchange;
  guint n_senders, n_buckets;
  MrTraffic traffic; /* of them all */
  GArray *before;    /* of guint64: for each sender, the first sequence number of its rows */
} MrSent;

typedef struct {
  MrStep *inlet;
  MrFeedKind kind;
  const MrSent *sent;
  guint first, total; /* as in MrRoute */
  guint64 probes;     /* for answers: those of the pass that has asked */
} MrFeed;

typedef struct {
  MrStep *inlet;
  guint n_buckets;
  guint64 places;
  GVariant *bounds; /* or NULL */
  MrSent *sent;     /* which the pass fills in */
} MrDispatch;

typedef struct {
  MrPassKind kind;
  MrStep *start, *target; /* the latter may be NULL */
  guint n_tasks;
  GBytes *index;
  const GArray *feeds; /* of MrFeed */
  const MrDispatch *dispatches;
  guint n_dispatches;
  struct MrSamples *samples; /* where those of the tasks go */
} MrPassPlan;

/* Has the cluster run it. The tasks then take effect in their order, as though one had run after the other,
 * up to the first that fails the subjob: their counts are added, and their parts adopted. A pass that only
 * samples or asks counts nothing. */
gboolean mr_pass_run (const MrPassPlan *plan);
