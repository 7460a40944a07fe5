/* What a run did, for people. */
#pragma once

#include "engine/run/run.h"

/* On standard error. */
void mr_summary_print (const MrRun *run, int exit_code, double seconds);
