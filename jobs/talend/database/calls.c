/* The components that ask the database something for each row, or list what it has. */
#include "jobs/talend/database/database.h"

MrTalendQuestion
mr_talend_question (MrTalendStep *step)
{
  MrTalendQuestion question = { .step = step,
                                .query = mr_talend_add_helper (step, "database-input", NULL, NULL) };

  mr_talend_set_database (step, question.query);
  step->node = question.query;
  return question;
}

const char *
mr_talend_hand_over (MrTalendQuestion *question, const char *java, const char *type)
{
  MrTalendStep *step = question->step;
  const char *key = mr_talend_printf (step, "\"%s.%u\"", step->id, ++question->n_values);

  if (!mr_talend_input (step))
    return java;
  mr_talend_append (step, &question->before, " ",
                    mr_talend_printf (step, "globalMap.put(%s, %s);", key, java));
  return mr_talend_printf (step, "(%s) globalMap.get(%s)", type, key);
}

const char *
mr_talend_answer (const MrTalendQuestion *question, const MrTalendSchema *answers,
                  const MrTalendSchema *schema, const char *const *values)
{
  MrTalendStep *step = question->step;
  const MrTalendLink *input = mr_talend_input (step);
  const MrTalendRow answer = { MR_TALEND_ANSWER, answers };

  if (!input)
    return mr_talend_reshape (step, "answers", step->id, answer, schema, values);

  MrTalendMapping mapping = mr_talend_mapping (
      step, mr_talend_add_helper (step, "map", "answers", input->from), mr_talend_row_of (input));
  MrNode *lookup = mr_node_add (mapping.node, "lookup");
  mr_talend_set (lookup, "from", step->id, NULL);
  mr_talend_set (lookup, "as", answer.name, NULL);
  mr_talend_set (lookup, "join", "inner", NULL);
  mr_talend_set (lookup, "match", "all", NULL);
  mr_talend_set (lookup, "reload", "always", NULL);
  mr_talend_set (lookup, "before", question->before, NULL);
  mr_talend_mapping_add_row (&mapping, answer);
  mr_talend_mapping_output (&mapping, "out", schema, values);
  return mr_node_get (mapping.node, "id");
}

/* The query's one value goes to the column of that name, and the others are the input's. */
static void
route_one_value (const MrTalendQuestion *question, const char *name)
{
  MrTalendStep *step = question->step;
  const MrTalendSchema *schema = mr_talend_schema (step);
  const MrTalendLink *input = mr_talend_input (step);
  const MrTalendColumn *column = mr_talend_needed_column (step, schema, name);

  if (!column)
    return;

  const char **values =
      mr_talend_by_name (step, input ? mr_talend_row_of (input) : (MrTalendRow){ 0 }, schema);
  values[column - schema->columns] = mr_talend_printf (step, MR_TALEND_ANSWER ".%s", name);
  mr_talend_set (question->query, "match", "position", NULL);
  mr_talend_declare (step, question->query, column);
  mr_talend_route (step, "FLOW",
                   mr_talend_answer (question,
                                     &(MrTalendSchema){ .columns = (MrTalendColumn *) column, .count = 1 },
                                     schema, values));
}

static void
translate_last_id (MrTalendStep *step)
{
  MrTalendQuestion question = mr_talend_question (step);

  question.query->text = g_strdup (mr_talend_is_database (step, "mysql") ? "SELECT LAST_INSERT_ID()"
                                   : mr_talend_is_database (step, "sqlserver")
                                       ? "SELECT @@IDENTITY"
                                       : "SELECT IDENTITY_VAL_LOCAL() FROM SYSIBM.SYSDUMMY1");
  route_one_value (&question, "last_insert_id");
}

/* Gives their markers. With a `question` they are its parameters. */
static const char *
add_arguments (MrTalendStep *step, MrNode *node, MrTalendQuestion *question)
{
  MrTalendTable arguments = mr_talend_table (step, "SP_ARGS");
  const MrTalendLink *input = mr_talend_input (step);
  const char *markers = NULL;

  for (guint i = 0; i < arguments.count; i++) {
    if (!g_str_equal (mr_talend_cell (arguments, i, "TYPE"), "IN")) {
      mr_talend_problem (step, "parameters that a procedure gives back are not supported");
      continue;
    }

    const MrTalendColumn *column =
        mr_talend_needed_column (step, input ? input->schema : NULL, mr_talend_cell (arguments, i, "COLUMN"));
    const char *value = column && input ? mr_talend_printf (step, "%s.%s", input->name, column->name) : NULL;
    if (value)
      mr_talend_set (mr_node_add (node, "parameter"), "value",
                     question ? mr_talend_hand_over (question, value, column->type) : value, NULL);
    mr_talend_append (step, &markers, ", ", "?");
  }
  return markers ? markers : "";
}

static void
set_call (MrTalendStep *step, MrNode *node, const char *before, const char *markers, const char *after)
{
  const char *name = mr_talend_table_name (step, "SP_NAME");

  node->text = g_strdup_printf ("%s%s(%s)%s", before, name ? name : "", markers, after);
  mr_talend_set (node, "paste", strstr (node->text, "${") ? "true" : NULL, NULL);
}

static void
translate_procedure (MrTalendStep *step)
{
  if (mr_talend_flag (step, "IS_FUNCTION", FALSE)) {
    MrTalendQuestion question = mr_talend_question (step);

    set_call (step, question.query, "SELECT ", add_arguments (step, question.query, &question),
              mr_talend_is_database (step, "oracle") ? " FROM DUAL"
              : mr_talend_is_database (step, "db2")  ? " FROM SYSIBM.SYSDUMMY1"
                                                     : "");
    route_one_value (&question, mr_talend_get (step, "RETURN", ""));
    return;
  }

  MrNode *node = mr_talend_add (step, "database-statement");
  const MrTalendLink *input = mr_talend_input (step);
  gboolean has_escape = mr_talend_is_database (step, "sqlserver sybase informix");
  mr_talend_set_database (step, node);
  set_call (step, node, has_escape ? "{call " : "CALL ", add_arguments (step, node, NULL),
            has_escape ? "}" : "");
  mr_talend_route_by_name (step, "FLOW", step->id, input ? input->schema : &(MrTalendSchema){ 0 });
}

/* Lists */

/* Each row gives a turn, in which globalMap has its values under `keys`. */
static void
add_list (MrTalendStep *step, const char *sql, const char *keys, const char *counter)
{
  MrNode *query = mr_talend_add_helper (step, "database-input", "query", NULL),
         *node = mr_talend_add (step, "publish-row");
  g_auto (GStrv) names = g_strsplit (keys, " ", -1);

  mr_talend_set_database (step, query);
  query->text = g_strdup (sql);
  mr_talend_set (query, "paste", strstr (sql, "${") ? "true" : NULL, NULL);
  mr_talend_set (query, "match", "position", NULL);
  for (char **name = names; *name; name++)
    mr_talend_set (mr_node_add (query, "column"), "name", *name, NULL);
  mr_talend_set (node, "from", mr_node_get (query, "id"), NULL);
  mr_talend_set (node, "prefix", mr_talend_printf (step, "%s_", step->id), NULL);
  mr_talend_count (step, node, counter, "in");
}

static const char *
in_own_schema (MrTalendStep *step)
{
  const char *schema = mr_talend_database_schema (step);

  return mr_talend_is_database (step, "mysql")
             ? "table_schema = DATABASE()"
             : mr_talend_printf (step, "'%s' IN ('', table_schema)", schema);
}

static void
translate_table_list (MrTalendStep *step)
{
  const char *where = mr_talend_text (step, "WHERE_CLAUSE", "\"\"");
  const char *more = *where ? mr_talend_printf (step, " AND (%s)", where) : "";

  add_list (
      step,
      mr_talend_is_database (step, "oracle")
          ? mr_talend_printf (step, "SELECT tname FROM tab WHERE tabtype = 'TABLE'%s ORDER BY tname", more)
          : mr_talend_printf (step,
                              "SELECT table_name FROM information_schema.tables WHERE table_type <> 'VIEW' "
                              "AND %s%s ORDER BY table_name",
                              in_own_schema (step), more),
      "CURRENT_TABLE", "NB_TABLE");
  if (!mr_talend_is_database (step, "mysql sqlserver oracle postgresql"))
    mr_talend_problem (step, "the component %s is not supported", step->kind);
}

static void
translate_column_list (MrTalendStep *step)
{
  const char *key =
      mr_talend_is_database (step, "mysql")
          ? "column_key"
          : "CASE WHEN EXISTS (SELECT 1 FROM information_schema.key_column_usage k JOIN "
            "information_schema.table_constraints t ON t.constraint_name = k.constraint_name WHERE "
            "t.constraint_type = 'PRIMARY KEY' AND k.table_schema = c.table_schema AND k.table_name = "
            "c.table_name AND k.column_name = c.column_name) THEN 'YES' ELSE 'NO' END";

  add_list (step,
            mr_talend_printf (
                step,
                "SELECT column_name, data_type, column_default, is_nullable, %s, character_maximum_length, "
                "character_octet_length, numeric_precision, numeric_scale, datetime_precision FROM "
                "information_schema.columns c "
                "WHERE %s AND table_name = '%s' ORDER BY ordinal_position",
                key, in_own_schema (step), mr_talend_text (step, "TABLE_NAME", "\"\"")),
            "COLUMN_NAME DATA_TYPE COLUMN_DEFAULT IS_NULLABLE COLUMN_KEY CHARACTER_MAXIMUM_LENGTH "
            "CHARACTER_OCTET_LENGTH "
            "NUMERIC_PRECISION NUMERIC_SCALE DATETIME_PRECISION",
            "NB_COLUMN");
  if (!mr_talend_is_database (step, "mysql sqlserver postgresql"))
    mr_talend_problem (step, "the component %s is not supported", step->kind);
}

const MrTalendTranslator mr_talend_db_calls[] = {
  { "tDBSP", translate_procedure, .becomes = "database-statement database-input map",
    .limits = "OUT parameters and record sets", .ignores = MR_TALEND_DB_BOXES },
  { "tDBLastInsertId", translate_last_id, .becomes = "database-input map", .ignores = MR_TALEND_DB_BOXES },
  { "tDBTableList", translate_table_list, .becomes = "database-input publish-row", .limits = "JDBC" },
  { "tDBColumnList", translate_column_list, .becomes = "database-input publish-row",
    .limits = "JDBC and Oracle" },
  { .kind = NULL },
};
