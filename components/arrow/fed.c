/* Reads the rows of an Arrow stream. Its arrays are cut into batches in order, and those converted in
 * parallel. */
#include "components/arrow/steps.h"
#include "components/rows/recast.h"
#include "formats/arrow/slots.h"
#include "formats/delimited/names.h"

enum { BATCH_BYTES = 1 << 20 };

/* A column of the output. */
typedef struct {
  guint child; /* of the stream's struct */
  MrArrowType *type;
  MrRecast recast; /* of one that is declared */
} Source;

typedef struct {
  gint64 stream;
  GPtrArray *columns; /* of MrHeadedColumn */

  MrArrowFeed *feed;
  Source *sources;
  guint count;
} FedParams;

/* An array of the stream, which lasts until its last batch has been converted. */
typedef struct {
  struct ArrowArray array;
  _Atomic guint refs;
} Chunk;

typedef struct {
  Chunk *chunk;
  gint64 first;
} Cut;

typedef struct {
  Cut rest;
} FedState;

gboolean
mr_arrow_feed_fail (MrArrowFeed *feed, int code, GError **error)
{
  const char *message = feed->stream.get_last_error (&feed->stream);
  g_autofree char *valid = g_utf8_make_valid (message && *message ? message : g_strerror (code), -1);

  return mr_fail (error, MR_ERROR_IO, "the stream has failed: %s", valid);
}

/* Binding */

static gboolean
bind_source (MrStep *step, Source *source, guint child, const char *name, GError **error)
{
  const FedParams *params = mr_step_params (step);
  MrArrowType *type = mr_arrow_type_new (params->feed->schema.children[child], name, error);

  source->child = child;
  source->type = type ? mr_step_own (step, type, (GDestroyNotify) mr_arrow_type_free) : NULL;
  return type != NULL;
}

/* As in a file, a column without a type is a string. But a job cannot spell the type of a struct or list. */
static gboolean
bind_declared (MrStep *step, Source *source, const MrCellColumn *column, GError **error)
{
  const MrField *given = source->type->field;
  MrCellColumn *cell = &source->recast.cell;

  if (column->declared.type == MR_UNSET && given->members)
    return TRUE;
  *cell = *column;
  if (cell->declared.type == MR_UNSET)
    cell->declared.type = MR_TYPE_STRING;
  if (given->type != MR_TYPE_STRING)
    cell->style = (MrCellSyntax){ .trim = MR_UNSET, .empty = MR_UNSET, .fallback = cell->style.fallback };
  return mr_recast_bind (step, &source->recast, given, &(MrCellSyntax){ .tells_null = TRUE }, error);
}

/* By their headings, as in the file that the stream replaces, or else by their names. */
static const guint *
find_declared (MrStep *step, const char *const *names, MrArena *arena, GError **error)
{
  const GPtrArray *columns = ((const FedParams *) mr_step_params (step))->columns;
  g_autoptr (MrSchema) wanted = mr_schema_new ();

  for (guint i = 0; i < columns->len; i++)
    mr_schema_add (wanted,
                   mr_field_new (((const MrCellColumn *) columns->pdata[i])->declared.name, MR_TYPE_STRING));

  MrNameMatch match = mr_names_match (names, mr_headed_columns_schema (step, columns, wanted), arena);
  if (match.missing)
    match = mr_names_match (names, wanted, arena);
  if (match.missing) {
    g_autofree char *hint = mr_suggest (match.missing, names);
    mr_fail (error, MR_ERROR_INVALID, "the stream has no column \"%s\".%s", match.missing, hint);
  } else if (match.twice) {
    mr_fail (error, MR_ERROR_INVALID, "several columns of the stream could be \"%s\"", match.twice);
  }
  return match.missing || match.twice ? NULL : match.places;
}

static gboolean
fed_bind (MrStep *step, GError **error)
{
  FedParams *params = mr_step_params (step);
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrSchema) schema = mr_schema_new ();

  params->feed = MR_ARROW_STEPS (step, fed)->feeds->pdata[params->stream];

  const char **names = mr_arrow_names (&params->feed->schema, arena);
  const guint *places = NULL;
  if (params->columns->len && !(places = find_declared (step, names, arena, error)))
    return FALSE;
  params->count = places ? params->columns->len : params->feed->schema.n_children;
  params->sources = mr_step_own (step, g_new0 (Source, params->count + 1), g_free);
  for (guint i = 0; i < params->count; i++) {
    const MrCellColumn *column = places ? params->columns->pdata[i] : NULL;
    Source *source = &params->sources[i];

    if (!bind_source (step, source, places ? places[i] : i, column ? column->declared.name : names[i], error)
        || (column && !bind_declared (step, source, column, error)))
      return column && mr_step_blame (step, column->node);
    mr_schema_add (schema, mr_field_ref (source->recast.field ? source->recast.field : source->type->field));
  }
  mr_step_set_schema (step, 0, schema);
  return TRUE;
}

/* Cutting */

static void
cut_clear (void *data)
{
  Chunk *chunk = g_steal_pointer (&((Cut *) data)->chunk);

  if (chunk && --chunk->refs == 0) {
    mr_arrow_release (&chunk->array);
    g_free (chunk);
  }
}

static gboolean
fed_open (MrStep *step, GError **error)
{
  const FedParams *params = mr_step_params (step);

  return params->feed->stream.release
         || mr_fail (error, MR_ERROR_INVALID, "the step is to run again, but a stream can be read only once");
}

static gboolean
check_array (const FedParams *params, const struct ArrowArray *array, GError **error)
{
  gboolean fits =
      array->n_children == params->feed->schema.n_children && array->offset >= 0 && array->length >= 0;

  for (guint i = 0; fits && array->length && i < params->count; i++)
    fits = mr_arrow_type_describes (params->sources[i].type, array->children[params->sources[i].child],
                                    array->offset + array->length);
  return fits || mr_fail (error, MR_ERROR_DATA, "an array of the stream does not match the stream's schema");
}

/* Leaves no chunk at the end of the stream. */
static gboolean
take_chunk (MrStep *step, GError **error)
{
  const FedParams *params = mr_step_params (step);
  FedState *state = mr_step_state (step);
  struct ArrowArray array = { 0 };

  cut_clear (&state->rest);
  if (!mr_cancel_check (mr_step_cancel (step), error))
    return FALSE;

  int code = params->feed->stream.get_next (&params->feed->stream, &array);
  if (code)
    return mr_arrow_feed_fail (params->feed, code, error);
  if (!array.release)
    return TRUE;
  state->rest = (Cut){ .chunk = g_new (Chunk, 1) };
  *state->rest.chunk = (Chunk){ array, 1 };
  return check_array (params, &array, error);
}

static gsize
weigh (const FedParams *params, Cut cut, guint32 count)
{
  const struct ArrowArray *array = &cut.chunk->array;
  gsize weight = 0;

  for (const Source *source = params->sources; source < params->sources + params->count; source++)
    weight += mr_arrow_weigh (source->type, array->children[source->child], array->offset + cut.first, count);
  return weight;
}

static gboolean
fed_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  Cut *rest = &((FedState *) mr_step_state (step))->rest;

  while (!rest->chunk || rest->first == rest->chunk->array.length) {
    if (!take_chunk (step, error))
      return FALSE;
    if (!rest->chunk)
      return TRUE;
  }
  origin->count = MIN (most, rest->chunk->array.length - rest->first);
  while (origin->count > 1 && weigh (mr_step_params (step), *rest, origin->count) > BATCH_BYTES)
    origin->count /= 2;

  Cut *cut = *mr_task_slot (task) = mr_arena_array (mr_task_arena (task), Cut, 1);
  *cut = *rest;
  cut->chunk->refs++;
  /* After a failure, the batch is not converted. */
  mr_arena_hold (mr_task_arena (task), cut, cut_clear);
  rest->first += origin->count;
  return TRUE;
}

/* Converting */

static void
refuse_null_rows (const Cut *cut, guint32 count, const MrArrowReader *reader)
{
  const struct ArrowArray *array = &cut->chunk->array;
  const void *validity = array->null_count && array->n_buffers ? array->buffers[0] : NULL;

  for (guint32 row = 0; validity && row < count; row++)
    if (!mr_arrow_bit (validity, array->offset + cut->first + row))
      mr_faults_add (reader->faults, reader->arena,
                     (MrFault){ .row = row, .reason = "the whole row is null" });
}

static void
fed_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const FedParams *params = mr_step_params (step);
  Cut *cut = *mr_task_slot (task);
  const struct ArrowArray *array = &cut->chunk->array;
  MrArrowReader reader = { mr_env_settings (mr_step_env (step))->zone, mr_task_arena (task),
                           mr_task_faults (task) };
  MrColumn *columns = mr_arena_array (reader.arena, MrColumn, params->count);

  refuse_null_rows (cut, batch->length, &reader);
  for (guint i = 0; i < params->count; i++)
    columns[i] = mr_arrow_read (&reader, params->sources[i].type, array->children[params->sources[i].child],
                                array->offset + cut->first, batch->length);
  cut_clear (cut);

  MrRows rows = mr_faults_spare (reader.faults, 0, batch->rows, reader.arena);
  for (guint i = 0; i < params->count; i++)
    if (params->sources[i].recast.field)
      columns[i] = mr_recast_apply (&params->sources[i].recast, &columns[i], mr_task_frame (task), &rows);
  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, rows, batch->lineage });
}

static void
fed_close (MrStep *step)
{
  const FedParams *params = mr_step_params (step);

  cut_clear (&((FedState *) mr_step_state (step))->rest);
  mr_arrow_release (&params->feed->stream);
}

const MrComponent mr_arrow_fed = {
  .name = "Arrow input",
  .summary = "Read rows from the program that runs the job.",
  .outputs = MR_PORTS ({ .name = "out", .doc = "The rows." }),
  .params_size = sizeof (FedParams),
  .params = MR_PARAMS ({ .name = "stream", MR_INTEGER (FedParams, stream, 0, G_MAXINT32), .early = TRUE },
                       { .name = "column",
                         MR_ELEMENTS (FedParams, columns, MrHeadedColumn, mr_headed_column_params),
                         .early = TRUE }),
  .state_size = sizeof (FedState),
  .bind = fed_bind,
  .open = fed_open,
  .frame = fed_frame,
  .push = fed_push,
  .close = fed_close,
};
