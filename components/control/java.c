/* Runs statements: once, or for each row that passes through. */
#include "engine/run/component.h"

typedef struct {
  const MrExpr *code;
} JavaParams;

enum { PORT_OUT };

static void
java_need (MrStep *step)
{
  mr_step_need_for (step, PORT_OUT);
}

static void
java_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const JavaParams *params = mr_step_params (step);
  MrRows rows = batch->rows;

  mr_expr_eval (params->code, mr_task_frame (task), &rows);
  mr_task_emit (task, PORT_OUT, mr_batch_select (batch, rows));
}

const MrComponent mr_java = {
  .name = "java",
  .summary = "Run Java statements, once or for each row.",
  .family = "control",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ([PORT_OUT] = { .name = "out", .doc = "The input rows." }),
  .params_size = sizeof (JavaParams),
  .params = MR_PARAMS ({ .name = "code",
                         MR_STATEMENTS (JavaParams, code),
                         .required = TRUE,
                         .doc = "The statements, usually written as the element's text." }),
  .need = java_need,
  .push = java_push,
};
