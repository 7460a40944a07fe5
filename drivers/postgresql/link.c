#include "drivers/postgresql/link.h"

#include "drivers/errand.h"

#include <poll.h>

enum { POLL_MILLISECONDS = 50, CANCEL_MILLISECONDS = 1000, GATHER_MICROSECONDS = 300 };

/* libpq starts a line of advice with a tab. */
static void
append_on_one_line (GString *out, const char *message)
{
  g_auto (GStrv) lines = g_strsplit (message, "\n", -1);

  for (char **line = lines; *line; line++)
    if (**line && **line != '\t')
      g_string_append_printf (out, "%s%s", line == lines ? "" : "; ", *line);
}

gboolean
mr_pg_lost (const char *message, GError **error)
{
  g_autoptr (GString) text = g_string_new (NULL);

  append_on_one_line (text, message);
  return mr_sql_fail (error, MR_SQL_LOST, text->str, NULL);
}

static const char *
field (const PGresult *result, int code)
{
  const char *text = PQresultErrorField (result, code);

  return text ? text : "";
}

static MrSqlErrorCode
classify (const PGresult *result)
{
  /* Cardinality, triggers, a value too long for an index, and PL/pgSQL. */
  static const char *const refusals[] = { "21", "27", "54000", "P0" };
  const char *state = field (result, PG_DIAG_SQLSTATE);
  const char *severity = field (result, PG_DIAG_SEVERITY_NONLOCALIZED);
  const char *source = field (result, PG_DIAG_SOURCE_FUNCTION);

  if (g_str_equal (severity, "FATAL") || g_str_equal (severity, "PANIC"))
    return MR_SQL_LOST;
  if (g_str_equal (state, "42P01"))
    return MR_SQL_MISSING;
  for (guint i = 0; i < G_N_ELEMENTS (refusals); i++)
    if (g_str_has_prefix (state, refusals[i]))
      return MR_SQL_REFUSED;
  /* A trigger may raise any code, and row security has that of a missing privilege. */
  if (g_str_equal (source, "exec_stmt_raise") || g_str_equal (source, "ExecWithCheckOptions"))
    return MR_SQL_REFUSED;
  /* Class 08 can also be about a foreign table's server. */
  return mr_sql_classify (state) == MR_SQL_LOST ? MR_SQL_FAILED : mr_sql_classify (state);
}

/* Only the context says which column a value does not fit: `COPY t, line 3, column name: "value"`. */
static void
append_column (GString *text, const PGresult *result)
{
  const char *context = field (result, PG_DIAG_CONTEXT);
  const char *column = g_str_has_prefix (context, "COPY ") ? strstr (context, ", column ") : NULL;

  if (column && column < context + strcspn (context, ":"))
    g_string_append_printf (text, ", in %.*s", (int) strcspn (column + 2, ":\n"), column + 2);
}

static GError *
error_of (const PGresult *result)
{
  const char *state = field (result, PG_DIAG_SQLSTATE);
  g_autoptr (GString) text = g_string_new (field (result, PG_DIAG_MESSAGE_PRIMARY));
  const char *more[] = { field (result, PG_DIAG_MESSAGE_DETAIL), field (result, PG_DIAG_MESSAGE_HINT) };
  GError *error = NULL;

  append_column (text, result);
  for (guint i = 0; i < G_N_ELEMENTS (more); i++)
    if (*more[i])
      g_string_append_printf (text, "%s %s", g_str_has_suffix (text->str, ".") ? "" : ".", more[i]);
  if (*state)
    mr_sql_fail (&error, classify (result), text->str, state);
  else
    mr_pg_lost (PQresultErrorMessage (result), &error);
  return error;
}

static gboolean
lose (MrPgLink *link, GError **error)
{
  link->broken = TRUE;
  return mr_pg_lost (PQerrorMessage (link->conn), error);
}

gboolean
mr_pg_usable (MrPgLink *link, GError **error)
{
  return !link->broken || mr_pg_lost ("the connection was lost earlier", error);
}

gboolean
mr_pg_takes_rows (MrPgLink *link, GError **error)
{
  return mr_pg_usable (link, error)
         && (PQclientEncoding (link->conn) == pg_char_to_encoding ("UTF8")
             || mr_sql_fail (error, MR_SQL_FAILED,
                             "a statement has set client_encoding, which must stay UTF8", NULL));
}

gboolean
mr_pg_sent (MrPgLink *link, int status, GError **error)
{
  return status == 1 || lose (link, error);
}

static void
send_cancel (void *request)
{
  char reason[256];

  PQcancel (request, reason, sizeof reason);
}

void
mr_pg_cancel (MrPgLink *link)
{
  g_autoptr (MrErrand) errand =
      mr_errand_start (send_cancel, (GDestroyNotify) PQfreeCancel, PQgetCancel (link->conn));

  mr_errand_wait (errand, CANCEL_MILLISECONDS);
}

static gboolean
watch (MrPgLink *link, short events, GError **error)
{
  struct pollfd socket = { .fd = PQsocket (link->conn), .events = events };

  if (!link->login->goes_on (link->login->data, error)) {
    mr_pg_cancel (link);
    link->broken = TRUE;
    return FALSE;
  }
  /* To wake us for each of its 8 KB would cost the server more than it costs us to let them gather. */
  if (link->streams && poll (&socket, 1, 0) == 0)
    g_usleep (GATHER_MICROSECONDS);
  if (socket.fd >= 0)
    poll (&socket, 1, POLL_MILLISECONDS);
  return mr_pg_sent (link, PQconsumeInput (link->conn), error);
}

gboolean
mr_pg_wait (MrPgLink *link, GError **error)
{
  int unsent = PQflush (link->conn);

  return unsent < 0 ? lose (link, error) : watch (link, unsent ? POLLIN | POLLOUT : POLLIN, error);
}

/* It reads too, since a server whose answers pile up stops reading. */
gboolean
mr_pg_flush (MrPgLink *link, GError **error)
{
  int unsent;

  while ((unsent = PQflush (link->conn)) > 0)
    if (!watch (link, POLLIN | POLLOUT, error))
      return FALSE;
  return unsent == 0 || lose (link, error);
}

/* That the link is broken matters more than whatever failed before. */
static void
note (MrPgLink *link, GError *problem, GError **failure)
{
  link->broken |= g_error_matches (problem, MR_SQL_ERROR, MR_SQL_LOST);
  if (link->broken)
    g_clear_error (failure);
  if (*failure)
    g_error_free (problem);
  else
    *failure = problem;
}

PGresult *
mr_pg_next (MrPgLink *link, GError **failure)
{
  GError *problem = NULL;

  while (!link->broken && PQisBusy (link->conn))
    if (!mr_pg_wait (link, &problem))
      note (link, problem, failure);

  PGresult *result = link->broken ? NULL : PQgetResult (link->conn);
  if (result && PQresultStatus (result) == PGRES_FATAL_ERROR)
    note (link, error_of (result), failure);
  return result;
}

void
mr_pg_pass_over_copy (MrPgLink *link, const PGresult *result, GError **failure)
{
  ExecStatusType status = PQresultStatus (result);
  GError *problem = NULL;
  char *row;

  if (status == PGRES_COPY_IN)
    mr_pg_sent (link, PQputCopyEnd (link->conn, "load rows with database-output"), &problem);
  for (int size;
       status == PGRES_COPY_OUT && !problem && (size = PQgetCopyData (link->conn, &row, TRUE)) >= 0;)
    if (size)
      PQfreemem (row);
    else
      mr_pg_wait (link, &problem);
  if (problem)
    note (link, problem, failure);
}

PGresult *
mr_pg_finish (MrPgLink *link, GError **failure)
{
  gboolean pipelined = PQpipelineStatus (link->conn) != PQ_PIPELINE_OFF;
  g_autoptr (PGresult) kept = NULL;

  while (!link->broken) {
    g_autoptr (PGresult) result = mr_pg_next (link, failure);

    if (result ? PQresultStatus (result) == PGRES_PIPELINE_SYNC : !pipelined)
      break;
    mr_pg_pass_over_copy (link, result, failure);
    if (result && (PQnfields (result) || !PQnfields (kept))) {
      PQclear (kept);
      kept = g_steal_pointer (&result);
    }
  }
  if (pipelined && !link->broken)
    PQexitPipelineMode (link->conn);
  return *failure ? NULL : g_steal_pointer (&kept);
}

PGresult *
mr_pg_ask (MrPgLink *link, const char *sql, const char *parameter, GError **error)
{
  GError *failure = NULL;

  if (!mr_pg_usable (link, error))
    return NULL;

  int status = parameter ? PQsendQueryParams (link->conn, sql, 1, NULL, &parameter, NULL, NULL, 0)
                         : PQsendQuery (link->conn, sql);
  PGresult *result = mr_pg_sent (link, status, &failure) ? mr_pg_finish (link, &failure) : NULL;
  mr_pg_report (failure, error);
  return result;
}

guint64
mr_pg_changed (PGresult *result)
{
  return mr_sql_changes_rows (PQcmdStatus (result)) ? g_ascii_strtoull (PQcmdTuples (result), NULL, 10) : 0;
}
