/* Runs another job: once, or for each row. */
#include "components/common/values.h"
#include "components/control/store.h"
#include "engine/run/balance.h"
#include "engine/run/child.h"

typedef struct {
  const MrNode *node;
  char *name, *source;

  const MrExpr *value;
} Argument;

typedef struct {
  const MrNode *node;
  char *name, *file;
} Choice;

typedef struct {
  char *file, *choose, *context_set, *store, *heading;
  GPtrArray *choices;   /* of Choice */
  GPtrArray *arguments; /* of Argument */
  gboolean whole_context, isolated;
  int goes_on;
  MrStoreReading reading;
} JobParams;

static MrJobCall
call_of (const JobParams *params, const char *file, MrArgument *arguments, guint count)
{
  return (MrJobCall){ file,
                      params->context_set,
                      params->whole_context,
                      arguments,
                      count,
                      .is_partial = count < params->arguments->len,
                      .isolated = params->isolated };
}

/* FALSE leaves a fault in the frame. */
static gboolean
evaluate (const Argument *argument, MrFrame *frame, guint32 row, MrArgument *result)
{
  MrRows rows = { &row, 1 };
  MrColumn column = mr_expr_eval (argument->value, frame, &rows);

  if (rows.count)
    *result = (MrArgument){ argument->name, mr_column_get (&column, row) };
  return rows.count;
}

static gboolean
bind_argument (MrStep *step, Argument *argument, GError **error)
{
  g_autoptr (MrScope) scope = mr_step_scope (step);
  MrExpr *value = mr_expr_compile (scope, argument->source, error);

  if (!value) {
    g_prefix_error (error, "%s: value: ", argument->name);
    return FALSE;
  }
  argument->value = mr_step_adopt (step, value);

  g_autoptr (MrField) field = mr_expr_field (value, argument->name);
  return !field->members
         || mr_fail (error, MR_ERROR_INVALID, "%s: a context variable cannot hold a %s", argument->name,
                     mr_type_name (field->type));
}

static gboolean
is_known_ahead (const MrStep *step, const MrExpr *value)
{
  guint count = mr_step_input (step)->count;
  g_autofree gboolean *used = g_new0 (gboolean, count + 1);

  mr_expr_mark_used (value, 0, used);
  for (guint i = 0; i < count; i++)
    if (used[i])
      return FALSE;
  return !mr_expr_effects (value);
}

/* With the arguments whose values are known by now. */
static gboolean
check_child (MrStep *step, const char *file, GError **error)
{
  const JobParams *params = mr_step_params (step);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrArgument *known = mr_arena_array (arena, MrArgument, params->arguments->len);
  MrFaults faults = { 0 };
  MrFrame frame = { .env = mr_step_env (step), .arena = arena, .length = 1, .faults = &faults };
  guint count = 0;

  for (guint i = 0; i < params->arguments->len; i++) {
    const Argument *argument = params->arguments->pdata[i];

    count += is_known_ahead (step, argument->value) && evaluate (argument, &frame, 0, &known[count]);
  }

  MrJobCall call = call_of (params, file, known, count);
  if (!mr_step_check_job (step, &call, error))
    return FALSE;
  for (guint i = 0; i < params->arguments->len; i++) {
    const Argument *argument = params->arguments->pdata[i];

    if (!mr_step_check_argument (step, &call, argument->name, error)) {
      g_prefix_error (error, "%s: ", file);
      return mr_step_blame (step, argument->node);
    }
  }
  return TRUE;
}

static gboolean
check_children (MrStep *step, GError **error)
{
  const JobParams *params = mr_step_params (step);
  const char *written = mr_step_written (step, "file");

  if (!written == !mr_step_written (step, "choose") || !written == (params->choices->len == 0))
    return mr_fail (error, MR_ERROR_INVALID,
                    "<run-job> needs either \"file\", or \"choose\" and a <job> for each choice");
  for (guint i = 0; i < params->choices->len; i++) {
    const Choice *choice = params->choices->pdata[i];

    if (!check_child (step, choice->file, error))
      return mr_step_blame (step, choice->node);
  }
  if (!written)
    return TRUE;
  /* The job may yet set the context variables that the path is made of. */
  if (params->file && (!strstr (written, "${") || g_file_test (params->file, G_FILE_TEST_EXISTS)))
    return check_child (step, params->file, error);
  mr_step_note (step, "which job it runs is not known until then, so that job was not checked");
  return TRUE;
}

static gboolean
job_bind (MrStep *step, GError **error)
{
  JobParams *params = mr_step_params (step);

  mr_step_change_state (step);
  for (guint i = 0; i < params->arguments->len; i++)
    if (!bind_argument (step, params->arguments->pdata[i], error))
      return mr_step_blame (step, ((const Argument *) params->arguments->pdata[i])->node);
  return mr_store_reading_bind (step, &params->reading, error) && check_children (step, error);
}

static const char *
choose_file (const JobParams *params, GError **error)
{
  for (guint i = 0; i < params->choices->len; i++)
    if (strcmp (((const Choice *) params->choices->pdata[i])->name, params->choose) == 0)
      return ((const Choice *) params->choices->pdata[i])->file;
  if (params->choose)
    mr_fail (error, MR_ERROR_DATA, "The child job named %s is not in the job list.", params->choose);
  return params->file;
}

/* In pieces, each of whose rows comes from `row`. */
static void
give_result (MrStep *step, MrTask *task, const MrBatch *batch, guint32 row, const MrRun *child)
{
  const JobParams *params = mr_step_params (step);
  g_autoptr (MrStoreReader) reader = mr_store_reader_new (mr_stores_of_run (child), params->store);
  guint width = mr_step_input (step)->count;
  MrArena *arena = mr_task_arena (task);

  /* A child may give no row for it. */
  mr_task_absorb (task, 1);
  for (MrArenaMark mark = mr_arena_mark (arena);; mr_arena_rewind (arena, mark)) {
    GError *error = NULL;
    guint32 count = 0;
    const MrStoredRows *stored = mr_store_reader_next (reader, MR_PIECE_ROWS, arena, &count, &error);

    if (!stored) {
      mr_task_begin_piece (task, batch);
      mr_task_fail_with (task, error);
    }
    if (!count)
      return;

    guint32 *parents = mr_arena_array (arena, guint32, count);
    MrColumn *columns = mr_arena_array (arena, MrColumn, width);
    for (guint32 i = 0; i < count; i++)
      parents[i] = row;
    for (guint i = 0; i < width; i++)
      columns[i] = mr_column_take (&batch->columns[i], parents, count, arena);

    MrBatch piece = mr_batch_derive (batch, columns, parents, count, arena);
    mr_task_begin_piece (task, &piece);
    mr_stored_rows_emit (stored, &params->reading, task, &piece);
    if (!mr_task_flush (task))
      return;
  }
}

/* It names the job in which the failure arose, however many lie between. */
static const char *
explain (const MrJobOutcome *outcome, MrArena *arena)
{
  static const char start[] = "Child job running failed. ";
  const char *failure = outcome->failure ? outcome->failure : "it ended at once",
             *deeper = strstr (failure, start);

  return deeper ? deeper : mr_arena_printf (arena, "%s%s: %s", start, mr_run_name (outcome->run), failure);
}

/* FALSE if the step fails with the child. */
static gboolean
take_outcome (MrStep *step, MrTask *task, guint32 row, const MrJobOutcome *outcome)
{
  const JobParams *params = mr_step_params (step);
  MrValue code = mr_whole_value (MR_TYPE_INT, outcome->code);

  mr_step_publish (step, "CHILD_RETURN_CODE", &code);
  mr_step_publish_text (step, "CHILD_EXCEPTION_STACKTRACE", outcome->failure);
  if (!outcome->ends_caller && (!outcome->failed || params->goes_on))
    return TRUE;

  const char *reason = explain (outcome, mr_task_arena (task));
  if (outcome->ends_caller)
    mr_task_die (task, row, outcome->code, TRUE, reason);
  else
    mr_task_fail (task, row, outcome->has_code ? outcome->code : 0, reason);
  return FALSE;
}

static gboolean
print_heading (MrStep *step, const char *heading, GError **error)
{
  MrOutput *output = mr_step_open_output (step, "-", error);

  return output && mr_output_write (output, heading, strlen (heading), error)
         && mr_output_write (output, "\n", 1, error);
}

static void
job_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const JobParams *params = mr_step_params (step);
  guint32 row = mr_rows_at (batch->rows, 0);
  MrArgument *arguments = mr_arena_array (mr_task_arena (task), MrArgument, params->arguments->len);
  MrJobOutcome outcome;
  GError *error = NULL;

  if (!mr_task_fill (task, row))
    return;
  for (guint i = 0; i < params->arguments->len; i++)
    if (!evaluate (params->arguments->pdata[i], mr_task_frame (task), row, &arguments[i]))
      return;

  MrJobCall call = call_of (params, choose_file (params, &error), arguments, params->arguments->len);
  if (!call.file || (params->heading && !print_heading (step, params->heading, &error))
      || !mr_step_run_job (step, &call, &outcome, &error))
    mr_task_fail_with (task, error);
  else if (!take_outcome (step, task, row, &outcome))
    return;
  else if (params->reading.schema)
    give_result (step, task, batch, row, outcome.run);
  else
    mr_task_emit (task, 0, *batch);
}

static const MrParam argument_params[] = {
  { .name = "name", MR_TEXT (Argument, name), .required = TRUE, .doc = "A context variable of the child." },
  { .name = "value",
    MR_SOURCE (Argument, source),
    .required = TRUE,
    .doc = "An expression over the input row." },
  { .name = NULL },
};

static const MrParam choice_params[] = {
  { .name = "name", MR_TEXT (Choice, name), .required = TRUE, .doc = "What `choose` calls it." },
  { .name = "file", MR_PATH (Choice, file), .required = TRUE, .doc = "The job." },
  { .name = NULL },
};

static const MrParam job_params[] = {
  { .name = "file",
    MR_PATH (JobParams, file),
    .main = TRUE,
    .doc = "A Millrace job or a Talend .item file." },
  { .name = "choose",
    MR_TEXT (JobParams, choose),
    .doc = "In place of that: the name of a <job>. `${...}` can read the row." },
  { .name = "job",
    MR_ELEMENTS (JobParams, choices, Choice, choice_params),
    .early = TRUE,
    .doc = "A job that can be chosen." },
  { .name = "print", MR_TEXT (JobParams, heading), .doc = "A line for standard output, before each run." },
  { .name = "context-set",
    MR_TEXT (JobParams, context_set),
    .doc = "What --context would be for the child." },
  { .name = "whole-context",
    MR_BOOLEAN (JobParams, whole_context),
    .fallback = "false",
    .main = TRUE,
    .doc = "Whether the child's context variables take the values that those of the same names have here." },
  { .name = "context",
    MR_ELEMENTS (JobParams, arguments, Argument, argument_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "Sets one of them, whatever `whole-context` says." },
  { .name = "on-failure",
    MR_CHOICE (JobParams, goes_on, MR_CHOICES ("stop", "continue")),
    .fallback = "stop",
    .doc = "Whether this step fails if the child does. Either way ID_CHILD_RETURN_CODE has its exit code." },
  { .name = "isolated",
    MR_BOOLEAN (JobParams, isolated),
    .fallback = "false",
    .doc = "Whether the child is like another process: its sequences are its own, and its exit code and its "
           "ending at once do not become this job's." },
  { .name = "store",
    MR_TEXT (JobParams, store),
    .fallback = MR_USUAL_STORE,
    .doc = "The child's store whose rows come back, if there are columns for them." },
  { MR_INCLUDE (JobParams, reading, mr_store_reading_params) },
  { .name = NULL },
};

const MrComponent mr_run_job = {
  .name = "run-job",
  .summary = "Run another job, once or for each row.",
  .family = "control",
  .publishes = MR_CHOICES ("Integer CHILD_RETURN_CODE", "String CHILD_EXCEPTION_STACKTRACE"),
  .outside_effects = TRUE,
  .is_contained = TRUE,
  .fills_by_row = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS (
      { .name = "out",
        .doc = "The rows that the child has stored, if it has columns for them; else the input rows." }),
  .params_size = sizeof (JobParams),
  .params = job_params,
  .bind = job_bind,
  .push = job_push,
};
