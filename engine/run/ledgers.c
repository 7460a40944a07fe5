/* Says which of a subjob's files are written once for each item, under what key, and in which ledger. */
#include "engine/io/fence.h"
#include "engine/run/step-paths.h"
#include "engine/run/transaction.h"

static gboolean
is_read_in_subjob (const MrStep *writer, const char *path)
{
  const GPtrArray *steps = writer->subjob->steps;

  for (guint i = 0; i < steps->len; i++) {
    const MrSetting *other = mr_step_is_reader (steps->pdata[i]) ? mr_step_main_path (steps->pdata[i]) : NULL;

    if (other && g_strcmp0 (other->string, path) == 0)
      return TRUE;
  }
  return FALSE;
}

/* The folder with the ledger of the files that the step replaces, or NULL. A file that every item replaces
 * has none, unless it is made from its old self: writing it again does no harm, and what runs next may have
 * to read it. */
static char *
find_ledger (const MrStep *step)
{
  const MrSetting *path = mr_step_main_path (step);

  if (!path || !path->string
      || !(step->has_computed_path || mr_step_appends (step) || is_read_in_subjob (step, path->string)))
    return NULL;

  /* What follows a brace differs from file to file. */
  g_autofree char *start = g_strndup (path->string, strcspn (path->string, "{")),
                  *name = g_strconcat (start, "_", NULL);
  g_autofree char *folder = g_path_get_dirname (name);
  return mr_path_real (step->fixed_folder ? step->fixed_folder : folder);
}

static MrOnce *
once_of (const MrStagedFile *file)
{
  return file->set ? mr_file_set_once (file->set) : mr_output_once (file->output);
}

void
mr_staged_file_key (const MrStagedFile *file, gboolean has_failed)
{
  MrOnce *once = once_of (file);

  if ((file->output && mr_output_is_direct (file->output))
      || !mr_step_ledger_entry (file->step, &once->entry))
    return;
  once->is_first = !file->step->has_committed;
  g_free (once->folder);
  if (file->output && mr_output_appends (file->output)) {
    const MrSetting *path = mr_step_main_path (file->step);
    const char *target = mr_output_target (file->output);

    once->folder = g_path_get_dirname (target);
    if (path && strchr (path->string, '{'))
      once->entry.key = mr_ledger_key_derive (once->entry.key, mr_text_of (strrchr (target, '/') + 1));
  } else {
    once->folder = find_ledger (file->step);
  }
  /* The rejects of a failure must not stand in for those of the retry that succeeds. */
  if (has_failed)
    once->entry.key = mr_ledger_key_derive (once->entry.key, mr_text_of ("failed"));
}

void
mr_staged_file_note_commit (const MrStagedFile *file)
{
  file->step->has_committed = TRUE;
  if (once_of (file)->repeated)
    mr_step_note_repeat (file->step);
}

gboolean
mr_step_recover_files (const MrStep *step, GError **error)
{
  MrLedgerEntry entry;
  g_autofree char *folder =
      step->component->outside_effects && mr_step_ledger_entry (step, &entry) ? find_ledger (step) : NULL;

  return !folder || mr_once_recover (folder, step->run->options.cancel, error);
}

static gboolean
ledger_holds (const MrStep *step, const char *folder, const MrLedgerKey *key)
{
  gboolean holds = FALSE;

  return folder && mr_ledger_look (folder, key, &holds, step->run->options.cancel, NULL) && holds;
}

gboolean
mr_step_has_written (const MrStep *step)
{
  MrLedgerEntry entry;
  g_autofree char *folder = mr_step_ledger_entry (step, &entry) ? find_ledger (step) : NULL;

  return ledger_holds (step, folder, &entry.key);
}

static gboolean
is_done (const MrStep *step)
{
  const GArray *files = step->subjob->files;

  for (guint i = 0; i < files->len; i++) {
    const MrStagedFile *file = &g_array_index (files, MrStagedFile, i);

    if (file->step == step) {
      mr_staged_file_key (file, FALSE);
      return ledger_holds (step, once_of (file)->folder, &once_of (file)->entry.key);
    }
  }
  return step->is_repeat || (step->component->outside_effects && mr_step_has_written (step));
}

gboolean
mr_step_is_redone (const MrStep *step)
{
  const GPtrArray *steps = step->subjob->steps;
  guint n_done = 0;

  for (guint i = 0; i < steps->len && step->run->root->transaction; i++) {
    const MrStep *other = steps->pdata[i];

    if (mr_step_is_inlet (other) || other->prints
        || (other->consumers->len && !other->component->outside_effects))
      continue;
    if (!is_done (other))
      return FALSE;
    n_done++;
  }
  if (n_done)
    mr_step_note_repeat ((MrStep *) step);
  return n_done > 0;
}
