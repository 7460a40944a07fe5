/* Lists a folder. The list is complete before the first row leaves, so a turn may add, move or delete files.
 */
#include "components/common/masks.h"
#include "components/common/values.h"
#include "components/system/removal.h"
#include "engine/io/listing.h"

typedef struct {
  const MrNode *node;
  char *mask;
} Also;

enum { LIST_FILES, LIST_FOLDERS, LIST_BOTH };
enum { BY_PATH, BY_NAME, BY_SIZE, BY_TIME };

typedef struct {
  char *folder, *mask, *exclude;
  GPtrArray *also; /* of Also */
  MrMaskStyle style;
  gboolean recursive, descending;
  int list, order, allows_missing, needs_some;
} ListParams;

typedef struct {
  GArray *entries;   /* of MrEntry */
  GPtrArray *chosen; /* of those, in order */
  guint given;
} ListState;

enum { PATH, NAME, FOLDER, EXTENSION, IS_FOLDER, SIZE, MODIFIED, N_COLUMNS };

static const MrNamedType columns[N_COLUMNS] = {
  [PATH] = { "path", MR_TYPE_STRING },
  [NAME] = { "name", MR_TYPE_STRING },
  [FOLDER] = { "folder", MR_TYPE_STRING },
  [EXTENSION] = { "extension", MR_TYPE_STRING },
  [IS_FOLDER] = { "is_folder", MR_TYPE_BOOLEAN },
  [SIZE] = { "size", MR_TYPE_LONG },
  [MODIFIED] = { "modified", MR_TYPE_TIMESTAMP },
};

static gboolean
mark_all (MrStep *step, const char *const *names, guint count, guint8 *wanted, GError **error)
{
  const ListParams *params = mr_step_params (step);
  MrEnv *env = mr_step_env (step);
  g_auto (GStrv) unwanted = g_strsplit (params->exclude ? params->exclude : "", ",", -1);
  gboolean ok =
      !params->mask || mr_mask_mark (params->style, params->mask, env, names, count, TRUE, wanted, error);

  if (!params->mask && params->also->len == 0)
    memset (wanted, TRUE, count);
  for (guint i = 0; i < params->also->len && ok; i++)
    ok = mr_mask_mark (params->style, ((const Also *) params->also->pdata[i])->mask, env, names, count, TRUE,
                       wanted, error);
  for (char **mask = unwanted; *mask && ok; mask++)
    ok = mr_mask_mark (params->style, *mask, env, names, count, FALSE, wanted, error);
  return ok;
}

static gboolean
choose (MrStep *step, const GArray *entries, GPtrArray *chosen, GError **error)
{
  const ListParams *params = mr_step_params (step);
  g_autofree const char **names = g_new (const char *, entries->len + 1);
  g_autofree guint8 *wanted = g_new0 (guint8, entries->len + 1);

  for (guint i = 0; i < entries->len; i++)
    names[i] = g_array_index (entries, MrEntry, i).name;
  if (!mark_all (step, names, entries->len, wanted, error))
    return FALSE;
  for (guint i = 0; i < entries->len; i++) {
    MrEntry *entry = &g_array_index (entries, MrEntry, i);

    if (wanted[i] && params->list != (entry->is_folder ? LIST_FILES : LIST_FOLDERS)
        && !mr_removal_is_due (step, entry->path))
      g_ptr_array_add (chosen, entry);
  }
  return TRUE;
}

static int
compare_ascending (const MrEntry *a, const MrEntry *b, int order)
{
  if (order == BY_PATH)
    return strcmp (a->path, b->path);
  if (a->is_folder != b->is_folder)
    return a->is_folder ? -1 : 1;
  if (order == BY_SIZE && a->size != b->size)
    return a->size < b->size ? -1 : 1;
  if (order == BY_TIME && a->modified != b->modified)
    return a->modified < b->modified ? -1 : 1;
  return strcmp (a->name, b->name);
}

static int
compare (gconstpointer a, gconstpointer b, gpointer data)
{
  const ListParams *params = data;

  return compare_ascending (*(MrEntry *const *) (params->descending ? b : a),
                            *(MrEntry *const *) (params->descending ? a : b), params->order);
}

static gboolean
list_bind (MrStep *step, GError **error)
{
  const ListParams *params = mr_step_params (step);
  const char *mask = mr_step_written (step, "mask");

  mr_declare_columns (step, columns, N_COLUMNS);
  mr_step_change_state (step);
  return !mask || strstr (mask, "${") || mr_mask_check (params->style, mask, error);
}

static gboolean
list_open (MrStep *step, GError **error)
{
  ListParams *params = mr_step_params (step);
  ListState *state = mr_step_state (step);
  g_autofree char *here = g_get_current_dir ();
  /* A relative path would later be taken to start from the job file. */
  g_autofree char *folder = g_path_is_absolute (params->folder)
                                ? g_strdup (params->folder)
                                : g_build_filename (here, params->folder, NULL);

  state->chosen = g_ptr_array_new ();
  if (!params->allows_missing || g_file_test (folder, G_FILE_TEST_IS_DIR)) {
    state->entries = mr_list_folder (folder, params->recursive, mr_step_cancel (step), error);
    if (!state->entries || !choose (step, state->entries, state->chosen, error))
      return FALSE;
  }
  g_ptr_array_sort_with_data (state->chosen, compare, params);
  mr_step_publish_count (step, "NB_FILE", 0);
  return state->chosen->len || !params->needs_some
         || mr_fail (error, MR_ERROR_DATA, "No file found in directory %s", params->folder);
}

static gboolean
list_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const ListState *state = mr_step_state (step);

  origin->count = state->given < state->chosen->len;
  return TRUE;
}

static void
list_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  ListState *state = mr_step_state (step);
  const MrEntry *entry = state->chosen->pdata[state->given++];
  const char *period = entry->is_folder ? NULL : strrchr (entry->name, '.');
  g_autofree char *folder = g_path_get_dirname (entry->path);
  MrArena *arena = mr_task_arena (task);

  if (!g_utf8_validate (entry->path, -1, NULL)) {
    g_autofree char *shown = g_filename_display_name (entry->path);

    mr_faults_add (mr_task_faults (task), arena,
                   (MrFault){ .reason = mr_arena_printf (arena, "%s: the name is not UTF-8", shown) });
    return;
  }

  MrValue values[N_COLUMNS] = {
    [PATH] = mr_text_value (entry->path),
    [NAME] = mr_text_value (entry->name),
    [FOLDER] = mr_text_value (folder),
    [EXTENSION] = mr_text_value (period ? period + 1 : ""),
    [IS_FOLDER] = mr_whole_value (MR_TYPE_BOOLEAN, entry->is_folder),
    [SIZE] = mr_whole_value (MR_TYPE_LONG, (gint64) entry->size),
    [MODIFIED] = mr_whole_value (MR_TYPE_TIMESTAMP, entry->modified),
  };
  mr_step_publish (step, "CURRENT_FILE", &values[NAME]);
  mr_step_publish (step, "CURRENT_FILEPATH", &values[PATH]);
  mr_step_publish (step, "CURRENT_FILEDIRECTORY", &values[FOLDER]);
  mr_step_publish (step, "CURRENT_FILEEXTENSION", &values[EXTENSION]);
  mr_step_publish_count (step, "NB_FILE", state->given);
  mr_give_values (task, batch, columns, N_COLUMNS, values);
}

static void
list_close (MrStep *step)
{
  ListState *state = mr_step_state (step);

  g_ptr_array_unref (state->chosen);
  g_clear_pointer (&state->entries, g_array_unref);
}

static const MrParam also_params[] = {
  { .name = "mask", MR_TEXT (Also, mask), .required = TRUE, .doc = "The mask." },
  { .name = NULL },
};

static const MrParam list_params[] = {
  { .name = "folder",
    MR_PATH (ListParams, folder),
    .required = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc = "The folder to list." },
  { .name = "mask",
    MR_TEXT (ListParams, mask),
    .main = TRUE,
    .doc = "What a whole name must match, with *, ? and [a-z]. Without any mask, all do." },
  { .name = "also",
    MR_ELEMENTS (ListParams, also, Also, also_params),
    .doc = "A further mask that a name may match." },
  { .name = "exclude",
    MR_TEXT (ListParams, exclude),
    .doc = "Masks for names to leave out, separated by commas." },
  { .name = "regex",
    MR_BOOLEAN (ListParams, style.regex),
    .fallback = "false",
    .doc = "Whether the masks are regular expressions." },
  { .name = "ignore-case",
    MR_BOOLEAN (ListParams, style.ignore_case),
    .fallback = "false",
    .doc = "Whether they match in any case." },
  { .name = "recursive",
    MR_BOOLEAN (ListParams, recursive),
    .fallback = "false",
    .main = TRUE,
    .doc = "Whether to list the folders in it too, at any depth and whatever their names." },
  { .name = "list",
    MR_CHOICE (ListParams, list, MR_CHOICES ("files", "folders", "both")),
    .fallback = "files",
    .main = TRUE,
    .doc = "What gives a row." },
  { .name = "order",
    MR_CHOICE (ListParams, order, MR_CHOICES ("path", "name", "size", "modified")),
    .fallback = "path",
    .doc = "The order of the rows. But for the first, folders come before files, and names settle ties." },
  { .name = "descending",
    MR_BOOLEAN (ListParams, descending),
    .fallback = "false",
    .doc = "Whether that order is reversed." },
  { .name = "if-missing",
    MR_CHOICE (ListParams, allows_missing, MR_CHOICES ("fail", "empty")),
    .fallback = "fail",
    .doc = "Whether a folder that does not exist fails the job, or counts as empty." },
  { .name = "if-none",
    MR_CHOICE (ListParams, needs_some, MR_CHOICES ("pass", "fail")),
    .fallback = "pass",
    .doc = "Whether having no row to give fails the job." },
  { .name = NULL },
};

const MrComponent mr_file_list = {
  .name = "file-list",
  .summary = "List the files in a folder.",
  .family = "control",
  .publishes = MR_CHOICES ("String CURRENT_FILE", "String CURRENT_FILEPATH", "String CURRENT_FILEDIRECTORY",
                           "String CURRENT_FILEEXTENSION", "Integer NB_FILE"),
  .outputs = MR_PORTS (
      { .name = "out",
        .doc = "A row for each: its absolute path, name, folder, extension, is_folder, size and modified." }),
  .params_size = sizeof (ListParams),
  .params = list_params,
  .state_size = sizeof (ListState),
  .bind = list_bind,
  .open = list_open,
  .frame = list_frame,
  .push = list_push,
  .close = list_close,
};
