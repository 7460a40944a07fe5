/* Splits rows by a condition. Both outputs are selections over the input: nothing is copied. */
#include "engine/run/component.h"

typedef struct {
  const MrExpr *condition;
} FilterParams;

enum { PORT_OUT, PORT_ELSE };

static void
filter_need (MrStep *step)
{
  mr_step_need_for (step, PORT_OUT);
  mr_step_need_for (step, PORT_ELSE);
}

static void
filter_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const FilterParams *params = mr_step_params (step);
  /* A row that cannot be evaluated is on neither side: the engine has it as a bad row. */
  MrSplit split = mr_expr_test (params->condition, mr_task_frame (task), batch->rows);

  mr_task_emit (task, PORT_OUT, mr_batch_select (batch, split.yes));
  if (mr_step_connected (step, PORT_ELSE))
    mr_task_emit (task, PORT_ELSE, mr_batch_select (batch, split.no));
  else
    mr_task_filter (task, split.no);
}

const MrComponent mr_filter = {
  .name = "filter",
  .summary = "Split rows by a condition.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs =
      MR_PORTS ([PORT_OUT] = { .name = "out", .doc = "Rows that match." }, [PORT_ELSE] = { .name = "else",
                                                                                           .doc =
                                                                                               "The rest." }),
  .params_size = sizeof (FilterParams),
  .params = MR_PARAMS ({ .name = "condition",
                         MR_EXPR (FilterParams, condition, MR_TYPE_BOOLEAN),
                         .required = TRUE,
                         .doc = "A row matches when this is true." }),
  .need = filter_need,
  .push = filter_push,
};
