/* Reads CSV and its like: records are cut in order, and all else is done in parallel. */
#include "components/files/cell-params.h"
#include "components/files/sample-table.h"
#include "components/files/source-params.h"
#include "engine/run/split.h"
#include "engine/run/trace.h"
#include "formats/delimited/reader.h"

/* The cells of one batch, which bounds its memory however wide the rows are. */
enum { MOST_CELLS = 1 << 17 };

typedef struct {
  MrTextOptions text;
  MrDelimitedOptions delimited;
  MrCellSyntax style;
  GPtrArray *columns; /* of MrHeadedColumn */

  const MrSchema *schema, *headings;
  const MrCellReader **readers;
  MrDelimitedReader **opened; /* holds the reader from which bind learned the columns, until open takes it */
} Params;

typedef struct {
  MrDelimitedReader *reader;
} State;

static gboolean
declare_columns (MrStep *step, Params *params, GError **error)
{
  params->schema = mr_cell_columns_bind (step, params->columns, &params->style, &params->readers, error);
  return params->schema != NULL;
}

static void
close_unused (gpointer holder)
{
  g_clear_pointer ((MrDelimitedReader **) holder, mr_delimited_reader_close);
  g_free (holder);
}

static gboolean
learn_columns (MrStep *step, Params *params, GError **error)
{
  params->opened = mr_step_own (step, g_new (MrDelimitedReader *, 1), close_unused);
  *params->opened =
      mr_delimited_reader_open (&params->delimited, &params->text, NULL, FALSE, mr_step_cancel (step), error);
  if (!*params->opened)
    return FALSE;
  params->schema = mr_step_own (step, mr_schema_ref (mr_delimited_reader_schema (*params->opened)),
                                (GDestroyNotify) mr_schema_unref);
  params->readers = mr_cell_readers_for (step, params->schema, &params->style, error);
  return params->readers != NULL;
}

static gboolean
delimited_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  params->text.fence = mr_step_fence (step);
  params->delimited.keeps_spaces = params->style.trim == MR_STRIP_NONE;
  if (!mr_delimited_options_check (&params->delimited, &params->text, error))
    return FALSE;
  if (params->columns->len == 0 && !mr_source_may_peek (step, params->text.file)) {
    mr_step_defer (step);
    return TRUE;
  }
  if (!(params->columns->len ? declare_columns : learn_columns) (step, params, error))
    return FALSE;
  params->headings = mr_headed_columns_schema (step, params->columns, params->schema);
  mr_step_set_schema (step, 0, params->schema);
  if (params->delimited.reads_bad_rows)
    mr_step_show_values_in_rejects (step);
  return TRUE;
}

static gboolean
delimited_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrTextOptions text = mr_source_options (step, &params->text);

  if (text.share && params->opened)
    g_clear_pointer (params->opened, mr_delimited_reader_close);
  state->reader = params->opened && *params->opened
                      ? g_steal_pointer (params->opened)
                      : mr_delimited_reader_open (&params->delimited, &text, params->headings,
                                                  params->columns->len == 0, mr_step_cancel (step), error);
  return state->reader != NULL;
}

static gboolean
delimited_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);

  if (!mr_source_frame (step, task, mr_delimited_reader_source (state->reader),
                        CLAMP (MOST_CELLS / params->schema->count, 1, most), origin, error))
    return FALSE;
  *mr_task_slot (task) = mr_delimited_reader_hold (state->reader, *mr_task_slot (task), mr_task_arena (task));
  return TRUE;
}

static void
delimited_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  MrDelimitedBatch *read = *mr_task_slot (task);

  mr_delimited_read (read, params->readers, mr_step_needed (step, 0), mr_task_arena (task),
                     mr_task_faults (task));
  if (read->unclosed.reason)
    mr_task_fail (task, read->unclosed.row, 0, read->unclosed.reason);
  mr_task_filter (task, read->blank);
  mr_task_emit (task, 0, (MrBatch){ .columns = read->columns, .length = batch->length, .rows = read->rows });
}

static gboolean
delimited_finish (MrStep *step, GError **error)
{
  MrDelimitedFindings found = mr_delimited_reader_findings (((const State *) mr_step_state (step))->reader);
  guint64 lines = found.title_lines;

  if (lines)
    mr_step_note (step, "passed over %" G_GUINT64_FORMAT " %s above the header", lines,
                  lines == 1 ? "line" : "lines");
  if (found.empty_files)
    mr_step_note (step, "%u %s empty, without even a header", found.empty_files,
                  found.empty_files == 1 ? "file was" : "files were");
  if (found.spaced_files)
    mr_step_note (step,
                  "dropped the spaces after separators, which the header has too; trim=\"none\" keeps them");
  return TRUE;
}

static void
delimited_close (MrStep *step)
{
  g_clear_pointer (&((State *) mr_step_state (step))->reader, mr_delimited_reader_close);
}

static void
delimited_locate (MrStep *step, MrTask *task, guint32 record, MrRecordPlace *place)
{
  const MrSchema *schema = ((const Params *) mr_step_params (step))->schema;
  const MrDelimitedBatch *read = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrText *cells = mr_arena_array (arena, MrText, read->header.width);
  gsize count = mr_delimited_locate (&read->header.dialect, place->bytes, cells, read->header.width);

  for (guint i = 0; i < read->header.count; i++) {
    guint cell = read->header.places[i];

    if (cell < count)
      mr_place_add_field (place, schema->fields[i]->name, cells[cell].data - place->bytes.data,
                          cells[cell].size, arena);
  }
  mr_source_restore (read->chunk, place, arena);
}

static gboolean
fill_sample (MrStep *step, MrDelimitedReader *reader, MrSampleTable *table, GError **error)
{
  const Params *params = mr_step_params (step);
  const MrCellReader **readers =
      mr_cell_readers_for (step, mr_delimited_reader_schema (reader), &params->style, error);
  MrArena *arena = mr_sample_table_arena (table);

  while (readers && mr_sample_table_room (table)) {
    MrFaults faults = { 0 };
    MrTextChunk *chunk = mr_text_source_next (mr_delimited_reader_source (reader),
                                              mr_sample_table_room (table), arena, &(MrOrigin){ 0 }, error);

    if (!chunk || !chunk->count)
      return chunk != NULL;

    MrDelimitedBatch *batch = mr_delimited_reader_hold (reader, chunk, arena);
    mr_delimited_read (batch, readers, mr_sample_table_needed (table), arena, &faults);
    mr_sample_table_add (table, batch->columns, chunk->count, batch->rows, &faults);
  }
  return readers != NULL;
}

static gboolean
delimited_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  Params *params = mr_step_params (step);

  if (!mr_delimited_options_check (&params->delimited, &params->text, error)
      || !learn_columns (step, params, error))
    return FALSE;

  MrText separator = mr_delimited_reader_separator (*params->opened);
  g_autoptr (MrSampleTable) table =
      mr_sample_table_new (params->schema, &params->style, mr_text_equal (separator, mr_text_of (";")));
  if (!fill_sample (step, *params->opened, table, error))
    return FALSE;
  if (params->delimited.header && !mr_step_written (step, "header") && mr_sample_table_lacks_header (table)) {
    params->delimited.header = FALSE;
    mr_node_set (proposal->settings, "header", "false");
    return delimited_propose (step, proposal, error);
  }

  g_autofree char *spelled = g_strndup (separator.data, separator.size);
  if (!params->delimited.separator && strcmp (spelled, ",") != 0)
    mr_node_set (proposal->settings, "separator", *spelled == '\t' ? "\\t" : spelled);
  mr_sample_table_propose (table, proposal);
  return TRUE;
}

const MrComponent mr_file_input_delimited = {
  .name = "file-input-delimited",
  .summary = "Read CSV, or text with another separator.",
  .family = "files",
  .text_records = TRUE,
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each record. Empty rows count as filtered." }),
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { MR_INCLUDE (Params, text, mr_source_params) },
      { .name = "separator",
        MR_TEXT (Params, delimited.separator),
        .main = TRUE,
        .doc = "Between cells; \\t is a tab. By default it is the comma, semicolon, tab or bar that the "
               "header has." },
      { .name = "quote",
        MR_TEXT (Params, delimited.quote),
        .fallback = "\"",
        .doc = "What may stand around a cell, and is doubled inside it. Empty for nothing." },
      { .name = "escape",
        MR_TEXT (Params, delimited.escape),
        .doc = "What makes data of a quote, separator or line end after it, such as a backslash." },
      { .name = "header",
        MR_BOOLEAN (Params, delimited.header),
        .fallback = "true",
        .main = TRUE,
        .doc = "Whether a line of names comes first. Without one, columns are taken in their order." },
      { .name = "short-rows",
        MR_CHOICE (Params, delimited.short_rows, MR_CHOICES ("reject", "null", "empty")),
        .fallback = "reject",
        .doc = "Whether a row with too few cells is bad, or is filled with nulls or empty cells." },
      { .name = "long-rows",
        MR_CHOICE (Params, delimited.long_rows, MR_CHOICES ("reject", "cut")),
        .fallback = "reject",
        .doc = "Whether a row with too many cells is bad, or loses the last ones." },
      { .name = "empty-rows",
        MR_CHOICE (Params, delimited.empty_rows, MR_CHOICES ("skip", "keep", "skip-lines", "keep-lines")),
        .fallback = "skip",
        .doc = "Whether a line of nothing but separators is a row. With the last two it is, and they say "
               "whether an empty line is one, however many columns there are." },
      { MR_INCLUDE (Params, delimited.reads_bad_rows, mr_reject_values_params) },
      { MR_INCLUDE (Params, style, mr_cell_style_params) },
      { .name = "column",
        MR_ELEMENTS (Params, columns, MrHeadedColumn, mr_headed_column_params),
        .early = TRUE,
        .main = TRUE,
        .doc = "A column to read, found by its name in the header. With none, all are read as text." }),
  .state_size = sizeof (State),
  .bind = delimited_bind,
  .open = delimited_open,
  .frame = delimited_frame,
  .push = delimited_push,
  .finish = delimited_finish,
  .close = delimited_close,
  .why_whole = mr_splits_freely,
  .propose = delimited_propose,
  .locate = delimited_locate,
};
