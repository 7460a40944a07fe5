/* Copies or moves a file, or a folder with all in it, into a folder. */
#include "components/system/operand.h"
#include "components/system/removal.h"
#include "engine/io/input.h"
#include "engine/io/listing.h"
#include "engine/run/transaction.h"

#include <sys/stat.h>

typedef struct {
  char *file, *to, *name, *after;
  int kind, if_exists;
  gboolean moves, keeps_time;
} Params;

/* The copy that a move has left there if its subjob never committed. */
static gboolean
is_earlier_copy (const char *path, const struct stat *original)
{
  struct stat status;

  return stat (path, &status) == 0 && status.st_size == original->st_size
         && mr_modified_time (&status) == mr_modified_time (original);
}

static gboolean
carry_file (MrStep *step, const char *from, const char *to, GError **error)
{
  const Params *params = mr_step_params (step);
  struct stat status;
  gboolean wanted;

  if (stat (from, &status) != 0 || !S_ISREG (status.st_mode))
    return mr_fail (error, MR_ERROR_IO, "%s: is no plain file", from);
  if (mr_path_is_same_file (from, to))
    return TRUE;

  const gboolean is_redone = params->after && is_earlier_copy (to, &status);
  if (!mr_operand_may_write (to, is_redone ? MR_EXISTING_IS_REPLACED : params->if_exists, &wanted, error))
    return FALSE;
  if (!wanted || (params->moves && !params->after))
    return !wanted || mr_move_file (from, to, mr_step_cancel (step), error);
  return mr_copy_file (from, to, mr_step_cancel (step), error)
         && (!(params->keeps_time || params->moves)
             || mr_set_file_time (to, mr_modified_time (&status), error))
         && (!params->moves || mr_removal_add (step, from, params->after, error));
}

/* The list is complete first, so a folder may be copied into itself. One bad entry does not keep back the
 * others, since a job that tolerates the error may go on to delete the original. */
static gboolean
copy_folder (MrStep *step, const char *from, const char *to, GError **error)
{
  g_autoptr (GArray) entries = mr_list_folder (from, TRUE, mr_step_cancel (step), error);
  g_autoptr (GError) first = NULL;

  if (!entries || !mr_make_folder (to, error))
    return FALSE;
  for (guint i = 0; i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);
    g_autofree char *target = g_build_filename (to, entry->path + strlen (from), NULL);
    GError **failure = first ? NULL : &first;

    if (entry->is_folder)
      mr_make_folder (target, failure);
    else
      carry_file (step, entry->path, target, failure);
    if (!mr_cancel_check (mr_step_cancel (step), error))
      return FALSE;
  }
  if (!first)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&first));
  return FALSE;
}

/* When an item comes again, what would stand in the way is the work of its first coming. */
static gboolean
was_done_before (const MrStep *step, const char *target)
{
  const Params *params = mr_step_params (step);

  return mr_step_repeats (step)
         && (mr_input_is_missing (params->file)
             || (!params->moves && params->kind == MR_OPERAND_FILE && params->if_exists == MR_EXISTING_FAILS
                 && !mr_input_is_missing (target)));
}

static gboolean
copy_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *own_name = g_path_get_basename (params->file);
  g_autofree char *target =
      g_build_filename (params->to, params->name && *params->name ? params->name : own_name, NULL);
  g_autofree char *folder = g_build_filename (params->file, "/", NULL);
  gboolean is_folder = g_file_test (params->file, G_FILE_TEST_IS_DIR);

  mr_operand_publish (step, params->file, is_folder ? "SOURCE_DIRECTORY" : NULL, NULL,
                      is_folder ? NULL : "SOURCE_DIRECTORY");
  mr_operand_publish (step, target, "DESTINATION_FILEPATH", "DESTINATION_FILENAME", "DESTINATION_DIRECTORY");
  if (mr_step_serves_strangers (step)
      && !mr_fence_check (&(MrFence){ .folder = params->to }, target, FALSE, error))
    return FALSE;
  if (was_done_before (step, target))
    return TRUE;
  if (!mr_operand_check (params->file, params->kind, error))
    return FALSE;
  return is_folder ? copy_folder (step, folder, target, error)
                   : carry_file (step, params->file, target, error);
}

static gboolean
copy_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  if (params->moves && params->kind != MR_OPERAND_FILE)
    return mr_fail (error, MR_ERROR_INVALID, "only a file can be moved. Copy a folder, and then delete it");
  if (params->after && !params->moves)
    return mr_fail (error, MR_ERROR_INVALID, "after-commit is only for a move");
  return mr_removal_bind (step, params->after, error);
}

static const MrParam params_table[] = {
  { .name = "file", MR_PATH (Params, file), .required = TRUE, .doc = "The file or folder." },
  { .name = "to",
    MR_PATH (Params, to),
    .required = TRUE,
    .doc = "The folder to put it in, which is made if it is missing." },
  { .name = "name", MR_TEXT (Params, name), .doc = "Its name there, if not its own." },
  { .name = "kind",
    MR_CHOICE (Params, kind, mr_operand_kinds),
    .fallback = "file",
    .early = TRUE,
    .doc = "What it must be." },
  { .name = "move",
    MR_BOOLEAN (Params, moves),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether the original goes." },
  { .name = "if-exists",
    MR_CHOICE (Params, if_exists, mr_if_exists_choices),
    .fallback = "fail",
    .doc = "What happens where a file is in the way. With skip, the original stays too." },
  { .name = "keep-time",
    MR_BOOLEAN (Params, keeps_time),
    .fallback = "false",
    .doc = "Whether a copy gets the original's time. What is moved always keeps it." },
  { .name = "after-commit", MR_TEXT (Params, after), .early = TRUE, .doc = MR_AFTER_COMMIT_DOC },
  { .name = NULL },
};

const MrComponent mr_file_copy = {
  .name = "file-copy",
  .summary = "Copy or move a file, or copy a folder.",
  .publishes = MR_CHOICES ("String DESTINATION_FILEPATH", "String DESTINATION_FILENAME",
                           "String DESTINATION_DIRECTORY", "String SOURCE_DIRECTORY"),
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (copy_act),
  .params_size = sizeof (Params),
  .params = params_table,
  .bind = copy_bind,
};
