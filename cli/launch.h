/* What the commands that run a job share: their options, and the run from first signal to last word. */
#pragma once

#include "cli/options.h"
#include "lib/catalog.h"

typedef struct {
  MrRunOptions run;
  GPtrArray *contexts, *context_params, *overrides, *path_maps;
  const char *report;
  const char *unused; /* where options go that change nothing */
  gboolean quiet, watch;
  gint64 started;
} MrLaunch;

MrLaunch *mr_launch_new (void);
void mr_launch_free (MrLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLaunch, mr_launch_free)

/* -c, --set, --map-path and Talend's spellings. */
void mr_launch_add_job_options (MrLaunch *launch, MrOptions *options);

/* --threads, --report and the like. */
void mr_launch_add_run_options (MrLaunch *launch, MrOptions *options);

/* What a scheduler passes to the launcher of a Talend job: --watch, --pid and so on. */
void mr_launch_add_talend_options (MrLaunch *launch, MrOptions *options);

/* Takes over the job. */
MrRun *mr_launch_bind (MrLaunch *launch, MrNode *job);

/* Prints the run's problems, and gives whether it has any. */
gboolean mr_launch_complain (const MrRun *run);

/* Takes over the job and runs it. Gives the exit code, unless a signal or a closed pipe ends the process. */
int mr_launch_run (MrLaunch *launch, MrNode *job);

/* The same for a job file. */
int mr_launch_run_file (MrLaunch *launch, const char *path);
