/* The server sends a query's rows as fast as they are taken. libpq makes a whole result for each row, which
 * costs more than all else that is done with it; so a query goes inside COPY where it can, and gives lines.
 */
#include "drivers/postgresql/cursor.h"

#include "drivers/postgresql/parameters.h"
#include "drivers/postgresql/types.h"

enum { MANY_ROWS = 2000 };

typedef struct {
  MrPgLink *link;
  MrSqlColumn *columns; /* their names are not ours */
  int n_columns;
  guint64 taken; /* rows */
  gboolean copies, ended;
} Cursor;

/* COPY takes no parameters, and neither SHOW, EXPLAIN, CALL nor a change to a table with rules. */
static char *
as_copy (const MrPgLink *link, const MrSqlPlan *plan)
{
  static const char *const shape = "^(?:[\\s(]|--[^\\n]*+)*+(?:select|with|values|table)\\b[^;]*+[\\s;]*+$";

  if (!link->genuine || plan->n_parameters
      || !g_regex_match_simple (shape, plan->sql, G_REGEX_CASELESS | G_REGEX_RAW, 0))
    return NULL;

  /* The last semicolons may be within a comment, as may the end. */
  gsize size = strlen (plan->sql);
  while (plan->sql[size - 1] == ';' || g_ascii_isspace (plan->sql[size - 1]))
    size--;
  return g_strdup_printf ("COPY (%.*s\n) TO STDOUT", (int) size, plan->sql);
}

/* The query is described before it runs, and a table may change in between. */
static gboolean
check_width (const Cursor *cursor, const PGresult *result, GError **failure)
{
  if (PQnfields (result) != cursor->n_columns)
    g_set_error (failure, MR_SQL_ERROR, MR_SQL_FAILED, "the query gives other columns than it announced");
  return !*failure;
}

static void
start_copy (Cursor *cursor, const char *sql, GError **failure)
{
  if (!mr_pg_sent (cursor->link, PQsendQuery (cursor->link->conn, sql), failure))
    return;

  g_autoptr (PGresult) result = mr_pg_next (cursor->link, failure);
  cursor->copies = !*failure && check_width (cursor, result, failure);
}

static void
start_rows (Cursor *cursor, const char *sql, const MrPgParameters *set, GError **failure)
{
  PGconn *conn = cursor->link->conn;

  mr_pg_sent (cursor->link,
              PQsendQueryParams (conn, sql, set->count, set->types, set->values, set->sizes, set->formats, 0)
                  && PQsetSingleRowMode (conn),
              failure);
}

void *
mr_pg_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row, GArray *columns,
             GError **error)
{
  g_autoptr (MrPgParameters) set = mr_pg_parameters_new (plan->n_parameters);
  guint first = columns->len;

  if (!mr_pg_parameters_set (set, plan, values, row, error)
      || !mr_pg_describe (connection, plan->sql, plan->n_parameters, set->types, columns, error))
    return NULL;

  Cursor *cursor = g_new0 (Cursor, 1);
  cursor->link = connection;
  cursor->n_columns = (int) (columns->len - first);
  if (cursor->n_columns)
    cursor->columns =
        g_memdup2 (&g_array_index (columns, MrSqlColumn, first), cursor->n_columns * sizeof (MrSqlColumn));

  GError *failure = NULL;
  g_autofree char *copy = cursor->n_columns ? as_copy (connection, plan) : NULL;
  if (copy)
    start_copy (cursor, copy, &failure);
  else
    start_rows (cursor, plan->sql, set, &failure);
  if (failure) {
    PQclear (mr_pg_finish (connection, &failure));
    cursor->ended = TRUE;
    g_clear_pointer (&cursor, mr_pg_close);
  }
  mr_pg_report (failure, error);
  return cursor;
}

/* Undoes the escapes of a value in place, from its first on, and moves `at` to the tab or newline after it.
 */
static char *
unescape (char **at)
{
  static const char meanings[256] = {
    ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t', ['v'] = '\v', ['\\'] = '\\'
  };
  char *in = *at, *out = in;

  for (; *in && *in != '\t' && *in != '\n'; in++)
    *out++ = (char) (*in == '\\' && meanings[(guint8) in[1]] ? meanings[(guint8) * ++in] : *in);
  *at = in;
  return out;
}

/* The line ends in a newline and a NUL. */
static void
put_line (const Cursor *cursor, char *at, GString *cells)
{
  for (int i = 0; i < cursor->n_columns; i++, at += *at != '\0') {
    char *start = at;

    if (at[0] == '\\' && at[1] == 'N') {
      mr_sql_put_cell (cells, MR_SQL_CELL_NULL, NULL, 0);
      at += 2;
      continue;
    }
    while ((guint8) *at > '\n' && *at != '\\')
      at++;

    const char *end = *at == '\t' || *at == '\n' ? at : unescape (&at);
    mr_pg_put_cell (cells, &cursor->columns[i], (MrText){ start, end - start });
  }
}

/* These give FALSE if there is no more. */
static gboolean
take_line (const Cursor *cursor, GString *cells, GError **failure)
{
  char *line;
  int size;

  while ((size = PQgetCopyData (cursor->link->conn, &line, TRUE)) == 0)
    if (!mr_pg_wait (cursor->link, failure))
      return FALSE;
  if (size < 0)
    return FALSE;
  put_line (cursor, line, cells);
  PQfreemem (line);
  return TRUE;
}

static gboolean
take_row (const Cursor *cursor, GString *cells, GError **failure)
{
  g_autoptr (PGresult) result = mr_pg_next (cursor->link, failure);

  if (*failure || !PQntuples (result) || !check_width (cursor, result, failure))
    return FALSE;
  for (int i = 0; i < cursor->n_columns; i++)
    if (PQgetisnull (result, 0, i))
      mr_sql_put_cell (cells, MR_SQL_CELL_NULL, NULL, 0);
    else
      mr_pg_put_cell (cells, &cursor->columns[i],
                      (MrText){ PQgetvalue (result, 0, i), PQgetlength (result, 0, i) });
  return TRUE;
}

gboolean
mr_pg_fetch (void *data, guint32 most, GString *cells, guint32 *count, GError **error)
{
  Cursor *cursor = data;
  gsize full = cells->len + MR_SQL_FETCH_BYTES;
  GError *failure = NULL;

  for (*count = 0; !cursor->ended && *count < most && cells->len <= full; *count += !cursor->ended)
    if (!(cursor->copies ? take_line : take_row) (cursor, cells, &failure)) {
      cursor->ended = TRUE;
      PQclear (mr_pg_finish (cursor->link, &failure));
    }
  cursor->taken += *count;
  cursor->link->streams = !cursor->ended && cursor->taken >= MANY_ROWS;
  return mr_pg_report (failure, error);
}

void
mr_pg_close (void *data)
{
  Cursor *cursor = data;

  if (!cursor->ended) {
    g_autoptr (GError) failure = NULL;

    cursor->link->streams = FALSE;
    mr_pg_cancel (cursor->link);
    PQclear (mr_pg_finish (cursor->link, &failure));
  }
  g_free (cursor->columns);
  g_free (cursor);
}
