/* Ends a shared connection before the job does. */
#include "components/database/ending.h"

static gboolean
close_bind (MrStep *step, GError **error)
{
  ((MrEndingParams *) mr_step_params (step))->closes = TRUE;
  return mr_ending_bind (step, error);
}

const MrComponent mr_database_close = {
  .name = "database-close",
  .summary = "Close a database-connection.",
  .family = "databases",
  .outside_effects = TRUE,
  MR_ACTION (mr_ending_finish),
  .params_size = sizeof (MrEndingParams),
  .params = mr_closing_params,
  .bind = close_bind,
};
