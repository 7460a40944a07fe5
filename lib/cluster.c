#include "lib/cluster.h"

#include "lib/guest.h"
#include "lib/job.h"

/* It is a shaper only to be freed with the job. */
static gboolean
leave_as_it_is (gpointer data, MrNode *copy, gboolean runs, GError **error)
{
  return TRUE;
}

int
mr_cluster_take_job (MrJob *job, unsigned cores, const char *task_size, const char *broadcast_size,
                     const char *(*run) (MrPass *pass))
{
  MrRunOptions *options = mr_job_options (job);
  MrCluster cluster = { .cores = MAX (cores, 1), .task_memory = options->memory, .run = run };
  g_autoptr (GError) error = NULL;
  int status = mr_job_begin_change (job);

  if (status)
    return status;
  if (options->n_partitions)
    return mr_job_fail (job, MR_EXIT_USAGE, "a cluster makes its own partitions");
  if (!mr_read_size (task_size, &cluster.task_bytes, &error))
    return mr_job_fail (job, MR_EXIT_USAGE, "partition_size: %s", error->message);
  if (strcmp (broadcast_size, "0") != 0 && !mr_read_size (broadcast_size, &cluster.broadcast_bytes, &error))
    return mr_job_fail (job, MR_EXIT_USAGE, "broadcast_size: %s", error->message);
  options->cluster = g_memdup2 (&cluster, sizeof cluster);
  mr_job_add_shaper (job, (MrJobShaper){ leave_as_it_is, options->cluster, g_free });
  return MR_EXIT_DONE;
}

void
mr_cluster_set_report (MrPass *pass, unsigned task, const void *report, size_t size)
{
  if (task < pass->n_tasks && !pass->reports[task])
    pass->reports[task] = g_bytes_new (report, size);
}

typedef struct {
  const MrWorker *worker;
  GBytes *orders;
} Work;

static void
work (void *data)
{
  const Work *self = data;
  const MrRunOptions options = mr_catalog_options (&(MrRunOptions){ 0 });
  g_autoptr (GBytes) report = mr_cluster_work (self->orders, self->worker, &options);

  self->worker->send (
      &(MrParcel){ G_MAXUINT, .data = g_bytes_get_data (report, NULL), .size = g_bytes_get_size (report) });
}

void
mr_cluster_run_task (const MrWorker *worker, const void *orders, size_t size)
{
  g_autoptr (GBytes) copy = g_bytes_new (orders, size);

  mr_guest_call (work, &(Work){ worker, copy });
}
