/* What OpenSSH's known_hosts has for one server. For engine/io only.
 *
 * libcurl asks a server for the type of key that the file's first hashed line has, whichever host that is
 * for, and reads no further than a marker. So it is given only the lines that count, written out. */
#pragma once

#include "engine/io/address.h"

/* A file in memory, to close; or -1. `path` is NULL for the user's own, which may be missing. */
int mr_known_keys_open (const char *path, const MrAddress *server, GError **error);
