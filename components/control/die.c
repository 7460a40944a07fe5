/* Fails the job on purpose: when it is triggered, or at the first row that reaches it. */
#include "engine/run/component.h"

typedef struct {
  char *message;
  gint64 code;
} DieParams;

static void
die_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const DieParams *params = mr_step_params (step);

  mr_task_fail (task, mr_rows_at (batch->rows, 0), (int) params->code, params->message);
}

const MrComponent mr_die = {
  .name = "die",
  .summary = "Fail the job with a message and an exit code.",
  .family = "control",
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .params_size = sizeof (DieParams),
  .params = MR_PARAMS (
      { .name = "message",
        MR_TEXT (DieParams, message),
        .fallback = "the job was told to fail here",
        .doc = "What is reported, and kept as ERROR_MESSAGE." },
      { .name = "code", MR_INTEGER (DieParams, code, 1, 255), .fallback = "1", .doc = "The exit code." }),
  .push = die_push,
};
