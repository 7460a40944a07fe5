#include "formats/sql/clauses.h"

#include "engine/data/error.h"
#include "formats/sql/script.h"

typedef struct {
  const MrSqlClauses *clauses;
  GString *sql;
  GArray *parameters;
} Draft;

gboolean
mr_sql_is_inserted (const MrSqlLayout *layout, guint target)
{
  MrSqlWrite write = layout->targets[target].write;

  return write == MR_SQL_WRITE_ALWAYS || write == MR_SQL_WRITE_INSERT;
}

gboolean
mr_sql_is_updated (const MrSqlLayout *layout, guint target)
{
  MrSqlWrite write = layout->targets[target].write;

  return (write == MR_SQL_WRITE_ALWAYS && !mr_sql_layout_has_key (layout, target))
         || write == MR_SQL_WRITE_UPDATE;
}

static Draft
start (const MrSqlClauses *clauses, const char *verb)
{
  Draft draft = { clauses, g_string_new (verb), g_array_new (FALSE, FALSE, sizeof (guint)) };

  g_string_append (draft.sql, clauses->table);
  return draft;
}

/* `columns` is NULL, or as in MrSqlPlan. */
static MrSqlStatement *
seal (Draft draft, const char *columns)
{
  const MrSqlClauses *clauses = draft.clauses;
  g_autoptr (GString) sql = draft.sql;
  g_autoptr (GArray) parameters = draft.parameters;
  MrSqlPlan plan = { sql->str, .table = columns ? clauses->table : NULL, .columns = columns,
                     .exact = clauses->is_exact };

  return mr_sql_statement_new (clauses->session, plan, parameters, clauses->columns);
}

static void
add_name (const Draft *draft, const char *before, guint target, const char *after)
{
  g_string_append (draft->sql, before);
  mr_sql_append_name (mr_sql_session_dialect (draft->clauses->session), draft->sql,
                      draft->clauses->columns[target].name);
  g_string_append (draft->sql, after);
}

static void
add_value (const Draft *draft, guint target)
{
  const MrSqlSession *session = draft->clauses->session;
  const MrSqlTarget *column = &draft->clauses->layout->targets[target];

  for (const char *at = column->sql ? column->sql : "?", *end; *at; at = end) {
    end = mr_sql_piece (mr_sql_session_dialect (session), at).end;
    if (*at == '?' && column->field) {
      mr_sql_session_mark (session, draft->sql, draft->parameters->len);
      g_array_append_vals (draft->parameters, &target, 1);
    } else {
      g_string_append_len (draft->sql, at, end - at);
    }
  }
}

static void
add_condition (const Draft *draft)
{
  const MrSqlLayout *layout = draft->clauses->layout;

  for (guint i = 0; i < layout->n_keys; i++) {
    guint key = layout->keys[i];

    add_name (draft, i ? " AND (" : " WHERE (", key, " = ");
    add_value (draft, key);
    if (draft->clauses->nulls_match) {
      add_name (draft, " OR ", key, " IS NULL AND ");
      add_value (draft, key);
      g_string_append (draft->sql, " IS NULL");
    }
    g_string_append_c (draft->sql, ')');
  }
}

/* Gives the list of columns, if only plain values go to them. */
static char *
add_row (const Draft *draft, const char *before_values)
{
  const MrSqlLayout *layout = draft->clauses->layout;
  gsize list = g_string_append_c (draft->sql, ' ')->len;
  gboolean is_plain = TRUE;

  for (guint i = 0; i < layout->n_targets; i++)
    if (mr_sql_is_inserted (layout, i)) {
      add_name (draft, draft->sql->len == list ? "(" : ", ", i, "");
      is_plain &= !layout->targets[i].sql;
    }
  g_string_append_c (draft->sql, ')');

  char *columns = is_plain ? g_strdup (draft->sql->str + list) : NULL;
  for (guint i = 0, count = 0; i < layout->n_targets; i++)
    if (mr_sql_is_inserted (layout, i)) {
      g_string_append (draft->sql, count++ ? ", " : before_values);
      add_value (draft, i);
    }
  return columns;
}

MrSqlStatement *
mr_sql_insertion (const MrSqlClauses *clauses)
{
  Draft draft = start (clauses, "INSERT INTO ");
  g_autofree char *columns = add_row (&draft, " VALUES (");

  g_string_append_c (draft.sql, ')');
  return seal (draft, clauses->inserts_singly ? NULL : columns);
}

/* With nothing to set, the first column is set to itself. */
static void
add_overwriting (const Draft *draft, gboolean of_all)
{
  const MrSqlLayout *layout = draft->clauses->layout;
  guint count = 0;

  for (guint i = 0; i < layout->n_targets; i++)
    if (of_all ? mr_sql_is_inserted (layout, i) : mr_sql_is_updated (layout, i)) {
      add_name (draft, count++ ? ", " : "", i, " = ");
      add_value (draft, i);
    }
  if (count == 0) {
    add_name (draft, "", 0, " = ");
    g_string_append (draft->sql, draft->clauses->table);
    add_name (draft, ".", 0, "");
  }
}

MrSqlStatement *
mr_sql_yielding_insertion (const MrSqlClauses *clauses, MrSqlDuplicate duplicate, GError **error)
{
  const MrSqlDialect *dialect = mr_sql_session_dialect (clauses->session);
  MrSqlIndex key = clauses->layout->primary;
  gboolean is_mysql = dialect->quotes[0] == '`',
           is_sqlite = g_ascii_strcasecmp (dialect->product, "SQLite") == 0,
           skips = duplicate == MR_SQL_DUPLICATE_SKIPS,
           replaces = duplicate == MR_SQL_DUPLICATE_REPLACES && (is_mysql || is_sqlite);

  if (!is_mysql && !is_sqlite
      && (g_ascii_strcasecmp (dialect->product, "PostgreSQL") != 0 || (!skips && !key.count))) {
    mr_fail (error, MR_ERROR_INVALID,
             "on-duplicate needs MariaDB, MySQL or SQLite, or PostgreSQL and \"keys\"");
    return NULL;
  }

  Draft draft = start (clauses, replaces            ? "REPLACE INTO "
                                : skips && is_mysql ? "INSERT IGNORE INTO "
                                                    : "INSERT INTO ");
  g_free (add_row (&draft, " VALUES ("));
  g_string_append (draft.sql, skips && !is_mysql ? ") ON CONFLICT DO NOTHING" : ")");
  if (replaces || skips)
    return seal (draft, NULL);
  g_string_append (draft.sql, is_mysql ? " ON DUPLICATE KEY UPDATE " : " ON CONFLICT ");
  for (guint i = 0; i < key.count && !is_mysql && !is_sqlite; i++)
    add_name (&draft, i ? ", " : "(", key.targets[i], i + 1 == key.count ? ") " : "");
  g_string_append (draft.sql, is_mysql ? "" : "DO UPDATE SET ");
  add_overwriting (&draft, duplicate == MR_SQL_DUPLICATE_REPLACES);
  return seal (draft, NULL);
}

MrSqlStatement *
mr_sql_cautious_insertion (const MrSqlClauses *clauses)
{
  const char *one_row = mr_sql_session_dialect (clauses->session)->one_row;
  Draft draft = start (clauses, "INSERT INTO ");

  g_free (add_row (&draft, " SELECT "));
  g_string_append_printf (draft.sql, "%s%s WHERE NOT EXISTS (SELECT 1 FROM %s", one_row ? " FROM " : "",
                          one_row ? one_row : "", clauses->table);
  add_condition (&draft);
  g_string_append_c (draft.sql, ')');
  return seal (draft, NULL);
}

MrSqlStatement *
mr_sql_updating (const MrSqlClauses *clauses)
{
  Draft draft = { 0 };

  for (guint i = 0; i < clauses->layout->n_targets; i++)
    if (mr_sql_is_updated (clauses->layout, i)) {
      gboolean is_first = !draft.sql;

      draft = is_first ? start (clauses, "UPDATE ") : draft;
      add_name (&draft, is_first ? " SET " : ", ", i, " = ");
      add_value (&draft, i);
    }
  if (!draft.sql)
    return NULL;
  add_condition (&draft);
  return seal (draft, NULL);
}

MrSqlStatement *
mr_sql_deletion (const MrSqlClauses *clauses)
{
  Draft draft = start (clauses, "DELETE FROM ");

  add_condition (&draft);
  return seal (draft, NULL);
}
