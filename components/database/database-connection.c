/* Opens a connection that later subjobs share. */
#include "components/database/pool.h"

static gboolean
connection_bind (MrStep *step, GError **error)
{
  MrConnection *params = mr_step_params (step);

  params->pool = mr_pool_of (step);
  return mr_step_written (step, "url")
             ? mr_server_check (step, &params->server, error)
             : mr_fail (error, MR_ERROR_INVALID, "<database-connection> needs \"url\"");
}

static gboolean
connection_act (MrStep *step, GError **error)
{
  return mr_pool_connect (((const MrConnection *) mr_step_params (step))->pool, step, error);
}

const MrComponent mr_database_connection = {
  .name = "database-connection",
  .summary = "Open a connection, whose transaction spans subjobs.",
  .family = "databases",
  MR_ACTION (connection_act),
  .params_size = sizeof (MrConnection),
  .params = MR_PARAMS (
      { MR_INCLUDE (MrConnection, server, mr_server_params) },
      { .name = "auto-commit",
        MR_BOOLEAN (MrConnection, auto_commit),
        .fallback = "false",
        .doc = "Whether each subjob commits as it ends, and not only a database-commit." },
      { .name = "uncommitted",
        MR_CHOICE (MrConnection, uncommitted, MR_CHOICES ("fail", "discard", "commit")),
        .fallback = "fail",
        .doc = "Whether changes that are open when it closes fail the job, are rolled back with a warning, "
               "or are "
               "committed unless the job has failed." },
      { .name = "share",
        MR_TEXT (MrConnection, share),
        .doc =
            "A name under which the steps of this job, its callers and its children open one connection." }),
  .bind = connection_bind,
};
