/* The files of the page, which are part of the program. */
#pragma once

#include <glib.h>

/* The file that a request's path names, or NULL. With `folder` it is read from there, for those who work on
 * the page. */
GBytes *mr_page_file (const char *path, const char *folder, const char **type);
