/* A diagram as a flowchart of Mermaid, which lays it out itself. */
#include "designer/diagram/diagram.h"

/* Any mark may mean something to Mermaid, or to the HTML that it makes, unless it is given by its number. */
static void
append_text (GString *chart, const char *text)
{
  for (; *text; text++)
    if (g_ascii_isalnum (*text) || strchr ("-_ ,", *text) || *text & 0x80)
      g_string_append_c (chart, *text);
    else
      g_string_append_printf (chart, "#%d;", *text);
}

char *
mr_diagram_mermaid (const MrDiagram *diagram)
{
  GString *chart = g_string_new ("flowchart LR\n");

  for (guint i = 0; i < diagram->boxes->len; i++) {
    g_string_append_printf (chart, "  s%u[\"<b>", i + 1);
    append_text (chart, mr_diagram_box (diagram, i)->id);
    append_text (g_string_append (chart, "</b><br>"), mr_diagram_box (diagram, i)->component);
    g_string_append (chart, "\"]\n");
  }
  for (guint i = 0; i < diagram->arrows->len; i++) {
    const MrArrow *arrow = &g_array_index (diagram->arrows, MrArrow, i);

    g_string_append_printf (chart, "  s%u %s", arrow->from + 1,
                            arrow->kind == MR_ARROW_TRIGGER ? "-.->" : "-->");
    if (*arrow->label)
      append_text (g_string_append (chart, "|\""), arrow->label);
    g_string_append_printf (chart, "%s s%u\n", *arrow->label ? "\"|" : "", arrow->to + 1);
  }
  return g_string_free (chart, FALSE);
}
