#include "components/network/ftp-params.h"

#include "engine/run/shared.h"
#include "formats/text/decoding.h"

const MrParam mr_ftp_address_params[] = {
  { .name = "url",
    MR_URL (MrFtpServer, url, NULL),
    .main = TRUE,
    .doc = "sftp://USER@HOST:PORT/FOLDER; or that with ftp, with ftpes for TLS after AUTH, or with ftps for "
           "TLS from the start." },
  { MR_INCLUDE (MrFtpServer, login, mr_login_params) },
  { .name = "known-hosts",
    MR_PATH (MrFtpServer, options.route.known_hosts),
    .doc = "For SFTP: the file that must have the server's key. By default ~/.ssh/known_hosts." },
  { .name = "host-key",
    MR_TEXT (MrFtpServer, options.route.host_key),
    .doc = "In its place: the key's fingerprint, as SHA256:BASE64." },
  { .name = "data-connection",
    MR_CHOICE (MrFtpServer, options.is_active, MR_CHOICES ("passive", "active")),
    .fallback = "passive",
    .doc = "For FTP: whether the job connects to the server for data, or the server to the job." },
  { .name = "name-encoding",
    MR_TEXT (MrFtpServer, options.name_encoding),
    .doc = "That of the server's names, if not UTF-8." },
  { MR_INCLUDE (MrFtpServer, options.route, mr_route_params) },
  { .name = NULL },
};

const MrParam mr_ftp_server_params[] = {
  { .name = "connection",
    MR_TEXT (MrFtpServer, connection),
    .early = TRUE,
    .main = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "The id of an ftp-connection, in place of `url` and all that goes with it." },
  { .kind = MR_PARAM_INCLUDE, .table = mr_ftp_address_params },
  { .name = NULL },
};

const MrParam mr_ftp_manner_params[] = {
  { .name = "mode",
    MR_CHOICE (MrFtpManner, as_text, MR_CHOICES ("binary", "text")),
    .fallback = "binary",
    .doc = "For FTP: with `text`, line ends are converted, and by a mainframe EBCDIC too." },
  { .name = "site",
    MR_TEXT (MrFtpManner, site),
    .doc = "For FTP: what to say after SITE before each transfer, such as RDW." },
  { .name = NULL },
};

MrFtpServer *
mr_ftp_connection_of (MrStep *step, const char *id, GError **error)
{
  MrStep *other = mr_step_find (step, id);
  const MrComponent *component = other ? mr_step_component (other) : NULL;

  if (component && g_str_equal (component->name, "ftp-connection"))
    return mr_step_params (other);
  mr_fail (error, MR_ERROR_INVALID, "connection: the job has no <ftp-connection id=\"%s\">", id);
  return NULL;
}

static gboolean
is_left_out (const MrParam *param, gsize offset, gboolean early, gpointer step)
{
  return !mr_step_written (step, param->name);
}

gboolean
mr_ftp_bind (MrStep *step, GError **error)
{
  const MrFtpServer *server = mr_step_params (step);
  const char *encoding = mr_step_written (step, "name-encoding");

  if (server->connection ? !mr_params_visit (mr_ftp_address_params, is_left_out, step)
                         : !mr_step_written (step, "url"))
    return mr_fail (error, MR_ERROR_INVALID,
                    "give either a `url` with its log-in and settings, or a `connection` that has them");
  if (encoding && !strstr (encoding, "${") && !mr_encoding_check (encoding, error))
    return FALSE;
  return (!server->connection || mr_ftp_connection_of (step, server->connection, error))
         && mr_route_bind (step, server->url, mr_remote_check_address, error);
}

gboolean
mr_ftp_open (MrStep *step, GError **error)
{
  MrFtpServer *server = mr_step_params (step);

  if (!server->connection && !server->own.thing)
    mr_keep_for_turns (step, &server->own, mr_remote_new (&server->options), (GDestroyNotify) mr_remote_free);
  return TRUE;
}

gboolean
mr_ftp_aim (const MrFtpServer *server, MrRemote *remote, GError **error)
{
  const char *host_key = server->options.route.host_key;

  if (host_key && !g_str_has_prefix (host_key, "SHA256:"))
    return mr_fail (error, MR_ERROR_INVALID,
                    "host-key: this must start with SHA256:, as `ssh-keygen -l` prints it");

  MrAddress *address = mr_login_address (&server->login, server->url, error);
  return address && mr_remote_aim (remote, address, error);
}

gboolean
mr_ftp_work (MrStep *step, const MrFtpManner *manner, MrFtpWork work, GError **error)
{
  const MrFtpServer *server = mr_step_params (step);
  const char *id = server->connection;

  server = id ? mr_ftp_connection_of (step, id, NULL) : server;

  MrRemote *remote = server->shared ? server->shared : server->own.thing;
  if (!remote)
    return mr_fail (error, MR_ERROR_INVALID, "the connection %s is not open. It must run before this step",
                    id);
  if ((!server->shared && !mr_ftp_aim (server, remote, error))
      || !mr_remote_begin (remote, manner ? manner->site : NULL, manner && manner->as_text,
                           mr_step_cancel (step), error))
    return FALSE;

  gboolean ok = work (step, remote, error);
  if (!ok && mr_remote_was_denied (remote))
    mr_login_advise (&server->login, mr_remote_address (remote), error);
  mr_remote_end (remote);
  return ok;
}
