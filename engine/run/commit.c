#include "engine/run/commit.h"

#include "engine/run/transaction.h"

static void
staged_file_clear (gpointer data)
{
  MrStagedFile *file = data;

  g_clear_pointer (&file->output, mr_output_close);
  g_clear_pointer (&file->set, mr_file_set_close);
}

GArray *
mr_staged_files_new (void)
{
  GArray *files = g_array_new (FALSE, FALSE, sizeof (MrStagedFile));

  g_array_set_clear_func (files, staged_file_clear);
  return files;
}

static gboolean
staged_file_prepare (const MrStagedFile *file, GError **error)
{
  mr_staged_file_key (file, file->step->subjob->failure.error != NULL);
  return file->set ? mr_file_set_prepare (file->set, error) : mr_output_prepare (file->output, error);
}

static gboolean
staged_file_commit (const MrStagedFile *file, GError **error)
{
  gboolean ok = file->set ? mr_file_set_commit (file->set, error) : mr_output_commit (file->output, error);

  mr_staged_file_note_commit (file);
  return ok;
}

static int
staged_file_compare (gconstpointer a, gconstpointer b)
{
  const MrOutput *x = ((const MrStagedFile *) a)->output, *y = ((const MrStagedFile *) b)->output;

  return x && y ? mr_output_compare (x, y) : !y - !x;
}

static gboolean
claim (GHashTable *writers, const char *target, MrStep *step)
{
  const MrStep *other = g_hash_table_lookup (writers, target);
  GError *error = NULL;

  g_hash_table_insert (writers, (char *) target, step);
  if (!other)
    return TRUE;
  mr_fail_shared_file (&error, target, other);
  return mr_subjob_fail (step->subjob, step, error);
}

/* Which files a set has is known only once it is prepared. */
static gboolean
check_targets (const GArray *files)
{
  g_autoptr (GHashTable) writers = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);
    guint count = file->set ? mr_file_set_count (file->set) : !mr_output_is_direct (file->output);

    for (guint k = 0; k < count; k++)
      if (!claim (writers, file->set ? mr_file_set_target (file->set, k) : mr_output_target (file->output),
                  file->step))
        return FALSE;
  }
  return TRUE;
}

static gboolean
check_locks (const GArray *files, guint count, const MrOutput *output, GError **error)
{
  for (guint i = 0; i < count && output; i++) {
    const MrStagedFile *other = &g_array_index (files, MrStagedFile, i);

    if (other->output && mr_output_share_lock (other->output, output))
      return mr_fail_shared_file (error, mr_output_target (output), other->step);
  }
  return TRUE;
}

static gboolean
settle_steps (MrSubjob *subjob, gboolean commits)
{
  GError *error = NULL;

  for (guint i = 0; i < subjob->steps->len; i++) {
    MrStep *step = subjob->steps->pdata[i];
    gboolean (*settle) (MrStep *, GError **) = commits ? step->component->commit : step->component->prepare;

    if (settle && !mr_step_is_inlet (step) && !settle (step, &error))
      return mr_subjob_fail (subjob, step, error);
  }
  return TRUE;
}

gboolean
mr_subjob_commit (MrSubjob *subjob)
{
  GArray *files = subjob->files;
  GError *error = NULL;

  if (!settle_steps (subjob, FALSE))
    return FALSE;
  g_array_sort (files, staged_file_compare);
  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    if (!check_locks (files, i, file->output, &error) || !staged_file_prepare (file, &error))
      return mr_subjob_fail (subjob, file->step, error);
  }
  if (!check_targets (files))
    return FALSE;
  /* The last moment at which a stop leaves everything as it was. */
  if (!mr_cancel_check (subjob->run->options.cancel, &error)
      || !mr_transaction_may_commit (subjob->run->root->transaction, &error))
    return mr_subjob_fail (subjob, mr_subjob_source (subjob), error);
  if (!settle_steps (subjob, TRUE))
    return FALSE;
  for (guint i = 0; i < files->len; i++) {
    MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    file->committed = TRUE;
    if (!staged_file_commit (file, &error))
      return mr_subjob_fail (subjob, file->step, error);
  }
  return TRUE;
}

gboolean
mr_step_commit_files (const MrStep *step, GError **error)
{
  const GArray *files = step->subjob->files;

  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    if (file->step == step && !file->committed
        && !(check_locks (files, i, file->output, error) && staged_file_prepare (file, error)
             && staged_file_commit (file, error)))
      return FALSE;
  }
  return TRUE;
}
