/* Prints rows on standard output, and passes them on. */
#include "engine/data/flatten.h"
#include "engine/run/component.h"
#include "engine/run/split.h"
#include "formats/delimited/writer.h"
#include "formats/text/table.h"

enum { MODE_BASIC, MODE_TABLE, MODE_VERTICAL };
enum { PORT_OUT };

/* A table's widths are known only at its end, so all of it is held. */
enum { MOST_TABLE_MIB = 256 };
enum { MOST_WIDTH = 10000 };

typedef struct {
  int mode;
  char *title, *separator, *header_separator, *widths_text;
  gboolean print_name, print_columns, header, exponents, fits_nulls;

  const MrFlattener *flattener;
  gint64 *widths;  /* of each flat column */
  MrSchema *shown; /* the flat columns, with text for those that are dressed up */
} LogRowParams;

typedef struct {
  MrOutput *console;
  MrDelimitedWriter *writer;
  MrTable *table;
} LogRowState;

static gboolean
loses_exponent (const LogRowParams *params, MrType type)
{
  return !params->exponents && (type == MR_TYPE_FLOAT || type == MR_TYPE_DOUBLE);
}

static gboolean
is_dressed (const LogRowParams *params, guint column)
{
  return loses_exponent (params, mr_flattener_schema (params->flattener)->fields[column]->type)
         || (params->mode == MODE_BASIC && (params->print_columns || params->widths[column]));
}

/* A null has its name before it, but is not padded. */
static MrColumn
dress (const MrStep *step, guint i, const MrColumn *column, MrRows rows, MrArena *arena)
{
  const LogRowParams *params = mr_step_params (step);
  const MrField *field = mr_flattener_schema (params->flattener)->fields[i];
  gboolean is_basic = params->mode == MODE_BASIC;
  const char *label = is_basic && params->print_columns ? mr_arena_printf (arena, "%s: ", field->name) : "";
  MrSpelling spelling = mr_spelling_of (field, mr_env_settings (mr_step_env (step))->zone);
  MrColumn texts = mr_column_new (MR_TYPE_STRING, column->length, arena);

  texts.nulls = is_basic ? NULL : column->nulls;
  MR_EACH_ROW (row, rows) {
    MrValue value = mr_column_get (column, row);
    MrText text = value.null                             ? mr_text_empty
                  : loses_exponent (params, field->type) ? mr_cell_without_exponent (value, arena)
                                                         : mr_value_format (&value, &spelling, arena);
    gsize padding =
        is_basic && !value.null ? MAX (ABS (params->widths[i]) - (gint64) mr_text_length (text), 0) : 0;
    gsize size = strlen (label) + padding + text.size;
    char *cell = mr_arena_bytes (arena, size), *rest = mempcpy (cell, label, strlen (label));

    memset (rest, ' ', padding + text.size);
    memcpy (rest + (params->widths[i] > 0 ? padding : 0), text.data, text.size);
    texts.texts[row] = (MrText){ cell, size };
  }
  mr_spelling_clear (&spelling);
  return texts;
}

static void
log_row_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const LogRowParams *params = mr_step_params (step);
  const LogRowState *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrBatch flat = { mr_flatten (params->flattener, batch, arena), batch->length, batch->rows, batch->lineage };
  MrColumn *columns = mr_batch_own_columns (&flat, params->shown->count, arena);

  for (guint i = 0; i < params->shown->count; i++)
    if (is_dressed (params, i))
      columns[i] = dress (step, i, &columns[i], flat.rows, arena);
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
read_widths (LogRowParams *params, guint count, GError **error)
{
  g_auto (GStrv) widths = g_strsplit (params->widths_text ? params->widths_text : "", ",", -1);

  for (guint i = 0; widths[i]; i++)
    if (i == count
        || !g_ascii_string_to_signed (g_strstrip (widths[i]), 10, -MOST_WIDTH, MOST_WIDTH, &params->widths[i],
                                      NULL))
      return mr_fail (error, MR_ERROR_INVALID, "widths: \"%s\" is not at most %u numbers within %d of 0",
                      params->widths_text, count, MOST_WIDTH);
  return TRUE;
}

static gboolean
log_row_bind (MrStep *step, GError **error)
{
  LogRowParams *params = mr_step_params (step);

  params->flattener =
      mr_step_own (step, mr_flattener_new (mr_step_input (step), error), (GDestroyNotify) mr_flattener_free);
  if (!params->flattener)
    return FALSE;

  const MrSchema *flat = mr_flattener_schema (params->flattener);
  params->widths = mr_step_own (step, g_new0 (gint64, flat->count + 1), g_free);
  params->shown = mr_step_own (step, mr_schema_new (), (GDestroyNotify) mr_schema_unref);
  if (!read_widths (params, flat->count, error))
    return FALSE;
  for (guint i = 0; i < flat->count; i++)
    mr_schema_add (params->shown, is_dressed (params, i)
                                      ? mr_field_new (flat->fields[i]->name, MR_TYPE_STRING)
                                      : mr_field_ref (flat->fields[i]));
  mr_step_add_stage (step, params->mode == MODE_BASIC ? MR_STAGE_PARALLEL : MR_STAGE_ORDERED, log_row_push);
  return TRUE;
}

static gboolean
print (MrText text, gpointer console, GError **error)
{
  return mr_output_write (console, text.data, text.size, error);
}

static gboolean
print_header (const LogRowParams *params, MrOutput *console, GError **error)
{
  const char *separator = params->header_separator ? params->header_separator : params->separator;
  g_autoptr (GString) line = g_string_new (NULL);

  for (guint i = 0; i < params->shown->count; i++)
    g_string_append_printf (line, "%s%s", i ? separator : "", params->shown->fields[i]->name);
  g_string_append_c (line, '\n');
  return print ((MrText){ line->str, line->len }, console, error);
}

static gboolean
log_row_open (MrStep *step, GError **error)
{
  const LogRowParams *params = mr_step_params (step);
  LogRowState *state = mr_step_state (step);
  const char *title = params->title ? params->title : mr_step_id (step);
  GTimeZone *zone = mr_env_settings (mr_step_env (step))->zone;

  state->console = mr_step_open_output (step, "-", error);
  if (params->mode != MODE_BASIC) {
    state->table = mr_table_new (title, params->shown, zone, params->fits_nulls);
    return TRUE;
  }

  g_autofree char *name = params->print_name ? g_strdup_printf ("[%s] ", title) : NULL;
  state->writer = mr_delimited_writer_new (
      params->shown, &(MrDelimitedStyle){ params->separator, "\n", MR_QUOTE_NEVER, name, .zone = zone },
      error);
  return state->writer
         && (!params->header || !mr_step_writes_header (step)
             || print_header (params, state->console, error));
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

static const char *
log_row_why_whole (const MrStep *step)
{
  return ((const LogRowParams *) mr_step_params (step))->mode == MODE_BASIC
             ? NULL
             : "it lays out or numbers all the rows together";
}

static const MrParam log_row_params[] = {
  { .name = "mode",
    MR_CHOICE (LogRowParams, mode, MR_CHOICES ("basic", "table", "vertical")),
    .fallback = "basic",
    .early = TRUE,
    .main = TRUE,
    .doc = "A line for each row, one table at the end, or a box for each row." },
  { .name = "title",
    MR_TEXT (LogRowParams, title),
    .main = TRUE,
    .doc = "Of a table or a box; by default the step's id." },
  { .name = "separator",
    MR_TEXT (LogRowParams, separator),
    .fallback = "|",
    .doc = "Between the values of a line." },
  { .name = "print-name",
    MR_BOOLEAN (LogRowParams, print_name),
    .fallback = "false",
    .doc = "Whether each line starts with [TITLE]." },
  { .name = "print-columns",
    MR_BOOLEAN (LogRowParams, print_columns),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether each value of a line follows its column's name." },
  { .name = "widths",
    MR_TEXT (LogRowParams, widths_text),
    .early = TRUE,
    .doc = "A number for each column, separated by commas. Spaces before a value of a line make it so wide, "
           "or after it if the number is negative." },
  { .name = "header",
    MR_BOOLEAN (LogRowParams, header),
    .fallback = "false",
    .doc = "Whether a line of the columns' names comes first." },
  { .name = "header-separator",
    MR_TEXT (LogRowParams, header_separator),
    .doc = "Between those names, if not the separator." },
  { .name = "exponents",
    MR_BOOLEAN (LogRowParams, exponents),
    .fallback = "true",
    .early = TRUE,
    .doc = "Whether large and small floats have one, as in 1.0E7." },
  { .name = "fit-nulls",
    MR_BOOLEAN (LogRowParams, fits_nulls),
    .fallback = "true",
    .doc = "Whether a table's columns are made wide enough for the word null." },
  { .name = NULL },
};

const MrComponent mr_log_row = {
  .name = "log-row",
  .summary = "Print rows on standard output.",
  .family = "control",
  .outside_effects = TRUE,
  .is_contained = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_PORTS ([PORT_OUT] = { .name = "out", .doc = "The input rows." }),
  .params_size = sizeof (LogRowParams),
  .params = log_row_params,
  .state_size = sizeof (LogRowState),
  .bind = log_row_bind,
  .open = log_row_open,
  .finish = log_row_finish,
  .close = log_row_close,
  .why_whole = log_row_why_whole,
};
