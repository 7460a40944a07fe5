#include "jobs/xml/xml.h"

#include <string.h>

enum { WIDTH = 110 };

/* Only what must be, so that conditions stay readable. `quote` is the mark around an attribute, or 0. */
static void
append_escaped (GString *xml, const char *text, char quote)
{
  for (; *text; text++) {
    if (*text == '<')
      g_string_append (xml, "&lt;");
    else if (*text == '&')
      g_string_append (xml, "&amp;");
    else if (*text == quote || *text == '\r' || (quote ? *text == '\n' || *text == '\t' : *text == '>'))
      g_string_append_printf (xml, "&#%d;", *text);
    else
      g_string_append_c (xml, *text);
  }
}

static void
append_start (GString *xml, const MrNode *node, int indent)
{
  gsize line_start = xml->len;

  g_string_append_printf (xml, "%*s<%s", indent, "", node->name);
  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];
    char quote = strchr (attribute->value, '"') ? '\'' : '"';

    if (i && xml->len - line_start + strlen (attribute->name) + strlen (attribute->value) > WIDTH) {
      line_start = xml->len + 1;
      g_string_append_printf (xml, "\n%*s", indent + 1 + (int) strlen (node->name), "");
    }
    g_string_append_printf (xml, " %s=%c", attribute->name, quote);
    append_escaped (xml, attribute->value, quote);
    g_string_append_c (xml, quote);
  }
}

static void
append_element (GString *xml, const MrNode *node, int indent)
{
  append_start (xml, node, indent);
  if (!node->text && node->children->len == 0) {
    g_string_append (xml, "/>\n");
    return;
  }
  g_string_append_c (xml, '>');
  if (node->text)
    append_escaped (xml, node->text, 0);
  else
    g_string_append_c (xml, '\n');
  for (guint i = 0; i < node->children->len; i++)
    append_element (xml, node->children->pdata[i], indent + 2);
  g_string_append_printf (xml, "%*s</%s>\n", node->text ? 0 : indent, "", node->name);
}

char *
mr_xml_write (const MrNode *root)
{
  GString *xml = g_string_new (NULL);

  append_element (xml, root, 0);
  return g_string_free (xml, FALSE);
}
