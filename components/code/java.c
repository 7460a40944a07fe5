/* Runs statements: once, or for each row that passes through. */
#include "components/code/once.h"

typedef struct {
  char *source;
  const MrExpr *code;
} JavaParams;

enum { PORT_OUT };

static void
java_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const JavaParams *params = mr_step_params (step);
  MrConsole console = mr_console (step);
  MrRows rows = batch->rows;

  mr_task_filter (task, mr_code_run (params->code, mr_task_frame (task), &rows, NULL,
                                     mr_step_row_name (step) ? NULL : &console.host));
  mr_task_emit (task, PORT_OUT, mr_batch_select (batch, rows));
  if (console.error)
    mr_task_fail_with (task, console.error);
}

static gboolean
java_bind (MrStep *step, GError **error)
{
  JavaParams *params = mr_step_params (step);
  g_autoptr (MrScope) scope = mr_step_scope (step);
  gboolean runs_once = !mr_step_row_name (step);
  MrCodeOptions options = { .variables = runs_once ? mr_step_new_variables (step) : NULL,
                            .declares = runs_once };
  MrExpr *code = mr_code_compile (scope, params->source, &options, error);

  if (!code) {
    g_prefix_error (error, "code: ");
    return FALSE;
  }
  params->code = mr_step_adopt (step, code);
  return TRUE;
}

static void
java_need (MrStep *step)
{
  mr_step_need_for (step, PORT_OUT);
}

const MrComponent mr_java = {
  .name = "java",
  .summary = "Run Java statements, once or for each row.",
  .family = "code",
  .outside_effects = TRUE,
  .is_contained = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ([PORT_OUT] = { .name = "out", .doc = "The input rows." }),
  .params_size = sizeof (JavaParams),
  .params = MR_PARAMS ({ .name = "code",
                         MR_STATEMENTS (JavaParams, source),
                         .required = TRUE,
                         .doc = "The statements, usually written as the element's text." }),
  .bind = java_bind,
  .need = java_need,
  .push = java_push,
};
