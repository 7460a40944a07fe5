/* What a database's driver does: it moves statements and values, and knows nothing of jobs. The core writes
 * the SQL, converts the values, and finds the rows that are refused. See engine/io/driver.h for what a driver
 * may call.
 *
 * Calls for one connection come one at a time, from any thread. While a cursor is open there are only calls
 * for it. A call that gives FALSE or NULL has set `error`, and unless that is MR_SQL_LOST or a stop, the
 * connection can be used again. All text is UTF-8, and no message holds the password. */
#pragma once

#include "engine/data/schema.h"
#include "engine/data/text.h"
#include "engine/io/address.h"

#define MR_SQL_ERROR (g_quark_from_static_string ("mr-sql-error"))

/* A message is the database's own, on one line, and ends in " (SQLSTATE 23505)" where there is such a code.
 */
typedef enum {
  MR_SQL_FAILED,
  MR_SQL_REFUSED, /* because of a row's values: a constraint, a trigger, or a value that does not fit */
  MR_SQL_MISSING, /* there is no such table */
  MR_SQL_LOCKED,  /* it gave up waiting for a lock */
  MR_SQL_LOST,    /* the connection is gone, or was never made */
} MrSqlErrorCode;

typedef enum {
  MR_SQL_OTHER, /* the database converts it to and from text */
  MR_SQL_TEXT,
  MR_SQL_BYTES,
  MR_SQL_BOOLEAN,
  MR_SQL_INTEGER,
  MR_SQL_REAL,
  MR_SQL_DECIMAL,
  MR_SQL_DATE,
  MR_SQL_TIME,
  MR_SQL_TIMESTAMP, /* what a clock on the wall shows */
  MR_SQL_INSTANT,
} MrSqlKind;

typedef struct {
  char *name;
  MrSqlKind kind;
  /* Each is MR_UNSET where there is no such limit. */
  gint32 size;    /* a decimal's digits; the bytes of a signed integer or a real that holds all its values */
  gint32 scale;   /* digits after the point, of a decimal or of seconds */
  guint32 native; /* the driver's own; 0 if the core made up the column */
} MrSqlColumn;

/* One parameter's values, by row. The kind is usually that of the column that they go to, but need not be. */
typedef struct {
  MrSqlKind kind;      /* neither MR_SQL_OTHER nor MR_SQL_TIME */
  const guint8 *nulls; /* 1 where null; or NULL */
  /* Always there: bytes as they are, booleans as 1 and 0, plain decimals, reals as 1.5, 1.0E20, NaN or
   * -Infinity, and 2024-03-05 or 2024-03-05 10:00:00.25. An instant is in UTC, and does not say so. */
  const MrText *texts;
  /* Booleans, integers, decimals at `scale`, and days or microseconds since 1970. Else NULL, as it is for
   * decimals that do not all fit. */
  const gint64 *wholes;
  gint32 scale;
  const double *reals; /* for MR_SQL_REAL */
} MrSqlValues;

static inline gboolean
mr_sql_is_null (const MrSqlValues *values, guint32 row)
{
  return values->nulls && values->nulls[row];
}

/* One statement with parameters. It lasts only for the call. */
typedef struct {
  const char *sql; /* with a marker for each parameter, in order */
  guint n_parameters;
  const MrSqlColumn
      *targets; /* for each parameter, the column that it is stored in or compared with; or NULL */
  /* If the statement only inserts its parameters, so that the bulk path can stand in for it: the table, and
   * the list of columns in brackets, both quoted. Else NULL. */
  const char *table, *columns;
  gboolean exact; /* a value that the database would change in storing it refuses its row */
} MrSqlPlan;

/* Some rows of one batch. */
typedef struct {
  const MrSqlValues *values;
  const guint32 *rows;
  guint32 count;
  guint64 changed;
} MrSqlPart;

/* Rows that a query gives are cells, one after the other: a guint32 and then so many bytes. Bytes are as they
 * are, a boolean is t, f, 1 or 0, and all else is the database's text, with dates as in ISO 8601. An instant
 * without an offset is in UTC. A driver that is handed numbers may pass them on in 8 bytes. */
enum {
  MR_SQL_CELL_NULL = G_MAXINT32,
  MR_SQL_CELL_INTEGER = G_MAXINT32 - 1,
  MR_SQL_CELL_REAL = G_MAXINT32 - 2
};

/* A driver refuses a longer cell. A fetch ends after the row that takes it past so many bytes. */
enum { MR_SQL_LONGEST_CELL = 1 << 30, MR_SQL_FETCH_BYTES = 256 << 10 };

/* `head` is the size, or one of the above. */
static inline void
mr_sql_put_cell (GString *cells, guint32 head, const void *data, gsize size)
{
  gsize at = cells->len, end = at + sizeof head + size;

  if (G_UNLIKELY (end >= cells->allocated_len))
    g_string_set_size (cells, end);
  cells->len = end;
  memcpy (cells->str + at, &head, sizeof head);
  if (size)
    memcpy (cells->str + at + sizeof head, data, size);
}

/* It lasts as long as the connection. */
typedef struct {
  const MrAddress *address;
  const char *const *options; /* those of the URL: names and values in turn, ending in NULL */
  const char *time_zone;      /* the job's, as Europe/Paris, +01:00 or UTC; NULL if it has no such name */
  gboolean only_reads;        /* for a driver with `one_writer`, which then refuses every change */
  gboolean creates;           /* a database that is a file may be made */
  /* To be called at least ten times a second while waiting or working, from any thread. After FALSE, which
   * sets `error`, ask the server to give up, and fail with that error. */
  gboolean (*goes_on) (void *data, GError **error);
  void *data;
  gboolean (*make_folders) (const char *path, gboolean syncs); /* as in engine/io/folders.h */
} MrSqlLogin;

typedef enum { MR_SQL_BEGIN, MR_SQL_COMMIT, MR_SQL_ROLLBACK } MrSqlTransact;

typedef struct {
  gboolean numbers_markers; /* they are $1, $2 and so on, and not ? */
  gboolean one_writer;      /* a second connection that writes would wait for the first one's commit */

  /* Outside a transaction, each statement commits itself. Nothing is cut to fit, where the database can be
   * told so. Gives up on a server that does not answer. */
  void *(*connect) (const MrSqlLogin *login, GError **error);
  /* Rolls back what is open. The statements and the cursor are closed by then. */
  void (*disconnect) (void *connection);
  /* As ODBC's SQL_DBMS_NAME has it; see dialect.c. */
  const char *(*product) (void *connection);
  /* Whether a connection that has been idle still works. NULL if it always does. */
  gboolean (*ping) (void *connection);

  /* A commit that the database turns into a rollback is an error. */
  gboolean (*transact) (void *connection, MrSqlTransact what, GError **error);
  /* FALSE once a statement or an error has ended the transaction. It asks no server. */
  gboolean (*in_transaction) (void *connection);

  /* Statements without parameters. Adds the rows that they changed to `changed`, and passes over any that
   * they give. */
  gboolean (*execute) (void *connection, const char *script, guint64 *changed, GError **error);

  /* Adds the MrSqlColumns of a table, whose name is quoted; none if the user may not see them. Clears
   * `can_undo` if a rollback would leave its rows changed. */
  gboolean (*describe) (void *connection, const char *table, GArray *columns, gboolean *can_undo,
                        GError **error);

  /* Whether spaces at the end of such a column's text mean nothing, as in a CHAR. NULL if they always count.
   */
  gboolean (*pads) (const MrSqlColumn *column);

  void *(*prepare) (void *connection, const MrSqlPlan *plan, GError **error);
  /* Runs it for each of `count` rows, in order. Adds to `changed` the rows that matched, even if they stay as
   * they were; and unless `each` is NULL, sets `each[i]` to that number for `rows[i]`. If it fails for one
   * row it has changed nothing; for more, the core rolls back. A kind stays the same from call to call. */
  gboolean (*run) (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
                   guint64 *changed, guint32 *each, GError **error);
  /* The same for the rows of several batches, each with its own `changed`. NULL where that saves nothing. */
  gboolean (*run_parts) (void *statement, MrSqlPart *parts, guint n_parts, GError **error);
  /* After `run` was refused: the one of its `rows` that seems to be the cause, or G_MAXUINT32. May be NULL.
   */
  guint32 (*suspect) (void *connection);
  void (*release) (void *statement);

  /* Starts a query with the parameters of one `row`, and adds its MrSqlColumns. It holds only a few rows in
   * memory, however many there are. */
  void *(*query) (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                  GArray *columns, GError **error);
  /* Appends at most `most` rows, and sets `count`; 0 at the end. A failure may leave a part of a row. */
  gboolean (*fetch) (void *cursor, guint32 most, GString *cells, guint32 *count, GError **error);
  /* Before the end too. It may leave a transaction as a failed statement would. */
  void (*close) (void *cursor);
} MrSqlDriver;
