/* Reads a whole file as one value. */
#include "components/files/whole-file.h"

typedef struct {
  MrWholeFile file;
  char *column;
  int as_bytes;
} Params;

typedef struct {
  MrArena *arena;
  MrText content;
  gboolean given;
} State;

static MrType
type_of (const Params *params)
{
  return params->as_bytes ? MR_TYPE_BYTES : MR_TYPE_STRING;
}

static gboolean
raw_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  mr_schema_add (schema, mr_field_new (params->column, type_of (params)));
  mr_step_set_schema (step, 0, schema);
  return *params->column || mr_fail (error, MR_ERROR_INVALID, "name: a column's name cannot be empty");
}

static gboolean
raw_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  state->arena = mr_arena_new ();
  return mr_whole_file_read (step, &params->file, !params->as_bytes, state->arena, &state->content, error);
}

static gboolean
raw_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  State *state = mr_step_state (step);

  origin->first = 1;
  origin->count = state->content.data && !state->given;
  state->given = TRUE;
  return TRUE;
}

static void
raw_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrColumn *column = mr_arena_array (mr_task_arena (task), MrColumn, 1);

  *column = mr_column_new (type_of (mr_step_params (step)), 1, mr_task_arena (task));
  column->texts[0] = ((const State *) mr_step_state (step))->content;
  mr_task_emit (task, 0, (MrBatch){ .columns = column, .length = 1, .rows = batch->rows });
}

static void
raw_close (MrStep *step)
{
  mr_arena_free (((State *) mr_step_state (step))->arena);
}

const MrComponent mr_file_input_raw = {
  .name = "file-input-raw",
  .summary = "Read a whole file as one value.",
  .family = "files",
  .outputs = MR_PORTS ({ .name = "out", .doc = "One row of one column." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS ({ MR_INCLUDE (Params, file, mr_whole_file_params) },
                       { .name = "name",
                         MR_TEXT (Params, column),
                         .holds = MR_HOLDS_NEW_COLUMN,
                         .fallback = "content",
                         .early = TRUE,
                         .doc = "The column's name." },
                       { .name = "type",
                         MR_CHOICE (Params, as_bytes, MR_CHOICES ("string", "bytes")),
                         .fallback = "string",
                         .early = TRUE,
                         .doc = "The column's type." }),
  .state_size = sizeof (State),
  .bind = raw_bind,
  .open = raw_open,
  .frame = raw_frame,
  .push = raw_push,
  .close = raw_close,
};
