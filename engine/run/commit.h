/* Makes what a subjob has written take effect.
 *
 * The steps prepare, and then the files, so that all that is likely to fail does so while nothing is
 * published. Then the steps commit, and last the files. */
#pragma once

#include "engine/run/plan.h"

/* Of MrStagedFile. A file that is removed from it without a commit is dropped. */
GArray *mr_staged_files_new (void);

/* Once all steps have finished. A failure becomes the subjob's. */
gboolean mr_subjob_commit (MrSubjob *subjob);

/* After the subjob has failed: publishes the files of this one step all the same. */
gboolean mr_step_commit_files (const MrStep *step, GError **error);
