/* System properties belong to all the jobs that would share a JVM. */
#pragma once

#include "engine/expr/env.h"

/* Those that System.setProperty() has set. */
void mr_copy_system_properties (const MrEnv *from, MrEnv *to);
