/* Tables' columns, and queries. Rows come in blocks, into a slot for each cell. A value that is too long for
 * its slot is read again in pieces; if the driver cannot do that, a query that may have such values is read a
 * cell at a time. */
#include "drivers/odbc/odbc.h"

enum {
  BLOCK_BYTES = 2 << 20,
  MOST_ROWS = 1000,
  SHORT_SIZE = 4000, /* a column of a greater size, or of none, is long */
  LONG_SLOT = 512,   /* characters or bytes in the slot of a long one */
  NUMBER_SLOT = 64,
  PIECE_BYTES = 64 << 10,
  NAME_UNITS = 512,
  SQL_SERVER_TIME = -154,
};

#define DECLARED "millrace_rows"
#define DECLARED_ROWS 2000
#define FETCH_DECLARED "FETCH " G_STRINGIFY (DECLARED_ROWS) " FROM " DECLARED

typedef struct {
  MrSqlKind kind;
  SQLSMALLINT c_type;
  gboolean is_long;
  gsize width; /* of a slot */
  guint8 *slots;
  SQLLEN *sizes;
} Column;

typedef struct {
  MrOdbc *db;
  SQLHSTMT handle;
  MrOdbcParameters *parameters;
  Column *columns;
  guint n_columns;
  gboolean is_bound, has_ended;
  gboolean is_declared;     /* the server holds the rows, in a cursor that we have declared */
  gboolean has_transaction; /* of its own, for that */
  guint32 taken;            /* since the last FETCH */
  SQLULEN fetched, next;    /* rows of the block */
  SQLUSMALLINT statuses[MOST_ROWS];
  GByteArray *whole; /* a value that is read in pieces */
} Cursor;

/* Columns */

static MrSqlKind
kind_of (SQLSMALLINT type, const char *name)
{
  gboolean has_zone = strstr (name, "tz") || (strstr (name, "zone") && !strstr (name, "without"));

  if (g_str_equal (name, "datetimeoffset") || (g_str_has_prefix (name, "timestamp") && has_zone))
    return MR_SQL_INSTANT;
  /* Drivers call these reals. */
  if (g_str_equal (name, "number") || g_str_equal (name, "decfloat") || g_str_equal (name, "numeric"))
    return MR_SQL_DECIMAL;
  switch (type) {
  case SQL_BIT:
    return MR_SQL_BOOLEAN;
  case SQL_TINYINT:
  case SQL_SMALLINT:
  case SQL_INTEGER:
  case SQL_BIGINT:
    return MR_SQL_INTEGER;
  case SQL_REAL:
  case SQL_FLOAT:
  case SQL_DOUBLE:
    return MR_SQL_REAL;
  case SQL_DECIMAL:
  case SQL_NUMERIC:
    return MR_SQL_DECIMAL;
  case SQL_TYPE_DATE:
    return MR_SQL_DATE;
  case SQL_TYPE_TIME:
  case SQL_SERVER_TIME:
    return MR_SQL_TIME;
  case SQL_TYPE_TIMESTAMP:
    return MR_SQL_TIMESTAMP;
  case SQL_BINARY:
  case SQL_VARBINARY:
  case SQL_LONGVARBINARY:
    return MR_SQL_BYTES;
  default:
    return g_str_equal (name, "blob") ? MR_SQL_BYTES : MR_SQL_TEXT;
  }
}

static SQLLEN
attribute_of (const Cursor *cursor, guint index, SQLUSMALLINT attribute)
{
  SQLLEN number = 0;

  SQLColAttributeW (cursor->handle, index + 1, attribute, NULL, 0, NULL, &number);
  return number;
}

static char *
type_name_of (const Cursor *cursor, guint index)
{
  SQLWCHAR units[NAME_UNITS] = { 0 };
  SQLSMALLINT length;
  SQLLEN none;

  SQLColAttributeW (cursor->handle, index + 1, SQL_DESC_TYPE_NAME, units, sizeof units, &length, &none);

  g_autofree char *name = mr_odbc_to_string (units, NAME_UNITS);
  return g_ascii_strdown (name, -1);
}

static void
set_limits (const Cursor *cursor, guint index, MrSqlColumn *column, SQLSMALLINT type, SQLULEN size,
            gint32 scale)
{
  enum { MOST_DIGITS = 1000, UNSIGNED_DIGITS = 20 };
  gboolean is_decimal = type == SQL_DECIMAL || type == SQL_NUMERIC;

  if (column->kind == MR_SQL_INTEGER) {
    gboolean is_unsigned = attribute_of (cursor, index, SQL_DESC_UNSIGNED) == SQL_TRUE;

    column->size = type == SQL_BIGINT || (type == SQL_INTEGER && is_unsigned) ? 8 : 4;
    if (type == SQL_BIGINT && is_unsigned)
      *column = (MrSqlColumn){ column->name, MR_SQL_DECIMAL, UNSIGNED_DIGITS, 0, 0 };
  } else if (column->kind == MR_SQL_REAL) {
    column->size = type == SQL_REAL ? 4 : 8;
  } else if (column->kind == MR_SQL_DECIMAL && is_decimal && size > 0 && size <= MOST_DIGITS && scale >= 0
             && !(cursor->db->product->guesses_decimals && size == 28 && scale == 6)) {
    column->size = (gint32) size;
    column->scale = scale;
  } else if (column->kind == MR_SQL_TIMESTAMP || column->kind == MR_SQL_INSTANT) {
    column->scale = scale;
  }
}

static void
choose_slot (const MrOdbc *db, Column *column, const MrSqlColumn *described, SQLSMALLINT type, SQLULEN size)
{
  gboolean is_wide = described->kind == MR_SQL_TEXT && !db->product->narrow;

  *column = (Column){ described->kind, SQL_C_CHAR, .width = NUMBER_SLOT };
  if (described->kind == MR_SQL_TEXT || described->kind == MR_SQL_BYTES) {
    column->c_type = is_wide ? SQL_C_WCHAR : described->kind == MR_SQL_TEXT ? SQL_C_CHAR : SQL_C_BINARY;
    column->is_long = size == 0 || size > SHORT_SIZE || type == SQL_LONGVARCHAR || type == SQL_WLONGVARCHAR
                      || type == SQL_LONGVARBINARY;
    /* A character may take four bytes. */
    column->width = column->is_long ? 2 * LONG_SLOT : 4 * size + NUMBER_SLOT;
  } else if (described->kind == MR_SQL_REAL) {
    column->c_type = described->size == 4 ? SQL_C_FLOAT : SQL_C_DOUBLE;
    column->width = described->size;
  } else if (type == SQL_TYPE_DATE || (type == SQL_TYPE_TIMESTAMP && !db->product->invents_dates)) {
    column->c_type = SQL_C_TYPE_TIMESTAMP;
    column->width = sizeof (SQL_TIMESTAMP_STRUCT);
  } else if (described->kind == MR_SQL_DECIMAL) {
    column->width = MAX (described->size, 0) + 4 * NUMBER_SLOT;
  }
}

static gboolean
add_column (Cursor *cursor, guint index, GArray *columns, GError **error)
{
  SQLWCHAR name[NAME_UNITS] = { 0 };
  SQLSMALLINT length, type = 0, scale = 0, nullable;
  SQLULEN size = 0;

  if (!mr_odbc_check (cursor->db, cursor->handle,
                      SQLDescribeColW (cursor->handle, index + 1, name, NAME_UNITS, &length, &type, &size,
                                       &scale, &nullable),
                      error))
    return FALSE;

  g_autofree char *type_name = type_name_of (cursor, index);
  MrSqlColumn column = { mr_odbc_to_string (name, NAME_UNITS), kind_of (type, type_name), MR_UNSET, MR_UNSET,
                         (guint32) type };
  set_limits (cursor, index, &column, type, size, scale);
  choose_slot (cursor->db, &cursor->columns[index], &column, type, size);
  g_array_append_val (columns, column);
  return TRUE;
}

/* A script or a procedure may give counts before its rows. */
static gboolean
find_columns (Cursor *cursor, GArray *columns, GError **error)
{
  SQLSMALLINT count = 0;
  SQLRETURN result;

  while (SQL_SUCCEEDED (result = SQLNumResultCols (cursor->handle, &count)) && count == 0
         && SQL_SUCCEEDED (result = SQLMoreResults (cursor->handle)))
    continue;
  if (!mr_odbc_check (cursor->db, cursor->handle, result, error))
    return FALSE;
  cursor->columns = g_new0 (Column, count);
  cursor->n_columns = count;
  cursor->has_ended = count == 0;
  for (guint i = 0; i < cursor->n_columns; i++)
    if (!add_column (cursor, i, columns, error))
      return FALSE;
  return TRUE;
}

static gboolean
bind_columns (Cursor *cursor, GError **error)
{
  MrOdbc *db = cursor->db;
  gsize width = 1;

  for (guint i = 0; i < cursor->n_columns; i++) {
    if (cursor->columns[i].is_long && !db->reads_cells_again)
      return TRUE;
    width += cursor->columns[i].width;
  }

  gsize rows = CLAMP (BLOCK_BYTES / width, 1, MOST_ROWS);
  if (db->product->no_arrays
      || !mr_odbc_set (cursor->handle, SQL_ATTR_ROWS_FETCHED_PTR, (gsize) &cursor->fetched)
      || !mr_odbc_set (cursor->handle, SQL_ATTR_ROW_STATUS_PTR, (gsize) cursor->statuses))
    return TRUE;
  /* If the driver refuses, its blocks are smaller. */
  mr_odbc_set (cursor->handle, SQL_ATTR_ROW_ARRAY_SIZE, rows);
  cursor->is_bound = TRUE;
  for (guint i = 0; i < cursor->n_columns; i++) {
    Column *column = &cursor->columns[i];

    column->slots = g_malloc_n (rows, column->width);
    column->sizes = g_new0 (SQLLEN, rows);
    if (!mr_odbc_check (db, cursor->handle,
                        SQLBindCol (cursor->handle, i + 1, column->c_type, column->slots,
                                    (SQLLEN) column->width, column->sizes),
                        error))
      return FALSE;
  }
  return TRUE;
}

/* Cells */

/* The bytes of the NUL that a driver puts after a value, or -1 if the value has a fixed size. */
static int
ending_of (const Column *column)
{
  return column->c_type == SQL_C_WCHAR    ? 2
         : column->c_type == SQL_C_CHAR   ? 1
         : column->c_type == SQL_C_BINARY ? 0
                                          : -1;
}

static void
put_clock (const Cursor *cursor, const Column *column, const guint8 *data, GString *cells)
{
  SQL_TIMESTAMP_STRUCT time;
  char text[MR_SQL_CLOCK_BYTES + 1] = "-";

  memcpy (&time, data, sizeof time);

  char *end = mr_sql_put_date (text + (time.year < 0), ABS (time.year), time.month, time.day);
  if (ABS (time.year) > 9999)
    end = text + g_snprintf (text, sizeof text, "%d-%02u-%02u", time.year, time.month, time.day);
  if (column->kind != MR_SQL_DATE) {
    *end = ' ';
    end = mr_sql_put_time (end + 1, time.hour, time.minute, time.second);
    end = mr_sql_put_fraction (end, time.fraction, time.fraction % 1000 ? 9 : time.fraction ? 6 : 0);
  }
  if (column->kind == MR_SQL_INSTANT && cursor->db->offset)
    end = mr_sql_put_offset (end, cursor->db->offset);
  mr_sql_put_text (cells, text, end - text);
}

/* SQL Server's, as 2024-03-05 10:00:00.2500000 +01:00. */
static void
put_instant (const char *text, gsize size, GString *cells)
{
  const gsize offset = sizeof " +01:00" - 1, microseconds = sizeof "2024-03-05 10:00:00.250000" - 1;
  char tidy[MR_SQL_CLOCK_BYTES];

  if (size <= SQL_DATE_LEN + offset || size > sizeof tidy || text[size - offset] != ' ') {
    mr_sql_put_text (cells, text, size);
    return;
  }

  gsize kept = size - offset;
  while (kept > microseconds && text[kept - 1] == '0')
    kept--;
  memcpy (mempcpy (tidy, text, kept), text + size - offset + 1, offset - 1);
  mr_sql_put_text (cells, tidy, kept + offset - 1);
}

/* One that the driver spells in the session's zone, without saying so. */
static void
put_local_instant (const Cursor *cursor, const char *text, gsize size, GString *cells)
{
  char whole[NUMBER_SLOT + MR_SQL_CLOCK_BYTES];
  char *end = mempcpy (whole, text, MIN (size, NUMBER_SLOT));

  if (size && g_ascii_isdigit (end[-1]))
    end = mr_sql_put_offset (end, cursor->db->offset);
  mr_sql_put_text (cells, whole, end - whole);
}

static void
put_wide (const SQLWCHAR *units, gsize count, GString *cells)
{
  gsize at = cells->len;
  char *cell = g_string_set_size (cells, at + sizeof (guint32) + 3 * count)->str + at;
  guint32 size = mr_odbc_narrow (units, count, cell + sizeof size);

  memcpy (cell, &size, sizeof size);
  cells->len = at + sizeof size + size;
}

static void
put_value (const Cursor *cursor, const Column *column, const guint8 *data, SQLLEN size, GString *cells)
{
  if (size == SQL_NULL_DATA)
    mr_sql_put_cell (cells, MR_SQL_CELL_NULL, NULL, 0);
  else if (column->c_type == SQL_C_WCHAR)
    put_wide ((const SQLWCHAR *) data, size / sizeof (SQLWCHAR), cells);
  else if (column->c_type == SQL_C_DOUBLE)
    mr_sql_put_cell (cells, MR_SQL_CELL_REAL, data, sizeof (double));
  else if (column->c_type == SQL_C_FLOAT)
    mr_sql_put_float (cells, data);
  else if (column->c_type == SQL_C_TYPE_TIMESTAMP)
    put_clock (cursor, column, data, cells);
  else if (column->kind == MR_SQL_INSTANT && cursor->db->product->invents_dates)
    put_local_instant (cursor, (const char *) data, size, cells);
  else if (column->kind == MR_SQL_INSTANT)
    put_instant ((const char *) data, size, cells);
  else
    mr_sql_put_text (cells, (const char *) data, size);
}

static gboolean
is_cut (const Column *column, SQLLEN size, gsize room)
{
  return ending_of (column) >= 0 && (size == SQL_NO_TOTAL || size > (SQLLEN) room - ending_of (column));
}

/* A driver that knows how much is left is given room for all of it. */
static gboolean
read_in_pieces (Cursor *cursor, guint index, GString *cells, GError **error)
{
  const Column *column = &cursor->columns[index];
  gsize have = 0, room = PIECE_BYTES;

  for (;;) {
    guint8 *end = g_byte_array_set_size (cursor->whole, have + room)->data + have;
    SQLLEN size = 0;
    SQLRETURN result = SQLGetData (cursor->handle, index + 1, column->c_type, end, (SQLLEN) room, &size);

    if (!mr_odbc_check (cursor->db, cursor->handle, result, error))
      return FALSE;
    if (result == SQL_NO_DATA || !is_cut (column, size, room)) {
      put_value (cursor, column, cursor->whole->data, size < 0 ? SQL_NULL_DATA : (SQLLEN) have + size, cells);
      return TRUE;
    }
    have += room - ending_of (column);
    room = size == SQL_NO_TOTAL ? have + have % 2 : ((gsize) size + NUMBER_SLOT) / 2 * 2;
    if (have + room > MR_SQL_LONGEST_CELL / 3 * 2)
      return mr_sql_fail (error, MR_SQL_FAILED, "a value is longer than the 300 MB that ODBC can read", NULL);
  }
}

static gboolean
put_cell (Cursor *cursor, guint index, GString *cells, GError **error)
{
  const Column *column = &cursor->columns[index];
  gsize row = cursor->next;

  if (!cursor->is_bound)
    return read_in_pieces (cursor, index, cells, error);
  if (!is_cut (column, column->sizes[row], column->width)) {
    put_value (cursor, column, column->slots + row * column->width, column->sizes[row], cells);
    return TRUE;
  }
  if (!cursor->db->reads_cells_again)
    return mr_sql_fail (error, MR_SQL_FAILED, "a value is longer than the ODBC driver says its column is",
                        NULL);
  return mr_odbc_check (cursor->db, cursor->handle,
                        SQLSetPos (cursor->handle, row + 1, SQL_POSITION, SQL_LOCK_NO_CHANGE), error)
         && read_in_pieces (cursor, index, cells, error);
}

/* Rows */

static gboolean
ask_for_rows (Cursor *cursor, GError **error)
{
  cursor->taken = 0;
  SQLFreeStmt (cursor->handle, SQL_CLOSE);
  return mr_odbc_send (cursor->db, cursor->handle, FETCH_DECLARED, FALSE, error);
}

static gboolean
fetch_block (Cursor *cursor, GError **error)
{
  if (cursor->is_declared && cursor->taken == DECLARED_ROWS && !ask_for_rows (cursor, error))
    return FALSE;

  SQLRETURN result = SQLFetch (cursor->handle);
  cursor->next = 0;
  cursor->fetched = cursor->is_bound ? cursor->fetched : 1;
  cursor->taken += cursor->fetched;
  cursor->has_ended = !SQL_SUCCEEDED (result);
  /* What a script or a procedure does after its first rows may still fail. */
  if (result == SQL_NO_DATA)
    return mr_odbc_pass_results (cursor->db, cursor->handle, NULL, error);
  for (gsize i = 0; !cursor->has_ended && i < cursor->fetched; i++)
    cursor->has_ended = cursor->statuses[i] == SQL_ROW_ERROR;
  return !cursor->has_ended || mr_odbc_fail (cursor->db, cursor->handle, error);
}

static gboolean
fetch_rows (Cursor *cursor, guint32 most, GString *cells, guint32 *count, GError **error)
{
  gsize enough = cells->len + MR_SQL_FETCH_BYTES;

  for (*count = 0; !cursor->has_ended && *count < most && cells->len < enough; ++*count, cursor->next++) {
    if (cursor->next >= cursor->fetched && !fetch_block (cursor, error))
      return FALSE;
    if (cursor->has_ended)
      break;
    for (guint i = 0; i < cursor->n_columns; i++)
      if (!put_cell (cursor, i, cells, error))
        return FALSE;
  }
  return TRUE;
}

gboolean
mr_odbc_fetch (void *self, guint32 most, GString *cells, guint32 *count, GError **error)
{
  Cursor *cursor = self;

  mr_odbc_watch (cursor->db, cursor->handle);

  gboolean done = fetch_rows (cursor, most, cells, count, error);
  mr_odbc_watch (cursor->db, NULL);
  return done;
}

static gboolean
can_declare (const char *sql)
{
  return g_regex_match_simple ("^(?:[\\s(]|--.*+|/\\*(?s:.*?)\\*/)*+(SELECT|WITH|VALUES|TABLE)\\b", sql,
                               G_REGEX_CASELESS, 0)
         && !g_regex_match_simple ("[()]\\s*(INSERT|UPDATE|DELETE|MERGE)\\s", sql, G_REGEX_CASELESS, 0);
}

static gboolean
declare (Cursor *cursor, const char *query, GError **error)
{
  MrOdbc *db = cursor->db;
  /* Sent together, the server's list of what is running shows the query, and not only a FETCH. */
  gboolean joins = !strchr (query, ';') && !strchr (query, '?');
  g_autofree char *sql = g_strconcat ("DECLARE " DECLARED " NO SCROLL CURSOR FOR ", query,
                                      joins ? "\n; " FETCH_DECLARED : "", NULL);

  if (!db->in_transaction) {
    cursor->has_transaction = mr_odbc_transact (db, MR_SQL_BEGIN, error);
    db->in_transaction = FALSE;
    if (!cursor->has_transaction)
      return FALSE;
  }
  if (!mr_odbc_send (db, cursor->handle, sql, FALSE, error))
    return FALSE;
  cursor->is_declared = TRUE;
  SQLFreeStmt (cursor->handle, SQL_RESET_PARAMS);
  return joins || ask_for_rows (cursor, error);
}

static Cursor *
start (MrOdbc *db, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row, gboolean declares,
       GArray *columns, GError **error)
{
  Cursor *cursor = g_new0 (Cursor, 1);

  cursor->db = db;
  cursor->parameters = mr_odbc_parameters_new (db, plan);
  cursor->whole = g_byte_array_new ();
  if (!(cursor->handle = mr_odbc_handle_new (db, error))
      || !mr_odbc_bind (cursor->parameters, cursor->handle, values, &row, 1, error)
      || !(declares ? declare (cursor, plan->sql, error)
                    : mr_odbc_send (db, cursor->handle, plan->sql, FALSE, error))
      || !find_columns (cursor, columns, error))
    return mr_odbc_close (cursor), NULL;
  mr_odbc_watch (db, NULL);
  return cursor;
}

void *
mr_odbc_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
               GArray *columns, GError **error)
{
  MrOdbc *db = connection;
  Cursor *cursor =
      start (db, plan, values, row, db->product->needs_cursors && can_declare (plan->sql), columns, error);

  if (cursor && !bind_columns (cursor, error))
    return mr_odbc_close (cursor), NULL;
  return cursor;
}

void
mr_odbc_close (void *self)
{
  Cursor *cursor = self;

  mr_odbc_handle_free (cursor->db, cursor->handle);
  if (cursor->has_transaction)
    mr_odbc_transact (cursor->db, MR_SQL_COMMIT, NULL);
  else if (cursor->is_declared)
    mr_odbc_run_sql (cursor->db, "CLOSE " DECLARED, NULL, NULL);
  mr_odbc_parameters_free (cursor->parameters);
  for (guint i = 0; i < cursor->n_columns; i++) {
    g_free (cursor->columns[i].slots);
    g_free (cursor->columns[i].sizes);
  }
  g_free (cursor->columns);
  g_byte_array_unref (cursor->whole);
  g_free (cursor);
}

/* Vendors agree on no code for a missing table. If another fault is taken for one, its message still shows,
 * or making the table fails. */
gboolean
mr_odbc_describe (void *connection, const char *table, GArray *columns, G_GNUC_UNUSED gboolean *can_undo,
                  GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT * FROM %s WHERE 1 = 0", table);
  GError *failure = NULL;
  Cursor *cursor = start (connection, &(MrSqlPlan){ .sql = sql }, NULL, 0, FALSE, columns, &failure);

  if (cursor)
    return mr_odbc_close (cursor), TRUE;
  if (g_error_matches (failure, MR_SQL_ERROR, MR_SQL_FAILED) && !strstr (failure->message, "SQLSTATE 42501"))
    failure->code = MR_SQL_MISSING;
  g_propagate_error (error, failure);
  return FALSE;
}
