#include "config.h"

#include "engine/run/cluster/pass.h"

#include "engine/run/cluster/bounds.h"
#include "engine/run/cluster/snapshot.h"
#include "engine/run/exchange.h"
#include "engine/run/rejects.h"

typedef struct {
  const MrPassPlan *plan;
  MrSubjob *subjob;
  GPtrArray *sinks;    /* of MrStagedFile */
  GPtrArray *tallies;  /* of each step of the subjob, over the tasks so far */
  MrTraffic *received; /* by each feed, likewise */
} Pass;

/* Orders */

static GVariant *
write_feeds (const GArray *feeds)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" MR_FEED_TYPE));

  for (guint i = 0; i < feeds->len; i++) {
    const MrFeed *feed = &g_array_index (feeds, MrFeed, i);
    const GArray *before = feed->sent->before;

    g_variant_builder_add (&list, "(uutt@at)", mr_wire_step_number (feed->inlet), feed->kind,
                           feed->inlet->rows_seen, mr_step_rejected_upstream (feed->inlet),
                           g_variant_new_fixed_array (G_VARIANT_TYPE_UINT64, before->data,
                                                      feed->kind == MR_FEED_ROWS ? before->len : 0,
                                                      sizeof (guint64)));
  }
  return g_variant_builder_end (&list);
}

static GVariant *
write_outboxes (const MrPassPlan *plan)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" MR_OUTBOX_TYPE));

  for (const MrDispatch *each = plan->dispatches; each < plan->dispatches + plan->n_dispatches; each++)
    g_variant_builder_add (
        &list, "(uut@aay)", mr_wire_step_number (each->inlet), each->n_buckets, each->places,
        each->bounds ? each->bounds : g_variant_new_array (G_VARIANT_TYPE_BYTESTRING, NULL, 0));
  return g_variant_builder_end (&list);
}

static GVariant *
write_sinks (const GPtrArray *sinks)
{
  GVariantBuilder list = G_VARIANT_BUILDER_INIT (G_VARIANT_TYPE ("a" MR_SINK_TYPE));

  for (guint i = 0; i < sinks->len; i++) {
    const MrStagedFile *file = sinks->pdata[i];
    g_autofree char *path = mr_part_folder_draft_path (file->parts);

    g_variant_builder_add (&list, "(u@ay)", mr_wire_step_number (file->step), mr_wire_string (path));
  }
  return g_variant_builder_end (&list);
}

static GVariant *
write_orders (const Pass *self)
{
  const MrPassPlan *plan = self->plan;
  const MrRun *run = self->subjob->run;
  guint subjob = 0;

  g_ptr_array_find (run->subjobs, self->subjob, &subjob);

  GVariant *const members[] = {
    [MR_ORDERS_VERSION] = g_variant_new_string (PACKAGE_VERSION),
    [MR_ORDERS_JOB] = g_variant_new_variant (mr_snapshot_take (run)),
    [MR_ORDERS_SUBJOB] = g_variant_new_uint32 (subjob),
    [MR_ORDERS_COLUMNS] = g_variant_new_uint64 (mr_wire_hash_columns (self->subjob)),
    [MR_ORDERS_MEMORY] = g_variant_new_uint64 (run->options.cluster->task_memory),
    [MR_ORDERS_KIND] = g_variant_new_uint32 (plan->kind),
    [MR_ORDERS_START] = g_variant_new_uint32 (mr_wire_step_number (plan->start)),
    [MR_ORDERS_TARGET] =
        g_variant_new_uint32 (mr_wire_step_number (plan->target ? plan->target : plan->start)),
    [MR_ORDERS_TASKS] = g_variant_new_uint32 (plan->n_tasks),
    [MR_ORDERS_INDEX] = g_variant_new_maybe (
        G_VARIANT_TYPE_BYTESTRING,
        plan->index ? g_variant_new_from_bytes (G_VARIANT_TYPE_BYTESTRING, plan->index, TRUE) : NULL),
    [MR_ORDERS_FEEDS] = write_feeds (plan->feeds),
    [MR_ORDERS_OUTBOXES] = write_outboxes (plan),
    [MR_ORDERS_SINKS] = write_sinks (self->sinks),
  };
  return g_variant_ref_sink (g_variant_new_tuple (members, G_N_ELEMENTS (members)));
}

/* Sets a report for each task. */
static gboolean
have_it_run (const Pass *self, GBytes **reports, GError **error)
{
  static const char *const doings[] = { "rows from", "a sample for", "asking", "answering", "gathering for" };
  const MrPassPlan *plan = self->plan;
  const MrRun *run = self->subjob->run;
  MrCluster *cluster = run->options.cluster;
  g_autoptr (GVariant) orders = write_orders (self);
  g_autofree MrRoute *routes = g_new (MrRoute, plan->feeds->len);
  g_autofree char *title = g_strdup_printf ("%s: %s %s", run->name, doings[plan->kind],
                                            (plan->target ? plan->target : plan->start)->id);

  for (guint i = 0; i < plan->feeds->len; i++) {
    const MrFeed *feed = &g_array_index (plan->feeds, MrFeed, i);

    routes[i] = (MrRoute){ feed->sent->pass, feed->sent->exchange, feed->first, feed->total };
  }
  for (guint i = 0; i < plan->n_dispatches; i++)
    *plan->dispatches[i].sent = (MrSent){ cluster->n_passes, i, plan->n_tasks, plan->dispatches[i].n_buckets,
                                          .before = g_array_new (FALSE, FALSE, sizeof (guint64)) };

  MrPass pass = { .number = cluster->n_passes++,
                  .oldest = cluster->oldest,
                  .title = title,
                  .n_tasks = plan->n_tasks,
                  .orders = g_variant_get_data (orders),
                  .size = g_variant_get_size (orders),
                  .routes = routes,
                  .n_routes = plan->feeds->len,
                  .sends = plan->n_dispatches && plan->kind != MR_PASS_SAMPLE,
                  .reports = reports };
  const char *trouble = cluster->run (&pass);
  for (guint task = 0; task < plan->n_tasks && !trouble; task++)
    trouble = reports[task] ? NULL : "a task has given no report";
  return mr_cancel_check (run->options.cancel, error)
         && (!trouble || mr_fail (error, MR_ERROR_IO, "%s", trouble));
}

/* Reports */

static void
add_traffic (MrTraffic *sum, const MrTraffic *more)
{
  *sum = (MrTraffic){ sum->rows + more->rows, sum->bytes + more->bytes, sum->digest + more->digest,
                      sum->probes + more->probes };
}

static void
note_traffic (Pass *self, GVariant *report)
{
  const MrPassPlan *plan = self->plan;
  gsize n_sent, n_received;
  const MrTraffic *sent = mr_wire_get_array (report, MR_REPORT_SENT, sizeof *sent, &n_sent);
  const MrTraffic *received = mr_wire_get_array (report, MR_REPORT_RECEIVED, sizeof *received, &n_received);

  for (guint i = 0; i < MIN (n_sent, plan->n_dispatches); i++) {
    const MrDispatch *dispatch = &plan->dispatches[i];
    guint64 before = dispatch->sent->traffic.rows * dispatch->inlet->component->exchange->n_tags;

    g_array_append_val (dispatch->sent->before, before);
    add_traffic (&dispatch->sent->traffic, &sent[i]);
    if (plan->kind == MR_PASS_ROWS)
      dispatch->inlet->rows_seen += sent[i].rows;
  }
  for (guint i = 0; i < MIN (n_received, plan->feeds->len); i++)
    add_traffic (&self->received[i], &received[i]);
  if (plan->samples && n_sent) {
    g_autoptr (GVariant) keys = g_variant_get_child_value (report, MR_REPORT_SAMPLE);

    mr_samples_add (plan->samples, keys, sent->rows);
  }
}

/* Each task has kept to the limits, but all of them together may not have. */
static gboolean
check_limits (const Pass *self)
{
  const GPtrArray *steps = self->plan->start->flow->steps;
  GError *error = NULL;

  for (guint i = 0; i < steps->len && self->plan->kind == MR_PASS_ROWS; i++) {
    MrStep *step = steps->pdata[i];
    const MrExchange *exchange = step->component->exchange;

    if (!mr_step_is_inlet (step)
        && (!mr_rejects_check_count (step, &error)
            || (exchange && exchange->judge
                && !exchange->judge (step, self->tallies->pdata[mr_wire_step_number (step)], &error))))
      return mr_subjob_fail (self->subjob, step, error);
  }
  return TRUE;
}

/* A task that has failed has kept only its rejects. */
static gboolean
adopt_parts (const Pass *self, guint task, const char *attempt)
{
  GError *error = NULL;

  for (guint i = 0; i < self->sinks->len; i++) {
    const MrStagedFile *file = self->sinks->pdata[i];

    if ((!self->subjob->failure.error || file->step->keeps_rejects)
        && !mr_part_folder_adopt (file->parts, attempt, task, &error))
      return mr_subjob_fail (self->subjob, file->step, error);
  }
  return TRUE;
}

static gboolean
settle_task (Pass *self, guint task, GBytes *bytes)
{
  g_autoptr (GVariant) report =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (MR_REPORT_TYPE), bytes, FALSE));
  g_autoptr (GVariant) failure = g_variant_get_child_value (report, MR_REPORT_FAILURE);
  g_autoptr (GVariant) counts = g_variant_get_child_value (report, MR_REPORT_COUNTS);

  note_traffic (self, report);
  /* A sample that lacks some rows is only less even. The pass that follows will fail in the right place. */
  if (self->plan->kind == MR_PASS_SAMPLE)
    return TRUE;
  if (self->plan->kind != MR_PASS_ASK)
    mr_wire_add_counts (self->subjob, counts, (guint64 **) self->tallies->pdata);

  gboolean ok = mr_wire_take_failure (self->subjob, failure);
  return adopt_parts (self, task, mr_wire_get_string (report, MR_REPORT_ATTEMPT)) && ok
         && check_limits (self);
}

/* The cluster may have run an earlier task again, and the job may not give the same rows twice. */
static gboolean
check_received (const Pass *self)
{
  const MrPassPlan *plan = self->plan;
  GError *error = NULL;

  for (guint i = 0; i < plan->feeds->len && plan->kind != MR_PASS_SAMPLE; i++) {
    const MrFeed *feed = &g_array_index (plan->feeds, MrFeed, i);

    if (self->received[i].digest != feed->sent->traffic.digest * (feed->total ? 1 : plan->n_tasks))
      mr_fail (&error, MR_ERROR_DATA,
               "the rows of %s were not the same when the cluster had to make some of them again. Do they "
               "depend on "
               "chance or the clock, or has their input changed?",
               mr_step_from (feed->inlet));
    else if (feed->kind == MR_FEED_ANSWERS && plan->kind == MR_PASS_ROWS
             && self->received[i].probes != feed->probes)
      mr_fail (
          &error, MR_ERROR_DATA,
          "the keys to look up in %s were not the same twice, as a lookup of that size needs. Do they depend "
          "on chance or the clock, or has their input changed?",
          mr_step_from (feed->inlet));
    if (error)
      return mr_subjob_fail (self->subjob, feed->inlet, error);
  }
  return TRUE;
}

/* A pass on one way through a flow has only the steps of that way open. */
static GArray *
list_needed_feeds (const MrPassPlan *plan)
{
  const MrStep *end = plan->kind == MR_PASS_SAMPLE ? plan->target
                      : plan->kind == MR_PASS_ASK  ? plan->target->owner
                                                   : NULL;
  GArray *feeds = g_array_new (FALSE, FALSE, sizeof (MrFeed));

  for (guint i = 0; i < plan->feeds->len; i++) {
    const MrFeed *feed = &g_array_index (plan->feeds, MrFeed, i);

    if (!end || (feed->inlet->owner->rank <= end->rank && end->rank <= feed->inlet->owner->last_rank))
      g_array_append_val (feeds, *feed);
  }
  return feeds;
}

gboolean
mr_pass_run (const MrPassPlan *whole)
{
  g_autoptr (GArray) feeds = list_needed_feeds (whole);
  MrPassPlan needed = *whole, *plan = &needed;

  needed.feeds = feeds;

  MrSubjob *subjob = plan->start->subjob;
  g_autoptr (GPtrArray) sinks = g_ptr_array_new (), tallies = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) reports = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  g_autofree MrTraffic *received = g_new0 (MrTraffic, plan->feeds->len);
  Pass self = { plan, subjob, sinks, tallies, received };
  GError *error = NULL;

  for (guint i = 0; i < subjob->files->len && plan->kind == MR_PASS_ROWS; i++)
    if (g_array_index (subjob->files, MrStagedFile, i).step->flow == plan->start->flow)
      g_ptr_array_add (sinks, &g_array_index (subjob->files, MrStagedFile, i));
  for (guint i = 0; i < subjob->steps->len; i++)
    g_ptr_array_add (tallies,
                     g_new0 (guint64, ((const MrStep *) subjob->steps->pdata[i])->result.tallies->len));
  g_ptr_array_set_size (reports, (int) plan->n_tasks);
  if (!have_it_run (&self, (GBytes **) reports->pdata, &error))
    return mr_subjob_fail (subjob, plan->start, error);
  for (guint task = 0; task < plan->n_tasks; task++)
    if (!settle_task (&self, task, reports->pdata[task]))
      return FALSE;
  return check_received (&self);
}
