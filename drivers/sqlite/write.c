/* SQLite's statements with parameters. An insert takes many rows at a time, which spares each the opening of
 * the table and the search for its end. */
#include "drivers/sql-common.h"
#include "drivers/sqlite/sqlite.h"

#include <math.h>

/* A real holds any decimal of so many digits. */
enum { REAL_DIGITS = 15, BULK_VALUES = 1000 };

typedef struct {
  const Connection *connection;
  guint width;
  MrSqlColumn *targets;
  gboolean is_exact;
  sqlite3_stmt *single, *bulk;
  char *bulk_sql; /* NULL unless it only inserts */
  guint32 bulk_rows;
} Statement;

typedef enum { BOUND, NOT_BOUND, INEXACT } Outcome;

/* Zeros at either end do not count. */
static gsize
count_digits (MrText text)
{
  const char *first = text.data, *last = text.data + text.size;

  while (first < last && (*first < '1' || *first > '9'))
    first++;
  while (last > first && (last[-1] < '1' || last[-1] > '9'))
    last--;
  return last - first - (memchr (first, '.', last - first) != NULL);
}

static inline int
bind_text (sqlite3_stmt *compiled, int place, MrText text, sqlite3_destructor_type keep)
{
  return sqlite3_bind_text64 (compiled, place, text.data, text.size, keep, SQLITE_UTF8);
}

/* As a number where that loses nothing, so that SQL can compare it, and else as text. */
static int
bind_long_decimal (sqlite3_stmt *compiled, int place, MrText text, gboolean *is_text)
{
  g_autofree char *digits = g_strndup (text.data, text.size);
  char *point = strchr (digits, '.');
  double real = g_ascii_strtod (digits, NULL);
  gint64 whole;

  if (point && !point[1 + strspn (point + 1, "0")])
    *point = '\0';
  if (g_ascii_string_to_signed (digits, 10, G_MININT64, G_MAXINT64, &whole, NULL))
    return sqlite3_bind_int64 (compiled, place, whole);
  *is_text = count_digits (text) > REAL_DIGITS || !isnormal (real) || fabs (real) >= 1e15;
  return *is_text ? bind_text (compiled, place, text, SQLITE_TRANSIENT)
                  : sqlite3_bind_double (compiled, place, real);
}

static inline int
bind_decimal (sqlite3_stmt *compiled, int place, const MrSqlValues *values, guint32 row, gboolean *is_text)
{
  static const double units[] = { 1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                  1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };

  if (!values->wholes || values->scale <= 0 || values->scale > REAL_DIGITS
      || fabs ((double) values->wholes[row]) >= units[REAL_DIGITS])
    return bind_long_decimal (compiled, place, values->texts[row], is_text);
  return sqlite3_bind_double (compiled, place, (double) values->wholes[row] / units[values->scale]);
}

/* Whether a column of numeric affinity would make it a number that may be spelled otherwise, as 007 is. */
static gboolean
is_respelled (MrText text)
{
  if (text.size == 0 || (guchar) text.data[0] > '9')
    return FALSE;

  g_autofree char *given = g_strndup (text.data, text.size), *bare = g_strstrip (g_strdup (given));
  char *end, whole[sizeof "-9223372036854775808"];

  g_ascii_strtod (bare, &end);
  g_snprintf (whole, sizeof whole, "%" G_GINT64_FORMAT, g_ascii_strtoll (bare, NULL, 10));
  return end > bare && !end[0] && !bare[strspn (bare, "+-.eE" G_CSET_DIGITS)] && strcmp (given, whole) != 0;
}

static inline Outcome
bind_value (sqlite3_stmt *compiled, int place, const MrSqlValues *values, guint32 row,
            const MrSqlColumn *target, sqlite3_destructor_type keep)
{
  MrSqlKind kind =
      target->native == AFFINITY_TEXT && values->kind != MR_SQL_BYTES ? MR_SQL_TEXT : values->kind;
  gboolean is_text = FALSE;
  int status;

  if (mr_sql_is_null (values, row))
    status = sqlite3_bind_null (compiled, place);
  else if (kind == MR_SQL_INTEGER || kind == MR_SQL_BOOLEAN)
    status = sqlite3_bind_int64 (compiled, place, values->wholes[row]);
  else if (kind == MR_SQL_DECIMAL)
    status = bind_decimal (compiled, place, values, row, &is_text);
  else if (kind == MR_SQL_REAL)
    return sqlite3_bind_double (compiled, place, values->reals[row]) ? NOT_BOUND
           : isnan (values->reals[row])                              ? INEXACT
                                                                     : BOUND;
  else if (kind == MR_SQL_BYTES)
    status = sqlite3_bind_blob64 (compiled, place, values->texts[row].data, values->texts[row].size, keep);
  else
    status = bind_text (compiled, place, values->texts[row], keep);
  if (target->kind == MR_SQL_TEXT && target->native == AFFINITY_NUMBER && kind == MR_SQL_TEXT
      && !mr_sql_is_null (values, row))
    is_text = is_respelled (values->texts[row]);
  return status                                                                        ? NOT_BOUND
         : is_text && target->native == AFFINITY_NUMBER && target->kind != MR_SQL_REAL ? INEXACT
                                                                                       : BOUND;
}

gboolean
mr_sqlite_bind (sqlite3_stmt *compiled, int place, const MrSqlValues *values, guint32 row)
{
  return bind_value (compiled, place, values, row, &(MrSqlColumn){ 0 }, SQLITE_TRANSIENT) != NOT_BOUND;
}

static gboolean
refuse (const MrSqlColumn *target, const MrSqlValues *values, guint32 row, GError **error)
{
  MrText text = values->texts[row];

  g_set_error (error, MR_SQL_ERROR, MR_SQL_REFUSED,
               values->kind == MR_SQL_REAL ? "%s: SQLite would store %.*s as null"
               : values->kind == MR_SQL_TEXT
                   ? "%s: SQLite would store %.*s as a number. A column of the type TEXT keeps it as it is"
                   : "%s: SQLite would round %.*s to 15 digits. A column of the type "
                     "DECIMAL BLOB or TEXT keeps them all",
               target->name, (int) MIN (text.size, 60), text.data);
  return FALSE;
}

static gboolean
run_once (const Statement *self, sqlite3_stmt *compiled, const MrSqlValues *values, const guint32 *rows,
          guint32 count, guint64 *changed, GError **error)
{
  sqlite3 *db = self->connection->db;
  sqlite3_int64 before = sqlite3_total_changes64 (db);
  int status;

  for (guint column = 0; column < self->width; column++)
    for (guint32 i = 0; i < count; i++) {
      Outcome outcome = bind_value (compiled, (int) (i * self->width + column + 1), &values[column], rows[i],
                                    &self->targets[column], SQLITE_STATIC);

      if (outcome == NOT_BOUND)
        return mr_sqlite_fail (self->connection, error);
      if (outcome == INEXACT && self->is_exact)
        return refuse (&self->targets[column], &values[column], rows[i], error);
    }
  while ((status = sqlite3_step (compiled)) == SQLITE_ROW)
    continue;

  gboolean ok = status == SQLITE_DONE || mr_sqlite_fail (self->connection, error);
  sqlite3_reset (compiled);
  /* What a view's trigger does is counted only in the total. */
  if (ok && sqlite3_total_changes64 (db) != before)
    *changed += sqlite3_changes64 (db) ? (guint64) sqlite3_changes64 (db) : count;
  return ok;
}

gboolean
mr_sqlite_run (void *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
               guint64 *changed, guint32 *each, GError **error)
{
  Statement *self = statement;
  guint32 at = 0;

  for (; self->bulk_sql && !each && count - at >= self->bulk_rows; at += self->bulk_rows)
    if ((!self->bulk && !(self->bulk = mr_sqlite_compile (self->connection, self->bulk_sql, error)))
        || !run_once (self, self->bulk, values, rows + at, self->bulk_rows, changed, error))
      return FALSE;
  for (; at < count; at++) {
    guint64 before = *changed;

    if (!run_once (self, self->single, values, rows + at, 1, changed, error))
      return FALSE;
    if (each)
      each[at] = (guint32) MIN (*changed - before, G_MAXUINT32);
  }
  return TRUE;
}

void *
mr_sqlite_prepare (void *connection, const MrSqlPlan *plan, GError **error)
{
  sqlite3_stmt *single = mr_sqlite_compile (connection, plan->sql, error);
  guint width = plan->n_parameters;

  if (!single)
    return NULL;

  Statement *self = g_new (Statement, 1);
  *self = (Statement){ connection, width, g_new0 (MrSqlColumn, width), plan->exact, .single = single };
  for (guint i = 0; plan->targets && i < width; i++) {
    self->targets[i] = plan->targets[i];
    self->targets[i].name = g_strdup (plan->targets[i].name);
  }
  if (plan->table && width <= BULK_VALUES / 2) {
    self->bulk_rows = MIN (BULK_VALUES / width, 64);
    self->bulk_sql = mr_sql_wide_insert (plan->table, plan->columns, width, self->bulk_rows);
  }
  return self;
}

void
mr_sqlite_release (void *statement)
{
  Statement *self = statement;

  sqlite3_finalize (self->single);
  sqlite3_finalize (self->bulk);
  for (guint i = 0; i < self->width; i++)
    g_free (self->targets[i].name);
  g_free (self->targets);
  g_free (self->bulk_sql);
  g_free (self);
}
