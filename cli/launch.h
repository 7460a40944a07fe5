/* What the commands that run a job share: their options, and the run from first signal to last word.
 *
 * Which job is meant is known only after the options. So a model of it takes them first, and those that it
 * has taken are then set on the real one. */
#pragma once

#include "cli/arguments.h"
#include "lib/job.h"

typedef MrJob *(*MrJobOpener) (const char *path);

typedef struct {
  MrJob *model;
  GPtrArray *settings; /* names and values in turn */
  gboolean quiet, watch, print_job;
  char *index_file;   /* to write, in place of running */
  guint n_partitions; /* for that */
} MrLaunch;

/* Takes over the model, and adds its options to `options`. */
MrLaunch *mr_launch_new (MrJob *model, MrOptions *options);
void mr_launch_free (MrLaunch *launch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLaunch, mr_launch_free)

/* --write-index, --partitions and --quiet. */
void mr_launch_add_terminal_options (MrLaunch *launch, MrOptions *options);

/* Sets the options that were given. */
void mr_launch_configure (const MrLaunch *launch, MrJob *job);

/* Opens the job, configures it and runs or prints it. Gives the exit code, unless a signal or a closed pipe
 * ends the process. */
int mr_launch_run (MrLaunch *launch, MrJobOpener open, const char *path);

/* The whole of `decode` or `encode`. */
int mr_launch_conversion (const MrSyntax *syntax, MrJobOpener open, const MrArguments *arguments);
