/* The components that run SQL as the job writes it. */
#include "jobs/talend/database/database.h"

/* Talend pastes values in. */
static void
set_sql (MrTalendStep *step, MrNode *node, const char *java)
{
  const char *expression = mr_talend_row_expression (step, java);
  const char *sql = expression ? mr_talend_joined_template (step, expression) : "";

  if (!*sql)
    mr_talend_problem (step, "it has no query");
  mr_talend_set (node, "paste", strstr (sql, "${") ? "true" : NULL, NULL);
  node->text = g_strdup (sql);
}

static void
add_parameters (MrTalendStep *step, MrNode *node)
{
  MrTalendTable table = mr_talend_table (step, "SET_PREPAREDSTATEMENT_PARAMETERS");

  if (!mr_talend_flag (step, "USE_PREPAREDSTATEMENT", FALSE))
    return;
  for (guint number = 1, left = table.count; left; number++) {
    const char *value = NULL;

    for (guint i = 0; i < table.count; i++)
      if (g_str_equal (mr_talend_cell (table, i, "PARAMETER_INDEX"), mr_talend_printf (step, "%u", number))) {
        value = mr_talend_row_expression (step, mr_talend_cell (table, i, "PARAMETER_VALUE"));
        left--;
      }
    if (!value) {
      mr_talend_problem (step, "parameter %u of its statement is not given", number);
      return;
    }
    mr_talend_set (mr_node_add (node, "parameter"), "value", value, NULL);
  }
}

/* Input */

/* Snowflake's can be given a table and a condition. */
static const char *
query_of (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  const char *names = NULL, *condition = mr_talend_get (step, "CONDITION", "\"\"");

  if (mr_talend_flag (step, "MANUAL_QUERY", !mr_talend_parameter (step->element, "CONDITION")))
    return mr_talend_memo (step, "QUERY");
  for (guint i = 0; i < schema->count; i++)
    names = mr_talend_join (step, names, ", ", mr_talend_stored_name (step, &schema->columns[i]));
  return mr_talend_printf (
      step, "%s + %s%s",
      mr_talend_quote (step, mr_talend_printf (step, "select %s from ", names ? names : "*")),
      mr_talend_get (step, "TABLE", "\"\""),
      g_str_equal (condition, "\"\"")
          ? ""
          : mr_talend_printf (step, " + \" where \" + %s", mr_talend_memo (step, "CONDITION")));
}

/* A column that is not nullable refuses a null, but for text and dates. */
static void
declare_columns (MrTalendStep *step, MrNode *node)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable trims = mr_talend_table (step, "TRIM_COLUMN");
  gboolean trims_all = mr_talend_flag (step, "TRIM_ALL_COLUMN", FALSE),
           has_blanks = mr_talend_flag (step, "NO_NULL_VALUES", FALSE);

  for (guint i = 0; i < schema->count; i++) {
    const MrTalendColumn *column = &schema->columns[i];
    MrNode *declared = mr_talend_declare (step, node, column);
    gboolean is_text = mr_talend_is (column, "String");

    if (mr_talend_is (column, "Object"))
      mr_talend_set (declared, "type", "string", NULL);
    if ((is_text || mr_talend_is (column, "Character"))
        && (trims_all || mr_talend_ticked (trims, column->name, "TRIM")))
      mr_talend_set (declared, "trim", "true", NULL);
    if (is_text && has_blanks)
      mr_talend_set (declared, "default", "", NULL);
    if (!column->nullable && !is_text && !mr_talend_is (column, "Date"))
      mr_talend_set (declared, "required", "true", NULL);
  }
  mr_talend_set (node, "match", "position", NULL);
  mr_talend_set (node, "short-rows", "null", NULL);
}

static void
translate_input (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "database-input");

  mr_talend_set_database (step, node);
  set_sql (step, node, query_of (step));
  add_parameters (step, node);
  declare_columns (step, node);
}

/* Row */

static void
translate_row (MrTalendStep *step)
{
  MrTalendDbRows rows = mr_talend_db_rows (step, FALSE);
  MrNode *node = mr_talend_add (step, "database-statement");
  const char *counter = mr_talend_get (step, "USE_NB_LINE", "NONE");

  mr_talend_set (node, "from", rows.from, NULL);
  mr_talend_set_database (step, node);
  set_sql (step, node, mr_talend_memo (step, "QUERY"));
  add_parameters (step, node);
  if (mr_talend_flag (step, "PROPAGATE_RECORD_SET", FALSE)
      && mr_talend_output (step, mr_talend_db_connector (step)))
    mr_talend_problem (step, "handing a record set on is not supported");
  if (!g_str_equal (counter, "NONE"))
    mr_talend_set (node, "count-as", counter, NULL);
  mr_talend_route_db_rows (step, &rows);
}

const MrTalendTranslator mr_talend_db_queries[] = {
  { "tDBInput", translate_input, .becomes = "database-input", .limits = "spatial and XML types",
    .ignores = MR_TALEND_DB_BOXES "TO_UPPERCASE" },
  { "tDBRow", translate_row, .becomes = "database-statement", .ignores = MR_TALEND_DB_BOXES },
  { .kind = NULL },
};
