/* The components that pick, copy and order rows. */
#include "jobs/talend/conversions.h"
#include "jobs/talend/unite.h"

/* tFilterRow */

typedef struct {
  const char *test, *message; /* Java, and what a reject says if it is false */
} Condition;

static const char *
fill_holes (MrTalendStep *step, const char *snippet, const char *source, const char *operator,
            const char * target)
{
  g_autoptr (GString) java = g_string_new (snippet);

  g_string_replace (java, "$source", source, 0);
  g_string_replace (java, "$operator", operator, 0);
  g_string_replace (java, "$target", target, 0);
  return mr_talend_printf (step, "%s", java->str);
}

/* Talend spells the value and reads it again as the column's type. */
static const char *
number_for (MrTalendStep *step, const MrTalendColumn *column, const char *value)
{
  const gboolean is_whole = mr_talend_mentions ("Short Integer Long", column->type);
  const char *digits = mr_talend_constant (step, value);

  if (!digits || mr_talend_is (column, "Byte")
      || !g_regex_match_simple (is_whole ? "^-?(0|[1-9]\\d{0,8})$" : "^-?(0|[1-9]\\d*)(\\.\\d+)?$", digits, 0,
                                0))
    return mr_talend_printf (step, "ParserUtils.parseTo_%s(%s + \"\")", column->type, value);
  return mr_talend_is (column, "Float") ? mr_talend_printf (step, "%sf", digits) : digits;
}

/* A comparison of an object, which null fails whatever the operator. */
static const char *
compare_object (MrTalendStep *step, const MrTalendColumn *column, const char *source, const char *operator,
                const char * value)
{
  const gboolean is_text = mr_talend_is (column, "String") && mr_talend_constant (step, value);

  if (is_text && g_str_equal (operator, "=="))
    return fill_holes (step, "$source == $target", source, operator, value);
  if (mr_talend_is_number (column))
    value = number_for (step, column, value);
  return fill_holes (step,
                     is_text || mr_talend_is_number (column)
                         ? "$source != null && $source $operator $target"
                         : "$source != null && $source.compareTo($target) $operator 0",
                     source, operator, value);
}

static Condition
read_condition (MrTalendStep *step, const MrTalendLink *input, MrTalendTable table, guint row)
{
  const char *name = mr_talend_cell (table, row, "INPUT_COLUMN"),
             *function = mr_talend_cell (table, row, "FUNCTION");
  const char *operator= mr_talend_cell (table, row, "OPERATOR"),
             *value = mr_talend_cell (table, row, "RVALUE");
  const char *source = mr_talend_printf (step, "%s.%s", input->name, name), *colon = strchr (function, ':');
  const MrTalendColumn *column = mr_talend_needed_column (step, mr_talend_schema (step), name);

  if (*function)
    return (Condition){ fill_holes (step, function, source, operator, value),
                        fill_holes (step, colon ? colon + 1 : function, name, operator, value) };
  if (!column || mr_talend_is_primitive (column) || g_str_equal (value, "null"))
    return (Condition){ fill_holes (step, "$source $operator $target", source, operator, value),
                        fill_holes (step, "$source$operator$target", name, operator, value) };
  return (Condition){ compare_object (step, column, source, operator, value),
                      fill_holes (step, "$source.compareTo($target) $operator 0", name, operator, value) };
}

static Condition
read_advanced (MrTalendStep *step, const MrTalendLink *input)
{
  const char *java = mr_talend_expression (step, mr_talend_get (step, "ADVANCED_COND", ""));
  g_autoptr (GString) test = g_string_new (java);

  g_string_replace (test, "input_row", input->name, 0);
  return (Condition){ mr_talend_printf (step, "%s", test->str), "advanced condition" };
}

/* Talend evaluates every condition, so none guards the next. */
static const char *
join_tests (MrTalendStep *step, const Condition *conditions, guint count, gboolean needs_all)
{
  const char *all = NULL;

  if (count <= 1)
    return count ? conditions[0].test : "true";
  for (guint i = 0; i < count; i++)
    mr_talend_append (step, &all, needs_all ? " & " : " | ",
                      mr_talend_printf (step, "(%s)", conditions[i].test));
  return all;
}

static const char *
join_messages (MrTalendStep *step, const Condition *conditions, guint count, gboolean needs_all)
{
  const gboolean all_failed = !needs_all || count <= 1;
  const char *all = NULL;

  for (guint i = 0; i < count; i++) {
    const char *part = mr_talend_printf (step, "|%s failed", conditions[i].message);

    if (!all_failed)
      part = mr_talend_printf (step, "((%s) ? \"\" : %s)", conditions[i].test, mr_talend_quote (step, part));
    mr_talend_append (step, &all, all_failed ? "" : " + ", part);
  }
  return all_failed ? mr_talend_quote (step, all ? all + 1 : "")
                    : mr_talend_printf (step, "(%s).substring(1)", all);
}

static void
route_failed (MrTalendStep *step, const MrTalendLink *input, const char *message)
{
  const MrTalendSchema *schema = mr_talend_output (step, "REJECT")->schema;
  const MrTalendColumn *reason = mr_talend_column (schema, "errorMessage");
  const char **values = mr_talend_by_name (step, mr_talend_row_of (input), schema);

  if (reason)
    values[reason - schema->columns] = message;
  mr_talend_route (step, "REJECT",
                   mr_talend_reshape (step, "rejects", mr_talend_printf (step, "%s.else", step->id),
                                      mr_talend_row_of (input), schema, values));
}

static void
tFilterRow (MrTalendStep *step)
{
  const gboolean is_advanced = mr_talend_flag (step, "USE_ADVANCED", FALSE);
  const gboolean needs_all = !g_str_equal (mr_talend_get (step, "LOGICAL_OP", "&&"), "||");
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrTalendTable table = mr_talend_table (step, "CONDITIONS");
  Condition *conditions = mr_arena_array (step->import->arena, Condition, table.count + 1);
  const guint count = table.count + is_advanced;

  if (!input)
    return;
  for (guint row = 0; row < count; row++)
    conditions[row] =
        row < table.count ? read_condition (step, input, table, row) : read_advanced (step, input);

  MrNode *node = mr_talend_add (step, "filter");
  mr_talend_set (node, "condition", join_tests (step, conditions, count, needs_all), NULL);
  mr_talend_count (step, node, "NB_LINE_OK", "out");
  mr_talend_count (step, node, "NB_LINE_REJECT", "else+filtered");
  mr_talend_route_by_name (step, "FILTER", step->id, input->schema);
  if (mr_talend_output (step, "REJECT"))
    route_failed (step, input, join_messages (step, conditions, count, needs_all));
}

/* Copies */

static void
copy_columns (MrTalendStep *step, const char **(*pair) (MrTalendStep *, MrTalendRow, const MrTalendSchema *) )
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);

  if (!input)
    return;

  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  mr_talend_mapping_output (&mapping, "out", schema, pair (step, mapping.rows[0], schema));
}

static void
tFilterColumns (MrTalendStep *step)
{
  copy_columns (step, mr_talend_by_name);
}

static void
tReplicate (MrTalendStep *step)
{
  copy_columns (step, mr_talend_by_place);
}

static void
tSplitRow (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable table = mr_talend_table (step, "COL_MAPPING");
  const char **values = mr_arena_array0 (step->import->arena, const char *, schema->count);

  if (!input)
    return;

  /* With no mapping, Talend hands on a row of blanks for each. */
  MrTalendMapping mapping = mr_talend_mapping (step, mr_talend_add (step, "map"), mr_talend_row_of (input));
  for (guint row = 0; row < MAX (table.count, 1); row++) {
    for (guint i = 0; i < schema->count && table.count; i++)
      values[i] = mr_talend_expression (step, mr_talend_cell (table, row, schema->columns[i].name));
    mr_talend_set (mr_talend_mapping_output (&mapping, row ? NULL : "out", schema, values), "into",
                   row ? "out" : NULL, NULL);
  }
  mr_talend_count (step, mapping.node, "NB_LINE", "out");
}

/* tSampleRow */

static gboolean
has_plain_ranges (const char *text)
{
  g_auto (GStrv) parts = g_strsplit (text, ",", -1);

  for (char **part = parts; *part; part++) {
    const char *dots = strstr (*part, "..");

    if (!g_regex_match_simple ("^[1-9]\\d{0,8}(\\.\\.\\d{1,9})?$", *part, G_REGEX_DOLLAR_ENDONLY, 0)
        || (dots && g_ascii_strtoull (dots + 2, NULL, 10) < g_ascii_strtoull (*part, NULL, 10)))
      return FALSE;
  }
  return *text != '\0';
}

static void
tSampleRow (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  const char *range = mr_talend_get (step, "RANGE", "\"\"");

  if (!input)
    return;

  /* Without a letter in it, Talend takes the setting as text, in which a line break is a comma. */
  g_autoptr (GString) plain = g_string_new (range);
  g_string_replace (plain, "\n", ",", 0);
  g_string_replace (plain, "\"", "", 0);
  range = g_regex_match_simple ("[a-zA-Z]", range, 0, 0) ? mr_talend_template (step, range) : plain->str;

  MrNode *node = mr_talend_add (step, "sample");
  mr_talend_set (node, "rows", range, NULL);
  mr_talend_set (node, "odd-ranges", has_plain_ranges (range) ? NULL : "skip", NULL);
  mr_talend_route_by_name (step, "FLOW", step->id, input->schema);
}

/* tSortRow */

typedef struct {
  const MrTalendColumn *column;
  const char *text; /* the value to sort by if it is not the column's own, or else NULL */
  gboolean descends;
} Criterion;

static Criterion
read_criterion (MrTalendStep *step, const MrTalendLink *input, MrTalendTable table, guint row)
{
  const char *name = mr_talend_cell (table, row, "COLNAME"), *kind = mr_talend_cell (table, row, "SORT");
  const char *java = mr_talend_printf (step, "%s.%s", input->name, name);
  const MrTalendColumn *column = mr_talend_needed_column (step, mr_talend_schema (step), name);
  Criterion criterion = { column, NULL, !g_str_equal (mr_talend_cell (table, row, "ORDER"), "asc") };

  if (!column)
    return criterion;
  if (g_str_equal (kind, "num") ? mr_talend_mentions ("String Object List byte[]", column->type)
                                : !g_str_equal (kind, "alpha") && !mr_talend_is (column, "Date"))
    mr_talend_problem (step, "Bad sort criteria: couldn't sort column \"%s\" as %s.", name, kind);
  else if (g_str_equal (kind, "alpha") && mr_talend_mentions ("Date byte[]", column->type))
    criterion.text =
        mr_talend_printf (step, "%s == null ? \"null\" : %s", java, mr_talend_as_text (step, java, column));
  else if (g_str_equal (kind, "alpha") && !mr_talend_is (column, "String"))
    criterion.text = mr_talend_as_text (step, java, column);
  return criterion;
}

static void
tSortRow (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);
  MrTalendTable table = mr_talend_table (step, "CRITERIA");
  gboolean has_text = FALSE, is_computed = FALSE;
  const char *by = NULL;
  MrTalendSchema sorted = { 0 };

  if (!input)
    return;

  MrNode *node = mr_talend_add (step, "sort");
  for (guint row = 0; row < table.count; row++) {
    Criterion criterion = read_criterion (step, input, table, row);

    if (!criterion.column || mr_talend_column (&sorted, criterion.column->name))
      continue;

    const char *name = mr_talend_extend (step, &sorted, criterion.column, NULL, NULL)->name;
    MrNode *key = mr_node_add (node, "key");
    mr_talend_set (key, "value",
                   criterion.text ? criterion.text : mr_talend_printf (step, "%s.%s", input->name, name),
                   NULL);
    mr_talend_set (key, "order", criterion.descends ? "desc" : NULL, NULL);
    mr_talend_append (step, &by, ", ", mr_talend_printf (step, criterion.descends ? "%s desc" : "%s", name));
    is_computed |= criterion.text != NULL;
    has_text |= mr_talend_is (criterion.column, "String");
  }
  if (!by) {
    mr_talend_set (mr_node_add (node, "key"), "value", "0", NULL);
  } else if (!is_computed) {
    g_ptr_array_set_size (node->children, 0);
    mr_talend_set (node, "by", by, NULL);
  }
  mr_talend_set (node, "text-order", has_text ? "utf-16" : NULL, NULL);
  mr_talend_count (step, node, "SortIn_NB_LINE", "out");
  mr_talend_route_by_name (step, "FLOW", step->id, input->schema);
}

const MrTalendTranslator mr_talend_rows[] = {
  { "tFilterRow", tFilterRow, .becomes = "filter map" },
  { "tFilterColumns", tFilterColumns, .becomes = "map" },
  { "tReplicate", tReplicate, .becomes = "map" },
  { "tDummyRow", tReplicate, .becomes = "map" },
  { "tSplitRow", tSplitRow, .becomes = "map" },
  { "tUnite", mr_talend_translate_unite, .becomes = "unite map java-row" },
  { "tSampleRow", tSampleRow, .becomes = "sample" },
  { "tSortRow", tSortRow, .becomes = "sort", .ignores = "EXTERNAL CREATEDIR" },
  { "tExternalSortRow", tSortRow, .becomes = "sort", .ignores = "SET_INPUT_TEMP_DIR" },
  { .kind = NULL },
};
