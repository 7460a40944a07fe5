/* Deletes files or empty folders on a server of FTP or SFTP. */
#include "components/network/ftp-choice.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
  int kinds;
} Params;

static gboolean
delete_file (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done, GError **error)
{
  return mr_remote_remove (remote, file->path, file->status.kind == MR_REMOTE_FOLDER, error);
}

static gboolean
delete_files (MrStep *step, MrRemote *remote, GError **error)
{
  static const MrFtpWords words = { "No file deleted.", "File deleted.", "Deleting file action error" };
  const Params *params = mr_step_params (step);

  return mr_ftp_visit_chosen (step, &params->choice, remote, params->kinds, delete_file, words, error);
}

static gboolean
delete_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, NULL, delete_files, error);
}

static gboolean
delete_bind (MrStep *step, GError **error)
{
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, TRUE,
                             MR_FTP_KEEPS_NAMES, error);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_choice_params) },
  { .name = "kind",
    MR_CHOICE (Params, kinds, MR_CHOICES ("file", "folder", "any")),
    .fallback = "file",
    .doc = "What is deleted. A folder must be empty." },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_delete = {
  .name = "ftp-delete",
  .summary = "Delete files on a server of FTP or SFTP.",
  .outside_effects = TRUE,
  .publishes = MR_CHOICES (MR_FTP_VISIT_KEYS),
  MR_ACTION (delete_act),
  MR_FTP_STEP (Params, params_table),
  .bind = delete_bind,
};
