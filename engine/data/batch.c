#include "engine/data/batch.h"

static guint
depth (const MrLineage *lineage)
{
  return lineage ? lineage->depth : 0;
}

MrBatch
mr_batch_derive (const MrBatch *parent, const MrColumn *columns, const guint32 *parent_rows, guint32 length,
                 MrArena *arena)
{
  MrLineage *lineage = mr_arena_array (arena, MrLineage, 1);

  *lineage = (MrLineage){ parent->lineage, parent_rows, depth (parent->lineage) + 1 };
  return (MrBatch){ columns, length, mr_rows_all (length), lineage };
}

int
mr_lineage_compare (const MrLineage *a, guint32 row_a, const MrLineage *b, guint32 row_b)
{
  while (a != b) {
    if (a && a->depth >= depth (b)) {
      row_a = a->parent_rows[row_a];
      a = a->parent;
    } else if (b) {
      row_b = b->parent_rows[row_b];
      b = b->parent;
    }
  }
  return (row_a > row_b) - (row_a < row_b);
}
