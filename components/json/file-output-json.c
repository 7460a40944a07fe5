/* Writes rows as JSON objects: one on each line, all in one array, or as one document. */
#include "components/json/member-params.h"
#include "components/nested/woven-sink.h"
#include "engine/run/split.h"
#include "formats/json/writer.h"

typedef enum { FORMAT_LINES, FORMAT_ARRAY, FORMAT_DOCUMENT } Format;

typedef struct {
  MrSinkParams sink;
  int format;
  gboolean line_breaks, escape_slashes;
  MrGroupParams groups;
  GPtrArray *members;

  const MrOutline *outline;
} JsonParams;

typedef struct {
  MrSink *sink;
  MrTreeWriter *writer;
  Format format;
  MrNesting nesting;
} JsonState;

static gboolean
choose_format (const JsonParams *params, Format *format, GError **error)
{
  g_autofree char *name = g_ascii_strdown (params->sink.file ? params->sink.file : "", -1);
  gboolean repeats = mr_outline_depth (params->outline) > 0;

  *format = params->format != MR_UNSET                        ? (Format) params->format
            : repeats && !mr_outline_varies (params->outline) ? FORMAT_DOCUMENT
            : g_str_has_suffix (name, ".json")                ? FORMAT_ARRAY
                                                              : FORMAT_LINES;
  if (*format == FORMAT_DOCUMENT && !repeats)
    return mr_fail (error, MR_ERROR_INVALID, "format: a document needs a <member repeat=\"row\">");
  return *format == FORMAT_LINES || !params->sink.append
         || mr_fail (error, MR_ERROR_INVALID, "append: %s cannot be appended to; set format=\"lines\"",
                     *format == FORMAT_ARRAY ? "an array" : "a document");
}

static gboolean
json_bind (MrStep *step, GError **error)
{
  JsonParams *params = mr_step_params (step);
  Format format;

  if (!(params->outline = mr_json_members_bind (step, params->members, error)))
    return FALSE;
  if (mr_outline_nesting (params->outline, &params->groups, TRUE).gathers)
    mr_step_ask_for_workspace (step);
  return choose_format (params, &format, error) && mr_sink_check (step, &params->sink, error);
}

static gboolean
check_start (void *data, MrText start, GError **error)
{
  gsize at = 0;

  while (at < start.size && g_ascii_isspace (start.data[at]))
    at++;
  return at == start.size || start.data[at] == '{'
         || mr_fail (error, MR_ERROR_DATA,
                     "cannot append: it does not start with an object, as JSON Lines do");
}

static MrTreeWriter *
make_writer (MrStep *step, const JsonParams *params, const JsonState *state)
{
  MrJsonStyle style = { .zone = mr_env_settings (mr_step_env (step))->zone,
                        .escape_slashes = params->escape_slashes };

  if (state->format == FORMAT_ARRAY && state->nesting.depth)
    style.before = params->line_breaks ? "\n" : "";
  else if (state->format == FORMAT_ARRAY)
    style.before = params->line_breaks ? ",\n" : ",";
  else if (state->format == FORMAT_LINES || params->line_breaks)
    style.after = "\n";
  return mr_json_writer_new (params->outline, mr_step_input (step), &style);
}

static gboolean
json_open (MrStep *step, GError **error)
{
  const JsonParams *params = mr_step_params (step);
  JsonState *state = mr_step_state (step);

  if (!choose_format (params, &state->format, error))
    return FALSE;
  state->nesting = mr_outline_nesting (params->outline, &params->groups, state->format != FORMAT_DOCUMENT);
  state->nesting.joiner = ",";
  state->nesting.document_joiner = state->format == FORMAT_ARRAY ? "," : "";
  state->writer = make_writer (step, params, state);
  state->sink = mr_sink_new (step, &params->sink, error);
  if (state->sink && state->format == FORMAT_LINES)
    mr_sink_join_parts (state->sink);
  return state->sink
         && (!state->nesting.depth
             || mr_sink_weave (state->sink, step, &state->nesting, state->writer, error))
         && mr_sink_begin (state->sink, mr_text_of (state->format == FORMAT_ARRAY ? "[" : ""), check_start,
                           NULL, error);
}

static MrLines
make_lines (void *data, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  const JsonState *state = data;
  MrLines lines = mr_tree_writer_write (state->writer, batch, arena, faults);

  lines.joiner = state->format == FORMAT_ARRAY && !state->nesting.depth ? strlen (",") : 0;
  return lines;
}

static void
json_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  JsonState *state = mr_step_state (step);

  mr_sink_write (state->sink, task, batch, make_lines, state);
}

static gboolean
json_finish (MrStep *step, GError **error)
{
  const JsonParams *params = mr_step_params (step);
  const JsonState *state = mr_step_state (step);
  const char *end = !params->line_breaks ? "]" : mr_step_lines (step) ? "\n]\n" : "]\n";

  return mr_sink_finish (state->sink, state->format == FORMAT_ARRAY ? end : "", error);
}

static void
json_close (MrStep *step)
{
  JsonState *state = mr_step_state (step);

  g_clear_pointer (&state->sink, mr_sink_free);
  g_clear_pointer (&state->writer, mr_tree_writer_free);
}

static const char *
json_why_whole (const MrStep *step)
{
  const JsonParams *params = mr_step_params (step);
  const char *why = mr_outline_why_whole (params->outline);

  return why ? why : mr_sink_why_whole (&params->sink);
}

static const MrParam json_params[] = {
  { MR_INCLUDE (JsonParams, sink, mr_sink_params) },
  { .name = "format",
    MR_CHOICE (JsonParams, format, MR_CHOICES ("lines", "array", "document")),
    .main = TRUE,
    .doc =
        "An object on each line, one array of them, or one object. By default it is the last if all columns "
        "lie in a member that repeats, or else an array if the file is named *.json, or else lines." },
  { .name = "line-breaks",
    MR_BOOLEAN (JsonParams, line_breaks),
    .fallback = "true",
    .doc = "Whether each object of an array has its own line, and the file ends in a line end." },
  { .name = "escape-slashes",
    MR_BOOLEAN (JsonParams, escape_slashes),
    .fallback = "false",
    .doc = "Whether / is written \\/, and U+007F to U+009F and U+2000 to U+20FF by number, as suits a script "
           "in a web page." },
  { MR_INCLUDE (JsonParams, groups, mr_group_params) },
  MR_JSON_MEMBERS_PARAM (JsonParams, members),
  { .name = NULL },
};

const MrComponent mr_file_output_json = {
  .name = "file-output-json",
  .summary = "Write rows as JSON Lines, as an array, or as a document with groups.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (JsonParams),
  .params = json_params,
  .state_size = sizeof (JsonState),
  .bind = json_bind,
  .open = json_open,
  .push = json_push,
  .finish = json_finish,
  .close = json_close,
  .why_whole = json_why_whole,
};
