/* The names of Millrace's own files in a user's folders. */
#pragma once

#include <glib.h>

#define MR_HIDDEN ".millrace-"

/* One beside the target, that nothing has. */
char *mr_temporary_name (const char *target);

/* The one that every run has for a file of that kind about `name`. */
char *mr_hidden_name (const char *folder, const char *kind, const char *name);

/* For a list of paths that is kept in `folder`: relative if it can be, so that the folder may be moved. */
const char *mr_path_within (const char *folder, const char *path);
