/* Opening a job, setting it up and freeing it. */
#include "config.h"

#include "lib/guest.h"
#include "lib/job-state.h"

enum { ANSWERS_BLOCK = 256 };

const char *
mr_version (void)
{
  return PACKAGE_VERSION;
}

static void
shaper_clear (gpointer data)
{
  const MrJobShaper *shaper = data;

  if (shaper->free)
    shaper->free (shaper->data);
}

MrJob *
mr_job_new (MrNode *node)
{
  MrJob *job = g_new (MrJob, 1);

  *job = (MrJob){ .refs = 1,
                  .node = node,
                  .options = mr_options_new (),
                  .settings = mr_run_settings_new (),
                  .shapers = g_array_new (FALSE, FALSE, sizeof (MrJobShaper)),
                  .cancel = mr_cancel_new (NULL),
                  .answers = g_string_chunk_new (ANSWERS_BLOCK) };
  job->settings->run.cancel = job->cancel;
  g_array_set_clear_func (job->shapers, shaper_clear);
  uv_mutex_init (&job->turn);
  uv_mutex_init (&job->lock);
  return job;
}

typedef struct {
  MrJob *job;
  const char *text; /* or NULL to read the file */
} Reading;

static void
read_job (void *data)
{
  const Reading *reading = data;
  MrJob *job = reading->job;
  g_autoptr (GError) error = NULL;

  job->node =
      reading->text ? mr_job_parse (job->path, reading->text, &error) : mr_job_read (job->path, &error);
  if (!job->node)
    mr_job_fail (job, MR_EXIT_USAGE, "%s", error->message);
}

static MrJob *
open_job (const char *path, const char *text)
{
  MrJob *job = mr_job_new (NULL);

  job->path = g_strdup (path);
  mr_run_settings_add_job_options (job->settings, job->options);
  mr_run_settings_add_run_options (job->settings, job->options);
  mr_run_settings_add_talend_options (job->settings, job->options);
  if (path)
    mr_guest_call (read_job, &(Reading){ job, text });
  else
    mr_job_fail (job, MR_EXIT_USAGE, "no job was given");
  return job;
}

MrJob *
mr_job_open (const char *path)
{
  return open_job (path, NULL);
}

MrJob *
mr_job_open_text (const char *xml, const char *path)
{
  return open_job (!xml ? NULL : path ? path : "job", xml);
}

static void
drop_binding (void *data)
{
  MrJob *job = data;

  g_clear_pointer (&job->run, mr_run_free);
  job->bound = NULL;
}

static void
drop_trees (void *data)
{
  MrJob *job = data;

  drop_binding (job);
  g_clear_pointer (&job->node, mr_node_free);
}

void
mr_job_free (MrJob *job)
{
  if (!job || !g_atomic_int_dec_and_test (&job->refs))
    return;
  mr_job_join (job);
  mr_guest_call (drop_trees, job);
  g_clear_pointer (&job->streams, mr_streams_free);
  g_array_unref (job->shapers);
  mr_run_settings_free (job->settings);
  mr_options_free (job->options);
  mr_cancel_free (job->cancel);
  g_string_chunk_free (job->answers);
  g_queue_clear_full (&job->errors, g_free);
  uv_mutex_destroy (&job->turn);
  uv_mutex_destroy (&job->lock);
  g_free (job->error);
  g_free (job->path);
  g_free (job);
}

MrNode *
mr_job_node (MrJob *job)
{
  return job->node;
}

MrOptions *
mr_job_option_table (MrJob *job)
{
  return job->options;
}

MrRunSettings *
mr_job_settings (MrJob *job)
{
  return job->settings;
}

MrRunOptions *
mr_job_options (MrJob *job)
{
  return &job->settings->run;
}

void
mr_job_add_shaper (MrJob *job, MrJobShaper shaper)
{
  g_array_append_val (job->shapers, shaper);
}

void
mr_job_watch (MrJob *job, MrJobWatcher watcher)
{
  job->watcher = watcher;
}

MrJobPhase
mr_job_phase (MrJob *job)
{
  uv_mutex_lock (&job->lock);
  MrJobPhase phase = job->phase;
  uv_mutex_unlock (&job->lock);
  return phase;
}

int
mr_job_code (MrJob *job)
{
  uv_mutex_lock (&job->lock);
  int code = job->code;
  uv_mutex_unlock (&job->lock);
  return code;
}

int
mr_job_set_failure (MrJob *job, int code, const char *message)
{
  uv_mutex_lock (&job->lock);
  if (!job->code) {
    job->code = code;
    job->error = g_utf8_make_valid (message, -1);
  }
  code = job->code;
  uv_mutex_unlock (&job->lock);
  return code;
}

int
mr_job_fail (MrJob *job, int code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  if (job->watcher.complain)
    job->watcher.complain (message);
  return mr_job_set_failure (job, code, message);
}

const char *
mr_job_error (const MrJob *job)
{
  return mr_job_code ((MrJob *) job) ? job->error : NULL;
}

int
mr_job_begin_change (MrJob *job)
{
  if (mr_job_phase (job) != MR_JOB_OPEN)
    return mr_job_fail (job, MR_EXIT_USAGE, "the job cannot be changed once it has started");
  if (job->run)
    mr_guest_call (drop_binding, job);
  return mr_job_code (job);
}

int
mr_job_set_option (MrJob *job, const char *name, const char *value)
{
  g_autoptr (GError) error = NULL;
  int code = mr_job_begin_change (job);

  if (!name || !value)
    return mr_job_fail (job, MR_EXIT_USAGE, "an option needs a name and a value");
  /* A job that has failed takes options too, since it still writes a report. */
  if (mr_job_phase (job) == MR_JOB_OPEN && !mr_options_set (job->options, name, value, &error))
    return mr_job_fail (job, MR_EXIT_USAGE, "%s", error->message);
  return code;
}

int
mr_job_set_context (MrJob *job, const char *name, const char *value)
{
  if (!name || !value || !*name || strchr (name, '='))
    return mr_job_fail (job, MR_EXIT_USAGE, "a context variable needs a name without = in it, and a value");
  if (!mr_options_find (job->options, "variable"))
    return mr_job_fail (job, MR_EXIT_USAGE, "this job has no context variables");

  g_autofree char *pair = g_strconcat (name, "=", value, NULL);
  return mr_job_set_option (job, "variable", pair);
}
