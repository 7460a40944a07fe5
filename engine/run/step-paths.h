/* Where the paths of a step may lead, and which of them change from one transaction to the next.
 *
 * A path is *computed* from its first `${...}` that reads a row, globalMap or the clock, or a context
 * variable that has been set since the endless source opened. What comes before that names its *fixed
 * folder*. */
#pragma once

#include "engine/run/setting.h"

/* Once the step's parameters are compiled. */
gboolean mr_step_paths_bind (MrStep *step, GError **error);

/* For a step that hands the job `child` a value that is computed for its context variable `name`. */
gboolean mr_step_paths_bind_child (const MrStep *step, MrRun *child, const char *name, GError **error);

/* Whenever they have been evaluated. Fails if one leads outside its folder, and sets the step's fence. */
gboolean mr_step_paths_check (MrStep *step, GError **error);

/* The setting of `file`, or else of `folder`, or NULL. */
const MrSetting *mr_step_main_path (const MrStep *step);

/* Its value, or NULL. */
static inline const char *
mr_step_path (const MrStep *step)
{
  const MrSetting *setting = mr_step_main_path (step);

  return setting ? setting->string : NULL;
}

/* The context variables' values now, for mr_template_lead(). */
GHashTable *mr_run_context_values (const MrStep *step);
