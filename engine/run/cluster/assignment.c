/* One task. It binds the whole job as the driver has, and then runs the part that its orders name. The run
 * serves nothing else, so its plan is simply cut down to that part. */
#include "config.h"

#include "engine/io/file-ops.h"
#include "engine/io/sys.h"
#include "engine/run/cluster-hooks.h"
#include "engine/run/cluster/post.h"
#include "engine/run/cluster/snapshot.h"
#include "engine/run/split.h"
#include "engine/run/step-paths.h"

#include <uv.h>

/* Over all tasks, there are at least so many keys in a sample for each bucket. */
enum { SAMPLES_PER_BUCKET = 128, MOST_SAMPLES = 1024 };

typedef struct MrAssignment {
  const MrWorker *worker;
  GVariant *orders, *snapshot;
  MrPassKind kind;
  MrArena *arena;
  char *attempt;

  MrSubjob *subjob; /* once it is known to be the driver's */
  MrStep *start, *target;
  MrInbox inbox;
  GPtrArray *outboxes, *posts; /* for each outbox of the orders; either may be NULL */
  GArray *sent, *received;     /* of MrTraffic */
} Assignment;

void
mr_assignment_set_contexts (MrRun *run)
{
  mr_snapshot_set_contexts (run->options.assignment->snapshot, run);
}

static MrStep *
step_in (const Assignment *self, GVariant *tuple, gsize child)
{
  return self->subjob->steps->pdata[mr_wire_get_number (tuple, child)];
}

/* Binding */

static MrRun *
run_new (Assignment *self, MrRunOptions options)
{
  MrNode *job = mr_snapshot_open (self->snapshot, &options, self->arena);
  const guint cores = uv_available_parallelism ();

  options.assignment = self;
  options.threads = self->worker->threads;
  options.memory = mr_wire_get_number (self->orders, MR_ORDERS_MEMORY);
  if (!options.memory)
    options.memory = mr_run_usual_memory () / cores * MIN (options.threads, cores);
  /* The pass that runs all the steps tells of the bad rows. */
  if (self->kind == MR_PASS_SAMPLE || self->kind == MR_PASS_ASK)
    options.log_level = MR_LOG_ERROR;
  return mr_run_new (job, &options);
}

/* Other subjobs may have problems that the driver's have not, or not yet. */
static gboolean
bind_subjob (Assignment *self, MrRun *run, GError **error)
{
  const guint number = mr_wire_get_number (self->orders, MR_ORDERS_SUBJOB);
  MrSubjob *subjob = number < run->subjobs->len ? run->subjobs->pdata[number] : NULL;
  g_autofree char *problem = run->problems->len ? mr_remark_text (run->problems->pdata[0]) : NULL;

  if (subjob) {
    g_ptr_array_set_size (run->problems, 0);
    g_ptr_array_set_size (run->catchers, 0);
    mr_snapshot_set_rest (self->snapshot, run);
    if (!subjob->planned)
      mr_bind_on_trial (run);
    g_ptr_array_set_size (run->problems, 0);
    mr_snapshot_set_rest (self->snapshot, run);
  }
  if (!subjob || !mr_bind_due (subjob))
    return mr_fail (error, MR_ERROR_INVALID, "an executor cannot load the job: %s",
                    problem || !subjob ? problem : subjob->failure.error->message);
  if (mr_wire_hash_columns (subjob) != mr_wire_get_number (self->orders, MR_ORDERS_COLUMNS))
    return mr_fail (
        error, MR_ERROR_INVALID,
        "an executor finds other columns than the driver. Has a file changed, or does it see another?");
  self->subjob = subjob;
  self->start = step_in (self, self->orders, MR_ORDERS_START);
  self->target = step_in (self, self->orders, MR_ORDERS_TARGET);
  return TRUE;
}

/* Cutting the plan down */

/* Its folder is made only if that for the attempts is there, so a task that comes too late leaves nothing. */
static gboolean
redirect (Assignment *self, MrStep *sink, const char *pattern, GError **error)
{
  MrSetting *setting = (MrSetting *) mr_step_main_path (sink);
  g_autofree char *attempts = g_path_get_dirname (pattern), *name = g_path_get_basename (pattern);
  const char *folder = mr_arena_printf (self->arena, "%s/%s", attempts, self->attempt);

  if (mkdir (folder, 0777) != 0) {
    mr_sys_fail (error, attempts, "write there from an executor, which must share the driver's files");
    return FALSE;
  }
  g_ptr_array_remove (sink->pending, setting);
  g_free (setting->string);
  *(char **) setting->member = setting->string = g_build_filename (folder, name, NULL);
  return TRUE;
}

static gboolean
redirect_sinks (Assignment *self)
{
  g_autoptr (GVariant) sinks = g_variant_get_child_value (self->orders, MR_ORDERS_SINKS);
  GError *error = NULL;

  for (gsize i = 0; i < g_variant_n_children (sinks); i++) {
    g_autoptr (GVariant) sink = g_variant_get_child_value (sinks, i);

    if (!redirect (self, step_in (self, sink, 0), mr_wire_get_string (sink, 1), &error))
      return mr_subjob_fail (self->subjob, step_in (self, sink, 0), error);
  }
  return TRUE;
}

static void
share_source (const Assignment *self)
{
  g_autoptr (GVariant) index = NULL;

  g_variant_get_child (self->orders, MR_ORDERS_INDEX, "m@ay", &index);

  g_autoptr (GBytes) bytes = index ? g_variant_get_data_as_bytes (index) : NULL;
  if (bytes)
    mr_step_set_share (self->start, self->worker->number + 1,
                       mr_wire_get_number (self->orders, MR_ORDERS_TASKS), bytes);
}

static gboolean
add_outbox (Assignment *self, GVariant *entry, GError **error)
{
  MrStep *inlet = step_in (self, entry, 0);
  const guint number = self->worker->number, n_buckets = mr_wire_get_number (entry, 1);
  const guint n_tasks = mr_wire_get_number (self->orders, MR_ORDERS_TASKS);
  g_autoptr (GVariant) bounds = g_variant_get_child_value (entry, 3);
  MrOutbox *outbox =
      mr_step_own (inlet,
                   mr_outbox_new (self->worker, self->outboxes->len,
                                  inlet->component->exchange->routing == MR_IN_TURN ? number : 0, n_buckets,
                                  mr_wire_get_number (entry, 2)),
                   (GDestroyNotify) mr_outbox_free);
  MrPost *post = NULL;

  if (self->kind == MR_PASS_ROWS)
    post = mr_post_rows (inlet, outbox, bounds);
  else if (self->kind == MR_PASS_SAMPLE)
    post = mr_post_sample (inlet, CLAMP (SAMPLES_PER_BUCKET * n_buckets / n_tasks, 1, MOST_SAMPLES));
  else if (self->kind == MR_PASS_ASK && !(post = mr_post_asks (inlet, outbox, number, error)))
    return FALSE;
  g_ptr_array_add (self->outboxes, outbox);
  g_ptr_array_add (self->posts, post);
  return TRUE;
}

static void
keep_only_way_to (MrStep *step)
{
  g_ptr_array_set_size (step->consumers, 0);
  for (; step->upstream; step = step->upstream) {
    g_ptr_array_set_size (step->upstream->consumers, 0);
    g_ptr_array_add (step->upstream->consumers, step);
  }
}

static void
line_up_stages (const MrStep *step)
{
  g_array_append_vals (step->flow->stages, step->stages->data, step->stages->len);
  for (guint i = 0; i < step->consumers->len; i++)
    line_up_stages (step->consumers->pdata[i]);
}

static gboolean
cut_plan (Assignment *self)
{
  g_autoptr (GVariant) outboxes = g_variant_get_child_value (self->orders, MR_ORDERS_OUTBOXES);
  GError *error = NULL;

  for (gsize i = 0; i < g_variant_n_children (outboxes); i++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (outboxes, i);

    if (!add_outbox (self, entry, &error))
      return mr_subjob_fail (self->subjob, self->target, error);
  }
  if (mr_step_is_inlet (self->start))
    return TRUE;
  if (self->kind != MR_PASS_ROWS)
    keep_only_way_to (self->kind == MR_PASS_ASK ? self->target->owner : self->target);
  g_array_set_size (self->start->flow->stages, 0);
  line_up_stages (self->start);
  share_source (self);
  return redirect_sinks (self);
}

/* Taking parcels in */

typedef struct {
  MrStep *inlet;
  MrFeedKind kind;
  MrOutbox *outbox; /* for answers */
} Feed;

static gboolean
take_records (void *data, MrRecord *records, guint32 count, MrArena *arena, GError **error)
{
  const Feed *feed = data;
  const MrExchange *exchange = feed->inlet->component->exchange;

  if (feed->kind == MR_FEED_ASKS)
    return exchange->answer (feed->inlet, records, count, feed->outbox, arena, error);
  return (feed->kind == MR_FEED_OUTCOMES ? exchange->restore : exchange->add) (feed->inlet, records, count,
                                                                               arena, error);
}

static gboolean
read_feed (Assignment *self, guint route, GVariant *entry, GError **error)
{
  MrStep *inlet = step_in (self, entry, 0);
  Feed feed = { inlet, (MrFeedKind) mr_wire_get_number (entry, 1),
                self->outboxes->len ? self->outboxes->pdata[0] : NULL };
  gsize n_senders;
  const guint64 *before = mr_wire_get_array (entry, 4, sizeof *before, &n_senders);
  MrTraffic *received = &g_array_index (self->received, MrTraffic, route);

  inlet->rows_seen = mr_wire_get_number (entry, 2);
  inlet->rejected_elsewhere = mr_wire_get_number (entry, 3);
  if (feed.kind == MR_FEED_ANSWERS)
    mr_post_asks (inlet, NULL, 0, NULL);
  return mr_inbox_read (&self->inbox, route, n_senders ? before : NULL, n_senders, take_records, &feed,
                        received, error)
         && (feed.kind == MR_FEED_ASKS || inlet->component->collected (inlet, error));
}

/* Once the steps are open. */
static gboolean
load (MrSubjob *subjob)
{
  Assignment *self = subjob->run->options.assignment;
  g_autoptr (GVariant) feeds = g_variant_get_child_value (self->orders, MR_ORDERS_FEEDS);
  GError *error = NULL;

  g_array_set_size (self->received, g_variant_n_children (feeds));
  for (guint route = 0; route < self->received->len; route++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (feeds, route);
    MrStep *inlet = step_in (self, entry, 0);
    const guint64 started = uv_hrtime ();

    if (!read_feed (self, route, entry, &error))
      return mr_subjob_fail (subjob, inlet, error);
    inlet->owner->result.nanoseconds += uv_hrtime () - started;
  }
  return self->kind != MR_PASS_GATHER
         || self->target->component->exchange->drain (self->target, self->outboxes->pdata[0], &error)
         || mr_subjob_fail (subjob, self->target, error);
}

/* Ending */

static gboolean
finish (Assignment *self, GError **error)
{
  g_autoptr (GVariant) feeds = g_variant_get_child_value (self->orders, MR_ORDERS_FEEDS);

  g_array_set_size (self->sent, self->outboxes->len);
  for (guint i = 0; i < self->outboxes->len; i++) {
    MrTraffic *sent = &g_array_index (self->sent, MrTraffic, i);

    if ((self->posts->pdata[i] && !mr_post_finish (self->posts->pdata[i], sent, error))
        || !mr_outbox_finish (self->outboxes->pdata[i], sent, error))
      return FALSE;
  }
  for (guint route = 0; route < self->received->len; route++) {
    g_autoptr (GVariant) entry = g_variant_get_child_value (feeds, route);

    if (mr_wire_get_number (entry, 1) == MR_FEED_ANSWERS
        && !mr_post_finish (step_in (self, entry, 0)->post, &g_array_index (self->received, MrTraffic, route),
                            error))
      return FALSE;
  }
  return TRUE;
}

static GVariant *
write_traffic (const GArray *traffic)
{
  return g_variant_new_fixed_array (G_VARIANT_TYPE ("(tttt)"), traffic->data, traffic->len,
                                    sizeof (MrTraffic));
}

static GBytes *
write_report (const Assignment *self, const MrFailure *failure)
{
  const MrPost *sampler = self->kind == MR_PASS_SAMPLE && self->target ? self->target->post : NULL;
  GVariant *const members[] = {
    [MR_REPORT_FAILURE] = mr_wire_failure (failure),   [MR_REPORT_COUNTS] = mr_wire_counts (self->subjob),
    [MR_REPORT_SENT] = write_traffic (self->sent),     [MR_REPORT_RECEIVED] = write_traffic (self->received),
    [MR_REPORT_SAMPLE] = mr_post_get_sample (sampler), [MR_REPORT_ATTEMPT] = mr_wire_string (self->attempt),
  };
  g_autoptr (GVariant) report = g_variant_ref_sink (g_variant_new_tuple (members, G_N_ELEMENTS (members)));

  return g_variant_get_data_as_bytes (report);
}

static GBytes *
carry_out (Assignment *self, const MrRunOptions *options)
{
  g_autoptr (GError) error = NULL;
  const char *version;

  g_variant_get_child (self->orders, MR_ORDERS_VERSION, "&s", &version);
  if (strcmp (version, PACKAGE_VERSION) != 0) {
    mr_fail (&error, MR_ERROR_INVALID,
             "an executor has another version of Millrace than the driver: " PACKAGE_VERSION);
    return write_report (self, &(MrFailure){ .error = error });
  }

  g_autoptr (MrRun) run = run_new (self, *options);
  if (!bind_subjob (self, run, &error))
    return write_report (self, &(MrFailure){ .error = error });
  if (cut_plan (self) && mr_subjob_run_part (self->start, load) && !finish (self, &error))
    mr_subjob_fail (self->subjob, self->start, g_steal_pointer (&error));
  return write_report (self, &self->subjob->failure);
}

GBytes *
mr_cluster_work (GBytes *bytes, const MrWorker *worker, const MrRunOptions *options)
{
  g_autoptr (GVariant) orders =
      g_variant_ref_sink (g_variant_new_from_bytes (G_VARIANT_TYPE (MR_ORDERS_TYPE), bytes, FALSE));
  g_autoptr (GVariant) snapshot = NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GPtrArray) outboxes = g_ptr_array_new (), posts = g_ptr_array_new ();
  g_autoptr (GArray) sent = g_array_new (FALSE, TRUE, sizeof (MrTraffic)),
                     received = g_array_new (FALSE, TRUE, sizeof (MrTraffic));
  /* Not GLib's own generator, whose state a process shares with those that it has forked. */
  g_autoptr (GRand) dice = g_rand_new ();

  g_variant_get_child (orders, MR_ORDERS_JOB, "v", &snapshot);

  Assignment self = { worker,
                      orders,
                      snapshot,
                      (MrPassKind) mr_wire_get_number (orders, MR_ORDERS_KIND),
                      arena,
                      mr_arena_printf (arena, "%u-%08x%08x", worker->number, g_rand_int (dice),
                                       g_rand_int (dice)),
                      .inbox.worker = worker,
                      .outboxes = outboxes,
                      .posts = posts,
                      .sent = sent,
                      .received = received };
  return carry_out (&self, options);
}
