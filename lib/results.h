/* What a run has done, for other programs. */
#pragma once

#include "engine/run/run.h"

/* One object, as `--report` has it. */
void mr_step_result_append_json (GString *json, const MrStepResult *step);

enum { MR_STILL_RUNNING = -1 }; /* in place of an exit code */

/* `run` is NULL if the job, which is then called `name`, has none to tell of. */
char *mr_report_json (const MrRun *run, const char *name, int exit_code, double seconds);

/* Whether a second report to that path would follow the first, and not replace it. */
gboolean mr_report_is_stream (const char *path);

gboolean mr_report_write (const char *path, const char *json, GError **error);
