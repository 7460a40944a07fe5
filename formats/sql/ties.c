#include "formats/sql/ties.h"

#include "formats/sql/cursor.h"
#include "formats/sql/script.h"

static char *
spell_query (const MrSqlDialect *dialect, const MrSqlClauses *clauses)
{
  g_autofree char *schema = NULL, *name = mr_sql_split_table (dialect, clauses->layout->table, &schema);
  GString *sql = g_string_new (NULL);

  for (const char *at = dialect->ties; *at; at++) {
    const char *text = *at == '@' ? clauses->table : *at == '#' ? schema : *at == '%' ? name : NULL;

    if (text)
      mr_sql_append_within (sql, mr_sql_piece (dialect, "''"), mr_text_of (text));
    else
      g_string_append_c (sql, *at);
  }
  return g_string_free (sql, FALSE);
}

static gboolean
is_written_value (const MrSqlClauses *clauses, MrText column)
{
  const MrSqlLayout *layout = clauses->layout;

  for (guint i = 0; i < layout->n_targets; i++)
    if (mr_text_equal (mr_text_of (clauses->columns[i].name), column))
      return layout->targets[i].write != MR_SQL_WRITE_NEVER && !mr_sql_layout_has_key (layout, i);
  return FALSE;
}

gboolean
mr_sql_ties_find (const MrSqlClauses *clauses, MrSqlTies *ties, GError **error)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (clauses->session);

  *ties = (MrSqlTies){ 0 };
  if (!dialect->ties)
    return TRUE;

  g_autofree char *sql = spell_query (dialect, clauses);
  g_autoptr (GError) problem = NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSqlCursor) cursor =
      mr_sql_cursor_open (clauses->session, &(MrSqlPlan){ .sql = sql }, NULL, 0, NULL, &problem);
  MrSqlRows row;

  while (cursor && mr_sql_cursor_next (cursor, 1, arena, &row, &problem) && row.count) {
    const MrColumn *name = mr_sql_rows_split (&row, arena);

    if (mr_column_is_null (name, 0))
      ties->refers_to_itself = TRUE;
    else
      ties->has_unique |= is_written_value (clauses, name->texts[0]);
  }
  if (!mr_sql_session_has_failed (clauses->session))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&problem));
  return FALSE;
}
