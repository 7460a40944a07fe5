/* Gives the values of a list of expressions, for an `each` trigger. All are computed before the first turn.
 */
#include "components/common/values.h"

typedef struct {
  const MrNode *node;
  char *source;

  const MrExpr *value;
} Item;

typedef struct {
  GPtrArray *items; /* of Item */

  MrNamedType column;
} ForEachParams;

typedef struct {
  GPtrArray *values; /* of MrValue */
  guint given;
} ForEachState;

static gboolean
for_each_bind (MrStep *step, GError **error)
{
  ForEachParams *params = mr_step_params (step);
  g_autoptr (MrScope) scope = mr_step_scope (step);

  params->column = (MrNamedType){ "value", MR_TYPE_STRING };
  for (guint i = 0; i < params->items->len; i++) {
    Item *item = params->items->pdata[i];
    MrExpr *value = mr_expr_compile (scope, item->source, error);

    if (!value) {
      g_prefix_error (error, "value: ");
      return mr_step_blame (step, item->node);
    }
    item->value = mr_step_adopt (step, value);

    g_autoptr (MrField) field = mr_expr_field (value, "value");
    params->column.type = i == 0 || field->type == params->column.type ? field->type : MR_TYPE_OBJECT;
  }
  mr_declare_columns (step, &params->column, 1);
  mr_step_change_state (step);
  return TRUE;
}

static gboolean
for_each_open (MrStep *step, GError **error)
{
  const ForEachParams *params = mr_step_params (step);
  ForEachState *state = mr_step_state (step);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFaults faults = { 0 };
  MrFrame frame = { .env = mr_step_env (step), .arena = arena, .length = 1, .faults = &faults };

  state->values = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_value_free);
  for (guint i = 0; i < params->items->len; i++) {
    MrRows rows = mr_rows_all (1);
    MrColumn column = mr_expr_eval (((const Item *) params->items->pdata[i])->value, &frame, &rows);

    if (faults.count)
      return mr_fail (error, MR_ERROR_DATA, "item %u: %s", i + 1, faults.items[0].reason);

    MrValue value = mr_column_get (&column, 0);
    g_ptr_array_add (state->values, mr_value_dup (&value));
  }
  return TRUE;
}

static gboolean
for_each_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const ForEachState *state = mr_step_state (step);

  origin->count = state->given < state->values->len;
  return TRUE;
}

static void
for_each_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const ForEachParams *params = mr_step_params (step);
  ForEachState *state = mr_step_state (step);
  const MrValue *value = state->values->pdata[state->given++];

  mr_step_publish (step, "CURRENT_VALUE", value);
  mr_step_publish_count (step, "CURRENT_ITERATION", state->given);
  mr_give_values (task, batch, &params->column, 1, value);
}

static void
for_each_close (MrStep *step)
{
  g_ptr_array_unref (((ForEachState *) mr_step_state (step))->values);
}

static const MrParam item_params[] = {
  { .name = "value", MR_SOURCE (Item, source), .required = TRUE, .doc = "An expression." },
  { .name = NULL },
};

const MrComponent mr_for_each = {
  .name = "for-each",
  .summary = "Give each of a list of values.",
  .family = "control",
  .publishes = MR_CHOICES ("Object CURRENT_VALUE", "Integer CURRENT_ITERATION"),
  .outputs = MR_PORTS (
      { .name = "out", .doc = "A row for each item, with its `value`: an object if their types differ." }),
  .params_size = sizeof (ForEachParams),
  .params = MR_PARAMS ({ .name = "item",
                         MR_ELEMENTS (ForEachParams, items, Item, item_params),
                         .main = TRUE,
                         .doc = "One of the values." }),
  .state_size = sizeof (ForEachState),
  .bind = for_each_bind,
  .open = for_each_open,
  .frame = for_each_frame,
  .push = for_each_push,
  .close = for_each_close,
};
