/* Talend's columns as Millrace's. */
#include "jobs/talend/mapping.h"

static const struct {
  const char *java, *ours;
  const char *zero; /* of the primitive, or NULL if there is none */
} types[] = {
  { "String", "string", NULL },      { "Integer", "int", "0" },         { "Long", "long", "0L" },
  { "Short", "short", "(short) 0" }, { "Byte", "byte", "(byte) 0" },    { "Float", "float", "0f" },
  { "Double", "double", "0d" },      { "Boolean", "boolean", "false" }, { "Character", "char", "' '" },
  { "BigDecimal", "decimal", NULL }, { "Date", "timestamp", NULL },     { "byte[]", "bytes", NULL },
  { "Object", "object", NULL },      { "List", "object", NULL },        { "Document", "string", NULL },
};

static int
find_type (const char *java)
{
  java += g_str_has_prefix (java, "id_") ? strlen ("id_") : 0;
  for (guint i = 0; i < G_N_ELEMENTS (types); i++)
    if (strcmp (types[i].java, java) == 0)
      return (int) i;
  return -1;
}

const char *
mr_talend_type (MrTalendStep *step, const char *java_type)
{
  int found = find_type (java_type);

  if (found < 0)
    mr_talend_problem (step, "columns of the type %s are not supported", java_type);
  return types[MAX (found, 0)].ours;
}

gboolean
mr_talend_is_primitive (const MrTalendColumn *column)
{
  return !column->nullable && types[MAX (find_type (column->type), 0)].zero;
}

const char *
mr_talend_blank (const MrTalendColumn *column)
{
  return mr_talend_is_primitive (column) ? types[find_type (column->type)].zero : "null";
}

const char *
mr_talend_blank_cell (const MrTalendColumn *column)
{
  return g_str_equal (column->type, "Character") ? " "
         : g_str_equal (column->type, "Boolean") ? "false"
                                                 : "0";
}

const MrTalendSchema *
mr_talend_schema (const MrTalendStep *step)
{
  static const MrTalendSchema none = { .name = "", .connector = "" };

  for (guint i = 0; i < step->schemas->len; i++)
    if (strcmp (((const MrTalendSchema *) step->schemas->pdata[i])->connector, "REJECT") != 0)
      return step->schemas->pdata[i];
  return &none;
}

const MrTalendColumn *
mr_talend_column (const MrTalendSchema *schema, const char *name)
{
  guint place = schema && schema->places ? GPOINTER_TO_UINT (g_hash_table_lookup (schema->places, name)) : 0;

  if (schema && schema->places && !place)
    return NULL;
  /* The place may be that in a copy of the schema. */
  if (place && place <= schema->count && strcmp (schema->columns[place - 1].name, name) == 0)
    return &schema->columns[place - 1];
  for (guint i = 0; schema && i < schema->count; i++)
    if (strcmp (schema->columns[i].name, name) == 0)
      return &schema->columns[i];
  return NULL;
}

/* A pattern that is no expression matters only where Talend would have pasted it into code. */
const char *
mr_talend_pattern (MrTalendStep *step, const MrTalendColumn *column)
{
  if (strcmp (column->type, "Date") != 0 || !column->pattern)
    return NULL;

  const char *pattern = mr_talend_template (step, column->pattern);
  gboolean is_code = strstr (pattern, "${") && !mr_talend_mentions (column->pattern, "context");
  return *pattern && !is_code ? pattern : NULL;
}

MrNode *
mr_talend_declare (MrTalendStep *step, MrNode *parent, const MrTalendColumn *column)
{
  MrNode *node = mr_node_add (parent, "column");

  node->line = column->element ? column->element->line : parent->line;
  mr_talend_set (node, "name", column->name, NULL);
  mr_talend_set (node, "type", mr_talend_type (step, column->type), "string");
  mr_talend_set (node, "pattern", mr_talend_pattern (step, column), NULL);
  return node;
}

MrNode *
mr_talend_declare_read (MrTalendStep *step, MrNode *parent, const MrTalendColumn *column, MrTalendEmpty empty)
{
  MrNode *node = mr_talend_declare (step, parent, column);

  if (strcmp (mr_talend_type (step, column->type), "object") == 0)
    mr_talend_set (node, "type", "string", NULL);
  if (strcmp (column->type, "Date") == 0 && !mr_node_get (node, "pattern"))
    mr_talend_set (node, "pattern", "dd-MM-yyyy", NULL);

  gboolean has_default =
      empty != MR_EMPTY_IS_BLANK && column->fallback && !g_str_equal (column->fallback, "null");
  const char *cell = has_default ? mr_talend_template (step, column->fallback) : NULL;
  if (cell && strstr (cell, "${"))
    mr_talend_extend (step, &step->computed, column, NULL, NULL);
  else if (cell || !mr_talend_is_primitive (column))
    mr_talend_set (node, "default", cell, "");
  else if (empty == MR_EMPTY_IS_CHECKED)
    mr_talend_set (node, "required", "true", NULL);
  else
    mr_talend_set (node, "default", mr_talend_blank_cell (column), NULL);
  return node;
}

static const char *
or_default (MrTalendStep *step, const char *value, const MrTalendColumn *column)
{
  const char *test =
      mr_talend_is (column, "String") ? mr_talend_printf (step, " || %s.isEmpty()", value) : "";

  return mr_talend_printf (step, "%s == null%s ? (%s) : %s", value, test,
                           mr_talend_expression (step, column->fallback), value);
}

void
mr_talend_compute_defaults (MrTalendStep *step)
{
  for (guint i = 0; i < step->outputs->len && step->computed.count; i++) {
    MrTalendLink *link = step->outputs->pdata[i];

    if (!mr_talend_carries_rows (link))
      continue;

    MrTalendRow row = { "row", link->schema };
    const char **values = mr_talend_by_name (step, row, link->schema);
    for (guint k = 0; k < link->schema->count; k++)
      for (guint m = 0; m < step->computed.count; m++)
        if (step->computed.columns[m].element == link->schema->columns[k].element)
          values[k] = or_default (step, values[k], &link->schema->columns[k]);
    link->from = mr_talend_reshape (step, mr_talend_printf (step, "%s_defaults", link->output), link->from,
                                    row, link->schema, values);
  }
}

void
mr_talend_set_cell_syntax (MrTalendStep *step, MrNode *node)
{
  gboolean checks_dates = mr_talend_flag (step, "CHECK_DATE", FALSE);

  mr_talend_set (node, "parsing", checks_dates ? "java" : "java-lenient", NULL);
  if (!mr_talend_flag (step, "ADVANCED_SEPARATOR", FALSE))
    return;
  mr_talend_set (node, "decimal-separator", mr_talend_first_char (step, "DECIMAL_SEPARATOR", "\".\""), ".");
  mr_talend_set (node, "thousands-separator", mr_talend_first_char (step, "THOUSANDS_SEPARATOR", "\",\""),
                 "");
}

void
mr_talend_set_place (MrTalendStep *step, MrNode *column, MrTalendTable formats, guint row)
{
  const char *align = mr_talend_cell (formats, row, "ALIGN");
  const char *padding = mr_talend_constant (step, mr_talend_cell (formats, row, "PADDING_CHAR"));

  align += *align == '\'';
  mr_talend_set (column, "width", mr_talend_template (step, mr_talend_cell (formats, row, "SIZE")), "*");
  mr_talend_set (column, "align", *align == 'R' ? "right" : *align == 'C' ? "center" : "left", NULL);
  mr_talend_set (column, "padding", padding, " ");
}
