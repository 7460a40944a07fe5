/* Writes rows as CSV and its like. */
#include "components/files/sink.h"
#include "engine/run/split.h"
#include "formats/delimited/split.h"
#include "formats/delimited/writer.h"

enum { QUOTE_ALL_VALUES = MR_QUOTE_NEVER + 1 };

typedef struct {
  MrSinkParams sink;
  char *separator, *quote, *escape, *null_text;
  int quoting;
  gboolean header, checks_header;
} DelimitedParams;

typedef struct {
  MrSink *sink;
  MrDelimitedWriter *writer;
} DelimitedState;

static MrDelimitedWriter *
make_writer (MrStep *step, const char *line_end, GError **error)
{
  const DelimitedParams *params = mr_step_params (step);
  g_autofree char *separator = mr_separator_unescape (params->separator);
  MrDialect marks;

  /* The writer has its own rules for the separator. */
  if (!mr_dialect_init (&marks, "\t", params->quote, params->escape, error))
    return NULL;

  gboolean all_values = params->quoting == QUOTE_ALL_VALUES;
  MrDelimitedStyle style = { .separator = separator,
                             .line_end = line_end,
                             .quoting = !marks.quote ? MR_QUOTE_NEVER
                                        : all_values ? MR_QUOTE_ALWAYS
                                                     : params->quoting,
                             .zone = mr_env_settings (mr_step_env (step))->zone,
                             .quote = marks.quote,
                             .escape = marks.escape,
                             .quotes_nulls = all_values,
                             .bare_header = all_values,
                             .null_text = params->null_text };
  return mr_delimited_writer_new (mr_step_input (step), &style, error);
}

/* Only so that `check` finds what open would. */
static gboolean
delimited_bind (MrStep *step, GError **error)
{
  const DelimitedParams *params = mr_step_params (step);
  g_autoptr (MrDelimitedWriter) writer = make_writer (step, "\n", error);

  return writer && mr_sink_check (step, &params->sink, error);
}

static gboolean
check_header (void *writer, MrText start, GError **error)
{
  return mr_delimited_writer_check_header (writer, start, error);
}

static gboolean
delimited_open (MrStep *step, GError **error)
{
  const DelimitedParams *params = mr_step_params (step);
  DelimitedState *state = mr_step_state (step);

  state->sink = mr_sink_new (step, &params->sink, error);
  state->writer = state->sink ? make_writer (step, mr_sink_line_end (state->sink), error) : NULL;
  if (!state->writer)
    return FALSE;
  mr_sink_join_parts (state->sink);
  if (!params->header)
    return mr_sink_begin (state->sink, mr_text_empty, NULL, NULL, error);
  return mr_sink_begin (state->sink, mr_delimited_writer_header (state->writer),
                        params->checks_header ? check_header : NULL, state->writer, error);
}

static MrLines
make_lines (void *writer, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  return mr_delimited_writer_write (writer, batch, arena);
}

static void
delimited_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const DelimitedState *state = mr_step_state (step);

  mr_sink_write (state->sink, task, batch, make_lines, state->writer);
}

static gboolean
delimited_finish (MrStep *step, GError **error)
{
  return mr_sink_finish (((DelimitedState *) mr_step_state (step))->sink, "", error);
}

static void
delimited_close (MrStep *step)
{
  DelimitedState *state = mr_step_state (step);

  g_clear_pointer (&state->sink, mr_sink_free);
  g_clear_pointer (&state->writer, mr_delimited_writer_free);
}

static const char *
delimited_why_whole (const MrStep *step)
{
  return mr_sink_why_whole (&((const DelimitedParams *) mr_step_params (step))->sink);
}

static const MrParam delimited_params[] = {
  { MR_INCLUDE (DelimitedParams, sink, mr_sink_params) },
  { .name = "separator",
    MR_TEXT (DelimitedParams, separator),
    .fallback = ",",
    .main = TRUE,
    .doc = "Between values; \\t is a tab." },
  { .name = "quote",
    MR_CHOICE (DelimitedParams, quoting, MR_CHOICES ("needed", "always", "never", "all-values")),
    .fallback = "needed",
    .doc = "Which values stand in quotes: those with a separator, quote or line break, all but nulls, none, "
           "or all with nulls too but not the header." },
  { .name = "quote-char", MR_TEXT (DelimitedParams, quote), .fallback = "\"", .doc = "The quote." },
  { .name = "escape",
    MR_TEXT (DelimitedParams, escape),
    .doc =
        "What stands before a quote in a value, and before itself, in place of a second quote. Where nothing "
        "is quoted, it stands before separators and line breaks too." },
  { .name = "null",
    MR_TEXT (DelimitedParams, null_text),
    .doc = "What stands for a null, without quotes. By default nothing does." },
  { .name = "line-end",
    MR_CHOICE (DelimitedParams, sink.line_end, MR_CHOICES ("lf", "crlf")),
    .doc = "What ends each line: by default LF, or what the file that is appended to has." },
  { .name = "row-separator",
    MR_TEXT (DelimitedParams, sink.row_separator),
    .doc = "What ends each row, in place of a line end." },
  { .name = "header",
    MR_BOOLEAN (DelimitedParams, header),
    .fallback = "true",
    .main = TRUE,
    .doc = "Whether a line of the columns' names comes first." },
  { .name = "check-header",
    MR_BOOLEAN (DelimitedParams, checks_header),
    .fallback = "true",
    .doc = "Whether a file that is appended to must start with that line." },
  { MR_INCLUDE (DelimitedParams, sink, mr_sink_encoding_params) },
  { .name = NULL },
};

const MrComponent mr_file_output_delimited = {
  .name = "file-output-delimited",
  .summary = "Write rows as CSV, or with another separator.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (DelimitedParams),
  .params = delimited_params,
  .state_size = sizeof (DelimitedState),
  .bind = delimited_bind,
  .open = delimited_open,
  .push = delimited_push,
  .finish = delimited_finish,
  .close = delimited_close,
  .why_whole = delimited_why_whole,
};
