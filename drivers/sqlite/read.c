/* SQLite's columns and rows. A column may hold values of any kind, so its declared type says what is meant.
 */
#include "drivers/sqlite/sqlite.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
  const Connection *connection;
  sqlite3_stmt *compiled;
  GArray *columns; /* without their names */
  gboolean has_row;
} Cursor;

static gboolean
has_any (const char *type, const char *const *words)
{
  for (; *words; words++)
    if (strstr (type, *words))
      return TRUE;
  return FALSE;
}

#define HAS(type, ...) has_any ((type), (const char *const[]){ __VA_ARGS__, NULL })

/* By the rules of "Datatypes In SQLite", 3.1. */
static Affinity
affinity_of (const char *type)
{
  if (HAS (type, "INT"))
    return AFFINITY_NUMBER;
  if (HAS (type, "CHAR", "CLOB", "TEXT"))
    return AFFINITY_TEXT;
  return !*type || HAS (type, "BLOB") ? AFFINITY_NONE : AFFINITY_NUMBER;
}

static MrSqlKind
kind_of (const char *type)
{
  static const struct {
    const char *word;
    MrSqlKind kind;
  } kinds[] = {
    { "DECIMAL", MR_SQL_DECIMAL },
    { "NUMERIC", MR_SQL_DECIMAL },
    { "BOOL", MR_SQL_BOOLEAN },
    { "TIMESTAMPTZ", MR_SQL_INSTANT },
    { "WITH TIME ZONE", MR_SQL_INSTANT },
    { "TIMESTAMP", MR_SQL_TIMESTAMP },
    { "DATETIME", MR_SQL_TIMESTAMP },
    { "DATE", MR_SQL_DATE },
    { "TIME", MR_SQL_TIME },
    { "POINT", MR_SQL_OTHER },
    { "INTERVAL", MR_SQL_OTHER },
    { "INT", MR_SQL_INTEGER },
    { "CHAR", MR_SQL_TEXT },
    { "CLOB", MR_SQL_TEXT },
    { "TEXT", MR_SQL_TEXT },
    { "STRING", MR_SQL_TEXT },
    { "JSON", MR_SQL_TEXT },
    { "UUID", MR_SQL_TEXT },
    { "BLOB", MR_SQL_BYTES },
    { "REAL", MR_SQL_REAL },
    { "FLOA", MR_SQL_REAL },
    { "DOUB", MR_SQL_REAL },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (strstr (type, kinds[i].word))
      return kinds[i].kind;
  return MR_SQL_OTHER;
}

/* An expression that starts whole may go on with fractions, as a sum does, and a decimal holds both. */
static MrSqlKind
kind_of_value (int storage)
{
  return storage == SQLITE_INTEGER ? MR_SQL_DECIMAL
         : storage == SQLITE_FLOAT ? MR_SQL_REAL
         : storage == SQLITE_BLOB  ? MR_SQL_BYTES
                                   : MR_SQL_OTHER;
}

static void
add_columns (sqlite3_stmt *compiled, gboolean has_row, GArray *columns)
{
  for (int i = 0; i < sqlite3_column_count (compiled); i++) {
    const char *declared = sqlite3_column_decltype (compiled, i);
    g_autofree char *type = g_ascii_strup (declared ? declared : "", -1);
    const char *comma = strchr (type, ',');
    MrSqlColumn column = { g_strdup (sqlite3_column_name (compiled, i)),
                           !*type && has_row ? kind_of_value (sqlite3_column_type (compiled, i))
                                             : kind_of (type),
                           MR_UNSET, MR_UNSET, affinity_of (type) };

    if (column.kind == MR_SQL_INTEGER || column.kind == MR_SQL_REAL)
      column.size = sizeof (gint64);
    if (column.kind == MR_SQL_DECIMAL && comma)
      column.scale = (gint32) CLAMP (strtol (comma + 1, NULL, 10), 0, 1000);
    g_array_append_val (columns, column);
  }
}

/* Compiling alone would go by a schema that another connection may have changed. */
gboolean
mr_sqlite_describe (void *connection, const char *table, GArray *columns, gboolean *can_undo, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", table, " LIMIT 0", NULL);
  void *cursor = mr_sqlite_query (connection, &(MrSqlPlan){ .sql = sql }, NULL, 0, columns, error);

  if (cursor)
    mr_sqlite_close (cursor);
  return cursor != NULL;
}

static gboolean
advance (Cursor *self, GError **error)
{
  int status = sqlite3_step (self->compiled);

  self->has_row = status == SQLITE_ROW;
  return self->has_row || status == SQLITE_DONE || mr_sqlite_fail (self->connection, error);
}

void *
mr_sqlite_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                 GArray *columns, GError **error)
{
  Cursor *self = g_new (Cursor, 1);

  *self = (Cursor){ connection, mr_sqlite_compile (connection, plan->sql, error),
                    .columns = g_array_new (FALSE, FALSE, sizeof (MrSqlColumn)) };

  gboolean ok = self->compiled != NULL;
  for (guint i = 0; ok && i < plan->n_parameters; i++)
    ok = mr_sqlite_bind (self->compiled, (int) i + 1, &values[i], row) || mr_sqlite_fail (connection, error);
  if (!ok || !advance (self, error)) {
    mr_sqlite_close (self);
    return NULL;
  }
  add_columns (self->compiled, self->has_row, columns);
  g_array_append_vals (self->columns, columns->data, columns->len);
  return self;
}

/* Whether its shortest spelling is the decimal that is meant, with no noise from arithmetic. */
static inline gboolean
is_round (double value, gint32 scale)
{
  double unit = 1;

  for (gint32 i = 0; i < MIN (scale < 0 ? 4 : scale, 15); i++)
    unit *= 10;
  return fabs (value * unit) < 1e15 && nearbyint (value * unit) / unit == value;
}

static inline void
put_value (sqlite3_value *value, const MrSqlColumn *column, GString *cells)
{
  int storage = sqlite3_value_type (value);

  if (storage == SQLITE_NULL) {
    mr_sql_put_cell (cells, MR_SQL_CELL_NULL, NULL, 0);
  } else if (storage == SQLITE_INTEGER) {
    mr_sql_put_cell (cells, MR_SQL_CELL_INTEGER, &(gint64){ sqlite3_value_int64 (value) }, sizeof (gint64));
  } else if (storage == SQLITE_FLOAT
             && (column->kind != MR_SQL_DECIMAL || is_round (sqlite3_value_double (value), column->scale))) {
    mr_sql_put_cell (cells, MR_SQL_CELL_REAL, &(double){ sqlite3_value_double (value) }, sizeof (double));
  } else {
    /* SQLite spells a real with 15 digits, and holds no value longer than a cell may be. */
    const void *data = storage == SQLITE_BLOB ? sqlite3_value_blob (value) : sqlite3_value_text (value);
    guint32 size = sqlite3_value_bytes (value);

    mr_sql_put_cell (cells, size, data, size);
  }
}

gboolean
mr_sqlite_fetch (void *cursor, guint32 most, GString *cells, guint32 *count, GError **error)
{
  Cursor *self = cursor;

  for (*count = 0; self->has_row && *count < most && cells->len < MR_SQL_FETCH_BYTES; ++*count) {
    for (guint i = 0; i < self->columns->len; i++)
      put_value (sqlite3_column_value (self->compiled, (int) i),
                 &g_array_index (self->columns, MrSqlColumn, i), cells);
    if (!advance (self, error))
      return FALSE;
  }
  return TRUE;
}

void
mr_sqlite_close (void *cursor)
{
  Cursor *self = cursor;

  sqlite3_finalize (self->compiled);
  g_array_unref (self->columns);
  g_free (self);
}
