/* What one holder of many rows may use while its subjob runs: memory, threads, and a folder for the rest. */
#pragma once

#include "engine/io/cancel.h"

typedef struct {
  gsize memory; /* all that it may hold at once, the buffers for spilling included */
  guint threads;
  const char *folder;
  const MrCancel *cancel;
  _Atomic guint64 spilled; /* bytes written to spill files, for the report */
} MrWorkspace;
