/* Sends files to a server of FTP or SFTP. */
#include "components/network/ftp-choice.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
  MrFtpManner manner;
  char *to;
  int if_exists, is_direct;
  gboolean makes_folders;

  GString *messages; /* while it acts */
} Params;

static gboolean
put_file (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *target = mr_remote_path (remote, params->to, file->name);
  g_autofree char *folder = g_strndup (target, mr_remote_name (target) - target);
  MrPutWay way = params->if_exists == MR_FTP_APPEND ? MR_PUT_APPENDING
                 : params->is_direct                ? MR_PUT_DIRECT
                                                    : MR_PUT_STAGED;
  gboolean must_know = params->if_exists != MR_FTP_REPLACE && params->if_exists != MR_FTP_APPEND;
  MrRemoteStatus old = { MR_REMOTE_MISSING, -1, -1 };
  g_autoptr (GError) doubt = NULL;

  /* A folder that only takes files may not tell. After any other failure, a second log-in would do no good.
   */
  if (!mr_remote_look (remote, target, &old, &doubt) && (must_know || !mr_remote_was_refused (remote)))
    return g_propagate_error (error, g_steal_pointer (&doubt)), FALSE;
  mr_step_publish_flag (step, "CURRENT_FILE_EXISTS", old.kind != MR_REMOTE_MISSING);
  if (!mr_ftp_may_write (params->if_exists, &old, file->status.size, done, error))
    return mr_remote_blame (remote, target, error);
  if (!*done)
    return TRUE;
  if ((params->makes_folders && !old.kind && !mr_remote_make_folder (remote, folder, error))
      || !mr_remote_put (remote, file->path, target, way, error))
    return FALSE;

  g_autofree char *path = mr_path_absolute (file->path), *shown = g_utf8_make_valid (path, -1);
  g_string_append_printf (params->messages,
                          "file: %s, size: %" G_GINT64_FORMAT " bytes upload successfully\n", shown,
                          file->status.size);
  return TRUE;
}

static gboolean
put_files (MrStep *step, MrRemote *remote, GError **error)
{
  static const MrFtpWords words = { "No file transfered.", "File transfer OK.", "File transfer fail." };
  Params *params = mr_step_params (step);
  GArray *files = mr_ftp_choose_local (step, &params->choice, error);
  guint count = files ? files->len : 0;
  g_autoptr (GString) messages = params->messages = g_string_new (NULL);
  gboolean ok = mr_ftp_visit (step, remote, files, put_file, words, error);

  if (ok)
    g_string_append_printf (messages, "%u files have been uploaded.\n", count);
  mr_step_publish_text (step, "TRANSFER_MESSAGES", messages->str);
  mr_ftp_stay (&params->choice, remote, params->to);
  return ok;
}

static gboolean
put_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, &((const Params *) mr_step_params (step))->manner, put_files, error);
}

static gboolean
put_bind (MrStep *step, GError **error)
{
  if (mr_step_written (step, "mask") && !mr_step_written (step, "folder"))
    return mr_fail (error, MR_ERROR_INVALID, "a mask needs a `folder`");
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, TRUE,
                             MR_FTP_TAKES_NAMES, error);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_local_choice_params) },
  { .name = "to",
    MR_TEXT (Params, to),
    .main = TRUE,
    .doc = "The folder on the server, from that of the URL." },
  { .name = "make-folders",
    MR_BOOLEAN (Params, makes_folders),
    .fallback = "false",
    .doc = "Whether missing folders are made there." },
  { .name = "if-exists",
    MR_CHOICE (Params, if_exists, MR_CHOICES (MR_FTP_IF_EXISTS, "append")),
    .fallback = "fail",
    .doc = "What happens where a file is in the way. An append that fails is not taken back." },
  { .name = "staging",
    MR_CHOICE (Params, is_direct, MR_CHOICES ("rename", "none")),
    .fallback = "rename",
    .doc = "Whether a file has another name until it is whole. `none` is for a server that allows no "
           "renaming." },
  { MR_INCLUDE (Params, manner, mr_ftp_manner_params) },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_put = {
  .name = "ftp-put",
  .summary = "Send files to a server of FTP or SFTP.",
  .publishes = MR_CHOICES (MR_FTP_VISIT_KEYS, "String TRANSFER_MESSAGES", "Boolean CURRENT_FILE_EXISTS"),
  .outside_effects = TRUE,
  MR_ACTION (put_act),
  MR_FTP_STEP (Params, params_table),
  .bind = put_bind,
};
