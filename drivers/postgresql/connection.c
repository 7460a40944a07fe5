/* PostgreSQL, and servers that speak its protocol, by libpq. The parts are in postgresql/. */
#include "drivers/postgresql/cursor.h"
#include "drivers/postgresql/statement.h"
#include "drivers/postgresql/types.h"
#include "engine/io/driver.h"

/* Redshift has always said that it is this version. */
static const char *
product (void *connection)
{
  return PQserverVersion (((const MrPgLink *) connection)->conn) == 80002 ? "Redshift" : "PostgreSQL";
}

static gboolean
ping (void *connection)
{
  g_autoptr (PGresult) result = mr_pg_ask (connection, "", NULL, NULL);

  return result != NULL;
}

static gboolean
transact (void *connection, MrSqlTransact what, GError **error)
{
  static const char *const words[] = {
    [MR_SQL_BEGIN] = "BEGIN", [MR_SQL_COMMIT] = "COMMIT", [MR_SQL_ROLLBACK] = "ROLLBACK"
  };
  g_autoptr (PGresult) result = mr_pg_ask (connection, words[what], NULL, error);

  if (result && what == MR_SQL_COMMIT && g_str_equal (PQcmdStatus (result), "ROLLBACK"))
    return mr_sql_fail (error, MR_SQL_FAILED, "a statement had failed, so the server rolled back", NULL);
  return result != NULL;
}

static gboolean
in_transaction (void *connection)
{
  MrPgLink *link = connection;

  return !link->broken && PQtransactionStatus (link->conn) != PQTRANS_IDLE;
}

/* Rows come one by one, so that they need no memory. */
static gboolean
execute (void *connection, const char *script, guint64 *changed, GError **error)
{
  MrPgLink *link = connection;
  GError *failure = NULL;
  guint64 total = 0;

  if (!mr_pg_usable (link, error)
      || !mr_pg_sent (link, PQsendQuery (link->conn, script) && PQsetSingleRowMode (link->conn), error))
    return FALSE;
  for (PGresult *result; (result = mr_pg_next (link, &failure)); PQclear (result)) {
    mr_pg_pass_over_copy (link, result, &failure);
    total += mr_pg_changed (result);
  }
  *changed += failure ? 0 : total;
  return mr_pg_report (failure, error);
}

/* To ask for a missing table's columns would spoil the transaction. Old servers have no to_regclass(). */
static gboolean
find_table (MrPgLink *link, const char *table, GError **error)
{
  static const char by_function[] = "SELECT 1 WHERE to_regclass ($1) IS NOT NULL";
  static const char by_catalog[] =
      "SELECT 1 FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace"
      " WHERE $1 = '\"' || replace (nspname, '\"', '\"\"') || '\".\"' || replace (relname, '\"', '\"\"') || "
      "'\"'"
      " OR $1 = '\"' || replace (relname, '\"', '\"\"') || '\"' AND pg_table_is_visible (c.oid)";
  g_autoptr (PGresult) result = mr_pg_ask (link, link->genuine ? by_function : by_catalog, table, error);

  if (result && !PQntuples (result))
    g_set_error (error, MR_SQL_ERROR, MR_SQL_MISSING, "relation %s does not exist (SQLSTATE 42P01)", table);
  return PQntuples (result) > 0;
}

static gboolean
describe (void *connection, const char *table, GArray *columns, gboolean *can_undo, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", table, NULL);

  return find_table (connection, table, error) && mr_pg_describe (connection, sql, 0, NULL, columns, error);
}

static gboolean
pads (const MrSqlColumn *column)
{
  return column->native == MR_PG_BPCHAR;
}

static const MrSqlDriver driver = {
  .numbers_markers = TRUE,
  .connect = mr_pg_connect,
  .disconnect = mr_pg_disconnect,
  .product = product,
  .ping = ping,
  .transact = transact,
  .in_transaction = in_transaction,
  .execute = execute,
  .describe = describe,
  .pads = pads,
  .prepare = mr_pg_prepare,
  .run = mr_pg_run,
  .run_parts = mr_pg_run_parts,
  .suspect = mr_pg_suspect,
  .release = mr_pg_release,
  .query = mr_pg_query,
  .fetch = mr_pg_fetch,
  .close = mr_pg_close,
};

MR_DRIVER (driver);
