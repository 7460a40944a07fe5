/* Writes rows to a sheet. Steps of one subjob that name the same file share a draft of it, which the last of
 * them to finish writes. */
#include "engine/data/flatten.h"
#include "engine/run/component.h"
#include "engine/run/split.h"
#include "formats/excel/writer.h"

/* The cells of one batch. Each takes some 50 bytes of XML. */
enum { MOST_CELLS = 1 << 14, LONGEST_FONT_NAME = 31 };

typedef enum { FORMAT_XLSX, FORMAT_XLS } Format;

typedef struct {
  const MrNode *node;
  char *name, *format;
  gint64 width;
} Column;

typedef struct {
  char *file, *sheet, *start, *font;
  int format, replace, inexact, overflows, drops_empty;
  gboolean header, bold_header, checks_header, append;
  GPtrArray *columns; /* of Column */

  const MrFlattener *flattener;
  MrColumnLook *looks;
  guint texts_tally;
} Params;

typedef struct {
  char *path; /* one spelling for each file */
  MrBookDraft *draft;
  MrSheetWriter *writer;
  gboolean finished;
} State;

static void
prepare_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  MrArena *arena = mr_task_arena (task);
  MrSheetBatch *cells = *mr_task_slot (task) = mr_sheet_writer_prepare (
      state->writer, mr_flatten (params->flattener, batch, arena), batch->rows, arena, mr_task_faults (task));

  mr_task_tally (task, params->texts_tally, cells->n_texts);
}

static void
number_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrFault full = mr_sheet_batch_number (*mr_task_slot (task), mr_task_arena (task));

  if (full.reason)
    mr_task_fail (task, full.row, 0, full.reason);
}

static gboolean
deliver (void *cells, guint32 first, guint32 end, GError **error)
{
  return mr_sheet_batch_deliver (cells, first, end, error);
}

static void
encode_stage (MrStep *step, MrTask *task, const MrBatch *batch)
{
  MrSheetBatch *cells = *mr_task_slot (task);

  mr_sheet_batch_encode (cells, mr_task_arena (task));
  mr_task_hand_over (task, cells->rows, deliver, cells);
}

static gboolean
is_line (const char *text, gsize most)
{
  for (const char *at = text; *at; at++)
    if ((guint8) *at < ' ')
      return FALSE;
  return *text && strlen (text) <= most && g_utf8_validate (text, -1, NULL);
}

static gboolean
bind_looks (MrStep *step, Params *params, const MrSchema *schema, GError **error)
{
  params->looks = mr_step_own (step, g_new (MrColumnLook, schema->count), g_free);
  for (guint i = 0; i < schema->count; i++)
    params->looks[i] = (MrColumnLook){ NULL, MR_UNSET };
  for (guint i = 0; i < params->columns->len; i++) {
    const Column *column = params->columns->pdata[i];
    int found = mr_schema_find (schema, column->name);
    g_autofree char *hint = found < 0 ? mr_schema_suggest (schema, column->name) : NULL;

    if (hint || (column->format && !is_line (column->format, MR_LONGEST_FORMAT))) {
      mr_step_blame (step, column->node);
      return hint ? mr_fail (error, MR_ERROR_INVALID, "the input has no column \"%s\".%s", column->name, hint)
                  : mr_fail (error, MR_ERROR_INVALID, "a format is one line of 1 to %d bytes",
                             MR_LONGEST_FORMAT);
    }
    params->looks[found] = (MrColumnLook){ column->format, column->width };
  }
  return TRUE;
}

static const MrBookDraftClass *
class_of (const Params *params)
{
  g_autofree char *name = g_ascii_strdown (params->file ? params->file : "", -1);

  return (params->format == MR_UNSET ? g_str_has_suffix (name, ".xls") : params->format == FORMAT_XLS)
             ? &mr_xls_draft
             : &mr_xlsx_draft;
}

/* In bind, what is still to be evaluated is not there yet. */
static gboolean
check_params (const Params *params, GError **error)
{
  guint count = mr_flattener_schema (params->flattener)->count, most = class_of (params)->most_columns;
  MrCellRange start;

  if (params->append && params->replace != MR_UNSET)
    return mr_fail (error, MR_ERROR_INVALID, "append replaces nothing, so it cannot go with `replace`");
  if (params->overflows > 0 && (params->append || params->replace == MR_REPLACE_ROWS))
    return mr_fail (error, MR_ERROR_INVALID,
                    "when-full=\"new-sheet\" is only for a sheet that is written anew");
  if (params->font && !is_line (params->font, LONGEST_FONT_NAME))
    return mr_fail (error, MR_ERROR_INVALID, "a font's name is one line of 1 to %d bytes", LONGEST_FONT_NAME);
  if (count == 0 || count > most)
    return mr_fail (error, MR_ERROR_INVALID,
                    "the rows have %u columns, and a sheet of this format has 1 to %u", count, most);
  return (!params->sheet || mr_sheet_name_check (params->sheet, error))
         && mr_cell_range_read ("start", params->start, &start, error);
}

static gboolean
excel_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  MrFlattener *flattener = mr_flattener_new (mr_step_input (step), error);

  if (!flattener)
    return FALSE;
  params->flattener = mr_step_own (step, flattener, (GDestroyNotify) mr_flattener_free);
  if (!check_params (params, error) || !bind_looks (step, params, mr_flattener_schema (flattener), error))
    return FALSE;
  params->texts_tally =
      mr_step_add_tally (step, "numbers or dates were written as text, since Excel cannot hold them exactly");
  mr_step_ask_for_workspace (step);
  mr_step_limit_batches (step, MAX (MOST_CELLS / mr_flattener_schema (flattener)->count, 16));
  mr_step_add_stage (step, MR_STAGE_PARALLEL, prepare_stage);
  mr_step_add_stage (step, MR_STAGE_ORDERED, number_stage);
  mr_step_add_stage (step, MR_STAGE_PARALLEL, encode_stage);
  return TRUE;
}

/* The file is opened only once all its sheets are complete. Whether it can be should show before that. */
static gboolean
try_output (const char *path, GError **error)
{
  if (g_str_equal (path, "-")
      || (g_file_test (path, G_FILE_TEST_EXISTS)
          && !g_file_test (path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)))
    return TRUE;

  g_autoptr (MrOutput) output = mr_output_open (path, NULL, error);
  return output != NULL;
}

static gboolean
excel_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrSheetOptions options = { .sheet = params->sheet,
                             .start = params->start,
                             .font = params->font,
                             .header = params->header,
                             .bold_header = params->bold_header,
                             .checks_header = params->checks_header,
                             .overflows = params->overflows,
                             .replace = params->append ? MR_REPLACE_NOTHING
                                                       : MAX (params->replace, MR_REPLACE_WORKBOOK),
                             .inexact = params->inexact,
                             .zone = mr_env_settings (mr_step_env (step))->zone,
                             .looks = params->looks };
  const MrStep *other;

  if (!check_params (params, error) || !try_output (params->file, error))
    return FALSE;
  state->path = g_canonicalize_filename (params->file, NULL);
  for (guint i = 0; (other = mr_step_sibling (step, i)); i++) {
    const State *theirs = mr_step_state (other);

    if (other == step)
      options.rank = i;
    else if (!state->draft && theirs->draft && g_str_equal (theirs->path, state->path))
      state->draft = mr_book_draft_ref (theirs->draft);
  }
  if (!state->draft)
    state->draft = mr_book_draft_new (class_of (params), params->file, options.replace != MR_REPLACE_WORKBOOK,
                                      mr_step_workspace (step), error);
  state->writer = state->draft ? mr_sheet_writer_new (state->draft, mr_flattener_schema (params->flattener),
                                                      &options, error)
                               : NULL;
  return state->writer != NULL;
}

static gboolean
remove_old (MrStep *step, const char *path, GError **error)
{
  if (g_str_equal (path, "-") || !g_file_test (path, G_FILE_TEST_IS_REGULAR))
    return TRUE;

  g_autofree char *folder = g_path_get_dirname (path);
  MrFileSet *set = mr_step_open_file_set (step, folder, error);
  if (set)
    mr_file_set_remove (set, path);
  return set != NULL;
}

static gboolean
excel_finish (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  gboolean wanted = FALSE;
  const MrStep *other;

  state->finished = TRUE;
  for (guint i = 0; (other = mr_step_sibling (step, i)); i++) {
    const State *theirs = mr_step_state (other);

    if (theirs->draft == state->draft && !theirs->finished)
      return TRUE;
    if (theirs->draft == state->draft)
      wanted |= mr_step_lines (other) || !((const Params *) mr_step_params (other))->drops_empty;
  }
  if (!wanted)
    return state->draft->old || remove_old (step, params->file, error);

  MrOutput *output = mr_step_open_output (step, params->file, error);
  return output && mr_book_draft_write (state->draft, output, error);
}

static void
excel_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_clear_pointer (&state->writer, mr_sheet_writer_free);
  g_clear_pointer (&state->draft, mr_book_draft_unref);
  g_clear_pointer (&state->path, g_free);
}

static const MrParam column_params[] = {
  { .name = "name",
    MR_TEXT (Column, name),
    .holds = MR_HOLDS_COLUMN,
    .required = TRUE,
    .doc = "A column of the input." },
  { .name = "format",
    MR_TEXT (Column, format),
    .doc = "Excel's format for its numbers or dates, such as #,##0.00." },
  { .name = "width",
    MR_INTEGER (Column, width, 1, 255),
    .doc = "In characters. By default it fits the values." },
  { .name = NULL },
};

static const char *
excel_why_whole (const MrStep *step)
{
  const Params *params = mr_step_params (step);

  return params->append || params->replace > MR_REPLACE_WORKBOOK
             ? "it changes a workbook that is there already"
             : NULL;
}

static const MrParam excel_params[] = {
  { .name = "file",
    MR_PATH (Params, file),
    .required = TRUE,
    .doc = "The workbook, or - for standard output. Steps of one subjob may each write a sheet of it." },
  { .name = "sheet",
    MR_TEXT (Params, sheet),
    .fallback = "Sheet1",
    .main = TRUE,
    .doc = "The sheet's name." },
  { .name = "format",
    MR_CHOICE (Params, format, MR_CHOICES ("xlsx", "xls")),
    .doc = "By default xls if the file's name ends so, and else xlsx. A workbook that is added to keeps its "
           "own." },
  { .name = "header",
    MR_BOOLEAN (Params, header),
    .fallback = "true",
    .main = TRUE,
    .doc = "Whether a row of the columns' names comes first." },
  { .name = "bold-header",
    MR_BOOLEAN (Params, bold_header),
    .fallback = "true",
    .doc = "Whether that row is bold." },
  { .name = "font", MR_TEXT (Params, font), .doc = "The font's name, if not the workbook's own." },
  { .name = "start", MR_TEXT (Params, start), .fallback = "A1", .doc = "The first cell." },
  { .name = "append",
    MR_BOOLEAN (Params, append),
    .fallback = "false",
    .main = TRUE,
    .doc =
        "Whether the rows go under those that the sheet has. A sheet or workbook that is missing is made." },
  { .name = "check-header",
    MR_BOOLEAN (Params, checks_header),
    .fallback = "true",
    .doc = "Whether a sheet that is appended to must have the same header." },
  { .name = "replace",
    MR_CHOICE (Params, replace, MR_CHOICES ("workbook", "sheet", "rows")),
    .doc = "What gives way if the file is there: by default all of it; or only this sheet; or only its rows "
           "from `start` on." },
  { .name = "inexact",
    MR_CHOICE (Params, inexact, MR_CHOICES ("text", "round", "reject")),
    .fallback = "text",
    .doc = "What becomes of a number of more than 15 digits, or a date that Excel cannot hold: it is written "
           "as text, "
           "loses the end of its fraction if that is enough, or makes a bad row." },
  { .name = "when-full",
    MR_CHOICE (Params, overflows, MR_CHOICES ("fail", "new-sheet")),
    .fallback = "fail",
    .doc = "What happens after a sheet's last row, which is 1,048,576, or in .xls 65,536." },
  { .name = "if-empty",
    MR_CHOICE (Params, drops_empty, MR_CHOICES ("write", "remove")),
    .fallback = "write",
    .doc = "Whether there is a workbook without rows, or none. One that was to be added to stays as it is." },
  { .name = "column",
    MR_ELEMENTS (Params, columns, Column, column_params),
    .early = TRUE,
    .doc = "How a column is shown. All columns are written." },
  { .name = NULL },
};

const MrComponent mr_file_output_excel = {
  .name = "file-output-excel",
  .summary = "Write rows to a sheet of an Excel workbook, .xlsx or .xls.",
  .family = "files",
  .outside_effects = TRUE,
  .inputs = MR_PORTS ({ .name = "from" }),
  .params_size = sizeof (Params),
  .params = excel_params,
  .state_size = sizeof (State),
  .bind = excel_bind,
  .open = excel_open,
  .finish = excel_finish,
  .close = excel_close,
  .why_whole = excel_why_whole,
};
