/* Deleting a file now, or only once the rows that were read from it are safe. */
#pragma once

#include "engine/run/component.h"

#define MR_AFTER_COMMIT_DOC                                                                                  \
  "The id of a step whose subjob is waiting for this one. The file goes only once that has committed."

/* In bind. `after` is NULL, or that id. */
gboolean mr_removal_bind (MrStep *step, const char *after, GError **error);

/* What has been replaced or changed while it waited is left. */
gboolean mr_removal_add (MrStep *step, const char *path, const char *after, GError **error);

/* Whether a step of this one's job is waiting to remove what is at the path. */
gboolean mr_removal_is_due (MrStep *step, const char *path);
