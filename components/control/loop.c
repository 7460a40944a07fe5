/* Counts, for an `each` trigger. The condition is tested between turns, so it sees what they have changed. */
#include "components/common/values.h"

typedef struct {
  gint64 first, last, step;
  char *source;

  const MrExpr *condition;
} LoopParams;

typedef struct {
  gint64 value;
  guint64 turns;
} LoopState;

static const MrNamedType columns[] = { { "value", MR_TYPE_INT } };

static gboolean
loop_bind (MrStep *step, GError **error)
{
  LoopParams *params = mr_step_params (step);

  mr_declare_columns (step, columns, G_N_ELEMENTS (columns));
  mr_step_change_state (step);
  if (!params->source)
    return mr_step_written (step, "last")
           || mr_fail (error, MR_ERROR_INVALID, "<loop> needs \"last\" or \"while\", to know when to end");

  g_autoptr (MrScope) scope = mr_step_scope (step);
  g_autoptr (MrSchema) own = mr_schema_new ();
  mr_schema_add (own, mr_field_new (columns[0].name, columns[0].type));
  mr_scope_add_row (scope, mr_step_id (step), own);

  MrExpr *condition = mr_expr_compile_as (scope, params->source, MR_TYPE_BOOLEAN, error);
  params->condition = condition ? mr_step_adopt (step, condition) : NULL;
  g_prefix_error (error, "while: ");
  return condition != NULL;
}

static gboolean
loop_open (MrStep *step, GError **error)
{
  const LoopParams *params = mr_step_params (step);

  return params->step || params->condition
         || mr_fail (error, MR_ERROR_INVALID, "step: with 0 the loop would never end");
}

/* FALSE also with an error. */
static gboolean
holds (MrStep *step, gint64 value, MrArena *arena, GError **error)
{
  const LoopParams *params = mr_step_params (step);
  MrColumn column = mr_column_new (MR_TYPE_INT, 1, arena);
  const MrColumn *row = &column;
  MrFaults faults = { 0 };
  MrFrame frame = {
    .env = mr_step_env (step), .arena = arena, .length = 1, .slots = &row, .faults = &faults
  };

  column.ints[0] = value;
  if (mr_expr_test (params->condition, &frame, mr_rows_all (1)).yes.count)
    return TRUE;
  return faults.count && mr_fail (error, MR_ERROR_DATA, "while: %s", faults.items[0].reason);
}

static gboolean
loop_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const LoopParams *params = mr_step_params (step);
  LoopState *state = mr_step_state (step);
  gint64 value = state->turns ? state->value + params->step : params->first;

  if (mr_step_written (step, "last") && (params->step < 0 ? value < params->last : value > params->last))
    return TRUE;
  if (value != (gint32) value)
    return mr_fail (error, MR_ERROR_DATA, "the loop has counted past the range of an int");
  origin->count = !params->condition || holds (step, value, mr_task_arena (task), error);
  state->value = value;
  state->turns += origin->count;
  return !*error;
}

static void
loop_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const LoopState *state = mr_step_state (step);
  MrValue value = mr_whole_value (MR_TYPE_INT, state->value);

  mr_step_publish (step, "CURRENT_VALUE", &value);
  mr_step_publish_count (step, "CURRENT_ITERATION", state->turns);
  mr_give_values (task, batch, columns, G_N_ELEMENTS (columns), &value);
}

const MrComponent mr_loop = {
  .name = "loop",
  .summary = "Count, or go on while a condition holds.",
  .family = "control",
  .publishes = MR_CHOICES ("Integer CURRENT_VALUE", "Integer CURRENT_ITERATION"),
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each turn, with its `value`." }),
  .params_size = sizeof (LoopParams),
  .params = MR_PARAMS ({ .name = "first",
                         MR_INTEGER (LoopParams, first, G_MININT32, G_MAXINT32),
                         .fallback = "1",
                         .main = TRUE,
                         .doc = "The first value." },
                       { .name = "last",
                         MR_INTEGER (LoopParams, last, G_MININT32, G_MAXINT32),
                         .main = TRUE,
                         .doc = "No value goes beyond this." },
                       { .name = "step",
                         MR_INTEGER (LoopParams, step, G_MININT32, G_MAXINT32),
                         .fallback = "1",
                         .main = TRUE,
                         .doc = "What is added for each turn. With a negative one it counts down." },
                       { .name = "while",
                         MR_SOURCE (LoopParams, source),
                         .main = TRUE,
                         .doc = "An expression that is tested before each turn, and can read its `value`." }),
  .state_size = sizeof (LoopState),
  .bind = loop_bind,
  .open = loop_open,
  .frame = loop_frame,
  .push = loop_push,
};
