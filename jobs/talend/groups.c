/* The components that find duplicates, and that join the values of a group. */
#include "jobs/talend/conversions.h"

/* A column that only the steps made here have. */
#define CELL "pivot_cell"

/* tUniqRow */

static const char *
unique_key (MrTalendStep *step, const MrTalendSchema *schema)
{
  const gboolean same_scale = !mr_talend_flag (step, "CHANGE_HASH_AND_EQUALS_FOR_BIGDECIMAL", FALSE);
  MrTalendTable keys = mr_talend_table (step, "UNIQUE_KEY");
  const char *by = NULL;

  for (guint i = 0; i < MIN (keys.count, schema->count); i++) {
    const MrTalendColumn *column = &schema->columns[i];
    const char *manner = "";

    if (mr_talend_is (column, "String") && !g_str_equal (mr_talend_cell (keys, i, "CASE_SENSITIVE"), "true"))
      manner = " ignore-case";
    if (mr_talend_is (column, "BigDecimal") && same_scale)
      manner = " same-scale";
    if (g_str_equal (mr_talend_cell (keys, i, "KEY_ATTRIBUTE"), "true"))
      mr_talend_append (step, &by, ", ", mr_talend_printf (step, "%s%s", column->name, manner));
  }
  return by;
}

/* Without a key every row goes both ways, and nothing is counted. */
static void
pass_both_ways (MrTalendStep *step, const MrTalendLink *input)
{
  MrNode *node = mr_talend_add (step, "filter");

  mr_talend_set (node, "condition", "true", NULL);
  mr_talend_count (step, node, "NB_UNIQUES", "filtered");
  mr_talend_count (step, node, "NB_DUPLICATES", "filtered");
  mr_talend_route_by_name (step, "UNIQUE", step->id, input->schema);
  mr_talend_route_by_name (step, "DUPLICATE", step->id, input->schema);
}

static void
tUniqRow (MrTalendStep *step)
{
  const char *component = mr_talend_flag (step, "IS_VIRTUAL_COMPONENT", FALSE) ? "unique" : "first-seen";
  const gboolean only_once = mr_talend_flag (step, "ONLY_ONCE_EACH_DUPLICATED_KEY", FALSE);
  const char *by = unique_key (step, mr_talend_schema (step)),
             *repeats = mr_talend_printf (step, "%s.duplicates", step->id);
  const MrTalendLink *input = mr_talend_needed_input (step);

  if (input && !by)
    pass_both_ways (step, input);
  if (!input || !by)
    return;

  MrNode *node = mr_talend_add (step, component);
  mr_talend_set (node, "by", by, NULL);
  mr_talend_count (step, node, "NB_UNIQUES", "out");
  mr_talend_count (step, node, "NB_DUPLICATES", "duplicates+filtered");
  if (only_once && mr_talend_output (step, "DUPLICATE")) {
    MrNode *once = mr_talend_add_helper (step, component, "once", repeats);

    mr_talend_set (once, "by", by, NULL);
    repeats = mr_node_get (once, "id");
  }
  mr_talend_route_by_name (step, "UNIQUE", step->id, input->schema);
  mr_talend_route_by_name (step, "DUPLICATE", repeats, input->schema);
}

/* tDenormalize */

static void
add_list (MrTalendStep *step, MrTalendTable lists, guint row, const MrTalendColumn *column)
{
  const MrTalendColumn *out = mr_talend_column (mr_talend_schema (step), column->name);
  MrNode *node = mr_node_add (step->node, "column");

  if (out && mr_talend_is (out, "List"))
    mr_talend_problem (step, "%s: joining values into a List is not supported", column->name);
  mr_talend_set (node, "name", column->name, NULL);
  mr_talend_set (node, "separator", mr_talend_template (step, mr_talend_cell (lists, row, "DELIMITER")), ",");
  mr_talend_set (node, "distinct", g_str_equal (mr_talend_cell (lists, row, "MERGE"), "true") ? "true" : NULL,
                 NULL);
  mr_talend_set (node, "nulls", mr_talend_is_primitive (column) ? NULL : "take", NULL);
}

static int
list_of (MrTalendTable lists, const MrTalendColumn *column)
{
  for (guint row = 0; row < lists.count; row++)
    if (g_str_equal (mr_talend_cell (lists, row, "INPUT_COLUMN"), column->name))
      return (int) row;
  return -1;
}

/* Whether a list spells a column's values as Talend does. */
static gboolean
is_spelled_alike (const MrTalendColumn *column)
{
  return !mr_talend_mentions ("Date BigDecimal Object", column->type);
}

/* The input, with text in place of the values that a list would spell otherwise. */
static const char *
spell_values (MrTalendStep *step, const MrTalendLink *input, MrTalendTable lists)
{
  const char **values = mr_talend_by_name (step, mr_talend_row_of (input), input->schema);
  MrTalendSchema spelled = { 0 };

  for (guint i = 0; i < input->schema->count; i++) {
    const MrTalendColumn *column = &input->schema->columns[i];
    const gboolean is_changed = list_of (lists, column) >= 0 && !is_spelled_alike (column);

    mr_talend_extend (step, &spelled, column, NULL, is_changed ? "String" : NULL);
    if (is_changed)
      values[i] =
          mr_talend_unless_null (step, values[i], column, mr_talend_as_text (step, values[i], column));
  }
  return mr_talend_reshape (step, "text", input->from, mr_talend_row_of (input), &spelled, values);
}

static void
denormalize (MrTalendStep *step, gboolean is_sorted)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrTalendTable lists = mr_talend_table (step, "DENORMALIZE_COLUMNS");
  MrTalendSchema keys = { 0 }, given = { 0 };

  if (!input)
    return;

  const char *from = spell_values (step, input, lists);
  for (guint i = 0; i < input->schema->count; i++)
    if (list_of (lists, &input->schema->columns[i]) < 0)
      mr_talend_extend (step, &keys, &input->schema->columns[i], NULL, NULL);
  from = is_sorted ? mr_talend_number_runs (step, from, &keys) : from;

  MrNode *node = mr_talend_add (step, "denormalize");
  mr_talend_set (node, "from", from, NULL);
  mr_talend_set (node, "order", is_sorted ? NULL : "nested-hash-maps", NULL);
  for (guint i = 0; i < input->schema->count; i++) {
    const MrTalendColumn *column = &input->schema->columns[i];
    const int list = list_of (lists, column);

    mr_talend_extend (step, &given, column, NULL, list < 0 ? NULL : "String");
    if (list >= 0)
      add_list (step, lists, (guint) list, column);
    else if (mr_talend_is (column, "BigDecimal"))
      mr_talend_set (node, "same-scale", "true", NULL);
  }
  if (is_sorted)
    mr_talend_extend (step, &given, &(MrTalendColumn){ 0 }, MR_TALEND_RUN, "Long");
  mr_talend_set (node, "if-empty", node->children->len == given.count ? "nothing" : NULL, NULL);
  mr_talend_count (step, node, "NB_LINE", "out");
  mr_talend_route_by_name (step, "FLOW", step->id, &given);
}

static void
tDenormalize (MrTalendStep *step)
{
  denormalize (step, FALSE);
}

/* Talend needs ROW_COUNT only to know the last row, and loses the last group if it is wrong. */
static void
tDenormalizeSortedRow (MrTalendStep *step)
{
  denormalize (step, TRUE);
}

/* tPivotToColumnsDelimited */

/* As Java's StringBuilder has it. `row` is the row's name. */
static const char *
spell_cell (MrTalendStep *step, const char *row, const MrTalendColumn *column)
{
  const char *java = mr_talend_printf (step, "%s.%s", row, column->name);

  if (mr_talend_is (column, "Date"))
    return mr_talend_printf (step, "%s == null ? \"null\" : %s", java,
                             mr_talend_as_text (step, java, column));
  return mr_talend_printf (step, "String.valueOf(%s)", java);
}

/* The aggregate's last column. Floats are added as the decimals that they are written as. */
static MrTalendColumn
add_cell (MrTalendStep *step, const MrTalendLink *input, const MrTalendColumn *of)
{
  const char *function = mr_talend_get (step, "AGGREGATION_FUNCTION", "sum");
  MrNode *node = mr_node_add (step->node, "column");
  MrTalendColumn cell = *of;

  cell.name = CELL;
  mr_talend_set (node, "name", CELL, NULL);
  mr_talend_set (node, "function", function, NULL);
  if (g_str_equal (function, "count"))
    cell.type = "Long";
  else if (g_str_equal (function, "sum") && mr_talend_mentions ("Float Double", of->type))
    mr_talend_set (node, "value",
                   mr_talend_printf (step, "new BigDecimal(String.valueOf(%s.%s))", input->name, of->name),
                   NULL);
  else if (mr_talend_mentions ("min max", function) && mr_talend_is (of, "String"))
    mr_talend_problem (step, "%s of a column of text is not supported", function);
  else
    mr_talend_set (node, "of", of->name, NULL);
  mr_talend_set (node, "nulls", mr_talend_mentions ("first last", function) ? "take" : NULL, NULL);
  return cell;
}

static void
add_table_writer (MrTalendStep *step, MrNode *table)
{
  const gboolean is_csv = mr_talend_flag (step, "CSV_OPTION", FALSE);
  MrNode *writer = mr_talend_add_helper (step, "file-output-delimited", "file", mr_node_get (table, "id"));

  mr_talend_set_separator (step, table, "separator", "FIELDSEPARATOR", "\";\"");
  mr_talend_set (table, "quote", is_csv ? mr_talend_first_char (step, "TEXT_ENCLOSURE", "\"\\\"\"") : "",
                 "\"");
  if (is_csv && g_str_equal (mr_talend_first_char (step, "ESCAPE_CHAR", "\"\\\"\""), "\\"))
    mr_talend_set (table, "escape", "\\", NULL);
  mr_talend_set_plain_output (step, writer);
  mr_talend_set_encoding (step, writer, "ISO-8859-15");
  mr_talend_set (writer, "bad-characters", mr_node_get (writer, "encoding") ? "replace" : NULL, NULL);
  mr_talend_set (writer, "header", "false", NULL);
  mr_talend_set (writer, "quote", "never", NULL);
  if (!g_str_equal (mr_talend_text (step, "ROWSEPARATOR", "\"\\n\""), "\n"))
    mr_talend_set_separator (step, writer, "row-separator", "ROWSEPARATOR", NULL);
  if (mr_talend_flag (step, "DELETE_EMPTYFILE", FALSE)) {
    mr_talend_set (table, "if-empty", "nothing", NULL);
    mr_talend_set (writer, "if-empty", "remove", NULL);
  }
}

/* The columns of the groups and then the pivot's, each once. Gives the list of the former. */
static const char *
read_pivot_keys (MrTalendStep *step, const MrTalendSchema *schema, const MrTalendColumn *on,
                 MrTalendSchema *keys)
{
  MrTalendTable groups = mr_talend_table (step, "GROUPBYS");
  const char *by = NULL;

  for (guint row = 0; row < groups.count; row++) {
    const MrTalendColumn *column =
        mr_talend_needed_column (step, schema, mr_talend_cell (groups, row, "INPUT_COLUMN"));

    if (column && !mr_talend_column (keys, column->name))
      mr_talend_append (step, &by, ", ", mr_talend_extend (step, keys, column, NULL, NULL)->name);
  }
  if (!mr_talend_column (keys, on->name))
    mr_talend_extend (step, keys, on, NULL, NULL);
  return by;
}

/* ID_NB_LINE_OUT, by a step called ID_NB. */
static void
count_lines (MrTalendStep *step, const char *by)
{
  MrNode *node = mr_talend_add_helper (step, "first-seen", "NB", step->id);

  mr_talend_set (node, "by", by, NULL);
  mr_talend_set (node, "counters", "LINE_OUT=out", NULL);
}

static void
tPivotToColumnsDelimited (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendColumn *on =
      mr_talend_needed_column (step, schema, mr_talend_get (step, "PIVOT_COLUMN", NULL));
  const MrTalendColumn *of =
      mr_talend_needed_column (step, schema, mr_talend_get (step, "AGGREGATION_COLUMN", NULL));
  MrTalendSchema given = { 0 }, spelled = { 0 };
  const char *keys = NULL;

  if (!input || !on || !of)
    return;

  const char *by = read_pivot_keys (step, schema, on, &given);
  for (guint i = 0; i < given.count; i++)
    mr_talend_append (step, &keys, ", ", given.columns[i].name);
  mr_talend_set (mr_talend_add (step, "aggregate"), "by", keys, NULL);

  const MrTalendColumn cell = add_cell (step, input, of);
  mr_talend_extend (step, &given, &cell, NULL, NULL);

  const char **values = mr_arena_array (step->import->arena, const char *, given.count);
  for (guint i = 0; i < given.count; i++) {
    mr_talend_extend (step, &spelled, &given.columns[i], NULL, "String");
    values[i] = spell_cell (step, "row", &given.columns[i]);
  }

  MrNode *table = mr_talend_add_helper (
      step, "cross-table", "table",
      mr_talend_reshape (step, "text", step->id, (MrTalendRow){ "row", &given }, &spelled, values));
  mr_talend_set (table, "by", by, NULL);
  mr_talend_set (table, "on", on->name, NULL);
  mr_talend_set (table, "of", CELL, NULL);
  add_table_writer (step, table);
  if (by && mr_talend_is_read (step, "NB_LINE_OUT"))
    count_lines (step, by);
  mr_talend_pass_on (step);
}

const MrTalendTranslator mr_talend_groups[] = {
  { "tUniqRow", tUniqRow, .becomes = "first-seen unique", .limits = "keys of type Object" },
  { "tDenormalize", tDenormalize, .becomes = "denormalize", .limits = "columns that become a List" },
  { "tDenormalizeSortedRow", tDenormalizeSortedRow, .becomes = "map denormalize",
    .limits = "columns that become a List" },
  { "tPivotToColumnsDelimited", tPivotToColumnsDelimited,
    .becomes = "aggregate cross-table file-output-delimited",
    .limits = "advanced separators; min and max of text", .ignores = "CREATE" },
  { .kind = NULL },
};
