/* Deletes a file, or a folder with all in it. */
#include "components/system/operand.h"
#include "components/system/removal.h"
#include "engine/run/transaction.h"

typedef struct {
  char *file, *after;
  int kind, allows_missing;
} Params;

/* Whether `inner` is the folder `outer`, or lies below it. */
static gboolean
holds (const char *outer, const char *inner)
{
  g_autofree char *above = realpath (outer, NULL), *below = realpath (inner, NULL);

  if (!above || !below)
    return FALSE;

  g_autofree char *start = g_build_filename (above, "/", NULL), *whole = g_build_filename (below, "/", NULL);
  return g_str_has_prefix (whole, start);
}

/* These are what a path comes to when a variable in it is empty. */
static gboolean
check_not_vital (const MrStep *step, const char *path, GError **error)
{
  const MrEnvSettings *run = mr_env_settings (mr_step_env (step));
  g_autofree char *name = g_path_get_basename (path), *jobs = run->resolve_path (".", run->path_data);
  const char *why = g_str_equal (name, ".") || g_str_equal (name, "..") ? "ends in a period"
                    : holds (path, ".")                                 ? "is or holds the working folder"
                    : holds (path, jobs)                                ? "is or holds the job's folder"
                    : holds (path, g_get_home_dir ())                   ? "is or holds the home folder"
                                                                        : NULL;

  return !why || g_file_test (path, G_FILE_TEST_IS_SYMLINK)
         || mr_fail (error, MR_ERROR_IO, "%s: %s, so it is not deleted", path, why);
}

static gboolean
delete_act (MrStep *step, GError **error)
{
  static const char *const absent[] = { "File does not exist or is invalid.",
                                        "Path does not exist or is invalid.",
                                        "File or path does not exist or is invalid." };
  const Params *params = mr_step_params (step);
  gboolean is_folder = g_file_test (params->file, G_FILE_TEST_IS_DIR);
  gboolean allows_missing = params->allows_missing || mr_step_repeats (step);

  mr_operand_publish (step, params->file, "DELETE_PATH", NULL, NULL);
  if (!mr_operand_check (params->file, params->kind, allows_missing ? NULL : error)) {
    mr_step_publish_text (step, "CURRENT_STATUS", absent[params->kind]);
    return allows_missing;
  }

  gboolean done = check_not_vital (step, params->file, error)
                  && mr_removal_add (step, params->file, params->after, error);
  mr_step_publish_text (step, "CURRENT_STATUS",
                        is_folder ? (done ? "Path deleted." : "No path deleted.")
                                  : (done ? "File deleted." : "No file deleted."));
  return done;
}

static gboolean
delete_bind (MrStep *step, GError **error)
{
  return mr_removal_bind (step, ((const Params *) mr_step_params (step))->after, error);
}

static const MrParam params_table[] = {
  { .name = "file",
    MR_PATH (Params, file),
    .required = TRUE,
    .doc = "The file or folder. Of a link, only the link is deleted." },
  { .name = "kind",
    MR_CHOICE (Params, kind, mr_operand_kinds),
    .fallback = "file",
    .doc = "What it must be. A folder goes with all that is in it." },
  { .name = "if-missing",
    MR_CHOICE (Params, allows_missing, MR_CHOICES ("fail", "pass")),
    .fallback = "fail",
    .doc = "Whether it is an error that nothing of that kind is there." },
  { .name = "after-commit", MR_TEXT (Params, after), .early = TRUE, .doc = MR_AFTER_COMMIT_DOC },
  { .name = NULL },
};

const MrComponent mr_file_delete = {
  .name = "file-delete",
  .summary = "Delete a file or a folder.",
  .publishes = MR_CHOICES ("String CURRENT_STATUS", "String DELETE_PATH"),
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (delete_act),
  .params_size = sizeof (Params),
  .params = params_table,
  .bind = delete_bind,
};
