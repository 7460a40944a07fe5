/* What the hash tables of keys start from. */
#pragma once

#include <glib.h>

/* A random odd number, so that no data can be made to collide. A table multiplies its hashes by it. With
 * MILLRACE_HASH=constant it is 0, so that all keys collide and a test can see that no result changes. */
guint64 mr_hash_seed (void);
