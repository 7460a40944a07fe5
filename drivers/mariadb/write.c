/* Statements with parameters. Inserts go many rows at a time: as arrays to MariaDB, and as one statement
 * with many rows to MySQL. Other changes need a count for each row, or are not safe as arrays, so they are
 * sent one after the other without waiting for the answers. */
#include "drivers/mariadb/mariadb.h"

#include <math.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

enum {
  WIDTHS = 11, /* an insert has up to 2 ^ 10 rows */
  MOST_PARAMETERS = 65535,
  BULK_BYTES = 4 << 20,
  FRAME_BYTES = 12, /* at least what a packet, or a parameter in it, needs besides the values */
  UNANSWERED = 96,  /* so many errors still fit in a socket's buffers, so neither side blocks the other */
};

typedef struct {
  MrMaria *db;
  guint n_parameters;
  MrSqlColumn *targets; /* without their names; or NULL */
  gboolean exact;       /* a value that the server changes refuses its row */
  gboolean overlaps;    /* it can be sent before the one before has been answered */
  gboolean may_set_zone;
  char *table, *columns;       /* if it only inserts its parameters */
  MYSQL_STMT *handles[WIDTHS]; /* for 1, 2, 4 and more rows */
  MYSQL_BIND *binds;           /* for the widest of them */
  MYSQL_TIME *times;           /* one for each bind */
  gsize room;                  /* how many binds there are */
  const MrSqlValues *values;   /* during a call */
  const guint32 *rows;         /* of the array that is being sent */
} Statement;

/* Values */

static gboolean
is_temporal (MrSqlKind kind)
{
  return kind == MR_SQL_DATE || kind == MR_SQL_TIMESTAMP || kind == MR_SQL_INSTANT;
}

static void
set_time (MYSQL_TIME *time, MrLocalTime clock)
{
  MrCivil civil = mr_civil_from_days (clock.days);

  time->year = civil.year;
  time->month = civil.month;
  time->day = civil.day;
  time->hour = clock.second / 3600;
  time->minute = clock.second / 60 % 60;
  time->second = clock.second % 60;
  time->second_part = clock.micro;
}

static void
bind_value (const MrMaria *db, const MrSqlValues *values, guint32 row, MYSQL_BIND *bind, MYSQL_TIME *time)
{
  static my_bool flags[] = { FALSE, TRUE };
  static char indicators[] = { STMT_INDICATOR_NONE, STMT_INDICATOR_NULL };
  gboolean is_null = mr_sql_is_null (values, row);

  bind->is_null = &flags[is_null];
  bind->u.indicator = &indicators[is_null];
  if (values->kind == MR_SQL_INTEGER || values->kind == MR_SQL_BOOLEAN) {
    bind->buffer_type = MYSQL_TYPE_LONGLONG;
    bind->buffer = (void *) &values->wholes[row];
  } else if (values->kind == MR_SQL_REAL) {
    bind->buffer_type = MYSQL_TYPE_DOUBLE;
    bind->buffer = (void *) &values->reals[row];
  } else if (is_temporal (values->kind)) {
    bind->buffer_type = values->kind == MR_SQL_DATE ? MYSQL_TYPE_DATE : MYSQL_TYPE_DATETIME;
    bind->buffer = time;
    if (!is_null)
      set_time (time, mr_sql_clock_of (values, row, values->kind == MR_SQL_INSTANT ? db->offset : 0));
  } else {
    bind->buffer_type = values->kind == MR_SQL_DECIMAL ? MYSQL_TYPE_NEWDECIMAL
                        : values->kind == MR_SQL_BYTES ? MYSQL_TYPE_BLOB
                                                       : MYSQL_TYPE_STRING;
    bind->buffer = is_null ? NULL : (void *) values->texts[row].data;
    bind->buffer_length = is_null ? 0 : values->texts[row].size;
  }
}

static void
bind_row (const Statement *statement, guint32 row, MYSQL_BIND *binds, MYSQL_TIME *times)
{
  for (guint i = 0; i < statement->n_parameters; i++)
    bind_value (statement->db, &statement->values[i], row, &binds[i], &times[i]);
}

static gboolean
bind_rows (Statement *statement, MYSQL_STMT *handle, const guint32 *rows, guint32 count)
{
  gsize width = statement->n_parameters;

  if (count * width > statement->room) {
    statement->room = count * width;
    g_free (statement->binds);
    g_free (statement->times);
    statement->binds = g_new0 (MYSQL_BIND, statement->room);
    statement->times = g_new0 (MYSQL_TIME, statement->room);
  }
  for (guint32 i = 0; i < count && width; i++)
    bind_row (statement, rows[i], statement->binds + i * width, statement->times + i * width);
  return mysql_stmt_bind_param (handle, statement->binds) == 0;
}

static gsize
row_size (const Statement *statement, guint32 row)
{
  gsize size = FRAME_BYTES;

  for (guint i = 0; i < statement->n_parameters; i++) {
    const MrSqlValues *values = &statement->values[i];

    size += FRAME_BYTES + (mr_sql_is_null (values, row) ? 0 : values->texts[row].size);
  }
  return size;
}

/* For these the server would store something else without a word. */
static gboolean
check_value (const Statement *statement, guint i, guint32 row, GError **error)
{
  const MrSqlValues *values = &statement->values[i];

  if (values->kind == MR_SQL_REAL && !isfinite (values->reals[row]))
    return mr_sql_refuse_value (error, values, row, "is a number that the database does not have");
  if (values->kind == MR_SQL_INTEGER && statement->exact && statement->targets
      && statement->targets[i].native == MYSQL_TYPE_YEAR && values->wholes[row] > 0
      && values->wholes[row] < 100)
    return mr_sql_refuse_value (error, values, row, "would be given a century by a column of the type YEAR");
  return mr_sql_check_year (values, row, error);
}

static gboolean
check_row (const Statement *statement, guint32 row, GError **error)
{
  for (guint i = 0; i < statement->n_parameters; i++)
    if (!mr_sql_is_null (&statement->values[i], row) && !check_value (statement, i, row, error))
      return FALSE;
  /* The server would hang up. */
  if (row_size (statement, row) < statement->db->packet_size)
    return TRUE;
  g_set_error (error, MR_SQL_ERROR, MR_SQL_REFUSED,
               "the row is longer than the server's max_allowed_packet of %zu bytes",
               statement->db->packet_size);
  return FALSE;
}

gboolean
mr_maria_start (MrMaria *db, MYSQL_STMT *query, const MrSqlValues *values, guint32 row, GError **error)
{
  Statement statement = { .db = db, .n_parameters = mysql_stmt_param_count (query), .values = values };
  gboolean done = check_row (&statement, row, error)
                  && ((bind_rows (&statement, query, &row, 1) && mysql_stmt_execute (query) == 0)
                      || mr_maria_fail (db, query, error));

  g_free (statement.binds);
  g_free (statement.times);
  return done;
}

/* Running */

/* Even in strict mode, rounding a decimal or cutting spaces or a time of day leaves only a note. */
static gboolean
check_warnings (Statement *statement, GError **error)
{
  static const guint changes[] = { WARN_DATA_TRUNCATED, ER_WARN_DATA_OUT_OF_RANGE, ER_TRUNCATED_WRONG_VALUE,
                                   ER_TRUNCATED_WRONG_VALUE_FOR_FIELD, 0 };
  g_autofree char *warning = NULL;

  if (!statement->exact || mysql_warning_count (statement->db->mysql) == 0)
    return TRUE;
  if (!mr_maria_find_warning (statement->db, changes, &warning, error))
    return FALSE;
  if (warning)
    return mr_sql_fail (error, MR_SQL_REFUSED, warning, NULL);
  /* Only the last statement's warnings can be read, and this one has harmless ones. */
  statement->overlaps = FALSE;
  return TRUE;
}

static gboolean
execute (Statement *statement, MYSQL_STMT *handle, gboolean is_bound, guint64 *changed, GError **error)
{
  if (!is_bound || mysql_stmt_execute (handle) != 0)
    return mr_maria_fail (statement->db, handle, error);
  return mr_maria_pass_results (statement->db, handle, changed, error) && check_warnings (statement, error);
}

static gboolean
run_singly (Statement *statement, const guint32 *rows, guint32 count, guint64 *changed, guint32 *each,
            GError **error)
{
  MYSQL_STMT *handle = statement->handles[0];

  for (guint32 i = 0; i < count; i++) {
    guint64 matched = 0;

    if (!execute (statement, handle, bind_rows (statement, handle, rows + i, 1), &matched, error))
      return FALSE;
    *changed += matched;
    if (each)
      each[i] = MIN (matched, G_MAXUINT32);
  }
  return TRUE;
}

/* A row that a note refuses has been written by then. */
static gboolean
run_or_undo (Statement *statement, const guint32 *row, guint64 *changed, guint32 *each, GError **error)
{
  MrMaria *db = statement->db;
  g_autoptr (GError) failure = NULL;
  guint64 none = 0;

  if (!mr_maria_say (db, "SAVEPOINT millrace_note", error))
    return FALSE;
  if (run_singly (statement, row, 1, changed, each, &failure))
    return TRUE;
  if (mysql_stmt_errno (statement->handles[0]) || !g_error_matches (failure, MR_SQL_ERROR, MR_SQL_REFUSED)
      || mr_maria_execute (db, "ROLLBACK TO SAVEPOINT millrace_note", &none, error))
    g_propagate_error (error, g_steal_pointer (&failure));
  else
    g_prefix_error (error, "%s, and ", failure->message);
  return FALSE;
}

/* While it is corked, a socket of TCP gathers what is sent into few packets. */
static void
cork (MYSQL *mysql, int is_corked)
{
  setsockopt ((int) mysql_get_socket (mysql), IPPROTO_TCP, TCP_CORK, &is_corked, sizeof is_corked);
}

static guint32
send_rows (Statement *statement, const guint32 *rows, guint32 count)
{
  MYSQL_STMT *handle = statement->handles[0];
  my_bool on = TRUE, off = FALSE;
  guint32 sent = 0;

  mysql_optionsv (statement->db->mysql, MARIADB_OPT_SKIP_READ_RESPONSE, &on);
  cork (statement->db->mysql, TRUE);
  while (sent < count && bind_rows (statement, handle, rows + sent, 1) && mysql_stmt_execute (handle) == 0)
    sent++;
  cork (statement->db->mysql, FALSE);
  mysql_optionsv (statement->db->mysql, MARIADB_OPT_SKIP_READ_RESPONSE, &off);
  return sent;
}

static gboolean
may_end_transaction (MYSQL_STMT *handle)
{
  guint number = mysql_stmt_errno (handle);

  return number == ER_LOCK_DEADLOCK || number == ER_LOCK_WAIT_TIMEOUT || number == ER_CHECKREAD
         || number == ER_LOCK_TABLE_FULL;
}

/* The statements after a failed one have run too. If it ended the transaction, they have begun another. */
static gboolean
fail_overlapped (Statement *statement, guint32 unanswered, GError **error)
{
  MrMaria *db = statement->db;
  MYSQL_STMT *handle = statement->handles[0];
  g_autoptr (GError) failure = NULL;

  mr_maria_report (db, handle, &failure);

  gboolean has_ended = may_end_transaction (handle);
  while (unanswered-- && !db->is_lost) {
    g_autoptr (GError) later = NULL;

    if (db->mysql->methods->db_read_execute_response (handle) == 0)
      continue;
    has_ended |= may_end_transaction (handle);
    if (mr_maria_report (db, handle, &later) != MR_SQL_REFUSED) {
      g_error_free (failure);
      failure = g_steal_pointer (&later);
    }
  }
  if (has_ended && !db->is_lost)
    mr_maria_say (db, "ROLLBACK", NULL);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

static gboolean
run_overlapped (Statement *statement, const guint32 *rows, guint32 count, guint64 *changed, guint32 *each,
                GError **error)
{
  MYSQL *mysql = statement->db->mysql;
  gboolean is_warned = FALSE;

  for (guint32 sent = 0, answered = 0; answered < count; answered++) {
    /* Topping up when half are answered keeps the server busy. */
    guint32 more = sent - answered > UNANSWERED / 2 ? 0 : MIN (count - sent, UNANSWERED / 2);

    if (more && send_rows (statement, rows + sent, more) < more)
      return mr_maria_fail (statement->db, statement->handles[0], error);
    sent += more;
    if (mysql->methods->db_read_execute_response (statement->handles[0]) != 0)
      return fail_overlapped (statement, sent - answered - 1, error);
    is_warned |= mysql_warning_count (mysql) != 0;
    *changed += mysql_affected_rows (mysql);
    if (each)
      each[answered] = MIN (mysql_affected_rows (mysql), G_MAXUINT32);
  }
  return !is_warned || !statement->exact
         || mr_sql_fail (error, MR_SQL_REFUSED, "the server has a warning about one of the rows", NULL);
}

static my_bool
bind_array_row (void *data, MYSQL_BIND *binds, unsigned int i)
{
  Statement *statement = data;

  bind_row (statement, statement->rows[i], binds, statement->times);
  return 0;
}

static gboolean
insert_array (Statement *statement, const guint32 *rows, guint32 count, guint64 *changed, GError **error)
{
  MYSQL_STMT *handle = statement->handles[0];
  guint32 none = 0;

  statement->rows = rows;
  mysql_stmt_attr_set (handle, STMT_ATTR_CB_USER_DATA, statement);
  mysql_stmt_attr_set (handle, STMT_ATTR_CB_PARAM, bind_array_row);
  mysql_stmt_attr_set (handle, STMT_ATTR_ARRAY_SIZE, &count);

  gboolean done = execute (statement, handle, bind_rows (statement, handle, rows, 1), changed, error);
  mysql_stmt_attr_set (handle, STMT_ATTR_CB_PARAM, NULL);
  mysql_stmt_attr_set (handle, STMT_ATTR_ARRAY_SIZE, &none);
  return done;
}

/* `count` is a power of two. */
static gboolean
insert_wide (Statement *statement, const guint32 *rows, guint32 count, guint64 *changed, GError **error)
{
  MYSQL_STMT **handle = &statement->handles[g_bit_storage (count) - 1];

  if (!*handle) {
    g_autofree char *sql =
        mr_sql_wide_insert (statement->table, statement->columns, statement->n_parameters, count);

    if (!(*handle = mr_maria_prepare (statement->db, sql, error)))
      return FALSE;
  }
  return execute (statement, *handle, bind_rows (statement, *handle, rows, count), changed, error);
}

/* How many of the rows go in the next packet. */
static guint32
count_fitting (const Statement *statement, const guint32 *rows, guint32 count)
{
  gsize room = MIN (statement->db->packet_size, BULK_BYTES), size = row_size (statement, rows[0]);
  guint32 fitting = 1;

  while (fitting < count && (size += row_size (statement, rows[fitting])) < room)
    fitting++;
  if (statement->db->binds_arrays)
    return fitting;
  fitting = MIN (fitting, MIN (1u << (WIDTHS - 1), MOST_PARAMETERS / statement->n_parameters));
  return 1u << (g_bit_storage (fitting) - 1);
}

static gboolean
insert_rows (Statement *statement, const guint32 *rows, guint32 count, guint64 *changed, GError **error)
{
  for (guint32 at = 0, some; at < count; at += some) {
    some = count_fitting (statement, rows + at, count - at);
    if (!(statement->db->binds_arrays ? insert_array : insert_wide) (statement, rows + at, some, changed,
                                                                     error))
      return FALSE;
  }
  return TRUE;
}

gboolean
mr_maria_run (void *self, const MrSqlValues *values, const guint32 *rows, guint32 count, guint64 *changed,
              guint32 *each, GError **error)
{
  Statement *statement = self;
  gboolean can_undo = mr_maria_in_transaction (statement->db);

  statement->values = values;
  if (!mr_maria_enter (statement->db, error))
    return FALSE;
  for (guint32 i = 0; i < count; i++)
    if (!check_row (statement, rows[i], error))
      return FALSE;
  if (count == 1 && statement->exact && can_undo && !statement->may_set_zone)
    return run_or_undo (statement, rows, changed, each, error);
  if (count > 1 && statement->table && !each)
    return insert_rows (statement, rows, count, changed, error);
  if (count > 1 && statement->overlaps && can_undo)
    return run_overlapped (statement, rows, count, changed, each, error);
  return run_singly (statement, rows, count, changed, each, error)
         && (!statement->may_set_zone || mr_maria_learn_zone (statement->db, error));
}

void *
mr_maria_statement_new (void *connection, const MrSqlPlan *plan, GError **error)
{
  MrMaria *db = connection;
  MYSQL_STMT *handle = mr_maria_enter (db, error) ? mr_maria_prepare_plan (db, plan, error) : NULL;

  if (!handle)
    return NULL;

  Statement *statement = g_new (Statement, 1);
  *statement = (Statement){
    .db = db,
    .n_parameters = plan->n_parameters,
    .targets = g_memdup2 (plan->targets, plan->n_parameters * sizeof *plan->targets),
    .exact = plan->exact,
    .overlaps = !db->is_compressed && mysql_stmt_field_count (handle) == 0 && mr_sql_changes_rows (plan->sql),
    .may_set_zone = strcasestr (plan->sql, "time_zone") && !mr_sql_changes_rows (plan->sql),
    .table = plan->n_parameters ? g_strdup (plan->table) : NULL,
    .columns = g_strdup (plan->columns),
    .handles = { handle },
  };
  return statement;
}

void
mr_maria_statement_free (void *self)
{
  Statement *statement = self;

  mr_maria_attend (statement->db);
  for (guint i = 0; i < WIDTHS; i++)
    g_clear_pointer (&statement->handles[i], mysql_stmt_close);
  g_free (statement->targets);
  g_free (statement->table);
  g_free (statement->columns);
  g_free (statement->binds);
  g_free (statement->times);
  g_free (statement);
}
