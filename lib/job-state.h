/* The inside of an MrJob, for the files that make up its calls. */
#pragma once

#include "lib/job.h"
#include "lib/streams.h"

#include <uv.h>

typedef enum { MR_JOB_OPEN, MR_JOB_RUNNING, MR_JOB_ENDED } MrJobPhase;

struct MrJob {
  gint refs; /* the program's, and one for each stream that it has taken */
  MrNode *node;
  char *path; /* or NULL */
  MrOptions *options;
  MrRunSettings *settings;
  GArray *shapers; /* of MrJobShaper */
  MrJobWatcher watcher;
  MrCancel *cancel;
  MrStreams *streams;    /* or NULL */
  GStringChunk *answers; /* the text that calls have given back */

  /* The run's own while it is under way. */
  MrRun *run;
  MrNode *bound;     /* the run's tree */
  gboolean is_trial; /* the run is that of a check, and cannot be executed */
  GQueue errors;     /* the run's latest, which may turn out to be why the job has failed */
  gint64 began;
  double seconds;

  uv_mutex_t turn; /* held to check or start, which any stream's thread may do */
  uv_thread_t thread;
  gboolean has_thread;

  uv_mutex_t lock; /* of the rest */
  MrJobPhase phase;
  int code;
  char *error;
};

MrJobPhase mr_job_phase (MrJob *job);
int mr_job_code (MrJob *job);

/* As mr_job_fail(), but it tells no watcher. */
int mr_job_set_failure (MrJob *job, int code, const char *message);

/* Starts the run on a thread of its own, unless it has started. */
void mr_job_start (MrJob *job);

/* Waits for the job's thread, if it has one. */
void mr_job_join (MrJob *job);
