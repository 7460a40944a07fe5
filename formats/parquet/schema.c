#include "formats/parquet/schema.h"

#include "engine/data/error.h"

#include <math.h>

enum {
  INT32_DIGITS = 9,
  INT64_DIGITS = 18,
  USUAL_DIGITS = 38,       /* the most that every reader takes */
  LARGEST_SAFE_SCALE = 18, /* leaves room in those for any amount */
  DEEPEST_LEVEL = G_MAXUINT8,
};

static void
node_free (gpointer data)
{
  MrParquetNode *node = data;

  g_free (node->name);
  g_array_unref (node->sources);
  g_ptr_array_unref (node->children);
  g_array_unref (node->splices);
  g_free (node);
}

/* Building the tree */

/* The members of one struct, while they are gathered. */
typedef struct {
  MrParquetNode *node;
  GHashTable *by_name;
} Scope;

/* A struct whose members belong to the scope. */
typedef struct {
  guint number;
  const char *variant; /* the name of the outermost spliced variant that it is or is in, or NULL */
} Holder;

static void add_members (Scope *scope, const MrSchema *members, Holder holder);

static MrParquetNode *
node_new (const MrParquetNode *parent, const MrField *field)
{
  gboolean is_entry = parent && parent->type == MR_TYPE_LIST;
  MrParquetNode node = { .type = field->type,
                         .parent = parent,
                         .sources = g_array_new (FALSE, FALSE, sizeof (MrParquetSource)),
                         .defined = parent ? parent->defined + 1 + is_entry : 0,
                         .repeated = parent ? parent->repeated + is_entry : 0,
                         .children = g_ptr_array_new_with_free_func (node_free),
                         .splices = g_array_new (FALSE, FALSE, sizeof (MrParquetSource)),
                         .precision = field->length,
                         .scale = field->scale };
  MrParquetNode *made = g_memdup2 (&node, sizeof node);

  if (field->type == MR_TYPE_LIST) {
    MrParquetNode *entry = node_new (made, field->members->fields[0]);

    if (entry) {
      entry->name = g_strdup ("element");
      g_ptr_array_add (made->children, entry);
    }
  } else if (field->type == MR_TYPE_STRUCT) {
    g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);

    add_members (&(Scope){ made, by_name }, field->members, (Holder){ 0 });
  }
  if (field->members && made->children->len == 0)
    g_clear_pointer (&made, node_free);
  return made;
}

static void
widen_decimal (MrParquetNode *leaf, const MrField *field)
{
  gboolean has_scale = leaf->scale != MR_UNSET && field->scale != MR_UNSET;
  gboolean has_length = has_scale && leaf->precision != MR_UNSET && field->length != MR_UNSET;
  gint32 whole_digits = MAX (leaf->precision - leaf->scale, field->length - field->scale);

  leaf->scale = has_scale ? MAX (leaf->scale, field->scale) : MR_UNSET;
  leaf->precision = has_length ? whole_digits + leaf->scale : MR_UNSET;
}

/* Of two columns that cannot be one, the later gets its variant's name before its own, or else a number. */
static char *
free_name (const Scope *scope, const char *name, const char *variant)
{
  gboolean qualify = variant && g_hash_table_contains (scope->by_name, name);
  g_autofree char *stem = qualify ? g_strconcat (variant, "_", name, NULL) : g_strdup (name);
  char *tried = g_strdup (stem);

  for (guint number = 2; g_hash_table_contains (scope->by_name, tried); number++) {
    g_free (tried);
    tried = g_strdup_printf ("%s_%u", stem, number);
  }
  return tried;
}

static void
add_member (Scope *scope, const MrField *field, MrParquetSource source, const char *variant)
{
  MrParquetNode *node = g_hash_table_lookup (scope->by_name, field->name);

  if (node && node->alternative && variant && node->type == field->type && !field->members) {
    if (field->type == MR_TYPE_DECIMAL)
      widen_decimal (node, field);
  } else if ((node = node_new (scope->node, field))) {
    node->name = free_name (scope, field->name, variant);
    node->alternative = variant != NULL;
    g_ptr_array_add (scope->node->children, node);
    g_hash_table_insert (scope->by_name, node->name, node);
  }
  if (node)
    g_array_append_val (node->sources, source);
}

static void
add_members (Scope *scope, const MrSchema *members, Holder holder)
{
  for (guint i = 0; i < members->count; i++) {
    const MrField *field = members->fields[i];
    MrParquetSource source = { holder.number, i };

    if (!field->spliced) {
      add_member (scope, field, source, holder.variant);
      continue;
    }
    g_array_append_val (scope->node->splices, source);
    add_members (scope, field->members,
                 (Holder){ scope->node->splices->len,
                           !holder.variant && field->variant ? field->name : holder.variant });
  }
}

/* Typing the leaves */

static void
store_as (MrParquetNode *leaf, MrParquetType physical, guint width)
{
  leaf->physical = physical;
  leaf->width = width;
}

static void
store_as_string (MrParquetNode *leaf)
{
  leaf->type = MR_TYPE_STRING;
  store_as (leaf, MR_PARQUET_BYTE_ARRAY, 0);
}

static void
store_decimal (MrParquetNode *leaf, gint32 most_digits)
{
  leaf->is_spelled_decimal = leaf->precision > most_digits;
  if (leaf->is_spelled_decimal)
    store_as_string (leaf);
  else if (leaf->precision <= INT32_DIGITS)
    store_as (leaf, MR_PARQUET_INT32, sizeof (gint32));
  else if (leaf->precision <= INT64_DIGITS)
    store_as (leaf, MR_PARQUET_INT64, sizeof (gint64));
  else
    store_as (leaf, MR_PARQUET_FIXED, (guint) ceil ((leaf->precision * log2 (10) + 1) / 8));
}

static void
type_decimal (MrParquetNode *leaf, gint32 most_digits)
{
  leaf->measured =
      leaf->scale == MR_UNSET || (leaf->precision == MR_UNSET && leaf->scale > LARGEST_SAFE_SCALE);
  if (leaf->measured)
    return;
  leaf->precision = leaf->precision == MR_UNSET ? USUAL_DIGITS : MAX (leaf->precision, leaf->scale);
  store_decimal (leaf, most_digits);
}

static void
type_leaf (MrParquetNode *leaf, gint32 most_digits)
{
  switch (leaf->type) {
  case MR_TYPE_BOOLEAN:
    store_as (leaf, MR_PARQUET_BOOLEAN, sizeof (guint8));
    break;
  case MR_TYPE_BYTE:
  case MR_TYPE_SHORT:
  case MR_TYPE_INT:
  case MR_TYPE_DATE:
    store_as (leaf, MR_PARQUET_INT32, sizeof (gint32));
    break;
  case MR_TYPE_LONG:
  case MR_TYPE_TIMESTAMP:
    store_as (leaf, MR_PARQUET_INT64, sizeof (gint64));
    break;
  case MR_TYPE_FLOAT:
    store_as (leaf, MR_PARQUET_FLOAT, sizeof (float));
    break;
  case MR_TYPE_DOUBLE:
    store_as (leaf, MR_PARQUET_DOUBLE, sizeof (double));
    break;
  case MR_TYPE_DECIMAL:
    type_decimal (leaf, most_digits);
    break;
  case MR_TYPE_BYTES:
    store_as (leaf, MR_PARQUET_BYTE_ARRAY, 0);
    break;
  default:
    store_as_string (leaf);
  }
}

static gboolean
collect_leaves (MrParquetSchema *schema, MrParquetNode *node, GError **error)
{
  if (node->defined > DEEPEST_LEVEL)
    return mr_fail (error, MR_ERROR_INVALID, "%s lies more than %d levels deep, where a list counts twice",
                    mr_parquet_node_name (node), DEEPEST_LEVEL);
  for (guint i = 0; i < node->children->len; i++)
    if (!collect_leaves (schema, node->children->pdata[i], error))
      return FALSE;
  if (node->children->len == 0) {
    node->number = schema->leaves->len;
    type_leaf (node, schema->most_digits);
    g_ptr_array_add (schema->leaves, node);
  }
  return TRUE;
}

MrParquetSchema *
mr_parquet_schema_new (const MrSchema *rows, gint32 most_digits, GError **error)
{
  MrParquetNode *root = node_new (NULL, &(MrField){ .type = MR_TYPE_STRUCT, .members = (MrSchema *) rows });

  if (!root) {
    mr_fail (error, MR_ERROR_INVALID, "the rows have no columns, and Parquet and Arrow need one");
    return NULL;
  }
  root->name = g_strdup ("schema");

  g_autoptr (MrParquetSchema) schema = g_new (MrParquetSchema, 1);
  *schema = (MrParquetSchema){ root, g_ptr_array_new (), most_digits };
  return collect_leaves (schema, root, error) ? g_steal_pointer (&schema) : NULL;
}

void
mr_parquet_schema_free (MrParquetSchema *schema)
{
  node_free (schema->root);
  g_ptr_array_unref (schema->leaves);
  g_free (schema);
}

void
mr_parquet_schema_settle (MrParquetSchema *schema, guint leaf, gint32 whole_digits, gint32 scale)
{
  MrParquetNode *node = schema->leaves->pdata[leaf];

  node->scale = MAX (node->scale, scale);
  node->precision = MAX (whole_digits + node->scale, USUAL_DIGITS);
  store_decimal (node, schema->most_digits);
}

const char *
mr_parquet_node_name (const MrParquetNode *node)
{
  while (node->parent && node->parent->type == MR_TYPE_LIST)
    node = node->parent;
  return node->name;
}
