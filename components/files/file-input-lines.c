/* Reads each line of a text file as one value. */
#include "components/files/source-params.h"
#include "engine/run/split.h"

typedef struct {
  MrTextOptions text;
  char *column;
  gboolean skip_empty;
} LinesParams;

typedef struct {
  MrTextSource *source;
} LinesState;

static gboolean
lines_bind (MrStep *step, GError **error)
{
  const LinesParams *params = mr_step_params (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  if (!*params->column)
    return mr_fail (error, MR_ERROR_INVALID, "name: a column's name cannot be empty");
  mr_schema_add (schema, mr_field_new (params->column, MR_TYPE_STRING));
  mr_step_set_schema (step, 0, schema);
  return mr_text_options_check (&params->text, error);
}

static gboolean
is_empty (void *data, MrText line)
{
  return line.size == 0;
}

static gboolean
lines_open (MrStep *step, GError **error)
{
  const LinesParams *params = mr_step_params (step);
  LinesState *state = mr_step_state (step);
  MrTextCutter cutter = { .is_blank = params->skip_empty ? is_empty : NULL };
  MrTextOptions text = mr_source_options (step, &params->text);

  state->source = mr_text_source_open (&text, &cutter, mr_step_cancel (step), error);
  return state->source != NULL;
}

static gboolean
lines_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  return mr_source_frame (step, task, ((LinesState *) mr_step_state (step))->source, most, origin, error);
}

static void
lines_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const LinesParams *params = mr_step_params (step);

  mr_task_emit (task, 0, mr_source_lines (task, params->skip_empty ? is_empty : NULL, NULL));
}

static void
lines_close (MrStep *step)
{
  g_clear_pointer (&((LinesState *) mr_step_state (step))->source, mr_text_source_close);
}

static const MrParam lines_params[] = {
  { MR_INCLUDE (LinesParams, text, mr_source_params) },
  { .name = "name",
    MR_TEXT (LinesParams, column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .fallback = "line",
    .early = TRUE,
    .doc = "The column's name." },
  { .name = "skip-empty",
    MR_BOOLEAN (LinesParams, skip_empty),
    .fallback = "false",
    .doc = "Whether empty lines are passed over." },
  { .name = NULL },
};

const MrComponent mr_file_input_lines = {
  .name = "file-input-lines",
  .summary = "Read each line of a text file as one value.",
  .family = "files",
  .text_records = TRUE,
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each line, without its line end." }),
  .params_size = sizeof (LinesParams),
  .params = lines_params,
  .state_size = sizeof (LinesState),
  .bind = lines_bind,
  .open = lines_open,
  .frame = lines_frame,
  .push = lines_push,
  .close = lines_close,
  .why_whole = mr_splits_freely,
};
