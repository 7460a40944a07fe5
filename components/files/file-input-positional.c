/* Reads text files in which each value has a fixed width. */
#include "components/files/source-params.h"
#include "components/files/span-params.h"
#include "engine/expr/utf16.h"
#include "engine/run/split.h"
#include "engine/run/trace.h"

/* The cells of one batch, which bounds its memory however many columns there are. */
enum { MOST_CELLS = 1 << 17 };
enum { SKIP_BLANK, SKIP_LINES, KEEP_LINES };

typedef struct {
  MrTextOptions text;
  gint64 record_length;
  int empty_rows;
  gboolean reject_values;
  MrCutStyle cut;
  MrCellSyntax style;
  GPtrArray *columns; /* of MrSpanColumn */

  const MrSlicer *slicer;
  const MrCellReader **readers;
} PositionalParams;

typedef struct {
  MrTextSource *source;
} PositionalState;

static gboolean
check_options (const PositionalParams *params, GError **error)
{
  if (params->record_length != MR_UNSET && params->text.row_separator)
    return mr_fail (error, MR_ERROR_INVALID, "record-length and row-separator do not go together");
  return mr_text_options_check (&params->text, error)
         && mr_unit_check (params->cut.unit, params->text.encoding, error);
}

static gboolean
positional_bind (MrStep *step, GError **error)
{
  PositionalParams *params = mr_step_params (step);

  if (params->columns->len == 0)
    return mr_fail (error, MR_ERROR_INVALID, "there is no <column> to read");

  const MrSchema *schema =
      mr_cell_columns_bind (step, params->columns, &params->style, &params->readers, error);
  if (!schema)
    return FALSE;
  mr_step_set_schema (step, 0, schema);
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  params->slicer = mr_span_columns_bind (step, params->columns, params->cut, error);
  return params->slicer && check_options (params, error);
}

/* Spaces that fill the columns are a row of empty values. Even without line ends, a file may end in one. */
static gboolean
is_blank (void *data, MrText record)
{
  const PositionalParams *params = data;
  gboolean is_short = record.size < mr_slicer_width (params->slicer) && params->empty_rows == SKIP_BLANK;

  if (params->empty_rows == KEEP_LINES)
    return FALSE;
  for (const char *c = record.data; c < record.data + record.size; c++)
    if (*c != '\n' && *c != '\r' && !(is_short && (*c == ' ' || *c == '\t')))
      return FALSE;
  return TRUE;
}

/* The bytes of the first `length` characters, or 0 if the text may not have them whole. */
static gsize
measure_characters (MrText text, gsize length)
{
  gsize size = 0;

  if (mr_text_is_ascii ((MrText){ text.data, length }))
    return length;
  for (gsize n = 0; n < length; n++) {
    if (size >= text.size)
      return 0;

    guint8 lead = text.data[size];
    gsize end = size + (lead < 0xF8 ? g_utf8_skip[lead] : 1);
    if (end > text.size)
      return 0;
    /* A broken character takes no byte of the next. */
    do
      size++;
    while (size < end && (text.data[size] & 0xC0) == 0x80);
  }
  return size;
}

static void
cut_records (void *data, MrText text, MrTextCuts *cuts)
{
  const PositionalParams *params = data;
  gsize length = params->record_length;

  for (gsize at = 0; cuts->count < cuts->most && text.size - at >= length;) {
    gsize size = params->cut.unit == MR_UNIT_BYTES
                     ? length
                     : measure_characters ((MrText){ text.data + at, text.size - at }, length);

    if (size == 0)
      return;
    at += size;
    cuts->ends[cuts->count++] = at;
  }
}

static void
describe (void *data, GString *framing)
{
  const PositionalParams *params = data;

  g_string_append_printf (framing, " %" G_GINT64_FORMAT " %d %d", params->record_length, params->cut.unit,
                          params->empty_rows);
}

static gboolean
positional_open (MrStep *step, GError **error)
{
  PositionalParams *params = mr_step_params (step);
  PositionalState *state = mr_step_state (step);
  gboolean unended = params->record_length != MR_UNSET;
  MrTextCutter cutter = { .cut = unended ? cut_records : NULL,
                          .is_blank = is_blank,
                          .describe = describe,
                          .data = params,
                          .needs_utf8 = unended,
                          .unended = unended };
  MrTextOptions text = mr_source_options (step, &params->text);

  if (check_options (params, error))
    state->source = mr_text_source_open (&text, &cutter, mr_step_cancel (step), error);
  return state->source != NULL;
}

static gboolean
positional_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const PositionalParams *params = mr_step_params (step);
  const PositionalState *state = mr_step_state (step);

  return mr_source_frame (step, task, state->source, CLAMP (MOST_CELLS / params->columns->len, 1, most),
                          origin, error);
}

static void
positional_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const PositionalParams *params = mr_step_params (step);
  guint count = params->columns->len;
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  MrBatch lines = mr_source_lines (task, is_blank, mr_step_params (step));
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, count);
  gboolean *wanted = mr_arena_array (arena, gboolean, count);

  for (guint i = 0; i < count; i++)
    wanted[i] = mr_step_needed (step, 0)[i] || mr_cell_reader_can_fail (params->readers[i]);

  MrRows rows = mr_slicer_cut (params->slicer, lines.columns, lines.rows, wanted, columns, arena, faults);
  for (guint i = 0; i < count; i++) {
    if (wanted[i])
      columns[i] = mr_cell_reader_read (params->readers[i], &columns[i], rows, arena, faults);
    if (wanted[i] && params->reject_values)
      mr_cell_reader_null_others (&columns[i], rows, arena);
  }
  mr_task_emit (task, 0,
                (MrBatch){ .columns = columns,
                           .length = batch->length,
                           .rows = mr_faults_spare (faults, 0, rows, arena) });
}

static void
positional_close (MrStep *step)
{
  g_clear_pointer (&((PositionalState *) mr_step_state (step))->source, mr_text_source_close);
}

static void
positional_locate (MrStep *step, MrTask *task, guint32 record, MrRecordPlace *place)
{
  const PositionalParams *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  const MrText *cells = mr_slicer_locate (params->slicer, place->bytes, arena);

  for (guint i = 0; i < params->columns->len; i++)
    mr_place_add_field (place, ((const MrSpanColumn *) params->columns->pdata[i])->cell.declared.name,
                        cells[i].data - place->bytes.data, cells[i].size, arena);
  mr_source_restore (*mr_task_slot (task), place, arena);
}

static const MrParam positional_params[] = {
  { MR_INCLUDE (PositionalParams, text, mr_source_params) },
  { .name = "record-length",
    MR_INTEGER (PositionalParams, record_length, 1, 1 << 24),
    .doc = "The positions in each record, for a file without line ends." },
  { .name = "empty-rows",
    MR_CHOICE (PositionalParams, empty_rows, MR_CHOICES ("skip", "skip-lines", "keep-lines")),
    .fallback = "skip",
    .doc = "Which lines are no rows: empty ones and short ones of spaces, only empty ones, or none." },
  { MR_INCLUDE (PositionalParams, reject_values, mr_reject_values_params) },
  { MR_INCLUDE (PositionalParams, cut, mr_cut_style_params) },
  { MR_INCLUDE (PositionalParams, style, mr_cell_style_params) },
  { .name = "column",
    MR_ELEMENTS (PositionalParams, columns, MrSpanColumn, mr_span_column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A column, and where it stands in the line." },
  { .name = NULL },
};

const MrComponent mr_file_input_positional = {
  .name = "file-input-positional",
  .summary = "Read a text file with values of fixed widths.",
  .family = "files",
  .text_records = TRUE,
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each line that is not empty." }),
  .params_size = sizeof (PositionalParams),
  .params = positional_params,
  .state_size = sizeof (PositionalState),
  .bind = positional_bind,
  .open = positional_open,
  .frame = positional_frame,
  .push = positional_push,
  .close = positional_close,
  .why_whole = mr_splits_freely,
  .locate = positional_locate,
};
