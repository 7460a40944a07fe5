/* Writes rows as lines in which each value has a fixed width. */
#include "components/files/sink.h"
#include "components/files/span-params.h"
#include "engine/data/flatten.h"
#include "engine/run/split.h"
#include "formats/positional/writer.h"
#include "formats/text/line-writer.h"

enum { BATCH_BYTES = 1 << 20 };

typedef struct {
  MrSpanColumn span;
  int keep;
} Column;

typedef struct {
  MrSinkParams sink;
  MrUnit unit;
  gboolean header;
  GPtrArray *columns; /* of Column */

  const MrFlattener *flattener;
  MrPlace *places;
  int *sources; /* each place's column of the flattened rows */
} PositionalParams;

typedef struct {
  MrSink *sink;
  MrPositionalWriter *writer;
} PositionalState;

static gboolean
find_source (const MrSchema *flat, const MrDeclared *declared, int *source, GError **error)
{
  *source = mr_schema_find (flat, declared->name);
  if (*source < 0) {
    g_autofree char *hint = mr_schema_suggest (flat, declared->name);
    return mr_fail (error, MR_ERROR_INVALID, "the input has no column \"%s\".%s", declared->name, hint);
  }

  MrType type = flat->fields[*source]->type;
  return declared->type == MR_UNSET || declared->type == (int) type
         || mr_fail (error, MR_ERROR_INVALID, "%s is of type %s, not %s; change it with <convert> first",
                     declared->name, mr_type_name (type), mr_type_name (declared->type));
}

static gboolean
check_place (const PositionalParams *params, const MrPlace *place, guint32 free_from, GError **error)
{
  const MrSpan *span = &place->span;
  gboolean rest = span->width == MR_REST_OF_LINE;

  if (span->start < free_from)
    return mr_fail (error, MR_ERROR_INVALID, "%s starts before the column before it has ended", span->name);
  if (span->start + (rest ? 0 : span->width) > MR_WIDEST_LINE)
    return mr_fail (error, MR_ERROR_INVALID, "%s ends past the limit of %d positions", span->name,
                    MR_WIDEST_LINE);
  if (rest && params->sink.line_end == MR_LINE_END_NONE)
    return mr_fail (error, MR_ERROR_INVALID, "%s needs a width, since records have no line end", span->name);
  if (g_unichar_iscntrl (span->padding) || (span->padding > 127 && params->unit == MR_UNIT_BYTES))
    return mr_fail (error, MR_ERROR_INVALID, "padding: it must be a character that takes one position");
  if (span->padding == '0' && place->field->type != MR_TYPE_STRING && span->alignment != MR_ALIGN_RIGHT)
    return mr_fail (error, MR_ERROR_INVALID, "zeros after %s would change it; set align=\"right\"",
                    span->name);
  return TRUE;
}

static gboolean
bind_place (MrStep *step, guint i, GError **error)
{
  const PositionalParams *params = mr_step_params (step);
  const MrSchema *flat = mr_flattener_schema (params->flattener);
  MrSpanColumn column = *(const MrSpanColumn *) params->columns->pdata[i];
  MrPlace *place = &params->places[i];
  guint32 free_from = i ? place[-1].span.start + place[-1].span.width : 0;

  if (!find_source (flat, &column.cell.declared, &params->sources[i], error))
    return FALSE;

  MrField *field = mr_declared_field (&column.cell.declared, flat->fields[params->sources[i]], error);
  if (!field)
    return FALSE;
  *place = (MrPlace){ .span.start = free_from,
                      .field = mr_step_own (step, field, (GDestroyNotify) mr_field_unref),
                      .null_text = column.cell.style.null_text,
                      .decimal_separator = column.cell.style.decimal_separator,
                      .keep = ((const Column *) params->columns->pdata[i])->keep };
  column.cell.declared.type = field->type;
  if (!mr_span_column_place (&column, i + 1 == params->columns->len, &place->span, error))
    return FALSE;
  place->span.padding = *column.padding ? g_utf8_get_char (column.padding) : ' ';
  return check_place (params, place, free_from, error);
}

static gboolean
positional_bind (MrStep *step, GError **error)
{
  PositionalParams *params = mr_step_params (step);
  MrFlattener *flattener = mr_flattener_new (mr_step_input (step), error);
  guint count = params->columns->len;

  if (!flattener)
    return FALSE;
  params->flattener = mr_step_own (step, flattener, (GDestroyNotify) mr_flattener_free);
  if (count == 0)
    return mr_fail (error, MR_ERROR_INVALID, "there is no <column> to write");
  params->places = mr_step_own (step, g_new0 (MrPlace, count), g_free);
  params->sources = mr_step_own (step, g_new (int, count), g_free);
  for (guint i = 0; i < count; i++)
    if (!bind_place (step, i, error))
      return mr_step_blame (step, ((const MrSpanColumn *) params->columns->pdata[i])->cell.node);

  const MrSpan *last = &params->places[count - 1].span;
  mr_step_limit_batches (step,
                         BATCH_BYTES / (last->start + (last->width == MR_REST_OF_LINE ? 1 : last->width)));
  return mr_sink_check (step, &params->sink, error)
         && mr_unit_check (params->unit, params->sink.encoding, error);
}

/* The names stand where the values do, and are cut where they must be. */
static MrText
make_header (const PositionalParams *params, const char *line_end, MrArena *arena)
{
  guint count = params->columns->len;
  g_autoptr (MrField) text = mr_field_new ("name", MR_TYPE_STRING);
  MrPlace *places = mr_arena_array (arena, MrPlace, count);
  MrColumn *names = mr_arena_array (arena, MrColumn, count);

  for (guint i = 0; i < count; i++) {
    const MrPlace *place = &params->places[i];

    places[i] =
        (MrPlace){ .span = place->span, .field = text, .keep = place->keep ? place->keep : MR_KEEP_START };
    names[i] = mr_column_new (MR_TYPE_STRING, 1, arena);
    names[i].texts[0] = mr_text_copy (mr_text_of (place->span.name), arena);
  }

  MrPositionalWriter *writer = mr_positional_writer_new (places, count, params->unit, line_end, NULL);
  MrLines lines = mr_positional_writer_write (writer, names, mr_rows_all (1), arena, &(MrFaults){ 0 });
  mr_positional_writer_free (writer);
  return mr_lines_get (&lines, 0, lines.rows.count);
}

static gboolean
positional_open (MrStep *step, GError **error)
{
  const PositionalParams *params = mr_step_params (step);
  PositionalState *state = mr_step_state (step);

  if (!mr_unit_check (params->unit, params->sink.encoding, error)
      || !(state->sink = mr_sink_new (step, &params->sink, error)))
    return FALSE;
  state->writer =
      mr_positional_writer_new (params->places, params->columns->len, params->unit,
                                mr_sink_line_end (state->sink), mr_env_settings (mr_step_env (step))->zone);

  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText header =
      params->header ? make_header (params, mr_sink_line_end (state->sink), arena) : mr_text_empty;
  mr_sink_join_parts (state->sink);
  return mr_sink_begin (state->sink, header, NULL, NULL, error);
}

static MrLines
make_lines (void *step, const MrBatch *batch, MrArena *arena, MrFaults *faults)
{
  const PositionalParams *params = mr_step_params (step);
  const PositionalState *state = mr_step_state (step);
  const MrColumn *flat = mr_flatten (params->flattener, batch, arena);
  MrColumn *columns = mr_arena_array (arena, MrColumn, params->columns->len);
  MrRows rows = batch->rows;

  for (guint i = 0; i < params->columns->len; i++) {
    columns[i] = flat[params->sources[i]];
    rows = mr_column_fit (&columns[i], rows, params->places[i].field, arena, faults);
  }
  return mr_positional_writer_write (state->writer, columns, rows, arena, faults);
}

static void
positional_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_sink_write (((PositionalState *) mr_step_state (step))->sink, task, batch, make_lines, step);
}

static gboolean
positional_finish (MrStep *step, GError **error)
{
  return mr_sink_finish (((PositionalState *) mr_step_state (step))->sink, "", error);
}

static void
positional_close (MrStep *step)
{
  PositionalState *state = mr_step_state (step);

  g_clear_pointer (&state->sink, mr_sink_free);
  g_clear_pointer (&state->writer, mr_positional_writer_free);
}

static const MrParam column_params[] = {
  { MR_INCLUDE (Column, span, mr_span_column_params) },
  { .name = "too-wide",
    MR_CHOICE (Column, keep, MR_CHOICES ("reject", "keep-all", "keep-start", "keep-middle", "keep-end")),
    .fallback = "reject",
    .doc = "Whether a value that does not fit is a bad row, moves the rest of its line, or is cut." },
  { .name = NULL },
};

static const char *
positional_why_whole (const MrStep *step)
{
  return mr_sink_why_whole (&((const PositionalParams *) mr_step_params (step))->sink);
}

static const MrParam positional_params[] = {
  { MR_INCLUDE (PositionalParams, sink, mr_sink_params) },
  { .name = "unit",
    MR_CHOICE (PositionalParams, unit, MR_CHOICES ("characters", "bytes")),
    .fallback = "characters",
    .early = TRUE,
    .doc = "What positions and widths count." },
  { .name = "line-end",
    MR_CHOICE (PositionalParams, sink.line_end, MR_CHOICES ("lf", "crlf", "none")),
    .early = TRUE,
    .doc = "What ends each line: by default LF, or what the file that is appended to has." },
  { .name = "row-separator",
    MR_TEXT (PositionalParams, sink.row_separator),
    .doc = "What ends each row, in place of a line end." },
  { .name = "header",
    MR_BOOLEAN (PositionalParams, header),
    .fallback = "false",
    .doc = "Whether a line of the columns' names comes first." },
  { MR_INCLUDE (PositionalParams, sink, mr_sink_encoding_params) },
  { .name = "column",
    MR_ELEMENTS (PositionalParams, columns, Column, column_params),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .early = TRUE,
    .doc = "A column of the input, and where it stands in the line." },
  { .name = NULL },
};

const MrComponent mr_file_output_positional = {
  .name = "file-output-positional",
  .summary = "Write rows as lines with values of fixed widths.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (PositionalParams),
  .params = positional_params,
  .state_size = sizeof (PositionalState),
  .bind = positional_bind,
  .open = positional_open,
  .push = positional_push,
  .finish = positional_finish,
  .close = positional_close,
  .why_whole = positional_why_whole,
};
