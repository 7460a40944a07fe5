/* Each table lists elements by their paths, and after each its attributes and namespaces. The elements marked
 * "main" lead down to the loop; in GROUP each of those is a group. */
#include "jobs/talend/xml-tree.h"

#include "engine/data/text.h"

typedef struct Element Element;
struct Element {
  const char *path;
  MrNode *node;
  Element *parent;
  gint64 *orders; /* of its children so far */
  guint n_children, n_namespaces;
};

typedef struct {
  MrTalendStep *step;
  const MrTalendTreeStyle *style;
  Element *last, *main;
  guint n_rows;
} Builder;

typedef struct {
  MrTalendTable table;
  guint row;
} Row;

static const char *
cell (Row row, const char *name)
{
  return mr_talend_cell (row.table, row.row, name);
}

static void
move_last_child (MrNode *parent, guint place)
{
  g_ptr_array_insert (parent->children, (int) place,
                      g_ptr_array_steal_index (parent->children, parent->children->len - 1));
}

/* Studio pastes a fixed value into a string literal. */
static const char *
fixed_value (const Builder *builder, Row row)
{
  return *cell (row, "VALUE") ? mr_talend_template (
             builder->step, mr_talend_printf (builder->step, "\"%s\"", cell (row, "VALUE")))
                              : NULL;
}

/* Namespaces come before the other attributes. */
static void
add_attribute (const Builder *builder, Row row, gboolean is_namespace)
{
  const MrTalendColumn *column = mr_talend_column (builder->style->schema, cell (row, "COLUMN"));
  const char *name = cell (row, "PATH"), *text = column ? NULL : fixed_value (builder, row);

  if (!column && !text && (is_namespace || !builder->style->keeps_bare_attributes))
    return;
  if (is_namespace)
    name = *name ? mr_talend_printf (builder->step, "xmlns:%s", name) : "xmlns";

  MrNode *node = mr_node_add (builder->last->node, "attribute");
  mr_talend_set (node, "name", name, column ? column->name : NULL);
  mr_talend_set (node, "column", column ? column->name : NULL, NULL);
  mr_talend_set (node, "text", text, NULL);
  if (is_namespace)
    move_last_child (builder->last->node, builder->last->n_namespaces++);
}

static void
set_value (const Builder *builder, Row row, MrNode *node)
{
  const char *name = strrchr (cell (row, "PATH"), '/') + 1;
  const MrTalendColumn *column = mr_talend_column (builder->style->schema, cell (row, "COLUMN"));
  const char *text = column ? NULL : fixed_value (builder, row);

  mr_talend_set (node, "name", name, column ? column->name : NULL);
  mr_talend_set (node, "column", column ? column->name : NULL, NULL);
  mr_talend_set (node, "text", text, NULL);
  if (column ? builder->style->embeds_documents && mr_talend_is (column, "Document")
             : text && *text == '<' && g_str_has_suffix (text, ">"))
    mr_talend_set (node, "markup", "true", NULL);
}

static void
mark_type (const Builder *builder, MrNode *node)
{
  const MrTalendColumn *column =
      mr_talend_column (builder->style->schema, mr_talend_attribute (node, "column"));
  const char *type = !column                            ? NULL
                     : mr_talend_is (column, "Boolean") ? "boolean"
                     : mr_talend_mentions ("Byte Short Integer Long Float Double BigDecimal", column->type)
                         ? "number"
                         : NULL;

  MR_EACH_CHILD (attribute, node, "attribute")
    type = g_str_equal (mr_talend_attribute (attribute, "name"), "type") ? NULL : type;
  for (guint i = 0; i < node->children->len; i++)
    if (g_str_equal (((const MrNode *) node->children->pdata[i])->name, "element"))
      mark_type (builder, node->children->pdata[i]);
  if (type) {
    MrNode *attribute = mr_node_add (node, "attribute");

    mr_talend_set (attribute, "name", "type", NULL);
    mr_talend_set (attribute, "text", type, NULL);
  }
}

/* One that repeats is listed after its siblings, and its ORDER says where among them it stands. */
static void
place_element (Element *parent, gint64 order, gboolean is_listed_late, MrArena *arena)
{
  guint before = 0;

  while (before < parent->n_children && (!is_listed_late || parent->orders[before] < order))
    before++;
  move_last_child (parent->node, parent->node->children->len - 1 - parent->n_children + before);
  mr_arena_append (arena, parent->orders, parent->n_children, order);
}

static gboolean
add_element (Builder *builder, Row row, MrNode *holder, const char *repeat)
{
  MrArena *arena = builder->step->import->arena;
  const char *path = cell (row, "PATH"), *slash = strrchr (path, '/');
  gboolean is_main = g_str_equal (cell (row, "ATTRIBUTE"), "main");
  Element *parent = builder->last, *element = mr_arena_array (arena, Element, 1);

  while (slash && parent && !mr_text_equal (mr_text_of (parent->path), (MrText){ path, slash - path }))
    parent = parent->parent;
  if (!slash || (builder->last && !parent))
    return FALSE;
  *element = (Element){ path, mr_node_add (parent ? parent->node : holder, "element"), .parent = parent };
  set_value (builder, row, element->node);
  if (parent && is_main && builder->style->repeats)
    mr_talend_set (element->node, "repeat", repeat, NULL);
  if (parent)
    place_element (parent,
                   *cell (row, "ORDER") ? g_ascii_strtoll (cell (row, "ORDER"), NULL, 10) : builder->n_rows,
                   is_main && repeat, arena);
  builder->last = element;
  builder->main = is_main ? element : builder->main;
  return TRUE;
}

static gboolean
add_table (Builder *builder, const char *name, MrNode *holder, const char *repeat)
{
  MrTalendTable table = mr_talend_table (builder->step, name);

  builder->last = builder->main;
  for (Row row = { table, 0 }; row.row < table.count; row.row++) {
    const char *kind = cell (row, "ATTRIBUTE");
    gboolean is_namespace = g_str_equal (kind, "ns"),
             is_attribute = is_namespace || g_str_equal (kind, "attri");

    builder->n_rows++;
    if (is_attribute ? !builder->last : !add_element (builder, row, holder, repeat)) {
      mr_talend_problem (builder->step, "%s of the XML tree has no place in it", cell (row, "PATH"));
      return FALSE;
    }
    if (is_attribute)
      add_attribute (builder, row, is_namespace);
  }
  return TRUE;
}

void
mr_talend_add_tree (MrTalendStep *step, MrNode *node, const MrTalendTreeStyle *style)
{
  Builder builder = { .step = step, .style = style };

  if (mr_talend_table (step, "LOOP").count == 0)
    mr_talend_problem (step, "the XML tree has no loop element");
  else if (add_table (&builder, "ROOT", node, NULL) && add_table (&builder, "GROUP", node, "group")
           && add_table (&builder, "LOOP", node, "row") && style->marks_types)
    mark_type (&builder, node);
}

const char *
mr_talend_fill_defaults (MrTalendStep *step, const MrTalendLink *input, const MrTalendSchema *schema)
{
  const char **values = mr_talend_by_name (step, mr_talend_row_of (input), input->schema);

  for (guint i = 0; i < input->schema->count; i++) {
    const MrTalendColumn *column = mr_talend_column (schema, input->schema->columns[i].name);

    if (column && column->nullable && column->fallback)
      values[i] = mr_talend_printf (step, "%s == null ? %s : %s", values[i], column->fallback, values[i]);
  }
  return mr_talend_reshape (step, "defaults", input->from, mr_talend_row_of (input), input->schema, values);
}

const char *
mr_talend_spell_values (MrTalendStep *step, const char *from, const MrTalendSchema *given,
                        const MrTalendSchema *own)
{
  MrNode *format = NULL;

  for (guint c = 0; c < given->count; c++) {
    const MrTalendColumn *column = &given->columns[c];
    const MrTalendColumn *twin = mr_talend_column (own, column->name);
    const char *pattern = twin ? mr_talend_pattern (step, twin) : NULL;

    if (!mr_talend_is (column, "Date") && !mr_talend_is (column, "byte[]"))
      continue;
    format = format ? format : mr_talend_add_helper (step, "format", "format", from);

    MrNode *node = mr_node_add (format, "column");
    mr_talend_set (node, "name", column->name, NULL);
    if (mr_talend_is (column, "Date"))
      mr_talend_set (node, "pattern", pattern ? pattern : MR_TALEND_PLAIN_DATE, NULL);
    else
      mr_talend_set (node, "bytes", "text", NULL);
  }
  return format ? mr_node_get (format, "id") : from;
}
