/* One run of a subjob: open, rows, finish, commit, close. A failure before the commit publishes nothing but
 * the rejects. */
#include "engine/run/cluster-hooks.h"
#include "engine/run/commit.h"
#include "engine/run/event.h"
#include "engine/run/fill.h"
#include "engine/run/partition.h"
#include "engine/run/previewer.h"
#include "engine/run/rejects.h"
#include "engine/run/transaction.h"

#include <uv.h>

static void
flow_free (gpointer data)
{
  MrFlow *flow = data;

  g_ptr_array_unref (flow->steps);
  g_array_unref (flow->stages);
  g_free (flow);
}

MrSubjob *
mr_subjob_new (MrRun *run)
{
  MrSubjob *subjob = g_new0 (MrSubjob, 1);

  subjob->run = run;
  subjob->steps = g_ptr_array_new ();
  subjob->flows = g_ptr_array_new_with_free_func (flow_free);
  subjob->triggers = g_ptr_array_new ();
  subjob->files = mr_staged_files_new ();
  return subjob;
}

void
mr_subjob_free (MrSubjob *subjob)
{
  g_ptr_array_unref (subjob->steps);
  g_ptr_array_unref (subjob->flows);
  g_ptr_array_unref (subjob->triggers);
  g_array_unref (subjob->files);
  g_clear_pointer (&subjob->sequels, g_array_unref);
  g_clear_error (&subjob->failure.error);
  g_free (subjob);
}

gboolean
mr_subjob_fail (MrSubjob *subjob, MrStep *step, GError *error)
{
  if (subjob->failure.error)
    g_error_free (error);
  else
    subjob->failure = (MrFailure){ step->owner, .error = error };
  return FALSE;
}

static gboolean
announce_begin (MrStep *step, GError **error)
{
  if (!step->common.statistics || step->began)
    return TRUE;
  step->began = g_get_monotonic_time ();
  return mr_step_announce (step, (MrEvent){ .kind = MR_EVENT_BEGIN }, error);
}

static gboolean
announce_end (MrStep *step, gboolean failed, GError **error)
{
  gint64 began = step->began;

  step->began = 0;
  return !began
         || mr_step_announce (
             step,
             (MrEvent){ MR_EVENT_END, .failed = failed, .microseconds = g_get_monotonic_time () - began },
             error);
}

static gboolean
open_step (MrStep *step, GError **error)
{
  if (!announce_begin (step, error) || !mr_fill_open (step, error) || !mr_step_recover_files (step, error))
    return FALSE;
  if (step->state)
    memset (step->state, 0, step->component->state_size);
  step->opened = TRUE;
  return !step->component->open || step->component->open (step, error);
}

static void
close_step (MrStep *step)
{
  if (step->opened && step->component->close)
    step->component->close (step);
  step->opened = FALSE;
}

/* Downstream first, and branches in the order of the job. An inlet needs its owner open. */
static gboolean
open_from (MrStep *step)
{
  GError *error = NULL;

  for (guint i = 0; i < step->consumers->len; i++)
    if (!open_from (step->consumers->pdata[i]))
      return FALSE;
  if (step->subjob->spread
          ? mr_step_is_inlet (step) || (announce_begin (step, &error) && mr_spread_open (step, &error))
          : step->owner->opened || open_step (step->owner, &error))
    return TRUE;
  return mr_subjob_fail (step->subjob, step, error);
}

static gboolean
finish_step (MrStep *step, GError **error)
{
  step->finished = TRUE;
  if (!step->owner->opened)
    return TRUE;
  if (mr_step_is_inlet (step))
    return !step->component->collected || step->component->collected (step, error);
  return !step->component->finish || mr_preview_has_cut (step) || step->component->finish (step, error);
}

static gboolean
run_flow (MrFlow *flow)
{
  MrSubjob *subjob = flow->subjob;
  GError *error = NULL;

  flow->bytes_done = flow->bytes_total = 0;
  if (subjob->spread)
    mr_spread_flow (flow);
  else if (flow->row_by_row)
    mr_run_row_by_row (flow);
  else
    mr_run_in_batches (flow);
  if (subjob->failure.error)
    return FALSE;

  mr_run_clear_console (subjob->run);
  /* A limit that was passed is known before any step prints or completes its work. */
  for (guint i = 0; i < flow->steps->len; i++)
    if (!mr_rejects_check_share (flow->steps->pdata[i], &error))
      return mr_subjob_fail (subjob, flow->steps->pdata[i], error);
  for (guint i = 0; i < flow->steps->len; i++) {
    MrStep *step = flow->steps->pdata[i];
    guint64 started = uv_hrtime ();

    if (!finish_step (step, &error) || !mr_output_flush (subjob->run->out, &error))
      return mr_subjob_fail (subjob, step, error);
    step->owner->result.nanoseconds += uv_hrtime () - started;
    mr_step_publish_counts (step);
    if (!announce_end (step, FALSE, &error))
      return mr_subjob_fail (subjob, step, error);
  }
  return TRUE;
}

/* As a rule all steps open first, so that a missing file shows before a long lookup is read. */
static gboolean
run_flows (MrSubjob *subjob)
{
  gboolean opens_late = subjob->run->params.opens_late;

  for (guint i = subjob->flows->len; i-- > 0 && !opens_late;)
    if (!open_from (mr_flow_source (subjob->flows->pdata[i])))
      return FALSE;
  for (guint i = 0; i < subjob->flows->len; i++)
    if ((opens_late && !open_from (mr_flow_source (subjob->flows->pdata[i])))
        || !run_flow (subjob->flows->pdata[i]))
      return FALSE;
  return TRUE;
}

/* The bad rows say why a subjob failed, so their files are published all the same. An empty one would only
 * replace what an earlier run had to say. */
static void
publish_rejects (MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];
    g_autoptr (GError) error = NULL;

    if (!step->keeps_rejects || mr_step_is_inlet (step) || step->counts.rows_in == 0
        || step == subjob->failure.step)
      continue;
    if (!step->finished)
      finish_step (step, &error);
    if (error || !mr_step_commit_files (step, &error))
      mr_run_log (subjob->run, MR_LOG_ERROR, "%s: %s", step->id, error->message);
  }
}

static void
keep_message (MrStep *step, const char *message)
{
  g_free (step->result.error_message);
  step->result.error_message = g_strdup (message);
}

static void
add_to_result (MrStep *step)
{
  const MrFailure *failure = &step->subjob->failure;
  const char *message = failure->step == step ? failure->error->message : step->error_message;
  MrStepResult *result = &step->result;

  result->runs++;
  result->counts = mr_counts_add (result->counts, step->counts);
  result->current = NULL;
  if (message)
    keep_message (step, message);
}

static void
begin (MrSubjob *subjob)
{
  g_clear_error (&subjob->failure.error);
  subjob->failure = (MrFailure){ 0 };
  mr_sequels_begin (subjob);
  subjob->key = mr_transaction_key_subjob (subjob->run->root->transaction, mr_subjob_source (subjob));
  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];

    step->counts = (MrCounts){ 0 };
    step->result.current = &step->counts;
    step->rows_seen = step->caught = 0;
    for (guint port = 0; port < step->outlets->len; port++)
      mr_step_outlet (step, port)->given = 0;
    step->workspace.spilled = 0;
    step->wrote = step->finished = step->published = step->own_lines = step->own_rejects = FALSE;
    step->is_repeat = FALSE;
    step->began = 0;
    g_clear_pointer (&step->error_message, g_free);
  }
}

/* Gives the one under which something failed, if any. */
static const MrTrigger *
fire_start_triggers (MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->triggers->len; i++) {
    MrTrigger *trigger = subjob->triggers->pdata[i];

    if (trigger->on == MR_ON_START && !mr_trigger_fire (trigger))
      return trigger;
  }
  return NULL;
}

static void
run_and_commit (MrSubjob *subjob)
{
  if (mr_bind_due (subjob) && mr_partition_admits (subjob)
      && (!mr_subjob_is_spread (subjob) || mr_spread_begin (subjob)) && run_flows (subjob))
    mr_subjob_commit (subjob);
  else
    mr_output_discard (subjob->run->out); /* no header for rows that will never come */
  mr_spread_end (subjob);
  mr_sequels_end (subjob);
}

static void
fail_with_start (MrSubjob *subjob, const MrTrigger *trigger)
{
  MrRun *run = subjob->run;
  GError *error = NULL;

  if (trigger->on_failure == MR_FAILURE_WAITS)
    mr_run_aside (subjob, run_and_commit);
  mr_run_pass_failure (run, &error);
  mr_subjob_fail (subjob, trigger->step, error);
}

static gboolean
wind_up (MrSubjob *subjob)
{
  MrRun *run = subjob->run;
  const GError *error = subjob->failure.error;

  if (error && !g_error_matches (error, MR_ERROR, MR_ERROR_STOPPED)
      && !g_error_matches (error, MR_ERROR, MR_ERROR_CLOSED))
    publish_rejects (subjob);
  mr_output_flush (run->out, NULL);
  mr_output_flush (run->err, NULL);

  for (guint i = 0; i < subjob->steps->len; i++)
    if (!subjob->listens || !((const MrStep *) subjob->steps->pdata[i])->component->endless)
      close_step (subjob->steps->pdata[i]);
  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];

    step->owner->result.spilled += step->workspace.spilled;
    if (!step->published || step == subjob->failure.step)
      mr_step_publish_counts (step);
    if (!mr_step_is_inlet (step))
      add_to_result (step);
  }
  g_array_set_size (subjob->files, 0);
  g_clear_pointer (&subjob->sequels, g_array_unref);
  return !error;
}

gboolean
mr_subjob_pass (MrSubjob *subjob)
{
  begin (subjob);
  run_and_commit (subjob);
  return wind_up (subjob);
}

gboolean
mr_subjob_run_part (MrStep *start, gboolean (*load) (MrSubjob *subjob))
{
  MrSubjob *subjob = start->subjob;

  begin (subjob);
  if (open_from (start) && load (subjob) && (mr_step_is_inlet (start) || run_flow (start->flow)))
    mr_subjob_commit (subjob);
  return wind_up (subjob);
}

static MrStep *
find_endless_source (const MrSubjob *subjob)
{
  for (guint i = 0; i < subjob->flows->len; i++)
    if (mr_flow_source (subjob->flows->pdata[i])->component->endless)
      return mr_flow_source (subjob->flows->pdata[i]);
  return NULL;
}

static gboolean
open_endless_source (MrStep *source)
{
  const struct MrTransaction *outer = source->run->root->transaction;
  GError *error = NULL;

  if (!mr_bind_due (source->subjob))
    return FALSE;
  if (outer)
    mr_fail (&error, MR_ERROR_INVALID, "it runs within a transaction of another endless source");
  return (!outer && open_step (source, &error)) || mr_subjob_fail (source->subjob, source, error);
}

/* In the end, globalMap has the counts of all the passes together. */
static void
run_passes (MrSubjob *subjob, MrStep *source)
{
  g_autofree MrCounts *before = g_new (MrCounts, subjob->steps->len);

  for (guint i = 0; i < subjob->steps->len; i++)
    before[i] = ((const MrStep *) subjob->steps->pdata[i])->result.counts;
  subjob->listens = TRUE;
  mr_endless_run (source);
  subjob->listens = FALSE;
  close_step (source);
  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];

    step->counts.lines = step->result.counts.lines - before[i].lines;
    step->own_lines = step->own_rejects = FALSE;
    step->counts.rejected = step->result.counts.rejected - before[i].rejected;
    mr_step_publish_counts (step);
  }
  if (subjob->failure.step == source)
    keep_message (source, subjob->failure.error->message);
}

gboolean
mr_subjob_run (MrSubjob *subjob)
{
  begin (subjob);

  const MrTrigger *failed = fire_start_triggers (subjob);
  MrStep *endless = failed ? NULL : find_endless_source (subjob);
  if (failed)
    fail_with_start (subjob, failed);
  else if (!endless)
    run_and_commit (subjob);
  if (endless && open_endless_source (endless))
    run_passes (subjob, endless);
  else
    wind_up (subjob);
  g_clear_pointer (&subjob->kept, g_array_unref);
  if (subjob->failure.error)
    announce_end (subjob->failure.step, TRUE, NULL);
  return !subjob->failure.error;
}

gboolean
mr_step_probe (MrStep *source, GError **error)
{
  gboolean ok = open_step (source, error);

  close_step (source);
  return ok;
}

gboolean
mr_subjob_probe (MrSubjob *subjob, GError **error)
{
  MrStep *source = mr_subjob_source (subjob);

  return !subjob->planned || !source->component->frame || mr_step_probe (source, error);
}
