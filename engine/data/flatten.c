#include "engine/data/flatten.h"

#include "engine/data/error.h"

enum { MOST_COLUMNS = 100000 };

struct MrFlattener {
  MrSchema *nested, *flat;
  gboolean was_flat;
  GArray *targets; /* of guint: the flat column of each leaf, in the order of a walk */
};

/* A flat column while it is being named. */
typedef struct {
  const MrField *field;
  GStrv groups;   /* outermost first */
  guint n_unused; /* of `groups`, which are not yet in the name */
  char *name;
} Leaf;

typedef struct {
  GArray *leaves, *targets;
  GHashTable *by_path;
  GPtrArray *groups;
  GString *path, *suffix;
} Planner;

static void
leaf_clear (gpointer data)
{
  g_strfreev (((Leaf *) data)->groups);
  g_free (((Leaf *) data)->name);
}

static guint64
count_leaves (const MrField *field)
{
  guint64 count = field->members ? 0 : 1;

  for (guint i = 0; field->members && i < field->members->count; i++)
    count += count_leaves (field->members->fields[i]);
  return MIN (count * (field->type == MR_TYPE_LIST ? field->max_entries : 1), G_MAXUINT32);
}

static gboolean
has_unbounded_list (const MrField *field)
{
  for (guint i = 0; field->members && i < field->members->count; i++)
    if (has_unbounded_list (field->members->fields[i]))
      return TRUE;
  return field->type == MR_TYPE_LIST && field->max_entries == 0;
}

static void
plan_leaf (Planner *planner, const MrField *field, const char *name, gboolean in_variant)
{
  char *key = g_strdup_printf ("%s/%s%s/%d", planner->path->str, name, planner->suffix->str, field->type);
  gpointer known = NULL;
  guint target = planner->leaves->len;

  if (in_variant && g_hash_table_lookup_extended (planner->by_path, key, NULL, &known)) {
    target = GPOINTER_TO_UINT (known);
  } else {
    Leaf leaf = { field, g_new0 (char *, planner->groups->len + 1), planner->groups->len,
                  g_strconcat (name, planner->suffix->str, NULL) };

    for (guint i = 0; i < planner->groups->len; i++)
      leaf.groups[i] = g_strdup (planner->groups->pdata[i]);
    g_array_append_val (planner->leaves, leaf);
  }
  g_array_append_val (planner->targets, target);
  if (in_variant)
    g_hash_table_insert (planner->by_path, key, GUINT_TO_POINTER (target));
  else
    g_free (key);
}

/* The entries of a list go by the list's name. */
static void
plan_field (Planner *planner, const MrField *field, const char *name, gboolean in_variant)
{
  gsize path_size = planner->path->len, suffix_size = planner->suffix->len;

  if (field->type == MR_TYPE_LIST) {
    for (guint32 entry = 0; entry < field->max_entries; entry++) {
      g_string_append_printf (planner->suffix, "_%u", entry + 1);
      plan_field (planner, field->members->fields[0], name, in_variant);
      g_string_truncate (planner->suffix, suffix_size);
    }
  } else if (field->type == MR_TYPE_STRUCT) {
    g_ptr_array_add (planner->groups, (char *) name);
    if (!field->spliced)
      g_string_append_printf (planner->path, "/%s", name);
    for (guint i = 0; i < field->members->count; i++)
      plan_field (planner, field->members->fields[i], field->members->fields[i]->name,
                  in_variant || (field->spliced && field->variant));
    g_string_truncate (planner->path, path_size);
    g_ptr_array_remove_index (planner->groups, planner->groups->len - 1);
  } else {
    plan_leaf (planner, field, name, in_variant);
  }
}

/* Puts one more group before each name that is not unique. FALSE if there was nothing to do. */
static gboolean
qualify_names (GArray *leaves)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) shared = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  gboolean changed = FALSE;

  for (guint i = 0; i < leaves->len; i++) {
    char *name = g_array_index (leaves, Leaf, i).name;

    if (!g_hash_table_add (seen, name))
      g_hash_table_add (shared, g_strdup (name));
  }
  for (guint i = 0; i < leaves->len; i++) {
    Leaf *leaf = &g_array_index (leaves, Leaf, i);

    if (leaf->n_unused && g_hash_table_contains (shared, leaf->name)) {
      g_autofree char *shorter = leaf->name;
      leaf->name = g_strconcat (leaf->groups[--leaf->n_unused], "_", shorter, NULL);
      changed = TRUE;
    }
  }
  return changed;
}

static MrSchema *
name_columns (GArray *leaves)
{
  g_autoptr (GHashTable) taken = g_hash_table_new (g_str_hash, g_str_equal);
  MrSchema *flat = mr_schema_new ();

  while (qualify_names (leaves))
    continue;
  for (guint i = 0; i < leaves->len; i++) {
    const Leaf *leaf = &g_array_index (leaves, Leaf, i);
    g_autoptr (GString) name = g_string_new (leaf->name);

    /* What groups cannot tell apart, the column's number does. */
    while (g_hash_table_contains (taken, name->str))
      g_string_append_printf (name, "_%u", i + 1);
    MrField *field = mr_schema_add (flat, mr_field_copy (leaf->field, name->str));
    field->variant = FALSE;
    g_hash_table_add (taken, field->name);
  }
  return flat;
}

MrFlattener *
mr_flattener_new (const MrSchema *nested, GError **error)
{
  guint64 n_leaves = 0;
  gboolean was_flat = TRUE;

  for (guint i = 0; i < nested->count; i++) {
    const MrField *field = nested->fields[i];

    n_leaves += count_leaves (field);
    was_flat &= !field->members;
    if (has_unbounded_list (field)) {
      mr_fail (error, MR_ERROR_INVALID,
               "%s holds a list of any length, so it has no flat form; write JSON, or give its entries an "
               "output of their own",
               field->name);
      return NULL;
    }
  }
  if (n_leaves > MOST_COLUMNS) {
    mr_fail (error, MR_ERROR_INVALID,
             "the rows would have %" G_GUINT64_FORMAT
             " flat columns, and the limit is %d; write JSON, or turn "
             "the table into rows",
             n_leaves, MOST_COLUMNS);
    return NULL;
  }

  g_autoptr (GArray) leaves = g_array_new (FALSE, FALSE, sizeof (Leaf));
  g_autoptr (GHashTable) by_path = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) groups = g_ptr_array_new ();
  g_autoptr (GString) path = g_string_new (NULL), suffix = g_string_new (NULL);
  Planner planner = { leaves, g_array_new (FALSE, FALSE, sizeof (guint)), by_path, groups, path, suffix };

  g_array_set_clear_func (leaves, leaf_clear);
  for (guint i = 0; i < nested->count; i++)
    plan_field (&planner, nested->fields[i], nested->fields[i]->name, FALSE);

  MrFlattener flattener = { mr_schema_ref (nested), name_columns (leaves), was_flat, planner.targets };
  return g_memdup2 (&flattener, sizeof flattener);
}

void
mr_flattener_free (MrFlattener *flattener)
{
  mr_schema_unref (flattener->nested);
  mr_schema_unref (flattener->flat);
  g_array_unref (flattener->targets);
  g_free (flattener);
}

const MrSchema *
mr_flattener_schema (const MrFlattener *flattener)
{
  return flattener->flat;
}

const MrField *
mr_flattener_leaf (const MrFlattener *flattener, guint leaf)
{
  return flattener->flat->fields[g_array_index (flattener->targets, guint, leaf)];
}

typedef struct {
  const MrBatch *batch;
  MrArena *arena;
  const guint *next_target;
  MrColumn *flat;
  const guint32 **from;
} Walk;

static void
take_leaf (MrColumn *flat, const guint32 **from, guint32 length, MrArena *arena)
{
  if (*from)
    *flat = mr_column_take (flat, g_steal_pointer (from), length, arena);
}

/* Another variant's rows go into the gaps of the column, which is a copy if it has any. */
static void
merge_leaf (const Walk *walk, MrColumn *flat, const MrColumn *column, const guint32 *from)
{
  guint32 *gaps = mr_arena_array (walk->arena, guint32, walk->batch->rows.count), count = 0;
  gboolean alike = flat->wide == column->wide && flat->scale == column->scale && !column->nulls;

  MR_EACH_ROW (row, walk->batch->rows) {
    gaps[count] = row;
    count += (!from || from[row] != MR_NO_ROW) & mr_column_is_null (flat, row);
  }
  for (guint32 i = 0; i < count; i++) {
    guint32 row = gaps[i], source = from ? from[row] : row;

    if (alike && mr_column_storage (flat) == MR_STORAGE_TEXT) {
      flat->texts[row] = column->texts[source];
      flat->nulls[row] = FALSE;
    } else if (alike && mr_column_storage (flat) == MR_STORAGE_INT) {
      flat->ints[row] = column->ints[source];
      flat->nulls[row] = FALSE;
    } else {
      MrValue value = mr_column_get (column, source);
      mr_column_set (flat, row, &value, walk->arena);
    }
  }
}

/* `from` says which row of `column` each row of the batch has, and is NULL for the same row. */
static void
walk_leaf (Walk *walk, const MrColumn *column, const guint32 *from)
{
  guint target = *walk->next_target++;

  if (walk->flat[target].data) {
    take_leaf (&walk->flat[target], &walk->from[target], walk->batch->length, walk->arena);
    merge_leaf (walk, &walk->flat[target], column, from);
  } else {
    walk->flat[target] = *column;
    walk->from[target] = from;
  }
}

static void
walk_field (Walk *walk, const MrField *field, const MrColumn *column, const guint32 *from)
{
  const MrBatch *batch = walk->batch;

  if (field->type == MR_TYPE_LIST) {
    for (guint32 entry = 0; entry < field->max_entries; entry++)
      walk_field (walk, field->members->fields[0], &column->members[0],
                  mr_column_descend (column, entry, from, batch->rows, batch->length, walk->arena));
  } else if (field->type == MR_TYPE_STRUCT) {
    if (column->nulls || column->member_rows || field->variant)
      from = mr_column_descend (column, 0, from, batch->rows, batch->length, walk->arena);
    for (guint i = 0; i < field->members->count; i++)
      walk_field (walk, field->members->fields[i], &column->members[i], from);
  } else {
    walk_leaf (walk, column, from);
  }
}

MrFlatView
mr_flatten_view (const MrFlattener *flattener, const MrBatch *batch, MrArena *arena)
{
  if (flattener->was_flat)
    return (MrFlatView){ batch->columns, NULL };

  Walk walk = { batch, arena, (const guint *) flattener->targets->data,
                mr_arena_array0 (arena, MrColumn, flattener->flat->count),
                mr_arena_array0 (arena, const guint32 *, flattener->flat->count) };
  for (guint i = 0; i < flattener->nested->count; i++)
    walk_field (&walk, flattener->nested->fields[i], &batch->columns[i], NULL);
  return (MrFlatView){ walk.flat, walk.from };
}

const MrColumn *
mr_flatten (const MrFlattener *flattener, const MrBatch *batch, MrArena *arena)
{
  MrFlatView view = mr_flatten_view (flattener, batch, arena);

  for (guint i = 0; view.from && i < flattener->flat->count; i++)
    take_leaf ((MrColumn *) &view.columns[i], &view.from[i], batch->length, arena);
  return view.columns;
}
