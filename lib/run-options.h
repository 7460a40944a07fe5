/* The options that say how a job is run, and what they set. */
#pragma once

#include "engine/run/run.h"
#include "lib/options.h"

/* Its text belongs to the options. */
typedef struct {
  MrRunOptions run;
  GPtrArray *contexts, *context_params, *overrides, *path_maps; /* what the lists in `run` are */
  char *origin;                                                 /* likewise */
  const char *report;
  const char *index_file;
  const char *unused; /* where options go that change nothing */
} MrRunSettings;

MrRunSettings *mr_run_settings_new (void);
void mr_run_settings_free (MrRunSettings *settings);

/* -c, --set, --map-path and Talend's spellings. */
void mr_run_settings_add_job_options (MrRunSettings *settings, MrOptions *options);

/* --partition and --index. Adding the options of the run adds these too. */
void mr_run_settings_add_partition_options (MrRunSettings *settings, MrOptions *options);

/* Takes over the bytes. */
void mr_run_settings_take_index (MrRunSettings *settings, GBytes *index);

/* Once all options are set: reads the file that --index names. */
gboolean mr_run_settings_load_index (MrRunSettings *settings, GError **error);

/* --threads, --report and the like. */
void mr_run_settings_add_run_options (MrRunSettings *settings, MrOptions *options);

/* What a scheduler passes to the launcher of a Talend job: --pid and so on. */
void mr_run_settings_add_talend_options (MrRunSettings *settings, MrOptions *options);

/* Where a path that an option gave leads. NULL for NULL. */
char *mr_run_settings_resolve (const MrRunSettings *settings, const char *path);
