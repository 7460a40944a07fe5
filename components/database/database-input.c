/* Gives the rows of a query. They are fetched in order, and converted in parallel. */
#include "components/database/link.h"
#include "components/database/sql-params.h"
#include "engine/run/declared.h"
#include "engine/run/preview.h"
#include "engine/run/proposal.h"
#include "engine/run/shared.h"
#include "formats/sql/cursor.h"

/* The cells of one batch, which bounds its memory however wide the rows are. */
enum { MOST_CELLS = 1 << 17 };

typedef struct {
  const MrNode *node;
  MrDeclared declared;
  MrCellSyntax syntax;
  char *of;
} Column;

/* A query that has started. */
typedef struct {
  MrSqlCursor *cursor;
  char *sql;
  gboolean only_reads; /* it is refused unless it is a plain query */
} Query;

typedef struct {
  MrLinkParams link;
  MrSqlParams sql;
  char *table;
  int by_position;
  GPtrArray *columns;

  const MrSchema *schema;
  Query *started; /* the one from which bind learned the columns, until it is taken */
} Params;

typedef struct {
  MrLink link;
  Query query;
  GPtrArray *readers; /* for each column of the output */
  int *places;        /* likewise, in the query's; or -1 */
} State;

static void
query_clear (Query *query)
{
  g_clear_pointer (&query->cursor, mr_sql_cursor_close);
  g_clear_pointer (&query->sql, g_free);
}

static void
query_free (gpointer query)
{
  query_clear (query);
  g_free (query);
}

static gboolean
is_plain_query (const MrLink *link, const MrSqlCommand *command)
{
  for (const char *at = command->sql; command->is_one && *at;) {
    MrSqlPiece piece = mr_sql_piece (mr_sql_session_dialect (link->session), at);
    g_autofree char *word = g_ascii_strdown (at, piece.end - at);

    if (piece.place != MR_SQL_IN_COMMENT && !g_ascii_isspace (*at) && *at != '(')
      return g_strv_contains (MR_CHOICES ("select", "with", "values", "table"), word);
    at = piece.end;
  }
  return FALSE;
}

static gboolean
send_command (MrStep *step, const MrLink *link, const GArray *commands, const MrSqlValues *values,
              Query *query, GError **error)
{
  if (commands->len != 1)
    return mr_fail (error, MR_ERROR_INVALID,
                    commands->len ? "a query that has values is one statement" : "the query is empty");

  const MrSqlCommand *command = &g_array_index (commands, MrSqlCommand, 0);
  if (query->only_reads && !is_plain_query (link, command))
    return mr_fail (error, MR_ERROR_INVALID,
                    "only a single SELECT is tried out, since anything else may change the database");

  if (mr_step_is_previewed (step) && !mr_sql_is_query (mr_sql_session_dialect (link->session), command))
    return mr_preview_refuse (step, "its SQL is more than one plain query, and could change the database",
                              error);

  g_autofree MrSqlValues *picked = g_new (MrSqlValues, command->parameters->len + 1);
  for (guint i = 0; i < command->parameters->len; i++)
    picked[i] = values[g_array_index (command->parameters, guint, i)];
  query->sql = g_utf8_make_valid (command->sql, -1);
  query->cursor = mr_sql_cursor_open (
      link->session, &(MrSqlPlan){ .sql = command->sql, .n_parameters = command->parameters->len }, picked, 0,
      mr_step_workspace (step), error);
  return query->cursor != NULL;
}

static gboolean
send_sql (MrStep *step, const MrLink *link, Query *query, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (MrSqlText) text =
      mr_sql_text_open (&params->sql, mr_sql_session_dialect (link->session), params->link.conversion, error);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrFaults faults = { 0 };
  MrFrame frame = { .env = mr_step_env (step), .arena = arena, .length = 1, .faults = &faults };
  MrRows rows = mr_rows_all (1);

  if (!text)
    return FALSE;

  MrSqlFilling filling = mr_sql_text_evaluate (text, &frame, &rows);
  const char *script = faults.count ? NULL : mr_sql_text_spell (text, &filling, 0, &frame);
  if (!script)
    return mr_fail (error, MR_ERROR_INVALID, "query: %s", faults.items[0].reason);

  g_autoptr (GArray) commands = mr_sql_commands (link->session, script, params->sql.parameters->len, error);
  return commands && send_command (step, link, commands, filling.values, query, error);
}

/* With the session locked. */
static gboolean
start_query (MrStep *step, MrLink *link, Query *query, GError **error)
{
  const Params *params = mr_step_params (step);

  if (!query->only_reads && !mr_link_ready_tables (link, FALSE, error))
    return FALSE;
  if (params->sql.source)
    return send_sql (step, link, query, error);

  g_autofree char *table = mr_sql_table_name (link->session, params->table, error);
  if (!table)
    return FALSE;
  query->sql = g_strconcat ("SELECT * FROM ", table, NULL);
  query->cursor = mr_sql_cursor_open (link->session, &(MrSqlPlan){ .sql = query->sql }, NULL, 0,
                                      mr_step_workspace (step), error);
  return query->cursor != NULL;
}

static char *
name_of (const GArray *columns, guint number)
{
  const char *name = g_array_index (columns, MrSqlColumn, number).name;

  return *name ? g_utf8_make_valid (name, -1) : g_strdup_printf ("column%u", number + 1);
}

static gboolean
learn_columns (MrStep *step, Params *params, MrSchema *schema, GError **error)
{
  MrLink link = { 0 };

  params->started = mr_step_own (step, g_new0 (Query, 1), query_free);

  gboolean ok = mr_link_open (&link, step, FALSE, error) && start_query (step, &link, params->started, error);
  mr_link_close (&link);
  if (!ok)
    return FALSE;

  const GArray *columns = mr_sql_cursor_columns (params->started->cursor);
  for (guint i = 0; i < columns->len; i++) {
    g_autofree char *name = name_of (columns, i);

    if (mr_schema_find (schema, name) >= 0)
      return mr_fail (error, MR_ERROR_INVALID, "the query has two columns named %s; rename one with AS",
                      name);
    mr_schema_add (schema, mr_sql_field_of (&g_array_index (columns, MrSqlColumn, i), name));
  }
  return TRUE;
}

static gboolean
declare_column (const Params *params, const Column *column, MrSchema *schema, GError **error)
{
  if (mr_schema_find (schema, column->declared.name) >= 0)
    return mr_fail (error, MR_ERROR_INVALID, "two columns are named %s", column->declared.name);

  MrField *field = mr_declared_field (&column->declared, NULL, error);
  MrSqlReader *trial = field ? mr_sql_reader_new (mr_schema_add (schema, field), &(MrSqlColumn){ 0 },
                                                  &column->syntax, params->link.conversion, error)
                             : NULL;
  if (trial)
    mr_sql_reader_free (trial);
  return trial != NULL;
}

static gboolean
input_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  MrSchema *schema = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);

  if (!params->sql.source == !mr_step_written (step, "table"))
    return mr_fail (error, MR_ERROR_INVALID,
                    "it needs either a \"query\", which may be its text, or a \"table\"");
  if (!mr_link_bind (step, NULL, error)
      || (params->sql.source && !mr_sql_params_bind (step, &params->sql, FALSE, error)))
    return FALSE;
  for (guint i = 0; i < params->columns->len; i++)
    if (!declare_column (params, params->columns->pdata[i], schema, error))
      return mr_step_blame (step, ((const Column *) params->columns->pdata[i])->node);
  if (params->columns->len == 0 && mr_step_bind_time (step) != MR_BIND_DUE)
    mr_step_defer (step);
  else if (params->columns->len == 0 && !learn_columns (step, params, schema, error))
    return FALSE;
  params->schema = schema;
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

static gboolean
input_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (params->started) {
    state->query = *params->started;
    *params->started = (Query){ 0 };
  }
  return mr_link_open (&state->link, step, FALSE, error);
}

static gboolean
find_place (const Params *params, const GArray *given, guint number, int *place, GError **error)
{
  const char *name = params->schema->fields[number]->name;

  if (params->columns->len == 0) {
    g_autofree char *now = given->len == params->schema->count ? name_of (given, number) : NULL;

    *place = (int) number;
    return g_strcmp0 (now, name) == 0
           || mr_fail (error, MR_ERROR_DATA, "the query has other columns than when it first ran");
  }
  if (((const Column *) params->columns->pdata[number])->of)
    name = ((const Column *) params->columns->pdata[number])->of;
  *place = !params->by_position ? mr_sql_columns_find (given, name) : number < given->len ? (int) number : -1;
  if (*place >= 0 || (params->by_position && params->link.is_lenient))
    return TRUE;
  if (params->by_position)
    return mr_fail (error, MR_ERROR_DATA, "the query has %u columns, and %u are declared", given->len,
                    params->schema->count);

  g_autofree char *hint = mr_sql_columns_suggest (given, name);
  return mr_fail (error, MR_ERROR_DATA, "the query has no column \"%s\".%s", name, hint);
}

static gboolean
match_columns (const Params *params, State *state, GError **error)
{
  const GArray *given = mr_sql_cursor_columns (state->query.cursor);

  if (given->len == 0)
    return mr_fail (error, MR_ERROR_INVALID, "the SQL gives no rows; run it in a database-statement");
  state->readers = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_sql_reader_free);
  state->places = g_new (int, params->schema->count);
  for (guint i = 0; i < params->schema->count; i++) {
    if (!find_place (params, given, i, &state->places[i], error))
      return FALSE;

    const Column *column = params->columns->len ? params->columns->pdata[i] : NULL;
    MrSqlColumn source =
        state->places[i] < 0 ? (MrSqlColumn){ 0 } : g_array_index (given, MrSqlColumn, state->places[i]);
    MrSqlReader *reader = mr_sql_reader_new (params->schema->fields[i], &source,
                                             column ? &column->syntax : NULL, params->link.conversion, error);
    if (!reader)
      return FALSE;
    g_ptr_array_add (state->readers, reader);
  }
  return TRUE;
}

/* The query starts here and not in open, so that lookups on the same connection have ended by then. */
static gboolean
input_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  State *state = mr_step_state (step);
  MrSqlRows *rows = *mr_task_slot (task) = mr_arena_array0 (mr_task_arena (task), MrSqlRows, 1);

  mr_sql_session_lock (state->link.session);

  gboolean ok = (state->query.cursor || start_query (step, &state->link, &state->query, error))
                && (state->readers || match_columns (mr_step_params (step), state, error))
                && mr_sql_cursor_next (state->query.cursor, CLAMP (MOST_CELLS / state->readers->len, 1, most),
                                       mr_task_arena (task), rows, error);
  mr_sql_session_unlock (state->link.session);
  origin->count = rows->count;
  return ok;
}

static void
input_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  static const MrField text = { .type = MR_TYPE_STRING };
  const State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  const MrColumn *cells = mr_sql_rows_split (*mr_task_slot (task), arena);
  MrColumn *columns = mr_arena_array (arena, MrColumn, state->readers->len);

  for (guint i = 0; i < state->readers->len; i++) {
    MrColumn given =
        state->places[i] < 0 ? mr_column_new_null (&text, batch->length, arena) : cells[state->places[i]];

    columns[i] =
        mr_sql_reader_read (state->readers->pdata[i], &given, batch->rows, arena, mr_task_faults (task));
  }
  mr_task_emit (task, 0,
                (MrBatch){ columns, batch->length,
                           .rows = mr_faults_spare (mr_task_faults (task), 0, batch->rows, arena) });
}

static gboolean
input_finish (MrStep *step, GError **error)
{
  mr_step_publish_text (step, "QUERY", ((const State *) mr_step_state (step))->query.sql);
  return TRUE;
}

static void
input_close (MrStep *step)
{
  State *state = mr_step_state (step);

  if (state->query.sql)
    input_finish (step, NULL);
  query_clear (&state->query);
  g_clear_pointer (&state->readers, g_ptr_array_unref);
  g_free (state->places);
  mr_link_close (&state->link);
}

static gboolean
describe_query (MrSqlCursor *cursor, MrProposal *proposal, GError **error)
{
  enum { SAMPLE_ROWS = 20 };
  const GArray *columns = mr_sql_cursor_columns (cursor);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrSqlRows rows = { 0 };

  if (!mr_sql_cursor_next (cursor, SAMPLE_ROWS, arena, &rows, error))
    return FALSE;

  const MrColumn *cells = rows.count ? mr_sql_rows_split (&rows, arena) : NULL;
  for (guint i = 0; i < columns->len; i++) {
    g_autofree char *name = name_of (columns, i);
    g_autoptr (MrField) field = mr_sql_field_of (&g_array_index (columns, MrSqlColumn, i), name);
    MrProposedColumn *column = mr_proposal_add (proposal, field);

    for (guint32 row = 0; row < rows.count && field->type != MR_TYPE_BYTES; row++) {
      MrValue value = mr_column_get (&cells[i], row);

      if (!value.null)
        mr_proposed_column_show (column, value.text);
    }
  }
  return TRUE;
}

/* The connection's own step has not run, and may have problems of its own. */
static gboolean
take_server (MrLinkParams *link, GError **error)
{
  MrStep *connection = g_steal_pointer (&link->connection);

  if (!mr_step_fill_for_proposal (connection, error)) {
    g_prefix_error (error, "the connection %s: ", link->connection_id);
    return FALSE;
  }
  link->server = ((const MrConnection *) mr_step_params (connection))->server;
  return link->server.url
         || mr_fail (error, MR_ERROR_INVALID, "the connection %s has no valid \"url\"", link->connection_id);
}

/* The query runs in a transaction of its own, which closing the link undoes. */
static gboolean
input_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  Params *params = mr_step_params (step);
  Query query = { .only_reads = TRUE };
  MrLink link = { 0 };

  if (!input_bind (step, error) || (params->link.connection && !take_server (&params->link, error)))
    return FALSE;

  gboolean ok = mr_link_open (&link, step, FALSE, error)
                && mr_sql_session_begin (link.session, mr_step_subjob (step), error)
                && start_query (step, &link, &query, error) && describe_query (query.cursor, proposal, error);
  query_clear (&query);
  mr_link_close (&link);
  return ok;
}

static const MrParam column_params[] = {
  { MR_INCLUDE (Column, declared, mr_declared_params) },
  { .name = "of",
    MR_TEXT (Column, of),
    .defaults_to_name = TRUE,
    .doc = "The query's column, if it has another name." },
  { .name = "default",
    MR_TEXT (Column, syntax.fallback),
    .doc = "What stands in for a null, or for empty text." },
  { .name = "trim",
    MR_CHOICE (Column, syntax.trim, MR_CHOICES ("none", "left", "right", "both")),
    .fallback = "none",
    .doc = "The sides from which text loses its spaces and tabs." },
  { .name = NULL },
};

const MrComponent mr_database_input = {
  .name = "database-input",
  .summary = "Give the rows of a query or a table.",
  .publishes = MR_CHOICES ("String QUERY"),
  .family = "databases",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows, in the order in which the database gives them." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { MR_INCLUDE (Params, link, mr_link_params) },
      { .name = "query",
        MR_SCRIPT (Params, sql.source),
        .main = TRUE,
        .doc = "The SQL, which may be the element's text. ${...} is a value." },
      { .name = "table",
        MR_TEXT (Params, table),
        .main = TRUE,
        .doc = "A table to read whole, in place of a query." },
      { MR_INCLUDE (Params, sql, mr_sql_params) },
      { .name = "match",
        MR_CHOICE (Params, by_position, MR_CHOICES ("name", "position")),
        .fallback = "name",
        .early = TRUE,
        .doc = "How a declared column is found among the query's." },
      { .name = "column",
        MR_ELEMENTS (Params, columns, Column, column_params),
        .early = TRUE,
        .main = TRUE,
        .doc = "A column to give. With none, all have the names and types that the database says." }),
  .state_size = sizeof (State),
  .bind = input_bind,
  .open = input_open,
  .frame = input_frame,
  .push = input_push,
  .finish = input_finish,
  .close = input_close,
  .propose = input_propose,
};
