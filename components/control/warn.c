/* Says something without failing. */
#include "components/common/values.h"
#include "engine/run/event.h"

typedef struct {
  char *message;
  gint64 code, priority;
  gboolean quiet;
} WarnParams;

static gboolean
warn_act (MrStep *step, GError **error)
{
  const WarnParams *params = mr_step_params (step);
  MrValue code = mr_whole_value (MR_TYPE_INT, params->code),
          priority = mr_whole_value (MR_TYPE_INT, params->priority);

  if (!params->quiet)
    mr_step_warn (step, "%s", params->message);
  if (!mr_step_announce (step,
                         (MrEvent){ MR_EVENT_WARNING, .message = params->message,
                                    .priority = (int) params->priority, .code = (int) params->code },
                         error))
    return FALSE;
  mr_step_publish_text (step, "WARN_MESSAGES", params->message);
  mr_step_publish (step, "WARN_CODE", &code);
  mr_step_publish (step, "WARN_PRIORITY", &priority);
  return TRUE;
}

const MrComponent mr_warn = {
  .name = "warn",
  .summary = "Give a warning, once or for each row.",
  .family = "control",
  .publishes = MR_CHOICES ("String WARN_MESSAGES", "Integer WARN_CODE", "Integer WARN_PRIORITY"),
  .outside_effects = TRUE,
  .is_contained = TRUE,
  MR_ACTION (warn_act),
  .params_size = sizeof (WarnParams),
  .params = MR_PARAMS (
      { .name = "message",
        MR_TEXT (WarnParams, message),
        .required = TRUE,
        .doc = "The text. `${...}` can read the row." },
      { .name = "code",
        MR_INTEGER (WarnParams, code, G_MININT32, G_MAXINT32),
        .fallback = "0",
        .doc = "For catch-log." },
      { .name = "priority", MR_INTEGER (WarnParams, priority, 1, 6), .fallback = "4", .doc = "Likewise." },
      { .name = "quiet",
        MR_BOOLEAN (WarnParams, quiet),
        .fallback = "false",
        .doc = "Whether only catch-log hears it, and not standard error." }),
};
