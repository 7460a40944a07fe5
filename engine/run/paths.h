/* From a path as a job spells it to one that can be opened. `maps` are the FROM=TO of --map-path, or NULL. */
#pragma once

#include <glib.h>

/* The path with its start rewritten by the longest map that matches, or NULL if none does. */
char *mr_path_map (const char *path, const char *const *maps);

/* Maps the path, or else makes it relative to the folder of `job_file`, if one is given. "-" stays. */
char *mr_path_resolve (const char *path, const char *job_file, const char *const *maps);

/* Maps the URL. What follows one of `file_schemes`, which may be NULL, is then resolved as a path, unless it
 * is a name in colons such as :memory:. */
char *mr_url_resolve (const char *url, const char *const *file_schemes, const char *job_file,
                      const char *const *maps);
