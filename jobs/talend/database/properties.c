/* Since Studio 6.5, the JDBC and Snowflake components keep their settings as a Java object, written as JSON.
 * A setting in it is an object with a `storedValue`, and an object that comes again is a reference to its id.
 */
#include "formats/json/scan.h"
#include "jobs/talend/database/database.h"

/* The end of a setting's path, and its name in the older components. */
static const char *const names[][2] = {
  { ".referencedComponent.componentInstanceId", "CONNECTION" },
  { ".jdbcUrl", "URL" },
  { ".userPassword.userId", "USER" },
  { ".userPassword.password", "PASS" },
  { ".account", "ACCOUNT" },
  { ".regionID", "REGION" },
  { ".useCustomRegion", "USE_CUSTOM_REGION" },
  { ".customRegionID", "CUSTOM_REGION" },
  { ".authenticationType", "AUTHENTICATION" },
  { ".warehouse", "WAREHOUSE" },
  { ".db", "DBNAME" },
  { ".schemaName", "SCHEMA_DB" },
  { ".role", "ROLE" },
  { ".jdbcParameters", "PROPERTIES" },
  { ".shareConnection", "USE_SHARED_CONNECTION" },
  { ".sharedConnectionName", "SHARED_CONNECTION_NAME" },
  { ".useAutoCommit", "IS_USE_AUTO_COMMIT" },
  { ".autocommit", "AUTO_COMMIT" },
  { ".closeConnection", "CLOSE" },
  { ".tableName", "TABLE" },
  { ".sql", "QUERY" },
  { ".query", "QUERY" },
  { ".manualQuery", "MANUAL_QUERY" },
  { ".condition", "CONDITION" },
  { ".trimStringOrCharColumns", "TRIM_ALL_COLUMN" },
  { ".usePreparedStatement", "USE_PREPAREDSTATEMENT" },
  { ".propagateQueryResultSet", "PROPAGATE_RECORD_SET" },
  { ".dieOnError", "DIE_ON_ERROR" },
  { ".dataAction", "DATA_ACTION" },
  { ".outputAction", "DATA_ACTION" },
  { ".tableAction", "TABLE_ACTION" },
  { ".clearDataInTable", "CLEAR_TABLE" },
  { ".enableFieldOptions", "USE_FIELD_OPTIONS" },
  { ".upsertKeyColumn", "UPSERT_KEY" },
  { ".useSchemaKeysForUpsert", "USE_SCHEMA_KEYS" },
  { ".convertColumnsAndTableToUppercase", "TO_UPPERCASE" },
};

/* A table is an object with a list for each of its columns. */
static const struct {
  const char *object, *name;
  const char *cells; /* each list, and the cell that it gives */
} tables[] = {
  { "trimTable", "TRIM_COLUMN", "columnName SCHEMA_COLUMN trim TRIM" },
  { "preparedStatementTable", "SET_PREPAREDSTATEMENT_PARAMETERS",
    "values PARAMETER_VALUE indexs PARAMETER_INDEX indexes PARAMETER_INDEX" },
  { "additionalColumns", "ADD_COLS", "names NAME sqlExpressions SQL positions POS referenceColumns REFCOL" },
  { "fieldOptions", "FIELD_OPTIONS",
    "schemaColumns SCHEMA_COLUMN updateKey UPDATE_KEY deletionKey DELETE_KEY updatable UPDATABLE insertable "
    "INSERTABLE" },
};

static const char harmless[] =
    "useAuth useDataSource useCursor useBatch debug enableDBMapping enableSpecialTableName "
    "useQueryTimeout useDateMapping useSchemaDatePattern";

typedef struct {
  MrNode *node;      /* the component's */
  GHashTable *by_id; /* of MrNode */
  MrArena *arena;
} Reader;

/* An object or a list has children, named by their keys; any other value but null has `text`. */
static gboolean
read_value (Reader *reader, MrJsonScanner *scanner, MrNode *into)
{
  int first = mr_json_peek (scanner);
  MrText text;

  if (first < 0 || !mr_json_opens (first)) {
    if (!mr_json_scan_value (scanner, &text))
      return FALSE;
    into->text = first == 'n' ? NULL : g_strndup (text.data ? text.data : "", text.size);
    return TRUE;
  }

  MrJsonCursor cursor = mr_json_enter (scanner);
  while (mr_json_next (scanner, &cursor)) {
    MrNode *child = mr_node_add (into, cursor.is_object ? mr_text_to_string (cursor.key, reader->arena) : "");

    if (!read_value (reader, scanner, child))
      return FALSE;
    if (g_str_equal (child->name, "@id") && child->text)
      g_hash_table_insert (reader->by_id, child->text, into);
  }
  return !cursor.failed;
}

static const MrNode *
resolve (const Reader *reader, const MrNode *value)
{
  const MrNode *id = value ? mr_talend_child (value, "@ref") : NULL;

  return id && id->text ? g_hash_table_lookup (reader->by_id, id->text) : value;
}

static const MrNode *
member (const Reader *reader, const MrNode *object, const char *key)
{
  return object ? resolve (reader, mr_talend_child (object, key)) : NULL;
}

/* A number or a boolean may be boxed, and a choice has a name. NULL for a null. */
static const char *
text_of (const Reader *reader, const MrNode *value)
{
  const MrNode *inner = member (reader, value, "value");

  inner = inner ? inner : member (reader, value, "name");
  return inner ? inner->text : value ? value->text : NULL;
}

static void
add_setting (MrNode *node, const char *name, const char *value)
{
  if (mr_talend_parameter (node, name))
    return;
  mr_talend_add_parameter (node, name, value);
  if (g_str_equal (value, "true"))
    mr_node_set (mr_talend_parameter (node, name), "field", "CHECK");
}

/* A ticked box that has no older name keeps its own, and so is refused. */
static void
add_known (Reader *reader, const char *path, const char *key, const char *value)
{
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++) {
    gsize size = strlen (names[i][0]);

    if (strlen (path) >= size && g_ascii_strcasecmp (path + strlen (path) - size, names[i][0]) == 0) {
      /* A step's own connection has a setting that only a shared one heeds. */
      if (!g_str_equal (names[i][1], "AUTO_COMMIT") || !g_str_has_prefix (path, ".connection."))
        add_setting (reader->node, names[i][1], value);
      return;
    }
  }
  if (g_str_equal (value, "true") && !mr_talend_mentions (harmless, key))
    add_setting (reader->node, key, value);
}

/* References are not followed, since they lead back. `reference` has a copy of another step's settings. */
static void
add_settings (Reader *reader, const MrNode *object, const char *path)
{
  for (guint i = 0; i < object->children->len; i++) {
    const MrNode *child = object->children->pdata[i];
    const char *inner = mr_arena_printf (reader->arena, "%s.%s", path, child->name),
               *value = text_of (reader, member (reader, child, "storedValue"));

    if (value)
      add_known (reader, inner, child->name, value);
    else if (!mr_talend_child (child, "storedValue")
             && !mr_talend_mentions ("reference advanced", child->name))
      add_settings (reader, child, inner);
  }
}

static const char *
entry_of (const Reader *reader, const MrNode *table, const char *list, guint row)
{
  const MrNode *items =
      member (reader, member (reader, member (reader, table, list), "storedValue"), "@items");

  return items && row < items->children->len ? text_of (reader, resolve (reader, items->children->pdata[row]))
                                             : NULL;
}

static void
add_tables (Reader *reader, const MrNode *root)
{
  for (gsize i = 0; i < G_N_ELEMENTS (tables); i++) {
    const MrNode *table = member (reader, root, tables[i].object);
    g_auto (GStrv) cells = g_strsplit (tables[i].cells, " ", -1);
    MrNode *setting = mr_node_add (reader->node, "elementParameter");

    mr_node_set (setting, "name", tables[i].name);
    for (guint row = 0; entry_of (reader, table, cells[0], row); row++)
      for (char **pair = cells; *pair; pair += 2) {
        const char *value = entry_of (reader, table, pair[0], row);
        MrNode *cell = value ? mr_node_add (setting, "elementValue") : NULL;

        if (cell) {
          mr_node_set (cell, "elementRef", pair[1]);
          mr_node_set (cell, "value", value);
        }
      }
  }
}

/* Such a step has a schema for each connector, and that of its input is to count as its own. */
static void
put_main_schema_first (MrNode *node)
{
  for (guint i = 0; i < node->children->len; i++)
    if (g_str_equal (mr_talend_attribute (node->children->pdata[i], "connector"), "MAIN"))
      g_ptr_array_insert (node->children, 0, g_ptr_array_steal_index (node->children, i));
}

static void
expand (MrNode *node, MrArena *arena)
{
  MrNode *setting = mr_talend_parameter (node, "PROPERTIES");
  g_autoptr (GHashTable) by_id = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (MrNode) root = mr_node_new ("");
  Reader reader = { node, by_id, arena };
  MrJsonScanner scanner =
      mr_json_scanner (mr_text_copy (mr_text_of (mr_talend_attribute (setting, "value")), arena), arena);
  gboolean is_read = read_value (&reader, &scanner, root);

  g_ptr_array_remove (node->children, setting);
  if (!is_read) {
    add_setting (node, "of settings that are not JSON", "true");
    return;
  }
  add_settings (&reader, root, "");
  add_tables (&reader, root);
  if (!g_str_has_suffix (mr_talend_attribute (node, "componentName"), "Connection"))
    add_setting (node, "USE_EXISTING_CONNECTION", *mr_talend_value (node, "CONNECTION") ? "true" : "false");
  put_main_schema_first (node);
  mr_node_set (node, MR_TALEND_WAS_JSON, "true");
}

void
mr_talend_expand_properties (MrNode *process)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  MR_EACH_CHILD (node, process, "node")
    if (*mr_talend_value (node, "PROPERTIES") == '{'
        && g_str_has_prefix (mr_talend_generic_kind (mr_talend_attribute (node, "componentName"), arena),
                             "tDB"))
      expand ((MrNode *) node, arena);
}
