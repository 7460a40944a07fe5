/* Takes back the changes of a shared connection. */
#include "components/database/ending.h"

static gboolean
rollback_act (MrStep *step, GError **error)
{
  MrSqlSession *session = mr_ending_session (step);

  if (session)
    mr_sql_session_roll_back (session);
  return mr_ending_finish (step, error);
}

const MrComponent mr_database_rollback = {
  .name = "database-rollback",
  .summary = "Take back what has been done on a database-connection since its last commit.",
  .family = "databases",
  .outside_effects = TRUE,
  MR_ACTION (rollback_act),
  .params_size = sizeof (MrEndingParams),
  .params = mr_ending_params,
  .bind = mr_ending_bind,
};
