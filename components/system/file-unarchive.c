/* Unpacks an archive, and then gives a row for each of its files. */
#include "components/common/values.h"
#include "components/system/unpack.h"

typedef struct {
  MrUnpackOptions unpack;
  int warns;

  const MrArchiveDriver *driver;
} Params;

typedef struct {
  GPtrArray *paths; /* NULL until it is unpacked */
  guint given, n_links;
  GError *failure; /* that does not fail the job */
} State;

static const MrNamedType columns[] = { { "path", MR_TYPE_STRING }, { "name", MR_TYPE_STRING } };

static gboolean
unarchive_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  mr_declare_columns (step, columns, G_N_ELEMENTS (columns));
  mr_step_change_state (step);
  return (params->driver = mr_archive_driver (error)) != NULL;
}

/* Not in open, which `check` may call. */
static gboolean
unarchive_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (!state->paths) {
    state->paths = g_ptr_array_new_with_free_func (g_free);
    if (!mr_unpack_archive (params->driver, &params->unpack, mr_step_cancel (step), state->paths,
                            &state->n_links, &state->failure)) {
      if (!params->warns || state->failure->code == MR_ERROR_STOPPED) {
        g_propagate_error (error, g_steal_pointer (&state->failure));
        return FALSE;
      }
      g_ptr_array_set_size (state->paths, 0);
    }
  }
  origin->count = state->given < state->paths->len;
  return TRUE;
}

static void
unarchive_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  State *state = mr_step_state (step);
  g_autofree char *path = g_utf8_make_valid (state->paths->pdata[state->given++], -1);

  mr_operand_publish (step, path, "CURRENT_FILEPATH", "CURRENT_FILE", NULL);
  mr_give_values (task, batch, columns, G_N_ELEMENTS (columns),
                  (MrValue[]){ mr_text_value (path), mr_text_value (strrchr (path, '/') + 1) });
}

static gboolean
unarchive_finish (MrStep *step, GError **error)
{
  const State *state = mr_step_state (step);
  guint n_links = state->n_links;

  if (state->failure)
    mr_step_warn (step, "%s", state->failure->message);
  else if (n_links)
    mr_step_note (step, "left out %u %s", n_links, n_links == 1 ? "link or device" : "links or devices");
  return TRUE;
}

static void
unarchive_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->paths, g_ptr_array_unref);
  g_clear_error (&state->failure);
}

static const MrParam params_table[] = {
  { .name = "file",
    MR_PATH (Params, unpack.file),
    .required = TRUE,
    .doc = "ZIP, tar or one file; the last two may be compressed with gzip, bzip2, xz or zstd." },
  { .name = "to",
    MR_PATH (Params, unpack.to),
    .required = TRUE,
    .doc = "The folder, which is made if it is missing." },
  { .name = "own-folder",
    MR_BOOLEAN (Params, unpack.has_own_folder),
    .fallback = "false",
    .doc = "Whether all goes into a folder there that is named for the archive." },
  { .name = "flatten",
    MR_BOOLEAN (Params, unpack.flattens),
    .fallback = "false",
    .doc = "Whether files lose their folders." },
  { .name = "if-exists",
    MR_CHOICE (Params, unpack.if_exists, mr_if_exists_choices),
    .fallback = "fail",
    .doc = "What happens where a file is in the way." },
  { .name = "links",
    MR_CHOICE (Params, unpack.skips_links, MR_CHOICES ("fail", "skip")),
    .fallback = "fail",
    .doc = "What happens at a link or a device, which is never made." },
  { .name = "if-unreadable",
    MR_CHOICE (Params, warns, MR_CHOICES ("fail", "warn")),
    .fallback = "fail",
    .doc = "Whether an archive that cannot be unpacked fails the job, or only gives no rows." },
  { .name = "encoding",
    MR_TEXT (Params, unpack.encoding),
    .fallback = "CP437",
    .doc = "Of names that are not UTF-8." },
  { .name = "max-unpacked-size",
    MR_INTEGER (Params, unpack.most_unpacked, 0, G_MAXINT64),
    .fallback = "17179869184",
    .doc = "The most bytes in all files together." },
  { .name = NULL },
};

const MrComponent mr_file_unarchive = {
  .name = "file-unarchive",
  .summary = "Unpack an archive into a folder.",
  .publishes = MR_CHOICES ("String CURRENT_FILEPATH", "String CURRENT_FILE"),
  .family = "system",
  .outside_effects = TRUE,
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "The absolute path and the name of each file, once all are there." }),
  .params_size = sizeof (Params),
  .params = params_table,
  .state_size = sizeof (State),
  .bind = unarchive_bind,
  .frame = unarchive_frame,
  .push = unarchive_push,
  .finish = unarchive_finish,
  .close = unarchive_close,
};
