#include "formats/cobol/encode/plan.h"

#include "engine/data/error.h"
#include "formats/cobol/decode/retype.h"
#include "formats/cobol/encode/match.h"

/* The columns of one object or entry so far: ours, and the number of the decoder's. */
typedef struct {
  MrSchema *fields;
  guint *n_read;
  gboolean is_entry; /* there is no object in which a key could be left out */
} Scope;

static void
part_free (gpointer data)
{
  MrPart *part = data;

  if (part->putter)
    mr_putter_clear (part->putter);
  g_free (part->putter);
  g_ptr_array_unref (part->children);
  g_free (part);
}

static MrPart *
part_new (MrPartKind kind, const MrItem *item, Scope scope)
{
  MrPart *part = g_new (MrPart, 1);

  *part = (MrPart){ kind,
                    item,
                    g_ptr_array_new_with_free_func (part_free),
                    .column = scope.fields->count,
                    .read_column = (int) *scope.n_read,
                    .counter = -1 };
  return part;
}

static void
adopt (MrPart *part, MrPart *child)
{
  part->holds_ruled |= child->holds_ruled;
  g_ptr_array_add (part->children, child);
}

static void
find_counters (GPtrArray *counters, const MrItem *item)
{
  if (item->depending_on && !g_ptr_array_find (counters, item->depending_on, NULL))
    g_ptr_array_add (counters, (gpointer) item->depending_on);
  for (guint i = 0; i < item->children->len; i++)
    find_counters (counters, item->children->pdata[i]);
}

static int
counter_number (const MrPlan *plan, const MrItem *item)
{
  for (guint i = 0; item && i < plan->counters->len; i++)
    if (((const MrItem *) plan->counters->pdata[i])->id == item->id)
      return (int) i;
  return -1;
}

static MrPart *build (MrPlan *plan, const MrShape *shape, Scope scope);

static MrPart *
build_value (MrPlan *plan, const MrShape *shape, Scope scope)
{
  MrPart *part = part_new (MR_PART_VALUE, shape->item, scope);
  const MrField *field = shape->fields->fields[0];

  part->counter = counter_number (plan, shape->item);
  part->pattern = mr_stored_pattern (field);
  mr_schema_add (scope.fields, mr_field_copy (field, field->name))->variant = part->counter >= 0;
  ++*scope.n_read;
  return part;
}

static void
add_slack (MrPart *group, guint32 from, guint32 to, Scope scope)
{
  if (from >= to)
    return;

  MrPart *slack = part_new (MR_PART_SLACK, group->item, scope);
  slack->offset = from;
  slack->size = to - from;
  adopt (group, slack);
}

static MrField *
add_struct (Scope scope, const char *name, gboolean spliced)
{
  MrField *field = mr_schema_add (scope.fields, mr_field_new (name, MR_TYPE_STRUCT));

  field->spliced = spliced;
  return field;
}

static MrPart *
build_branch (MrPlan *plan, const MrShape *shape, Scope scope)
{
  MrPart *part;

  if (shape->kind == MR_SHAPE_STRUCT || scope.is_entry) {
    part = build (plan, shape, scope);
  } else {
    part = part_new (MR_PART_STRUCT, shape->item, scope);
    part->read_column = -1;
    adopt (part,
           build (plan, shape,
                  (Scope){ add_struct (scope, shape->item->name, TRUE)->members, scope.n_read, FALSE }));
  }
  if (part->kind == MR_PART_STRUCT)
    part->optional = scope.fields->fields[part->column]->variant = TRUE;
  return part;
}

static MrPart *
build_area (MrPlan *plan, const MrShape *shape, Scope scope)
{
  MrPart *part = part_new (MR_PART_AREA, shape->item, scope);

  part->holds_ruled = part->ruled = shape->kind == MR_SHAPE_CHOICE;
  for (guint i = 0; i < shape->children->len; i++) {
    const MrShape *branch = shape->children->pdata[i];
    const MrField *first = branch->fields->count ? branch->fields->fields[0] : NULL;

    /* A branch of FILLER alone leaves no trace in a row. */
    part->may_be_empty |= first && first->variant && first->members->count == 0;
    if (first)
      adopt (part, build_branch (plan, branch, scope));
  }
  part->may_be_empty |= part->children->len == 0;
  return part;
}

/* The branch that is the record's type stands alone in the shape, but it still takes its whole area. */
static MrPart *
in_area (MrPart *part, const MrItem *item, Scope scope)
{
  if (!item || !mr_area_of (item) || part->kind == MR_PART_AREA)
    return part;

  MrPart *area = part_new (MR_PART_AREA, mr_area_of (item), scope);
  adopt (area, part);
  return area;
}

static MrPart *
build_children (MrPlan *plan, const MrShape *shape, MrPart *part, Scope scope)
{
  guint32 end = shape->item->offset;

  for (guint i = 0; i < shape->children->len; i++) {
    const MrShape *child = shape->children->pdata[i];
    const MrItem *item = shape->opens ? shape->item->children->pdata[child->place] : NULL;

    if (item) {
      add_slack (part, end, item->offset, scope);
      end = item->offset + item->area_size;
    }
    adopt (part, in_area (build (plan, child, scope), item, scope));
  }
  if (shape->opens)
    add_slack (part, end, shape->item->offset + shape->item->size, scope);
  return part;
}

static MrPart *
build_struct (MrPlan *plan, const MrShape *shape, Scope scope)
{
  MrPart *part = part_new (MR_PART_STRUCT, shape->item, scope);
  const MrField *read = shape->fields->fields[0];

  ++*scope.n_read;
  return build_children (
      plan, shape, part,
      (Scope){ add_struct (scope, read->name, read->spliced)->members, &(guint){ 0 }, FALSE });
}

/* An entry is one column, unless it is a FILLER. Then each of its columns is a list of its own. */
static MrPart *
build_table (MrPlan *plan, const MrShape *shape, Scope scope)
{
  g_autoptr (MrSchema) entries = mr_schema_new ();
  MrPart *part = part_new (MR_PART_TABLE, shape->item, scope);

  part->counter = counter_number (plan, shape->item->depending_on);
  adopt (part, build (plan, shape->children->pdata[0], (Scope){ entries, &(guint){ 0 }, TRUE }));
  part->n_columns = entries->count;
  for (guint i = 0; i < entries->count; i++) {
    MrField *list = mr_schema_add (scope.fields, mr_field_new (entries->fields[i]->name, MR_TYPE_LIST));

    list->max_entries = shape->item->most_entries;
    mr_schema_add (list->members, mr_field_ref (entries->fields[i]));
  }
  *scope.n_read += shape->fields->count;
  return part;
}

static MrPart *
build (MrPlan *plan, const MrShape *shape, Scope scope)
{
  switch (shape->kind) {
  case MR_SHAPE_VALUE:
    return build_value (plan, shape, scope);
  case MR_SHAPE_STRUCT:
    return build_struct (plan, shape, scope);
  case MR_SHAPE_TABLE:
    return build_table (plan, shape, scope);
  case MR_SHAPE_RUN:
    if (!shape->opens && shape->children->len == 0)
      return part_new (MR_PART_FILLER, shape->item, scope);
    return build_children (plan, shape, part_new (MR_PART_RUN, shape->item, scope), scope);
  default:
    return build_area (plan, shape, scope);
  }
}

MrPlan *
mr_plan_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options)
{
  g_autoptr (MrShape) shape = mr_shape_new (rules, type, options);
  MrPlan *plan = g_new (MrPlan, 1);

  *plan = (MrPlan){ mr_rules_walker (rules), .wanted = mr_schema_new (), .counters = g_ptr_array_new (),
                    .forms = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  find_counters (plan->counters, mr_record_of (type));
  plan->root = build (plan, shape, (Scope){ plan->wanted, &(guint){ 0 }, FALSE });
  plan->shape = g_steal_pointer (&shape);
  return plan;
}

void
mr_plan_free (MrPlan *plan)
{
  part_free (plan->root);
  mr_shape_free (plan->shape);
  mr_schema_unref (plan->wanted);
  g_ptr_array_unref (plan->counters);
  g_hash_table_unref (plan->forms);
  g_free (plan);
}

/* Binding */

typedef struct {
  MrPlan *plan;
  GTimeZone *zone;
} Binder;

static gboolean bind_part (const Binder *binder, MrPart *part, MrField *const *fields, GError **error);

static gboolean
bind_children (const Binder *binder, const MrPart *part, MrField *const *fields, GError **error)
{
  for (guint i = 0; i < part->children->len; i++)
    if (!bind_part (binder, part->children->pdata[i], fields, error))
      return FALSE;
  return TRUE;
}

static gboolean
bind_table (const Binder *binder, MrPart *table, MrField *const *fields, GError **error)
{
  g_autofree MrField **entries = g_new (MrField *, table->n_columns + 1);

  table->gathered = table->n_columns == 0 || mr_match_source (fields[table->column]) != MR_MATCH_GIVEN;
  for (guint i = 0; i < table->n_columns; i++)
    entries[i] = fields[table->column + i]->members->fields[0];
  return bind_children (binder, table, entries, error);
}

static gboolean
bind_area (const Binder *binder, MrPart *area, MrField *const *fields, GError **error)
{
  gboolean any = area->may_be_empty;

  for (guint i = 0; i < area->children->len; i++) {
    const MrPart *branch = mr_part_child (area, i);
    const MrField *field = branch->optional ? fields[branch->column] : NULL;

    any |= !field || mr_match_source (field) != MR_MATCH_NONE;
    area->gathered |= field && mr_match_source (field) == MR_MATCH_GATHERED;
  }
  area->may_be_empty |= area->gathered;
  if (!any)
    return mr_fail (error, MR_ERROR_INVALID, "the input has no columns for %s, nor for what redefines it",
                    area->item->name);
  return bind_children (binder, area, fields, error);
}

static gboolean
bind_part (const Binder *binder, MrPart *part, MrField *const *fields, GError **error)
{
  switch (part->kind) {
  case MR_PART_VALUE:
    part->putter = g_new (MrPutter, 1);
    return mr_putter_plan (part->putter, part->item, fields[part->column], part->pattern, binder->zone,
                           mr_simd_level (), binder->plan->forms, error);
  case MR_PART_STRUCT:
    return mr_match_source (fields[part->column]) == MR_MATCH_NONE
           || bind_children (binder, part, fields[part->column]->members->fields, error);
  case MR_PART_TABLE:
    return bind_table (binder, part, fields, error);
  case MR_PART_AREA:
    return bind_area (binder, part, fields, error);
  default:
    return bind_children (binder, part, fields, error);
  }
}

gboolean
mr_plan_bind (MrPlan *plan, MrField *const *matched, GTimeZone *zone, GError **error)
{
  return bind_part (&(Binder){ plan, zone }, plan->root, matched, error);
}
