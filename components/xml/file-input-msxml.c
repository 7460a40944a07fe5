/* Reads XML into any number of outputs in one pass. Chunks are parsed in parallel, their rows are put in
 * order, and then those are typed in parallel. */
#include "components/files/source-params.h"
#include "components/xml/proposal.h"
#include "components/xml/query-params.h"
#include "formats/text/decoding.h"
#include "formats/xml/reader.h"

#include <stdatomic.h>

/* The cells of one batch, which bounds its memory however wide the rows are. */
enum { MOST_CELLS = 1 << 17 };

typedef struct {
  const MrNode *node;
  char *name, *loop;
  int create_empty_rows; /* a boolean, or MR_UNSET */
  GPtrArray *columns;    /* of MrXmlColumn */

  MrXmlTable table;
  guint first_column; /* among those of all outputs */
} Output;

typedef struct {
  MrXmlOptions file;
  int if_missing;
  MrXmlQueries queries;
  MrCellSyntax style;
  gboolean create_empty_rows, reject_values;
  Output only; /* where the step has the loop and columns itself */
  GPtrArray *declared;

  GPtrArray *outputs;
  MrXmlPlan *plan;
  guint n_columns, widest;
} Params;

typedef struct {
  MrXmlReader *reader; /* NULL for a file that may be missing, and is */
  guint64 n_rows;
  atomic_bool *has_rows, *found; /* by output, and by column */
} State;

static gboolean
bind_output (MrStep *step, Params *params, Output *output, GError **error)
{
  const MrCellReader **readers;
  const MrSchema *schema = mr_cell_columns_bind (step, output->columns, &params->style, &readers, error);

  if (!schema)
    return FALSE;
  output->table = (MrXmlTable){ output->columns, readers, &params->queries, &params->style };
  output->first_column = params->n_columns;
  params->n_columns += schema->count;
  params->widest = MAX (params->widest, schema->count);
  if (output == &params->only || output->create_empty_rows == MR_UNSET)
    output->create_empty_rows = params->create_empty_rows;
  if (schema->count == 0)
    mr_fail (error, MR_ERROR_INVALID, "there is no <column> to read");
  if (schema->count == 0 || mr_step_add_output (step, output->name ? output->name : "out", schema, error) < 0)
    return output->node && mr_step_blame (step, output->node);
  return mr_xml_table_bind (step, params->plan, &output->table, output->loop ? output->loop : output->name,
                            output->node, error);
}

static gboolean
choose_outputs (MrStep *step, Params *params, GError **error)
{
  params->outputs = params->declared;
  if (params->declared->len > G_MAXUINT16)
    return mr_fail (error, MR_ERROR_INVALID, "there are more than %d outputs", G_MAXUINT16);
  if (params->declared->len)
    return (!params->only.loop && !params->only.columns->len)
           || mr_fail (error, MR_ERROR_INVALID,
                       "with <output> elements, `loop` and the columns belong in those");
  if (!params->only.loop)
    return mr_fail (error, MR_ERROR_INVALID,
                    "give `loop` and columns, or an <output> for each kind of record");
  params->outputs = mr_step_own (step, g_ptr_array_new (), (GDestroyNotify) g_ptr_array_unref);
  g_ptr_array_add (params->outputs, &params->only);
  return TRUE;
}

static void
parse_chunk (MrStep *step, MrTask *task, const MrBatch *batch)
{
  mr_xml_reader_parse (((const State *) mr_step_state (step))->reader, *mr_task_slot (task));
}

static void
order_rows (MrStep *step, MrTask *task, const MrBatch *batch)
{
  State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  guint32 count;
  const MrXmlRow *rows = mr_xml_reader_order (state->reader, *mr_task_slot (task), &count);
  MrText *records = mr_arena_array (arena, MrText, count);
  guint64 *offsets = mr_arena_array (arena, guint64, count), *lines = mr_arena_array (arena, guint64, count);

  for (guint32 i = 0; i < count; i++) {
    records[i] = rows[i].original;
    offsets[i] = rows[i].offset;
    lines[i] = rows[i].line;
  }
  mr_task_set_origin (
      task, &(MrOrigin){ count ? rows->file : NULL, state->n_rows + 1, count, records, offsets, lines });
  state->n_rows += count;
  *mr_task_slot (task) = (void *) rows;
}

/* The rows of one output within a batch. */
typedef struct {
  guint32 *records, count;
  MrText **cells;
} Share;

static void
note_findings (const State *state, const Output *output, guint port, const Share *share)
{
  if (!state->has_rows[port])
    state->has_rows[port] = TRUE;
  for (guint i = 0; i < output->columns->len; i++) {
    atomic_bool *found = &state->found[output->first_column + i];

    for (guint32 row = 0; row < share->count && !*found; row++)
      if (share->cells[row][i].data || share->cells[row][i].size == MR_XML_CELL_NIL)
        *found = TRUE;
  }
}

static void
emit_share (MrStep *step, MrTask *task, const MrBatch *batch, guint port, const Share *share)
{
  const Output *output = ((const Params *) mr_step_params (step))->outputs->pdata[port];
  const MrXmlRow *rows = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, output->columns->len);
  MrFaults faults = { 0 };
  MrBatch out = share->count == batch->length
                    ? *batch
                    : mr_batch_derive (batch, NULL, share->records, share->count, arena);

  out.columns = columns;
  out.rows = mr_xml_table_read (&output->table, share->cells, share->count, out.rows,
                                mr_step_needed (step, port), columns, arena, &faults);
  for (guint32 i = 0; i < faults.count; i++) {
    MrFault fault = faults.items[i];

    fault.row = share->records[fault.row];
    fault.reason =
        mr_arena_printf (arena, "record %" G_GUINT64_FORMAT "%s%s: %s", rows[fault.row].number,
                         output->name ? " of " : "", output->name ? output->name : "", fault.reason);
    mr_faults_add (mr_task_faults (task), arena, fault);
  }
  note_findings (mr_step_state (step), output, port, share);
  mr_task_emit (task, port, out);
}

static void
type_rows (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const GPtrArray *outputs = ((const Params *) mr_step_params (step))->outputs;
  const MrXmlRow *rows = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  Share *shares = mr_arena_array0 (arena, Share, outputs->len);
  guint32 *empty = NULL, n_empty = 0;

  for (guint32 i = 0; i < batch->length; i++) {
    const Output *output = outputs->pdata[rows[i].output];
    Share *share = &shares[rows[i].output];

    if (!output->create_empty_rows && mr_xml_table_is_empty (&output->table, rows[i].cells)) {
      mr_arena_append (arena, empty, n_empty, i);
      continue;
    }
    if (!share->records)
      *share = (Share){ .records = mr_arena_array (arena, guint32, batch->length - i),
                        .cells = mr_arena_array (arena, MrText *, batch->length - i) };
    share->records[share->count] = i;
    share->cells[share->count++] = rows[i].cells;
  }
  mr_task_filter (task, (MrRows){ empty, n_empty });
  for (guint port = 0; port < outputs->len; port++)
    if (shares[port].count)
      emit_share (step, task, batch, port, &shares[port]);
}

static gboolean
msxml_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  if (!choose_outputs (step, params, error)
      || !(params->plan = mr_xml_queries_bind (step, &params->queries, error)))
    return FALSE;
  if (params->file.encoding && !mr_encoding_check (params->file.encoding, error))
    return FALSE;
  for (guint i = 0; i < params->outputs->len; i++)
    if (!bind_output (step, params, params->outputs->pdata[i], error))
      return FALSE;
  if (params->reject_values && (params->declared->len || !params->create_empty_rows))
    return mr_fail (error, MR_ERROR_INVALID,
                    "reject-values goes with neither <output> nor create-empty-rows=\"false\"");
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  params->file.fence = mr_step_fence (step);
  mr_step_ask_for_workspace (step);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, parse_chunk);
  mr_step_add_stage (step, MR_STAGE_ORDERED, order_rows);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, type_rows);
  return TRUE;
}

static gboolean
msxml_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (mr_source_is_absent (step, params->file.file, params->if_missing))
    return TRUE;
  state->has_rows = g_new0 (atomic_bool, params->outputs->len);
  state->found = g_new0 (atomic_bool, params->n_columns);
  state->reader = mr_xml_reader_open (&params->file, params->plan, mr_step_workspace (step),
                                      mr_step_cancel (step), error);
  return state->reader != NULL;
}

static gboolean
msxml_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const Params *params = mr_step_params (step);
  MrXmlReader *reader = ((const State *) mr_step_state (step))->reader;
  guint64 done, total;

  if (!reader)
    return TRUE;
  *mr_task_slot (task) =
      mr_xml_reader_next (reader, CLAMP (MOST_CELLS / params->widest, 1, most), mr_task_arena (task), error);
  origin->count = *mr_task_slot (task) != NULL;
  mr_xml_reader_progress (reader, &done, &total);
  mr_step_progress (step, done, total);
  return !*error;
}

static gboolean
msxml_finish (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);

  if (!state->reader)
    return TRUE;

  g_auto (GStrv) warnings = mr_xml_reader_warnings (state->reader);
  for (char **warning = warnings; *warning; warning++)
    mr_step_warn (step, "%s", *warning);
  for (guint port = 0; port < params->outputs->len; port++) {
    const Output *output = params->outputs->pdata[port];
    const MrXmlOutput *queries = &params->plan->outputs[port];

    for (guint i = 0; i < queries->n_columns && state->has_rows[port]; i++)
      if (!state->found[output->first_column + i])
        mr_step_note (step, "no \"%s\" has anything for the query \"%s\"", queries->loop,
                      queries->columns[i]->text);
  }
  return TRUE;
}

static void
msxml_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->reader, mr_xml_reader_close);
  g_free (state->has_rows);
  g_free (state->found);
}

static gboolean
msxml_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  Params *params = mr_step_params (step);

  if (params->declared->len || params->queries.options.root)
    return mr_fail (error, MR_ERROR_INVALID,
                    "columns can be proposed only for a step without `root` and <output>s");
  params->file.fence = mr_step_fence (step);
  return mr_xml_propose (&params->file, params->only.loop, &params->style, proposal, error);
}

static const MrParam output_params[] = {
  { .name = "name", MR_TEXT (Output, name), .required = TRUE, .doc = "The output's name." },
  { .name = "loop",
    MR_TEXT (Output, loop),
    .main = TRUE,
    .doc = "XPath from the root, with or without a leading slash: each node is a row. By default the name." },
  { .name = "create-empty-rows",
    MR_CHOICE (Output, create_empty_rows, MR_CHOICES ("false", "true")),
    .doc = "In place of the step's." },
  { .name = "column",
    MR_ELEMENTS (Output, columns, MrXmlColumn, mr_xml_column_params),
    .main = TRUE,
    .doc = "A column." },
  { .name = NULL },
};

static const MrParam msxml_params[] = {
  { .name = "file",
    MR_PATH (Params, file.file),
    .required = TRUE,
    .doc = "The file, a pattern such as *.xml for several in the order of their names, or - for standard "
           "input." },
  { MR_INCLUDE (Params, if_missing, mr_if_missing_params) },
  { .name = "compression",
    MR_CHOICE (Params, file.compression, mr_compression_names),
    .fallback = "auto",
    .doc = "How the file is compressed." },
  { .name = "encoding",
    MR_TEXT (Params, file.encoding),
    .doc = "Any that iconv has, in place of the one that the document declares. A byte order mark overrides "
           "it." },
  { .name = "bad-bytes",
    MR_CHOICE (Params, file.replaces, MR_CHOICES ("fail", "replace")),
    .fallback = "fail",
    .doc =
        "Whether bytes that are no character in that encoding make the file malformed, or become U+FFFD." },
  { .name = "if-malformed",
    MR_CHOICE (Params, file.skips_malformed, MR_CHOICES ("fail", "warn")),
    .fallback = "fail",
    .doc = "With warn, a file that is not well-formed gives a warning and no row at all. So each file's rows "
           "wait for its end." },
  { .name = "root",
    MR_TEXT (Params, queries.options.root),
    .early = TRUE,
    .doc = "XPath to the nodes that loops start from, by default the document." },
  { .name = "loop",
    MR_TEXT (Params, only.loop),
    .early = TRUE,
    .main = TRUE,
    .doc = "For a step with one output, and its columns in place of <output>: XPath to the rows' nodes." },
  { .name = "order",
    MR_CHOICE (Params, queries.options.order, MR_CHOICES ("document", "output")),
    .fallback = "document",
    .early = TRUE,
    .doc = "Whether rows come as the document has them, or within each root node output by output." },
  { .name = "mode",
    MR_CHOICE (Params, queries.options.mode, MR_CHOICES ("auto", "stream", "tree")),
    .fallback = "auto",
    .early = TRUE,
    .doc = "auto holds as little of the document as the queries allow. stream refuses those that need all of "
           "it, and tree always holds all. The rows are the same." },
  { .name = "create-empty-rows",
    MR_BOOLEAN (Params, create_empty_rows),
    .fallback = "true",
    .early = TRUE,
    .doc = "Whether a node for which every column is empty gives a row. If not, it counts as filtered." },
  { .name = "if-no-match",
    MR_CHOICE (Params, file.if_no_match, MR_CHOICES ("fail", "empty")),
    .fallback = "fail",
    .doc = "For a document that has elements where the loops look, but none that any loop matches." },
  { .name = "ignore-dtd",
    MR_BOOLEAN (Params, file.ignore_dtd),
    .fallback = "false",
    .doc = "Whether the DOCTYPE is passed over, with its entities and defaults. An external DTD always is." },
  { .name = "limit",
    MR_INTEGER (Params, file.limit, 0, G_MAXINT64),
    .doc = "The most records to read, good or bad, of all outputs and files together." },
  { MR_INCLUDE (Params, reject_values, mr_reject_values_params) },
  { MR_INCLUDE (Params, queries, mr_xml_query_params) },
  { MR_INCLUDE (Params, style, mr_cell_style_params) },
  { .name = "output",
    MR_ELEMENTS (Params, declared, Output, output_params),
    .early = TRUE,
    .doc = "A kind of record, with its loop and its columns." },
  { .name = "column",
    MR_ELEMENTS (Params, only.columns, MrXmlColumn, mr_xml_column_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "A column, for a step that has `loop` itself." },
  { .name = NULL },
};

const MrComponent mr_file_input_msxml = {
  .name = "file-input-msxml",
  .summary = "Read one kind of record from XML, or several in one pass.",
  .family = "files",
  .text_records = TRUE,
  .params_size = sizeof (Params),
  .params = msxml_params,
  .state_size = sizeof (State),
  .bind = msxml_bind,
  .open = msxml_open,
  .frame = msxml_frame,
  .finish = msxml_finish,
  .close = msxml_close,
  .propose = msxml_propose,
};
