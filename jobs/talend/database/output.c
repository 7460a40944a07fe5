/* The components that write a table, or make one. */
#include "jobs/talend/database/database.h"

typedef struct {
  const char *choice, *action;
  const char *on_duplicate; /* for those that go by the table's own indexes */
  const char *key_box;      /* of FIELD_OPTIONS, if it needs keys */
} Action;

static const Action actions[] = {
  { "INSERT", .action = "insert" },
  { "SINGLE_INSERT", .action = "insert" },
  { "COPY", .action = "insert" },
  { "APPEND", .action = "insert" },
  { "UPDATE", "update", .key_box = "UPDATE_KEY" },
  { "DELETE", "delete", .key_box = "DELETE_KEY" },
  { "INSERT_OR_UPDATE", "upsert", .key_box = "UPDATE_KEY" },
  { "UPDATE_OR_INSERT", "upsert", .key_box = "UPDATE_KEY" },
  { "UPSERT", "upsert", .key_box = "UPDATE_KEY" },
  { "INSERT_IF_NOT_EXIST", "insert-missing", .key_box = "UPDATE_KEY" },
  { "REPLACE", "insert", .on_duplicate = "replace" },
  { "INSERT_ON_DUPLICATE_KEY_UPDATE", "insert", .on_duplicate = "update" },
  { "INSERT_IGNORE", "insert", .on_duplicate = "skip" },
  { "IGNORE", "insert", .on_duplicate = "skip" },
};

static const Action *
action_of (MrTalendStep *step)
{
  const char *choice = mr_talend_get (step, "DATA_ACTION", mr_talend_get (step, "ACTION", "INSERT"));

  for (const Action *action = actions; action < actions + G_N_ELEMENTS (actions); action++)
    if (g_str_equal (action->choice, choice))
      return action;
  mr_talend_problem (step, "the action %s is not supported", choice);
  return actions;
}

gboolean
mr_talend_set_table_action (MrTalendStep *step, MrNode *node)
{
  static const char *const choices[][2] = {
    { "NONE", NULL },
    { "CLEAR", "clear" },
    { "TRUNCATE TRUNCATE_REUSE_STORAGE", "truncate" },
    { "CREATE CREATE_TABLE", "create" },
    { "CREATE_IF_NOT_EXISTS CREATE_IF_NOT_EXIST", "create-if-missing" },
    { "DROP_CREATE", "drop-and-create" },
    { "DROP_IF_EXISTS_AND_CREATE DROP_IF_EXIST_CREATE", "replace" },
  };
  const char *older = mr_talend_flag (step, "CLEAR_TABLE", FALSE) ? "CLEAR" : "NONE";
  const char *choice = g_str_equal (step->kind, "tCreateTable")
                           ? mr_talend_get (step, "TABLEACTION", "CREATE")
                           : mr_talend_get (step, "TABLE_ACTION", older);

  for (gsize i = 0; i < G_N_ELEMENTS (choices); i++)
    if (mr_talend_mentions (choices[i][0], choice)) {
      mr_talend_set (node, "table-action", choices[i][1], NULL);
      if (!strstr (choice, "CREATE"))
        return FALSE;
      mr_talend_set (node, "definitions-for", mr_talend_product (step)->scheme, NULL);
      return TRUE;
    }
  mr_talend_problem (step, "the action on its table, %s, is not supported", choice);
  return FALSE;
}

static const char *
recased (MrTalendStep *step, const char *name)
{
  gboolean lowers = mr_talend_flag (step, "CONVERT_COLUMN_TABLE_TO_LOWERCASE", FALSE),
           raises = mr_talend_flag (step, "CONVERT_COLUMN_TABLE_TO_UPPERCASE", FALSE);

  if (!name || (!lowers && !raises))
    return name;
  if (strstr (name, "${")) {
    mr_talend_note (step, "a name that is computed is taken in the case that it has");
    return name;
  }

  g_autofree char *other = lowers ? g_utf8_strdown (name, -1) : g_utf8_strup (name, -1);
  return mr_talend_printf (step, "%s", other);
}

const char *
mr_talend_stored_name (MrTalendStep *step, const MrTalendColumn *column)
{
  g_autoptr (GString) name = g_string_new (mr_talend_attribute (column->element, "originalDbColumnName"));

  /* Studio keeps the quotes that a name needs. */
  g_string_replace (name, "\\\"", "", 0);
  g_string_replace (name, "\"", "", 0);
  g_string_replace (name, "`", "", 0);
  return recased (step, mr_talend_printf (step, "%s", name->len ? name->str : column->name));
}

/* Columns */

typedef struct {
  MrTalendStep *step;
  MrNode *node;
  const Action *action;
  gboolean makes_table;
  MrTalendTable options; /* no rows unless they count */
  MrTalendTable additions;
  const char *keys, *primary_key;
} Writer;

static gboolean
has_option (const Writer *writer, const MrTalendColumn *column, const char *box, gboolean usual)
{
  return writer->options.count ? mr_talend_ticked (writer->options, column->name, box) : usual;
}

static gboolean
is_identity (MrTalendStep *step, const MrTalendColumn *column)
{
  return mr_talend_flag (step, "SPECIFY_IDENTITY_FIELD", FALSE)
         && !mr_talend_flag (step, "IDENTITY_INSERT", FALSE)
         && g_str_equal (mr_talend_get (step, "IDENTITY_FIELD", ""), column->name);
}

static gboolean
is_key (const Writer *writer, const MrTalendColumn *column)
{
  const char *only = mr_talend_get (writer->step, "UPSERT_KEY", NULL);

  if (!writer->action->key_box)
    return FALSE;
  if (g_str_equal (writer->action->choice, "UPSERT")
      && !mr_talend_flag (writer->step, "USE_SCHEMA_KEYS", FALSE) && only)
    return g_ascii_strcasecmp (only, column->name) == 0;
  return has_option (writer, column, writer->action->key_box, column->key);
}

/* Adds the table's column that stands for one of the schema. */
static MrNode *
add_column (Writer *writer, const char *name, const MrTalendColumn *column)
{
  MrTalendStep *step = writer->step;
  MrNode *node = mr_node_add (writer->node, "column");
  gboolean inserts = has_option (writer, column, "INSERTABLE", TRUE) && !is_identity (step, column),
           updates = has_option (writer, column, "UPDATABLE", !column->key) || is_key (writer, column);

  /* A plain insert updates nothing. */
  updates |= !writer->action->key_box && g_strcmp0 (writer->action->on_duplicate, "update") != 0 && inserts;
  node->line = column->element->line;
  mr_talend_set (node, "name", name, NULL);
  mr_talend_set (node, "write", inserts ? (updates ? NULL : "insert") : updates ? "update" : "never", NULL);
  if (is_key (writer, column))
    mr_talend_append (step, &writer->keys, ", ", column->name);
  if (column->key)
    mr_talend_append (step, &writer->primary_key, ", ", name);
  return node;
}

/* Gives how many there are. One that replaces the column is written when that would be. */
static guint
add_additions (Writer *writer, const MrTalendColumn *column, const char *position)
{
  MrTalendStep *step = writer->step;
  MrTalendTable table = writer->additions;
  guint count = 0;

  for (guint i = 0; i < table.count; i++) {
    if (!g_str_equal (mr_talend_cell (table, i, "REFCOL"), column->name)
        || !g_str_equal (mr_talend_cell (table, i, "POS"), position))
      continue;

    const char *name = recased (step, mr_talend_template (step, mr_talend_cell (table, i, "NAME"))),
               *sql = mr_talend_joined_template (step, mr_talend_cell (table, i, "SQL"));
    gboolean replaces = g_str_equal (position, "REPLACE");
    MrNode *node = replaces ? add_column (writer, name, column) : mr_node_add (writer->node, "column");

    mr_talend_set (node, "name", name, NULL);
    mr_talend_set (node, "of", replaces ? column->name : NULL, name);
    mr_talend_set (node, "sql", sql, "?");
    mr_talend_set (node, "definition", writer->makes_table ? mr_talend_cell (table, i, "DATATYPE") : NULL,
                   "");
    count++;
  }
  return count;
}

/* The newer components take a null for a column that the input lacks. */
static void
check_given (const Writer *writer, const MrTalendColumn *column)
{
  const MrTalendLink *input = mr_talend_input (writer->step);
  const char *action = writer->action->action;
  gboolean inserts = !mr_talend_mentions ("update delete", action),
           updates = mr_talend_mentions ("update upsert", action);

  if (input && !mr_talend_has (writer->step->element, MR_TALEND_WAS_JSON)
      && (is_key (writer, column) || (updates && has_option (writer, column, "UPDATABLE", TRUE))
          || (inserts && has_option (writer, column, "INSERTABLE", TRUE)
              && !is_identity (writer->step, column))))
    mr_talend_needed_column (writer->step, input->schema, column->name);
}

static const char *
definition_of (MrTalendStep *step, const MrTalendColumn *column)
{
  const char *definition = mr_talend_definition (step, column, column->key);

  if (!is_identity (step, column))
    return definition;
  return mr_talend_printf (step, "%.*s IDENTITY(%s, %s) NOT NULL", (int) strcspn (definition, " "),
                           definition, mr_talend_text (step, "START_VALUE", "1"),
                           mr_talend_text (step, "STEP", "1"));
}

static void
add_columns (Writer *writer)
{
  MrTalendStep *step = writer->step;
  const MrTalendSchema *schema = mr_talend_schema (step);

  for (guint c = 0; c < schema->count; c++) {
    const MrTalendColumn *column = &schema->columns[c];

    mr_talend_type (step, column->type);
    add_additions (writer, column, "BEFORE");
    if (!add_additions (writer, column, "REPLACE")) {
      const char *name = mr_talend_stored_name (step, column);
      MrNode *node = add_column (writer, name, column);

      check_given (writer, column);
      mr_talend_set (node, "of", column->name, name);
      mr_talend_set (node, "definition", writer->makes_table ? definition_of (step, column) : NULL, NULL);
      if (node->attributes->len == 1)
        g_ptr_array_remove (writer->node->children, node);
    }
    add_additions (writer, column, "AFTER");
  }
}

static void
set_keys (const Writer *writer)
{
  MrTalendStep *step = writer->step;
  gboolean matches_nulls = mr_talend_flag (step, "SUPPORT_NULL_WHERE", FALSE);

  if (writer->makes_table)
    mr_talend_set (writer->node, "primary-key", writer->primary_key ? writer->primary_key : "",
                   writer->keys ? writer->keys : "");
  if (!writer->action->key_box)
    return;
  if (!writer->keys)
    mr_talend_problem (step, "its action is %s, for which its schema must have a key",
                       writer->action->choice);
  mr_talend_set (writer->node, "keys", writer->keys, NULL);
  mr_talend_set (writer->node, "null-keys", matches_nulls ? "match" : "unmatched", NULL);
  if (!g_str_equal (writer->action->action, "upsert")
      && mr_talend_output (step, mr_talend_db_connector (step)))
    mr_talend_set (writer->node, "unmatched", "pass", NULL);
}

MrNode *
mr_talend_add_table_writer (MrTalendStep *step, const char *from)
{
  MrNode *node =
      from ? mr_talend_add (step, "database-output") : mr_talend_add_writer (step, "database-output");
  Writer writer = { step, node, action_of (step), .additions = mr_talend_table (step, "ADD_COLS") };

  mr_talend_set (node, "from", from, NULL);
  mr_talend_set_database (step, node);
  mr_talend_set (node, "table", recased (step, mr_talend_table_name (step, "TABLE")), NULL);
  writer.makes_table = mr_talend_set_table_action (step, node);
  mr_talend_set (node, "action", writer.action->action, "insert");
  mr_talend_set (node, "identity-insert", mr_talend_flag (step, "IDENTITY_INSERT", FALSE) ? "true" : NULL,
                 NULL);
  mr_talend_set (node, "on-duplicate", writer.action->on_duplicate, NULL);
  if (mr_talend_flag (step, "USE_FIELD_OPTIONS", FALSE))
    writer.options = mr_talend_table (step, "FIELD_OPTIONS");
  if (mr_talend_schema (step)->count == 0)
    mr_talend_problem (step, "its schema has no columns");
  add_columns (&writer);
  set_keys (&writer);
  return node;
}

/* Talend does not catch the error of the query with which some actions look for a row. Only SQLite's driver
 * looks at the table before the first row. */
static gboolean
outlasts_missing_table (MrTalendStep *step)
{
  return !mr_talend_flag (step, "DIE_ON_ERROR", FALSE) && !mr_talend_is_database (step, "sqlite")
         && !mr_talend_mentions ("INSERT_OR_UPDATE INSERT_IF_NOT_EXIST", action_of (step)->choice);
}

/* Settings that mostly change no result. */
static void
check_options (MrTalendStep *step)
{
  const MrTalendSchema *schema = mr_talend_schema (step);
  MrTalendTable hints = mr_talend_table (step, "HINT_OPTIONS");
  gboolean has_date = FALSE;

  for (guint i = 0; i < hints.count && mr_talend_flag (step, "USE_HINT_OPTIONS", FALSE); i++)
    if (g_regex_match_simple ("ignore", mr_talend_cell (hints, i, "HINT"), G_REGEX_CASELESS | G_REGEX_RAW, 0))
      mr_talend_problem (step, "a hint to ignore errors is not supported");
  for (guint i = 0; i < schema->count; i++)
    has_date |=
        g_ascii_strcasecmp (mr_talend_attribute (schema->columns[i].element, "sourceType"), "DATE") == 0;
  if (!mr_talend_flag (step, "USE_TIMESTAMP_FOR_DATE_TYPE", TRUE) && has_date)
    mr_talend_problem (step, "writing dates without their time of day is not supported");
  if (mr_talend_flag (step, "ON_DUPLICATE_KEY_UPDATE", FALSE)
      && mr_talend_table (step, "DUPLICATED_KEYS").count && g_str_equal (action_of (step)->choice, "INSERT"))
    mr_talend_problem (step, "an ON DUPLICATE KEY clause of its own is not supported");
}

static void
translate_output (MrTalendStep *step)
{
  const MrTalendLink *input = mr_talend_input (step);

  /* The newer components make do with the input's schema. */
  if (input && mr_talend_schema (step)->count == 0 && mr_talend_has (step->element, MR_TALEND_WAS_JSON))
    g_ptr_array_insert (step->schemas, 0, (gpointer) input->schema);

  MrTalendDbRows rows = mr_talend_db_rows (step, TRUE);
  MrNode *node = mr_talend_add_table_writer (step, rows.from);

  mr_talend_set (node, "on-error", outlasts_missing_table (step) ? "reject" : NULL, NULL);
  check_options (step);
  mr_talend_set (node, "leave-out", rows.line, NULL);
  mr_talend_count (step, node, "NB_LINE_REJECTED", "rejected");
  mr_talend_route_db_rows (step, &rows);
}

static void
translate_create_table (MrTalendStep *step)
{
  if (mr_talend_product (step))
    mr_talend_add_table_writer (step, NULL);
  else
    mr_talend_problem (step, "the database %s is not supported", mr_talend_get (step, "DBTYPE", ""));
}

const MrTalendTranslator mr_talend_db_outputs[] = {
  { "tDBOutput", translate_output, .becomes = "database-output",
    .limits = "spatial options, and an insert's own ON DUPLICATE KEY clause",
    .ignores = MR_TALEND_DB_BOXES
    "EXTENDINSERT SAVE_POINT ENABLE_DEBUG_MODE USE_HINT_OPTIONS "
    "TRIM_CHAR USE_BATCH_AND_USE_CONN USE_CASCADE NO_COMMIT ABORT_ON_ERROR BATCH_MODE CREATE_PROJECTION "
    "USE_COMMIT_CONTROL "
    "USE_BATCH_INSERT_OPTIMIZATION USE_STATEMENT STANDARD_SYNTAX USE_SCHEMA_KEYS TO_UPPERCASE" },
  { "tCreateTable", translate_create_table, .becomes = "database-output", .limits = "temporary tables",
    .ignores =
        MR_TALEND_DB_BOXES "CASESENSITIVE VERTICA_USE_CASCADE VERTICA_CREATE_PROJECTION CONNECTION_FLAG" },
  { .kind = NULL },
};
