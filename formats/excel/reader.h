/* Workbooks to typed columns. Open, take batches in order, and read each on any thread. */
#pragma once

#include "engine/data/batch.h"
#include "engine/io/fence.h"
#include "formats/excel/table.h"
#include "formats/excel/values.h"

/* One way to name sheets. */
typedef struct {
  const char *name;
  const char *pattern; /* a regular expression */
  gint64 number;       /* from 1, or MR_UNSET */
  gboolean optional;
  gboolean loose; /* if no sheet has the name, it may have * and ? for any characters, or be a number */
} MrSheetChoice;

typedef enum {
  MR_EMPTY_SHEET_ROWS_SKIP,
  MR_EMPTY_SHEET_ROWS_KEEP,
  MR_EMPTY_SHEET_ROWS_STOP,
  MR_EMPTY_SHEET_ROWS_KEEP_STORED, /* those that the file leaves out do not even count for `skip` */
} MrEmptySheetRows;

/* A stop at an empty row may end all of a file's sheets. Further, `skip` may be for its first alone, and
 * `footer` for its last. */
typedef enum { MR_JOIN_SHEETS_NOT, MR_JOIN_SHEETS_FOR_STOP, MR_JOIN_SHEETS_FOR_ALL } MrJoinSheets;

typedef struct {
  char *file, *range;
  const MrFence *fence; /* or NULL */
  gint64 skip, footer, limit, most_unpacked;
  gboolean header;
  int joins_sheets;
  int empty_rows;
} MrExcelOptions;

typedef struct MrExcelReader MrExcelReader;

gboolean mr_sheet_choice_check (const MrSheetChoice *choice, GError **error);

/* Copies what it needs of its arguments. With no choices it reads one sheet of each file. Without
 * a schema the first sheet tells the columns, and `learned` says that one did so before. */
MrExcelReader *mr_excel_reader_open (const MrExcelOptions *options, const MrSheetChoice *choices,
                                     guint n_choices, const MrSchema *schema, gboolean learned,
                                     const MrCancel *cancel, GError **error);
void mr_excel_reader_close (MrExcelReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrExcelReader, mr_excel_reader_close)

const MrSchema *mr_excel_reader_schema (const MrExcelReader *reader);

/* What the user should be told so far. */
typedef struct {
  guint64 title_rows;
  guint empty_sheets, other_sheets; /* the latter were not read, since none was chosen */
  const char *sheet;                /* the last that gave rows, or NULL */
} MrExcelFindings;

MrExcelFindings mr_excel_reader_findings (const MrExcelReader *reader);

/* Some rows of one sheet. */
typedef struct {
  const MrBook *book;
  const char *sheet;
  MrSheetTable table;
  gboolean keeps_empty;
  gboolean lossless; /* a cell that is no column's must be empty */
  guint32 count;
  MrText *rows, *originals;
  guint64 *numbers, *offsets;
} MrExcelBatch;

/* At most `most` rows, and a count of 0 at the end. The arena keeps the workbook open. */
MrExcelBatch *mr_excel_reader_next (MrExcelReader *reader, guint32 most, MrArena *arena, MrOrigin *origin,
                                    GError **error);
