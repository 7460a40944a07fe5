#include "formats/xml/tree.h"

guint32
mr_xml_place (const MrXmlTree *tree, guint32 id)
{
  const MrXmlNode *node = &tree->nodes[id];
  const char *text = tree->source.data;

  if (node->kind >= MR_XML_ATTRIBUTE)
    return mr_xml_place (tree, node->parent);
  if (node->kind != MR_XML_ELEMENT)
    return node->source;

  /* No attribute's value holds a `<`. */
  const char *start = memrchr (text, node->source == node->source_end ? '&' : '<', node->source);
  return start ? (guint32) (start - text) : node->source;
}

const char *
mr_xml_name (const MrXmlNode *node, MrArena *arena)
{
  if (node->kind == MR_XML_NAMESPACE)
    return node->prefix ? node->prefix : "";
  if (node->prefix)
    return mr_arena_printf (arena, "%s:%s", node->prefix, node->local);
  return node->local ? node->local : "";
}

guint32
mr_xml_find_namespace (const MrXmlTree *tree, guint32 node, const char *prefix)
{
  const MrXmlNode *nodes = tree->nodes;

  for (; node; node = nodes[node].parent)
    for (guint32 id = node + 1; id < nodes[node].end && nodes[id].kind == MR_XML_NAMESPACE; id++)
      if (nodes[id].prefix == prefix)
        return id;
  return MR_XML_NONE;
}

gboolean
mr_xml_has_own_text (const MrXmlTree *tree, guint32 element)
{
  const MrXmlNode *nodes = tree->nodes;
  gsize size = mr_xml_value (tree, &nodes[element]).size;

  for (guint32 child = element + 1; child < nodes[element].end; child = nodes[child].end)
    if (nodes[child].kind == MR_XML_ELEMENT)
      size -= mr_xml_value (tree, &nodes[child]).size;
  return size > 0;
}

/* Markup */

void
mr_xml_append_escaped (GString *out, MrText text, gboolean quoted)
{
  for (const char *at = text.data; at < text.data + text.size; at++)
    if (*at == '&' || *at == '<' || *at == '>' || (*at == '"' && quoted))
      g_string_append (out, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&quot;");
    else if (*at == '\r' || (quoted && (*at == '\n' || *at == '\t')))
      g_string_append_printf (out, "&#%d;", *at);
    else
      g_string_append_c (out, *at);
}

static void
put_name (GString *out, const char *prefix, const char *local)
{
  if (prefix)
    g_string_append (out, prefix);
  if (prefix && local)
    g_string_append_c (out, ':');
  if (local)
    g_string_append (out, local);
}

static void
put_attribute (GString *out, const MrXmlTree *tree, const MrXmlNode *node)
{
  if (node->kind == MR_XML_NAMESPACE)
    put_name (out, "xmlns", node->prefix);
  else
    put_name (out, node->prefix, node->local);
  g_string_append (out, "=\"");
  mr_xml_append_escaped (out, mr_xml_value (tree, node), TRUE);
  g_string_append_c (out, '"');
}

static void
put_inherited_namespaces (GString *out, const MrXmlTree *tree, guint32 element)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);

  for (guint32 id = element; id < tree->nodes[element].end; id++) {
    const MrXmlNode *node = &tree->nodes[id];

    if (!node->uri || node->kind == MR_XML_NAMESPACE || !g_hash_table_add (seen, (char *) node->prefix))
      continue;

    guint32 declaration = mr_xml_find_namespace (tree, element, node->prefix);
    if (declaration < element)
      put_attribute (g_string_append_c (out, ' '), tree, &tree->nodes[declaration]);
  }
}

static void put_node (GString *out, const MrXmlTree *tree, guint32 id, gboolean outermost);

static void
put_element (GString *out, const MrXmlTree *tree, guint32 id, gboolean outermost)
{
  const MrXmlNode *nodes = tree->nodes, *node = &nodes[id];
  guint32 child = id + 1;

  put_name (g_string_append_c (out, '<'), node->prefix, node->local);
  if (outermost)
    put_inherited_namespaces (out, tree, id);
  for (; child < node->end && nodes[child].kind >= MR_XML_ATTRIBUTE; child++)
    put_attribute (g_string_append_c (out, ' '), tree, &nodes[child]);
  if (child == node->end) {
    g_string_append (out, "/>");
    return;
  }
  g_string_append_c (out, '>');
  for (; child < node->end; child = nodes[child].end)
    put_node (out, tree, child, FALSE);
  put_name (g_string_append (out, "</"), node->prefix, node->local);
  g_string_append_c (out, '>');
}

static void
put_node (GString *out, const MrXmlTree *tree, guint32 id, gboolean outermost)
{
  const MrXmlNode *node = &tree->nodes[id];
  MrText value = mr_xml_value (tree, node);

  switch (node->kind) {
  case MR_XML_DOCUMENT:
    for (guint32 child = 1; child < node->end; child = tree->nodes[child].end)
      put_node (out, tree, child, FALSE);
    break;
  case MR_XML_ELEMENT:
    put_element (out, tree, id, outermost);
    break;
  case MR_XML_TEXT:
    mr_xml_append_escaped (out, value, FALSE);
    break;
  case MR_XML_COMMENT:
    g_string_append_printf (out, "<!--%.*s-->", (int) value.size, value.data);
    break;
  case MR_XML_INSTRUCTION:
    g_string_append_printf (out, "<?%s %.*s?>", node->local, (int) value.size, value.data);
    break;
  default:
    put_attribute (out, tree, node);
  }
}

MrText
mr_xml_markup (const MrXmlTree *tree, guint32 node, gboolean with_declaration, MrArena *arena)
{
  g_autoptr (GString) out = g_string_sized_new (1 << 9);

  if (with_declaration)
    g_string_append (out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
  put_node (out, tree, node, TRUE);
  return mr_text_copy ((MrText){ out->str, out->len }, arena);
}
