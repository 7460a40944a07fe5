/* Connecting, transactions and scripts. */
#include "drivers/errand.h"
#include "drivers/odbc/odbc.h"
#include "engine/io/driver.h"

enum { CONNECT_SECONDS = 30, LOOK_MILLISECONDS = 50, NAME_UNITS = 128 };

static gboolean
set_autocommit (MrOdbc *db, gboolean on, GError **error)
{
  SQLPOINTER value = GSIZE_TO_POINTER (on ? SQL_AUTOCOMMIT_ON : SQL_AUTOCOMMIT_OFF);

  return mr_odbc_check (db, NULL, SQLSetConnectAttrW (db->connection, SQL_ATTR_AUTOCOMMIT, value, 0), error);
}

gboolean
mr_odbc_run_sql (MrOdbc *db, const char *sql, guint64 *changed, GError **error)
{
  g_autoptr (GArray) counts = g_array_new (FALSE, FALSE, sizeof (gint64));
  SQLHSTMT statement = mr_odbc_handle_new (db, error);
  gboolean done = statement && mr_odbc_send (db, statement, sql, FALSE, error)
                  && mr_odbc_pass_results (db, statement, counts, error);

  for (guint i = 0; changed && i < counts->len; i++)
    *changed += g_array_index (counts, gint64, i);
  mr_odbc_handle_free (db, statement);
  return done;
}

gboolean
mr_odbc_transact (void *connection, MrSqlTransact what, GError **error)
{
  MrOdbc *db = connection;

  if (what == MR_SQL_BEGIN)
    return (db->in_transaction = set_autocommit (db, FALSE, error))
           && (!db->product->begin || mr_odbc_run_sql (db, db->product->begin, NULL, error));

  SQLSMALLINT end = what == MR_SQL_COMMIT ? SQL_COMMIT : SQL_ROLLBACK;
  /* Turning autocommit on would commit what a failure has left open. */
  if (!mr_odbc_check (db, NULL, SQLEndTran (SQL_HANDLE_DBC, db->connection, end), error))
    return FALSE;
  db->in_transaction = FALSE;
  set_autocommit (db, TRUE, NULL);
  return TRUE;
}

static gboolean
in_transaction (void *connection)
{
  return ((MrOdbc *) connection)->in_transaction;
}

/* The length of the match, or 0. */
static gsize
match (const char *pattern, const char *script)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, G_REGEX_CASELESS, 0, NULL);
  g_autoptr (GMatchInfo) found = NULL;
  gint end = 0;

  if (g_regex_match (regex, script, 0, &found))
    g_match_info_fetch_pos (found, 0, NULL, &end);
  return end;
}

#define STATEMENT(verb) "^\\s*(" verb ")(\\s+(WORK|TRAN|TRANSACTION))?\\s*(;\\s*|$)"

/* ODBC cannot tell whether a transaction is open. So where SQL opens one for later statements, or ends
 * theirs, that becomes a call. */
static gboolean
execute (void *connection, const char *script, guint64 *changed, GError **error)
{
  MrOdbc *db = connection;

  if (db->in_transaction && match (STATEMENT ("COMMIT") "$", script))
    return mr_odbc_transact (db, MR_SQL_COMMIT, error);
  if (db->in_transaction && match (STATEMENT ("ROLLBACK") "$", script))
    return mr_odbc_transact (db, MR_SQL_ROLLBACK, error);

  gsize opening = db->in_transaction ? 0 : match (STATEMENT ("BEGIN|START"), script);
  if (opening && !match ("\\b(COMMIT|ROLLBACK)\\b|;\\s*END[\\s;]*$", script))
    return mr_odbc_transact (db, MR_SQL_BEGIN, error)
           && (!script[opening] || mr_odbc_run_sql (db, script + opening, changed, error));
  if (mr_odbc_run_sql (db, script, changed, error))
    return TRUE;
  if (opening)
    mr_odbc_run_sql (db, "ROLLBACK", NULL, NULL);
  return FALSE;
}

/* A server that answers with an error is there too. */
static gboolean
ping (void *connection)
{
  g_autoptr (GError) error = NULL;

  return mr_odbc_run_sql (connection, "SELECT 1", NULL, &error)
         || g_error_matches (error, MR_SQL_ERROR, MR_SQL_FAILED);
}

static const char *
product (void *connection)
{
  return ((MrOdbc *) connection)->name;
}

static void
disconnect (void *connection)
{
  MrOdbc *db = connection;

  mr_odbc_stop_watching (db);
  if (db->in_transaction)
    SQLEndTran (SQL_HANDLE_DBC, db->connection, SQL_ROLLBACK);
  if (db->connection) {
    SQLDisconnect (db->connection);
    SQLFreeHandle (SQL_HANDLE_DBC, db->connection);
  }
  if (db->environment)
    SQLFreeHandle (SQL_HANDLE_ENV, db->environment);
  pthread_mutex_destroy (&db->lock);
  pthread_cond_destroy (&db->closing);
  g_clear_error (&db->stop);
  g_strfreev (db->secrets);
  g_free (db->name);
  g_free (db);
}

/* Connecting cannot be cancelled, so it is an errand, which may outlast the job. */
typedef struct {
  MrOdbc *db;
  char *text;
  GError *error;
} Attempt;

static void
attempt_free (void *data)
{
  Attempt *attempt = data;

  g_clear_pointer (&attempt->db, disconnect);
  g_clear_error (&attempt->error);
  g_free (attempt->text);
  g_free (attempt);
}

static void
log_in (void *data)
{
  Attempt *attempt = data;
  MrOdbc *db = attempt->db;
  g_autofree SQLWCHAR *wide = g_new0 (SQLWCHAR, strlen (attempt->text) + 1);

  mr_odbc_widen (mr_text_of (attempt->text), wide);
  if (!SQL_SUCCEEDED (SQLAllocHandle (SQL_HANDLE_ENV, NULL, &db->environment))
      || !SQL_SUCCEEDED (
          SQLSetEnvAttr (db->environment, SQL_ATTR_ODBC_VERSION, GSIZE_TO_POINTER (SQL_OV_ODBC3), 0))
      || !SQL_SUCCEEDED (SQLAllocHandle (SQL_HANDLE_DBC, db->environment, &db->connection))) {
    mr_sql_fail (&attempt->error, MR_SQL_LOST, "unixODBC cannot be started", NULL);
    return;
  }
  SQLSetConnectAttrW (db->connection, SQL_ATTR_LOGIN_TIMEOUT, GSIZE_TO_POINTER (CONNECT_SECONDS), 0);
  if (!SQL_SUCCEEDED (
          SQLDriverConnectW (db->connection, NULL, wide, SQL_NTS, NULL, 0, NULL, SQL_DRIVER_NOPROMPT)))
    mr_odbc_fail (db, NULL, &attempt->error);
}

/* A driver may ignore its time-out. */
static gboolean
await (MrErrand *errand, const MrSqlLogin *login, GError **error)
{
  gint64 deadline = g_get_monotonic_time () + G_TIME_SPAN_SECOND * 2 * CONNECT_SECONDS;

  while (!mr_errand_wait (errand, LOOK_MILLISECONDS)) {
    if (!login->goes_on (login->data, error))
      return FALSE;
    if (g_get_monotonic_time () > deadline)
      return mr_sql_fail (error, MR_SQL_LOST, "the server does not answer", NULL);
  }
  return TRUE;
}

static gboolean
set_session (MrOdbc *db, GError **error)
{
  SQLWCHAR name[NAME_UNITS] = { 0 };
  SQLUINTEGER reads = 0;
  SQLSMALLINT length;

  SQLGetInfoW (db->connection, SQL_DBMS_NAME, name, sizeof name, &length);
  SQLGetInfoW (db->connection, SQL_GETDATA_EXTENSIONS, &reads, sizeof reads, &length);
  db->name = mr_odbc_to_string (name, NAME_UNITS);
  db->product = mr_odbc_product (db->name);
  db->reads_cells_again = (reads & SQL_GD_BLOCK) && (reads & SQL_GD_BOUND);
  mr_odbc_start_watching (db);
  for (const char *const *setup = db->product->setup; *setup; setup++) {
    g_autoptr (GString) sql = g_string_new (*setup);
    gint32 minutes = mr_sql_offset_now (db->login);
    char offset[MR_SQL_CLOCK_BYTES];

    *mr_sql_put_offset (offset, minutes) = '\0';
    if (g_string_replace (sql, "@", offset, 0))
      db->offset = minutes;
    if (!mr_odbc_run_sql (db, sql->str, NULL, error))
      return FALSE;
  }
  return TRUE;
}

static void *
connect_to (const MrSqlLogin *login, GError **error)
{
  Attempt *attempt = g_new0 (Attempt, 1);
  MrOdbc *db = attempt->db = g_new0 (MrOdbc, 1);

  db->login = login;
  pthread_mutex_init (&db->lock, NULL);
  pthread_cond_init (&db->closing, NULL);
  if (!(attempt->text = mr_odbc_connection_string (login, &db->secrets, error)))
    return attempt_free (attempt), NULL;

  g_autoptr (MrErrand) errand = mr_errand_start (log_in, attempt_free, attempt);
  if (!await (errand, login, error))
    return NULL;
  if (attempt->error)
    return g_propagate_error (error, g_steal_pointer (&attempt->error)), NULL;
  return set_session (db, error) ? g_steal_pointer (&attempt->db) : NULL;
}

static gboolean
pads (const MrSqlColumn *column)
{
  return column->native == SQL_CHAR || column->native == (guint32) SQL_WCHAR;
}

static const MrSqlDriver table = {
  .connect = connect_to,
  .disconnect = disconnect,
  .product = product,
  .ping = ping,
  .transact = mr_odbc_transact,
  .in_transaction = in_transaction,
  .execute = execute,
  .describe = mr_odbc_describe,
  .pads = pads,
  .prepare = mr_odbc_statement_new,
  .run = mr_odbc_run,
  .release = mr_odbc_statement_free,
  .query = mr_odbc_query,
  .fetch = mr_odbc_fetch,
  .close = mr_odbc_close,
};

MR_DRIVER (table);
