/* SQLite's connections, transactions and errors. */
#include "drivers/sqlite/sqlite.h"
#include "engine/io/driver.h"

#include <errno.h>

enum { USUAL_PATIENCE = 60000, NAP_MILLISECONDS = 5, STEPS_BETWEEN_LOOKS = 100000 };

gboolean
mr_sqlite_fail (const Connection *self, GError **error)
{
  int code = sqlite3_errcode (self->db);
  const char *message = sqlite3_errmsg (self->db);

  if ((code == SQLITE_INTERRUPT || code == SQLITE_BUSY) && !self->login->goes_on (self->login->data, error))
    return FALSE;
  if (code == SQLITE_BUSY)
    g_set_error (error, MR_SQL_ERROR, MR_SQL_LOCKED, "%s: another connection is using it; see busy_timeout",
                 message);
  else if (code == SQLITE_IOERR && sqlite3_system_errno (self->db))
    g_set_error (error, MR_SQL_ERROR, MR_SQL_FAILED, "%s: %s: %s", self->login->address->path, message,
                 g_strerror (sqlite3_system_errno (self->db)));
  else
    g_set_error_literal (error, MR_SQL_ERROR,
                         code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG
                             ? MR_SQL_REFUSED
                         : g_str_has_prefix (message, "no such table") ? MR_SQL_MISSING
                                                                       : MR_SQL_FAILED,
                         message);
  return FALSE;
}

sqlite3_stmt *
mr_sqlite_compile (const Connection *self, const char *sql, GError **error)
{
  sqlite3_stmt *compiled = NULL, *next = NULL;

  if (sqlite3_prepare_v2 (self->db, sql, -1, &compiled, &sql) != SQLITE_OK)
    return mr_sqlite_fail (self, error), NULL;
  if (compiled && (!*sql || (sqlite3_prepare_v2 (self->db, sql, -1, &next, NULL) == SQLITE_OK && !next)))
    return compiled;
  sqlite3_finalize (compiled);
  sqlite3_finalize (next);
  g_set_error_literal (error, MR_SQL_ERROR, MR_SQL_FAILED, "this must be one statement");
  return NULL;
}

static gboolean
execute (void *connection, const char *script, guint64 *changed, GError **error)
{
  const Connection *self = connection;

  while (*script) {
    sqlite3_int64 before = sqlite3_total_changes64 (self->db);
    sqlite3_stmt *compiled = NULL;
    int status = sqlite3_prepare_v2 (self->db, script, -1, &compiled, &script);

    while (compiled && (status = sqlite3_step (compiled)) == SQLITE_ROW)
      continue;

    gboolean ok = status == SQLITE_OK || status == SQLITE_DONE || mr_sqlite_fail (self, error);
    sqlite3_finalize (compiled);
    if (!ok)
      return FALSE;
    *changed += sqlite3_total_changes64 (self->db) == before ? 0 : sqlite3_changes64 (self->db);
  }
  return TRUE;
}

static int
is_stopped (void *data)
{
  const Connection *self = data;

  return !self->login->goes_on (self->login->data, NULL);
}

static int
wait_for_lock (void *data, int naps)
{
  const Connection *self = data;

  if ((gint64) naps * NAP_MILLISECONDS >= self->patience || is_stopped (data))
    return FALSE;
  sqlite3_sleep (NAP_MILLISECONDS);
  return TRUE;
}

static gboolean
is_pragma (const Connection *self, const char *name)
{
  sqlite3_stmt *compiled = mr_sqlite_compile (self, "PRAGMA pragma_list", NULL);
  gboolean found = FALSE;

  while (compiled && !found && sqlite3_step (compiled) == SQLITE_ROW)
    found = g_strcmp0 ((const char *) sqlite3_column_text (compiled, 0), name) == 0;
  sqlite3_finalize (compiled);
  return found;
}

static gboolean
set_option (Connection *self, const char *name, const char *value, GError **error)
{
  guint64 changed = 0;

  /* The pragma would put SQLite's handler in place of ours, which a stop can end. */
  if (strcmp (name, "busy_timeout") == 0
      && g_ascii_string_to_signed (value, 10, 0, G_MAXINT32, &self->patience, NULL))
    return TRUE;
  if (strcmp (name, "busy_timeout") == 0 || !is_pragma (self, name)) {
    g_set_error (error, MR_SQL_ERROR, MR_SQL_FAILED,
                 "the option %s is not one of SQLite's pragmas with a value for it", name);
    return FALSE;
  }

  /* The first would change the file even so. */
  if (self->login->only_reads && (strcmp (name, "journal_mode") == 0 || strcmp (name, "query_only") == 0))
    return TRUE;

  char *sql = sqlite3_mprintf ("PRAGMA %s = %Q", name, value);
  gboolean ok = execute (self, sql, &changed, error);
  sqlite3_free (sql);
  return ok;
}

static gboolean
set_options (Connection *self, const char *options, GError **error)
{
  GUriParamsIter each;
  gboolean ok = TRUE;

  g_uri_params_iter_init (&each, options, -1, "&", G_URI_PARAMS_NONE);
  for (char *name, *value; ok && g_uri_params_iter_next (&each, &name, &value, error);
       g_free (name), g_free (value))
    ok = set_option (self, name, value, error);
  return ok && !*error;
}

static gboolean
open_file (Connection *self, const char *path, GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  /* SQLite may take a name that starts with file: for a URL of its own. */
  g_autofree char *name = g_strconcat (g_str_has_prefix (path, "file:") ? "./" : "", path, NULL);
  int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (self->login->creates ? SQLITE_OPEN_CREATE : 0);

  if (self->login->creates && !self->login->make_folders (folder, TRUE)) {
    g_set_error (error, MR_SQL_ERROR, MR_SQL_LOST, "cannot make its folder: %s", g_strerror (errno));
    return FALSE;
  }
  if (*path && sqlite3_open_v2 (name, &self->db, flags, NULL) == SQLITE_OK)
    return TRUE;
  g_set_error_literal (error, MR_SQL_ERROR, MR_SQL_LOST,
                       !*path                            ? "the URL names no file"
                       : sqlite3_system_errno (self->db) ? g_strerror (sqlite3_system_errno (self->db))
                                                         : sqlite3_errmsg (self->db));
  return FALSE;
}

static void
disconnect (void *connection)
{
  sqlite3_close_v2 (((Connection *) connection)->db);
  g_free (connection);
}

static gpointer
configure (gpointer unused)
{
  /* Counting allocations takes a lock for each. It is refused if the process has used SQLite already. */
  sqlite3_config (SQLITE_CONFIG_MEMSTATUS, FALSE);
  return NULL;
}

static void *
connect_to (const MrSqlLogin *login, GError **error)
{
  static GOnce once = G_ONCE_INIT;
  g_autofree char *path = g_strdup (login->address->path);
  char *options = strrchr (path, '?');
  Connection *self = g_new (Connection, 1);
  g_autoptr (GError) problem = NULL;
  guint64 changed = 0;

  g_once (&once, configure, NULL);
  *self = (Connection){ .login = login, .patience = USUAL_PATIENCE };
  if (options && strchr (options, '='))
    *options++ = '\0';
  else
    options = "";
  if (open_file (self, path, &problem)) {
    sqlite3_busy_handler (self->db, wait_for_lock, self);
    sqlite3_progress_handler (self->db, STEPS_BETWEEN_LOOKS, is_stopped, self);
    /* Deleting the journal is what commits, and only EXTRA makes that last through a power cut. */
    if (execute (self, "PRAGMA foreign_keys = ON; PRAGMA synchronous = EXTRA", &changed, &problem)
        && (!login->only_reads || execute (self, "PRAGMA query_only = ON", &changed, &problem))
        && set_options (self, options, &problem))
      return self;
  }
  g_propagate_error (error, g_steal_pointer (&problem));
  disconnect (self);
  return NULL;
}

static const char *
product (void *connection)
{
  return "SQLite";
}

/* A reader that became a writer could fail at once, where one that starts as a writer waits its turn. */
static gboolean
transact (void *connection, MrSqlTransact what, GError **error)
{
  static const char *const statements[] = { "BEGIN IMMEDIATE", "COMMIT", "ROLLBACK" };
  guint64 changed = 0;

  return execute (connection, statements[what], &changed, error);
}

static gboolean
in_transaction (void *connection)
{
  return !sqlite3_get_autocommit (((const Connection *) connection)->db);
}

static const MrSqlDriver driver = {
  .one_writer = TRUE,
  .connect = connect_to,
  .disconnect = disconnect,
  .product = product,
  .transact = transact,
  .in_transaction = in_transaction,
  .execute = execute,
  .describe = mr_sqlite_describe,
  .prepare = mr_sqlite_prepare,
  .run = mr_sqlite_run,
  .release = mr_sqlite_release,
  .query = mr_sqlite_query,
  .fetch = mr_sqlite_fetch,
  .close = mr_sqlite_close,
};

MR_DRIVER (driver);
