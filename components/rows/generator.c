#include "components/rows/generator.h"

enum { SLOT_COLUMNS, SLOT_NUMBER, N_SLOTS };

const MrParam mr_generator_params[] = {
  { .name = "seed",
    MR_INTEGER (MrGenerator, seed, 0, G_MAXINT64),
    .fallback = "0",
    .doc = "With the row's number, it fixes what Math.random() gives here. For other values on each run, "
           "write ${System.nanoTime()}." },
  { .name = NULL },
};

gboolean
mr_generator_bind (MrStep *step, MrGenerator *generator, const GPtrArray *values, MrSchema *schema,
                   GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (step);
  g_autoptr (MrSchema) number = mr_schema_new ();

  mr_schema_add (number, mr_field_new ("row_number", MR_TYPE_LONG));
  mr_scope_add_row (scope, mr_step_id (step), schema);
  mr_scope_add_fallback (scope);
  mr_scope_add_row (scope, "Row", number);
  generator->values = values;
  generator->first = schema->count;
  if (!mr_computed_bind_all (step, scope, values, schema, error))
    return FALSE;
  for (guint i = 0; i < values->len; i++)
    generator->rolls |=
        (mr_expr_effects (((const MrComputed *) values->pdata[i])->expr) & MR_EXPR_READS_STATE) != 0;
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

void
mr_generator_count_out (MrStep *step, guint64 total, guint32 most, MrOrigin *origin)
{
  MrGeneratorState *state = mr_step_state (step);

  *origin = (MrOrigin){ .first = state->given + 1, .count = MIN (most, total - state->given) };
  state->given += origin->count;
}

void
mr_generator_emit (const MrGenerator *generator, MrTask *task, MrRows rows, MrColumn *columns)
{
  const MrOrigin origin = *mr_task_origin (task);
  MrFrame *frame = mr_task_frame (task);
  MrColumn *numbers = mr_arena_array (frame->arena, MrColumn, 1);
  const MrColumn **slots = mr_arena_array (frame->arena, const MrColumn *, N_SLOTS);

  *numbers = mr_column_new (MR_TYPE_LONG, origin.count, frame->arena);
  for (guint32 row = 0; row < origin.count; row++)
    numbers->ints[row] = (gint64) (origin.first + row);
  if (generator->rolls) {
    frame->dice = mr_arena_array (frame->arena, MrDice, origin.count);
    for (guint32 row = 0; row < origin.count; row++)
      frame->dice[row] = mr_dice_for_row (generator->seed, origin.first + row);
  }
  slots[SLOT_COLUMNS] = columns;
  slots[SLOT_NUMBER] = numbers;
  frame->slots = slots;
  rows = mr_compute (generator->values, frame, rows, columns + generator->first);
  mr_task_emit (task, 0, (MrBatch){ .columns = columns, .length = origin.count, .rows = rows });
}
