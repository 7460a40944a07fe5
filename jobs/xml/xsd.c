#include "jobs/xml/xsd.h"

#include "engine/run/run.h"
#include "jobs/xml/xml.h"

typedef struct {
  MrNode *root;
  GHashTable *element_types; /* names, by table: tables are shared, and an element may hold its own kind */
  GHashTable *value_types;   /* the names of those that have been defined */
} Writer;

/* The parameters of an element, with the first of each name. */
typedef struct {
  GPtrArray *attributes, *elements;
  gboolean takes_text;
} Content;

static MrNode *
add (MrNode *parent, const char *name, const char *attribute, const char *value)
{
  MrNode *node = mr_node_add (parent, name);

  mr_node_set (node, attribute, value);
  return node;
}

static void
document (MrNode *node, const char *doc)
{
  mr_node_add (mr_node_add (node, "xs:annotation"), "xs:documentation")->text = g_strdup (doc);
}

/* Gives the restriction, for facets to be added to. */
static MrNode *
restrict_to (MrNode *simple_type, const char *base)
{
  return add (simple_type, "xs:restriction", "base", base);
}

/* Types of values */

/* The enumeration is what editors offer, and the pattern lets in the other cases of its letters. */
static void
add_choices (MrNode *members, const char *const *choices)
{
  MrNode *listed = restrict_to (mr_node_add (members, "xs:simpleType"), "xs:string");
  g_autoptr (GString) pattern = g_string_new (NULL);

  for (const char *const *choice = choices; *choice; choice++) {
    add (listed, "xs:enumeration", "value", *choice);
    g_string_append (pattern, choice == choices ? "" : "|");
    for (const char *c = *choice; *c; c++)
      if (g_ascii_isalpha (*c))
        g_string_append_printf (pattern, "[%c%c]", g_ascii_tolower (*c), g_ascii_toupper (*c));
      else
        g_string_append_printf (pattern, strchr (".\\?*+{}()[]|", *c) ? "\\%c" : "%c", *c);
  }
  add (restrict_to (mr_node_add (members, "xs:simpleType"), "xs:string"), "xs:pattern", "value",
       pattern->str);
}

static void
add_range (MrNode *members, gint64 least, gint64 most)
{
  MrNode *range = restrict_to (mr_node_add (members, "xs:simpleType"), "xs:long");
  g_autofree char *from = g_strdup_printf ("%" G_GINT64_FORMAT, least),
                  *to = g_strdup_printf ("%" G_GINT64_FORMAT, most);

  add (range, "xs:minInclusive", "value", from);
  add (range, "xs:maxInclusive", "value", to);
}

/* A type is named for what it takes, so that parameters which take the same share it. */
static const char *
value_type (Writer *self, const MrParam *param)
{
  const char *const *choices = param->kind == MR_PARAM_BOOLEAN  ? MR_CHOICES ("true", "false")
                               : param->kind == MR_PARAM_CHOICE ? param->choices
                                                                : NULL;
  if (!choices && param->kind != MR_PARAM_INTEGER)
    return "xs:string";

  g_autofree char *list = choices ? g_strjoinv (".", (char **) choices) : NULL;
  g_autofree char *name =
      choices ? g_strcanon (g_strconcat ("one-of.", list, NULL), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".-",
                            '_')
              : g_strdup_printf ("from.%" G_GINT64_FORMAT ".to.%" G_GINT64_FORMAT, param->least, param->most);
  const char *known = g_hash_table_lookup (self->value_types, name);
  if (known)
    return known;

  MrNode *members =
      add (add (self->root, "xs:simpleType", "name", name), "xs:union", "memberTypes", "template");
  if (choices)
    add_choices (members, choices);
  else
    add_range (members, param->least, param->most);
  g_hash_table_add (self->value_types, name);
  return g_steal_pointer (&name);
}

static void
add_plain_type (Writer *self, const char *name, const char *pattern)
{
  add (restrict_to (add (self->root, "xs:simpleType", "name", name), "xs:string"), "xs:pattern", "value",
       pattern);
}

/* Types of elements */

static gboolean
has_name (gconstpointer param, gconstpointer name)
{
  return g_str_equal (((const MrParam *) param)->name, name);
}

static gboolean
gather (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  Content *content = data;
  GPtrArray *list = param->kind == MR_PARAM_ELEMENTS ? content->elements : content->attributes;

  if (!g_ptr_array_find_with_equal_func (list, param->name, has_name, NULL))
    g_ptr_array_add (list, (gpointer) param);
  if (list == content->elements && g_str_equal (param->name, "column"))
    gather (&mr_shared_schema_param, 0, early, content);
  content->takes_text |= mr_param_is_content (param);
  return TRUE;
}

static Content
content_of (const MrParam *table)
{
  Content content = { g_ptr_array_new (), g_ptr_array_new (), FALSE };

  mr_params_visit (table, gather, &content);
  return content;
}

static void
content_clear (Content *content)
{
  g_ptr_array_unref (content->attributes);
  g_ptr_array_unref (content->elements);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Content, content_clear)

static MrNode *
add_element (MrNode *parent, const char *name, const char *type, const char *doc)
{
  MrNode *element = add (parent, "xs:element", "name", name);

  mr_node_set (element, "type", type);
  document (element, doc);
  return element;
}

static MrNode *
add_attribute (MrNode *parent, const MrParam *param, const char *type, gboolean required)
{
  MrNode *attribute = add (parent, "xs:attribute", "name", param->name);

  mr_node_set (attribute, "type", type);
  if (required)
    mr_node_set (attribute, "use", "required");
  document (attribute, param->doc);
  return attribute;
}

/* The reader passes over those. */
static void
allow_other_namespaces (MrNode *parent)
{
  mr_node_set (add (parent, "xs:anyAttribute", "namespace", "##other"), "processContents", "skip");
}

/* Any number of its elements, in any order. */
static MrNode *
add_mixture (MrNode *type)
{
  MrNode *choice = add (type, "xs:choice", "minOccurs", "0");

  mr_node_set (choice, "maxOccurs", "unbounded");
  return choice;
}

static const char *element_type (Writer *self, const MrParam *table, const char *name);

static void
add_children (Writer *self, MrNode *type, const Content *content)
{
  MrNode *mixture = add_mixture (type);

  if (content->takes_text)
    mr_node_set (type, "mixed", "true");
  for (guint i = 0; i < content->elements->len; i++) {
    const MrParam *param = content->elements->pdata[i];
    g_autofree char *name = g_strconcat (mr_node_get (type, "name"), ".", param->name, NULL);

    add_element (mixture, param->name, element_type (self, param->table, name), param->doc);
    /* Columns may come from a shared schema instead. */
    if (param->required && !g_str_equal (param->name, "column"))
      mr_node_set (mixture, "minOccurs", "1");
  }
}

/* Gives the node that takes the attributes. An empty type would refuse even a line break. */
static MrNode *
add_type (Writer *self, const char *name, const Content *content)
{
  MrNode *type = add (self->root, "xs:complexType", "name", name);

  if (content->elements->len == 0)
    return add (mr_node_add (type, "xs:simpleContent"), "xs:extension", "base",
                content->takes_text ? "xs:string" : "blank");
  add_children (self, type, content);
  return type;
}

static void
add_attributes (Writer *self, MrNode *parent, const Content *content)
{
  for (guint i = 0; i < content->attributes->len; i++) {
    const MrParam *param = content->attributes->pdata[i];

    add_attribute (parent, param, value_type (self, param), param->required && !mr_param_is_content (param));
  }
  allow_other_namespaces (parent);
}

/* The table's type, which gets `name` if it is new. */
static const char *
element_type (Writer *self, const MrParam *table, const char *name)
{
  if (!g_hash_table_contains (self->element_types, table)) {
    g_auto (Content) content = content_of (table);

    g_hash_table_insert (self->element_types, (gpointer) table, g_strdup (name));
    add_attributes (self, add_type (self, name, &content), &content);
  }
  return g_hash_table_lookup (self->element_types, table);
}

static void
add_step_type (Writer *self, const MrComponent *component)
{
  g_auto (Content) content = content_of (component->params);
  MrParam from = *mr_params_find (mr_step_params_table, "from", FALSE);

  for (const MrParam *param = mr_step_params_table; param->name; param++)
    if (!g_str_equal (param->name, from.name))
      gather (param, 0, TRUE, &content);
  if (component->inputs) {
    from.required = !component->inputs->optional;
    gather (&from, 0, TRUE, &content);
  }
  add_attributes (self, add_type (self, component->name, &content), &content);
}

/* The two kinds of file */

static void
add_job (Writer *self, const MrComponent *job, const MrComponent *const *components)
{
  MrNode *unique =
      add (add_element (self->root, job->name, job->name, job->summary), "xs:unique", "name", "id");
  MrNode *type = add (self->root, "xs:complexType", "name", job->name), *mixture = add_mixture (type);
  g_auto (Content) content = content_of (job->params);

  add (unique, "xs:selector", "xpath", "*");
  add (unique, "xs:field", "xpath", "@id");
  add_attributes (self, type, &content);
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    if (other != job)
      add_element (mixture, other->name, element_type (self, other->params, other->name), other->summary);
  for (; *components; components++) {
    add_element (mixture, (*components)->name, (*components)->name, (*components)->summary);
    add_step_type (self, *components);
  }
}

/* Its columns may have what those of any component have, and only the job that reads it gives them meaning.
 */
static void
add_shared_schema (Writer *self, const MrComponent *const *components)
{
  const char *name = mr_shared_schema_param.name;
  g_auto (Content) content = content_of (NULL);

  for (; *components; components++) {
    const MrParam *column = mr_params_find ((*components)->params, "column", TRUE);

    if (column)
      mr_params_visit (column->table, gather, &content);
  }
  add_element (self->root, name, name, mr_shared_schema_param.doc);

  MrNode *type = add (self->root, "xs:complexType", "name", name);
  add_element (add_mixture (type), "column", "schema.column", "A column.");
  allow_other_namespaces (type);

  MrNode *column = add_type (self, "schema.column", &content);
  for (guint i = 0; i < content.attributes->len; i++)
    add_attribute (column, content.attributes->pdata[i], "xs:string", FALSE);
  allow_other_namespaces (column);
}

char *
mr_xsd_write (const MrComponent *const *components)
{
  g_autoptr (MrNode) root = mr_node_new ("xs:schema");
  g_autoptr (GHashTable) element_types = g_hash_table_new_full (NULL, NULL, NULL, g_free),
                         value_types = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  Writer self = { root, element_types, value_types };

  mr_node_set (root, "xmlns:xs", "http://www.w3.org/2001/XMLSchema");
  add_plain_type (&self, "blank", "\\s*");
  add_plain_type (&self, "template", "[\\s\\S]*[$]\\{[\\s\\S]*");
  for (const MrComponent *other = mr_other_elements; other->name; other++)
    if (other->params == mr_job_params)
      add_job (&self, other, components);
  add_shared_schema (&self, components);
  return mr_xml_write (root);
}
