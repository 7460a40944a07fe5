/* Rows go in a pipeline: all are sent without waiting for an answer, and after one that fails the server
 * passes over the rest. Each call prepares the statement anew, without a name. So it is planned for the table
 * as that has grown, and nothing is left on a connection that a pooler may hand to someone else. */
#include "drivers/postgresql/statement.h"

#include "drivers/postgresql/copy.h"
#include "drivers/postgresql/parameters.h"
#include "drivers/postgresql/types.h"

/* So many rows are sent, and then the answers that have come are taken. */
enum { ROWS_AT_ONCE = 128 };

typedef struct {
  MrPgLink *link;
  MrSqlPlan plan;
  GStringChunk *strings; /* of `plan` */
  gboolean copies;
  MrPgParameters *parameters;
} Statement;

typedef struct {
  guint32 *each;
  guint64 changed;
  guint32 done;     /* rows that have been answered */
  GByteArray *sent; /* for each request, whether it is a row's */
  guint answered;   /* requests */
  GError *failure;
} Pipeline;

static const char *
keep (Statement *statement, const char *string)
{
  return string ? g_string_chunk_insert (statement->strings, string) : NULL;
}

void *
mr_pg_prepare (void *connection, const MrSqlPlan *plan, GError **error)
{
  Statement *statement = g_new0 (Statement, 1);

  statement->link = connection;
  statement->strings = g_string_chunk_new (256);
  statement->parameters = mr_pg_parameters_new (plan->n_parameters);
  statement->plan =
      (MrSqlPlan){ .sql = keep (statement, plan->sql),
                   .n_parameters = plan->n_parameters,
                   .targets = g_memdup2 (plan->targets, plan->n_parameters * sizeof *plan->targets),
                   .table = keep (statement, plan->table),
                   .columns = keep (statement, plan->columns) };
  if (!mr_pg_copy_stands_in (connection, plan, &statement->copies, error))
    g_clear_pointer (&statement, mr_pg_release);
  return statement;
}

void
mr_pg_release (void *data)
{
  Statement *statement = data;

  g_free ((void *) statement->plan.targets);
  g_string_chunk_free (statement->strings);
  mr_pg_parameters_free (statement->parameters);
  g_free (statement);
}

static gboolean
note_request (Statement *statement, Pipeline *pipeline, int status, guint8 is_row)
{
  g_byte_array_append (pipeline->sent, &is_row, 1);
  return mr_pg_sent (statement->link, status, &pipeline->failure);
}

static gboolean
send_row (Statement *statement, Pipeline *pipeline, const MrSqlValues *values, guint32 row)
{
  MrPgParameters *set = statement->parameters;
  PGconn *conn = statement->link->conn;

  if (!mr_pg_parameters_set (set, &statement->plan, values, row, &pipeline->failure))
    return FALSE;
  if ((set->retyped || !pipeline->sent->len)
      && !note_request (statement, pipeline,
                        PQsendPrepare (conn, "", statement->plan.sql, set->count, set->types), FALSE))
    return FALSE;
  return note_request (statement, pipeline,
                       PQsendQueryPrepared (conn, "", set->count, set->values, set->sizes, set->formats, 0),
                       TRUE);
}

/* Those of all requests, or only those that have come. */
static void
take_answers (MrPgLink *link, Pipeline *pipeline, gboolean all)
{
  while (!pipeline->failure && pipeline->answered < pipeline->sent->len && (all || !PQisBusy (link->conn))) {
    g_autoptr (PGresult) result = mr_pg_next (link, &pipeline->failure);

    if (!result || pipeline->failure || !pipeline->sent->data[pipeline->answered++])
      continue;

    guint64 changed = mr_pg_changed (result);
    pipeline->changed += changed;
    if (pipeline->each)
      pipeline->each[pipeline->done] = MIN (changed, G_MAXUINT32);
    pipeline->done++;
  }
}

static gboolean
run_in_pipeline (Statement *statement, const MrSqlValues *values, const guint32 *rows, guint32 count,
                 guint64 *changed, guint32 *each, GError **error)
{
  MrPgLink *link = statement->link;
  g_autoptr (GByteArray) sent = g_byte_array_new ();
  Pipeline pipeline = { .each = each, .sent = sent };

  if (!mr_pg_sent (link, PQenterPipelineMode (link->conn), error))
    return FALSE;
  for (guint32 i = 0; i < count && !pipeline.failure; i++)
    if (send_row (statement, &pipeline, values, rows[i]) && (i + 1) % ROWS_AT_ONCE == 0
        && mr_pg_flush (link, &pipeline.failure)
        && mr_pg_sent (link, PQconsumeInput (link->conn), &pipeline.failure))
      take_answers (link, &pipeline, FALSE);
  if (!link->broken && !PQpipelineSync (link->conn)) {
    g_clear_error (&pipeline.failure);
    mr_pg_sent (link, FALSE, &pipeline.failure);
  }
  take_answers (link, &pipeline, TRUE);
  PQclear (mr_pg_finish (link, &pipeline.failure));
  if (pipeline.failure && pipeline.done < count)
    link->suspect = rows[pipeline.done];
  *changed += pipeline.failure ? 0 : pipeline.changed;
  return mr_pg_report (pipeline.failure, error);
}

static gboolean
copies (const Statement *statement, const MrSqlValues *values)
{
  for (guint i = 0; statement->copies && i < statement->plan.n_parameters; i++)
    if (mr_pg_needs_cast (values[i].kind, &statement->plan.targets[i]))
      return FALSE;
  return statement->copies;
}

gboolean
mr_pg_run (void *data, const MrSqlValues *values, const guint32 *rows, guint32 count, guint64 *changed,
           guint32 *each, GError **error)
{
  Statement *statement = data;
  MrSqlPart part = { .values = values, .rows = rows, .count = count };

  statement->link->suspect = G_MAXUINT32;
  if (!copies (statement, values))
    return mr_pg_takes_rows (statement->link, error)
           && run_in_pipeline (statement, values, rows, count, changed, each, error);
  if (!mr_pg_run_parts (statement, &part, 1, error))
    return FALSE;
  *changed += part.changed;
  for (guint32 i = 0; each && i < count; i++)
    each[i] = 1;
  return TRUE;
}

/* To start a COPY costs the server as much as a thousand rows. */
gboolean
mr_pg_run_parts (void *data, MrSqlPart *parts, guint n_parts, GError **error)
{
  Statement *statement = data;
  gboolean at_once = copies (statement, parts->values);

  if (!mr_pg_takes_rows (statement->link, error)
      || (at_once && !mr_pg_copy (statement->link, &statement->plan, parts, n_parts, error)))
    return FALSE;
  for (MrSqlPart *part = parts; part < parts + n_parts; part++)
    if (at_once)
      part->changed += part->count;
    else if (!run_in_pipeline (statement, part->values, part->rows, part->count, &part->changed, NULL, error))
      return FALSE;
  return TRUE;
}

guint32
mr_pg_suspect (void *connection)
{
  return ((const MrPgLink *) connection)->suspect;
}
