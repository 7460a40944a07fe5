/* A job as one of N partitions, for engine/run only.
 *
 * The flow of the source that drives the rows gets a share. Every other flow is read whole by all
 * partitions, and written only by the first. What would give another result than one whole run is refused. */
#pragma once

#include "engine/run/plan.h"

/* Before the steps are bound: chooses that flow, and adds the problems that the shape of the job has. */
void mr_partition_plan (MrRun *run);

/* Adds those of its steps, if they are bound. */
void mr_partition_check (MrRun *run);

/* The same when a subjob is due, and all its parameters are known. FALSE fails it, and ends the job. */
gboolean mr_partition_admits (MrSubjob *subjob);
