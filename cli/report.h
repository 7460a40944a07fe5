/* What a run did: the closing summary for people, and the report for programs. */
#pragma once

#include "engine/run/run.h"

/* On standard error. */
void mr_summary_print (const MrRun *run, int exit_code, double seconds);

enum { MR_STILL_RUNNING = -1 }; /* in place of an exit code */

/* `run` is NULL if the job, which is then called `name`, could not be read. */
gboolean mr_report_write (const char *path, const MrRun *run, const char *name, int exit_code, double seconds,
                          GError **error);
