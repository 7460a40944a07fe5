/* Renames or moves files on a server of FTP or SFTP. */
#include "components/network/ftp-choice.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
  int if_exists;
} Params;

static gboolean
rename_file (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *target = mr_remote_path (remote, params->choice.folder, file->name);
  MrRemoteStatus old, new = file->status;

  if (g_str_equal (file->path, target)) {
    *done = FALSE;
    return TRUE;
  }
  if (!mr_remote_look (remote, target, &old, error)
      || (params->if_exists == MR_FTP_SKIP_SAME_SIZE && !mr_remote_look (remote, file->path, &new, error)))
    return FALSE;
  if (!mr_ftp_may_write (params->if_exists, &old, new.size, done, error))
    return mr_remote_blame (remote, target, error);
  return !*done || mr_remote_rename (remote, file->path, target, error);
}

static gboolean
rename_files (MrStep *step, MrRemote *remote, GError **error)
{
  static const MrFtpWords words = { "No file renamed.", "File rename OK.", "File rename fail." };
  const Params *params = mr_step_params (step);

  return mr_ftp_visit_chosen (step, &params->choice, remote, MR_FTP_FILES, rename_file, words, error);
}

static gboolean
rename_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, NULL, rename_files, error);
}

static gboolean
rename_bind (MrStep *step, GError **error)
{
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, TRUE,
                             MR_FTP_NEEDS_NAMES, error);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_choice_params) },
  { .name = "if-exists",
    MR_CHOICE (Params, if_exists, MR_CHOICES (MR_FTP_IF_EXISTS)),
    .fallback = "fail",
    .doc = "What happens where a file is in the way." },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_rename = {
  .name = "ftp-rename",
  .summary = "Rename or move files on a server of FTP or SFTP.",
  .outside_effects = TRUE,
  .publishes = MR_CHOICES (MR_FTP_VISIT_KEYS),
  MR_ACTION (rename_act),
  MR_FTP_STEP (Params, params_table),
  .bind = rename_bind,
};
