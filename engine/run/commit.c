#include "engine/run/commit.h"

#include "engine/io/part-claims.h"
#include "engine/run/step-paths.h"
#include "engine/run/transaction.h"

static void
staged_file_clear (gpointer data)
{
  MrStagedFile *file = data;

  g_clear_pointer (&file->output, mr_output_close);
  g_clear_pointer (&file->set, mr_file_set_close);
  g_clear_pointer (&file->parts, mr_part_folder_close);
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
  if (file->parts)
    return mr_part_folder_prepare (file->parts, error);
  mr_staged_file_key (file, file->step->subjob->failure.error != NULL);
  return file->set ? mr_file_set_prepare (file->set, error) : mr_output_prepare (file->output, error);
}

static gboolean
staged_file_commit (const MrStagedFile *file, GError **error)
{
  if (file->parts)
    return mr_part_folder_commit (file->parts, error);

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

static guint
count_targets (const MrStagedFile *file)
{
  return file->set ? mr_file_set_count (file->set) : file->parts || !mr_output_is_direct (file->output);
}

static const char *
target_of (const MrStagedFile *file, guint number)
{
  return file->set     ? mr_file_set_target (file->set, number)
         : file->parts ? mr_part_folder_target (file->parts)
                       : mr_output_target (file->output);
}

/* Of a prepared file that other partitions might write too. A set's folder is the one before its {column}. */
static void
add_claims (MrPartClaims *claims, const MrStagedFile *file)
{
  if (file->step->share.count < 2 || file->step->names_parts || count_targets (file) == 0)
    return;

  const char *path = file->set ? mr_step_main_path (file->step)->string : target_of (file, 0);
  g_autofree char *start = g_strndup (path, strcspn (path, file->set ? "{" : ""));
  g_autofree char *folder = g_path_get_dirname (start);
  for (guint i = 0; i < count_targets (file); i++)
    mr_part_claims_add (claims, folder, target_of (file, i), file->step);
}

static MrPartClaims *
claims_new (const MrRun *run)
{
  return mr_part_claims_new (run->options.partition, run->options.n_partitions);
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

    for (guint k = 0; k < count_targets (file); k++)
      if (!claim (writers, target_of (file, k), file->step))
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

    if (settle && step->opened && !settle (step, &error))
      return mr_subjob_fail (subjob, step, error);
  }
  return TRUE;
}

gboolean
mr_subjob_commit (MrSubjob *subjob)
{
  GArray *files = subjob->files;
  g_autoptr (MrPartClaims) claims = claims_new (subjob->run);
  GError *error = NULL;
  void *blamed = NULL;

  if (!settle_steps (subjob, FALSE))
    return FALSE;
  g_array_sort (files, staged_file_compare);
  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    if (!check_locks (files, i, file->output, &error) || !staged_file_prepare (file, &error))
      return mr_subjob_fail (subjob, file->step, error);
    add_claims (claims, file);
  }
  if (!check_targets (files))
    return FALSE;
  if (!mr_part_claims_take (claims, subjob->run->options.cancel, &blamed, &error))
    return mr_subjob_fail (subjob, blamed, error);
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
  return mr_part_claims_mark (claims, &blamed, &error) || mr_subjob_fail (subjob, blamed, error);
}

static gboolean
commit_alone (const MrStagedFile *file, GError **error)
{
  g_autoptr (MrPartClaims) claims = claims_new (file->step->run);
  void *blamed;

  if (!staged_file_prepare (file, error))
    return FALSE;
  add_claims (claims, file);
  return mr_part_claims_take (claims, file->step->run->options.cancel, &blamed, error)
         && staged_file_commit (file, error) && mr_part_claims_mark (claims, &blamed, error);
}

gboolean
mr_step_commit_files (const MrStep *step, GError **error)
{
  const GArray *files = step->subjob->files;

  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    if (file->step == step && !file->committed
        && !(check_locks (files, i, file->output, error) && commit_alone (file, error)))
      return FALSE;
  }
  return TRUE;
}
