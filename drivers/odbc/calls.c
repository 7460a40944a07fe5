/* What every call of ODBC needs: wide text, a way to cancel it, and its errors. */
#include "drivers/odbc/odbc.h"

enum { LOOK_MILLISECONDS = 50, MOST_RECORDS = 20, MESSAGE_UNITS = 2048 };

/* Text. A lone surrogate stays one, which GLib's conversions refuse. */

gsize
mr_odbc_widen (MrText text, SQLWCHAR *out)
{
  SQLWCHAR *next = out;

  for (const char *at = text.data; at < text.data + text.size; at = g_utf8_next_char (at)) {
    gunichar c = *at & 0x80 ? g_utf8_get_char (at) : (guchar) *at;

    if (c > 0xFFFF)
      *next++ = 0xD7C0 + (c >> 10);
    *next++ = c > 0xFFFF ? 0xDC00 | (c & 0x3FF) : c;
  }
  return next - out;
}

gsize
mr_odbc_narrow (const SQLWCHAR *units, gsize count, char *out)
{
  char *next = out;

  for (gsize i = 0; i < count; i++) {
    gunichar c = units[i];

    if ((c & 0xFC00) == 0xD800 && i + 1 < count && (units[i + 1] & 0xFC00) == 0xDC00)
      c = (c - 0xD7C0) << 10 | (units[++i] & 0x3FF);
    if (c < 0x80)
      *next++ = (char) c;
    else
      next += g_unichar_to_utf8 (c, next);
  }
  return next - out;
}

char *
mr_odbc_to_string (const SQLWCHAR *units, gsize most)
{
  gsize count = 0;

  while (count < most && units[count])
    count++;

  char *text = g_malloc (3 * count + 1);
  text[mr_odbc_narrow (units, count, text)] = '\0';
  return text;
}

/* Stopping */

/* A cancel that comes before its statement has reached the server does nothing, so it is repeated. */
static void *
watch (void *data)
{
  MrOdbc *db = data;

  pthread_mutex_lock (&db->lock);
  while (db->is_watched) {
    gint64 due = g_get_real_time () + LOOK_MILLISECONDS * G_TIME_SPAN_MILLISECOND;

    pthread_cond_timedwait (&db->closing, &db->lock,
                            &(struct timespec){ due / G_USEC_PER_SEC, due % G_USEC_PER_SEC * 1000 });
    if (db->busy && (db->stop || !db->login->goes_on (db->login->data, &db->stop)))
      SQLCancel (db->busy);
  }
  pthread_mutex_unlock (&db->lock);
  return NULL;
}

void
mr_odbc_start_watching (MrOdbc *db)
{
  pthread_mutex_lock (&db->lock);
  db->is_watched = pthread_create (&db->watcher, NULL, watch, db) == 0;
  pthread_mutex_unlock (&db->lock);
}

void
mr_odbc_stop_watching (MrOdbc *db)
{
  if (!db->is_watched)
    return;
  pthread_mutex_lock (&db->lock);
  db->is_watched = FALSE;
  pthread_cond_signal (&db->closing);
  pthread_mutex_unlock (&db->lock);
  pthread_join (db->watcher, NULL);
}

void
mr_odbc_watch (MrOdbc *db, SQLHSTMT statement)
{
  pthread_mutex_lock (&db->lock);
  db->busy = statement;
  pthread_mutex_unlock (&db->lock);
}

static gboolean
has_stopped (MrOdbc *db, GError **error)
{
  pthread_mutex_lock (&db->lock);

  GError *stop = db->stop ? g_error_copy (db->stop) : NULL;
  pthread_mutex_unlock (&db->lock);
  if (stop)
    g_propagate_error (error, stop);
  return stop != NULL;
}

/* Errors */

typedef struct {
  SQLWCHAR state[SQL_SQLSTATE_SIZE + 1], message[MESSAGE_UNITS];
  SQLINTEGER number;
} Record;

/* The first that is no warning, or else the first. */
static void
read_record (SQLSMALLINT type, SQLHANDLE handle, Record *chosen)
{
  for (int i = 1; i <= MOST_RECORDS; i++) {
    Record record = { 0 };
    SQLSMALLINT length;

    if (!SQL_SUCCEEDED (SQLGetDiagRecW (type, handle, (SQLSMALLINT) i, record.state, &record.number,
                                        record.message, MESSAGE_UNITS, &length)))
      return;

    gboolean is_warning = record.state[0] == '0' && record.state[1] <= '1';
    if (i == 1 || !is_warning)
      *chosen = record;
    if (!is_warning)
      return;
  }
}

static gboolean
is_dead (MrOdbc *db)
{
  SQLULEN dead = SQL_CD_FALSE;

  return SQL_SUCCEEDED (SQLGetConnectAttrW (db->connection, SQL_ATTR_CONNECTION_DEAD, &dead, 0, NULL))
         && dead == SQL_CD_TRUE;
}

static MrSqlErrorCode
classify (MrOdbc *db, const char *state, SQLINTEGER number)
{
  if (!db->product || is_dead (db))
    return MR_SQL_LOST;
  for (gsize i = 0; i < G_N_ELEMENTS (db->product->refusals) && db->product->refusals[i]; i += 2)
    if (number >= db->product->refusals[i] && number <= db->product->refusals[i + 1])
      return MR_SQL_REFUSED;
  /* What triggers raise in PostgreSQL, in the standard and in Db2. */
  if (g_str_equal (state, "P0001") || g_str_has_prefix (state, "45") || g_str_has_prefix (state, "09")
      || *state == '7')
    return MR_SQL_REFUSED;
  /* PostgreSQL's, Vertica's and Db2's, which their drivers do not translate. */
  if (g_str_equal (state, "42P01") || g_str_equal (state, "42V01")
      || (g_str_equal (state, "42704") && number == -204))
    return MR_SQL_MISSING;
  return g_str_has_prefix (state, "57P0") ? MR_SQL_LOST : mr_sql_classify (state);
}

/* Without the [names] of the layers that it has passed. */
static GString *
tidy_message (const MrOdbc *db, const char *message)
{
  while (*message == '[' && strchr (message, ']'))
    message = strchr (message, ']') + 1;

  GString *text = g_string_new (*message ? message : "the ODBC driver failed, and does not say why");
  g_string_replace (text, ";\nError while executing the query", "", 0);
  for (char **secret = db->secrets; *secret; secret++)
    mr_hide_word (text, *secret);
  return text;
}

gboolean
mr_odbc_fail (MrOdbc *db, SQLHSTMT statement, GError **error)
{
  Record record = { 0 };

  if (has_stopped (db, error))
    return FALSE;
  read_record (statement ? SQL_HANDLE_STMT : SQL_HANDLE_DBC, statement ? statement : db->connection, &record);

  g_autofree char *state = mr_odbc_to_string (record.state, SQL_SQLSTATE_SIZE);
  g_autofree char *given = mr_odbc_to_string (record.message, MESSAGE_UNITS);
  g_autoptr (GString) message = tidy_message (db, given);
  mr_sql_fail (error, classify (db, state, record.number), message->str, *state ? state : NULL);
  /* The server has rolled back, and would begin the next transaction without a word. PostgreSQL has not. */
  if (statement && db->in_transaction && g_str_has_prefix (state, "40") && !g_str_equal (state, "40P01"))
    mr_odbc_transact (db, MR_SQL_ROLLBACK, NULL);
  return FALSE;
}

/* No data is what an update of no rows gives. */
gboolean
mr_odbc_check (MrOdbc *db, SQLHSTMT statement, SQLRETURN result, GError **error)
{
  return SQL_SUCCEEDED (result) || result == SQL_NO_DATA || mr_odbc_fail (db, statement, error);
}

/* Statements */

SQLHSTMT
mr_odbc_handle_new (MrOdbc *db, GError **error)
{
  SQLHSTMT statement = NULL;

  return mr_odbc_check (db, NULL, SQLAllocHandle (SQL_HANDLE_STMT, db->connection, &statement), error)
             ? statement
             : NULL;
}

void
mr_odbc_handle_free (MrOdbc *db, SQLHSTMT statement)
{
  mr_odbc_watch (db, NULL);
  if (statement)
    SQLFreeHandle (SQL_HANDLE_STMT, statement);
}

gboolean
mr_odbc_send (MrOdbc *db, SQLHSTMT statement, const char *sql, gboolean prepares, GError **error)
{
  /* A driver may join statements into a batch, or add to one, and a last comment must not swallow that. */
  g_autofree char *text = g_strconcat (sql, strstr (sql, "--") ? "\n" : "", NULL);
  g_autofree SQLWCHAR *wide = g_new0 (SQLWCHAR, strlen (text) + 1);
  SQLRETURN result;

  mr_odbc_widen (mr_text_of (text), wide);
  mr_odbc_watch (db, statement);
  if (db->product->narrow)
    result = (prepares ? SQLPrepare : SQLExecDirect) (statement, (SQLCHAR *) text, SQL_NTS);
  else
    result = (prepares ? SQLPrepareW : SQLExecDirectW) (statement, wide, SQL_NTS);
  return mr_odbc_check (db, statement, result, error) && !has_stopped (db, error);
}

gboolean
mr_odbc_pass_results (MrOdbc *db, SQLHSTMT statement, GArray *counts, GError **error)
{
  SQLUSMALLINT has_more = SQL_FALSE;
  SQLRETURN result;

  SQLGetFunctions (db->connection, SQL_API_SQLMORERESULTS, &has_more);
  do {
    SQLSMALLINT width = 0;
    SQLLEN count = -1;

    SQLNumResultCols (statement, &width);
    if (width == 0 && counts && SQL_SUCCEEDED (SQLRowCount (statement, &count)) && count >= 0)
      g_array_append_vals (counts, &(gint64){ count }, 1);
    result = has_more ? SQLMoreResults (statement) : SQL_NO_DATA;
  } while (SQL_SUCCEEDED (result));
  return mr_odbc_check (db, statement, result, error) && !has_stopped (db, error);
}
