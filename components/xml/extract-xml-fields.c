/* Makes rows of the XML in a column: one for each node of a loop, a piece of rows at a time. */
#include "components/files/source-params.h"
#include "components/rows/extract.h"
#include "components/xml/query-params.h"
#include "formats/xml/parser.h"
#include "formats/xml/scan.h"

enum { IF_NONE_NULL, IF_NONE_DROP, IF_NONE_REJECT };

/* Above what a batch of ordinary documents takes, since a batch that goes in pieces waits for its turn. */
enum { PIECE_BYTES = 4 * MR_PIECE_BYTES };

typedef struct {
  MrExtract extract;
  MrXmlQueries queries;
  char *loop;
  int if_none;
  gboolean reject_values;
  gint64 limit;

  MrXmlTable table;
  MrXmlPickers *pickers;
} Params;

/* The output rows so far. */
typedef struct {
  guint32 count, most;
  gsize bytes;
  guint32 *parents;
  MrText **cells;
  guint32 *left_out, n_left_out; /* dropped or bad */
  MrFaults faults;
} Piece;

typedef struct {
  MrStep *step;
  MrTask *task;
  const Params *params;
  MrArena *arena;
  MrBatch input;
  const gsize *row_bytes; /* of the columns that each of a document's rows repeats */
  MrArenaMark start;      /* what lies beyond is for the documents that are under way */
  Piece piece;
} Work;

static void
start_piece (Work *work)
{
  guint32 most = mr_step_goes_row_by_row (work->step) ? 1 : MR_PIECE_ROWS;

  work->piece = (Piece){ .most = most,
                         .parents = mr_arena_array (work->arena, guint32, most),
                         .cells = mr_arena_array (work->arena, MrText *, most) };
}

static MrBatch
repeat_input (const Work *work)
{
  const Piece *piece = &work->piece;
  guint n_input = mr_step_input (work->step)->count;
  MrColumn *columns = mr_arena_array0 (work->arena, MrColumn, n_input);

  for (guint i = 0; i < n_input; i++)
    columns[i] = mr_column_take (&work->input.columns[i], piece->parents, piece->count, work->arena);
  return mr_batch_derive (&work->input, columns, piece->parents, piece->count, work->arena);
}

static void
emit_piece (Work *work)
{
  const MrExtract *extract = &work->params->extract;
  const Piece *piece = &work->piece;
  MrArena *arena = work->arena;
  MrBatch batch = repeat_input (work);
  MrRows left_out = { piece->left_out, piece->n_left_out };
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, extract->n_kept + extract->columns->len);
  MrFaults *faults = mr_task_faults (work->task);

  mr_task_begin_piece (work->task, &batch);
  *faults = piece->faults;
  mr_task_filter (work->task, mr_faults_spare (faults, 0, left_out, arena));
  mr_extract_keep_columns (extract, &batch, columns);
  batch.rows = mr_xml_table_read (
      &work->params->table, piece->cells, piece->count, mr_rows_except (batch.rows, left_out, arena),
      mr_step_needed (work->step, 0) + extract->n_kept, columns + extract->n_kept, arena, faults);
  for (guint i = extract->n_kept; work->params->reject_values && i < extract->n_kept + extract->columns->len;
       i++)
    MR_EACH_ROW (row, left_out)
      if (columns[i].length)
        mr_column_set_null (&columns[i], row, arena);
  batch.columns = columns;
  mr_task_emit (work->task, 0, batch);
}

/* Flushes a piece that is full, and frees the arena from `mark` on. This and those that call it give FALSE if
 * the subjob is ending. */
static gboolean
make_room (Work *work, MrArenaMark mark)
{
  if (work->piece.count < work->piece.most && work->piece.bytes < PIECE_BYTES)
    return TRUE;
  emit_piece (work);
  if (!mr_task_flush (work->task))
    return FALSE;
  mr_arena_rewind (work->arena, mark);
  start_piece (work);
  return TRUE;
}

static void
add_row (Work *work, guint32 row, MrText *cells)
{
  Piece *piece = &work->piece;

  piece->parents[piece->count] = row;
  piece->cells[piece->count++] = cells;
  piece->bytes += work->row_bytes[row];
  for (guint i = 0; cells && i < work->params->extract.columns->len; i++)
    piece->bytes += sizeof *cells + cells[i].size;
}

/* Without a reason the row is dropped. */
static void
leave_out (Work *work, guint32 row, const char *reason)
{
  const char *name = mr_step_input (work->step)->fields[work->params->extract.field]->name;
  Piece *piece = &work->piece;

  mr_arena_append (work->arena, piece->left_out, piece->n_left_out, piece->count);
  if (reason)
    mr_faults_add (&piece->faults, work->arena,
                   (MrFault){ .row = piece->count,
                              .column = name,
                              .reason = mr_arena_printf (work->arena, "%s: %s", name, reason) });
  add_row (work, row, NULL);
}

static void
add_none (Work *work, guint32 row)
{
  const Params *params = work->params;

  if (params->if_none == IF_NONE_NULL)
    add_row (work, row, NULL);
  else if (params->if_none == IF_NONE_DROP)
    leave_out (work, row, NULL);
  else
    leave_out (work, row, mr_arena_printf (work->arena, "loop \"%s\" matches nothing", params->loop));
}

static gboolean
add_document (Work *work, MrXmlPicker *picker, guint32 row, MrText text)
{
  gsize lead = mr_xml_lead (text);
  const MrXmlTree *tree = mr_xml_picker_parse (picker, (MrText){ text.data + lead, text.size - lead },
                                               (MrXmlCuts){ 0 }, work->arena);

  work->piece.bytes += mr_xml_value (tree, tree->nodes).size;
  if (tree->error) {
    guint64 line =
        1 + MR_KERNELS (mr_xml_kernels)->count_line_ends ((MrText){ text.data, lead + tree->error_at });

    leave_out (work, row, mr_arena_printf (work->arena, "line %" G_GUINT64_FORMAT ": %s", line, tree->error));
    return TRUE;
  }

  MrXmlPicked picked = mr_xml_pick (picker, (MrXmlCounts){ 0 }, NULL, work->arena);
  MrArenaMark mark = mr_arena_mark (work->arena);
  if (work->params->limit != MR_UNSET)
    picked.count = MIN (picked.count, work->params->limit);
  if (picked.failure)
    leave_out (work, row, picked.failure);
  else if (picked.count == 0)
    add_none (work, row);
  for (guint32 i = 0; i < picked.count; i++) {
    if (i && !make_room (work, mark))
      return FALSE;
    add_row (work, row, picked.rows[i].cells);
  }
  return TRUE;
}

static gboolean
add_documents (Work *work, MrXmlPicker *picker)
{
  const MrColumn *texts = &work->input.columns[work->params->extract.field];

  MR_EACH_ROW (row, work->input.rows) {
    if (!make_room (work, work->start))
      return FALSE;
    if (mr_column_is_null (texts, row) || mr_xml_lead (texts->texts[row]) == texts->texts[row].size)
      add_none (work, row);
    else if (!add_document (work, picker, row, texts->texts[row]))
      return FALSE;
  }
  return TRUE;
}

static void
extract_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  gsize *row_bytes = mr_arena_array0 (arena, gsize, batch->length);
  MrColumn *kept = mr_arena_array (arena, MrColumn, params->extract.n_kept);

  mr_extract_keep_columns (&params->extract, batch, kept);
  for (guint i = 0; i < params->extract.n_kept; i++)
    if (mr_step_needed (step, 0)[i])
      mr_column_weigh (&kept[i], batch->rows, row_bytes);

  Work work = { step, task, params, arena, *batch, row_bytes, .start = mr_arena_mark (arena) };
  MrXmlPicker *picker = mr_xml_pickers_take (params->pickers);
  start_piece (&work);
  if (add_documents (&work, picker))
    emit_piece (&work);
  mr_xml_pickers_give_back (params->pickers, picker);
}

static gboolean
extract_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  if (!mr_extract_bind (step, error))
    return FALSE;

  MrXmlPlan *plan = mr_xml_queries_bind (step, &params->queries, error);
  params->table = (MrXmlTable){ params->extract.columns, params->extract.readers, &params->queries,
                                &params->extract.style };
  if (!plan || !mr_xml_table_bind (step, plan, &params->table, params->loop, NULL, error))
    return FALSE;
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  params->pickers = mr_step_own (step, mr_xml_pickers_new (plan), (GDestroyNotify) mr_xml_pickers_free);
  return TRUE;
}

const MrComponent mr_extract_xml_fields = {
  .name = "extract-xml-fields",
  .summary = "Make rows and columns of the XML in a column.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_EXTRACT_OUTPUTS,
  .params_size = sizeof (Params),
  .params = MR_PARAMS (
      { MR_INCLUDE (Params, extract, mr_extract_params) },
      { .name = "loop",
        MR_TEXT (Params, loop),
        .fallback = "/*",
        .early = TRUE,
        .main = TRUE,
        .doc = "XPath to the nodes that become rows, by default the root element." },
      { .name = "if-none",
        MR_CHOICE (Params, if_none, MR_CHOICES ("null", "drop", "reject")),
        .fallback = "null",
        .doc = "For a value that is null, is blank or has no such node: one row with nulls, no row (which "
               "counts as filtered), or a bad row." },
      { .name = "limit",
        MR_INTEGER (Params, limit, 1, G_MAXINT32),
        .doc = "The most rows to make of one value." },
      { MR_INCLUDE (Params, reject_values, mr_reject_values_params) },
      { MR_INCLUDE (Params, queries, mr_xml_query_params) },
      { .name = "column",
        MR_ELEMENTS (Params, extract.columns, MrXmlColumn, mr_xml_column_params),
        .early = TRUE,
        .main = TRUE,
        .doc = "A column to extract." }),
  .bind = extract_bind,
  .need = mr_extract_need,
  .push = extract_push,
};
