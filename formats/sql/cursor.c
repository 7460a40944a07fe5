#include "formats/sql/cursor.h"

#include "engine/data/convert.h"
#include "engine/data/error.h"
#include "engine/store/tape.h"

enum { ASIDE_MEMORY = 1 << 20, ASIDE_ROWS = 2048 };

struct MrSqlCursor {
  MrSqlSession *session;
  MrWorkspace *workspace;
  GArray *columns;
  void *open; /* the driver's, until it has given all */
  GString *cells;
  MrTape *aside;
  GError *error; /* it comes after what is aside */
};

static void
column_clear (gpointer data)
{
  g_free (((MrSqlColumn *) data)->name);
}

GArray *
mr_sql_columns_new (void)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (MrSqlColumn));

  g_array_set_clear_func (columns, column_clear);
  return columns;
}

static char *
loosen (const char *name)
{
  g_autofree char *valid = g_utf8_make_valid (name, -1);

  return g_strdelimit (g_utf8_casefold (valid, -1), "-", '_');
}

int
mr_sql_columns_find (const GArray *columns, const char *name)
{
  for (guint i = 0; i < columns->len; i++)
    if (strcmp (g_array_index (columns, MrSqlColumn, i).name, name) == 0)
      return (int) i;

  g_autofree char *wanted = loosen (name);
  int found = -1;
  for (guint i = 0; i < columns->len; i++) {
    g_autofree char *loose = loosen (g_array_index (columns, MrSqlColumn, i).name);

    if (strcmp (loose, wanted) == 0 && found >= 0)
      return -1;
    found = strcmp (loose, wanted) == 0 ? (int) i : found;
  }
  return found;
}

char *
mr_sql_columns_suggest (const GArray *columns, const char *name)
{
  g_autofree const char **names = g_new0 (const char *, columns->len + 1);

  for (guint i = 0; i < columns->len; i++)
    names[i] = g_array_index (columns, MrSqlColumn, i).name;
  return mr_suggest (name, names);
}

/* Gives the cell's head, and moves past it all. */
static inline guint32
take_cell (const char **at, MrText *bytes)
{
  guint32 head;

  memcpy (&head, *at, sizeof head);
  bytes->data = *at + sizeof head;
  bytes->size = head <= MR_SQL_LONGEST_CELL ? head : head == MR_SQL_CELL_NULL ? 0 : sizeof (gint64);
  *at = bytes->data + bytes->size;
  return head;
}

/* Takes over `error`, which is NULL after the last row. */
static void
end (MrSqlCursor *self, GError *error)
{
  mr_sql_session_occupy (self->session, NULL, NULL);
  mr_sql_session_driver (self->session)->close (g_steal_pointer (&self->open));
  mr_sql_session_exit (self->session, error);
  self->error = error;
}

/* Into `cells`. Gives 0 at the end, and after a failure. */
static guint32
fetch (MrSqlCursor *self, guint32 most)
{
  GError *error = NULL;
  guint32 count = 0;

  g_string_truncate (self->cells, 0);
  if (!mr_sql_session_driver (self->session)->fetch (self->open, most, self->cells, &count, &error) || !count)
    end (self, error);
  return self->open ? count : 0;
}

static void
abandon (MrSqlCursor *self, const char *why)
{
  end (self, g_error_new_literal (MR_SQL_ERROR, MR_SQL_FAILED, why));
}

static gboolean
set_rest_aside (MrSqlCursor *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrTape) tape = mr_tape_new (self->workspace, ASIDE_MEMORY, error);

  for (guint32 count; tape && (count = fetch (self, ASIDE_ROWS)); mr_arena_reset (arena)) {
    MrText *rows = mr_arena_array (arena, MrText, count), cell;
    const char *at = mr_text_copy ((MrText){ self->cells->str, self->cells->len }, arena).data;

    for (guint32 row = 0; row < count; row++) {
      rows[row].data = at;
      for (guint column = 0; column < self->columns->len; column++)
        take_cell (&at, &cell);
      rows[row].size = at - rows[row].data;
    }
    if (!mr_tape_append (tape, rows, count, error))
      return FALSE;
  }
  if (!tape || !mr_tape_finish (tape, error))
    return FALSE;
  self->aside = g_steal_pointer (&tape);
  return TRUE;
}

static void
make_way (void *data, gboolean is_wanted)
{
  MrSqlCursor *self = data;
  GError *error = NULL;

  if (is_wanted && set_rest_aside (self, &error))
    return;
  if (self->open)
    abandon (self, "the connection was closed");
  if (error) {
    g_clear_error (&self->error);
    self->error = error;
  }
}

MrSqlCursor *
mr_sql_cursor_open (MrSqlSession *session, const MrSqlPlan *plan, const MrSqlValues *values, guint32 row,
                    MrWorkspace *workspace, GError **error)
{
  g_autoptr (GArray) columns = mr_sql_columns_new ();
  GError *problem = NULL;

  if (!mr_sql_session_enter (session, MR_SQL_ATOMIC, error))
    return NULL;

  void *open = mr_sql_session_driver (session)->query (mr_sql_session_connection (session), plan, values, row,
                                                       columns, &problem);
  if (!open) {
    mr_sql_session_exit (session, problem);
    g_propagate_error (error, problem);
    return NULL;
  }

  MrSqlCursor *self = g_new (MrSqlCursor, 1);
  *self = (MrSqlCursor){ mr_sql_session_ref (session), workspace, g_steal_pointer (&columns), open,
                         .cells = g_string_new (NULL) };
  mr_sql_session_occupy (session, make_way, self);
  if (workspace && mr_sql_session_has_rival (session) && mr_sql_session_driver (session)->one_writer)
    mr_sql_session_vacate (session);
  return self;
}

void
mr_sql_cursor_close (MrSqlCursor *self)
{
  if (self->open)
    abandon (self, "the query was not read to its end");
  mr_sql_session_unref (self->session);
  g_array_unref (self->columns);
  g_string_free (self->cells, TRUE);
  mr_tape_free (self->aside);
  g_clear_error (&self->error);
  g_free (self);
}

const GArray *
mr_sql_cursor_columns (const MrSqlCursor *self)
{
  return self->columns;
}

gboolean
mr_sql_cursor_next (MrSqlCursor *self, guint32 most, MrArena *arena, MrSqlRows *rows, GError **error)
{
  *rows = (MrSqlRows){ .width = self->columns->len };
  if (self->aside) {
    if (!(rows->runs = mr_tape_read (self->aside, most, arena, &rows->count, error)))
      return FALSE;
    rows->n_runs = rows->count;
  } else if (self->open && (rows->count = fetch (self, most))) {
    MrText *run = mr_arena_array (arena, MrText, 1);

    *run = mr_text_copy ((MrText){ self->cells->str, self->cells->len }, arena);
    rows->runs = run;
    rows->n_runs = 1;
  }
  if (rows->count || !self->error)
    return TRUE;
  g_propagate_error (error, g_error_copy (self->error));
  return FALSE;
}

static MrText
spell_number (guint32 head, MrText bytes, MrArena *arena)
{
  MrValue value = { .type = head == MR_SQL_CELL_REAL ? MR_TYPE_DOUBLE : MR_TYPE_LONG };

  memcpy (&value.integer, bytes.data, sizeof value.integer);
  return mr_value_format (&value, NULL, arena);
}

MrColumn *
mr_sql_rows_split (const MrSqlRows *rows, MrArena *arena)
{
  MrColumn *columns = mr_arena_array (arena, MrColumn, rows->width);
  guint32 row = 0;

  for (guint i = 0; i < rows->width; i++)
    columns[i] = mr_column_new (MR_TYPE_STRING, rows->count, arena);
  for (guint32 run = 0; run < rows->n_runs; run++)
    for (const char *at = rows->runs[run].data, *stop = at + rows->runs[run].size; at < stop; row++)
      for (guint i = 0; i < rows->width; i++) {
        MrText *text = &columns[i].texts[row];
        guint32 head = take_cell (&at, text);

        if (head == MR_SQL_CELL_NULL)
          mr_column_set_null (&columns[i], row, arena);
        else if (head > MR_SQL_LONGEST_CELL)
          *text = spell_number (head, *text, arena);
      }
  return columns;
}
