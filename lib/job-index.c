/* The index by which partitions go straight to their shares. */
#include "engine/io/share.h"
#include "lib/guest.h"
#include "lib/job-state.h"

typedef struct {
  MrJob *job;
  guint count;
  GBytes *index;
} Indexing;

static void
make_index (void *data)
{
  Indexing *indexing = data;
  MrJob *job = indexing->job;
  g_autoptr (GError) error = NULL;

  /* Its source has been opened, and may have been bound for that. */
  job->is_trial = TRUE;
  indexing->index = mr_run_make_index (job->run, indexing->count, &error);
  if (!indexing->index)
    mr_job_fail (job, g_error_matches (error, MR_ERROR, MR_ERROR_INVALID) ? MR_EXIT_USAGE : MR_EXIT_FAILED,
                 "%s", error->message);
}

int
mr_job_make_index (MrJob *job, unsigned count, const void **index, size_t *size)
{
  Indexing indexing = { job, count, NULL };

  if (!index || !size || count < 1 || count > MR_MOST_SHARES)
    return mr_job_fail (job, MR_EXIT_USAGE, "an index is for 1 to %d partitions, and needs a place to go",
                        MR_MOST_SHARES);
  *index = NULL;
  *size = 0;
  if (mr_job_begin_change (job) == 0 && mr_job_bound (job))
    mr_guest_call (make_index, &indexing);
  if (indexing.index) {
    const char *bytes = g_bytes_get_data (indexing.index, size);

    *index = g_string_chunk_insert_len (job->answers, bytes ? bytes : "", (gssize) *size);
    g_bytes_unref (indexing.index);
  }
  return mr_job_code (job);
}

int
mr_job_set_index (MrJob *job, const void *index, size_t size)
{
  int code = mr_job_begin_change (job);

  if (code)
    return code;
  if (!index)
    return mr_job_fail (job, MR_EXIT_USAGE, "no index was given");
  mr_run_settings_take_index (job->settings, g_bytes_new (index, size));
  return 0;
}
