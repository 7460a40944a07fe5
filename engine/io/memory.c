#include "engine/io/memory.h"

#include <sys/resource.h>
#include <uv.h>

enum { LONGEST_RECORD = 128 << 20, RECORD_SHARE = 16, HELD_SHARE = 4 };

static guint64
within_limit (guint64 size, int resource)
{
  struct rlimit limit;

  return getrlimit (resource, &limit) == 0 ? MIN (size, limit.rlim_cur) : size;
}

guint64
mr_memory_available (void)
{
  static guint64 known;
  guint64 size = __atomic_load_n (&known, __ATOMIC_RELAXED);

  if (size)
    return size;

  guint64 machine = uv_get_total_memory (), container = uv_get_constrained_memory ();
  size = container && container < machine ? container : machine;
  size = within_limit (within_limit (size, RLIMIT_AS), RLIMIT_DATA);
  __atomic_store_n (&known, size, __ATOMIC_RELAXED);
  return size;
}

gsize
mr_memory_largest_held (gsize most)
{
  return MIN (mr_memory_available () / HELD_SHARE, most);
}

gint64
mr_memory_longest_record (gint64 least)
{
  return CLAMP ((gint64) (mr_memory_available () / RECORD_SHARE), least, LONGEST_RECORD);
}
