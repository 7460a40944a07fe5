/* Reads JSON: rows are cut in order, and decoded in parallel. The picker finds each column's text, which is
 * then read as a cell of a flat file is. Where each column is just a key of the row, the reader first tries
 * to parse a batch straight into typed columns, and leaves it to the picker at anything odd. Only the reader
 * knows the nested columns of another step. */
#include "components/files/source-params.h"
#include "components/json/proposal.h"
#include "components/json/unfound.h"
#include "engine/io/memory.h"
#include "engine/run/split.h"
#include "formats/json/framer.h"
#include "formats/json/reader.h"

typedef struct {
  MrJsonOptions options;
  int if_missing;
  gboolean reject_values;
  MrJsonQueries queries;
  MrCellSyntax style;
  const MrSchema *schema_of;
  GPtrArray *columns; /* of MrJsonColumn */

  const MrSchema *declared;   /* NULL if the columns are those that the next step wants */
  const MrJsonReader *reader; /* or NULL */
  const MrCellReader **readers;
} Params;

typedef struct {
  MrJsonOptions options;
  char *finding;
  MrJsonFramer *framer;
  MrUnfound *unfound;
} State;

static gboolean
is_plain_style (const MrCellSyntax *style)
{
  return style->trim <= 0 && style->empty <= 0 && style->parsing <= 0 && !style->decimal_separator
         && !style->thousands_separator && !style->null_text && !style->fallback;
}

static gboolean
are_plain_keys (const Params *params)
{
  const MrJsonQueries *queries = &params->queries;

  for (guint i = 0; i < params->columns->len; i++) {
    const MrJsonColumn *column = params->columns->pdata[i];
    const MrJsonPick *pick = &queries->picks[i];
    const MrJsonPath *path = pick->query.path;
    const MrText *key =
        path->n_steps == 1 && path->is_single && !path->measures ? mr_json_step_name (path->steps) : NULL;

    if (!key || !mr_text_equal (*key, mr_text_of (pick->field->name)) || pick->outer != MR_UNSET
        || column->many == MR_JSON_MANY_ARRAY || !is_plain_style (&column->cell.style))
      return FALSE;
  }
  return is_plain_style (&params->style) && !queries->style.any_value && !queries->style.as_doubles
         && queries->style.nested == MR_NESTED_AS_JSON && !params->reject_values;
}

static const MrSchema *
find_schema (MrStep *step, Params *params, GError **error)
{
  if (params->columns->len && params->schema_of) {
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "give either schema-of or <column>s, but not both");
    return NULL;
  }
  params->style.tells_null = TRUE;
  params->declared = params->columns->len ? mr_cell_columns_bind (step, params->columns, &params->style,
                                                                  &params->readers, error)
                                          : params->schema_of;
  if (params->declared || *error)
    return params->declared;

  const MrSchema *wanted = mr_step_wanted_schema (step, error);
  if (!wanted && !*error)
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID,
                 "no columns: add a <column name=\"...\"/> for each key to read, or schema-of");
  return wanted;
}

/* Dates are read faster a column at a time, from their text. */
static MrSchema *
with_dates_as_text (const MrSchema *schema)
{
  MrSchema *texts = mr_schema_new ();

  for (guint i = 0; i < schema->count; i++) {
    const MrField *field = schema->fields[i];
    gboolean is_date = field->type == MR_TYPE_DATE || field->type == MR_TYPE_TIMESTAMP;

    mr_schema_add (texts, is_date ? mr_field_new (field->name, MR_TYPE_STRING) : mr_field_ref (field));
  }
  return texts;
}

static gboolean
json_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  const MrSchema *schema = find_schema (step, params, error);

  if (!schema || !mr_encoding_check (params->options.encoding, error)
      || !mr_json_queries_bind (step, &params->queries, params->columns, params->readers, error))
    return FALSE;
  params->options.fence = mr_step_fence (step);
  mr_step_set_schema (step, 0, schema);
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  if (!are_plain_keys (params) || params->queries.loop.aligns)
    return params->columns->len
           || mr_fail (error, MR_ERROR_INVALID, "the options that say how to read values need <column>s");

  MrJsonReaderOptions options = { .zone = mr_env_settings (mr_step_env (step))->zone,
                                  .lossless = params->columns->len == 0 };
  g_autoptr (MrSchema) parsed = options.lossless ? mr_schema_ref (schema) : with_dates_as_text (schema);
  MrJsonReader *reader = mr_json_reader_new (parsed, &options, error);
  params->reader = reader ? mr_step_own (step, reader, (GDestroyNotify) mr_json_reader_free) : NULL;
  return reader != NULL;
}

static gboolean
json_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (mr_source_is_absent (step, params->options.file, params->if_missing))
    return TRUE;
  state->unfound = mr_unfound_new (&params->queries, params->columns->len);
  state->options = params->options;
  state->options.share = mr_step_share (step);
  state->options.finding = state->finding =
      g_strdup_printf ("%s %d %u", params->queries.loop_source ? params->queries.loop_source : "",
                       params->queries.loop.aligns, params->queries.loop.n_outer);
  if (state->options.longest <= 0)
    state->options.longest = mr_memory_longest_record (MR_JSON_LEAST_LONGEST);
  state->framer = mr_json_framer_open (&state->options, &params->queries.loop, mr_step_cancel (step), error);
  return state->framer != NULL;
}

static gboolean
json_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  State *state = mr_step_state (step);
  guint64 done, total;

  if (!state->framer)
    return TRUE;
  if (!(*mr_task_slot (task) =
            mr_json_framer_next (state->framer, most, mr_task_arena (task), origin, error)))
    return FALSE;
  if (origin->count && ((const Params *) mr_step_params (step))->columns->len)
    mr_unfound_show_row (state->unfound, *origin->records);
  mr_json_framer_progress (state->framer, &done, &total);
  mr_step_progress (step, done, total);
  return TRUE;
}

/* A cell that is a view of its record tells where in that it is. */
static void
locate_faults (MrFaults *faults, guint32 first, const MrColumn *cells, const MrText *records)
{
  for (MrFault *fault = faults->items + first; first < faults->count; first++, fault++) {
    guintptr place = (guintptr) cells->texts[fault->row].data - (guintptr) records[fault->row].data;

    if (!mr_column_is_null (cells, fault->row) && place < records[fault->row].size)
      fault->byte = place;
  }
}

static void
read_cells (MrStep *step, MrTask *task, guint number, MrRows rows, MrColumn *column)
{
  const MrCellReader *reader = ((const Params *) mr_step_params (step))->readers[number];
  MrFaults *faults = mr_task_faults (task);
  MrColumn cells = *column;
  guint32 first = faults->count;

  *column = mr_step_needed (step, 0)[number] || mr_cell_reader_can_fail (reader)
                ? mr_cell_reader_read (reader, &cells, rows, mr_task_arena (task), faults)
                : (MrColumn){ 0 };
  if (faults->count > first)
    locate_faults (faults, first, &cells, mr_task_origin (task)->records);
}

static MrColumn *
parse_rows (MrStep *step, MrTask *task, MrRows rows)
{
  const Params *params = mr_step_params (step);
  const MrOrigin *origin = mr_task_origin (task);

  return mr_json_reader_read (params->reader, origin->records, origin->count, rows, mr_task_arena (task),
                              mr_task_faults (task));
}

static MrColumn *
read_borrowed_columns (MrStep *step, MrTask *task, MrRows rows)
{
  const MrSchema *declared = ((const Params *) mr_step_params (step))->declared;
  MrColumn *columns = parse_rows (step, task, rows);

  rows = mr_faults_spare (mr_task_faults (task), 0, rows, mr_task_arena (task));
  for (guint i = 0; declared && i < declared->count; i++)
    mr_column_fit (&columns[i], rows, declared->fields[i], mr_task_arena (task), mr_task_faults (task));
  return columns;
}

/* NULL unless all is plain and good, so that what is said of a row never depends on the others in its batch.
 */
static MrColumn *
try_reader (MrStep *step, MrTask *task, MrRows rows)
{
  const Params *params = mr_step_params (step);
  MrColumn *columns = params->reader ? parse_rows (step, task, rows) : NULL;
  MrFaults misfits = { 0 };

  for (guint i = 0; columns && i < params->declared->count; i++)
    if (columns[i].type == params->declared->fields[i]->type)
      mr_column_fit (&columns[i], rows, params->declared->fields[i], mr_task_arena (task), &misfits);
  return misfits.count ? NULL : columns;
}

static MrColumn *
read_own_columns (MrStep *step, MrTask *task, MrRows rows)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  const MrJsonChunk *chunk = *mr_task_slot (task);
  const MrOrigin *origin = mr_task_origin (task);
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  MrColumn *parsed = try_reader (step, task, rows);
  MrColumn *columns = parsed ? parsed : mr_arena_array (arena, MrColumn, params->columns->len);

  if (!parsed)
    mr_json_pick (params->queries.picker, origin->records, chunk->outer, origin->count, rows, arena, faults,
                  columns);
  rows = mr_faults_spare (faults, 0, rows, arena);
  for (guint i = 0; i < params->declared->count; i++) {
    mr_unfound_show_column (state->unfound, i, &columns[i], rows);
    if (!parsed || columns[i].type != params->declared->fields[i]->type)
      read_cells (step, task, i, rows, &columns[i]);
    if (params->reject_values && faults->count) {
      rows = mr_faults_spare (faults, 0, rows, arena);
      columns[i] = mr_column_only_at (&columns[i], rows, arena);
    }
  }
  return columns;
}

static void
json_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  const MrJsonChunk *chunk = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrFaults *faults = mr_task_faults (task);
  MrRows rows = mr_json_drop_bad_records (chunk, mr_task_origin (task), arena, faults);
  MrColumn *columns = (params->columns->len ? read_own_columns : read_borrowed_columns) (step, task, rows);
  const MrFault *fatal = mr_json_place_faults (chunk, mr_task_origin (task), faults, arena);

  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, mr_faults_spare (faults, 0, rows, arena), NULL });
  if (fatal) {
    mr_task_fail (task, fatal->row, 0, fatal->reason);
    faults->count = fatal - faults->items;
  }
}

static gboolean
json_finish (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  gboolean is_mistake = FALSE;

  if (state->framer && mr_json_framer_remark (state->framer))
    mr_step_note (step, "%s", mr_json_framer_remark (state->framer));

  g_autofree char *why = mr_step_lines (step) ? mr_unfound_explain (state->unfound, &is_mistake) : NULL;
  /* The rows of other shares may have the columns. */
  if (is_mistake && !params->options.allow_no_match
      && !(mr_step_share (step) && mr_step_share (step)->count > 1))
    return mr_fail (error, MR_ERROR_DATA, "%s: %s", mr_input_show (params->options.file), why);
  if (why)
    mr_step_note (step, "%s", why);
  return TRUE;
}

static void
json_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->framer, mr_json_framer_close);
  g_clear_pointer (&state->unfound, mr_unfound_free);
  g_free (state->finding);
}

static gboolean
json_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  Params *params = mr_step_params (step);

  params->options.fence = mr_step_fence (step);
  return mr_json_propose (&params->options, params->queries.loop_source, &params->style, proposal, error);
}

static const MrParam json_params[] = {
  { .name = "file",
    MR_PATH (Params, options.file),
    .required = TRUE,
    .doc = "The file, a pattern such as *.json for several in the order of their names, or - for standard "
           "input. Without a loop, each value in it is a row, or if it is an array each of its entries." },
  { MR_INCLUDE (Params, if_missing, mr_if_missing_params) },
  { .name = "compression",
    MR_CHOICE (Params, options.compression, mr_compression_names),
    .fallback = "auto",
    .doc = "How the file is compressed." },
  { .name = "encoding",
    MR_TEXT (Params, options.encoding),
    .fallback = "UTF-8",
    .doc = "Any that iconv has, such as windows-1252 or UTF-16LE. A byte order mark overrides it." },
  { MR_INCLUDE (Params, queries, mr_json_query_params) },
  { .name = "align",
    MR_BOOLEAN (Params, queries.loop.aligns),
    .fallback = "false",
    .early = TRUE,
    .doc = "In place of a loop: each query starts at the document, and row N has the Nth match of each." },
  { .name = "if-no-match",
    MR_CHOICE (Params, options.allow_no_match, MR_CHOICES ("fail", "note")),
    .fallback = "fail",
    .doc = "What happens if a file has no key that the loop names, or the columns plainly lie elsewhere than "
           "in its rows." },
  { .name = "limit",
    MR_INTEGER (Params, options.limit, 0, G_MAXINT64),
    .doc = "The most rows to read, good or bad, of all files together." },
  { .name = "max-record-size",
    MR_INTEGER (Params, options.longest, 1, 1 << 30),
    .doc = "The most bytes in a row, or in any other value that must be held whole. A longer one fails the "
           "job. By default 128 MiB, or with less than 2 GiB of memory a sixteenth of that, but at least 64 "
           "MiB." },
  { MR_INCLUDE (Params, reject_values, mr_reject_values_params) },
  { MR_INCLUDE (Params, style, mr_cell_style_params) },
  { .name = "schema-of",
    MR_SCHEMA (Params, schema_of),
    .doc = "Takes the columns of STEP or STEP.OUTPUT, to read back what was written of its rows. A "
           "missing or unknown key is then a bad row." },
  { .name = "column",
    MR_ELEMENTS (Params, columns, MrJsonColumn, mr_json_column_params),
    .early = TRUE,
    .main = TRUE,
    .doc =
        "A value to read. It is null where it is missing, and other keys are passed over. With no columns, "
        "they are those of the file-output-ebcdic that this step feeds, and a missing or unknown key is "
        "a bad row." },
  { .name = NULL },
};

const MrComponent mr_file_input_json = {
  .name = "file-input-json",
  .summary = "Read JSON documents, arrays and JSON Lines, by JSONPath.",
  .family = "files",
  .text_records = TRUE,
  .outputs = MR_PORTS ({ .name = "out", .doc = "A row for each match of the loop." }),
  .params_size = sizeof (Params),
  .params = json_params,
  .state_size = sizeof (State),
  .bind = json_bind,
  .open = json_open,
  .frame = json_frame,
  .push = json_push,
  .finish = json_finish,
  .close = json_close,
  .why_whole = mr_splits_freely,
  .propose = json_propose,
};
