/* Statements with parameters, which are bound as an array for each. Integers and decimals go as text, which
 * every driver converts exactly. */
#include "drivers/odbc/odbc.h"
#include "engine/data/utf8.h"

enum {
  ARRAY_BYTES = 4 << 20,
  MOST_ROWS = 4096,
  WIDE_ROWS = 64, /* of an insert with many rows */
  WIDEST_ROW = 500,
  SHORT_SIZE = 4000, /* more needs a long type in SQL Server and Oracle */
  SPARE_BYTES = 16,  /* for an offset and a NUL, or for a struct in place of its text */
  INTEGER_DIGITS = 19,
};

typedef struct {
  MrSqlKind target; /* MR_SQL_OTHER if it is not known */
  gsize longest;    /* of the texts in the array */
  GByteArray *cells;
  SQLLEN *sizes;
} Parameter;

struct MrOdbcParameters {
  MrOdbc *db;
  guint count;
  gboolean is_wide; /* each row has markers of its own */
  guint32 room;     /* of each `sizes` */
  Parameter each[];
};

/* How an array is described to the driver. */
typedef struct {
  SQLSMALLINT c_type, sql_type;
  gsize width, size, scale;
} Shape;

typedef struct {
  MrOdbc *db;
  char *sql, *wide_sql; /* the latter may be NULL */
  MrOdbcParameters *parameters;
  /* A driver may settle how it sends a statement when that first runs, so there is one for each way. */
  SQLHSTMT single, array, wide;
  gboolean is_change, is_insert, takes_arrays;
  GArray *counts;
  SQLULEN processed;
  SQLUSMALLINT statuses[MOST_ROWS];
} Statement;

/* Parameters */

MrOdbcParameters *
mr_odbc_parameters_new (MrOdbc *db, const MrSqlPlan *plan)
{
  MrOdbcParameters *self = g_malloc0 (sizeof *self + plan->n_parameters * sizeof (Parameter));

  self->db = db;
  self->count = plan->n_parameters;
  for (guint i = 0; i < self->count; i++)
    self->each[i] =
        (Parameter){ plan->targets ? plan->targets[i].kind : MR_SQL_OTHER, .cells = g_byte_array_new () };
  return self;
}

void
mr_odbc_parameters_free (MrOdbcParameters *self)
{
  for (guint i = 0; i < self->count; i++) {
    g_byte_array_unref (self->each[i].cells);
    g_free (self->each[i].sizes);
  }
  g_free (self);
}

static gsize
size_of (const MrSqlValues *values, guint32 row)
{
  return mr_sql_is_null (values, row) ? 0 : values->texts[row].size;
}

/* Each cell of an array is as wide as its longest, so a long value ends it early. */
static guint32
count_fitting (MrOdbcParameters *self, const MrSqlValues *values, const guint32 *rows, guint32 count)
{
  guint32 fitting = 0;

  for (guint i = 0; i < self->count; i++)
    self->each[i].longest = 0;
  for (; fitting < MIN (count, MOST_ROWS); fitting++) {
    gsize width = 0;

    for (guint i = 0; i < self->count; i++)
      width += MAX (self->each[i].longest, size_of (&values[i], rows[fitting])) + SPARE_BYTES;
    if (fitting && width * (fitting + 1) > ARRAY_BYTES)
      break;
    for (guint i = 0; i < self->count; i++)
      self->each[i].longest = MAX (self->each[i].longest, size_of (&values[i], rows[fitting]));
  }
  return fitting;
}

/* One precision and scale that hold all the values, so that the driver rounds none. */
static Shape
shape_decimals (const MrSqlValues *values, const guint32 *rows, guint32 count, gsize width)
{
  gsize whole = 0, scale = 0;

  for (guint32 i = 0; i < count; i++) {
    if (mr_sql_is_null (values, rows[i]))
      continue;

    MrText text = values->texts[rows[i]];
    const char *point = memchr (text.data, '.', text.size);
    gsize before = point ? (gsize) (point - text.data) : text.size, sign = text.data[0] == '-';
    whole = MAX (whole, before - sign - (text.data[sign] == '0'));
    scale = MAX (scale, text.size - before - (point != NULL));
  }
  return (Shape){ SQL_C_CHAR, SQL_DECIMAL, width, MAX (whole + scale, 1), scale };
}

/* As binary data, bytes for a column of text would arrive in hexadecimal. */
static gboolean
goes_as_text (const Parameter *parameter, const MrSqlValues *values)
{
  return values->kind == MR_SQL_TEXT || (values->kind == MR_SQL_BYTES && parameter->target == MR_SQL_TEXT);
}

static Shape
shape_of (const MrOdbc *db, const Parameter *parameter, const MrSqlValues *values, const guint32 *rows,
          guint32 count)
{
  gsize width = parameter->longest + SPARE_BYTES, size = MAX (parameter->longest, SHORT_SIZE);
  gboolean is_long = size > SHORT_SIZE;

  switch (goes_as_text (parameter, values) ? MR_SQL_TEXT : values->kind) {
  case MR_SQL_BOOLEAN:
  case MR_SQL_INTEGER:
    if (values->kind == MR_SQL_BOOLEAN && (parameter->target == MR_SQL_BOOLEAN || !parameter->target))
      return (Shape){ SQL_C_BIT, SQL_BIT, 1, 1, 0 };
    return (Shape){ SQL_C_CHAR, db->product->no_bigint ? SQL_DECIMAL : SQL_BIGINT, width, INTEGER_DIGITS, 0 };
  case MR_SQL_DECIMAL:
    return shape_decimals (values, rows, count, width);
  case MR_SQL_REAL:
    return (Shape){ SQL_C_DOUBLE, SQL_DOUBLE, sizeof (double), DBL_DIG, 0 };
  case MR_SQL_DATE:
    return (Shape){ SQL_C_TYPE_DATE, SQL_TYPE_DATE, sizeof (SQL_DATE_STRUCT), SQL_DATE_LEN, 0 };
  case MR_SQL_TIMESTAMP:
    return (Shape){ SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, sizeof (SQL_TIMESTAMP_STRUCT),
                    SQL_TIMESTAMP_LEN + 7, 6 };
  case MR_SQL_INSTANT: /* ODBC has no such type, so it is text with an offset */
    return (Shape){ SQL_C_CHAR, SQL_VARCHAR, width, MR_SQL_CLOCK_BYTES, 0 };
  case MR_SQL_BYTES:
    return (Shape){ SQL_C_BINARY, is_long ? SQL_LONGVARBINARY : SQL_VARBINARY, width, size, 0 };
  default:
    return db->product->narrow
               ? (Shape){ SQL_C_CHAR, is_long ? SQL_LONGVARCHAR : SQL_VARCHAR, width, size, 0 }
               : (Shape){ SQL_C_WCHAR, is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR, width * sizeof (SQLWCHAR),
                          size, 0 };
  }
}

/* A date's struct is the start of a timestamp's. */
static void
put_clock (const MrSqlValues *values, guint32 row, void *cell, gsize width)
{
  MrLocalTime time = mr_sql_clock_of (values, row, 0);
  MrCivil civil = mr_civil_from_days (time.days);
  SQL_TIMESTAMP_STRUCT parts = { (SQLSMALLINT) civil.year, civil.month,           civil.day,
                                 time.second / 3600,       time.second / 60 % 60, time.second % 60,
                                 time.micro * 1000 };

  memcpy (cell, &parts, width);
}

/* Gives the number of bytes. */
static gsize
put_value (const MrSqlValues *values, guint32 row, Shape shape, guint8 *cell)
{
  MrText text = values->texts[row];

  if (shape.c_type == SQL_C_WCHAR) {
    SQLWCHAR *units = (SQLWCHAR *) cell;
    gsize count = mr_odbc_widen (text, units);

    units[count] = 0;
    return count * sizeof *units;
  }
  if (shape.c_type == SQL_C_CHAR || shape.c_type == SQL_C_BINARY)
    return stpcpy (mempcpy (cell, text.data, text.size), values->kind == MR_SQL_INSTANT ? "+00:00" : "")
           - (char *) cell;
  if (shape.c_type == SQL_C_BIT)
    *cell = values->wholes[row] != 0;
  else if (shape.c_type == SQL_C_DOUBLE)
    memcpy (cell, &values->reals[row], sizeof (double));
  else
    put_clock (values, row, cell, shape.width);
  return shape.width;
}

static gboolean
check_value (const MrOdbc *db, const Parameter *parameter, const MrSqlValues *values, guint32 row,
             GError **error)
{
  MrText text = values->texts[row];

  if (values->kind == MR_SQL_BYTES && goes_as_text (parameter, values)
      && mr_utf8_measure_bytewise (text) < text.size)
    return mr_sql_fail (error, MR_SQL_REFUSED, "a column of text cannot hold bytes that are not UTF-8", NULL);
  if (goes_as_text (parameter, values) && db->product->no_nul && memchr (text.data, '\0', text.size))
    return mr_sql_fail (error, MR_SQL_REFUSED, "the database cannot hold text with a NUL", NULL);
  return mr_sql_check_year (values, row, error);
}

static gboolean
bind_one (MrOdbcParameters *self, guint index, SQLHSTMT statement, const MrSqlValues *values,
          const guint32 *rows, guint32 count, GError **error)
{
  Parameter *parameter = &self->each[index];
  Shape shape = shape_of (self->db, parameter, values, rows, count);
  guint8 *cells = g_byte_array_set_size (parameter->cells, count * shape.width)->data;

  for (guint32 i = 0; i < count; i++)
    if (mr_sql_is_null (values, rows[i]))
      parameter->sizes[i] = SQL_NULL_DATA;
    else if (check_value (self->db, parameter, values, rows[i], error))
      parameter->sizes[i] = (SQLLEN) put_value (values, rows[i], shape, cells + i * shape.width);
    else
      return FALSE;
  for (guint32 i = 0; i < (self->is_wide ? count : 1); i++)
    if (!SQL_SUCCEEDED (SQLBindParameter (
            statement, i * self->count + index + 1, SQL_PARAM_INPUT, shape.c_type, shape.sql_type, shape.size,
            (SQLSMALLINT) shape.scale, cells + i * shape.width, (SQLLEN) shape.width, parameter->sizes + i)))
      return mr_odbc_fail (self->db, statement, error);
  return TRUE;
}

guint32
mr_odbc_bind (MrOdbcParameters *self, SQLHSTMT statement, const MrSqlValues *values, const guint32 *rows,
              guint32 count, GError **error)
{
  count = count_fitting (self, values, rows, count);
  for (guint i = 0; i < self->count && count > self->room; i++)
    self->each[i].sizes = g_renew (SQLLEN, self->each[i].sizes, count);
  self->room = MAX (self->room, count);
  for (guint i = 0; i < self->count; i++)
    if (!bind_one (self, i, statement, &values[i], rows, count, error))
      return 0;
  return count;
}

/* Statements */

static gboolean
prepare (Statement *self, SQLHSTMT *handle, GError **error)
{
  if (*handle)
    return TRUE;
  if ((*handle = mr_odbc_handle_new (self->db, error))
      && mr_odbc_send (self->db, *handle, handle == &self->wide ? self->wide_sql : self->sql, TRUE, error))
    return TRUE;
  mr_odbc_handle_free (self->db, g_steal_pointer (handle));
  return FALSE;
}

/* A driver without arrays refuses their size, or changes it. */
static gboolean
prepare_array (Statement *self, GError **error)
{
  if (self->array)
    return TRUE;
  if (!prepare (self, &self->array, error))
    return FALSE;
  self->takes_arrays = mr_odbc_set (self->array, SQL_ATTR_PARAMSET_SIZE, MOST_ROWS)
                       && mr_odbc_set (self->array, SQL_ATTR_PARAM_STATUS_PTR, (gsize) self->statuses)
                       && mr_odbc_set (self->array, SQL_ATTR_PARAMS_PROCESSED_PTR, (gsize) &self->processed);
  return TRUE;
}

/* An array of which only some rows fail is a success to ODBC. */
static gboolean
check_statuses (Statement *self, guint32 count, GError **error)
{
  for (guint32 i = 0; i < count; i++)
    if (self->statuses[i] == SQL_PARAM_ERROR)
      return mr_odbc_fail (self->db, self->array, error);
  return TRUE;
}

static gboolean
execute (Statement *self, SQLHSTMT handle, guint32 count, GError **error)
{
  MrOdbc *db = self->db;
  guint32 checked = handle == self->array ? count : 0;

  memset (self->statuses, SQL_PARAM_SUCCESS, checked * sizeof *self->statuses);
  self->processed = count;
  g_array_set_size (self->counts, 0);
  mr_odbc_watch (db, handle);
  if (checked && !mr_odbc_set (handle, SQL_ATTR_PARAMSET_SIZE, count))
    return mr_odbc_fail (db, handle, error);

  SQLRETURN result = SQLExecute (handle);
  gboolean done = mr_odbc_check (db, handle, result, error) && check_statuses (self, checked, error)
                  && mr_odbc_pass_results (db, handle, self->counts, error)
                  && check_statuses (self, checked, error);
  if (done && self->processed < count)
    done = mr_sql_fail (error, MR_SQL_FAILED, "the ODBC driver has passed over rows of an array", NULL);
  if (done && result == SQL_NO_DATA && !self->counts->len)
    g_array_append_vals (self->counts, &(gint64){ 0 }, 1);
  SQLFreeStmt (handle, SQL_CLOSE);
  return done;
}

/* The counts of a statement's triggers come before its own. */
static gboolean
take_counts (Statement *self, guint32 count, guint64 *changed, guint32 *each, GError **error)
{
  const gint64 *counts = (const gint64 *) self->counts->data;
  guint n = self->counts->len, first = count == 1 && self->is_change && n ? n - 1 : 0;

  if (self->is_insert && !each)
    return *changed += count, TRUE;
  if (each && n - first != count)
    return mr_sql_fail (error, MR_SQL_FAILED, "the ODBC driver does not say how many rows have matched",
                        NULL);
  for (guint i = first; i < n; i++) {
    *changed += counts[i];
    if (each)
      each[i - first] = MIN (counts[i], G_MAXUINT32);
  }
  return TRUE;
}

static gboolean
run_rows (Statement *self, const MrSqlValues *values, const guint32 *rows, guint32 count, guint64 *changed,
          guint32 *each, GError **error)
{
  gboolean as_array = count > 1 && self->takes_arrays && (!each || self->db->product->counts_each);

  if (as_array && !prepare_array (self, error))
    return FALSE;
  as_array &= self->takes_arrays;
  for (guint32 at = 0, some; at < count; at += some) {
    gboolean is_wide = self->wide_sql && !each && count - at >= WIDE_ROWS
                       && count_fitting (self->parameters, values, rows + at, WIDE_ROWS) == WIDE_ROWS;
    guint32 most = is_wide ? WIDE_ROWS : as_array ? count - at : 1;
    SQLHSTMT *handle = is_wide ? &self->wide : most > 1 ? &self->array : &self->single;

    self->parameters->is_wide = is_wide;
    if (!prepare (self, handle, error)
        || !(some = mr_odbc_bind (self->parameters, *handle, values, rows + at, most, error))
        || !execute (self, *handle, some, error)
        || !take_counts (self, some, changed, each ? each + at : NULL, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_odbc_run (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count, guint64 *changed,
             guint32 *each, GError **error)
{
  Statement *self = statement;
  gboolean done = run_rows (self, values, rows, count, changed, each, error);

  mr_odbc_watch (self->db, NULL);
  return done;
}

void *
mr_odbc_statement_new (void *connection, const MrSqlPlan *plan, G_GNUC_UNUSED GError **error)
{
  Statement *self = g_new0 (Statement, 1);

  self->db = connection;
  self->sql = g_strdup (plan->sql);
  self->parameters = mr_odbc_parameters_new (self->db, plan);
  self->is_change = mr_sql_changes_rows (plan->sql);
  self->is_insert = plan->table != NULL;
  self->takes_arrays = self->is_change && plan->n_parameters && !self->db->product->no_arrays;
  if (self->is_insert && self->db->product->widens_inserts && plan->n_parameters
      && plan->n_parameters <= WIDEST_ROW)
    self->wide_sql = mr_sql_wide_insert (plan->table, plan->columns, plan->n_parameters, WIDE_ROWS);
  self->counts = g_array_new (FALSE, FALSE, sizeof (gint64));
  return self;
}

void
mr_odbc_statement_free (void *statement)
{
  Statement *self = statement;

  mr_odbc_handle_free (self->db, self->single);
  mr_odbc_handle_free (self->db, self->array);
  mr_odbc_handle_free (self->db, self->wide);
  g_free (self->wide_sql);
  mr_odbc_parameters_free (self->parameters);
  g_array_unref (self->counts);
  g_free (self->sql);
  g_free (self);
}
