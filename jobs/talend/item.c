#include "jobs/talend/item.h"

#include "engine/data/schema.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_SEARCHED = 64 };

static const MrTalendSchema no_schema = { .name = "", .connector = "" };

MrNode *
mr_talend_child (const MrNode *element, const char *name)
{
  MR_EACH_CHILD (child, element, name)
    return (MrNode *) child;
  return NULL;
}

const char *
mr_talend_attribute (const MrNode *element, const char *name)
{
  const char *value = element ? mr_node_get (element, name) : NULL;

  return value ? value : "";
}

gboolean
mr_talend_has (const MrNode *element, const char *name)
{
  return strcmp (mr_talend_attribute (element, name), "true") == 0;
}

MrNode *
mr_talend_parameter (const MrNode *element, const char *name)
{
  MR_EACH_CHILD (child, element, "elementParameter")
    if (strcmp (mr_talend_attribute (child, "name"), name) == 0)
      return (MrNode *) child;
  return NULL;
}

MrNode *
mr_talend_add_node (MrNode *process, guint line, const char *kind, const char *id)
{
  MrNode *node = mr_node_add (process, "node");

  node->line = line;
  mr_node_set (node, "componentName", kind);
  mr_talend_add_parameter (node, "UNIQUE_NAME", id);
  return node;
}

void
mr_talend_add_connection (MrNode *process, const char *connector, MrLinkStyle style, const char *label,
                          const char *source, const char *target)
{
  MrNode *link = mr_node_add (process, "connection");
  g_autofree char *number = g_strdup_printf ("%d", style);

  mr_node_set (link, "connectorName", connector);
  mr_node_set (link, "lineStyle", number);
  mr_node_set (link, "label", label);
  mr_node_set (link, "source", source);
  mr_node_set (link, "target", target);
}

MrNode *
mr_talend_add_flow_column (MrNode *node, const char *name, const char *type)
{
  MrNode *metadata = mr_talend_child (node, "metadata");
  g_autofree char *type_id = g_strconcat ("id_", type, NULL);

  if (!metadata)
    mr_node_set (metadata = mr_node_add (node, "metadata"), "connector", "FLOW");

  MrNode *column = mr_node_add (metadata, "column");
  mr_node_set (column, "name", name);
  mr_node_set (column, "type", type_id);
  mr_node_set (column, "nullable", "true");
  return column;
}

void
mr_talend_add_parameter (MrNode *element, const char *name, const char *value)
{
  MrNode *parameter = mr_node_add (element, "elementParameter");

  mr_node_set (parameter, "name", name);
  mr_node_set (parameter, "value", value);
}

const char *
mr_talend_value (const MrNode *element, const char *name)
{
  return mr_talend_attribute (mr_talend_parameter (element, name), "value");
}

static gboolean
is_active (const MrNode *element)
{
  return strcmp (mr_talend_value (element, "ACTIVATE"), "false") != 0;
}

static int
read_count (const MrNode *element, const char *name)
{
  gint64 count;

  return g_ascii_string_to_signed (mr_talend_attribute (element, name), 10, 0, G_MAXINT32, &count, NULL)
             ? (int) count
             : MR_UNSET;
}

static const char *
read_code (const MrNode *element, const char *name, MrArena *arena)
{
  const char *code = g_strstrip (mr_arena_printf (arena, "%s", mr_talend_attribute (element, name)));

  return *code ? code : NULL;
}

void
mr_talend_index_column (MrTalendSchema *schema, guint place, MrArena *arena)
{
  char *name = (char *) schema->columns[place].name;

  if (!schema->places) {
    schema->places = g_hash_table_new (g_str_hash, g_str_equal);
    mr_arena_hold (arena, schema->places, (GDestroyNotify) g_hash_table_unref);
  }
  if (!g_hash_table_contains (schema->places, name))
    g_hash_table_insert (schema->places, name, GUINT_TO_POINTER (place + 1));
}

static MrTalendSchema *
read_schema (const MrNode *element, MrArena *arena)
{
  MrTalendSchema *schema = mr_arena_array (arena, MrTalendSchema, 1);

  *schema = (MrTalendSchema){ element, mr_talend_attribute (element, "name"),
                              mr_talend_attribute (element, "connector"),
                              mr_arena_array (arena, MrTalendColumn, element->children->len), .count = 0 };
  MR_EACH_CHILD (column, element, "column") {
    const char *type = mr_talend_attribute (column, "type");

    schema->columns[schema->count++] =
        (MrTalendColumn){ .element = column,
                          .name = mr_talend_attribute (column, "name"),
                          .type = g_str_has_prefix (type, "id_") ? type + strlen ("id_") : "String",
                          .nullable = mr_talend_has (column, "nullable"),
                          .key = mr_talend_has (column, "key"),
                          .length = read_count (column, "length"),
                          .precision = read_count (column, "precision"),
                          .pattern = read_code (column, "pattern", arena),
                          .fallback = read_code (column, "defaultValue", arena) };
  }
  if (schema->count > MOST_SEARCHED)
    for (guint i = 0; i < schema->count; i++)
      mr_talend_index_column (schema, i, arena);
  return schema;
}

static MrTalendStep *
step_new (const MrNode *element, MrTalendImport *import, MrArena *arena)
{
  MrTalendStep *step = g_new (MrTalendStep, 1);

  *step = (MrTalendStep){ .import = import,
                          .element = element,
                          .id = mr_talend_value (element, "UNIQUE_NAME"),
                          .kind = mr_talend_attribute (element, "componentName"),
                          .schemas = g_ptr_array_new (),
                          .inputs = g_ptr_array_new (),
                          .outputs = g_ptr_array_new (),
                          .read = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
  MR_EACH_CHILD (metadata, element, "metadata")
    g_ptr_array_add (step->schemas, read_schema (metadata, arena));
  return step;
}

static void
step_free (gpointer data)
{
  MrTalendStep *step = data;

  g_ptr_array_unref (step->schemas);
  g_ptr_array_unref (step->inputs);
  g_ptr_array_unref (step->outputs);
  g_hash_table_unref (step->read);
  g_free (step);
}

MrTalendStep *
mr_talend_find_step (const MrTalendItem *item, const char *id)
{
  for (guint i = 0; i < item->steps->len; i++)
    if (strcmp (((MrTalendStep *) item->steps->pdata[i])->id, id) == 0)
      return item->steps->pdata[i];
  return NULL;
}

/* `metaname` is stale in some files, so the connector counts for more. */
static const MrTalendSchema *
schema_of_link (const MrTalendStep *source, const MrNode *element, const char *output)
{
  const MrTalendSchema *best = &no_schema;
  int best_score = -1;

  for (guint i = 0; i < source->schemas->len; i++) {
    const MrTalendSchema *schema = source->schemas->pdata[i];
    int score = 4 * (strcmp (schema->connector, mr_talend_attribute (element, "connectorName")) == 0)
                + 2 * (strcmp (schema->name, mr_talend_attribute (element, "metaname")) == 0)
                + (strcmp (schema->name, output) == 0);

    if (score > best_score) {
      best = schema;
      best_score = score;
    }
  }
  return best;
}

/* Rows pass through a step that is switched off between two active links. Gives the link by which they left
 * an active step, or NULL. */
static const MrNode *
find_origin (const MrNode *link, GHashTable *steps, GHashTable *feeders)
{
  for (guint hops = 0; link && hops <= g_hash_table_size (feeders); hops++) {
    const char *source = mr_talend_attribute (link, "source");

    if (g_hash_table_contains (steps, source))
      return link;
    link = g_hash_table_lookup (feeders, source);
  }
  return NULL;
}

static void
add_link (MrTalendItem *item, const MrNode *element, GHashTable *steps, GHashTable *feeders)
{
  MrTalendLink link = { .element = element,
                        .target = g_hash_table_lookup (steps, mr_talend_attribute (element, "target")),
                        .style = MAX (read_count (element, "lineStyle"), 0),
                        .name = mr_talend_attribute (element, "label"),
                        .merge_order = read_count (element, "mergeOrder") };
  const MrNode *origin = mr_talend_carries_rows (&link) ? find_origin (element, steps, feeders) : element;

  link.source = g_hash_table_lookup (steps, mr_talend_attribute (origin, "source"));
  if (!origin || !link.source || !link.target)
    return;
  link.connector = mr_talend_attribute (origin, "connectorName");
  link.output = mr_talend_attribute (origin, mr_node_get (origin, "output") ? "output" : "label");
  link.schema = schema_of_link (link.source, origin, link.output);

  MrTalendLink *kept = g_memdup2 (&link, sizeof link);
  g_ptr_array_add (item->links, kept);
  g_ptr_array_add (link.source->outputs, kept);
  g_ptr_array_add (link.target->inputs, kept);
}

MrTalendItem *
mr_talend_item_new (const MrNode *process, MrTalendImport *import)
{
  g_autoptr (GHashTable) steps = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) feeders = g_hash_table_new (g_str_hash, g_str_equal);
  const MrNode *settings = mr_talend_child (process, "parameters");
  MrTalendItem *item = g_new (MrTalendItem, 1);

  *item = (MrTalendItem){ .arena = mr_arena_new (),
                          .process = process,
                          .steps = g_ptr_array_new_with_free_func (step_free),
                          .links = g_ptr_array_new_with_free_func (g_free) };
  item->settings = step_new (settings ? settings : process, import, item->arena);
  MR_EACH_CHILD (element, process, "node")
    if (is_active (element)) {
      MrTalendStep *step = step_new (element, import, item->arena);

      g_ptr_array_add (item->steps, step);
      g_hash_table_insert (steps, (char *) step->id, step);
    }
  MR_EACH_CHILD (element, process, "connection")
    if (is_active (element) && read_count (element, "lineStyle") <= MR_LINK_MAIN)
      g_hash_table_insert (feeders, (char *) mr_talend_attribute (element, "target"), (gpointer) element);
  MR_EACH_CHILD (element, process, "connection")
    if (is_active (element))
      add_link (item, element, steps, feeders);
  return item;
}

void
mr_talend_item_free (MrTalendItem *item)
{
  step_free (item->settings);
  g_ptr_array_unref (item->steps);
  g_ptr_array_unref (item->links);
  mr_arena_free (item->arena);
  g_free (item);
}
