/* Empties files on a server of FTP or SFTP. */
#include "components/network/ftp-choice.h"

typedef struct {
  MrFtpServer server;
  MrFtpChoice choice;
} Params;

static gboolean
truncate_file (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done, GError **error)
{
  return mr_remote_put (remote, NULL, file->path, MR_PUT_DIRECT, error);
}

static gboolean
truncate_files (MrStep *step, MrRemote *remote, GError **error)
{
  static const MrFtpWords words = { "No file truncated.", "File truncate OK.", "File truncate fail." };
  const Params *params = mr_step_params (step);

  return mr_ftp_visit_chosen (step, &params->choice, remote, MR_FTP_FILES, truncate_file, words, error);
}

static gboolean
truncate_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, NULL, truncate_files, error);
}

static gboolean
truncate_bind (MrStep *step, GError **error)
{
  return mr_ftp_choice_bind (step, &((const Params *) mr_step_params (step))->choice, TRUE,
                             MR_FTP_KEEPS_NAMES, error);
}

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, choice, mr_ftp_choice_params) },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_truncate = {
  .name = "ftp-truncate",
  .summary = "Empty files on a server of FTP or SFTP.",
  .outside_effects = TRUE,
  .publishes = MR_CHOICES (MR_FTP_VISIT_KEYS),
  MR_ACTION (truncate_act),
  MR_FTP_STEP (Params, params_table),
  .bind = truncate_bind,
};
