#include "formats/arrow/layout.h"

#include <string.h>

enum { MOST_DIGITS = 38, UNDECLARED_SCALE = 18 };

static const struct {
  const char *format;
  guint width;
} types[] = {
  [MR_TYPE_STRING] = { "u", 4 },
  [MR_TYPE_BOOLEAN] = { "b", 0 },
  [MR_TYPE_BYTE] = { "c", 1 },
  [MR_TYPE_SHORT] = { "s", 2 },
  [MR_TYPE_INT] = { "i", 4 },
  [MR_TYPE_LONG] = { "l", 8 },
  [MR_TYPE_FLOAT] = { "f", 4 },
  [MR_TYPE_DOUBLE] = { "g", 8 },
  [MR_TYPE_DECIMAL] = { "d", 16 },
  [MR_TYPE_DATE] = { "tdD", 4 },
  [MR_TYPE_TIMESTAMP] = { "tsu:UTC", 8 },
  [MR_TYPE_BYTES] = { "z", 4 },
  [MR_TYPE_STRUCT] = { "+s", 0 },
  [MR_TYPE_LIST] = { "+l", 4 },
};

static void
add_fields (GArray *fields, const MrParquetNode *node, guint parent)
{
  guint number = fields->len;
  MrArrowField field = { .node = node,
                         .format = node->type == MR_TYPE_DECIMAL
                                       ? g_strdup_printf ("d:%d,%d", node->precision, node->scale)
                                       : g_strdup (types[node->type].format),
                         .parent = parent,
                         .width = types[node->type].width };

  g_array_append_val (fields, field);
  for (guint i = 0; i < node->children->len; i++)
    add_fields (fields, node->children->pdata[i], number);
  g_array_index (fields, MrArrowField, number).end = fields->len;
}

MrArrowLayout *
mr_arrow_layout_new (const MrSchema *rows, GError **error)
{
  MrParquetSchema *tree = mr_parquet_schema_new (rows, MOST_DIGITS, error);

  if (!tree)
    return NULL;
  for (guint i = 0; i < tree->leaves->len; i++)
    if (((const MrParquetNode *) tree->leaves->pdata[i])->measured)
      mr_parquet_schema_settle (tree, i, 0, UNDECLARED_SCALE);

  GArray *fields = g_array_new (FALSE, FALSE, sizeof (MrArrowField));
  MrArrowLayout *layout = g_new (MrArrowLayout, 1);
  add_fields (fields, tree->root, 0);
  *layout = (MrArrowLayout){ .count = fields->len, .tree = tree, .refs = 1 };
  layout->fields = (void *) g_array_free (fields, FALSE);
  return layout;
}

MrArrowLayout *
mr_arrow_layout_ref (const MrArrowLayout *layout)
{
  MrArrowLayout *shared = (MrArrowLayout *) layout;

  shared->refs++;
  return shared;
}

void
mr_arrow_layout_unref (MrArrowLayout *layout)
{
  if (--layout->refs)
    return;
  for (guint i = 0; i < layout->count; i++)
    g_free (layout->fields[i].format);
  g_free (layout->fields);
  mr_parquet_schema_free (layout->tree);
  g_free (layout);
}

gboolean
mr_arrow_layout_equal (const MrArrowLayout *a, const MrArrowLayout *b)
{
  gboolean equal = a->count == b->count;

  for (guint i = 0; equal && i < a->count; i++)
    equal = a->fields[i].end == b->fields[i].end && strcmp (a->fields[i].format, b->fields[i].format) == 0
            && strcmp (a->fields[i].node->name, b->fields[i].node->name) == 0;
  return equal;
}

static void
release_schema (struct ArrowSchema *schema)
{
  for (gint64 i = 0; i < schema->n_children; i++) {
    mr_arrow_release (schema->children[i]);
    g_free (schema->children[i]);
  }
  g_free (schema->children);
  g_free ((char *) schema->format);
  g_free ((char *) schema->name);
  schema->release = NULL;
}

static void
export_field (const MrArrowLayout *layout, guint number, struct ArrowSchema *schema)
{
  const MrArrowField *field = &layout->fields[number];

  *schema = (struct ArrowSchema){ .format = g_strdup (field->format),
                                  .name = g_utf8_make_valid (number ? field->node->name : "", -1),
                                  .flags = number ? ARROW_FLAG_NULLABLE : 0,
                                  .children = g_new (struct ArrowSchema *, field->node->children->len),
                                  .release = release_schema };
  MR_EACH_ARROW_CHILD (child, layout, number) {
    schema->children[schema->n_children] = g_new (struct ArrowSchema, 1);
    export_field (layout, child, schema->children[schema->n_children++]);
  }
}

void
mr_arrow_layout_export (const MrArrowLayout *layout, struct ArrowSchema *schema)
{
  export_field (layout, 0, schema);
}
