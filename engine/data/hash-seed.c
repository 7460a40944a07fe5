#include "engine/data/hash-seed.h"

guint64
mr_hash_seed (void)
{
  if (g_strcmp0 (g_getenv ("MILLRACE_HASH"), "constant") == 0)
    return 0;
  return (guint64) g_random_int () << 32 | g_random_int () | 1;
}
