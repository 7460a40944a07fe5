/* What the rest of Millrace can do with an MrJob, beyond the public calls.
 *
 * A job keeps its tree as it was opened. Each binding is of a copy, which its shapers complete. */
#pragma once

#include "lib/catalog.h"
#include "lib/millrace.h"
#include "lib/run-options.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrJob, mr_job_free)

/* Takes over the tree. The job has no options yet. */
MrJob *mr_job_new (MrNode *node);

/* NULL if the job could not be read. */
MrNode *mr_job_node (MrJob *job);

/* Those that mr_job_set_option() knows, and where those of the run end up. */
MrOptions *mr_job_option_table (MrJob *job);
MrRunSettings *mr_job_settings (MrJob *job);
MrRunOptions *mr_job_options (MrJob *job);

typedef struct {
  /* `runs` says whether the binding is for the run that has just started. An error is one of usage. */
  gboolean (*shape) (gpointer data, MrNode *copy, gboolean runs, GError **error);
  gpointer data;
  GDestroyNotify free; /* or NULL */
} MrJobShaper;

/* They are called in the order of adding. */
void mr_job_add_shaper (MrJob *job, MrJobShaper shaper);

typedef struct {
  /* With it, each error is told as it comes about: the run logs its own, and this gets the others. */
  void (*complain) (const char *message);
  /* Between the end of the run and its report. Gives the exit code. */
  int (*ended) (const MrRun *run, int exit_code, double seconds, gpointer data);
  gpointer data;
} MrJobWatcher;

void mr_job_watch (MrJob *job, MrJobWatcher watcher);

/* Gives 0 if the job can still be changed, and drops any binding. Otherwise the job has failed. */
int mr_job_begin_change (MrJob *job);

/* Binds the job, unless it has a binding that could run or has started. Gives NULL if it has failed. */
MrRun *mr_job_bound (MrJob *job);

/* The latest binding, with any problems, and the copy that it has filled in. NULL if there is none, and while
 * the job runs. */
const MrRun *mr_job_binding (MrJob *job);
MrNode *mr_job_bound_node (MrJob *job);

/* Gives the job's code, which is `code` unless it had failed before. */
int mr_job_fail (MrJob *job, int code, const char *format, ...) G_GNUC_PRINTF (3, 4);
