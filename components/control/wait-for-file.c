/* Lists a folder again and again, and gives a row when a file has come, gone or changed. Unlike watch-folder
 * it leaves the files where they are, and remembers nothing from one run to the next. */
#include "components/common/masks.h"
#include "components/common/values.h"
#include "engine/io/fence.h"
#include "engine/io/file-ops.h"
#include "engine/io/listing.h"

enum { ON_CREATED, ON_DELETED, ON_UPDATED, ON_UNCHANGED, ON_ANY };
enum { SYNTAX_GLOB, SYNTAX_REGEX, SYNTAX_MIXED };

typedef struct {
  char *folder, *mask;
  int syntax, on, stops;
  gboolean ignore_case, recursive, present;
  gint64 interval, quiet_time, most_scans;
} Params;

/* A file as it was last seen. */
typedef struct {
  gint64 modified;
  MrDigest content; /* only if updates are waited for */
} Known;

typedef struct {
  char *folder, *mask;
  GTree *known;       /* of Known, by path */
  GPtrArray *present; /* the paths that were there at first, if those give rows */
  gint64 scans;
  gboolean has_ended;

  /* What the last scan found. */
  const char *event;
  char *path;
} State;

enum { EVENT, PATH, NAME, N_COLUMNS };

static const MrNamedType columns[N_COLUMNS] = {
  [EVENT] = { "event", MR_TYPE_STRING },
  [PATH] = { "path", MR_TYPE_STRING },
  [NAME] = { "name", MR_TYPE_STRING },
};

static gboolean
wait_bind (MrStep *step, GError **error)
{
  mr_declare_columns (step, columns, N_COLUMNS);
  mr_step_change_state (step);
  return TRUE;
}

/* A closing .* stands for any extension or none, and then the rest is a plain regular expression. */
static char *
regex_of_mixed (const char *mask)
{
  g_auto (GStrv) parts = g_strsplit (mask, "*", -1);
  g_autofree char *starred = g_strjoinv (".*", parts);

  if (g_str_has_suffix (mask, ".*") && !g_str_has_suffix (mask, "*.*"))
    return g_strdup_printf ("(?=[^.]*(\\..*)?$)(?:%.*s)(\\..*)?", (int) strlen (mask) - 2, mask);
  return g_strdup_printf (".*?(?:%s%s$).*", strchr (mask, '^') ? "" : "^", starred);
}

/* Of MrEntry: the files that match. A folder that is not there yet has none. */
static GArray *
list_files (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  g_autoptr (GArray) entries =
      g_file_test (state->folder, G_FILE_TEST_IS_DIR)
          ? mr_list_folder (state->folder, params->recursive, mr_step_cancel (step), error)
          : g_array_new (FALSE, FALSE, sizeof (MrEntry));

  if (!entries)
    return NULL;

  g_autofree const char **names = g_new (const char *, entries->len + 1);
  g_autofree guint8 *wanted = g_new0 (guint8, entries->len + 1);
  for (guint i = 0; i < entries->len; i++)
    names[i] = g_array_index (entries, MrEntry, i).name;
  if (!mr_mask_mark ((MrMaskStyle){ params->syntax != SYNTAX_GLOB, params->ignore_case }, state->mask,
                     mr_step_env (step), names, entries->len, TRUE, wanted, error))
    return NULL;

  guint kept = 0;
  MrEntry *all = (MrEntry *) entries->data;
  for (guint i = 0; i < entries->len; i++)
    if (wanted[i] && !all[i].is_folder && g_utf8_validate (all[i].path, -1, NULL)) {
      MrEntry entry = all[i];

      all[i] = all[kept];
      all[kept++] = entry;
    }
  g_array_set_size (entries, kept);
  return g_steal_pointer (&entries);
}

static const Known *
remember (MrStep *step, const MrEntry *entry)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  Known *known = g_new0 (Known, 1);

  known->modified = entry->modified;
  /* It may be gone again, which the next scan finds. */
  if (params->on >= ON_UPDATED)
    mr_digest_file (entry->path, &known->content, mr_step_cancel (step), NULL);
  g_tree_replace (state->known, g_strdup (entry->path), known);
  return known;
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer unused)
{
  return strcmp (a, b);
}

static gboolean
wait_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  state->folder = mr_path_absolute (params->folder);
  state->mask = params->syntax == SYNTAX_MIXED ? regex_of_mixed (params->mask) : g_strdup (params->mask);
  state->known = g_tree_new_full (compare_paths, NULL, g_free, g_free);
  state->present = g_ptr_array_new_with_free_func (g_free);

  g_autoptr (GArray) files = list_files (step, error);
  for (guint i = 0; files && i < files->len; i++) {
    remember (step, &g_array_index (files, MrEntry, i));
    if (params->present)
      g_ptr_array_add (state->present, g_strdup (g_array_index (files, MrEntry, i).path));
  }
  return files != NULL;
}

static void
announce (MrStep *step, const char *event, const char *key, const char *path)
{
  State *state = mr_step_state (step);

  g_free (state->path);
  state->path = g_strdup (path);
  state->event = event;
  mr_step_publish_text (step, key, path);
  mr_step_publish_text (step, "FILENAME", strrchr (path, '/') + 1);
}

static gboolean
is_complete (MrStep *step, const MrEntry *entry)
{
  const Params *params = mr_step_params (step);
  struct stat status;

  return !mr_path_has_writer (entry->path)
         && (params->quiet_time == 0
             || (mr_cancel_sleep (mr_step_cancel (step), params->quiet_time, NULL)
                 && stat (entry->path, &status) == 0 && mr_modified_time (&status) == entry->modified));
}

/* Both are in the order of their paths. */
static void
find_deleted (MrStep *step, const GArray *files)
{
  const State *state = mr_step_state (step);
  guint at = 0;

  for (GTreeNode *node = g_tree_node_first (state->known); node; node = g_tree_node_next (node)) {
    const char *path = g_tree_node_key (node);

    while (at < files->len && strcmp (g_array_index (files, MrEntry, at).path, path) < 0)
      at++;
    if (at == files->len || strcmp (g_array_index (files, MrEntry, at).path, path) != 0) {
      announce (step, "deleted", "DELETED_FILE", path);
      g_tree_remove (state->known, state->path);
      return;
    }
  }
}

static void
find_created (MrStep *step, const GArray *files)
{
  const State *state = mr_step_state (step);

  for (guint i = 0; i < files->len; i++) {
    const MrEntry *entry = &g_array_index (files, MrEntry, i);

    if (!g_tree_lookup (state->known, entry->path) && is_complete (step, entry)) {
      remember (step, entry);
      announce (step, "created", "CREATED_FILE", entry->path);
      return;
    }
  }
}

/* A file that is only touched has not been updated. */
static void
find_updated (MrStep *step, const GArray *files)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  const gboolean wants_change = params->on != ON_UNCHANGED;

  for (guint i = 0; i < files->len; i++) {
    const MrEntry *entry = &g_array_index (files, MrEntry, i);
    const Known *known = g_tree_lookup (state->known, entry->path);

    /* With `any`, a new file has yet to be announced. */
    if (!known && params->on != ON_ANY)
      remember (step, entry);
    if (!known || (wants_change && known->modified == entry->modified) || !is_complete (step, entry))
      continue;

    MrDigest before = known->content;
    gboolean has_changed = known->modified != entry->modified
                           && memcmp (&before, &remember (step, entry)->content, sizeof before) != 0;
    if (has_changed == wants_change) {
      announce (step, has_changed ? "updated" : "unchanged",
                has_changed ? "UPDATED_FILE" : "NOT_UPDATED_FILE", entry->path);
      return;
    }
  }
}

static gboolean
scan (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);

  if (state->scans < state->present->len) {
    announce (step, "present", "PRESENT_FILE", state->present->pdata[state->scans]);
    return TRUE;
  }

  g_autoptr (GArray) files = list_files (step, error);
  if (files && (params->on == ON_DELETED || params->on == ON_ANY))
    find_deleted (step, files);
  if (files && (params->on == ON_CREATED || params->on == ON_ANY))
    find_created (step, files);
  if (files && params->on >= ON_UPDATED)
    find_updated (step, files);
  return files != NULL;
}

static gboolean
wait_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  for (state->event = NULL; !state->has_ended && state->scans != params->most_scans;) {
    if (!scan (step, error))
      return FALSE;
    mr_step_publish_count (step, "CURRENT_ITERATION", ++state->scans);
    if (state->event) {
      state->has_ended = params->stops || g_str_equal (state->event, "unchanged");
      origin->count = 1;
      break;
    }
    if (!mr_cancel_sleep (mr_step_cancel (step), params->interval, error))
      return FALSE;
  }
  return TRUE;
}

static void
wait_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const State *state = mr_step_state (step);
  const MrValue values[N_COLUMNS] = {
    [EVENT] = mr_text_value (state->event),
    [PATH] = mr_text_value (state->path),
    [NAME] = mr_text_value (strrchr (state->path, '/') + 1),
  };

  mr_give_values (task, batch, columns, N_COLUMNS, values);
}

static void
wait_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_tree_unref (state->known);
  g_ptr_array_unref (state->present);
  g_free (state->folder);
  g_free (state->mask);
  g_free (state->path);
}

static const MrParam params_table[] = {
  { .name = "folder",
    MR_PATH (Params, folder),
    .required = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc = "The folder, which need not exist yet." },
  { .name = "mask", MR_TEXT (Params, mask), .fallback = "*", .main = TRUE, .doc = "What a name must match." },
  { .name = "syntax",
    MR_CHOICE (Params, syntax, MR_CHOICES ("glob", "regex", "mixed")),
    .fallback = "glob",
    .doc =
        "Whether the mask has *, ? and [a-z], is a regular expression, or is one in which * stands for any "
        "text and a closing .* for any extension or none." },
  { .name = "ignore-case",
    MR_BOOLEAN (Params, ignore_case),
    .fallback = "false",
    .doc = "Whether it matches in any case." },
  { .name = "recursive",
    MR_BOOLEAN (Params, recursive),
    .fallback = "false",
    .doc = "Whether the folders in it count too." },
  { .name = "on",
    MR_CHOICE (Params, on, MR_CHOICES ("created", "deleted", "updated", "unchanged", "any")),
    .fallback = "created",
    .main = TRUE,
    .doc = "What gives a row. A file is updated when its content changes. The first that is unchanged since "
           "the last scan ends the wait. `any` is the first three." },
  { .name = "present",
    MR_BOOLEAN (Params, present),
    .fallback = "false",
    .doc = "Whether each file that is there at the start gives a row first." },
  { .name = "then",
    MR_CHOICE (Params, stops, MR_CHOICES ("continue", "stop")),
    .fallback = "continue",
    .doc = "Whether it goes on after its first row." },
  { .name = "interval",
    MR_DURATION (Params, interval),
    .fallback = "1s",
    .doc = "The wait after a scan that finds nothing." },
  { .name = "scans",
    MR_INTEGER (Params, most_scans, -G_MAXINT32, G_MAXINT64),
    .doc = "It ends after so many, of which each row takes one. A negative number sets no limit." },
  { .name = "quiet-time",
    MR_DURATION (Params, quiet_time),
    .fallback = "500ms",
    .doc = "How long a file is watched for further changes before it gives a row." },
  { .name = NULL },
};

const MrComponent mr_wait_for_file = {
  .name = "wait-for-file",
  .summary = "Wait until a file comes, goes or changes.",
  .family = "control",
  .publishes = MR_CHOICES ("Integer CURRENT_ITERATION", "String FILENAME", "String PRESENT_FILE",
                           "String CREATED_FILE", "String DELETED_FILE", "String UPDATED_FILE",
                           "String NOT_UPDATED_FILE"),
  .outputs = MR_PORTS (
      { .name = "out", .doc = "A row for each event: event, the file's absolute path, and its name." }),
  .params_size = sizeof (Params),
  .params = params_table,
  .state_size = sizeof (State),
  .bind = wait_bind,
  .open = wait_open,
  .frame = wait_frame,
  .push = wait_push,
  .close = wait_close,
};
