/* Waiting, errors, scripts and transactions. */
#include "drivers/mariadb/mariadb.h"
#include "engine/io/driver.h"

#include <errmsg.h>
#include <errno.h>
#include <mysqld_error.h>
#include <poll.h>

enum { LOOK_MILLISECONDS = 50 };

/* Errors that only MySQL has. */
enum { MYSQL_CHECK_VIOLATED = 3819, MYSQL_CANNOT_CONVERT = 3988, MYSQL_IDLE_TOO_LONG = 4031 };

static _Thread_local MrMaria *attended;

void
mr_maria_attend (MrMaria *db)
{
  attended = db;
}

/* Unless this gives 1, the library closes the connection. */
int
mr_maria_wait (my_socket socket, my_bool to_read, G_GNUC_UNUSED int timeout)
{
  MrMaria *db = attended;
  struct pollfd wanted = { .fd = socket, .events = to_read ? POLLIN : POLLOUT };

  while (!db->stop) {
    gboolean ready = poll (&wanted, 1, LOOK_MILLISECONDS) > 0;
    gint64 now = g_get_monotonic_time ();

    if (db->deadline && now > db->deadline)
      break;
    if (now >= db->next_look && db->login->goes_on (db->login->data, &db->stop))
      db->next_look = now + LOOK_MILLISECONDS * G_TIME_SPAN_MILLISECOND;
    if (ready && !db->stop)
      return 1;
  }
  errno = ETIMEDOUT;
  return 0;
}

static MrSqlErrorCode
classify (guint number, const char *state)
{
  switch (number) {
  case CR_SERVER_GONE_ERROR:
  case CR_SERVER_LOST:
  case CR_SSL_CONNECTION_ERROR:
  case CR_ERR_NET_READ:
  case CR_ERR_NET_WRITE:
  case ER_CONNECTION_KILLED:
  case MYSQL_IDLE_TOO_LONG:
    return MR_SQL_LOST;
  case WARN_DATA_TRUNCATED:
  case ER_TRUNCATED_WRONG_VALUE_FOR_FIELD:
  case ER_NO_DEFAULT_FOR_FIELD:
  case ER_INVALID_CHARACTER_STRING:
  case ER_CANT_AGGREGATE_2COLLATIONS: /* a key has a character that its column cannot hold */
  case ER_NO_PARTITION_FOR_GIVEN_VALUE:
  case ER_VIEW_CHECK_FAILED:
  case ER_SIGNAL_EXCEPTION:
  case MYSQL_CHECK_VIOLATED:
  case MYSQL_CANNOT_CONVERT:
    return MR_SQL_REFUSED;
  case ER_LOCK_WAIT_TIMEOUT:
    return MR_SQL_LOCKED;
  case ER_NON_UNIQ_ERROR: /* an ambiguous name, though it has the SQLSTATE of a constraint */
    return MR_SQL_FAILED;
  default:
    return g_str_has_prefix (state, "45") ? MR_SQL_REFUSED : mr_sql_classify (state);
  }
}

MrSqlErrorCode
mr_maria_report (MrMaria *db, MYSQL_STMT *statement, GError **error)
{
  if (db->stop) {
    if (!db->is_lost)
      mr_maria_cancel (db);
    db->is_lost = TRUE;
    g_propagate_error (error, g_error_copy (db->stop));
    return MR_SQL_LOST;
  }

  gboolean is_own = statement && mysql_stmt_errno (statement);
  guint number = is_own ? mysql_stmt_errno (statement) : mysql_errno (db->mysql);
  const char *state = is_own ? mysql_stmt_sqlstate (statement) : mysql_sqlstate (db->mysql);
  MrSqlErrorCode code = db->deadline ? MR_SQL_LOST : classify (number, state);

  mr_sql_fail (error, code, is_own ? mysql_stmt_error (statement) : mysql_error (db->mysql),
               g_str_equal (state, "HY000") ? NULL : state);
  db->is_lost |= code == MR_SQL_LOST;
  return code;
}

gboolean
mr_maria_fail (MrMaria *db, MYSQL_STMT *statement, GError **error)
{
  /* An error does not say whether the transaction has outlived it. The answer to a ping does. */
  if (mr_maria_report (db, statement, error) == MR_SQL_FAILED && mysql_ping (db->mysql) != 0)
    db->is_lost = TRUE;
  return FALSE;
}

gboolean
mr_maria_say (MrMaria *db, const char *sql, GError **error)
{
  return mysql_real_query (db->mysql, sql, strlen (sql)) == 0 || mr_maria_fail (db, NULL, error);
}

MYSQL_RES *
mr_maria_ask (MrMaria *db, const char *sql, GError **error)
{
  if (!mr_maria_say (db, sql, error))
    return NULL;

  MYSQL_RES *answer = mysql_store_result (db->mysql);
  if (!answer)
    mr_maria_fail (db, NULL, error);
  return answer;
}

MYSQL_STMT *
mr_maria_prepare (MrMaria *db, const char *sql, GError **error)
{
  g_autoptr (MYSQL_STMT) statement = mysql_stmt_init (db->mysql);

  if (!statement || mysql_stmt_prepare (statement, sql, strlen (sql)) != 0)
    return mr_maria_fail (db, statement, error), NULL;
  return g_steal_pointer (&statement);
}

MYSQL_STMT *
mr_maria_prepare_plan (MrMaria *db, const MrSqlPlan *plan, GError **error)
{
  g_autoptr (MYSQL_STMT) statement = mr_maria_prepare (db, plan->sql, error);

  if (!statement || mysql_stmt_param_count (statement) == plan->n_parameters)
    return g_steal_pointer (&statement);
  g_set_error (error, MR_SQL_ERROR, MR_SQL_FAILED, "the statement has %lu parameters, and %u are given",
               mysql_stmt_param_count (statement), plan->n_parameters);
  return NULL;
}

static gboolean
has_status (MrMaria *db, guint flag)
{
  guint status = 0;

  mariadb_get_infov (db->mysql, MARIADB_CONNECTION_SERVER_STATUS, &status);
  return (status & flag) != 0;
}

gboolean
mr_maria_in_transaction (void *connection)
{
  MrMaria *db = connection;

  return !db->is_lost && has_status (db, SERVER_STATUS_IN_TRANS);
}

static gboolean
set_offset (MrMaria *db, gint32 offset, GError **error)
{
  char sql[MR_SQL_CLOCK_BYTES];

  db->offset = offset;
  stpcpy (mr_sql_put_offset (stpcpy (sql, "SET time_zone = '"), offset), "'");
  return mr_maria_say (db, sql, error);
}

/* The session has an offset rather than a named zone, which few servers know, and in which an hour of
 * TIMESTAMP values each year could be neither read nor written. */
static gboolean
follow_zone (MrMaria *db, GError **error)
{
  gint64 minute = g_get_real_time () / G_TIME_SPAN_MINUTE;
  gint32 offset =
      db->has_own_zone || minute == db->offset_minute ? db->offset : mr_sql_offset_now (db->login);

  db->offset_minute = minute;
  return db->offset == offset || set_offset (db, offset, error);
}

gboolean
mr_maria_learn_zone (MrMaria *db, GError **error)
{
  g_autoptr (MYSQL_RES) answer =
      mr_maria_ask (db, "SELECT TIMESTAMPDIFF(MINUTE, UTC_TIMESTAMP(), NOW())", error);
  MYSQL_ROW row = answer ? mysql_fetch_row (answer) : NULL;
  gint32 offset = row && row[0] ? (gint32) g_ascii_strtoll (row[0], NULL, 10) : db->offset;

  db->has_own_zone |= offset != db->offset;
  /* A named zone would have another offset for the values of another season. */
  return answer && set_offset (db, mr_sql_usable_offset (offset), error);
}

gboolean
mr_maria_enter (MrMaria *db, GError **error)
{
  mr_maria_attend (db);
  if (has_status (db, SERVER_STATUS_IN_TRANS))
    return TRUE;
  return follow_zone (db, error)
         && (has_status (db, SERVER_STATUS_AUTOCOMMIT) || mr_maria_say (db, "SET autocommit = 1", error));
}

static gboolean
pass_rows (MrMaria *db, MYSQL_STMT *statement)
{
  if (statement) {
    int status;

    do
      status = mysql_stmt_fetch (statement);
    while (status == 0);
    return status == MYSQL_NO_DATA;
  }

  g_autoptr (MYSQL_RES) rows = mysql_use_result (db->mysql);
  while (rows && mysql_fetch_row (rows))
    continue;
  return mysql_errno (db->mysql) == 0;
}

gboolean
mr_maria_pass_results (MrMaria *db, MYSQL_STMT *statement, guint64 *changed, GError **error)
{
  for (;;) {
    if (mysql_field_count (db->mysql) == 0)
      *changed += mysql_affected_rows (db->mysql);
    else if (!pass_rows (db, statement))
      break;
    if (!mysql_more_results (db->mysql))
      return TRUE;
    if ((statement ? mysql_stmt_next_result (statement) : mysql_next_result (db->mysql)) != 0)
      break;
  }
  return mr_maria_fail (db, statement, error);
}

gboolean
mr_maria_find_warning (MrMaria *db, const guint *codes, char **message, GError **error)
{
  enum { LEVEL, CODE, MESSAGE };

  if (mysql_warning_count (db->mysql) == 0)
    return TRUE;

  g_autoptr (MYSQL_RES) warnings = mr_maria_ask (db, "SHOW WARNINGS", error);
  for (MYSQL_ROW row; warnings && !*message && (row = mysql_fetch_row (warnings));)
    for (const guint *code = codes; *code; code++)
      if (g_ascii_strtoull (row[CODE], NULL, 10) == *code)
        *message = g_strdup (row[MESSAGE]);
  return warnings != NULL;
}

gboolean
mr_maria_execute (void *connection, const char *script, guint64 *changed, GError **error)
{
  static const guint incomplete[] = { ER_WARNING_NOT_COMPLETE_ROLLBACK, 0 };
  MrMaria *db = connection;
  g_autofree char *warning = NULL;

  if (!mr_maria_enter (db, error) || !mr_maria_say (db, script, error)
      || !mr_maria_pass_results (db, NULL, changed, error)
      || !mr_maria_find_warning (db, incomplete, &warning, error))
    return FALSE;
  if (!warning && strcasestr (script, "time_zone"))
    return mr_maria_learn_zone (db, error);
  return !warning
         || mr_sql_fail (error, MR_SQL_FAILED,
                         "changes remain in a table whose engine, such as MyISAM or Aria, cannot roll back",
                         NULL);
}

/* Without autocommit, statements that are already on their way when a deadlock ends the transaction cannot
 * commit themselves. mr_maria_enter() turns it on again. */
static gboolean
transact (void *connection, MrSqlTransact what, GError **error)
{
  static const char *const sql[] = {
    [MR_SQL_BEGIN] = "SET autocommit = 0; START TRANSACTION",
    [MR_SQL_COMMIT] = "COMMIT",
    [MR_SQL_ROLLBACK] = "ROLLBACK",
  };
  guint64 changed = 0;

  return mr_maria_execute (connection, sql[what], &changed, error);
}

static gboolean
ping (void *connection)
{
  MrMaria *db = connection;

  mr_maria_attend (db);
  return !db->is_lost && mysql_ping (db->mysql) == 0;
}

static const char *
product (void *connection)
{
  return ((MrMaria *) connection)->is_mariadb ? "MariaDB" : "MySQL";
}

static const MrSqlDriver table = {
  .connect = mr_maria_connect,
  .disconnect = mr_maria_disconnect,
  .product = product,
  .ping = ping,
  .transact = transact,
  .in_transaction = mr_maria_in_transaction,
  .execute = mr_maria_execute,
  .describe = mr_maria_describe,
  .prepare = mr_maria_statement_new,
  .run = mr_maria_run,
  .release = mr_maria_statement_free,
  .query = mr_maria_query,
  .fetch = mr_maria_fetch,
  .close = mr_maria_close,
};

MR_DRIVER (table);
