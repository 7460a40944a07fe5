/* Writes rows as JSON objects: one on each line, or all in one array. */
#include "engine/run/component.h"
#include "formats/json/writer.h"

enum { FORMAT_LINES, FORMAT_ARRAY };

typedef struct {
  char *file;
  int format;
} JsonParams;

typedef struct {
  MrOutput *output;
  MrJsonWriter *writer;
  gboolean is_array;
} JsonState;

static gboolean
json_open (MrStep *step, GError **error)
{
  const JsonParams *params = mr_step_params (step);
  JsonState *state = mr_step_state (step);
  g_autofree char *name = g_ascii_strdown (params->file, -1);

  state->is_array =
      params->format == MR_UNSET ? g_str_has_suffix (name, ".json") : params->format == FORMAT_ARRAY;
  state->writer = mr_json_writer_new (mr_step_input (step), mr_env_settings (mr_step_env (step))->zone,
                                      state->is_array ? ",\n" : "", state->is_array ? "" : "\n");
  state->output = mr_step_open_output (step, params->file, error);
  return state->output && (!state->is_array || mr_output_write (state->output, "[", 1, error));
}

static void
json_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const JsonState *state = mr_step_state (step);
  MrLines lines = mr_json_writer_write (state->writer, batch, mr_task_arena (task));

  lines.joiner = state->is_array ? strlen (",") : 0;
  mr_task_write (task, state->output, lines);
}

static gboolean
json_finish (MrStep *step, GError **error)
{
  const JsonState *state = mr_step_state (step);
  const char *end = mr_step_lines (step) ? "\n]\n" : "]\n";

  return !state->is_array || mr_output_write (state->output, end, strlen (end), error);
}

static void
json_close (MrStep *step)
{
  g_clear_pointer (&((JsonState *) mr_step_state (step))->writer, mr_json_writer_free);
}

const MrComponent mr_file_output_json = {
  .name = "file-output-json",
  .summary = "Write rows as JSON Lines or as a JSON array.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (JsonParams),
  .params =
      MR_PARAMS ({ .name = "file",
                   MR_PATH (JsonParams, file),
                   .required = TRUE,
                   .doc = "The file to write, or - for standard output." },
                 { .name = "format",
                   MR_CHOICE (JsonParams, format, MR_CHOICES ("lines", "array")),
                   .doc = "An object on each line, or one array. By default a file named *.json gets an "
                          "array, and any other lines." }),
  .state_size = sizeof (JsonState),
  .open = json_open,
  .push = json_push,
  .finish = json_finish,
  .close = json_close,
};
