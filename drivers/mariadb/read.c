/* Tables' columns, and queries. A query is prepared, since only the binary protocol gives all the digits of a
 * FLOAT, and its cells are taken straight from the packets. One that cannot be prepared, such as a script,
 * goes as text. Rows are read from the socket as they are asked for. */
#include "drivers/mariadb/mariadb.h"

#include <mysqld_error.h>

enum {
  BINARY_CHARSET = 63,
  MOST_SCALE = 38,
  MOST_REAL_SCALE = 30,       /* more stands for none */
  ROWS_WORTH_PASSING = 20000, /* fewer cost less than a second connection to cancel them */
};

typedef struct {
  MrMaria *db;
  MYSQL_STMT *handle; /* or else */
  MYSQL_RES *text;
  MYSQL_FIELD *fields;
  guint n_fields;
  gboolean has_ended;
  GString *cells; /* during a fetch */
} Cursor;

/* Columns */

static void
set_integer (MrSqlColumn *column, gint32 bytes)
{
  column->kind = bytes > 8 ? MR_SQL_DECIMAL : MR_SQL_INTEGER;
  column->size = bytes > 8 ? 20 : bytes;
  column->scale = bytes > 8 ? 0 : MR_UNSET;
}

/* 0 if it is no integer. */
static guint
integer_bytes (enum enum_field_types type)
{
  return type == MYSQL_TYPE_TINY                               ? 1
         : type == MYSQL_TYPE_SHORT || type == MYSQL_TYPE_YEAR ? 2
         : type == MYSQL_TYPE_INT24 || type == MYSQL_TYPE_LONG ? 4
         : type == MYSQL_TYPE_LONGLONG                         ? 8
                                                               : 0;
}

static MrSqlKind
kind_of (const MYSQL_FIELD *field)
{
  switch (field->type) {
  case MYSQL_TYPE_FLOAT:
  case MYSQL_TYPE_DOUBLE:
    return MR_SQL_REAL;
  case MYSQL_TYPE_DECIMAL:
  case MYSQL_TYPE_NEWDECIMAL:
    return MR_SQL_DECIMAL;
  case MYSQL_TYPE_DATE:
    return MR_SQL_DATE;
  case MYSQL_TYPE_TIME:
    return MR_SQL_TIME;
  case MYSQL_TYPE_DATETIME:
    return MR_SQL_TIMESTAMP;
  case MYSQL_TYPE_TIMESTAMP:
    return MR_SQL_INSTANT;
  case MYSQL_TYPE_JSON:
  case MYSQL_TYPE_NULL:
    return MR_SQL_TEXT;
  default:
    return field->charsetnr == BINARY_CHARSET ? MR_SQL_BYTES : MR_SQL_TEXT;
  }
}

static MrSqlColumn
column_of (const MYSQL_FIELD *field)
{
  MrSqlColumn column = { g_strdup (field->name), kind_of (field), MR_UNSET, MR_UNSET, field->type };
  gboolean is_unsigned = (field->flags & UNSIGNED_FLAG) != 0;
  gboolean needs_more = is_unsigned && field->type != MYSQL_TYPE_YEAR && field->type != MYSQL_TYPE_INT24;
  gint32 decimals = (gint32) field->decimals;

  if (field->length == 1
      && (field->type == MYSQL_TYPE_BIT || (field->type == MYSQL_TYPE_TINY && !is_unsigned)))
    column.kind = MR_SQL_BOOLEAN;
  else if (field->type == MYSQL_TYPE_BIT)
    set_integer (&column, field->length < 32 ? 4 : field->length < 64 ? 8 : 16);
  else if (integer_bytes (field->type))
    set_integer (&column, (gint32) integer_bytes (field->type) << needs_more);
  else if (column.kind == MR_SQL_REAL) {
    column.size = field->type == MYSQL_TYPE_FLOAT ? 4 : 8;
    column.scale = decimals <= MOST_REAL_SCALE ? decimals : MR_UNSET;
  } else if (column.kind == MR_SQL_DECIMAL && decimals <= MOST_SCALE) {
    column.size = MAX ((gint32) field->length - (decimals > 0) - !is_unsigned, MAX (decimals, 1));
    column.scale = decimals;
  } else if (column.kind == MR_SQL_TIME || column.kind == MR_SQL_TIMESTAMP || column.kind == MR_SQL_INSTANT)
    column.scale = MIN (decimals, 6);
  return column;
}

static void
add_columns (GArray *columns, const MYSQL_FIELD *fields, guint count)
{
  for (guint i = 0; i < count; i++) {
    MrSqlColumn column = column_of (&fields[i]);

    g_array_append_val (columns, column);
  }
}

/* Unlike the information schema, this knows temporary tables. A view has no engine, and what its rollback
 * leaves is found out only then. */
static gboolean
check_engine (MrMaria *db, const char *table, gboolean *can_undo, GError **error)
{
  enum { ENGINE_NAME, ENGINE_TRANSACTIONS = 3 };
  static const char before[] = "\n) ENGINE=";
  g_autofree char *sql = g_strconcat ("SHOW CREATE TABLE ", table, NULL);
  g_autoptr (MYSQL_RES) definition = mr_maria_ask (db, sql, NULL);
  MYSQL_ROW row = definition ? mysql_fetch_row (definition) : NULL;
  const char *found = row && row[1] ? strstr (row[1], before) : NULL;

  if (!found)
    return !db->is_lost || mr_maria_fail (db, NULL, error);
  found += strlen (before);

  g_autofree char *engine = g_strndup (found, strcspn (found, " \n"));
  if (g_str_equal (engine, "InnoDB"))
    return TRUE;

  g_autoptr (MYSQL_RES) engines = mr_maria_ask (db, "SHOW ENGINES", error);
  while (engines && (row = mysql_fetch_row (engines)))
    if (g_ascii_strcasecmp (row[ENGINE_NAME], engine) == 0 && g_strcmp0 (row[ENGINE_TRANSACTIONS], "NO") == 0)
      *can_undo = FALSE;
  return engines != NULL;
}

gboolean
mr_maria_describe (void *connection, const char *table, GArray *columns, gboolean *can_undo, GError **error)
{
  MrMaria *db = connection;
  g_autofree char *sql = g_strdup_printf ("SELECT * FROM %s LIMIT 0", table);

  if (!mr_maria_enter (db, error))
    return FALSE;
  if (mysql_real_query (db->mysql, sql, strlen (sql)) == 0) {
    g_autoptr (MYSQL_RES) none = mysql_store_result (db->mysql);

    if (!none)
      return mr_maria_fail (db, NULL, error);
    add_columns (columns, mysql_fetch_fields (none), mysql_num_fields (none));
  } else if (mysql_errno (db->mysql) != ER_TABLEACCESS_DENIED_ERROR
             && mysql_errno (db->mysql) != ER_COLUMNACCESS_DENIED_ERROR)
    return mr_maria_fail (db, NULL, error);
  return check_engine (db, table, can_undo, error);
}

/* Cells */

static void
put_unsigned (GString *cells, guint64 value)
{
  char digits[24];

  if (value <= G_MAXINT64)
    mr_sql_put_cell (cells, MR_SQL_CELL_INTEGER, &value, sizeof value);
  else
    mr_sql_put_text (cells, digits, g_snprintf (digits, sizeof digits, "%" G_GUINT64_FORMAT, value));
}

static void
put_date (const Cursor *cursor, const MYSQL_FIELD *field, const char *text, gsize size)
{
  const MrMaria *db = cursor->db;
  gboolean is_zero = size >= 10 && memcmp (text, "0000-00-00", 10) == 0;
  char instant[MR_SQL_CLOCK_BYTES];

  if (is_zero && db->nulls_zero_dates)
    mr_sql_put_cell (cursor->cells, MR_SQL_CELL_NULL, NULL, 0);
  else if (is_zero || field->type != MYSQL_TYPE_TIMESTAMP || !db->offset || size + 6 > sizeof instant)
    mr_sql_put_text (cursor->cells, text, size);
  else
    mr_sql_put_text (cursor->cells, instant,
                     mr_sql_put_offset (mempcpy (instant, text, size), db->offset) - instant);
}

static gboolean
has_date (const MYSQL_FIELD *field)
{
  return field->type == MYSQL_TYPE_DATE || field->type == MYSQL_TYPE_DATETIME
         || field->type == MYSQL_TYPE_TIMESTAMP;
}

static void
put_string (const Cursor *cursor, const MYSQL_FIELD *field, const char *text, gsize size)
{
  if (field->type == MYSQL_TYPE_BIT) {
    guint64 bits = 0;

    for (gsize i = 0; i < size; i++)
      bits = bits << 8 | (guint8) text[i];
    put_unsigned (cursor->cells, bits);
  } else if (has_date (field))
    put_date (cursor, field, text, size);
  else
    mr_sql_put_text (cursor->cells, text, size);
}

static guint64
take_unsigned (guint8 **at, gsize bytes)
{
  guint64 value = 0;

  memcpy (&value, *at, bytes);
  *at += bytes;
  return value;
}

/* Dates and times leave out the parts at their ends that are 0. */
static void
take_parts (guint8 **at, guint8 parts[12])
{
  gsize size = take_unsigned (at, 1);

  memset (parts, 0, 12);
  memcpy (parts, *at, MIN (size, 12));
  *at += size;
}

/* From the hour on: a byte each for it, the minute and the second, and then the microseconds. */
static char *
put_time_of_day (char *out, guint8 *parts, guint decimals)
{
  guint8 *micro = parts + 3;

  out = mr_sql_put_time (out, parts[0], parts[1], parts[2]);
  return mr_sql_put_fraction (out, take_unsigned (&micro, 4) * 1000, MIN (decimals, 6));
}

static void
take_date (const Cursor *cursor, const MYSQL_FIELD *field, guint8 **at)
{
  char text[MR_SQL_CLOCK_BYTES];
  guint8 parts[12];

  take_parts (at, parts);

  char *end = mr_sql_put_date (text, parts[0] | parts[1] << 8, parts[2], parts[3]);
  if (field->type != MYSQL_TYPE_DATE) {
    *end = ' ';
    end = put_time_of_day (end + 1, parts + 4, field->decimals);
  }
  put_date (cursor, field, text, end - text);
}

/* A TIME is a span of up to 838 hours either way, sent as a sign, days, and a time of day. */
static void
take_time (const Cursor *cursor, const MYSQL_FIELD *field, guint8 **at)
{
  char text[MR_SQL_CLOCK_BYTES], *end = text;
  guint8 parts[12];

  take_parts (at, parts);

  guint hours = parts[1] * 24 + parts[5];
  if (parts[0])
    *end++ = '-';
  if (hours >= 100)
    *end++ = (char) ('0' + hours / 100 % 10);
  parts[5] = hours % 100;
  mr_sql_put_text (cursor->cells, text, put_time_of_day (end, parts + 5, field->decimals) - text);
}

static void
take_integer (const Cursor *cursor, const MYSQL_FIELD *field, guint8 **at)
{
  guint bytes = integer_bytes (field->type), unused = 64 - 8 * bytes;
  guint64 value = take_unsigned (at, bytes);
  gint64 extended = (gint64) (value << unused) >> unused;

  if (field->flags & UNSIGNED_FLAG)
    put_unsigned (cursor->cells, value);
  else
    mr_sql_put_cell (cursor->cells, MR_SQL_CELL_INTEGER, &extended, sizeof extended);
}

/* The library calls this for each cell of a binary row, and expects `at` to move past it. */
static void
take_cell (void *data, unsigned int index, unsigned char **at)
{
  const Cursor *cursor = data;
  const MYSQL_FIELD *field = &cursor->fields[index];

  if (!at)
    mr_sql_put_cell (cursor->cells, MR_SQL_CELL_NULL, NULL, 0);
  else if (integer_bytes (field->type))
    take_integer (cursor, field, at);
  else if (has_date (field))
    take_date (cursor, field, at);
  else if (field->type == MYSQL_TYPE_TIME)
    take_time (cursor, field, at);
  else if (field->type == MYSQL_TYPE_DOUBLE) {
    mr_sql_put_cell (cursor->cells, MR_SQL_CELL_REAL, *at, sizeof (double));
    *at += sizeof (double);
  } else if (field->type == MYSQL_TYPE_FLOAT) {
    mr_sql_put_float (cursor->cells, *at);
    *at += sizeof (float);
  } else {
    gsize size = mysql_net_field_length (at);

    put_string (cursor, field, (const char *) *at, size);
    *at += size;
  }
}

/* Rows */

typedef enum { GOT_ROW, GOT_END, GOT_ERROR } Got;

static Got
take_row (Cursor *cursor)
{
  if (cursor->handle) {
    int status = mysql_stmt_fetch (cursor->handle);

    return status == 0 ? GOT_ROW : status == MYSQL_NO_DATA ? GOT_END : GOT_ERROR;
  }

  MYSQL_ROW row = mysql_fetch_row (cursor->text);
  if (!row)
    return mysql_errno (cursor->db->mysql) ? GOT_ERROR : GOT_END;

  const unsigned long *sizes = mysql_fetch_lengths (cursor->text);
  for (guint i = 0; i < cursor->n_fields; i++)
    if (row[i])
      put_string (cursor, &cursor->fields[i], row[i], sizes[i]);
    else
      mr_sql_put_cell (cursor->cells, MR_SQL_CELL_NULL, NULL, 0);
  return GOT_ROW;
}

static gboolean
next_result (Cursor *cursor, GError **error)
{
  MrMaria *db = cursor->db;

  return (cursor->handle ? mysql_stmt_next_result (cursor->handle) : mysql_next_result (db->mysql)) == 0
         || mr_maria_fail (db, cursor->handle, error);
}

/* What a script or a procedure does after its first rows may still fail. */
static gboolean
end_rows (Cursor *cursor, Got got, GError **error)
{
  MrMaria *db = cursor->db;
  guint64 changed = 0;

  cursor->has_ended = TRUE;
  if (got == GOT_ERROR)
    return mr_maria_fail (db, cursor->handle, error);
  g_clear_pointer (&cursor->text, mysql_free_result);
  if (cursor->handle)
    mysql_stmt_attr_set (cursor->handle, STMT_ATTR_CB_RESULT, NULL);
  return !mysql_more_results (db->mysql)
         || (next_result (cursor, error) && mr_maria_pass_results (db, cursor->handle, &changed, error));
}

gboolean
mr_maria_fetch (void *self, guint32 most, GString *cells, guint32 *count, GError **error)
{
  Cursor *cursor = self;
  gsize enough = cells->len + MR_SQL_FETCH_BYTES;

  mr_maria_attend (cursor->db);
  cursor->cells = cells;
  for (*count = 0; !cursor->has_ended && *count < most && cells->len < enough; ++*count) {
    Got got = take_row (cursor);

    if (got != GOT_ROW)
      return end_rows (cursor, got, error);
  }
  return TRUE;
}

static gboolean
start (Cursor *cursor, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row, GError **error)
{
  MrMaria *db = cursor->db;
  g_autoptr (GError) failure = NULL;

  if ((cursor->handle = mr_maria_prepare_plan (db, plan, &failure)))
    return mr_maria_start (db, cursor->handle, values, row, error);
  if (!plan->n_parameters && g_error_matches (failure, MR_SQL_ERROR, MR_SQL_FAILED) && !db->is_lost)
    return mr_maria_say (db, plan->sql, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
find_rows (Cursor *cursor, GError **error)
{
  MYSQL *mysql = cursor->db->mysql;

  while (mysql_field_count (mysql) == 0 && mysql_more_results (mysql))
    if (!next_result (cursor, error))
      return FALSE;
  if (!(cursor->n_fields = mysql_field_count (mysql)))
    return TRUE;
  if (cursor->handle) {
    cursor->fields = mariadb_stmt_fetch_fields (cursor->handle);
    mysql_stmt_attr_set (cursor->handle, STMT_ATTR_CB_USER_DATA, cursor);
    mysql_stmt_attr_set (cursor->handle, STMT_ATTR_CB_RESULT, take_cell);
  } else if ((cursor->text = mysql_use_result (mysql)))
    cursor->fields = mysql_fetch_fields (cursor->text);
  else
    return mr_maria_fail (cursor->db, NULL, error);
  cursor->has_ended = FALSE;
  return TRUE;
}

void *
mr_maria_query (void *connection, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                GArray *columns, GError **error)
{
  Cursor *cursor = g_new (Cursor, 1);

  *cursor = (Cursor){ .db = connection, .has_ended = TRUE };
  if (!mr_maria_enter (cursor->db, error) || !start (cursor, plan, values, row, error)
      || !find_rows (cursor, error))
    return mr_maria_close (cursor), NULL;
  if (cursor->fields)
    add_columns (columns, cursor->fields, cursor->n_fields);
  return cursor;
}

/* The protocol has no way to say that no more rows are wanted. */
static void
pass_rest (Cursor *cursor)
{
  g_autoptr (GString) cells = g_string_new (NULL);
  guint32 count;

  for (guint64 passed = 0; !cursor->has_ended; passed += count) {
    mr_maria_fetch (cursor, ROWS_WORTH_PASSING, g_string_truncate (cells, 0), &count, NULL);
    if (!cursor->has_ended && passed < ROWS_WORTH_PASSING && passed + count >= ROWS_WORTH_PASSING)
      mr_maria_cancel (cursor->db);
  }
}

void
mr_maria_close (void *self)
{
  Cursor *cursor = self;

  mr_maria_attend (cursor->db);
  if (!cursor->has_ended)
    pass_rest (cursor);
  g_clear_pointer (&cursor->text, mysql_free_result);
  g_clear_pointer (&cursor->handle, mysql_stmt_close);
  g_free (cursor);
}
