/* Keys are hexadecimal and notes are Base64, so both can stand in the SQL of any database as they are. */
#include "formats/sql/ledger.h"

#include "formats/sql/cursor.h"

#define TABLE "millrace_ledger"

enum { PURGES_ONE_IN = 64 };

typedef struct {
  MrSqlSession *session;
  const char *sql;
  guint64 changed;
} Request;

static gboolean
execute (void *data, GError **error)
{
  Request *request = data;

  return mr_sql_session_driver (request->session)
      ->execute (mr_sql_session_connection (request->session), request->sql, &request->changed, error);
}

/* Gives the rows that it has changed, or -1. */
static gint64 G_GNUC_PRINTF (3, 4) run (MrSqlSession *session, GError **error, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *sql = g_strdup_vprintf (format, args);
  va_end (args);

  Request request = { session, .sql = sql };
  return mr_sql_session_attempt (session, MR_SQL_ATOMIC | MR_SQL_CHANGES, execute, &request, error)
             ? (gint64) request.changed
             : -1;
}

static char *
decode (const MrColumn *column)
{
  MrText text = mr_column_is_null (column, 0) ? mr_text_empty : column->texts[0];
  g_autofree char *encoded = g_strndup (text.data, text.size);
  gsize size = 0;
  g_autofree guchar *bytes = g_base64_decode (encoded, &size);

  return g_strndup (size ? (const char *) bytes : "", size);
}

static gboolean
query (MrSqlSession *session, const MrLedgerKey *key, char **notes, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT notes FROM " TABLE " WHERE write_key = '%s' AND expires > %" G_GINT64_FORMAT,
                       mr_ledger_key_spell (key).digits, mr_ledger_now ());
  /* Nothing else uses the session before the end, so no row has to be set aside. */
  g_autoptr (MrSqlCursor) cursor =
      mr_sql_cursor_open (session, &(MrSqlPlan){ .sql = sql }, NULL, 0, NULL, error);
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (MrSqlRows rows; cursor && mr_sql_cursor_next (cursor, 1, arena, &rows, error);) {
    if (rows.count == 0)
      return TRUE;
    g_free (*notes);
    *notes = decode (mr_sql_rows_split (&rows, arena));
  }
  return FALSE;
}

static gboolean
create (MrSqlSession *session, GError **error)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (session);

  return mr_sql_session_commit (session, error)
         && run (session, error,
                 "CREATE TABLE " TABLE
                 " (write_key CHAR(32) NOT NULL PRIMARY KEY, expires %s NOT NULL, notes %s)",
                 dialect->types[MR_TYPE_LONG], dialect->types[MR_TYPE_STRING])
                >= 0
         && run (session, error, "CREATE INDEX " TABLE "_expires ON " TABLE " (expires)") >= 0;
}

gboolean
mr_sql_ledger_find (MrSqlSession *session, const MrLedgerKey *key, char **notes, GError **error)
{
  g_autoptr (GError) problem = NULL;

  *notes = NULL;
  if (query (session, key, notes, &problem))
    return TRUE;
  if (g_error_matches (problem, MR_SQL_ERROR, MR_SQL_MISSING)) {
    g_clear_error (&problem);
    /* Another job may be making it too. */
    if (create (session, &problem) || query (session, key, notes, NULL))
      return TRUE;
  }
  if (!mr_sql_session_has_failed (session))
    g_prefix_error (&problem, "exactly-once delivery needs the table " TABLE ": ");
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}

static gboolean
insert (MrSqlSession *session, const MrLedgerEntry *entry, MrText notes, GError **error)
{
  g_autofree char *encoded = g_base64_encode ((const guchar *) notes.data, notes.size);

  return run (session, error,
              "INSERT INTO " TABLE " (write_key, expires, notes) VALUES ('%s', %" G_GINT64_FORMAT ", '%s')",
              mr_ledger_key_spell (&entry->key).digits, entry->expires, encoded)
         >= 0;
}

gboolean
mr_sql_ledger_add (MrSqlSession *session, const MrLedgerEntry *entry, MrText notes, gboolean *added,
                   GError **error)
{
  g_autoptr (GError) problem = NULL;

  *added = TRUE;
  /* Keys are as good as random, so they can say when it is time. */
  if (entry->key.bytes[0] % PURGES_ONE_IN == 0
      && run (session, error, "DELETE FROM " TABLE " WHERE expires <= %" G_GINT64_FORMAT, mr_ledger_now ())
             < 0)
    return FALSE;
  if (insert (session, entry, notes, &problem))
    return TRUE;
  if (!g_error_matches (problem, MR_SQL_ERROR, MR_SQL_REFUSED)) {
    g_propagate_prefixed_error (error, g_steal_pointer (&problem), TABLE ": ");
    return FALSE;
  }

  gint64 expired =
      run (session, error, "DELETE FROM " TABLE " WHERE write_key = '%s' AND expires <= %" G_GINT64_FORMAT,
           mr_ledger_key_spell (&entry->key).digits, mr_ledger_now ());
  if (expired != 0)
    return expired > 0 && insert (session, entry, notes, error);

  /* A refusal for any other reason must not pass for the rows' being there. */
  g_autofree char *theirs = NULL;
  *added = FALSE;
  if (!query (session, &entry->key, &theirs, error))
    return FALSE;
  if (!theirs)
    g_propagate_prefixed_error (error, g_steal_pointer (&problem), TABLE ": ");
  return theirs != NULL;
}
