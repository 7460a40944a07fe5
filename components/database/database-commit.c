/* Makes the changes of a shared connection last. */
#include "components/database/ending.h"

static gboolean
commit_act (MrStep *step, GError **error)
{
  MrSqlSession *session = mr_ending_session (step);

  return (!session || mr_sql_session_commit (session, error)) && mr_ending_finish (step, error);
}

const MrComponent mr_database_commit = {
  .name = "database-commit",
  .summary = "Commit what has been done on a database-connection.",
  .family = "databases",
  .outside_effects = TRUE,
  MR_ACTION (commit_act),
  .params_size = sizeof (MrEndingParams),
  .params = mr_ending_params,
  .bind = mr_ending_bind,
};
