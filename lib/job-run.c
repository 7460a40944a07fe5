/* Binding a job and running it. */
#include "engine/io/share.h"
#include "engine/io/thread.h"
#include "lib/guest.h"
#include "lib/job-state.h"
#include "lib/results.h"

#include <stdio.h>

enum { MOST_ERRORS_HELD = 20 };

static void
fail_by_problems (MrJob *job)
{
  const GPtrArray *problems = mr_run_problems (job->run);
  g_autoptr (GString) all = g_string_new (NULL);

  for (guint i = 0; i < problems->len; i++) {
    g_autofree char *text = mr_remark_text (problems->pdata[i]);

    g_string_append_printf (all, "%s%s", i ? "\n" : "", text);
    if (job->watcher.complain)
      job->watcher.complain (text);
  }
  if (problems->len)
    mr_job_set_failure (job, MR_EXIT_USAGE, all->str);
}

/* An error that the job has outlived is in no message, so it is logged after all. */
static void
log_errors (MrJob *job, guint kept)
{
  while (job->errors.length > kept) {
    g_autofree char *message = g_queue_pop_head (&job->errors);

    fprintf (stderr, "millrace: error: %s\n", message);
  }
}

static gboolean
hold_error (const char *message, gpointer data)
{
  MrJob *job = data;

  g_queue_push_tail (&job->errors, g_strdup (message));
  log_errors (job, MOST_ERRORS_HELD);
  return FALSE;
}

static double
seconds_so_far (const MrJob *job)
{
  return (double) (g_get_monotonic_time () - job->began) / G_USEC_PER_SEC;
}

static gboolean
write_report (const MrJob *job, int exit_code, GError **error)
{
  const MrRunOptions *options = &job->settings->run;
  g_autofree char *name = mr_share_name (job->settings->report, options->partition, options->n_partitions);
  g_autofree char *path = mr_run_settings_resolve (job->settings, name);
  g_autofree char *json = mr_report_json (job->run, job->path, exit_code, seconds_so_far (job));

  /* A stream gets only the last report. */
  return (exit_code == MR_STILL_RUNNING && mr_report_is_stream (path)) || mr_report_write (path, json, error);
}

/* If this report cannot be written, the last will say so. */
static void
pulse (const MrRun *run, gpointer data)
{
  MrJob *job = data;

  log_errors (job, 0);
  if (job->settings->report)
    write_report (job, MR_STILL_RUNNING, NULL);
}

static gboolean
shape (MrJob *job, MrNode *copy, MrRunOptions *options, GError **error)
{
  gboolean runs = mr_job_phase (job) == MR_JOB_RUNNING;

  for (guint i = 0; i < job->shapers->len; i++) {
    const MrJobShaper *shaper = &g_array_index (job->shapers, MrJobShaper, i);

    if (!shaper->shape (shaper->data, copy, runs, error))
      return FALSE;
  }
  options->components = mr_components;
  return !job->streams || mr_streams_attach (job->streams, copy, &options->components, error);
}

static void
bind_job (void *data)
{
  MrJob *job = data;
  g_autoptr (GError) error = NULL;

  if (mr_job_code (job) || (job->run && !job->is_trial))
    return;
  g_clear_pointer (&job->run, mr_run_free);
  job->bound = NULL;
  job->is_trial = FALSE;

  g_autoptr (MrNode) copy = mr_node_copy (job->node);
  gboolean ok = mr_run_settings_load_index (job->settings, &error);
  MrRunOptions options = job->settings->run;
  if (!ok || !shape (job, copy, &options, &error)) {
    mr_job_fail (job, MR_EXIT_USAGE, "%s", error->message);
    return;
  }
  options.erred = job->watcher.complain ? NULL : hold_error;
  options.pulse = pulse;
  options.erred_data = options.pulse_data = job;
  job->bound = g_steal_pointer (&copy);
  job->run = mr_job_bind (job->bound, &options);
  fail_by_problems (job);
}

MrRun *
mr_job_bound (MrJob *job)
{
  if (mr_job_phase (job) == MR_JOB_OPEN)
    mr_guest_call (bind_job, job);
  return mr_job_code (job) ? NULL : job->run;
}

const MrRun *
mr_job_binding (MrJob *job)
{
  return mr_job_phase (job) == MR_JOB_RUNNING ? NULL : job->run;
}

MrNode *
mr_job_bound_node (MrJob *job)
{
  return mr_job_binding (job) ? job->bound : NULL;
}

static void
try_job (void *data)
{
  MrJob *job = data;

  bind_job (job);
  if (mr_job_code (job))
    return;
  job->is_trial = TRUE;
  mr_run_try_ahead (job->run);
  fail_by_problems (job);
}

int
mr_job_check (MrJob *job)
{
  uv_mutex_lock (&job->turn);
  if (mr_job_phase (job) == MR_JOB_OPEN && !(job->run && job->is_trial))
    mr_guest_call (try_job, job);
  uv_mutex_unlock (&job->turn);
  return mr_job_code (job);
}

static void
fail_by_run (MrJob *job, int exit_code)
{
  MrEnd end = mr_run_end (job->run);
  g_autoptr (GString) message = g_string_new (NULL);

  if (end == MR_END_STOPPED)
    hold_error ("the job was cancelled; the unfinished subjob has changed no file", job);
  else if (end == MR_END_CLOSED)
    hold_error ("the reader of standard output has gone", job);
  else if (!job->errors.length)
    g_string_printf (message, "the job ended with the exit code %d", exit_code);
  for (char *error; (error = g_queue_pop_head (&job->errors)); g_free (error))
    g_string_append_printf (message, "%s%s", message->len ? "\n" : "", error);
  mr_job_set_failure (job, exit_code, message->str);
}

static void
execute (MrJob *job)
{
  int exit_code = mr_run_execute (job->run);

  /* An earlier subjob may have set the code to 0. */
  if (!exit_code && mr_run_end (job->run) == MR_END_STOPPED)
    exit_code = MR_EXIT_FAILED;
  if (job->watcher.ended)
    exit_code = job->watcher.ended (job->run, exit_code, seconds_so_far (job), job->watcher.data);
  if (exit_code)
    fail_by_run (job, exit_code);
  log_errors (job, 0);
}

static void
set_phase (MrJob *job, MrJobPhase phase)
{
  uv_mutex_lock (&job->lock);
  job->phase = phase;
  uv_mutex_unlock (&job->lock);
}

static void
run_to_end (void *data)
{
  MrJob *job = data;
  g_autoptr (GError) error = NULL;

  job->began = g_get_monotonic_time ();
  bind_job (job);
  if (!mr_job_code (job))
    execute (job);
  /* Until its shapers have passed the job, the report might replace the input. */
  if (job->settings->report && (job->run || !job->shapers->len)
      && !write_report (job, mr_job_code (job), &error))
    mr_job_fail (job, MR_EXIT_FAILED, "--report: %s", error->message);
  job->seconds = seconds_so_far (job);
  set_phase (job, MR_JOB_ENDED);
  if (job->streams)
    mr_streams_end (job->streams, mr_job_error (job));
}

void
mr_job_start (MrJob *job)
{
  uv_mutex_lock (&job->turn);
  if (mr_job_phase (job) == MR_JOB_OPEN) {
    set_phase (job, MR_JOB_RUNNING);
    job->has_thread = mr_thread_start (&job->thread, run_to_end, job);
    if (!job->has_thread) {
      mr_job_fail (job, MR_EXIT_FAILED, "the system has no thread to run the job on");
      run_to_end (job);
    }
  }
  uv_mutex_unlock (&job->turn);
}

void
mr_job_join (MrJob *job)
{
  uv_mutex_lock (&job->turn);
  gboolean has_thread = job->has_thread;
  job->has_thread = FALSE;
  uv_mutex_unlock (&job->turn);
  if (has_thread)
    uv_thread_join (&job->thread);
}

int
mr_job_run (MrJob *job)
{
  if (job->streams)
    mr_streams_await (job->streams);
  if (mr_guest_owns_process () && mr_job_phase (job) == MR_JOB_OPEN) {
    set_phase (job, MR_JOB_RUNNING);
    run_to_end (job);
  }
  mr_job_start (job);
  mr_job_join (job);
  return mr_job_code (job);
}

void
mr_job_cancel (MrJob *job)
{
  mr_cancel_request (job->cancel);
}
