#include "formats/cobol/decode/shape.h"

#include "formats/cobol/layout/names.h"

const char *const mr_names_names[] = { "cobol", "snake", NULL };

char *
mr_column_name (const char *name, MrNames names)
{
  return names == MR_NAMES_SNAKE ? g_strdelimit (g_ascii_strdown (name, -1), "-", '_') : g_strdup (name);
}

const MrItem *
mr_item_read_as (const MrItem *item, const MrField *field, MrItem **view)
{
  if (field->type == MR_TYPE_BYTES && item->coding != MR_CODING_BYTES)
    return *view = mr_item_view (item, MR_CODING_BYTES);
  if (item->coding == MR_CODING_GROUP)
    return *view = mr_item_view (item, MR_CODING_TEXT);
  return item;
}

typedef struct {
  const MrRules *rules;
  const MrItem *type;
  const MrShapeOptions *options;
} Builder;

static MrShape *
node_new (MrShapeKind kind, const MrItem *item)
{
  MrShape *shape = g_new0 (MrShape, 1);

  shape->kind = kind;
  shape->item = item;
  shape->fields = mr_schema_new ();
  shape->children = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_shape_free);
  return shape;
}

void
mr_shape_free (MrShape *shape)
{
  mr_schema_unref (shape->fields);
  g_ptr_array_unref (shape->children);
  g_free (shape->view);
  g_free (shape);
}

static void
adopt (MrShape *shape, MrShape *child)
{
  for (guint i = 0; i < child->fields->count; i++)
    mr_schema_add (shape->fields, mr_field_ref (child->fields->fields[i]));
  g_ptr_array_add (shape->children, child);
}

/* Names */

void
mr_list_members (const MrSchema *schema, GPtrArray *members)
{
  for (guint i = 0; i < schema->count; i++)
    if (schema->fields[i]->spliced)
      mr_list_members (schema->fields[i]->members, members);
    else
      g_ptr_array_add (members, schema->fields[i]);
}

static void
rename_field (MrField *field, const char *name)
{
  if (field->type == MR_TYPE_LIST)
    rename_field (field->members->fields[0], name);
  g_free (field->name);
  field->name = g_strdup (name);
}

/* The first of a name keeps it. The others get the next number that no member has. */
static void
make_names_unique (const MrSchema *schema)
{
  g_autoptr (GHashTable) last_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GPtrArray) members = g_ptr_array_new (), repeated = g_ptr_array_new ();

  mr_list_members (schema, members);
  for (guint i = 0; i < members->len; i++)
    if (!g_hash_table_insert (last_numbers, mr_name_fold (((MrField *) members->pdata[i])->name),
                              GUINT_TO_POINTER (1)))
      g_ptr_array_add (repeated, members->pdata[i]);
  for (guint i = 0; i < repeated->len; i++) {
    MrField *field = repeated->pdata[i];
    char *stem = mr_name_fold (field->name);
    guint number = GPOINTER_TO_UINT (g_hash_table_lookup (last_numbers, stem));
    g_autofree char *name = NULL, *folded = NULL;

    do {
      g_free (name);
      g_free (folded);
      name = g_strdup_printf ("%s_%u", field->name, ++number);
      folded = mr_name_fold (name);
    } while (g_hash_table_contains (last_numbers, folded));
    g_hash_table_insert (last_numbers, g_steal_pointer (&folded), GUINT_TO_POINTER (1));
    g_hash_table_insert (last_numbers, stem, GUINT_TO_POINTER (number));
    rename_field (field, name);
  }
}

/* Turns a run into a struct. */
static MrField *
wrap (MrShape *run, const char *name)
{
  MrField *field = mr_field_new (name, MR_TYPE_STRUCT);
  MrSchema *members = run->fields;

  run->kind = MR_SHAPE_STRUCT;
  run->fields = field->members;
  field->members = members;
  return mr_schema_add (run->fields, field);
}

/* Values */

static MrShape *
value_new (const MrItem *item, const char *name)
{
  MrShape *shape = node_new (MR_SHAPE_VALUE, item);

  shape->converts = item->declared != NULL;
  mr_schema_add (shape->fields,
                 item->declared ? mr_field_copy (item->declared, name) : mr_item_field (item, name));
  return shape;
}

static MrShape *
view_new (const MrItem *item, MrCoding coding, const char *name)
{
  MrItem *view = mr_item_view (item, coding);
  MrShape *shape = value_new (view, name);

  shape->view = view;
  return shape;
}

static MrShape *
changed_new (const MrFieldChange *change, const char *name)
{
  if (!change->field)
    return node_new (MR_SHAPE_RUN, change->item);

  MrShape *shape = node_new (MR_SHAPE_VALUE, NULL);

  shape->item = mr_item_read_as (change->item, change->field, &shape->view);
  shape->converts = TRUE;
  mr_schema_add (shape->fields, mr_field_copy (change->field, name));
  return shape;
}

/* Whatever its picture says, a FILLER holds no value that could be invalid. */
static MrShape *
filler_new (const Builder *builder, const MrItem *item, const char *name)
{
  gboolean characters =
      item->coding == MR_CODING_TEXT || item->coding == MR_CODING_ZONED || item->coding == MR_CODING_EDITED;

  if (!builder->options->keep_fillers)
    return node_new (MR_SHAPE_RUN, item);
  return view_new (item, characters ? MR_CODING_TEXT : MR_CODING_BYTES, name);
}

/* Groups, tables and areas */

static MrShape *item_new (const Builder *builder, const MrItem *item, guint place);

static MrShape *
variant_new (const Builder *builder, const MrItem *item, guint place)
{
  MrShape *branch = item_new (builder, item, place);

  /* Only a struct can be left out, and tell that from a null. */
  if (branch->kind != MR_SHAPE_STRUCT) {
    g_autofree char *name = mr_column_name (item->name, builder->options->names);
    MrShape *run = node_new (MR_SHAPE_RUN, item);

    run->place = place;
    adopt (run, branch);
    wrap (run, name)->spliced = TRUE;
    branch = run;
  }
  branch->fields->fields[0]->variant = TRUE;
  return branch;
}

/* The branches are the siblings from `first` to before `end`. */
static MrShape *
area_new (const Builder *builder, const GPtrArray *siblings, guint first, guint end)
{
  gboolean ruled = mr_rules_decide (builder->rules, siblings->pdata[first]);

  for (guint i = first; i < end; i++)
    if (mr_is_within (builder->type, siblings->pdata[i]))
      return item_new (builder, siblings->pdata[i], i);

  MrShape *area = node_new (ruled ? MR_SHAPE_CHOICE : MR_SHAPE_BRANCHES, siblings->pdata[first]);
  area->place = first;
  for (guint i = first; i < end; i++)
    if (!ruled)
      adopt (area, item_new (builder, siblings->pdata[i], i));
    else if (mr_rules_can_give (builder->rules, siblings->pdata[i]))
      adopt (area, variant_new (builder, siblings->pdata[i], i));
  return area;
}

static MrShape *
run_new (const Builder *builder, const MrItem *group)
{
  const GPtrArray *children = group->children;
  MrShape *run = node_new (MR_SHAPE_RUN, group);

  run->opens = TRUE;
  for (guint i = 0, end; i < children->len; i = end) {
    const MrItem *item = children->pdata[i];
    gboolean takes_bytes = !item->renames;

    for (end = i + 1; end < children->len && mr_area_of (children->pdata[end]) == item;)
      end++;
    if (end > i + 1)
      adopt (run, area_new (builder, children, i, end));
    else if (takes_bytes)
      adopt (run, item_new (builder, item, i));
  }
  return run;
}

static MrShape *
plain_new (const Builder *builder, const MrItem *item, const char *name)
{
  if (item->coding != MR_CODING_GROUP)
    return item->filler ? filler_new (builder, item, name) : value_new (item, name);

  MrShape *group = run_new (builder, item);
  if (!item->filler)
    make_names_unique (wrap (group, name)->members);
  return group;
}

/* The item, or one entry of it, with whatever the options put beside it. */
static MrShape *
entry_new (const Builder *builder, const MrItem *item)
{
  const MrShapeOptions *options = builder->options;
  g_autofree char *name = mr_column_name (item->name, options->names);
  g_autoptr (GPtrArray) extras = g_ptr_array_new ();
  const MrFieldChange *instead = NULL;

  for (guint i = 0; options->changes && i < options->changes->len; i++) {
    const MrFieldChange *change = &g_array_index (options->changes, MrFieldChange, i);

    if (change->item == item && change->beside)
      g_ptr_array_add (extras, changed_new (change, change->field->name));
    else if (change->item == item)
      instead = change;
  }

  MrShape *shape = instead ? changed_new (instead, name) : plain_new (builder, item, name);
  if (options->raw_suffix && shape->kind == MR_SHAPE_VALUE) {
    g_autofree char *raw_name = g_strconcat (name, options->raw_suffix, NULL);
    g_ptr_array_add (extras, view_new (item, MR_CODING_BYTES, raw_name));
  }
  if (extras->len == 0)
    return shape;

  MrShape *run = node_new (MR_SHAPE_RUN, item);
  adopt (run, shape);
  for (guint i = 0; i < extras->len; i++)
    adopt (run, extras->pdata[i]);
  return run;
}

static MrShape *
table_new (const MrItem *item, MrShape *entry)
{
  MrShape *table = node_new (MR_SHAPE_TABLE, item);

  for (guint i = 0; i < entry->fields->count; i++) {
    MrField *member = entry->fields->fields[i], *list = mr_field_new (member->name, MR_TYPE_LIST);

    /* An entry has no object around it to be spliced into. */
    if (member->spliced)
      make_names_unique (member->members);
    member->spliced = FALSE;
    list->max_entries = item->most_entries;
    mr_schema_add (list->members, mr_field_ref (member));
    mr_schema_add (table->fields, list);
  }
  g_ptr_array_add (table->children, entry);
  return table;
}

static MrShape *
item_new (const Builder *builder, const MrItem *item, guint place)
{
  MrShape *shape = entry_new (builder, item);

  if (item->table)
    shape = table_new (item, shape);
  shape->place = place;
  return shape;
}

static gboolean
is_changed (const MrShapeOptions *options, const MrItem *item)
{
  for (guint i = 0; options->changes && i < options->changes->len; i++)
    if (g_array_index (options->changes, MrFieldChange, i).item == item)
      return TRUE;
  return FALSE;
}

MrShape *
mr_shape_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options)
{
  Builder builder = { rules, type, options };
  const MrItem *record = mr_record_of (type);
  MrShape *shape = run_new (&builder, record);

  /* Level 66 repeats what other columns have, so it is given only on request. */
  for (guint i = 0; i < record->children->len; i++) {
    const MrItem *item = record->children->pdata[i];

    if (item->renames && is_changed (options, item))
      adopt (shape, item_new (&builder, item, i));
  }
  make_names_unique (shape->fields);
  return shape;
}
