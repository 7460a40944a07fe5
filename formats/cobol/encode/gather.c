/* Applies a match to a batch. Nested columns only get new headers; flat ones are copied only into lists. */
#include "formats/cobol/encode/match-private.h"

typedef struct {
  const MrColumnMatch *match;
  const MrBatch *batch;
  const MrColumn *flat;
  MrArena *arena;
} Gatherer;

guint
mr_count_filled (const MrColumn *column, guint32 row)
{
  guint count = 0;

  if (mr_column_is_null (column, row))
    return 0;
  if (column->type == MR_TYPE_STRUCT) {
    for (guint i = 0; i < column->n_members; i++)
      count += mr_count_filled (&column->members[i], column->member_rows ? column->member_rows[row] : row);
  } else if (column->type == MR_TYPE_LIST) {
    for (guint32 entry = column->offsets[row]; entry < column->offsets[row + 1]; entry++)
      count += mr_count_filled (column->members, entry);
  } else {
    MrValue value = mr_column_get (column, row);
    count = !value.null && (mr_type_storage (value.type) != MR_STORAGE_TEXT || value.text.size > 0);
  }
  return count;
}

/* Row N of the batch becomes the rows from N times the number of columns. */
static MrColumn
interleave (const Gatherer *self, const MrLink *link)
{
  const MrColumn *flat = self->flat, *first = &flat[link->columns[0]];
  MrType type = first->type;

  for (guint i = 1; i < link->n_columns; i++)
    if (flat[link->columns[i]].type != type)
      type = MR_TYPE_OBJECT;

  MrColumn column = mr_column_new (type, self->batch->length * link->n_columns, self->arena);
  column.scale = first->scale;
  for (guint i = 0; i < link->n_columns; i++)
    MR_EACH_ROW (row, self->batch->rows) {
      MrValue value = mr_column_get (&flat[link->columns[i]], row);
      mr_column_set (&column, row * link->n_columns + i, &value, self->arena);
    }
  return column;
}

static guint
count_in_records (const MrColumnMatch *match, const MrColumn *flat, guint32 row)
{
  guint count = 0;

  for (guint i = 0; i < mr_flattener_schema (match->flattener)->count; i++)
    count += match->in_record[i] && mr_count_filled (&flat[i], row);
  return count;
}

/* Each row of the batch has become `times` rows of the variant. */
static guint8 *
find_absent (const Gatherer *self, const MrLink *link, const MrColumn *variant, guint32 times)
{
  guint8 *nulls = mr_arena_alloc0 (self->arena, variant->length);

  MR_EACH_ROW (row, self->batch->rows) {
    guint least = link->is_record ? count_in_records (self->match, self->flat, row) : 1;

    for (guint32 inner = row * times; inner < (row + 1) * times; inner++)
      nulls[inner] = mr_count_filled (variant, inner) < least;
  }
  return nulls;
}

static MrColumn
from_flat (const Gatherer *self, const MrLink *link, guint32 times)
{
  const MrField *wanted = link->wanted;
  guint32 length = self->batch->length * times,
          entries = wanted->type == MR_TYPE_LIST ? wanted->max_entries : 1;

  if (link->source == MR_MATCH_NONE)
    return mr_column_new_null (wanted, length, self->arena);
  if (!wanted->members)
    return times == 1 ? self->flat[link->columns[0]] : interleave (self, link);

  MrColumn column = { .type = wanted->type, .length = length, .n_members = link->n_members };
  column.members = mr_arena_array (self->arena, MrColumn, link->n_members);
  for (guint i = 0; i < link->n_members; i++)
    column.members[i] = from_flat (self, &link->members[i], times * entries);
  if (wanted->type == MR_TYPE_LIST) {
    column.offsets = mr_arena_array (self->arena, guint32, length + 1);
    for (guint32 row = 0; row <= length; row++)
      column.offsets[row] = row * entries;
  } else if (wanted->variant) {
    column.nulls = find_absent (self, link, &column, times);
  }
  return column;
}

static MrColumn nested_members (const MrLink *link, MrColumn column, MrArena *arena);

static MrColumn
from_nested (const MrLink *link, const MrColumn *holder, MrArena *arena)
{
  guint32 length = holder->n_members ? holder->members[0].length : holder->length;

  if (link->source == MR_MATCH_NONE)
    return mr_column_new_null (link->wanted, length, arena);
  if (link->source == MR_MATCH_GIVEN)
    return nested_members (link, holder->members[link->columns[0]], arena);
  return nested_members (link,
                         (MrColumn){ .type = MR_TYPE_STRUCT,
                                     .length = length,
                                     .members = holder->members,
                                     .n_members = holder->n_members },
                         arena);
}

/* The column with the members that the link wants. */
static MrColumn
nested_members (const MrLink *link, MrColumn column, MrArena *arena)
{
  MrColumn *members = link->n_members ? mr_arena_array (arena, MrColumn, link->n_members) : NULL;

  for (guint i = 0; i < link->n_members; i++)
    members[i] = from_nested (&link->members[i], &column, arena);
  column.members = members;
  column.n_members = link->n_members;
  return column;
}

const MrColumn *
mr_match_apply (const MrColumnMatch *match, const MrBatch *batch, MrArena *arena)
{
  if (match->flattener)
    return from_flat (&(Gatherer){ match, batch, mr_flatten (match->flattener, batch, arena), arena },
                      &match->root, 1)
        .members;

  MrColumn row = { .type = MR_TYPE_STRUCT,
                   .length = batch->length,
                   .members = (MrColumn *) batch->columns,
                   .n_members = match->n_given };
  return nested_members (&match->root, row, arena).members;
}
