#include "engine/store/row-strings.h"

MrInnerRows
mr_cells_descend (MrStringCells cells, MrArena *arena)
{
  const MrColumn *column = cells.column;
  gboolean list = column->type == MR_TYPE_LIST;
  guint32 *counts = mr_arena_array (arena, guint32, cells.count), total = 0;

  for (guint32 i = 0; i < cells.count; i++) {
    guint32 row = cells.rows[i];

    if (mr_column_is_null (column, row))
      counts[i] = 0;
    else
      counts[i] = list ? column->offsets[row + 1] - column->offsets[row] : 1;
    total += counts[i];
  }

  guint32 *inner = mr_arena_array (arena, guint32, total), *next = inner;
  for (guint32 i = 0; i < cells.count; i++) {
    guint32 row = cells.rows[i];

    for (guint32 n = 0; n < counts[i]; n++)
      *next++ = list ? column->offsets[row] + n : column->member_rows ? column->member_rows[row] : row;
  }
  return (MrInnerRows){ counts, { inner, total } };
}
