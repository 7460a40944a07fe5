#include "engine/run/vet.h"

static gboolean
any_column_has (const MrRun *run, const char *attribute)
{
  for (const MrComponent *const *component = run->options.components; *component; component++) {
    const MrParam *column = mr_params_find ((*component)->params, "column", TRUE);

    if (column && mr_params_find (column->table, attribute, FALSE))
      return TRUE;
  }
  return FALSE;
}

/* NULL-terminated. */
static GPtrArray *
known_names (const MrParam *table, const MrParam *also, gboolean element)
{
  GPtrArray *names = g_ptr_array_new ();

  mr_params_list (table, element, names);
  mr_params_list (also, element, names);
  if (!element && mr_params_find (table, "column", TRUE))
    g_ptr_array_add (names, "schema");
  g_ptr_array_add (names, NULL);
  return names;
}

static gboolean
takes_no_text (const MrParam *param, gsize offset, gboolean early, gpointer data)
{
  return !mr_param_is_content (param);
}

gboolean
mr_vet (MrRun *run, const MrStep *step, const MrNode *node, const MrParam *table, const MrParam *also,
        gboolean shared)
{
  g_autoptr (GPtrArray) attributes = known_names (table, also, FALSE),
                        elements = known_names (table, also, TRUE);
  guint before = run->problems->len;

  for (guint i = 0; i < node->attributes->len; i++) {
    const MrAttribute *attribute = node->attributes->pdata[i];
    const char *const *known = (const char *const *) attributes->pdata;

    if (g_strv_contains (known, attribute->name) || (shared && any_column_has (run, attribute->name)))
      continue;
    g_autofree char *hint = mr_suggest (attribute->name, known);
    mr_run_remark (run->problems, node, attribute->line, step, "<%s> has no attribute \"%s\".%s", node->name,
                   attribute->name, hint);
  }
  for (guint i = 0; i < node->children->len; i++) {
    const MrNode *child = node->children->pdata[i];
    const char *const *known = (const char *const *) elements->pdata;

    if (g_strv_contains (known, child->name))
      continue;
    g_autofree char *hint = mr_suggest (child->name, known);
    mr_run_remark (run->problems, child, child->line, step, "<%s> cannot hold <%s>.%s", node->name,
                   child->name, hint);
  }
  if (node->text && mr_params_visit (table, takes_no_text, NULL))
    mr_run_remark (run->problems, node, node->text_line, step, "<%s> cannot hold text", node->name);
  return run->problems->len == before;
}
