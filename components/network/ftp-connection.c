/* Logs in to a server of FTP or SFTP, for the steps that name it. */
#include "components/network/ftp-params.h"

typedef struct {
  MrFtpServer server;

  MrRemote *remote;
} Params;

static gboolean
log_in (MrStep *step, MrRemote *remote, GError **error)
{
  return mr_remote_connect (remote, error);
}

static gboolean
connection_act (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  params->server.shared = mr_ftp_aim (&params->server, params->remote, error) ? params->remote : NULL;
  return params->server.shared && mr_ftp_work (step, NULL, log_in, error);
}

static gboolean
connection_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  params->remote =
      mr_step_own (step, mr_remote_new (&params->server.options), (GDestroyNotify) mr_remote_free);
  return mr_ftp_bind (step, error);
}

const MrComponent mr_ftp_connection = {
  .name = "ftp-connection",
  .summary = "Log in to a server of FTP or SFTP, for later steps.",
  .family = "network",
  .connects = TRUE,
  MR_ACTION (connection_act),
  .params_size = sizeof (Params),
  .params = mr_ftp_address_params,
  .bind = connection_bind,
};
