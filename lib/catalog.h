/* Ties the engine to the components and to the job formats, of which it knows none by name. */
#pragma once

#include "engine/run/run.h"

/* Every component, by name, ending in NULL. */
extern const MrComponent *const mr_components[];

const MrComponent *mr_component_find (const char *name);

/* Reads a job file of any kind that Millrace knows. */
MrNode *mr_job_read (const char *path, GError **error);

/* The same for what that file is to hold, in UTF-8. */
MrNode *mr_job_parse (const char *path, const char *text, GError **error);

/* A job in Millrace's own format. */
char *mr_job_write (const MrNode *job);

/* A copy with the components and the readers filled in; and mr_run_new() with that. */
MrRunOptions mr_catalog_options (const MrRunOptions *options);
MrRun *mr_job_bind (MrNode *job, const MrRunOptions *options);
