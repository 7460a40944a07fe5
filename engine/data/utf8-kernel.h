/* The inner loop of utf8.c. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/text.h"

typedef struct {
  gboolean (*is_utf8) (MrText text);
} MrUtf8Kernel;

MR_DECLARE_KERNELS (MrUtf8Kernel, mr_utf8_kernel);
