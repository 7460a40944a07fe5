/* Lists a folder on a server of FTP or SFTP, or describes one file there. The list is complete before the
 * first row leaves, so a turn may move or delete files. */
#include "components/common/values.h"
#include "components/network/ftp-choice.h"
#include "engine/io/checksum.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
  int kinds, checksum, publishes_details, may_miss;
} Params;

typedef struct {
  GArray *files;        /* of MrFtpFile */
  GPtrArray *checksums; /* for each, or NULL */
  guint given;
} State;

enum { PATH, NAME, FOLDER, IS_FOLDER, SIZE, MODIFIED, DETAILS, CHECKSUM, N_COLUMNS };

static const MrNamedType columns[N_COLUMNS] = {
  [PATH] = { "path", MR_TYPE_STRING },       [NAME] = { "name", MR_TYPE_STRING },
  [FOLDER] = { "folder", MR_TYPE_STRING },   [IS_FOLDER] = { "is_folder", MR_TYPE_BOOLEAN },
  [SIZE] = { "size", MR_TYPE_LONG },         [MODIFIED] = { "modified", MR_TYPE_TIMESTAMP },
  [DETAILS] = { "details", MR_TYPE_STRING }, [CHECKSUM] = { "checksum", MR_TYPE_STRING },
};

static gboolean
list_bind (MrStep *step, GError **error)
{
  mr_declare_columns (step, columns, N_COLUMNS);
  mr_step_change_state (step);
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, FALSE,
                             MR_FTP_KEEPS_NAMES, error);
}

/* A listing tells no exact time, so that costs a question for each file. */
static gboolean
describe (MrStep *step, MrRemote *remote, MrFtpFile *file, char **checksum, GError **error)
{
  const Params *params = mr_step_params (step);
  const gboolean *needed = mr_step_needed (step, 0);
  gboolean is_named = !file->line && file->status.size < 0 && params->choice.first.file;
  gboolean lacks = (needed[MODIFIED] && file->status.modified < 0) || (needed[SIZE] && file->status.size < 0);
  MrRemoteStatus status = file->status;

  if (file->status.kind == MR_REMOTE_FOLDER)
    return TRUE;
  if ((is_named || lacks) && !mr_remote_look (remote, file->path, &status, error))
    return FALSE;
  if (!status.kind && is_named && !params->may_miss)
    return mr_fail (error, MR_ERROR_IO, "there is no such file")
           || mr_remote_blame (remote, file->path, error);
  file->status = status;
  if (params->checksum == MR_UNSET || !status.kind || status.kind == MR_REMOTE_FOLDER)
    return TRUE;

  g_autoptr (MrArena) arena = mr_arena_new ();
  g_auto (MrChecksum) digest;
  mr_checksum_start (&digest, params->checksum);
  if (!mr_remote_read (remote, file->path, mr_checksum_take, &digest, error))
    return FALSE;

  const MrText digits = mr_checksum_spell (mr_checksum_finish (&digest, arena), arena);
  *checksum = g_strndup (digits.data, digits.size);
  return TRUE;
}

static gboolean
list_files (MrStep *step, MrRemote *remote, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (!(state->files = mr_ftp_choose (step, &params->choice, remote, params->kinds, error)))
    return FALSE;
  state->checksums = g_ptr_array_new_with_free_func (g_free);
  g_ptr_array_set_size (state->checksums, (int) state->files->len);
  for (guint i = 0; i < state->files->len; i++)
    if (!describe (step, remote, &g_array_index (state->files, MrFtpFile, i),
                   (char **) &state->checksums->pdata[i], error))
      return FALSE;
  mr_ftp_stay (&params->choice, remote, params->choice.folder);
  mr_step_publish_count (step, "NB_FILE", 0);
  return TRUE;
}

static gboolean
list_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const State *state = mr_step_state (step);

  if (!state->files && !mr_ftp_work (step, NULL, list_files, error))
    return FALSE;
  origin->count = state->files && state->given < state->files->len;
  return TRUE;
}

static MrValue
known_value (MrType type, gint64 number, gint64 factor)
{
  return (MrValue){ .type = type, .null = number < 0, .integer = number * factor };
}

static void
list_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  const MrFtpFile *file = &g_array_index (state->files, MrFtpFile, state->given);
  g_autofree char *folder = g_path_get_dirname (file->path),
                  *details = file->line ? g_utf8_make_valid (file->line, -1) : NULL;
  MrValue values[N_COLUMNS] = {
    [PATH] = mr_text_value (file->path),
    [NAME] = mr_text_value (mr_remote_name (file->path)),
    [FOLDER] = mr_text_value (folder),
    [IS_FOLDER] = mr_whole_value (MR_TYPE_BOOLEAN, file->status.kind == MR_REMOTE_FOLDER),
    [SIZE] = known_value (MR_TYPE_LONG, file->status.size, 1),
    [MODIFIED] = known_value (MR_TYPE_TIMESTAMP, file->status.modified, G_USEC_PER_SEC),
    [DETAILS] = mr_text_value (details),
    [CHECKSUM] = mr_text_value (state->checksums->pdata[state->given++]),
  };

  if (!g_utf8_validate (file->path, -1, NULL)) {
    g_autofree char *shown = mr_show_reply (file->path);

    mr_refuse_row (
        task, 0,
        g_error_new (MR_ERROR, MR_ERROR_DATA, "%s: the name is not UTF-8. Set name-encoding", shown));
    return;
  }
  for (guint i = 0; i < N_COLUMNS && params->may_miss; i++)
    values[i].null |= !file->status.kind;
  mr_step_publish (step, "CURRENT_FILE", &values[params->publishes_details && details ? DETAILS : NAME]);
  mr_step_publish (step, "CURRENT_FILEPATH", &values[PATH]);
  mr_step_publish_count (step, "NB_FILE", state->given);
  mr_give_values (task, batch, columns, N_COLUMNS, values);
}

static void
list_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->files, g_array_unref);
  g_clear_pointer (&state->checksums, g_ptr_array_unref);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_choice_params) },
  { .name = "list",
    MR_CHOICE (Params, kinds, MR_CHOICES ("files", "folders", "both")),
    .fallback = "files",
    .doc = "What gives a row." },
  { .name = "if-missing",
    MR_CHOICE (Params, may_miss, MR_CHOICES ("fail", "null")),
    .fallback = "fail",
    .doc = "Whether a `file` that is not there fails the job, or gives a row of nulls." },
  /* In the order of GChecksumType. */
  { .name = "checksum",
    MR_CHOICE (Params, checksum, MR_CHOICES ("md5", "sha1", "sha256")),
    .doc = "The checksum to work out, if any. It reads each file." },
  { .name = "current-file",
    MR_CHOICE (Params, publishes_details, MR_CHOICES ("name", "details")),
    .fallback = "name",
    .doc = "The column that is ID_CURRENT_FILE in globalMap." },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_list = {
  .name = "ftp-list",
  .summary = "List or describe files on a server of FTP or SFTP.",
  .publishes = MR_CHOICES ("String CURRENT_FILE", "String CURRENT_FILEPATH", "Integer NB_FILE"),
  .outputs = MR_PORTS ({ .name = "out",
                         .doc = "A row for each: its path, name, folder, is_folder, size, modified, details "
                                "(the server's own line) and checksum." }),
  MR_FTP_STEP (Params, params_table),
  .state_size = sizeof (State),
  .bind = list_bind,
  .frame = list_frame,
  .push = list_push,
  .close = list_close,
};
