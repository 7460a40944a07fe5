/* Fails the job on purpose: when it is triggered, or at the first row that reaches it. Its flow still runs in
 * batches, so it can guard a large one at no cost. */
#include "components/common/values.h"
#include "engine/run/event.h"
#include "engine/run/split.h"

typedef struct {
  char *message;
  gint64 code, priority;
  gboolean at_once;
} DieParams;

typedef struct {
  gboolean reached; /* and the parameters are those of that row */
} DieState;

static void
die_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const DieParams *params = mr_step_params (step);
  DieState *state = mr_step_state (step);

  MR_EACH_ROW (row, batch->rows)
    if (!state->reached && mr_task_fill (task, row)) {
      state->reached = TRUE;
      mr_task_die (task, row, (int) params->code, params->at_once, params->message);
    }
}

static gboolean
die_bind (MrStep *step, GError **error)
{
  mr_step_add_stage (step, MR_STAGE_ORDERED, die_stage);
  return TRUE;
}

static void
die_need (MrStep *step)
{
  /* Only what `${...}` reads, which the engine has counted. */
}

/* Only now is it certain that no earlier row has failed the subjob first. */
static void
die_close (MrStep *step)
{
  const DieParams *params = mr_step_params (step);
  MrValue code = mr_whole_value (MR_TYPE_INT, params->code),
          priority = mr_whole_value (MR_TYPE_INT, params->priority);

  if (!((const DieState *) mr_step_state (step))->reached || !mr_step_has_died (step))
    return;
  mr_step_announce (step,
                    (MrEvent){ MR_EVENT_DEATH, .message = params->message, .priority = (int) params->priority,
                               .code = (int) params->code },
                    NULL);
  mr_step_publish_text (step, "DIE_MESSAGE", params->message);
  mr_step_publish_text (step, "DIE_MESSAGES", params->message);
  mr_step_publish (step, "DIE_CODE", &code);
  mr_step_publish (step, "DIE_PRIORITY", &priority);
}

const MrComponent mr_die = {
  .name = "die",
  .summary = "Fail the job with a message and an exit code.",
  .family = "control",
  .publishes =
      MR_CHOICES ("String DIE_MESSAGE", "String DIE_MESSAGES", "Integer DIE_CODE", "Integer DIE_PRIORITY"),
  .fills_by_row = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .params_size = sizeof (DieParams),
  .params = MR_PARAMS ({ .name = "message",
                         MR_TEXT (DieParams, message),
                         .fallback = "the job was told to fail here",
                         .main = TRUE,
                         .doc = "What is reported, and kept as DIE_MESSAGE. `${...}` can read the row." },
                       { .name = "code",
                         MR_INTEGER (DieParams, code, G_MININT32, G_MAXINT32),
                         .fallback = "1",
                         .main = TRUE,
                         .doc = "The exit code. A calling job sees all of it, and the system only its low "
                                "byte, or 1 if that is 0." },
                       { .name = "priority",
                         MR_INTEGER (DieParams, priority, 1, 6),
                         .fallback = "5",
                         .doc = "For catch-log." },
                       { .name = "at-once",
                         MR_BOOLEAN (DieParams, at_once),
                         .fallback = "false",
                         .doc = "Whether the job ends here, with those that called it. No handler runs then, "
                                "and no after-job." }),
  .state_size = sizeof (DieState),
  .bind = die_bind,
  .need = die_need,
  .close = die_close,
  .why_whole = mr_splits_freely,
};
