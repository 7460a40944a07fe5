/* Fetches files from a server of FTP or SFTP. Each appears whole, and durably, before the next is fetched. */
#include "components/network/ftp-choice.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
  MrFtpManner manner;
  char *to;
  int if_exists;
  gboolean prints;

  GString *messages; /* while it acts */
} Params;

static gboolean
fit_anything (void *data, MrText head, MrText tail, MrText *lead, GError **error)
{
  *lead = mr_text_empty;
  return TRUE;
}

static gboolean
is_wanted (const Params *params, MrRemote *remote, const MrFtpFile *file, const char *target,
           gboolean *wanted, GError **error)
{
  struct stat local;
  gboolean exists = stat (target, &local) == 0;
  MrRemoteStatus old = { exists ? MR_REMOTE_FILE : MR_REMOTE_MISSING, exists ? local.st_size : -1, -1 },
                 new = file->status;

  if (exists && params->if_exists == MR_FTP_SKIP_SAME_SIZE && new.size < 0
      && !mr_remote_look (remote, file->path, &new, error))
    return FALSE;
  if (mr_ftp_may_write (params->if_exists, &old, new.size, wanted, error))
    return TRUE;
  g_prefix_error (error, "%s: ", target);
  return FALSE;
}

static gboolean
fetch (MrStep *step, MrRemote *remote, const char *path, const char *target, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (MrOutput) output = mr_output_open (target, mr_step_cancel (step), error);

  return output
         && (params->if_exists != MR_FTP_APPEND || mr_output_is_direct (output)
             || mr_output_append (output, (MrJoint){ .fit = fit_anything }, error))
         && mr_remote_read (remote, path, mr_output_take, output, error) && mr_output_prepare (output, error)
         && mr_output_commit (output, error);
}

static gboolean
get_file (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *target = g_build_filename (params->to, file->name, NULL),
                  *shown = mr_show_reply (mr_remote_name (file->path));
  gboolean ok = is_wanted (params, remote, file, target, done, error)
                && (!*done || fetch (step, remote, file->path, target, error));
  g_autofree char *line = g_strdup_printf ("file [%s] %s.\n", shown,
                                           !ok     ? "downloaded unsuccessfully"
                                           : *done ? "downloaded successfully"
                                                   : "exit transmission");

  g_string_append (params->messages, line);
  return ok
         && (!params->prints || !*done
             || mr_output_write (mr_step_open_output (step, "-", NULL), line, strlen (line), error));
}

static gboolean
get_files (MrStep *step, MrRemote *remote, GError **error)
{
  static const MrFtpWords words = { "No file transfered.", "File transfer OK.", "File transfer fail." };
  Params *params = mr_step_params (step);
  GArray *files = mr_make_folder (params->to, error)
                      ? mr_ftp_choose (step, &params->choice, remote, MR_FTP_FILES, error)
                      : NULL;
  guint count = files ? files->len : 0;
  g_autoptr (GString) messages = params->messages = g_string_new (NULL);
  gboolean ok = mr_ftp_visit (step, remote, files, get_file, words, error);

  if (ok)
    g_string_append_printf (messages, "%u files have been downloaded.\n", count);
  mr_step_publish_text (step, "TRANSFER_MESSAGES", messages->str);
  mr_ftp_stay (&params->choice, remote, params->choice.folder);
  return ok;
}

static gboolean
get_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, &((const Params *) mr_step_params (step))->manner, get_files, error);
}

static gboolean
get_bind (MrStep *step, GError **error)
{
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, TRUE,
                             MR_FTP_TAKES_NAMES, error);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_choice_params) },
  { .name = "to",
    MR_PATH (Params, to),
    .required = TRUE,
    .holds = MR_HOLDS_FOLDER,
    .doc = "The local folder, which is made if it is missing." },
  { .name = "if-exists",
    MR_CHOICE (Params, if_exists, MR_CHOICES (MR_FTP_IF_EXISTS, "append")),
    .fallback = "fail",
    .doc = "What happens where a local file is in the way." },
  { .name = "print",
    MR_BOOLEAN (Params, prints),
    .fallback = "false",
    .doc = "Whether each file that is fetched gets a line on standard output." },
  { MR_INCLUDE (Params, manner, mr_ftp_manner_params) },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_get = {
  .name = "ftp-get",
  .summary = "Fetch files from a server of FTP or SFTP.",
  .publishes = MR_CHOICES (MR_FTP_VISIT_KEYS, "String TRANSFER_MESSAGES"),
  .outside_effects = TRUE,
  MR_ACTION (get_act),
  MR_FTP_STEP (Params, params_table),
  .bind = get_bind,
};
