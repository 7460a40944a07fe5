#include "jobs/talend/unite.h"

#include "jobs/talend/mapping.h"

/* The steps that rows or turns lead to from this one, or with `upstream` that lead to it. */
static GPtrArray *
reach (MrTalendStep *step, gboolean upstream)
{
  GPtrArray *steps = g_ptr_array_new ();

  g_ptr_array_add (steps, step);
  for (guint i = 0; i < steps->len; i++) {
    const GPtrArray *links =
        upstream ? ((MrTalendStep *) steps->pdata[i])->inputs : ((MrTalendStep *) steps->pdata[i])->outputs;

    for (guint k = 0; k < links->len; k++) {
      const MrTalendLink *link = links->pdata[k];
      MrTalendStep *next = upstream ? link->source : link->target;

      if ((mr_talend_carries_rows (link) || link->style == MR_LINK_ITERATE)
          && !g_ptr_array_find (steps, next, NULL))
        g_ptr_array_add (steps, next);
    }
  }
  return steps;
}

/* Adds each key that the element's code names in a call of that method of globalMap. */
static void
find_keys (const MrNode *element, const char *method, GPtrArray *keys)
{
  g_autofree char *call = g_strdup_printf ("globalMap.%s", method);

  for (guint i = 0; i < element->attributes->len; i++)
    for (const char *at = ((const MrAttribute *) element->attributes->pdata[i])->value;
         (at = strstr (at, call));) {
      at += strlen (call);
      at += strspn (at, "( \t");

      g_autofree char *key = *at == '"' ? g_strndup (at + 1, strcspn (at + 1, "\"\\")) : NULL;
      if (key && !g_ptr_array_find_with_equal_func (keys, key, g_str_equal, NULL))
        g_ptr_array_add (keys, g_steal_pointer (&key));
    }
  for (guint i = 0; i < element->children->len; i++)
    find_keys (element->children->pdata[i], method, keys);
}

static GPtrArray *
keys_of (const GPtrArray *steps, const char *method)
{
  GPtrArray *keys = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < steps->len; i++)
    find_keys (((const MrTalendStep *) steps->pdata[i])->element, method, keys);
  return keys;
}

static gboolean
has_key (GPtrArray *keys, const char *key)
{
  return g_ptr_array_find_with_equal_func (keys, key, g_str_equal, NULL);
}

/* Whether the step sets that key as it iterates or as rows pass it. */
static gboolean
sets_key (MrTalendStep *step, const char *key)
{
  const MrTalendLink *input = mr_talend_input (step);
  const gboolean iterates_rows = g_str_equal (step->kind, "tFlowToIterate");

  if (iterates_rows && input && g_str_has_prefix (key, mr_talend_printf (step, "%s.", input->name)))
    return TRUE;
  if (iterates_rows || g_str_equal (step->kind, "tSetGlobalVar")) {
    const MrTalendTable table = mr_talend_table (step, iterates_rows ? "MAP" : "VARIABLES");

    for (guint row = 0; row < table.count; row++)
      if (g_strcmp0 (mr_talend_constant (step, mr_talend_cell (table, row, "KEY")), key) == 0)
        return TRUE;
  }
  return g_str_has_prefix (key, mr_talend_printf (step, "%s_CURRENT_", step->id))
         || g_str_equal (key, mr_talend_printf (step, "%s_NB_FILE", step->id));
}

/* A column for each key that travels, which has that key as its `fallback`. */
static MrTalendSchema
carried_columns (MrTalendStep *unite)
{
  g_autoptr (GPtrArray) before = reach (unite, TRUE), after = reach (unite, FALSE);
  g_autoptr (GPtrArray) read = keys_of (after, "get"), put_before = keys_of (before, "put"),
                        put_after = keys_of (after, "put");
  MrTalendSchema carried = { 0 };

  for (guint i = 0; i < read->len; i++) {
    const char *key = read->pdata[i];
    gboolean changes = has_key (put_before, key);

    for (guint k = 0; k < before->len; k++)
      changes |= sets_key (before->pdata[k], key);
    if (changes && !has_key (put_after, key))
      mr_talend_extend (unite, &carried,
                        &(MrTalendColumn){ .nullable = TRUE, .fallback = mr_talend_quote (unite, key) },
                        mr_talend_printf (unite, "global_%u", carried.count + 1), "Object");
  }
  return carried;
}

static MrTalendSchema *
joined_schema (MrTalendStep *step, const MrTalendSchema *first, const MrTalendSchema *second)
{
  MrTalendSchema *schema = mr_arena_array0 (step->import->arena, MrTalendSchema, 1);

  for (guint i = 0; i < first->count + second->count; i++)
    mr_talend_extend (step, schema,
                      i < first->count ? &first->columns[i] : &second->columns[i - first->count], NULL, NULL);
  return schema;
}

void
mr_talend_fit_for_unite (MrTalendLink *link)
{
  MrTalendStep *step = link->target;

  if (!g_str_equal (step->kind, "tUnite") || !mr_talend_carries_rows (link))
    return;

  const MrTalendSchema carried = carried_columns (step), *own = mr_talend_schema (step);
  const MrTalendSchema *schema = joined_schema (step, own, &carried);
  const char **values = mr_talend_by_place (step, mr_talend_row_of (link), schema);
  for (guint i = 0; i < carried.count; i++)
    values[own->count + i] = mr_talend_printf (step, "globalMap.get(%s)", carried.columns[i].fallback);
  link->from = mr_talend_reshape (step, mr_talend_printf (step, "%s_columns", link->name), link->from,
                                  mr_talend_row_of (link), schema, values);
  link->schema = schema;
}

static void
put_back (MrTalendStep *step, const MrTalendSchema *carried)
{
  MrNode *node = mr_talend_add_helper (step, "java-row", "globals", step->id);
  const MrTalendSchema *own = mr_talend_schema (step);
  const char *code = NULL;

  for (guint i = 0; i < carried->count; i++)
    mr_talend_append (step, &code, " ",
                      mr_talend_printf (step, "globalMap.put(%s, input_row.%s);",
                                        carried->columns[i].fallback, carried->columns[i].name));
  mr_talend_set (node, "code", code, NULL);
  for (guint i = 0; i < own->count; i++)
    mr_talend_set (mr_node_add (node, "column"), "name", own->columns[i].name, NULL);
  mr_talend_route (step, "FLOW", mr_node_get (node, "id"));
}

static int
compare_merge_orders (gconstpointer a, gconstpointer b)
{
  return (*(const MrTalendLink *const *) a)->merge_order - (*(const MrTalendLink *const *) b)->merge_order;
}

void
mr_talend_translate_unite (MrTalendStep *step)
{
  const MrTalendSchema carried = carried_columns (step);
  g_autoptr (GPtrArray) links = g_ptr_array_new ();
  MrNode *node = mr_talend_add (step, "unite");

  for (guint i = 0; i < step->inputs->len; i++)
    if (mr_talend_carries_rows (step->inputs->pdata[i]))
      g_ptr_array_add (links, step->inputs->pdata[i]);
  g_ptr_array_sort (links, compare_merge_orders);
  for (guint i = 0; i < links->len; i++)
    mr_talend_set (i ? mr_node_add (node, "input") : node, "from",
                   ((const MrTalendLink *) links->pdata[i])->from, NULL);
  if (carried.count)
    put_back (step, &carried);
}
