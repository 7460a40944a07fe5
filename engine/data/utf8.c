#include "engine/data/utf8.h"

#include "engine/data/utf8-kernel.h"

enum { WORTH_VECTORS = 32 };

static gsize
measure_bytewise (MrText bytes)
{
  const char *at = bytes.data, *end = at + bytes.size;

  while (!g_utf8_validate_len (at, end - at, &at) && !*at)
    at++;
  return at - bytes.data;
}

gboolean
mr_is_utf8 (MrText bytes)
{
  return bytes.size < WORTH_VECTORS ? measure_bytewise (bytes) == bytes.size
                                    : MR_KERNELS (mr_utf8_kernel)->is_utf8 (bytes);
}

gsize
mr_utf8_measure (MrText bytes)
{
  return mr_is_utf8 (bytes) ? bytes.size : measure_bytewise (bytes);
}
