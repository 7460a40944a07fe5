/* Says whether a file is on a server of FTP or SFTP, for a trigger's condition. */
#include "components/network/ftp-params.h"

typedef struct {
  MrFtpServer server;
  char *folder, *file;
} Params;

static gboolean
look (MrStep *step, MrRemote *remote, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree char *path = mr_remote_path (remote, params->folder, params->file);
  MrRemoteStatus status;

  if (!mr_remote_look (remote, path, &status, error))
    return FALSE;
  mr_step_publish_flag (step, "EXISTS", status.kind != MR_REMOTE_MISSING);
  mr_step_publish_text (step, "FILENAME", params->file);
  return TRUE;
}

static gboolean
exists_act (MrStep *step, GError **error)
{
  return mr_ftp_work (step, NULL, look, error);
}

static const MrParam params_table[] = {
  { .name = "folder", MR_TEXT (Params, folder), .doc = "The folder on the server, from that of the URL." },
  { .name = "file", MR_TEXT (Params, file), .required = TRUE, .doc = "The file or folder, from there." },
  { MR_INCLUDE (Params, server, mr_ftp_server_params) },
  { .name = NULL },
};

const MrComponent mr_ftp_exists = {
  .name = "ftp-exists",
  .summary = "Put in globalMap whether a server of FTP or SFTP has a file, as ID_EXISTS.",
  .publishes = MR_CHOICES ("Boolean EXISTS", "String FILENAME"),
  MR_ACTION (exists_act),
  MR_FTP_STEP (Params, params_table),
  .bind = mr_ftp_bind,
};
