/* Runs another program, and waits for its end. */
#include "components/system/invocation.h"

static gboolean
command_act (MrStep *step, GError **error)
{
  g_auto (MrInvocation) invocation = { 0 };
  char *no_row;

  return mr_invocation_start (&invocation, step, error)
         && mr_invocation_next (&invocation, step, &no_row, error);
}

const MrComponent mr_command = {
  .name = "command",
  .summary = "Run a program, once or for each row.",
  .publishes = MR_CHOICES (MR_INVOCATION_KEYS),
  .family = "system",
  .outside_effects = TRUE,
  MR_ACTION (command_act),
  .params_size = sizeof (MrInvocationParams),
  .params = MR_PARAMS (
      { .kind = MR_PARAM_INCLUDE, .table = mr_invocation_params },
      { .name = "output",
        MR_CHOICE (MrInvocationParams, destinations[MR_STREAM_OUTPUT], MR_CHOICES (MR_DESTINATIONS)),
        .fallback = "console",
        .doc = "Where its standard output goes: to the job's, to `ID_OUTPUT` in globalMap, or to both." },
      { .name = "errors",
        MR_CHOICE (MrInvocationParams, destinations[MR_STREAM_ERRORS], MR_CHOICES (MR_DESTINATIONS)),
        .fallback = "console",
        .doc = "Likewise for its standard error, and `ID_ERROROUTPUT`." }),
  .bind = mr_invocation_bind,
};
