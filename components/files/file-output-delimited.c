/* Writes rows as CSV and its like. */
#include "engine/run/component.h"
#include "formats/delimited/writer.h"

typedef struct {
  char *file, *separator;
  int quoting, line_end;
  gboolean header;
} DelimitedParams;

typedef struct {
  MrOutput *output;
  MrDelimitedWriter *writer;
} DelimitedState;

static MrDelimitedWriter *
make_writer (MrStep *step, GError **error)
{
  const DelimitedParams *params = mr_step_params (step);
  /* A tab cannot be typed into an attribute: XML turns it into a space. */
  MrDelimitedStyle style = { .separator = strcmp (params->separator, "\\t") == 0 ? "\t" : params->separator,
                             .line_end = params->line_end ? "\r\n" : "\n",
                             .quoting = params->quoting,
                             .zone = mr_env_settings (mr_step_env (step))->zone };

  return mr_delimited_writer_new (mr_step_input (step), &style, error);
}

/* Only so that `check` finds what open would. */
static gboolean
delimited_bind (MrStep *step, GError **error)
{
  g_autoptr (MrDelimitedWriter) writer = make_writer (step, error);

  return writer != NULL;
}

static gboolean
delimited_open (MrStep *step, GError **error)
{
  const DelimitedParams *params = mr_step_params (step);
  DelimitedState *state = mr_step_state (step);

  state->writer = make_writer (step, error);
  state->output = state->writer ? mr_step_open_output (step, params->file, error) : NULL;
  return state->output
         && (!params->header || mr_delimited_writer_put_header (state->writer, state->output, error));
}

static void
delimited_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const DelimitedState *state = mr_step_state (step);

  mr_task_write (task, state->output, mr_delimited_writer_write (state->writer, batch, mr_task_arena (task)));
}

static void
delimited_close (MrStep *step)
{
  g_clear_pointer (&((DelimitedState *) mr_step_state (step))->writer, mr_delimited_writer_free);
}

const MrComponent mr_file_output_delimited = {
  .name = "file-output-delimited",
  .summary = "Write rows as CSV, or with another separator.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (DelimitedParams),
  .params = MR_PARAMS ({ .name = "file",
                         MR_PATH (DelimitedParams, file),
                         .required = TRUE,
                         .doc = "The file to write, or - for standard output." },
                       { .name = "separator",
                         MR_TEXT (DelimitedParams, separator),
                         .fallback = ",",
                         .doc = "Between values; \\t is a tab." },
                       { .name = "quote",
                         MR_CHOICE (DelimitedParams, quoting, MR_CHOICES ("needed", "always", "never")),
                         .fallback = "needed",
                         .doc = "Which values stand in quotes: those with a separator, quote or line break, "
                                "all but nulls, or none." },
                       { .name = "line-end",
                         MR_CHOICE (DelimitedParams, line_end, MR_CHOICES ("lf", "crlf")),
                         .fallback = "lf",
                         .doc = "What ends each line." },
                       { .name = "header",
                         MR_BOOLEAN (DelimitedParams, header),
                         .fallback = "true",
                         .doc = "Whether a line of the columns' names comes first." }),
  .state_size = sizeof (DelimitedState),
  .bind = delimited_bind,
  .open = delimited_open,
  .push = delimited_push,
  .close = delimited_close,
};
