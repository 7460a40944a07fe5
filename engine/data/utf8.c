#include "engine/data/utf8.h"

#include "engine/data/utf8-kernel.h"

enum { WORTH_VECTORS = 32 };

gboolean
mr_is_utf8 (MrText bytes)
{
  return bytes.size < WORTH_VECTORS ? mr_utf8_measure_bytewise (bytes) == bytes.size
                                    : MR_KERNELS (mr_utf8_kernel)->is_utf8 (bytes);
}

gsize
mr_utf8_measure (MrText bytes)
{
  return mr_is_utf8 (bytes) ? bytes.size : mr_utf8_measure_bytewise (bytes);
}
