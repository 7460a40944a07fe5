/* tFixedFlowInput and tRowGenerator. */
#include "engine/expr/syntax/list.h"
#include "jobs/talend/mapping.h"

#define NO_CHARACTER "\xEF\xBF\xBF"

/* Rows need a column, also where they only serve to count turns. */
static const MrTalendSchema *
columns_of (const MrTalendStep *step)
{
  static MrTalendColumn nothing = { .name = "nothing", .type = "String", .nullable = TRUE };
  static const MrTalendSchema stand_in = { .columns = &nothing, .count = 1 };

  return mr_talend_schema (step)->count ? mr_talend_schema (step) : &stand_in;
}

/* Talend's random values differ from run to run. */
static void
unfix_seed (MrNode *node, const char *java)
{
  if (strstr (java, "andom") || strstr (java, "TalendDataGenerator") || strstr (java, "RND"))
    mr_talend_set (node, "seed", "${System.nanoTime()}", NULL);
}

/* A cell, or for an empty one the column's default. */
static const char *
value_of (MrTalendStep *step, const MrTalendColumn *column, const char *cell)
{
  const char *java = mr_talend_expression (step, cell);

  if (java || !column->fallback || g_str_equal (column->fallback, "null"))
    return java ? java : mr_talend_blank (column);
  return mr_talend_is (column, "Float") ? mr_talend_printf (step, "(float) (%s)", column->fallback)
                                        : column->fallback;
}

static void
add_computed (MrTalendStep *step, const MrTalendColumn *column, const char *java)
{
  MrTalendMapping mapping = { .step = step };

  mr_talend_mapping_assign (&mapping, step->node, "column", column, java);
  unfix_seed (step->node, java ? java : "");
}

static void
add_single_row (MrTalendStep *step, const MrTalendSchema *schema)
{
  MrTalendTable values = mr_talend_table (step, "VALUES");

  for (guint c = 0; c < schema->count; c++) {
    const MrTalendColumn *column = &schema->columns[c];
    const char *cell = "";

    for (guint row = 0; row < values.count; row++)
      if (g_str_equal (mr_talend_cell (values, row, "SCHEMA_COLUMN"), column->name))
        cell = mr_talend_cell (values, row, "VALUE");
    add_computed (step, column, value_of (step, column, cell));
  }
}

static void
add_table (MrTalendStep *step, const MrTalendSchema *schema)
{
  MrTalendTable table = mr_talend_table (step, "INTABLE");

  for (guint i = 0; i < schema->count; i++)
    mr_talend_declare (step, step->node, &schema->columns[i]);
  for (guint row = 0; row < table.count; row++) {
    g_autoptr (GString) list = g_string_new (NULL);

    for (guint i = 0; i < schema->count; i++) {
      const char *java =
          value_of (step, &schema->columns[i], mr_talend_cell (table, row, schema->columns[i].name));
      g_auto (GStrv) parts = mr_split_expressions (java);

      g_string_append_printf (list, parts[1] ? "%s(%s)" : "%s%s", i ? ", " : "", java);
    }
    mr_talend_set (mr_node_add (step->node, "row"), "expressions", list->str, NULL);
  }
}

/* With as many fields as there are columns. Outside a string, a blank field is an empty one. */
static void
add_line (MrTalendStep *step, const MrTalendSchema *schema, const char *line, const char *separator)
{
  g_auto (GStrv) fields = g_strsplit (line, separator, -1);
  g_autoptr (GString) values = g_string_new (NULL);
  const guint count = g_strv_length (fields);

  for (guint i = 0; i < schema->count; i++) {
    const char *field = i < count ? fields[i] : "";
    gboolean is_text = mr_talend_mentions ("String Object", schema->columns[i].type);

    g_string_append_printf (values, "%s%s", i ? separator : "",
                            is_text || field[strspn (field, " \t")] ? field : "");
  }
  MrNode *row = mr_node_add (step->node, "row");
  g_string_replace (values, "${", "$${", 0);
  g_string_replace (values, NO_CHARACTER, "${\"\\uFFFF\"}", 0);
  mr_talend_set (row, "values", values->str, NULL);
}

static void
add_content (MrTalendStep *step, const MrTalendSchema *schema)
{
  const char *content = mr_talend_value (step->element, "INLINECONTENT");
  const char *separator = mr_talend_fixed (step, "FIELDSEPARATOR", "\";\"");
  const char *ending = mr_talend_fixed (step, "ROWSEPARATOR", "\"\\n\"");

  /* Where there is no separator, one that is no character stands in. */
  if (*separator)
    mr_talend_set_separator (step, step->node, "separator", "FIELDSEPARATOR", "\";\"");
  else
    mr_talend_set (step->node, "separator", "${\"\\uFFFF\"}", NULL);
  separator = *separator ? separator : NO_CHARACTER;
  ending = *ending ? ending : NO_CHARACTER;
  mr_talend_set (step->node, "quote", strchr (content, '"') || strchr (separator, '"') ? "" : NULL, NULL);
  mr_talend_set (step->node, "trim", "none", NULL);
  mr_talend_set (step->node, "empty", "null", NULL);
  mr_talend_set_cell_syntax (step, step->node);
  for (guint i = 0; i < schema->count; i++)
    mr_talend_declare_read (step, step->node, &schema->columns[i], MR_EMPTY_IS_DEFAULT);

  g_auto (GStrv) lines =
      g_str_equal (ending, "\n") ? g_strsplit_set (content, "\r\n", -1) : g_strsplit (content, ending, -1);
  for (char **line = lines; *line; line++)
    if (**line)
      add_line (step, schema, *line, separator);
}

static void
tFixedFlowInput (MrTalendStep *step)
{
  const MrTalendSchema *schema = columns_of (step);
  const gboolean has_table = mr_talend_flag (step, "USE_INTABLE", FALSE);
  const gboolean has_content = mr_talend_flag (step, "USE_INLINECONTENT", FALSE);

  mr_talend_set (mr_talend_add (step, "fixed-rows"), "count", mr_talend_text (step, "NB_ROWS", "1"), "1");
  if (mr_talend_flag (step, "USE_SINGLEMODE", FALSE) || !(has_table || has_content))
    add_single_row (step, schema);
  else if (has_table)
    add_table (step, schema);
  else
    add_content (step, schema);
}

/* A cell with a comma and no call in it is a list to pick from. */
static const char *
generated (MrTalendStep *step, const MrTalendColumn *column, const char *cell)
{
  const char *java = mr_talend_expression (step, cell);

  if (!java || strchr (cell, '(') > cell)
    return java;

  g_auto (GStrv) choices = mr_split_expressions (java);
  guint count = g_strv_length (choices);
  count -= *choices[count - 1] == '\0';
  if (count == 1)
    return mr_talend_printf (step, "%s", choices[0]);
  return mr_talend_printf (
      step, "new %s[] { %s }[(int) (Math.random() * %u)]",
      mr_talend_is_primitive (column) ? mr_talend_type (step, column->type) : column->type, java, count);
}

static void
tRowGenerator (MrTalendStep *step)
{
  const MrTalendSchema *schema = columns_of (step);
  MrTalendTable values = mr_talend_table (step, "VALUES");

  mr_talend_set (mr_talend_add (step, "generate-rows"), "count", mr_talend_text (step, "NB_ROWS", "100"),
                 NULL);
  for (guint i = 0; i < schema->count; i++)
    add_computed (
        step, &schema->columns[i],
        i < values.count ? generated (step, &schema->columns[i], mr_talend_cell (values, i, "ARRAY")) : NULL);
}

const MrTalendTranslator mr_talend_sources[] = {
  { "tFixedFlowInput", tFixedFlowInput, .becomes = "fixed-rows",
    .limits = "inline content with a bad value, or with separators that are not constants" },
  { "tRowGenerator", tRowGenerator, .becomes = "generate-rows" },
  { .kind = NULL },
};
