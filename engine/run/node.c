#include "engine/run/node.h"

#include <string.h>

static void
attribute_free (gpointer data)
{
  MrAttribute *attribute = data;

  g_free (attribute->name);
  g_free (attribute->value);
  g_free (attribute);
}

MrNode *
mr_node_new (const char *name)
{
  MrNode *node = g_new0 (MrNode, 1);

  node->name = g_strdup (name);
  node->attributes = g_ptr_array_new_with_free_func (attribute_free);
  node->children = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_node_free);
  return node;
}

void
mr_node_free (MrNode *node)
{
  g_free (node->name);
  g_clear_pointer (&node->file, g_ref_string_release);
  g_ptr_array_unref (node->attributes);
  g_ptr_array_unref (node->children);
  g_free (node->text);
  g_free (node);
}

MrNode *
mr_node_copy (const MrNode *node)
{
  MrNode *copy = mr_node_new (node->name);

  copy->file = node->file ? g_ref_string_acquire (node->file) : NULL;
  copy->line = node->line;
  copy->text = g_strdup (node->text);
  copy->text_line = node->text_line;
  for (guint i = 0; i < node->attributes->len; i++) {
    MrAttribute *attribute = g_memdup2 (node->attributes->pdata[i], sizeof *attribute);

    attribute->name = g_strdup (attribute->name);
    attribute->value = g_strdup (attribute->value);
    g_ptr_array_add (copy->attributes, attribute);
  }
  for (guint i = 0; i < node->children->len; i++)
    g_ptr_array_add (copy->children, mr_node_copy (node->children->pdata[i]));
  return copy;
}

MrNode *
mr_node_add (MrNode *parent, const char *name)
{
  MrNode *child = mr_node_new (name);

  child->file = parent->file ? g_ref_string_acquire (parent->file) : NULL;
  g_ptr_array_add (parent->children, child);
  return child;
}

const MrAttribute *
mr_node_attribute (const MrNode *node, const char *name)
{
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];

    if (strcmp (attribute->name, name) == 0)
      return attribute;
  }
  return NULL;
}

const char *
mr_node_get (const MrNode *node, const char *name)
{
  const MrAttribute *attribute = mr_node_attribute (node, name);

  return attribute ? attribute->value : NULL;
}

MrAttribute *
mr_node_set (MrNode *node, const char *name, const char *value)
{
  MrAttribute *attribute = (MrAttribute *) mr_node_attribute (node, name);
  char *copy = g_strdup (value);

  if (!attribute) {
    attribute = g_new0 (MrAttribute, 1);
    attribute->name = g_strdup (name);
    attribute->line = node->line;
    g_ptr_array_add (node->attributes, attribute);
  }
  g_free (attribute->value);
  attribute->value = copy;
  return attribute;
}

MrAttribute *
mr_node_set_literal (MrNode *node, const char *name, const char *value)
{
  g_autoptr (GString) escaped = g_string_new (value);

  g_string_replace (escaped, "${", "$${", 0);
  return mr_node_set (node, name, escaped->str);
}
