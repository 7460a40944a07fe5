#include "formats/cobol/decode/unroll.h"

#include "engine/data/error.h"

/* One table. */
typedef struct {
  const MrSchema *lists; /* its fields; under a FILLER it has several */
  MrSchema *before, *after;
} Level;

struct MrUnroller {
  GArray *levels; /* outermost first */
};

static gboolean
is_list (const Level *level, const MrField *field)
{
  for (guint i = 0; i < level->lists->count; i++)
    if (level->lists->fields[i] == field)
      return TRUE;
  return FALSE;
}

/* The number of the first field that is one of the table's lists or a struct around one, or -1. */
static int
find_way (const Level *level, const MrSchema *schema)
{
  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];

    if (is_list (level, field) || (field->type == MR_TYPE_STRUCT && find_way (level, field->members) >= 0))
      return (int) i;
  }
  return -1;
}

static gboolean
is_around (const Level *level, const MrField *field)
{
  return field->type == MR_TYPE_STRUCT && find_way (level, field->members) >= 0;
}

static MrSchema *
unroll_schema (const Level *level, const MrSchema *schema)
{
  MrSchema *unrolled = mr_schema_new ();

  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];

    if (is_around (level, field)) {
      MrField *group = mr_schema_add (unrolled, mr_field_copy (field, field->name));

      mr_schema_unref (group->members);
      group->members = unroll_schema (level, field->members);
    } else {
      mr_schema_add (unrolled, mr_field_ref (is_list (level, field) ? field->members->fields[0] : field));
    }
  }
  return unrolled;
}

static void
level_clear (gpointer level)
{
  mr_schema_unref (((Level *) level)->before);
  mr_schema_unref (((Level *) level)->after);
}

const MrSchema *
mr_unroller_schema (const MrUnroller *unroller)
{
  return g_array_index (unroller->levels, Level, unroller->levels->len - 1).after;
}

/* Gives whether it came to the table. */
static gboolean
add_levels (MrUnroller *unroller, const MrSchema *top, const MrShape *shape, const MrItem *table)
{
  if (shape->kind == MR_SHAPE_TABLE) {
    if (!mr_is_within (table, shape->item) || shape->fields->count == 0)
      return FALSE;

    Level level = { shape->fields,
                    mr_schema_ref (unroller->levels->len ? mr_unroller_schema (unroller) : top), NULL };
    level.after = unroll_schema (&level, level.before);
    g_array_append_val (unroller->levels, level);
    if (shape->item == table)
      return TRUE;
  }
  for (guint i = 0; i < shape->children->len; i++)
    if (add_levels (unroller, top, shape->children->pdata[i], table))
      return TRUE;
  return FALSE;
}

MrUnroller *
mr_unroller_new (const MrShape *shape, const MrItem *table, GError **error)
{
  MrUnroller *unroller = g_new (MrUnroller, 1);

  unroller->levels = g_array_new (FALSE, FALSE, sizeof (Level));
  g_array_set_clear_func (unroller->levels, level_clear);
  if (add_levels (unroller, shape->fields, shape, table))
    return unroller;
  mr_fail (error, MR_ERROR_INVALID, "%s (%s) is no table among the columns of these records", table->name,
           table->where);
  mr_unroller_free (unroller);
  return NULL;
}

void
mr_unroller_free (MrUnroller *unroller)
{
  g_array_unref (unroller->levels);
  g_free (unroller);
}

/* `from` gives each new row's row in `columns`, and `entries` its row among the table's entries. */
static void
unroll_columns (const Level *level, const MrSchema *schema, MrColumn *columns, const guint32 *from,
                const guint32 *entries, guint32 count, MrArena *arena)
{
  for (guint i = 0; i < schema->count; i++) {
    MrColumn *column = &columns[i];

    if (is_around (level, schema->fields[i])) {
      unroll_columns (level, schema->fields[i]->members, column->members,
                      mr_column_descend (column, 0, from, mr_rows_all (count), count, arena), entries, count,
                      arena);
      *column =
          (MrColumn){ MR_TYPE_STRUCT, count, .members = column->members, .n_members = column->n_members };
    } else if (is_list (level, schema->fields[i])) {
      *column = mr_column_take (&column->members[0], entries, count, arena);
    } else {
      *column = mr_column_take (column, from, count, arena);
    }
  }
}

static MrUnrolled
unroll_level (const Level *level, MrColumn *columns, guint32 length, MrRows rows, MrArena *arena)
{
  const MrField *field = level->before->fields[find_way (level, level->before)];
  const MrColumn *list = &columns[find_way (level, level->before)];
  const guint32 *list_rows = NULL;

  while (field->type == MR_TYPE_STRUCT) {
    int member = find_way (level, field->members);

    list_rows = mr_column_descend (list, 0, list_rows, rows, length, arena);
    list = &list->members[member];
    field = field->members->fields[member];
  }

  guint32 most = list->offsets[list->length], count = 0;
  guint32 *from = mr_arena_array (arena, guint32, most), *entries = mr_arena_array (arena, guint32, most);
  gint64 *numbers = mr_arena_array (arena, gint64, most);
  MR_EACH_ROW (row, rows) {
    guint32 at = list_rows ? list_rows[row] : row;

    for (guint32 i = 0; at != MR_NO_ROW && i < list->offsets[at + 1] - list->offsets[at]; i++, count++) {
      from[count] = row;
      entries[count] = list->offsets[at] + i;
      numbers[count] = i + 1;
    }
  }
  unroll_columns (level, level->before, columns, from, entries, count, arena);
  return (MrUnrolled){ count, from, numbers };
}

MrUnrolled
mr_unroll (const MrUnroller *unroller, MrColumn *columns, guint32 length, MrRows rows, MrArena *arena)
{
  MrUnrolled outer = unroll_level (&g_array_index (unroller->levels, Level, 0), columns, length, rows, arena);

  for (guint i = 1; i < unroller->levels->len; i++) {
    MrUnrolled inner = unroll_level (&g_array_index (unroller->levels, Level, i), columns, outer.count,
                                     mr_rows_all (outer.count), arena);

    inner.rows = mr_rows_compose (outer.rows, inner.rows, inner.count, arena);
    outer = inner;
  }
  return outer;
}
