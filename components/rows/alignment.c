#include "components/rows/alignment.h"

typedef struct {
  MrStep *inlet;
  GArray *sources; /* for each column of the schema, the inlet's or MR_UNSET */
} Input;

struct MrAlignment {
  MrSchema *schema;
  GArray *inputs;
};

static void
alignment_free (gpointer data)
{
  MrAlignment *alignment = data;

  for (guint i = 0; i < alignment->inputs->len; i++)
    g_array_unref (g_array_index (alignment->inputs, Input, i).sources);
  g_array_unref (alignment->inputs);
  mr_schema_unref (alignment->schema);
  g_free (alignment);
}

MrAlignment *
mr_alignment_new (MrStep *step)
{
  MrAlignment *alignment = g_new (MrAlignment, 1);

  *alignment = (MrAlignment){ mr_schema_new (), g_array_new (FALSE, FALSE, sizeof (Input)) };
  return mr_step_own (step, alignment, alignment_free);
}

static const Input *
input_at (const MrAlignment *alignment, guint input)
{
  return &g_array_index (alignment->inputs, Input, input);
}

static int
source_of (const Input *input, guint column)
{
  return column < input->sources->len ? g_array_index (input->sources, int, column) : MR_UNSET;
}

static gint32
scale_of (const MrField *field)
{
  return mr_type_is_whole (field->type) ? 0 : field->scale;
}

static gboolean
types_unite (MrType a, MrType b, gboolean nested)
{
  if (a == b || (mr_type_is_whole (a) && mr_type_is_whole (b)))
    return TRUE;
  return !nested && MAX (a, b) == MR_TYPE_DECIMAL && mr_type_is_whole (MIN (a, b));
}

static MrField *unite_fields (const MrField *a, const MrField *b, gboolean nested, GError **error);

static MrSchema *
unite_members (const MrField *a, const MrField *b, GError **error)
{
  g_autoptr (MrSchema) members = mr_schema_new ();

  for (guint i = 0; i < MAX (a->members->count, b->members->count); i++) {
    if (i == MIN (a->members->count, b->members->count)
        || (a->type == MR_TYPE_STRUCT
            && !mr_name_equal (a->members->fields[i]->name, b->members->fields[i]->name))) {
      mr_fail (error, MR_ERROR_INVALID, "\"%s\" does not have the same members", a->name);
      return NULL;
    }

    MrField *member = unite_fields (a->members->fields[i], b->members->fields[i], TRUE, error);
    if (!member)
      return NULL;
    mr_schema_add (members, member);
  }
  return g_steal_pointer (&members);
}

static MrField *
unite_fields (const MrField *a, const MrField *b, gboolean nested, GError **error)
{
  if (!types_unite (a->type, b->type, nested)) {
    mr_fail (error, MR_ERROR_INVALID, "\"%s\" is %s in one and %s in the other. Convert one of them first.",
             a->name, mr_type_name (a->type), mr_type_name (b->type));
    return NULL;
  }

  g_autoptr (MrField) field = mr_field_copy (a, a->name);
  gboolean same_scale = a->scale == b->scale && a->type == b->type;
  field->type = MAX (a->type, b->type);
  field->length =
      same_scale && MIN (a->length, b->length) != MR_UNSET ? MAX (a->length, b->length) : MR_UNSET;
  if (field->type == MR_TYPE_DECIMAL)
    field->scale = scale_of (a) == scale_of (b) ? scale_of (a) : MR_UNSET;
  field->required = a->required && b->required;
  field->max_entries = MIN (a->max_entries, b->max_entries) ? MAX (a->max_entries, b->max_entries) : 0;
  if (a->members) {
    MrSchema *members = unite_members (a, b, error);

    if (!members)
      return NULL;
    mr_schema_unref (field->members);
    field->members = members;
  }
  return g_steal_pointer (&field);
}

static MrField *
optional_copy (const MrField *field)
{
  MrField *copy = mr_field_copy (field, field->name);

  copy->required = FALSE;
  return copy;
}

gboolean
mr_alignment_add (MrAlignment *alignment, MrStep *inlet, int skipped, GError **error)
{
  const MrSchema *old = alignment->schema, *added = mr_step_input (inlet);
  g_autoptr (MrSchema) schema = mr_schema_new ();
  g_autofree gboolean *matched = g_new0 (gboolean, added->count);
  Input input = { inlet, g_array_new (FALSE, FALSE, sizeof (int)) };
  gboolean first = alignment->inputs->len == 0;

  g_array_append_val (alignment->inputs, input);
  for (guint column = 0; column < old->count; column++) {
    const MrField *field = old->fields[column];
    int source = mr_schema_find (added, field->name);

    source = source < 0 || source == skipped || matched[source] ? MR_UNSET : source;
    g_array_append_val (input.sources, source);
    if (source != MR_UNSET)
      matched[source] = TRUE;

    MrField *united = source == MR_UNSET ? optional_copy (field)
                                         : unite_fields (field, added->fields[source], FALSE, error);
    if (!united) {
      g_prefix_error (error, "%s and %s differ: ", mr_step_from (input_at (alignment, 0)->inlet),
                      mr_step_from (inlet));
      return FALSE;
    }
    mr_schema_add (schema, united);
  }
  for (int source = 0; source < (int) added->count; source++) {
    if (source == skipped || matched[source])
      continue;
    g_array_append_val (input.sources, source);
    mr_schema_add (schema, (first ? mr_field_ref : optional_copy) (added->fields[source]));
  }
  mr_schema_unref (alignment->schema);
  alignment->schema = g_steal_pointer (&schema);
  return TRUE;
}

const MrSchema *
mr_alignment_schema (const MrAlignment *alignment)
{
  return alignment->schema;
}

static gboolean
has_column (const MrAlignment *alignment, guint input, guint column)
{
  return source_of (input_at (alignment, input), column) != MR_UNSET;
}

gboolean
mr_alignment_require (const MrAlignment *alignment, guint input, guint column, const char *advice,
                      GError **error)
{
  guint owner = 0;

  if (has_column (alignment, input, column))
    return TRUE;
  while (!has_column (alignment, owner, column))
    owner++;
  return mr_fail (error, MR_ERROR_INVALID, "%s has a column \"%s\", and %s has not. %s",
                  mr_step_from (input_at (alignment, owner)->inlet), alignment->schema->fields[column]->name,
                  mr_step_from (input_at (alignment, input)->inlet), advice);
}

void
mr_alignment_need (const MrAlignment *alignment, const gboolean *needed)
{
  for (guint i = 0; i < alignment->inputs->len; i++)
    for (guint column = 0; column < alignment->schema->count; column++)
      if (needed[column] && has_column (alignment, i, column))
        mr_step_need (input_at (alignment, i)->inlet, (guint) source_of (input_at (alignment, i), column));
}

const MrColumn *
mr_alignment_columns (const MrAlignment *alignment, guint input, const MrBatch *batch, MrArena *arena)
{
  MrColumn *columns = mr_arena_array (arena, MrColumn, alignment->schema->count);

  for (guint i = 0; i < alignment->schema->count; i++) {
    const MrField *field = alignment->schema->fields[i];
    int source = source_of (input_at (alignment, input), i);

    columns[i] =
        source == MR_UNSET ? mr_column_new_null (field, batch->length, arena) : batch->columns[source];
    /* Whole numbers are narrow decimals already. */
    if (columns[i].type != field->type)
      columns[i] =
          (MrColumn){ field->type, columns[i].length, .nulls = columns[i].nulls, .data = columns[i].data };
  }
  return columns;
}
