/* Ends an ftp-connection before the job does. */
#include "components/network/ftp-params.h"

typedef struct {
  char *connection;
} Params;

static gboolean
close_act (MrStep *step, GError **error)
{
  MrFtpServer *server =
      mr_ftp_connection_of (step, ((const Params *) mr_step_params (step))->connection, NULL);

  g_clear_pointer (&server->shared, mr_remote_hang_up);
  return TRUE;
}

static gboolean
close_bind (MrStep *step, GError **error)
{
  return mr_ftp_connection_of (step, ((const Params *) mr_step_params (step))->connection, error) != NULL;
}

const MrComponent mr_ftp_close = {
  .name = "ftp-close",
  .summary = "End an ftp-connection, if it is open.",
  .family = "network",
  MR_ACTION (close_act),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ .name = "connection",
                         MR_TEXT (Params, connection),
                         .required = TRUE,
                         .early = TRUE,
                         .holds = MR_HOLDS_STEP,
                         .doc = "Its id." }),
  .bind = close_bind,
};
