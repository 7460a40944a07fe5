#include "engine/expr/eval/vector.h"

MrVector
mr_vector_scalar (MrType type, const MrValue *value, MrArena *arena)
{
  MrVector scalar = { mr_column_new (type, 1, arena), 0 };

  if (type == MR_TYPE_DECIMAL && !value->null)
    scalar.column.scale = CLAMP (value->decimal.scale, 0, MR_NARROW_DIGITS);
  mr_column_set (&scalar.column, 0, value, arena);
  return scalar;
}

MrRows
mr_vector_present (const MrVector *vector, MrRows rows, MrArena *arena)
{
  if (!vector->column.nulls)
    return rows;
  if (!vector->mask)
    return vector->column.nulls[0] ? mr_rows_all (0) : rows;
  return mr_rows_where (rows, vector->column.nulls, FALSE, arena);
}

static inline __attribute__ ((always_inline)) void
copy_rows (void *to, const void *from, guint32 mask, gsize size, MrRows rows)
{
  MR_EACH_ROW (row, rows)
    memcpy ((char *) to + row * size, (const char *) from + (row & mask) * size, size);
}

static void
merge_decimals (MrMerge *merge, const MrVector *from, MrRows rows, MrArena *arena)
{
  MrColumn *to = &merge->column;

  if (!merge->has_scale)
    to->scale = from->column.scale;
  merge->has_scale = TRUE;
  if (!to->wide && !from->column.wide && to->scale == from->column.scale) {
    copy_rows (to->data, from->column.data, from->mask, sizeof (gint64), rows);
    return;
  }
  mr_column_widen (to, arena);
  MR_EACH_ROW (row, rows)
    to->decimals[row] = mr_column_decimal (&from->column, row & from->mask);
}

void
mr_merge_add (MrMerge *merge, const MrVector *from, MrRows rows, MrArena *arena)
{
  MrColumn *to = &merge->column;

  if (rows.count == 0)
    return;
  if (from->column.nulls && !to->nulls)
    to->nulls = mr_arena_alloc0 (arena, to->length);
  if (to->nulls)
    MR_EACH_ROW (row, rows)
      to->nulls[row] = mr_vector_is_null (from, row);
  if (!from->mask && mr_vector_is_null (from, 0))
    return;

  switch (mr_type_storage (to->type)) {
  case MR_STORAGE_FLAG:
    copy_rows (to->data, from->column.data, from->mask, sizeof (guint8), rows);
    break;
  case MR_STORAGE_TEXT:
    copy_rows (to->data, from->column.data, from->mask, sizeof (MrText), rows);
    break;
  case MR_STORAGE_OBJECT:
    copy_rows (to->data, from->column.data, from->mask, sizeof (MrValue), rows);
    break;
  case MR_STORAGE_DECIMAL:
    merge_decimals (merge, from, rows, arena);
    break;
  default:
    copy_rows (to->data, from->column.data, from->mask, sizeof (gint64), rows);
  }
}

void
mr_column_try_narrow (MrColumn *column, MrRows rows, MrArena *arena)
{
  if (rows.count == 0)
    return;

  gint64 *ints = mr_arena_array (arena, gint64, column->length);
  gint32 scale = column->decimals[mr_rows_at (rows, 0)].scale;
  MR_EACH_ROW (row, rows) {
    const MrDecimal *value = &column->decimals[row];

    ints[row] = (gint64) value->unscaled;
    if (value->n_limbs || value->scale != scale || ints[row] != value->unscaled)
      return;
  }
  /* Writers lay out narrow columns in fixed slots, which only everyday scales fit. */
  if (scale < 0 || scale > MR_NARROW_DIGITS)
    return;
  column->ints = ints;
  column->scale = scale;
  column->wide = FALSE;
}
