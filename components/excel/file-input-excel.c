/* Reads .xlsx and .xls: a sheet is unpacked and cut into rows in order, and all else is done in parallel. */
#include "components/files/cell-params.h"
#include "components/files/sample-table.h"
#include "components/files/source-params.h"
#include "formats/excel/grid.h"

/* The cells of one batch, which bounds its memory however wide the rows are. */
enum { MOST_CELLS = 1 << 17 };

typedef struct {
  const MrNode *node;
  char *name, *pattern;
  gint64 number;
  gboolean optional;
} Sheet;

typedef struct {
  MrHeadedColumn headed;
  char *date_text;
} Column;

typedef struct {
  MrExcelOptions excel;
  int if_missing, error_cells, numbers, results;
  gboolean publishes_sheet, reject_values;
  char *sheet, *sheet_column, *date_text;
  GPtrArray *sheets; /* of Sheet */
  MrCellSyntax style;
  GPtrArray *columns; /* of Column */

  const MrSchema *schema, *headings; /* without the sheet's name */
  MrSheetColumn *readers;
  MrExcelReader **opened; /* holds the reader from which bind learned the columns, until open takes it */
} Params;

typedef struct {
  MrExcelReader *reader; /* NULL if the file is missing */
} State;

static MrExcelReader *
open_reader (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autofree MrSheetChoice *choices = g_new (MrSheetChoice, params->sheets->len + 1);
  guint count = 0;

  if (params->sheet)
    choices[count++] = (MrSheetChoice){ .name = params->sheet, .number = MR_UNSET, .loose = TRUE };
  for (guint i = 0; i < params->sheets->len; i++) {
    const Sheet *sheet = params->sheets->pdata[i];

    choices[count] = (MrSheetChoice){ sheet->name, sheet->pattern, sheet->number, sheet->optional, FALSE };
    if (!mr_sheet_choice_check (&choices[count++], error))
      return NULL;
  }
  return mr_excel_reader_open (&params->excel, choices, count, params->headings, params->columns->len == 0,
                               mr_step_cancel (step), error);
}

static void
close_unused (gpointer holder)
{
  g_clear_pointer ((MrExcelReader **) holder, mr_excel_reader_close);
  g_free (holder);
}

static gboolean
learn_columns (MrStep *step, Params *params, const MrCellReader ***readers, GError **error)
{
  params->opened = mr_step_own (step, g_new (MrExcelReader *, 1), close_unused);
  if (!(*params->opened = open_reader (step, error)))
    return FALSE;
  params->schema = mr_step_own (step, mr_schema_ref (mr_excel_reader_schema (*params->opened)),
                                (GDestroyNotify) mr_schema_unref);
  *readers = mr_cell_readers_for (step, params->schema, &params->style, error);
  return *readers != NULL;
}

static gboolean
declare_columns (MrStep *step, Params *params, const MrCellReader ***readers, GError **error)
{
  params->schema = mr_cell_columns_bind (step, params->columns, &params->style, readers, error);
  return params->schema != NULL;
}

static const char *
either (const char *own, const char *shared)
{
  return own ? own : shared;
}

static gboolean
bind_column (MrStep *step, guint i, const MrCellReader *reader, GError **error)
{
  static const Column learned = { 0 };
  const Params *params = mr_step_params (step);
  const Column *column = params->columns->len ? params->columns->pdata[i] : &learned;
  const char *date_text = either (column->date_text, params->date_text);
  gboolean shows_dates = g_strcmp0 (date_text, "shown") == 0;
  MrDatePattern *pattern = date_text && !shows_dates ? mr_date_pattern_new (date_text, error) : NULL;

  params->readers[i] = (MrSheetColumn){
    .reader = reader,
    .zone = mr_env_settings (mr_step_env (step))->zone,
    .point =
        *either (column->headed.cell.style.decimal_separator, either (params->style.decimal_separator, ".")),
    .null_text = either (column->headed.cell.style.null_text, params->style.null_text),
    .error_cells = params->error_cells,
    .numbers = { params->numbers, params->results != MR_UNSET ? params->results : params->numbers },
    .shows_dates = shows_dates,
    .date_text = pattern ? mr_step_own (step, pattern, (GDestroyNotify) mr_date_pattern_free) : NULL,
  };
  return pattern || !date_text || shows_dates;
}

static gboolean
bind_columns (MrStep *step, Params *params, const MrCellReader *const *readers, GError **error)
{
  params->readers = mr_step_own (step, g_new (MrSheetColumn, params->schema->count), g_free);
  for (guint i = 0; i < params->schema->count; i++)
    if (!bind_column (step, i, readers[i], error))
      return FALSE;
  params->headings = mr_headed_columns_schema (step, params->columns, params->schema);
  return TRUE;
}

static gboolean
set_schema (MrStep *step, const Params *params, GError **error)
{
  g_autoptr (MrSchema) schema = mr_schema_new ();

  for (guint i = 0; i < params->schema->count; i++)
    mr_schema_add (schema, mr_field_ref (params->schema->fields[i]));
  if (params->sheet_column && mr_schema_find (schema, params->sheet_column) >= 0)
    return mr_fail (error, MR_ERROR_INVALID, "sheet-column: there is a column %s already",
                    params->sheet_column);
  if (params->sheet_column)
    mr_schema_add (schema, mr_field_new (params->sheet_column, MR_TYPE_STRING));
  mr_step_set_schema (step, 0, schema);
  if (params->reject_values)
    mr_step_show_values_in_rejects (step);
  return TRUE;
}

/* What is still to be evaluated is not there yet, and is checked in open. */
static gboolean
check_choices (MrStep *step, const Params *params, GError **error)
{
  MrCellRange range;

  for (guint i = 0; i < params->sheets->len; i++) {
    const Sheet *sheet = params->sheets->pdata[i];
    MrSheetChoice choice = { sheet->name, sheet->pattern, sheet->number, sheet->optional, FALSE };

    if ((sheet->name || sheet->pattern) && !mr_sheet_choice_check (&choice, error))
      return mr_step_blame (step, sheet->node);
  }
  return mr_cell_range_read ("range", params->excel.range, &range, error);
}

static gboolean
excel_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  const MrCellReader **readers;

  params->excel.fence = mr_step_fence (step);
  if (!check_choices (step, params, error))
    return FALSE;
  if (params->columns->len == 0 && !mr_source_may_peek (step, params->excel.file)) {
    mr_step_defer (step);
    return TRUE;
  }
  if (!(params->columns->len ? declare_columns : learn_columns) (step, params, &readers, error))
    return FALSE;
  if (params->publishes_sheet)
    mr_step_change_state (step);
  return bind_columns (step, params, readers, error) && set_schema (step, params, error);
}

static gboolean
excel_open (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);

  if (params->opened && *params->opened)
    state->reader = g_steal_pointer (params->opened);
  else if (mr_source_is_absent (step, params->excel.file, params->if_missing))
    return TRUE;
  else
    state->reader = open_reader (step, error);
  return state->reader != NULL;
}

static gboolean
excel_frame (MrStep *step, MrTask *task, guint32 most, MrOrigin *origin, GError **error)
{
  const Params *params = mr_step_params (step);
  MrExcelReader *reader = ((const State *) mr_step_state (step))->reader;
  MrArena *arena = mr_task_arena (task);

  if (!reader)
    return TRUE;

  MrExcelBatch *read = *mr_task_slot (task) = mr_excel_reader_next (
      reader, CLAMP (MOST_CELLS / params->schema->count, 1, most), arena, origin, error);
  if (!read || !read->count)
    return read != NULL;
  mr_task_name_lines (task, mr_arena_printf (arena, "sheet \"%s\", row", read->sheet));
  if (params->publishes_sheet)
    mr_step_publish_text (step, "CURRENT_SHEET", read->sheet);
  return TRUE;
}

static void
excel_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  MrExcelBatch *read = *mr_task_slot (task);
  MrArena *arena = mr_task_arena (task);
  MrColumn *columns = mr_arena_array0 (arena, MrColumn, params->schema->count + 1);
  MrExcelRows rows =
      mr_excel_read (read, params->readers, mr_step_needed (step, 0), columns, arena, mr_task_faults (task));

  if (params->sheet_column) {
    MrColumn *names = &columns[params->schema->count];

    *names = mr_column_new (MR_TYPE_STRING, batch->length, arena);
    for (guint32 row = 0; row < batch->length; row++)
      names->texts[row] = row ? names->texts[0] : mr_text_copy (mr_text_of (read->sheet), arena);
  }
  if (rows.damage.reason)
    mr_task_fail (task, rows.damage.row, 0, rows.damage.reason);
  mr_task_filter (task, rows.empty);
  mr_task_emit (task, 0, (MrBatch){ .columns = columns, .length = batch->length, .rows = rows.rows });
}

static gboolean
excel_finish (MrStep *step, GError **error)
{
  const MrExcelReader *reader = ((const State *) mr_step_state (step))->reader;
  MrExcelFindings found = reader ? mr_excel_reader_findings (reader) : (MrExcelFindings){ 0 };

  if (found.title_rows)
    mr_step_note (step, "passed over %" G_GUINT64_FORMAT " %s above the header", found.title_rows,
                  found.title_rows == 1 ? "row" : "rows");
  if (found.empty_sheets)
    mr_step_note (step, "%u %s empty, without even a header", found.empty_sheets,
                  found.empty_sheets == 1 ? "sheet was" : "sheets were");
  if (found.other_sheets)
    mr_step_note (step, "read only one sheet%s%s%s, and not %u more; sheet=\"*\" reads all",
                  found.sheet ? ", \"" : "", found.sheet ? found.sheet : "", found.sheet ? "\"" : "",
                  found.other_sheets);
  mr_step_publish_text (step, "CURRENT_SHEET", found.sheet);
  return TRUE;
}

static void
excel_close (MrStep *step)
{
  g_clear_pointer (&((State *) mr_step_state (step))->reader, mr_excel_reader_close);
}

static gboolean
fill_sample (const Params *params, MrSampleTable *table, GError **error)
{
  MrArena *arena = mr_sample_table_arena (table);

  while (mr_sample_table_room (table)) {
    MrColumn *columns = mr_arena_array0 (arena, MrColumn, params->schema->count);
    MrExcelBatch *batch =
        mr_excel_reader_next (*params->opened, mr_sample_table_room (table), arena, &(MrOrigin){ 0 }, error);
    MrFaults faults = { 0 };

    if (!batch || !batch->count)
      return batch != NULL;

    MrRows rows =
        mr_excel_read (batch, params->readers, mr_sample_table_needed (table), columns, arena, &faults).rows;
    mr_sample_table_add (table, columns, batch->count, rows, &faults);
  }
  return TRUE;
}

static gboolean
excel_propose (MrStep *step, MrProposal *proposal, GError **error)
{
  Params *params = mr_step_params (step);
  const MrCellReader **readers;

  params->schema = NULL;
  if (!learn_columns (step, params, &readers, error) || !bind_columns (step, params, readers, error))
    return FALSE;

  g_autoptr (MrSampleTable) table = mr_sample_table_new (params->schema, &params->style, FALSE);
  if (!fill_sample (params, table, error))
    return FALSE;
  mr_sample_table_propose (table, proposal);
  return TRUE;
}

static const char *const number_choices[] = { "auto", "exact", "15-digits", "shown", "java-shown", NULL };

static const MrParam sheet_params[] = {
  { .name = "name", MR_TEXT (Sheet, name), .doc = "Its name, in any case." },
  { .name = "number",
    MR_INTEGER (Sheet, number, 1, G_MAXINT32),
    .doc = "Its place among all sheets, from 1." },
  { .name = "pattern", MR_TEXT (Sheet, pattern), .doc = "A regular expression that whole names match." },
  { .name = "optional",
    MR_BOOLEAN (Sheet, optional),
    .fallback = "false",
    .doc = "Whether the workbook may lack it, as long as it has some sheet to read." },
  { .name = NULL },
};

static const MrParam column_params[] = {
  { MR_INCLUDE (Column, headed, mr_headed_column_params) },
  { .name = "date-text", MR_TEXT (Column, date_text), .doc = "In place of the step's." },
  { .name = NULL },
};

static const MrParam excel_params[] = {
  { .name = "file",
    MR_PATH (Params, excel.file),
    .required = TRUE,
    .doc = "The workbook, a pattern such as *.xlsx for several in the order of their names, or - for "
           "standard input." },
  { MR_INCLUDE (Params, if_missing, mr_if_missing_params) },
  { .name = "sheet",
    MR_TEXT (Params, sheet),
    .main = TRUE,
    .doc = "A name, a number from 1, or with * and ? all that fit and are not hidden. By default the first "
           "that is not hidden." },
  { .name = "range",
    MR_TEXT (Params, excel.range),
    .main = TRUE,
    .doc = "The cells to read, header included: B3:F100, B3 and on, or B:F." },
  { .name = "skip",
    MR_INTEGER (Params, excel.skip, 0, MR_SHEET_ROWS),
    .fallback = "0",
    .doc = "Rows to pass over at the start of each sheet's range, before any header." },
  { .name = "footer",
    MR_INTEGER (Params, excel.footer, 0, MR_SHEET_ROWS),
    .fallback = "0",
    .doc = "Rows to pass over at the end of each sheet." },
  { .name = "limit",
    MR_INTEGER (Params, excel.limit, 0, G_MAXINT64),
    .doc = "The most rows to read, good or bad, of all sheets together." },
  { .name = "header",
    MR_BOOLEAN (Params, excel.header),
    .fallback = "true",
    .main = TRUE,
    .doc = "Whether a row of names comes first. Without one, columns are taken in their order." },
  { .name = "join-sheets",
    MR_CHOICE (Params, excel.joins_sheets, MR_CHOICES ("none", "stop", "all")),
    .fallback = "none",
    .doc =
        "Whether a workbook's sheets count as one for a stop at an empty row, or for skip and footer too." },
  { .name = "empty-rows",
    MR_CHOICE (Params, excel.empty_rows, MR_CHOICES ("skip", "keep", "stop", "keep-stored")),
    .fallback = "skip",
    .doc = "Whether a row without values is passed over, is a row, or ends its sheet. With the last it is a "
           "row if the file stores it." },
  { .name = "error-cells",
    MR_CHOICE (Params, error_cells, MR_CHOICES ("reject", "empty", "text")),
    .fallback = "reject",
    .early = TRUE,
    .doc = "Whether a cell with an error such as #N/A makes a bad row, is empty, or is that text." },
  { .name = "numbers",
    MR_CHOICE (Params, numbers, number_choices),
    .fallback = "auto",
    .early = TRUE,
    .doc = "How many of a number's digits are read: all for a float or double and else Excel's 15; all; "
           "those 15; "
           "or those that its cell's format shows, in Excel or in Java. A string column then gets that "
           "format's zeros and marks too." },
  { .name = "results",
    MR_CHOICE (Params, results, number_choices),
    .early = TRUE,
    .doc = "The same for the results of formulas, if they differ." },
  { .name = "publish-sheet",
    MR_BOOLEAN (Params, publishes_sheet),
    .fallback = "false",
    .early = TRUE,
    .doc = "Whether ID_CURRENT_SHEET in globalMap follows the rows, which then go one at a time. "
           "sheet-column is faster." },
  { .name = "date-text",
    MR_TEXT (Params, date_text),
    .early = TRUE,
    .doc = "The pattern in which a string column gets dates and times, by default ISO 8601. With `shown` it "
           "is their cells' formats." },
  { .name = "sheet-column",
    MR_TEXT (Params, sheet_column),
    .holds = MR_HOLDS_NEW_COLUMN,
    .early = TRUE,
    .doc = "Adds a column of this name, with the name of each row's sheet." },
  { .name = "max-unpacked-size",
    MR_INTEGER (Params, excel.most_unpacked, 1, G_MAXINT64),
    .fallback = G_STRINGIFY (MR_USUAL_MOST_UNPACKED),
    .doc = "The most bytes that one sheet may unpack to. A larger one is refused before it is read." },
  { MR_INCLUDE (Params, reject_values, mr_reject_values_params) },
  { MR_INCLUDE (Params, style, mr_cell_style_params) },
  { .name = "sheet",
    MR_ELEMENTS (Params, sheets, Sheet, sheet_params),
    .doc = "One of several choices of sheets, which are read in this order." },
  { .name = "column",
    MR_ELEMENTS (Params, columns, Column, column_params),
    .early = TRUE,
    .main = TRUE,
    .doc = "A column to read, found by its name in the header. With none, all are read as text." },
  { .name = NULL },
};

const MrComponent mr_file_input_excel = {
  .name = "file-input-excel",
  .summary = "Read sheets of an Excel workbook, .xlsx or .xls.",
  .publishes = MR_CHOICES ("String CURRENT_SHEET"),
  .family = "files",
  .text_records = TRUE,
  .outputs =
      MR_PORTS ({ .name = "out", .doc = "A row for each of the sheet's. Empty rows count as filtered." }),
  .params_size = sizeof (Params),
  .params = excel_params,
  .state_size = sizeof (State),
  .bind = excel_bind,
  .open = excel_open,
  .frame = excel_frame,
  .push = excel_push,
  .finish = excel_finish,
  .close = excel_close,
  .propose = excel_propose,
};
