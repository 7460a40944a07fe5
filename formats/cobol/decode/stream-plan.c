/* Works out the parts and the columns of a stream, before any record is read. */
#include "engine/data/error.h"
#include "formats/cobol/decode/stream-private.h"

/* The most values that turning a table into rows may make of one record. */
enum { MOST_UNROLLED = 20000000 };

typedef struct {
  const MrRules *rules;
  const MrFamilies *families;
  const MrStreamOptions *options;
  const MrStream *stream;
} Planner;

static void
part_free (gpointer data)
{
  Part *part = data;

  g_clear_pointer (&part->decoder, mr_decoder_free);
  mr_schema_unref (part->schema);
  g_ptr_array_unref (part->children);
  g_free (part->all);
  g_free (part);
}

static void
add_fields (MrSchema *to, const MrSchema *from)
{
  for (guint i = 0; i < from->count; i++)
    mr_schema_add (to, mr_field_ref (from->fields[i]));
}

static void
add_extra_fields (const Planner *planner, MrSchema *schema)
{
  for (guint i = 0; i < planner->stream->extras->len; i++) {
    MrExtra extra = g_array_index (planner->stream->extras, MrExtra, i);
    mr_schema_add (schema, mr_extra_field (extra, planner->options->extras[extra]));
  }
}

/* The first `n_added` fields were named by the job, which must choose names that are free. */
static gboolean
check_names (const MrSchema *schema, guint n_added, GError **error)
{
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  mr_list_members (schema, members);
  for (guint i = 0; i < n_added; i++)
    for (guint j = i + 1; j < members->len; j++)
      if (mr_name_equal (schema->fields[i]->name, ((const MrField *) members->pdata[j])->name))
        return mr_fail (error, MR_ERROR_INVALID,
                        "two columns would be named %s; give the added one another name",
                        schema->fields[i]->name);
  return TRUE;
}

static MrField *
struct_of (const Planner *planner, const Part *part)
{
  g_autofree char *name = mr_column_name (part->type->name, planner->options->shape.names);
  MrField *field = mr_field_new (name, MR_TYPE_STRUCT);

  add_fields (field->members, part->schema);
  return field;
}

static gboolean
is_named (gconstpointer field, gconstpointer name)
{
  return mr_name_equal (((const MrField *) field)->name, name);
}

void
mr_stream_add_list (MrSchema *parent, MrField *entry)
{
  g_autoptr (GString) name = g_string_new (entry->name);
  g_autoptr (GPtrArray) members = g_ptr_array_new ();

  mr_list_members (parent, members);
  while (g_ptr_array_find_with_equal_func (members, name->str, is_named, NULL))
    g_string_append (name, "_2");
  mr_schema_add (mr_schema_add (parent, mr_field_new (name->str, MR_TYPE_LIST))->members, entry);
}

static Part *
add_part (const Planner *planner, GPtrArray *parts, const MrItem *type, gboolean nested, GError **error)
{
  g_autoptr (GPtrArray) members = mr_families_members (planner->families);
  Part *part = g_new (Part, 1);

  *part = (Part){ type,
                  mr_decoder_new (planner->rules, type, &planner->options->shape,
                                  planner->options->any_surplus, error),
                  mr_schema_new (), .children = g_ptr_array_new_with_free_func (part_free) };
  g_ptr_array_add (parts, part);
  if (!part->decoder)
    return NULL;
  if (nested)
    add_extra_fields (planner, part->schema);
  part->n_extras = part->schema->count;
  add_fields (part->schema, mr_decoder_shape (part->decoder)->fields);
  part->all = g_new (gboolean, part->schema->count + 1);
  for (guint i = 0; i <= part->schema->count; i++)
    part->all[i] = TRUE;

  for (guint i = 0; i < members->len && !planner->options->table; i++) {
    if (mr_families_host (planner->families, members->pdata[i]) != type)
      continue;

    const Part *child = add_part (planner, part->children, members->pdata[i], TRUE, error);
    if (!child)
      return NULL;
    mr_stream_add_list (part->schema, struct_of (planner, child));
  }
  return check_names (part->schema, part->n_extras, error) ? part : NULL;
}

/* The outermost item around `type`, up to `top`, that has no parent or child further inside it. */
static const MrItem *
widest_part (const MrItem *type, const MrItem *top, const GPtrArray *members)
{
  const MrItem *part = type;

  for (const MrItem *item = type; item != top && item->parent; item = item->parent) {
    for (guint i = 0; i < members->len; i++)
      if (members->pdata[i] != item->parent && mr_is_within (members->pdata[i], item->parent))
        return part;
    if (!item->parent->parent || mr_area_of (item->parent))
      part = item->parent;
  }
  return part;
}

GPtrArray *
mr_stream_parts (const MrRules *rules, const MrFamilies *families, const MrItem *top)
{
  const GPtrArray *types = mr_rules_types (rules);
  gboolean nests = families && mr_families_have (families, TRUE);
  g_autoptr (GPtrArray) members = nests ? mr_families_members (families) : g_ptr_array_new ();
  GPtrArray *items = g_ptr_array_new ();
  const MrItem *last = NULL;

  for (guint i = 0; i < types->len; i++) {
    const MrItem *type = types->pdata[i];

    if ((top && !mr_is_within (type, top)) || mr_is_within (type, last))
      continue;
    last = widest_part (type, top, members);
    if (!nests || !mr_families_host (families, last))
      g_ptr_array_add (items, (gpointer) last);
  }
  return items;
}

static gboolean
add_parts (const Planner *planner, GPtrArray *parts, const MrItem *top, GError **error)
{
  g_autoptr (GPtrArray) items =
      mr_stream_parts (planner->rules, planner->options->table ? NULL : planner->families, top);

  for (guint i = 0; i < items->len; i++)
    if (!add_part (planner, parts, items->pdata[i], FALSE, error))
      return FALSE;
  return TRUE;
}

/* The most values in a row of a schema, but not many more than MOST_UNROLLED. */
static guint64
count_values (const MrSchema *schema)
{
  guint64 count = 0;

  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];
    count += field->members ? count_values (field->members) * MAX (field->max_entries, 1) : 1;
  }
  return MIN (count, MOST_UNROLLED + 1);
}

static guint64
unrolled_weight (const MrStream *stream)
{
  guint64 weight = count_values (stream->schema);

  for (const MrItem *table = stream->table; table; table = mr_table_of (table->parent))
    weight *= table->most_entries;
  return MAX (weight, 1);
}

static gboolean
plan_columns (const Planner *planner, MrStream *stream, GError **error)
{
  const MrStreamOptions *options = planner->options;

  add_extra_fields (planner, stream->schema);
  for (guint i = 0; i < stream->carries->len; i++)
    mr_schema_add (stream->schema, mr_field_ref (mr_carry_field (stream->carries->pdata[i])));
  if (stream->numbers_entries)
    mr_schema_add (stream->schema, mr_field_new (options->entry_column, MR_TYPE_LONG));
  stream->n_leading = stream->schema->count;

  for (guint i = 0; i < stream->parts->len; i++) {
    const Part *part = stream->parts->pdata[i];

    if (stream->parts->len > 1) {
      MrField *variant = mr_schema_add (stream->schema, struct_of (planner, part));
      variant->variant = variant->spliced = TRUE;
    } else if (!stream->table) {
      add_fields (stream->schema, part->schema);
    } else if ((stream->unroller =
                    mr_unroller_new (mr_decoder_shape (part->decoder), stream->table, error))) {
      add_fields (stream->schema, mr_unroller_schema (stream->unroller));
    } else {
      return FALSE;
    }
  }
  if (stream->table && unrolled_weight (stream) > MOST_UNROLLED)
    return mr_fail (error, MR_ERROR_INVALID, "with %s as rows, one record could give more than %d values",
                    stream->table->name, MOST_UNROLLED);
  return check_names (stream->schema, stream->n_leading, error);
}

MrStream *
mr_stream_new (const MrRules *rules, const MrFamilies *families, const MrStreamOptions *options,
               GError **error)
{
  MrStream *stream = g_new (MrStream, 1);
  Planner planner = { rules, families, options, stream };

  *stream = (MrStream){ options->type,
                        options->rule,
                        options->table,
                        .parts = g_ptr_array_new_with_free_func (part_free),
                        .schema = mr_schema_new (),
                        .extras = g_array_new (FALSE, FALSE, sizeof (MrExtra)),
                        .carries = g_ptr_array_new (),
                        .numbers_entries = options->table && options->entry_column };
  if (options->carries)
    g_ptr_array_extend (stream->carries, (GPtrArray *) options->carries, NULL, NULL);
  for (MrExtra extra = 0; extra < MR_N_EXTRAS; extra++)
    if (options->extras[extra])
      g_array_append_val (stream->extras, extra);
  if (!stream->type && stream->table)
    stream->type = mr_record_of (stream->table);
  if (add_parts (&planner, stream->parts, stream->type, error) && plan_columns (&planner, stream, error))
    return stream;
  mr_stream_free (stream);
  return NULL;
}

void
mr_stream_free (MrStream *stream)
{
  g_clear_pointer (&stream->unroller, mr_unroller_free);
  g_ptr_array_unref (stream->parts);
  mr_schema_unref (stream->schema);
  g_array_unref (stream->extras);
  g_ptr_array_unref (stream->carries);
  g_free (stream);
}

const MrSchema *
mr_stream_schema (const MrStream *stream)
{
  return stream->schema;
}

static guint64
heaviest (const GPtrArray *parts, MrEnding ending)
{
  guint64 weight = 1;

  for (guint i = 0; i < parts->len; i++) {
    const Part *part = parts->pdata[i];
    guint64 own = mr_decoder_weight (part->decoder, ending), nested = heaviest (part->children, ending);

    weight = MAX (weight, MAX (own, nested));
  }
  return weight;
}

guint64
mr_stream_weight (const MrStream *stream, MrEnding ending)
{
  return stream->unroller ? unrolled_weight (stream) : heaviest (stream->parts, ending);
}
