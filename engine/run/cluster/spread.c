/* The planner's cuts: the passes that a subjob's flows become. A flow ends at its inlets, so that is where
 * rows change tasks.
 *
 * Throughout, the rows of a flow are those of its first task, then those of its second, and so on, in the
 * order of a local run. Ranges keep that order by themselves. What is spread by key goes back to where its
 * row's number belongs, and the rows that look something up do not move at all. */
#include "engine/run/cluster-hooks.h"
#include "engine/run/cluster/bounds.h"
#include "engine/run/cluster/pass.h"
#include "engine/run/exchange.h"
#include "engine/run/fill.h"
#include "engine/run/split.h"
#include "engine/run/step-paths.h"

enum {
  MOST_TASKS = 99999,
  MOST_BUCKETS = 1024,
  /* How many tasks will share them is known only once they are full. */
  BUCKETS_PER_TASK = 4,
  /* Less than that is not worth a task of its own, even for an idle core. */
  LEAST_TASK_BYTES = 16 << 20,
};

/* Of an inlet: what the passes about it have sent. */
typedef struct {
  MrSent rows, outcomes, asks, answers;
  guint n_ranges; /* 0 until the bounds of its step are known */
  GVariant *bounds;
} Exchange;

/* Of a flow: what its tasks start from. */
typedef struct {
  guint n_tasks;
  gboolean is_unmeasured; /* it has one task, however many rows */
  GBytes *index;
  GArray *feeds; /* NULL until it is made ready */
} Start;

typedef struct MrSpread {
  MrSubjob *subjob;
  MrCluster *cluster;
  Exchange *exchanges; /* by step */
  Start *starts;       /* by source */
} Spread;

gboolean
mr_spread_begin (MrSubjob *subjob)
{
  MrCluster *cluster = subjob->run->options.cluster;
  GError *error = NULL;

  /* One that cannot be filled in fails when it opens. */
  for (guint i = 0; i < subjob->steps->len; i++)
    mr_fill_open (((MrStep *) subjob->steps->pdata[i])->owner, NULL);

  MrStep *refused = mr_subjob_find_refusal (subjob, &error);
  if (refused) {
    mr_subjob_fail (subjob, refused, error);
    subjob->failure.ending = (MrEnding){ .at_once = TRUE, .has_code = TRUE, .code = MR_EXIT_USAGE };
    return FALSE;
  }
  if (cluster->n_spreads++ == 0)
    cluster->oldest = cluster->n_passes;
  subjob->spread = g_new (Spread, 1);
  *subjob->spread =
      (Spread){ subjob, cluster, g_new0 (Exchange, subjob->steps->len), g_new0 (Start, subjob->steps->len) };
  return TRUE;
}

void
mr_spread_end (MrSubjob *subjob)
{
  Spread *self = g_steal_pointer (&subjob->spread);

  if (!self)
    return;
  for (guint i = 0; i < subjob->steps->len; i++) {
    Exchange *exchange = &self->exchanges[i];
    MrSent *const all[] = { &exchange->rows, &exchange->outcomes, &exchange->asks, &exchange->answers };

    for (gsize k = 0; k < G_N_ELEMENTS (all); k++)
      g_clear_pointer (&all[k]->before, g_array_unref);
    g_clear_pointer (&exchange->bounds, g_variant_unref);
    g_clear_pointer (&self->starts[i].index, g_bytes_unref);
    g_clear_pointer (&self->starts[i].feeds, g_array_unref);
  }
  self->cluster->n_spreads--;
  g_free (self->exchanges);
  g_free (self->starts);
  g_free (self);
}

gboolean
mr_spread_open (MrStep *step, GError **error)
{
  if (!mr_fill_open (step, error))
    return FALSE;
  if (!mr_step_writes_file (step))
    return TRUE;

  const char *path = mr_step_main_path (step)->string;
  const char *if_exists = mr_step_written (step, "if-exists");
  if (if_exists && g_ascii_strcasecmp (if_exists, "fail") == 0 && g_file_test (path, G_FILE_TEST_EXISTS))
    return mr_fail (error, MR_ERROR_IO, "%s: exists already, and if-exists is \"fail\"", path);

  MrStagedFile file = { step, .parts = mr_part_folder_open (path, error) };
  if (file.parts)
    g_array_append_val (step->subjob->files, file);
  return file.parts != NULL;
}

static Exchange *
exchange_of (const MrStep *inlet)
{
  return &inlet->subjob->spread->exchanges[mr_wire_step_number (inlet)];
}

static Start *
start_of (const MrFlow *flow)
{
  return &flow->subjob->spread->starts[mr_wire_step_number (mr_flow_source (flow))];
}

static MrRouting
routing_of (const MrStep *step)
{
  return step->component->exchange->routing;
}

static gboolean
is_whole (const MrStep *inlet)
{
  const MrExchange *exchange = inlet->component->exchange;

  return exchange->is_whole && exchange->is_whole (inlet);
}

/* Sizes */

/* Whole rounds of all the cores, where there is that much work. */
static guint
count_tasks (const MrStep *step, guint64 bytes, guint most)
{
  const MrCluster *cluster = step->subjob->spread->cluster;
  const guint64 cores = cluster->cores, needed = (bytes + cluster->task_bytes - 1) / cluster->task_bytes;
  const guint64 count =
      needed > cores ? (needed + cores - 1) / cores * cores : CLAMP (bytes / LEAST_TASK_BYTES, needed, cores);

  return (guint) CLAMP (count, 1, most);
}

static guint
count_buckets (const MrStep *step, guint n_senders)
{
  return MIN (BUCKETS_PER_TASK * MAX (n_senders, step->subjob->spread->cluster->cores), MOST_BUCKETS);
}

/* Passes between flows */

static GArray *
feeds_new (void)
{
  return g_array_new (FALSE, FALSE, sizeof (MrFeed));
}

static void
add_feed (GArray *feeds, MrStep *inlet, MrFeedKind kind, const MrSent *sent)
{
  MrFeed feed = { inlet, kind, sent, .total = sent->n_buckets,
                  .probes = exchange_of (inlet)->asks.traffic.probes };

  g_array_append_val (feeds, feed);
}

/* For tasks that have all the inlet's rows of some keys, and of `asks` if that is not NULL. */
static gboolean
run_by_key (MrPassKind kind, const MrSent *asks, MrDispatch dispatch)
{
  MrStep *inlet = dispatch.inlet;
  const MrSent *rows = &exchange_of (inlet)->rows;
  g_autoptr (GArray) feeds = feeds_new ();

  add_feed (feeds, inlet, MR_FEED_ROWS, rows);
  if (asks)
    add_feed (feeds, inlet, MR_FEED_ASKS, asks);
  return mr_pass_run (&(MrPassPlan){
      kind, inlet, inlet,
      count_tasks (inlet, rows->traffic.bytes + (asks ? asks->traffic.bytes : 0), rows->n_buckets),
      .feeds = feeds, .dispatches = &dispatch, .n_dispatches = 1 });
}

/* A pass through the flow, with what it starts from so far. */
static MrPassPlan
plan_through (const MrFlow *flow, MrPassKind kind, MrStep *target, const MrDispatch *dispatches, guint count)
{
  const Start *start = start_of (flow);

  return (MrPassPlan){ kind,
                       mr_flow_source (flow),
                       target,
                       start->n_tasks,
                       start->index,
                       start->feeds,
                       .dispatches = dispatches,
                       .n_dispatches = count };
}

/* What a flow starts from */

static gboolean
start_from_files (MrStep *source, Start *start)
{
  const char *why_whole = mr_source_why_whole (source);
  GError *error = NULL;
  guint64 bytes;

  if (why_whole && source->component->why_whole)
    mr_step_note (source, "one task has read it all: %s", why_whole);
  start->n_tasks = 1;
  start->is_unmeasured = why_whole != NULL;
  if (why_whole)
    return TRUE;
  if (mr_source_measure (source, &bytes, &error)) {
    start->n_tasks = count_tasks (source, bytes, MOST_TASKS);
    start->index = mr_source_make_index (source, start->n_tasks, &error);
  }
  return start->index || mr_subjob_fail (source->subjob, source, error);
}

static gboolean
start_from_outcomes (MrStep *inlet, Start *start)
{
  Exchange *exchange = exchange_of (inlet);
  const guint64 places = inlet->rows_seen * inlet->component->exchange->n_tags;

  if (!run_by_key (MR_PASS_GATHER, NULL,
                   (MrDispatch){ inlet, exchange->rows.n_buckets, places, .sent = &exchange->outcomes }))
    return FALSE;
  add_feed (start->feeds, inlet, MR_FEED_OUTCOMES, &exchange->outcomes);
  start->n_tasks = count_tasks (inlet, exchange->outcomes.traffic.bytes, exchange->outcomes.n_buckets);
  return TRUE;
}

/* Inlets in turn have a bucket for each sender. Ranges are fed in the order in which they were filled. */
static void
start_from_inlets (MrStep *source, Start *start)
{
  const gboolean in_turn = routing_of (source) == MR_IN_TURN;
  const GPtrArray *steps = in_turn ? source->inlets : source->subjob->steps;
  guint64 bytes = 0;
  guint total = 0;

  for (guint i = 0; i < steps->len; i++) {
    MrStep *inlet = steps->pdata[i];

    if (inlet->owner != source || inlet == source)
      continue;

    const MrSent *rows = &exchange_of (inlet)->rows;
    add_feed (start->feeds, inlet, MR_FEED_ROWS, rows);
    g_array_index (start->feeds, MrFeed, start->feeds->len - 1).first = in_turn ? total : 0;
    total = in_turn ? total + rows->n_senders : rows->n_buckets;
    bytes += rows->traffic.bytes;
  }
  for (guint i = 0; i < start->feeds->len; i++)
    g_array_index (start->feeds, MrFeed, i).total = total;
  start->n_tasks = count_tasks (source, bytes, MIN (total, MOST_TASKS));
}

static gboolean
provide_lookup (MrStep *inlet, Start *start)
{
  Exchange *exchange = exchange_of (inlet);

  if (is_whole (inlet) || exchange->rows.traffic.bytes <= inlet->subjob->spread->cluster->broadcast_bytes) {
    add_feed (start->feeds, inlet, MR_FEED_ROWS, &exchange->rows);
    g_array_index (start->feeds, MrFeed, start->feeds->len - 1).total = 0;
    return TRUE;
  }

  const MrDispatch asks = { inlet, exchange->rows.n_buckets, .sent = &exchange->asks };
  const MrPassPlan asking = plan_through (inlet->owner->flow, MR_PASS_ASK, inlet, &asks, 1);
  if (!mr_pass_run (&asking)
      || !run_by_key (MR_PASS_ANSWER, &exchange->asks,
                      (MrDispatch){ inlet, start->n_tasks, start->n_tasks, .sent = &exchange->answers }))
    return FALSE;
  add_feed (start->feeds, inlet, MR_FEED_ANSWERS, &exchange->answers);
  return TRUE;
}

static gboolean
make_ready (const MrFlow *flow)
{
  MrStep *source = mr_flow_source (flow);
  Start *start = start_of (flow);

  if (start->feeds)
    return TRUE;
  start->feeds = feeds_new ();
  if (source->inlets->len == 0) {
    if (!start_from_files (source, start))
      return FALSE;
  } else if (routing_of (source) != MR_BY_KEY_AND_BACK) {
    start_from_inlets (source, start);
  } else if (!start_from_outcomes (source->main_inlet, start)) {
    return FALSE;
  }
  for (guint i = 1; i < flow->steps->len; i++) {
    const GPtrArray *lookups = ((const MrStep *) flow->steps->pdata[i])->inlets;

    for (guint k = 0; k < lookups->len; k++)
      if (!provide_lookup (lookups->pdata[k], start))
        return FALSE;
  }
  return TRUE;
}

/* Where a flow's rows go */

static gboolean
has_all_it_needs (const MrFlow *flow)
{
  for (guint i = 0; i < flow->steps->len; i++) {
    const GPtrArray *inlets = ((const MrStep *) flow->steps->pdata[i])->inlets;

    for (guint k = 0; k < inlets->len; k++)
      if (!exchange_of (inlets->pdata[k])->rows.before)
        return FALSE;
  }
  return TRUE;
}

static gboolean
sample (MrStep *inlet, guint n_ranges, MrSamples *samples)
{
  MrSent sent = { 0 };
  MrPassPlan plan =
      plan_through (inlet->flow, MR_PASS_SAMPLE, inlet, &(MrDispatch){ inlet, n_ranges, .sent = &sent }, 1);

  plan.samples = samples;

  gboolean ok = mr_pass_run (&plan);
  g_clear_pointer (&sent.before, g_array_unref);
  return ok;
}

/* From the keys of each of the step's inlets whose flow could run now. Little input needs only one range. */
static gboolean
choose_ranges (const MrStep *step)
{
  g_autoptr (GPtrArray) ready = g_ptr_array_new ();
  g_autoptr (MrSamples) samples = mr_samples_new ();
  gboolean is_small = TRUE;
  guint n_senders = 0;

  for (guint i = 0; i < step->inlets->len; i++) {
    MrStep *inlet = step->inlets->pdata[i];

    if (!has_all_it_needs (inlet->flow)) {
      is_small = FALSE;
      continue;
    }
    if (!make_ready (inlet->flow))
      return FALSE;
    g_ptr_array_add (ready, inlet);
    n_senders += start_of (inlet->flow)->n_tasks;
    is_small &= start_of (inlet->flow)->n_tasks == 1 && !start_of (inlet->flow)->is_unmeasured;
  }

  const guint n_ranges = is_small ? 1 : count_buckets (step, n_senders);
  for (guint i = 0; i < ready->len && n_ranges > 1; i++)
    if (!sample (ready->pdata[i], n_ranges, samples))
      return FALSE;

  g_autoptr (GVariant) bounds = g_variant_ref_sink (mr_samples_cut (samples, n_ranges));
  for (guint i = 0; i < step->inlets->len; i++) {
    exchange_of (step->inlets->pdata[i])->n_ranges = n_ranges;
    exchange_of (step->inlets->pdata[i])->bounds = g_variant_ref (bounds);
  }
  return TRUE;
}

static gboolean
add_dispatch (GArray *dispatches, MrStep *inlet)
{
  Exchange *exchange = exchange_of (inlet);
  MrDispatch dispatch = { inlet, 1, .sent = &exchange->rows };

  if (routing_of (inlet) == MR_BY_RANGE) {
    if (!exchange->n_ranges && !choose_ranges (inlet->owner))
      return FALSE;
    dispatch.places = dispatch.n_buckets = exchange->n_ranges;
    dispatch.bounds = exchange->bounds;
  } else if (routing_of (inlet) != MR_IN_TURN && !is_whole (inlet)) {
    dispatch.n_buckets = count_buckets (inlet, start_of (inlet->flow)->n_tasks);
  }
  g_array_append_val (dispatches, dispatch);
  return TRUE;
}

void
mr_spread_flow (MrFlow *flow)
{
  g_autoptr (GArray) dispatches = g_array_new (FALSE, FALSE, sizeof (MrDispatch));

  if (!make_ready (flow))
    return;
  for (guint i = 0; i < flow->steps->len; i++)
    if (mr_step_is_inlet (flow->steps->pdata[i]) && !add_dispatch (dispatches, flow->steps->pdata[i]))
      return;

  const MrPassPlan plan =
      plan_through (flow, MR_PASS_ROWS, NULL, (const MrDispatch *) dispatches->data, dispatches->len);
  mr_pass_run (&plan);
}
