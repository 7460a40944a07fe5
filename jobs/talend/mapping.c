#include "jobs/talend/mapping.h"

MrTalendMapping
mr_talend_mapping (MrTalendStep *step, MrNode *map, MrTalendRow input)
{
  MrTalendMapping mapping = { .step = step, .node = map };

  mr_talend_set (map, "as", input.name, NULL);
  mr_talend_mapping_add_row (&mapping, input);
  return mapping;
}

void
mr_talend_mapping_add_row (MrTalendMapping *mapping, MrTalendRow row)
{
  mr_arena_append (mapping->step->import->arena, mapping->rows, mapping->n_rows, row);
}

static const MrTalendColumn *
named_in (MrTalendRow row, const char *java)
{
  gsize size = strlen (row.name);

  return java && strncmp (java, row.name, size) == 0 && java[size] == '.'
             ? mr_talend_column (row.schema, java + size + 1)
             : NULL;
}

const MrTalendColumn *
mr_talend_mapping_source (const MrTalendMapping *mapping, const char *java, guint *row)
{
  for (guint i = 0; i < mapping->n_rows; i++) {
    const MrTalendColumn *column = named_in (mapping->rows[i], java);

    if (column && row)
      *row = i;
    if (column)
      return column;
  }
  return NULL;
}

static gboolean
is_unambiguous (const MrTalendMapping *mapping, const char *name)
{
  guint count = 0;

  for (guint i = 0; i < mapping->n_rows; i++)
    count += mr_talend_column (mapping->rows[i].schema, name) != NULL;
  return count == 1;
}

/* A reader gives text for a column of objects, so such a column is never sure to have its type. */
static gboolean
has_type_of (const MrTalendColumn *column, const MrTalendColumn *source)
{
  return source && mr_talend_is (source, column->type) && !mr_talend_is (column, "Object");
}

/* Whether `column` is `source` as it is, which may be NULL. */
static gboolean
is_copy_of (const MrTalendColumn *column, const MrTalendColumn *source)
{
  return source && mr_talend_is (source, column->type) && g_str_equal (source->name, column->name)
         && (mr_talend_is_primitive (source) || !mr_talend_is_primitive (column));
}

/* Java's assignment to a primitive may round, where a map's is exact. */
static const char *
widened (MrTalendStep *step, const MrTalendColumn *column, const MrTalendColumn *source, const char *java)
{
  gboolean is_real = mr_talend_is (column, "Float") || mr_talend_is (column, "Double");

  if (!is_real || !source || !(mr_talend_is (source, "Integer") || mr_talend_is (source, "Long")))
    return java;
  return mr_talend_printf (step, "(%s) %s", mr_talend_type (step, column->type), java);
}

MrNode *
mr_talend_mapping_assign (const MrTalendMapping *mapping, MrNode *parent, const char *element,
                          const MrTalendColumn *column, const char *java)
{
  MrTalendStep *step = mapping->step;
  guint row = 0;
  const MrTalendColumn *source = mr_talend_mapping_source (mapping, java, &row);
  const char *pattern = mr_talend_pattern (step, column);
  gboolean is_constant = !java || mr_talend_constant (step, java);
  gboolean goes_by_name = g_str_equal (element, "column") && is_copy_of (column, source)
                          && is_unambiguous (mapping, column->name)
                          && (row == 0 || !mr_talend_is (column, "Date"));
  MrNode *node = mr_node_add (parent, element);

  node->line = column->element ? column->element->line : 0;
  mr_talend_set (node, "name", column->name, NULL);
  if (!has_type_of (column, source) || g_str_equal (element, "variable"))
    mr_talend_set (node, "type", mr_talend_type (step, column->type), NULL);
  mr_talend_set (node, "pattern", pattern, goes_by_name ? mr_talend_pattern (step, source) : NULL);
  if (mr_talend_is_primitive (column) && !is_constant && !(source && mr_talend_is_primitive (source)))
    mr_talend_set (node, "required", "true", NULL);
  if (!goes_by_name)
    mr_talend_set (node, "value", java ? widened (step, column, source, java) : mr_talend_blank (column),
                   NULL);
  return node;
}

/* Whether the schema starts with all the row's names, in their order. */
static gboolean
starts_like (const MrTalendSchema *schema, MrTalendRow row)
{
  for (guint i = 0; i < row.schema->count; i++)
    if (i == schema->count || !g_str_equal (schema->columns[i].name, row.schema->columns[i].name))
      return FALSE;
  return TRUE;
}

/* Writers spell dates by their own schemas, so another pattern is no change. */
static gboolean
is_kept (MrTalendRow row, const MrTalendSchema *schema, const char *const *values, guint i)
{
  return is_copy_of (&schema->columns[i], named_in (row, values[i]));
}

MrNode *
mr_talend_mapping_output (const MrTalendMapping *mapping, const char *name, const MrTalendSchema *schema,
                          const char *const *values)
{
  const MrTalendRow input = mapping->rows[0];
  const gboolean keeps = starts_like (schema, input);
  MrNode *output = mr_node_add (mapping->node, "output");

  output->line = schema->element ? schema->element->line : 0;
  mr_talend_set (output, "name", name, NULL);
  for (guint i = 0; i < schema->count; i++)
    if (!keeps || !is_kept (input, schema, values, i))
      mr_talend_mapping_assign (mapping, output, "column", &schema->columns[i], values[i]);
  if (output->children->len && output->children->len < schema->count)
    mr_talend_set (output, "keep-columns", "true", NULL);
  return output;
}

const char **
mr_talend_by_name (MrTalendStep *step, MrTalendRow row, const MrTalendSchema *schema)
{
  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);

  for (guint i = 0; i < schema->count; i++)
    if (mr_talend_column (row.schema, schema->columns[i].name))
      values[i] = mr_talend_printf (step, "%s.%s", row.name, schema->columns[i].name);
  return values;
}

const char **
mr_talend_by_place (MrTalendStep *step, MrTalendRow row, const MrTalendSchema *schema)
{
  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);

  for (guint i = 0; i < MIN (schema->count, row.schema->count); i++)
    values[i] = mr_talend_printf (step, "%s.%s", row.name, row.schema->columns[i].name);
  return values;
}

const char *
mr_talend_reshape (MrTalendStep *step, const char *suffix, const char *from, MrTalendRow row,
                   const MrTalendSchema *schema, const char *const *values)
{
  gboolean is_same = schema->count == row.schema->count && starts_like (schema, row);

  for (guint i = 0; is_same && i < schema->count; i++)
    is_same = is_kept (row, schema, values, i);
  if (is_same)
    return from;

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add_helper (step, "map", suffix, from), row);
  mr_talend_mapping_output (&mapping, "out", schema, values);
  return mr_node_get (mapping.node, "id");
}

void
mr_talend_route_by_name (MrTalendStep *step, const char *connector, const char *from,
                         const MrTalendSchema *have)
{
  const MrTalendLink *link = mr_talend_output (step, connector);
  const MrTalendRow row = { "row", have };

  if (link)
    mr_talend_route (step, connector,
                     mr_talend_reshape (step, link->output, from, row, link->schema,
                                        mr_talend_by_name (step, row, link->schema)));
}

const char *
mr_talend_number_rows (MrTalendStep *step, const char *from, const char *name)
{
  MrNode *map = mr_talend_add_helper (step, "map", "numbers", from);
  MrNode *variable = mr_node_add (map, "variable"), *output = mr_node_add (map, "output");

  mr_talend_set (variable, "name", name, NULL);
  mr_talend_set (variable, "type", "long", NULL);
  mr_talend_set (variable, "initial", "-1", NULL);
  mr_talend_set (variable, "value", mr_talend_printf (step, "%s + 1", name), NULL);
  mr_talend_set (output, "name", "out", NULL);
  mr_talend_set (output, "keep-columns", "true", NULL);
  mr_talend_set (mr_node_add (output, "column"), "name", name, NULL);
  return mr_node_get (map, "id");
}

const char *
mr_talend_number_runs (MrTalendStep *step, const char *from, const MrTalendSchema *keys)
{
  MrNode *map = mr_talend_add_helper (step, "map", "runs", from), *run = mr_node_add (map, "variable");
  const char *is_same = NULL;

  mr_talend_set (map, "as", "row", NULL);
  for (guint i = 0; i < keys->count; i++) {
    const MrTalendColumn *column = &keys->columns[i];
    MrNode *last = mr_node_add (map, "variable");

    mr_talend_set (last, "name", column->name, NULL);
    mr_talend_set (last, "type", mr_talend_type (step, column->type), NULL);
    mr_talend_set (last, "value", mr_talend_printf (step, "row.%s", column->name), NULL);
    mr_talend_append (step, &is_same, " && ",
                      mr_talend_printf (step, "row.%s == Var.%s", column->name, column->name));
  }
  mr_talend_set (run, "name", MR_TALEND_RUN, NULL);
  mr_talend_set (run, "type", "long", NULL);
  mr_talend_set (run, "initial", "0", NULL);
  mr_talend_set (run, "value",
                 mr_talend_printf (step, "Var." MR_TALEND_RUN " + (%s ? 0 : 1)", is_same ? is_same : "true"),
                 NULL);

  MrNode *output = mr_node_add (map, "output");
  mr_talend_set (output, "name", "out", NULL);
  mr_talend_set (output, "keep-columns", "true", NULL);
  mr_talend_set (mr_node_add (output, "column"), "name", MR_TALEND_RUN, NULL);
  return mr_node_get (map, "id");
}

const MrTalendLink *
mr_talend_needed_input (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_input (step);

  if (!input)
    mr_talend_problem (step, "%s has no main input", step->kind);
  return input;
}

const MrTalendColumn *
mr_talend_needed_column (MrTalendStep *step, const MrTalendSchema *schema, const char *name)
{
  const MrTalendColumn *column = mr_talend_column (schema, name ? name : "");

  if (!column)
    mr_talend_problem (step, "%s names the column \"%s\", which its rows lack", step->kind, name ? name : "");
  return column;
}

MrTalendColumn *
mr_talend_extend (MrTalendStep *step, MrTalendSchema *schema, const MrTalendColumn *column, const char *name,
                  const char *type)
{
  MrTalendColumn copy = *column;

  copy.name = name ? name : copy.name;
  copy.type = type ? type : copy.type;
  mr_arena_append (step->import->arena, schema->columns, schema->count, copy);
  if (schema->places || schema->count == 1)
    mr_talend_index_column (schema, schema->count - 1, step->import->arena);
  return &schema->columns[schema->count - 1];
}

static gboolean
is_in (const MrNode *node, const char *word, const char *ending)
{
  for (guint i = 0; i < node->attributes->len; i++) {
    const char *value = ((const MrAttribute *) node->attributes->pdata[i])->value;

    if (mr_talend_mentions (value, word) || strstr (value, ending))
      return TRUE;
  }
  for (guint i = 0; i < node->children->len; i++)
    if (is_in (node->children->pdata[i], word, ending))
      return TRUE;
  return FALSE;
}

/* A key may also be put together as the job runs. */
gboolean
mr_talend_is_read (MrTalendStep *step, const char *key)
{
  return is_in (step->import->item->process, mr_talend_printf (step, "%s_%s", step->id, key),
                mr_talend_printf (step, "\"_%s\"", key));
}

void
mr_talend_count (MrTalendStep *step, MrNode *node, const char *key, const char *terms)
{
  if (mr_talend_is_read (step, key))
    mr_talend_set (node, "counters",
                   mr_talend_join (step, mr_node_get (node, "counters"), ", ",
                                   mr_talend_printf (step, "%s=%s", key, terms)),
                   NULL);
}

const char *
mr_talend_join (MrTalendStep *step, const char *list, const char *separator, const char *item)
{
  return list ? mr_talend_printf (step, "%s%s%s", list, separator, item) : item;
}

/* The text of a variable that has been appended to. */
typedef struct {
  char *text;
  gsize size, room;
} List;

void
mr_talend_append (MrTalendStep *step, const char **list, const char *separator, const char *item)
{
  MrArena *arena = step->import->arena;

  if (!*list) {
    *list = item;
    return;
  }
  if (!step->import->lists) {
    step->import->lists = g_hash_table_new (NULL, NULL);
    mr_arena_hold (arena, step->import->lists, (GDestroyNotify) g_hash_table_unref);
  }

  List *known = g_hash_table_lookup (step->import->lists, list);
  if (!known || known->text != *list) {
    known = mr_arena_array0 (arena, List, 1);
    known->size = strlen (*list);
    g_hash_table_insert (step->import->lists, list, known);
  }

  gsize size = known->size + strlen (separator) + strlen (item);
  if (size >= known->room) {
    known->room = 2 * size + 1;
    known->text = memcpy (mr_arena_bytes (arena, known->room), *list, known->size);
  }
  stpcpy (stpcpy (known->text + known->size, separator), item);
  known->size = size;
  *list = known->text;
}
