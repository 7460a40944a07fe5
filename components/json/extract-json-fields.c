/* Makes columns of the JSON in a column. With a loop, a row becomes one for each match, in pieces. */
#include "components/json/unfound.h"
#include "components/rows/extract.h"
#include "engine/run/split.h"

enum { IF_NONE_NULL, IF_NONE_DROP, IF_NONE_REJECT_MISSING };

typedef struct {
  MrExtract extract;
  MrJsonQueries queries;
  int if_none;

  guint unmatched; /* the tally */
} Params;

typedef struct {
  MrUnfound *unfound;
} State;

/* The output rows so far. */
typedef struct {
  guint32 count;
  gsize bytes;
  guint32 *parents;
  MrText *texts; /* no data for a row that stands in for no match */
  const MrText **outer;
  const char **reasons; /* why such a row is bad, or NULL */
} Piece;

typedef struct {
  MrStep *step;
  MrTask *task;
  MrArena *arena;
  MrBatch input;
  guint32 most; /* rows in a piece */
  Piece *piece;
} Work;

static void
pick (MrStep *step, MrTask *task, const MrText *texts, const MrText *const *outer, guint32 length,
      MrRows rows, MrColumn *cells)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);

  mr_json_pick (params->queries.picker, texts, outer, length, rows, mr_task_arena (task),
                mr_task_faults (task), cells);
  for (guint i = 0; i < params->extract.columns->len; i++)
    mr_unfound_show_column (state->unfound, i, &cells[i], rows);
}

static MrRows
pick_whole (MrStep *step, MrTask *task, const MrColumn *texts, MrRows rows, const gboolean *wanted,
            MrColumn *cells)
{
  MrText *documents = mr_arena_array (mr_task_arena (task), MrText, texts->length);

  MR_EACH_ROW (row, rows)
    documents[row] = mr_json_is_blank (texts->texts[row]) ? (MrText){ 0 } : texts->texts[row];
  pick (step, task, documents, NULL, texts->length, rows, cells);
  return mr_rows_all (0);
}

static MrRows
pick_matches (MrStep *step, MrTask *task, const MrColumn *texts, MrRows rows, const gboolean *wanted,
              MrColumn *cells)
{
  const Piece *piece = *mr_task_slot (task);

  pick (step, task, piece->texts, piece->outer, texts->length, rows, cells);
  return mr_rows_all (0);
}

static void
emit_piece (const Work *work)
{
  const Params *params = mr_step_params (work->step);
  const Piece *piece = work->piece;
  guint n_input = mr_step_input (work->step)->count;
  MrColumn *columns = mr_arena_array (work->arena, MrColumn, n_input);

  for (guint i = 0; i < n_input; i++)
    columns[i] = mr_column_take (&work->input.columns[i], piece->parents, piece->count, work->arena);

  guint32 *parents = memcpy (mr_arena_array (work->arena, guint32, piece->count), piece->parents,
                             piece->count * sizeof *parents);
  MrBatch batch = mr_batch_derive (&work->input, columns, parents, piece->count, work->arena);
  mr_task_begin_piece (work->task, &batch);

  guint8 *is_dropped = mr_arena_array (work->arena, guint8, piece->count);
  guint32 n_unmatched = 0;
  for (guint32 row = 0; row < piece->count; row++) {
    gboolean is_unmatched = !piece->texts[row].data && !piece->reasons[row];

    n_unmatched += is_unmatched;
    is_dropped[row] = is_unmatched && params->if_none != IF_NONE_NULL;
    if (piece->reasons[row])
      mr_faults_add (mr_task_faults (work->task), work->arena,
                     (MrFault){ .row = row, .reason = piece->reasons[row] });
  }
  mr_task_tally (work->task, params->unmatched, n_unmatched);

  /* The cutter is not shown the rows whose field is null, so it cannot be the one to leave them out. */
  MrBatch kept = mr_batch_select (&batch, mr_rows_where (batch.rows, is_dropped, FALSE, work->arena));
  mr_extract_push (work->step, work->task, &kept, pick_matches);
  mr_task_filter (work->task, mr_rows_except (batch.rows, kept.rows, work->arena));
}

static gboolean
is_full (const Work *work)
{
  return work->piece->count == work->most || work->piece->bytes >= MR_PIECE_BYTES;
}

/* This and those that call it give FALSE if the subjob is ending. */
static gboolean
pass_piece (const Work *work, MrArenaMark mark)
{
  emit_piece (work);
  if (!mr_task_flush (work->task))
    return FALSE;
  mr_arena_rewind (work->arena, mark);
  work->piece->count = 0;
  work->piece->bytes = 0;
  return TRUE;
}

/* NULL if the loop suits the document, and only leads to no row in it. */
static const char *
explain_no_match (const Work *work, const MrJsonLoop *loop, MrText document)
{
  MrJsonTrail *trail = mr_json_trail_new ();
  MrJsonScanner scanner = mr_json_scanner (document, work->arena);
  gboolean is_mistake = FALSE;

  mr_json_finder_search (&(MrJsonFinder){ .loop = loop, .arena = work->arena, .trail = trail }, &scanner,
                         MR_JSON_START, NULL);

  g_autofree char *why = mr_json_trail_explain (trail, loop->path, &is_mistake);
  mr_json_trail_free (trail);
  return is_mistake ? mr_arena_printf (work->arena, "%s", why) : NULL;
}

/* Gives NULL, or why the row is bad. */
static const char *
find_matches (const Work *work, guint32 row, MrJsonFinder *finder)
{
  const Params *params = mr_step_params (work->step);
  const MrColumn *documents = &work->input.columns[params->extract.field];
  gboolean is_strict = params->if_none == IF_NONE_REJECT_MISSING;

  if (mr_column_is_null (documents, row) || mr_json_is_blank (documents->texts[row]))
    return is_strict ? "there is no JSON" : NULL;

  MrJsonScanner scanner = mr_json_scanner (documents->texts[row], work->arena);
  if (!mr_json_finder_search (finder, &scanner, MR_JSON_START, NULL) || !mr_json_expect_end (&scanner))
    return mr_json_explain (&scanner);
  return is_strict && finder->count == 0 ? explain_no_match (work, finder->loop, documents->texts[row])
                                         : NULL;
}

static gboolean
add_matches (const Work *work, guint32 parent, gsize row_bytes)
{
  const Params *params = mr_step_params (work->step);
  MrJsonFinder finder = { .loop = &params->queries.loop, .arena = work->arena };
  const char *reason = find_matches (work, parent, &finder);
  MrArenaMark mark = mr_arena_mark (work->arena);
  Piece *piece = work->piece;
  for (guint32 i = 0; i == 0 || (!reason && i < finder.count); i++) {
    MrJsonRow row = !reason && finder.count ? finder.rows[i] : (MrJsonRow){ 0 };

    if (is_full (work) && !pass_piece (work, mark))
      return FALSE;
    piece->parents[piece->count] = parent;
    piece->texts[piece->count] = row.text;
    piece->outer[piece->count] = row.outer;
    piece->reasons[piece->count++] = reason;
    piece->bytes += row_bytes + row.text.size;
    for (guint k = 0; row.outer && k < finder.loop->n_outer; k++)
      piece->bytes += row.outer[k].size;
  }
  return TRUE;
}

static void
push_matches (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  MrArena *arena = mr_task_arena (task);
  guint32 most = mr_step_goes_row_by_row (step) ? 1 : MR_PIECE_ROWS;
  Work work = { step, task, arena, *batch, most, *mr_task_slot (task) = mr_arena_array (arena, Piece, 1) };
  gsize *bytes = mr_arena_array0 (arena, gsize, batch->length);

  *work.piece = (Piece){ .parents = mr_arena_array (arena, guint32, most),
                         .texts = mr_arena_array (arena, MrText, most),
                         .outer = mr_arena_array (arena, const MrText *, most),
                         .reasons = mr_arena_array (arena, const char *, most) };
  for (guint i = 0; i < mr_step_input (step)->count; i++)
    if (batch->columns[i].length && (i != (guint) params->extract.field || params->extract.keep_field))
      mr_column_weigh (&batch->columns[i], batch->rows, bytes);

  MrArenaMark start = mr_arena_mark (arena);
  MR_EACH_ROW (row, work.input.rows)
    if ((is_full (&work) && !pass_piece (&work, start)) || !add_matches (&work, row, bytes[row]))
      return;
  emit_piece (&work);
}

static void
extract_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);

  if (params->queries.loop_source)
    push_matches (step, task, batch);
  else
    mr_extract_push (step, task, batch, pick_whole);
}

static gboolean
extract_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  if (params->queries.loop_source)
    params->unmatched = mr_step_add_tally (step, "in which the loop matched nothing");
  return mr_extract_bind (step, error)
         && mr_json_queries_bind (step, &params->queries, params->extract.columns, params->extract.readers,
                                  error);
}

static gboolean
extract_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  state->unfound = mr_unfound_new (&params->queries, params->extract.columns->len);
  return TRUE;
}

static gboolean
extract_finish (MrStep *step, GError **error)
{
  const State *state = mr_step_state (step);
  g_autofree char *remark = mr_step_lines (step) ? mr_unfound_list (state->unfound) : NULL;

  if (remark)
    mr_step_note (step, "%s", remark);
  return TRUE;
}

static void
extract_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->unfound, mr_unfound_free);
}

static const MrParam extract_params[] = {
  { MR_INCLUDE (Params, extract, mr_extract_params) },
  { MR_INCLUDE (Params, queries, mr_json_query_params) },
  { .name = "if-none",
    MR_CHOICE (Params, if_none, MR_CHOICES ("null", "drop", "reject-missing")),
    .fallback = "null",
    .doc = "For a value in which the loop matches nothing: one row with nulls, or no row, which counts as "
           "filtered. The last is as drop, but a null, or a value without a key that the loop names, is a "
           "bad row." },
  { .name = "column",
    MR_ELEMENTS (Params, extract.columns, MrJsonColumn, mr_json_column_params),
    .required = TRUE,
    .early = TRUE,
    .doc = "A value to read. It is null where it is missing." },
  { .name = NULL },
};

const MrComponent mr_extract_json_fields = {
  .name = "extract-json-fields",
  .summary = "Make typed columns, and with a loop rows, of the JSON in a column.",
  .family = "rows",
  .inputs = MR_PORTS ({ .name = "from" }),
  .outputs = MR_EXTRACT_OUTPUTS,
  .params_size = sizeof (Params),
  .params = extract_params,
  .state_size = sizeof (State),
  .bind = extract_bind,
  .need = mr_extract_need,
  .open = extract_open,
  .push = extract_push,
  .finish = extract_finish,
  .close = extract_close,
  .why_whole = mr_splits_freely,
};
