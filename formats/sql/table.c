#include "formats/sql/table.h"

#include "engine/data/error.h"
#include "formats/sql/cursor.h"

const char *const mr_sql_table_action_names[] = {
  "none", "create", "create-if-missing", "replace", "drop-and-create", "truncate", "clear", NULL
};

gboolean
mr_sql_layout_has_key (const MrSqlLayout *layout, guint target)
{
  for (guint i = 0; i < layout->n_keys; i++)
    if (layout->keys[i] == target)
      return TRUE;
  return FALSE;
}

char *
mr_sql_table_name (const MrSqlSession *session, const char *table, GError **error)
{
  char *quoted = mr_sql_quote_table (mr_sql_session_dialect (session), table);

  if (!quoted)
    mr_fail (error, MR_ERROR_INVALID, "table: \"%s\" is not the name of one", table);
  return quoted;
}

typedef struct {
  MrSqlSession *session;
  const char *sql;
  GArray *columns;
  gboolean *can_undo;
} Request;

static gboolean
describe (void *data, GError **error)
{
  const Request *r = data;

  return mr_sql_session_driver (r->session)
      ->describe (mr_sql_session_connection (r->session), r->sql, r->columns, r->can_undo, error);
}

GArray *
mr_sql_table_describe (MrSqlSession *session, const char *table, gboolean *can_undo, GError **error)
{
  g_autofree char *quoted = mr_sql_table_name (session, table, error);
  g_autoptr (GArray) columns = mr_sql_columns_new ();

  *can_undo = TRUE;
  return quoted
                 && mr_sql_session_attempt (session, MR_SQL_ATOMIC, describe,
                                            &(Request){ session, quoted, columns, can_undo }, error)
             ? g_steal_pointer (&columns)
             : NULL;
}

static gboolean
find_table (MrSqlSession *session, const char *table, gboolean *exists, GError **error)
{
  g_autoptr (GError) problem = NULL;
  gboolean can_undo;
  g_autoptr (GArray) columns = mr_sql_table_describe (session, table, &can_undo, &problem);

  *exists = columns != NULL;
  if (columns || g_error_matches (problem, MR_SQL_ERROR, MR_SQL_MISSING))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static void
append_column (const MrSqlDialect *dialect, GString *sql, const MrSqlTarget *target)
{
  g_autofree char *name = mr_sql_fold_name (dialect, target->name);

  mr_sql_append_name (dialect, sql, name);
}

static gboolean
is_in (MrSqlIndex index, guint target)
{
  return mr_sql_layout_has_key (&(MrSqlLayout){ .keys = index.targets, .n_keys = index.count }, target);
}

static void
append_index (const MrSqlDialect *dialect, GString *sql, const MrSqlLayout *layout, const char *start,
              MrSqlIndex index)
{
  for (guint i = 0; i < index.count; i++)
    append_column (dialect, g_string_append (sql, i ? ", " : start), &layout->targets[index.targets[i]]);
  g_string_append (sql, index.count ? ")" : "");
}

/* By way of ODBC, only the product's name tells. */
static gboolean
is_database (const MrSqlSession *session, const char *scheme)
{
  g_autoptr (GString) names =
      g_string_new (mr_sql_session_driver (session)->product (mr_sql_session_connection (session)));

  g_string_replace (g_string_ascii_down (names), " ", "", 0);
  g_string_append_printf (names, " %s", mr_sql_session_address (session)->scheme);
  return strstr (names->str, scheme)
         || (strstr ("mysql mariadb", scheme)
             && (strstr (names->str, "mysql") || strstr (names->str, "mariadb")));
}

static char *
spell_creation (const MrSqlSession *session, const MrSqlLayout *layout, const char *table)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (session);
  gboolean takes_definitions = !layout->definitions_for || is_database (session, layout->definitions_for);
  MrSqlIndex primary = layout->primary;
  GString *sql = g_string_new (NULL);

  g_string_printf (sql, "CREATE TABLE %s (", table);
  for (guint i = 0; i < layout->n_targets; i++) {
    const MrSqlTarget *target = &layout->targets[i];

    append_column (dialect, g_string_append (sql, i ? ", " : ""), target);
    g_string_append_c (sql, ' ');
    if (target->definition && takes_definitions) {
      g_string_append (sql, target->definition);
    } else if (target->field) {
      mr_sql_append_type (dialect, sql, target->field, is_in (primary, i) || is_in (layout->unique, i));
      g_string_append (sql, is_in (primary, i) || target->field->required ? " NOT NULL" : "");
    } else {
      g_string_append (sql, dialect->types[MR_TYPE_STRING]);
    }
  }
  append_index (dialect, sql, layout, ", PRIMARY KEY (", primary);
  append_index (dialect, sql, layout, ", UNIQUE (", layout->unique);
  g_string_append_printf (sql, ")%s", dialect->table_options ? dialect->table_options : "");
  return g_string_free (sql, FALSE);
}

static gboolean
execute (void *data, GError **error)
{
  const Request *r = data;
  guint64 changed = 0;

  return mr_sql_session_driver (r->session)
      ->execute (mr_sql_session_connection (r->session), r->sql, &changed, error);
}

/* Takes over `sql`. */
static gboolean
run (MrSqlSession *session, gconstpointer owner, char *sql, gboolean *committed, GError **error)
{
  g_autofree char *own = sql;
  gboolean commits = mr_sql_session_dialect (session)->ddl_commits && !g_str_has_prefix (own, "DELETE");

  return (commits ? mr_sql_session_step_out (session, committed, error)
                  : mr_sql_session_begin (session, owner, error))
         && mr_sql_session_attempt (session, MR_SQL_ATOMIC | MR_SQL_CHANGES, execute,
                                    &(Request){ .session = session, .sql = own }, error);
}

gboolean
mr_sql_table_act (MrSqlSession *session, gconstpointer owner, const MrSqlLayout *layout,
                  MrSqlTableAction action, gboolean *committed, GError **error)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (session);
  g_autofree char *table = mr_sql_table_name (session, layout->table, error);
  gboolean exists = action == MR_SQL_TABLE_DROP_AND_CREATE;

  if (!table || action == MR_SQL_TABLE_NONE)
    return table != NULL;
  if (action == MR_SQL_TABLE_TRUNCATE || action == MR_SQL_TABLE_CLEAR) {
    GString *sql = g_string_new (action == MR_SQL_TABLE_CLEAR ? "DELETE FROM @" : dialect->truncate);

    g_string_replace (sql, "@", table, 1);
    return run (session, owner, g_string_free (sql, FALSE), committed, error);
  }
  /* With the one writer's lock taken first, the answer still holds when the table is made. */
  if ((action == MR_SQL_TABLE_CREATE_IF_MISSING || action == MR_SQL_TABLE_REPLACE)
      && !((!mr_sql_session_driver (session)->one_writer || mr_sql_session_begin (session, owner, error))
           && find_table (session, layout->table, &exists, error)))
    return FALSE;
  if (exists && action == MR_SQL_TABLE_CREATE_IF_MISSING)
    return TRUE;
  return (!exists || run (session, owner, g_strconcat ("DROP TABLE ", table, NULL), committed, error))
         && run (session, owner, spell_creation (session, layout, table), committed, error);
}

gboolean
mr_sql_table_open_identity (MrSqlSession *session, const char *table, gboolean opens, GError **error)
{
  if (!is_database (session, "sqlserver") && !is_database (session, "sybase"))
    return TRUE;

  g_autofree char *quoted = mr_sql_table_name (session, table, NULL);
  g_autofree char *sql = g_strdup_printf ("SET IDENTITY_INSERT %s %s", quoted, opens ? "ON" : "OFF");
  return mr_sql_session_attempt (session, MR_SQL_ATOMIC, execute,
                                 &(Request){ .session = session, .sql = sql }, error);
}
