/* Jobs on a cluster, for the Python package, which mirrors the structs of engine/run/cluster/cluster.h. The
 * library exports these calls, but they are no part of its public interface. */
#pragma once

#include "engine/run/cluster/cluster.h"
#include "lib/millrace.h"

/* After the job's options are set. The sizes are written as 64M. `run` is called on the job's thread. */
int mr_cluster_take_job (MrJob *job, unsigned cores, const char *task_size, const char *broadcast_size,
                         const char *(*run) (MrPass *pass));

/* From `run`. The report is copied. */
void mr_cluster_set_report (MrPass *pass, unsigned task, const void *report, size_t size);

/* Runs a task. Its last parcel is its report, and is of the exchange G_MAXUINT. */
void mr_cluster_run_task (const MrWorker *worker, const void *orders, size_t size);
