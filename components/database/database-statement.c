/* Runs SQL once, or for each row. Rows in a run that have the same SQL go to the database together. */
#include "components/database/link.h"
#include "components/database/sql-params.h"
#include "formats/sql/sieve.h"
#include "formats/sql/statement.h"

typedef struct {
  MrLinkParams link;
  MrSqlParams sql;
  gboolean in_transaction;
  char *count_key;

  guint tally;
} Params;

typedef struct {
  MrLink link;
  MrSqlText *text;
  /* The latest script, and a statement for each of its commands that has parameters. */
  char *script;
  GArray *commands;
  GPtrArray *statements;
  MrSqlSieve sieve;
  const MrSqlValues *values;
  guint64 changed, pending;
  gboolean has_failed;
} State;

static gboolean
write_rows (void *data, const guint32 *rows, guint32 count, GError **error)
{
  State *state = data;
  const MrSqlSession *session = state->link.session;

  state->pending = 0;
  for (guint i = 0; i < state->commands->len; i++) {
    MrSqlStatement *statement = state->statements->pdata[i];

    if (statement
            ? !mr_sql_statement_run (statement, state->values, rows, count, &state->pending, NULL, error)
            : !mr_sql_session_driver (session)->execute (mr_sql_session_connection (session),
                                                         g_array_index (state->commands, MrSqlCommand, i).sql,
                                                         &state->pending, error))
      return FALSE;
  }
  return TRUE;
}

static void
add_count (void *data)
{
  State *state = data;

  state->changed += state->pending;
}

static gboolean
take_script (const Params *params, State *state, const char *script, GError **error)
{
  if (g_strcmp0 (state->script, script) == 0)
    return TRUE;

  GArray *commands = mr_sql_commands (state->link.session, script, params->sql.parameters->len, error);
  if (!commands)
    return FALSE;
  g_free (state->script);
  state->script = g_strdup (script);
  g_clear_pointer (&state->commands, g_array_unref);
  state->commands = commands;
  g_ptr_array_set_size (state->statements, 0);
  for (guint i = 0; i < commands->len; i++) {
    const MrSqlCommand *command = &g_array_index (commands, MrSqlCommand, i);
    MrSqlPlan plan = { .sql = command->sql };

    g_ptr_array_add (state->statements, command->parameters->len ? mr_sql_statement_new (
                                            state->link.session, plan, command->parameters, NULL)
                                                                 : NULL);
  }
  return TRUE;
}

/* Gets the session ready for the script, and says what kind of work that is. */
static gboolean
get_ready (const Params *params, State *state, GError **error)
{
  MrSqlSession *session = state->link.session;
  const MrSqlDialect *dialect = mr_sql_session_dialect (session);
  const MrSqlCommand *first = &g_array_index (state->commands, MrSqlCommand, 0);
  gboolean is_one = state->commands->len == 1 && first->is_one;
  gboolean changes_rows = is_one && first->nature == MR_SQL_CHANGES_ROWS,
           sets = is_one && first->nature == MR_SQL_SETS;

  state->sieve.work = (changes_rows || (is_one && !dialect->savepoint) ? MR_SQL_ATOMIC : 0)
                      | (sets ? 0 : MR_SQL_CHANGES) | (changes_rows ? 0 : MR_SQL_SETS_STATE);
  if (first->nature == MR_SQL_DEFINES && dialect->ddl_commits)
    return mr_link_step_out (&state->link, error);
  if (!mr_link_ready_tables (&state->link, TRUE, error))
    return FALSE;
  if ((!params->in_transaction || sets || first->nature == MR_SQL_ALONE)
      && !mr_sql_session_has_changes (session))
    return mr_link_step_out (&state->link, error);
  return mr_link_begin (&state->link, error);
}

/* What a script has begun and not committed, no subjob would. */
static gboolean
check_closed (const Params *params, const State *state, GError **error)
{
  MrSqlSession *session = state->link.session;

  if (params->link.connection || mr_sql_session_owner (session) || !mr_sql_session_has_changes (session))
    return TRUE;
  mr_sql_session_roll_back (session);
  return mr_fail (error, MR_ERROR_INVALID,
                  "the SQL begins a transaction and does not commit it, so it is rolled back");
}

/* What such a script has done went with its session, so it runs again when its item comes again. */
static gboolean
only_readies_session (const State *state)
{
  for (guint i = 0; i < state->commands->len; i++) {
    const MrSqlCommand *command = &g_array_index (state->commands, MrSqlCommand, i);

    if (!command->is_one || command->nature != MR_SQL_SETS)
      return FALSE;
  }
  return TRUE;
}

/* The rows all have that script. */
static gboolean
run_script (MrStep *step, MrTask *task, const char *script, MrRows rows, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  const MrFaults *faults = mr_task_faults (task);

  if (!take_script (params, state, script, error))
    return FALSE;
  if (state->link.once.is_repeat && !only_readies_session (state))
    return TRUE;
  for (guint32 at = 0, count; at < rows.count && state->commands->len && !state->has_failed; at += count) {
    guint32 before = faults->count;

    if (!get_ready (params, state, error))
      return FALSE;
    count = !(state->sieve.work & MR_SQL_SETS_STATE) && state->statements->pdata[0] && params->in_transaction
                ? rows.count
                : 1;
    if (!mr_sql_sieve (&state->sieve, state->link.session, state, (MrRows){ rows.index + at, count },
                       mr_task_arena (task), mr_task_faults (task), error)
        || !check_closed (params, state, error))
      return FALSE;
    state->has_failed = faults->count > before && !state->sieve.goes_on;
  }
  return TRUE;
}

static gboolean
run_scripts (MrStep *step, MrTask *task, const char *const *scripts, MrRows rows, GError **error)
{
  const guint32 *index = mr_rows_index (rows, mr_task_arena (task));

  for (guint32 at = 0, end; at < rows.count; at = end) {
    const char *script = scripts[index[at]];

    for (end = at + 1;
         end < rows.count && (scripts[index[end]] == script || strcmp (scripts[index[end]], script) == 0);)
      end++;
    if (!run_script (step, task, script, (MrRows){ index + at, end - at }, error))
      return FALSE;
  }
  return TRUE;
}

static void
statement_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrFrame *frame = mr_task_frame (task);
  MrRows rows = batch->rows;
  MrSqlFilling filling = mr_sql_text_evaluate (state->text, frame, &rows);
  const char **scripts = mr_arena_array (frame->arena, const char *, batch->length);
  guint64 before = state->changed;
  GError *error = NULL;

  MR_EACH_ROW (row, rows)
    scripts[row] = mr_sql_text_spell (state->text, &filling, row, frame);
  state->values = filling.values;
  mr_sql_session_lock (state->link.session);
  if (!run_scripts (step, task, scripts, mr_faults_spare (frame->faults, 0, rows, frame->arena), &error)) {
    state->has_failed = TRUE;
    mr_task_fail_with (task, error);
  }
  mr_sql_session_unlock (state->link.session);
  mr_task_tally (task, params->tally, state->changed - before);
  if (state->link.once.is_repeat) {
    mr_sql_once_replay (&state->link.once, task, batch);
    return;
  }
  rows = mr_faults_spare (frame->faults, 0, rows, frame->arena);
  mr_task_emit (task, 0, mr_batch_select (batch, rows));
  mr_sql_once_note (&state->link.once, step, task, batch, rows);
}

static gboolean
statement_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  /* What cannot be rolled back must not run ahead of a failure. */
  if (!params->in_transaction)
    mr_step_change_state (step);
  params->tally = mr_step_add_tally (step, "changed in the database");
  mr_step_add_stage (step, MR_STAGE_ORDERED, statement_push);
  return mr_link_bind (step, "", error) && mr_sql_params_bind (step, &params->sql, TRUE, error);
}

static void
statement_need (MrStep *step)
{
  mr_step_need_for (step, 0);
}

static gboolean
statement_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  state->statements = g_ptr_array_new_with_free_func ((GDestroyNotify) mr_sql_statement_free);
  state->sieve = (MrSqlSieve){ write_rows, add_count, .goes_on = mr_step_outlasts_bad_rows (step),
                               .any_error_refuses = TRUE };
  return mr_link_open (&state->link, step, TRUE, error)
         && (state->text = mr_sql_text_open (&params->sql, mr_sql_session_dialect (state->link.session),
                                             params->link.conversion, error));
}

static gboolean
statement_finish (MrStep *step, GError **error)
{
  const State *state = mr_step_state (step);

  mr_step_publish_count (step, ((const Params *) mr_step_params (step))->count_key, state->changed);
  return TRUE;
}

static void
statement_close (MrStep *step)
{
  State *state = mr_step_state (step);

  if (state->script) {
    g_autofree char *shown =
        g_strdelimit (g_steal_pointer (&state->script), (const char[]){ MR_SQL_HOLE, 0 }, '?');

    mr_step_publish_text (step, "QUERY", shown);
  }
  g_clear_pointer (&state->statements, g_ptr_array_unref);
  g_clear_pointer (&state->commands, g_array_unref);
  g_clear_pointer (&state->text, mr_sql_text_close);
  mr_link_close (&state->link);
}

const MrComponent mr_database_statement = {
  .name = "database-statement",
  .summary = "Run SQL, once or for each row.",
  .family = "databases",
  .publishes = MR_CHOICES ("String QUERY"),
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input rows for which the SQL has run." }),
  .params_size = sizeof (Params),
  .params =
      MR_PARAMS ({ MR_INCLUDE (Params, link, mr_link_params) },
                 { .name = "sql",
                   MR_SCRIPT (Params, sql.source),
                   .required = TRUE,
                   .doc = "One or more statements, which may be the element's text. ${...} is a value, "
                          "and can read the input row." },
                 { MR_INCLUDE (Params, sql, mr_sql_params) },
                 { .name = "count-as",
                   MR_TEXT (Params, count_key),
                   .fallback = "NB_LINE_CHANGED",
                   .doc = "What follows the step's id in globalMap's key for the rows that it changed." },
                 { .name = "transaction",
                   MR_BOOLEAN (Params, in_transaction),
                   .fallback = "true",
                   .early = TRUE,
                   .doc = "Whether it commits with its subjob. If not, each statement commits itself, "
                          "unless changes are open." }),
  .state_size = sizeof (State),
  .bind = statement_bind,
  .need = statement_need,
  .open = statement_open,
  .finish = statement_finish,
  MR_LINK_CALLBACKS,
  .close = statement_close,
};
