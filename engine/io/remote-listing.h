/* What a server says of a folder, as entries. For engine/io only.
 *
 * The long listing has no standard form, so the names come from the short one. A long line adds the kind and
 * the size to the name that it ends in, if it is in the manner of Unix or of DOS. */
#pragma once

#include "engine/io/remote.h"

/* Both are lines. They are cut up in place. */
GArray *mr_remote_entries (char *names, char *lines, GError **error);
