/* The components that run SQL as the job writes it. */
#include "jobs/talend/database/database.h"

/* Talend pastes values in. */
static void
set_sql (MrTalendStep *step, MrNode *node, const char *java)
{
  const char *expression = mr_talend_expression (step, java);
  const char *sql = expression ? mr_talend_joined_template (step, expression) : "";

  if (!*sql)
    mr_talend_problem (step, "it has no query");
  mr_talend_set (node, "paste", strstr (sql, "${") ? "true" : NULL, NULL);
  node->text = g_strdup (sql);
}

static const char *
parameter_type (const char *setter)
{
  return g_str_equal (setter, "Int")     ? "Integer"
         : g_str_equal (setter, "Bytes") ? "byte[]"
         : *setter                       ? setter
                                         : "Object";
}

/* `question` is NULL unless the node is its query. */
static void
add_parameters (MrTalendStep *step, MrNode *node, MrTalendQuestion *question)
{
  MrTalendTable table = mr_talend_table (step, "SET_PREPAREDSTATEMENT_PARAMETERS");

  if (!mr_talend_flag (step, "USE_PREPAREDSTATEMENT", FALSE))
    return;
  for (guint number = 1, left = table.count; left; number++) {
    const char *value = NULL;

    for (guint i = 0; i < table.count; i++)
      if (g_str_equal (mr_talend_cell (table, i, "PARAMETER_INDEX"), mr_talend_printf (step, "%u", number))) {
        value = mr_talend_expression (step, mr_talend_cell (table, i, "PARAMETER_VALUE"));
        if (value && question)
          value = mr_talend_hand_over (question, value,
                                       parameter_type (mr_talend_cell (table, i, "PARAMETER_TYPE")));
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
    mr_talend_append (step, &names, ", ", mr_talend_stored_name (step, &schema->columns[i]));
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
      mr_talend_set (declared, "trim", "both", NULL);
    if (is_text && has_blanks)
      mr_talend_set (declared, "default", "", NULL);
    if (!column->nullable && !is_text && !mr_talend_is (column, "Date"))
      mr_talend_set (declared, "required", "true", NULL);
  }
  mr_talend_set (node, "match", "position", NULL);
}

static void
translate_input (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "database-input");

  mr_talend_set_database (step, node);
  set_sql (step, node, query_of (step));
  add_parameters (step, node, NULL);
  declare_columns (step, node);
}

/* Row */

static const MrTalendLink *
link_to_parser (MrTalendStep *step)
{
  const MrTalendLink *link = mr_talend_output (step, mr_talend_db_connector (step));

  return link && g_str_equal (link->target->kind, "tParseRecordSet")
                 && mr_talend_flag (step, "PROPAGATE_RECORD_SET", FALSE)
             ? link
             : NULL;
}

/* A cell names a column of the result, which is then trimmed. */
static const char *
read_attribute (MrTalendStep *parser, MrNode *query, const MrTalendColumn *column, MrTalendSchema *answers)
{
  MrTalendTable table = mr_talend_table (parser, "ATTRIBUTE_TABLE");
  const char *name = NULL;

  for (guint i = 0; i < table.count; i++)
    if (g_str_equal (mr_talend_cell (table, i, "SCHEMA_COLUMN"), column->name))
      name = mr_talend_template (parser, mr_talend_cell (table, i, "VALUE"));
  if (!name || !*name)
    return NULL;

  MrNode *node = mr_talend_declare_read (parser, query, column, MR_EMPTY_IS_DEFAULT);
  mr_talend_set (node, "of", name, column->name);
  mr_talend_set (node, "trim", "both", NULL);
  mr_talend_extend (parser, answers, column, NULL, NULL);
  return mr_talend_printf (parser, MR_TALEND_ANSWER ".%s", column->name);
}

/* The link takes the rows that its tParseRecordSet would make. */
static void
translate_record_set (MrTalendStep *step, const MrTalendLink *link)
{
  const MrTalendSchema *schema = mr_talend_schema (link->target);
  const char **values = mr_arena_array (step->import->arena, const char *, schema->count);
  const char *java = mr_talend_expression (step, mr_talend_memo (step, "QUERY"));
  MrTalendQuestion question = mr_talend_question (step);
  MrTalendSchema answers = { 0 };

  set_sql (step, question.query,
           !java                             ? ""
           : mr_talend_constant (step, java) ? java
                                             : mr_talend_hand_over (&question, java, "String"));
  add_parameters (step, question.query, &question);
  for (guint i = 0; i < schema->count; i++)
    values[i] = read_attribute (link->target, question.query, &schema->columns[i], &answers);
  if (answers.count == 0 || mr_talend_output (step, "REJECT"))
    mr_talend_problem (step, answers.count ? "a record set with rejects is not supported"
                                           : "nothing is read of its record set");
  mr_talend_route (step, link->connector, mr_talend_answer (&question, &answers, schema, values));
}

static void
translate_parser (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_needed_input (step);

  if (input && link_to_parser (input->source) != input)
    mr_talend_problem (step, "its record set must come straight from the component that makes it");
  mr_talend_set (mr_node_add (mr_talend_add (step, "map"), "output"), "name", "out", NULL);
}

static void
translate_row (MrTalendStep *step)
{
  if (link_to_parser (step)) {
    translate_record_set (step, link_to_parser (step));
    return;
  }

  MrTalendDbRows rows = mr_talend_db_rows (step, FALSE);
  MrNode *node = mr_talend_add (step, "database-statement");
  const char *counter = mr_talend_get (step, "USE_NB_LINE", "NONE");

  mr_talend_set (node, "from", rows.from, NULL);
  mr_talend_set_database (step, node);
  set_sql (step, node, mr_talend_memo (step, "QUERY"));
  add_parameters (step, node, NULL);
  if (!g_str_equal (counter, "NONE"))
    mr_talend_set (node, "count-as", counter, NULL);
  mr_talend_route_db_rows (step, &rows);
}

const MrTalendTranslator mr_talend_db_queries[] = {
  { "tDBInput", translate_input, .becomes = "database-input", .limits = "spatial and XML types",
    .ignores = MR_TALEND_DB_BOXES "TO_UPPERCASE" },
  { "tDBRow", translate_row, .becomes = "database-statement",
    .ignores = MR_TALEND_DB_BOXES "DIE_ON_ERROR PROPAGATE_RECORD_SET" },
  { "tParseRecordSet", translate_parser, .becomes = "database-input map",
    .limits = "steps between it and its tDBRow" },
  { .kind = NULL },
};
