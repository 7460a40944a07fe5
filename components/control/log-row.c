/* Prints rows on standard output, and passes them on. */
#include "engine/data/flatten.h"
#include "engine/run/component.h"
#include "formats/delimited/writer.h"
#include "formats/text/table.h"

enum { MODE_BASIC, MODE_TABLE, MODE_VERTICAL };
enum { PORT_OUT };

/* A table's widths are known only at its end, so all of it is held. */
enum { MOST_TABLE_MIB = 256 };

typedef struct {
  int mode;
  char *separator;
  gboolean print_name, header;

  const MrFlattener *flattener;
} LogRowParams;

typedef struct {
  MrOutput *console;
  MrDelimitedWriter *writer;
  MrTable *table;
} LogRowState;

static void
log_row_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const LogRowParams *params = mr_step_params (step);
  const LogRowState *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrBatch flat = { mr_flatten (params->flattener, batch, arena), batch->length, batch->rows, batch->lineage };

  if (params->mode == MODE_BASIC) {
    mr_task_write (task, state->console, mr_delimited_writer_write (state->writer, &flat, arena));
  } else if (params->mode == MODE_VERTICAL) {
    mr_task_write (task, state->console, mr_table_draw_boxes (state->table, flat.columns, flat.rows, arena));
  } else {
    guint32 taken = mr_table_add (state->table, flat.columns, flat.rows, (gsize) MOST_TABLE_MIB << 20, arena);

    if (taken < flat.rows.count)
      mr_task_fail (
          task, mr_rows_at (flat.rows, taken), 0,
          mr_arena_printf (arena, "a table holds at most %d MiB; use mode=\"basic\"", MOST_TABLE_MIB));
  }
  mr_task_emit (task, PORT_OUT, *batch);
}

static gboolean
log_row_bind (MrStep *step, GError **error)
{
  LogRowParams *params = mr_step_params (step);

  params->flattener =
      mr_step_own (step, mr_flattener_new (mr_step_input (step), error), (GDestroyNotify) mr_flattener_free);
  mr_step_add_stage (step, params->mode == MODE_BASIC ? MR_STAGE_PARALLEL : MR_STAGE_ORDERED, log_row_push);
  return params->flattener != NULL;
}

static gboolean
print (MrText text, gpointer console, GError **error)
{
  return mr_output_write (console, text.data, text.size, error);
}

static gboolean
log_row_open (MrStep *step, GError **error)
{
  const LogRowParams *params = mr_step_params (step);
  LogRowState *state = mr_step_state (step);
  const MrSchema *schema = mr_flattener_schema (params->flattener);
  GTimeZone *zone = mr_env_settings (mr_step_env (step))->zone;

  state->console = mr_step_open_output (step, "-", error);
  if (params->mode != MODE_BASIC) {
    state->table = mr_table_new (mr_step_id (step), schema, zone);
    return TRUE;
  }

  g_autofree char *name = params->print_name ? g_strdup_printf ("[%s] ", mr_step_id (step)) : NULL;
  state->writer = mr_delimited_writer_new (
      schema, &(MrDelimitedStyle){ params->separator, "\n", MR_QUOTE_NEVER, name, .zone = zone }, error);
  return state->writer
         && (!params->header || print (mr_delimited_writer_header (state->writer), state->console, error));
}

static gboolean
log_row_finish (MrStep *step, GError **error)
{
  const LogRowParams *params = mr_step_params (step);
  const LogRowState *state = mr_step_state (step);

  return params->mode != MODE_TABLE || mr_table_draw (state->table, print, state->console, error);
}

static void
log_row_close (MrStep *step)
{
  LogRowState *state = mr_step_state (step);

  g_clear_pointer (&state->writer, mr_delimited_writer_free);
  g_clear_pointer (&state->table, mr_table_free);
}

const MrComponent mr_log_row = {
  .name = "log-row",
  .summary = "Print rows on standard output.",
  .family = "control",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ([PORT_OUT] = { .name = "out", .doc = "The input rows." }),
  .params_size = sizeof (LogRowParams),
  .params = MR_PARAMS ({ .name = "mode",
                         MR_CHOICE (LogRowParams, mode, MR_CHOICES ("basic", "table", "vertical")),
                         .fallback = "basic",
                         .early = TRUE,
                         .doc = "A line for each row, one table at the end, or a box for each row." },
                       { .name = "separator",
                         MR_TEXT (LogRowParams, separator),
                         .fallback = "|",
                         .doc = "Between the values of a line." },
                       { .name = "print-name",
                         MR_BOOLEAN (LogRowParams, print_name),
                         .fallback = "false",
                         .doc = "Whether each line starts with [ID]." },
                       { .name = "header",
                         MR_BOOLEAN (LogRowParams, header),
                         .fallback = "false",
                         .doc = "Whether a line of the columns' names comes first." }),
  .state_size = sizeof (LogRowState),
  .bind = log_row_bind,
  .open = log_row_open,
  .finish = log_row_finish,
  .close = log_row_close,
};
