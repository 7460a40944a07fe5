/* Ties a job to the Arrow streams that are taken from it and fed to it. */
#include "lib/job-state.h"

static void
check (gpointer data)
{
  MrJob *job = data;

  if (mr_job_check (job))
    mr_streams_end (job->streams, mr_job_error (job));
}

static void
start (gpointer job)
{
  mr_job_start (job);
}

static void
stop (gpointer data)
{
  const MrJob *job = data;

  mr_cancel_set (job->cancel);
}

static void
release (gpointer job)
{
  mr_job_free (job);
}

static MrStreams *
streams_of (MrJob *job)
{
  if (!job->streams)
    job->streams = mr_streams_new (&(MrStreamsHost){ job, check, start, stop, release });
  return job->streams;
}

int
mr_job_take (MrJob *job, const char *output, struct ArrowArrayStream *rows)
{
  if (rows)
    *rows = (struct ArrowArrayStream){ 0 };
  if (!output || !rows)
    return mr_job_fail (job, MR_EXIT_USAGE, "taking rows needs an output and a stream to fill in");

  int code = mr_job_begin_change (job);
  if (!code) {
    g_atomic_int_inc (&job->refs);
    mr_streams_take (streams_of (job), output, rows);
  }
  return code;
}

int
mr_job_feed (MrJob *job, const char *step, struct ArrowArrayStream *rows)
{
  g_autoptr (GError) error = NULL;

  if (!rows || !rows->release)
    return mr_job_fail (job, MR_EXIT_USAGE, "feeding needs a stream that has not been released");

  int code = step ? mr_job_begin_change (job) : mr_job_fail (job, MR_EXIT_USAGE, "feeding needs a step");
  if (code)
    rows->release (rows);
  else if (!mr_streams_feed (streams_of (job), step, rows, &error))
    code = mr_job_fail (job, MR_EXIT_USAGE, "%s", error->message);
  return code;
}
