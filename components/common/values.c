#include "components/common/values.h"

void
mr_declare_columns (MrStep *step, const MrNamedType *columns, guint count)
{
  g_autoptr (MrSchema) schema = mr_schema_new ();

  for (guint i = 0; i < count; i++)
    mr_schema_add (schema, mr_field_new (columns[i].name, columns[i].type));
  mr_step_set_schema (step, 0, schema);
}

void
mr_give_values (MrTask *task, const MrBatch *batch, const MrNamedType *columns, guint width,
                const MrValue *values)
{
  MrArena *arena = mr_task_arena (task);
  MrColumn *made = mr_arena_array (arena, MrColumn, width);
  MrBatch out = *batch;

  for (guint i = 0; i < width; i++) {
    made[i] = mr_column_new (columns[i].type, batch->length, arena);
    MR_EACH_ROW (row, batch->rows) {
      MrValue value = mr_value_copy (&values[row_i * width + i], arena);

      mr_column_set (&made[i], row, &value, arena);
    }
  }
  out.columns = made;
  mr_task_emit (task, 0, out);
}
