/* Gives each complete file of a folder as a transaction, and then moves it away. */
#include "components/common/masks.h"
#include "components/common/values.h"
#include "engine/io/fence.h"
#include "engine/io/file-ops.h"
#include "engine/io/input.h"
#include "engine/io/watcher.h"
#include "engine/run/endless.h"

#include <fnmatch.h>

typedef struct {
  MrEndlessParams endless;
  char *folder, *done, *failed, *mask, *exclude;
  gint64 quiet_time, rescan_time;
} Params;

typedef struct {
  char *folder, *real_folder, *done;
  GStrv excluded;
  MrWatcher *watcher;

  /* The current file. */
  MrDrop *drop;
  char *id, *defect;
  gboolean is_settled; /* it has been acknowledged or set aside */
} State;

enum { PATH, NAME, STEM, EXTENSION, SIZE, MODIFIED, ID, N_COLUMNS };

static const MrNamedType columns[N_COLUMNS] = {
  [PATH] = { "path", MR_TYPE_STRING }, [NAME] = { "name", MR_TYPE_STRING },
  [STEM] = { "stem", MR_TYPE_STRING }, [EXTENSION] = { "extension", MR_TYPE_STRING },
  [SIZE] = { "size", MR_TYPE_LONG },   [MODIFIED] = { "modified", MR_TYPE_TIMESTAMP },
  [ID] = { "id", MR_TYPE_STRING },
};

static gboolean
watch_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  mr_declare_columns (step, columns, N_COLUMNS);
  return params->rescan_time != 0 || mr_fail (error, MR_ERROR_INVALID, "rescan-time: it cannot be 0");
}

static gboolean
wants (void *data, const char *name, GError **error)
{
  const Params *params = mr_step_params (data);
  const State *state = mr_step_state (data);
  guint8 wanted = FALSE;

  for (char **mask = state->excluded; *mask; mask++)
    if (fnmatch (g_strstrip (*mask), name, FNM_CASEFOLD) == 0)
      return FALSE;
  return !params->mask
         || (mr_mask_mark ((MrMaskStyle){ 0 }, params->mask, mr_step_env (data), &name, 1, TRUE, &wanted,
                           error)
             && wanted);
}

static void
warn (void *step, const char *message)
{
  mr_step_warn (step, "%s", message);
}

static gboolean
prepare_destination (const State *state, const char *param, const char *folder, GError **error)
{
  if (!mr_make_folder (folder, error))
    return FALSE;
  return !mr_path_is_same_file (folder, state->folder)
         || mr_fail (error, MR_ERROR_INVALID, "%s: is the watched folder, so each file would come again",
                     param);
}

static gboolean
watch_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  /* A relative path would later be taken to start from the job file. */
  state->folder = mr_path_absolute (params->folder);
  state->real_folder = mr_path_real (state->folder);
  state->done = params->done ? g_strdup (params->done) : g_build_filename (params->folder, "done", NULL);
  state->excluded = g_strsplit (params->exclude, ",", -1);
  state->watcher = mr_watcher_new (
      &(MrWatchOptions){ state->folder, params->quiet_time, params->rescan_time, wants, warn, step }, error);
  return state->watcher && prepare_destination (state, "done", state->done, error)
         && (!params->failed || prepare_destination (state, "failed", params->failed, error));
}

static void
let_go (State *state)
{
  g_clear_pointer (&state->drop, mr_drop_free);
  g_clear_pointer (&state->id, g_free);
  g_clear_pointer (&state->defect, g_free);
  state->is_settled = FALSE;
}

/* A file that cannot be read fails like one that cannot be parsed. */
static gboolean
identify (State *state, const MrCancel *stop, GError **error)
{
  const MrDrop *drop = state->drop;
  g_autoptr (GError) failure = NULL;
  MrDigest digest;

  if (!mr_digest_file (drop->path, &digest, stop, &failure))
    state->defect = g_strdup (failure->message);
  else if (!g_utf8_validate (drop->path, -1, NULL))
    state->defect = g_strdup ("the name is not UTF-8");
  state->id = g_strdup_printf ("%s-%" G_GINT64_FORMAT "-%016" G_GINT64_MODIFIER "x%016" G_GINT64_MODIFIER "x",
                               drop->name, mr_modified_time (&drop->status), digest.high, digest.low);
  return mr_cancel_check (stop, error);
}

static MrNext
watch_next (MrStep *step, gint64 millis, const MrCancel *stop, MrArrival *item, GError **error)
{
  State *state = mr_step_state (step);

  if (state->drop && !state->is_settled) {
    mr_step_warn (step, "%s: has changed since it was taken, so it is taken anew once it is complete",
                  state->drop->path);
    mr_watcher_put_back (state->watcher, state->drop->name);
  }
  let_go (state);
  state->drop = mr_watcher_next (state->watcher, millis, stop, error);
  if (!state->drop)
    return *error ? MR_NEXT_FAILED : mr_watcher_is_busy (state->watcher) ? MR_NEXT_BUSY : MR_NEXT_IDLE;
  if (!identify (state, stop, error))
    return MR_NEXT_FAILED;
  *item = (MrArrival){ state->real_folder, mr_text_of (state->id), state->drop->path, state->defect };
  return MR_NEXT_ITEM;
}

static void
watch_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const State *state = mr_step_state (step);
  const MrDrop *drop = state->drop;
  const char *period = strrchr (drop->name, '.');
  g_autofree char *stem = period ? g_strndup (drop->name, period - drop->name) : g_strdup (drop->name);
  const MrValue values[N_COLUMNS] = {
    [PATH] = mr_text_value (drop->path),
    [NAME] = mr_text_value (drop->name),
    [STEM] = mr_text_value (stem),
    [EXTENSION] = mr_text_value (period ? period + 1 : ""),
    [SIZE] = mr_whole_value (MR_TYPE_LONG, drop->status.st_size),
    [MODIFIED] = mr_whole_value (MR_TYPE_TIMESTAMP, mr_modified_time (&drop->status)),
    [ID] = mr_text_value (state->id),
  };

  mr_give_values (task, batch, columns, N_COLUMNS, values);
}

static gboolean
watch_is_unchanged (MrStep *step)
{
  const MrDrop *drop = ((const State *) mr_step_state (step))->drop;

  return mr_drop_is_unchanged (drop, drop->path);
}

/* Sets `moved` to the new path, unless the job has taken the file away itself, or someone has written to it.
 * What is written at the last moment would be lost in the other folder, so such a file goes back. */
static gboolean
move_away (MrStep *step, const char *folder, char **moved, GError **error)
{
  State *state = mr_step_state (step);
  MrDrop *drop = state->drop;

  if (mr_input_is_missing (drop->path))
    return TRUE;
  if (watch_is_unchanged (step)) {
    g_autofree char *there = mr_move_into (drop->path, folder, drop->name, error);

    if (!there)
      return FALSE;
    if (mr_drop_is_unchanged (drop, there)) {
      *moved = g_steal_pointer (&there);
      return TRUE;
    }

    g_autofree char *back = mr_move_into (there, state->folder, drop->name, error);
    if (!back)
      return FALSE;
  }
  mr_step_warn (step, "%s: has changed since it was committed, so it stays, and is taken again as a new file",
                drop->path);
  mr_watcher_put_back (state->watcher, drop->name);
  return TRUE;
}

static gboolean
watch_acknowledge (MrStep *step, GError **error)
{
  State *state = mr_step_state (step);
  g_autofree char *moved = NULL;

  state->is_settled = TRUE;
  return move_away (step, state->done, &moved, error);
}

static gboolean
watch_sets_aside (const MrStep *step)
{
  return ((const Params *) mr_step_params (step))->failed != NULL;
}

static gboolean
watch_set_aside (MrStep *step, const char *reason, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  g_autofree char *moved = NULL;

  state->is_settled = TRUE;
  if (!move_away (step, params->failed, &moved, error))
    return FALSE;
  if (!moved)
    return TRUE;

  g_autofree char *name = g_path_get_basename (moved), *text = g_strconcat (reason, "\n", NULL);
  g_autofree char *wanted = g_strconcat (name, ".reason", NULL),
                  *path = mr_free_path (params->failed, wanted);
  return mr_write_whole_file (path, mr_text_of (text), error);
}

static void
watch_close (MrStep *step)
{
  State *state = mr_step_state (step);

  let_go (state);
  g_clear_pointer (&state->watcher, mr_watcher_free);
  g_strfreev (state->excluded);
  g_free (state->folder);
  g_free (state->real_folder);
  g_free (state->done);
}

static const MrEndlessKind kind = {
  .next = watch_next,
  .is_unchanged = watch_is_unchanged,
  .acknowledge = watch_acknowledge,
  .sets_aside = watch_sets_aside,
  .set_aside = watch_set_aside,
};

static const MrParam params_table[] = {
  { .name = "folder",
    MR_PATH (Params, folder),
    .required = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc = "The folder to watch." },
  { .name = "done",
    MR_PATH (Params, done),
    .main = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc =
        "The folder that a file goes to once its rows are committed; by default done in the watched one." },
  { .name = "failed",
    MR_PATH (Params, failed),
    .main = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc =
        "The folder that a file goes to if it fails, with the reason in NAME.reason. Without one, it stays "
        "and the job ends." },
  { .name = "mask",
    MR_TEXT (Params, mask),
    .main = TRUE,
    .doc = "What a whole name must match, with *, ? and [a-z]. Names that start with a period never do." },
  { .name = "exclude",
    MR_TEXT (Params, exclude),
    .fallback = "*.tmp,*.temp,*.part,*.partial,*.filepart,*.crdownload,*~,~$*",
    .doc = "Masks for the names of unfinished files, in any case, separated by commas." },
  { .name = "quiet-time",
    MR_DURATION (Params, quiet_time),
    .fallback = "2s",
    .doc = "How long a file must stay unchanged, unless it was renamed into the folder." },
  { .name = "rescan-time",
    MR_DURATION (Params, rescan_time),
    .fallback = "5s",
    .doc = "How often the folder is listed, which finds the files that other machines put on a server." },
  { MR_INCLUDE (Params, endless, mr_endless_params) },
  { .name = NULL },
};

const MrComponent mr_watch_folder = {
  .name = "watch-folder",
  .summary = "Take each file that is dropped in a folder, as a transaction.",
  .family = "control",
  .outside_effects = TRUE,
  .outputs = MR_PORTS (
      { .name = "out",
        .doc = "A row for each file: its absolute path, name, stem, extension, size, modified and id." }),
  .params_size = sizeof (Params),
  .params = params_table,
  .state_size = sizeof (State),
  MR_ENDLESS (&kind),
  .bind = watch_bind,
  .open = watch_open,
  .push = watch_push,
  .close = watch_close,
};
