#include "components/database/ending.h"

const MrParam mr_closing_params[] = {
  { .name = "connection",
    MR_TEXT (MrEndingParams, connection_id),
    .required = TRUE,
    .early = TRUE,
    .holds = MR_HOLDS_STEP,
    .doc = "The id of a database-connection." },
  { .name = NULL },
};

const MrParam mr_ending_params[] = {
  { .kind = MR_PARAM_INCLUDE, .table = mr_closing_params },
  { .name = "close",
    MR_BOOLEAN (MrEndingParams, closes),
    .fallback = "false",
    .doc = "Whether the connection is then closed." },
  { .name = NULL },
};

gboolean
mr_ending_bind (MrStep *step, GError **error)
{
  MrEndingParams *params = mr_step_params (step);

  params->pool = mr_pool_of (step);
  params->connection = mr_pool_find_connection (step, params->connection_id, error);
  return params->connection != NULL;
}

MrSqlSession *
mr_ending_session (const MrStep *step)
{
  const MrEndingParams *params = mr_step_params (step);

  return mr_pool_session (params->pool, params->connection);
}

gboolean
mr_ending_finish (MrStep *step, GError **error)
{
  const MrEndingParams *params = mr_step_params (step);

  return !params->closes || mr_pool_disconnect (params->pool, params->connection, error);
}
