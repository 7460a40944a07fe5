/* Delimited files to typed columns. Open, then mr_delimited_reader_hold() after each chunk that the source
 * gives, then mr_delimited_read() for that chunk on any thread. */
#pragma once

#include "formats/delimited/header.h"
#include "formats/text/cell-reader.h"

typedef enum { MR_SHORT_ROWS_REJECT, MR_SHORT_ROWS_NULL, MR_SHORT_ROWS_EMPTY } MrShortRows;
typedef enum { MR_LONG_ROWS_REJECT, MR_LONG_ROWS_CUT } MrLongRows;
typedef enum {
  MR_EMPTY_ROWS_SKIP,
  MR_EMPTY_ROWS_KEEP,
  MR_EMPTY_ROWS_SKIP_LINES,
  MR_EMPTY_ROWS_KEEP_LINES
} MrEmptyRows;

typedef struct {
  char *separator; /* NULL if each file is to tell */
  char *quote, *escape;
  gboolean header;
  gboolean keeps_spaces;   /* see MrHeaderQuery */
  gboolean reads_bad_rows; /* so that every row of the result has a value or a null */
  int short_rows, long_rows, empty_rows;
} MrDelimitedOptions;

typedef struct MrDelimitedReader MrDelimitedReader;

gboolean mr_delimited_options_check (const MrDelimitedOptions *options, const MrTextOptions *text,
                                     GError **error);

/* Without a schema the first file tells the columns. `learned` says that one did so before. */
MrDelimitedReader *mr_delimited_reader_open (const MrDelimitedOptions *options, const MrTextOptions *text,
                                             const MrSchema *schema, gboolean learned, const MrCancel *cancel,
                                             GError **error);
void mr_delimited_reader_close (MrDelimitedReader *reader);

const MrSchema *mr_delimited_reader_schema (const MrDelimitedReader *reader);
MrTextSource *mr_delimited_reader_source (const MrDelimitedReader *reader);

/* That of the file that is being read. */
MrText mr_delimited_reader_separator (const MrDelimitedReader *reader);

/* What the user should be told of the files so far. */
typedef struct {
  guint64 title_lines; /* above headers, and passed over */
  guint empty_files, spaced_files;
} MrDelimitedFindings;

MrDelimitedFindings mr_delimited_reader_findings (const MrDelimitedReader *reader);

/* A chunk, with what is known of its file. */
typedef struct {
  MrTextChunk *chunk;
  MrDelimitedOptions options; /* without its strings */
  MrHeader header;
  gboolean lossless; /* a cell that is no column's must be empty */

  /* The results. */
  MrColumn *columns;
  MrRows rows, blank;
  MrFault unclosed; /* has a reason if a quote has swallowed lines, after which no row can be trusted */
} MrDelimitedBatch;

MrDelimitedBatch *mr_delimited_reader_hold (const MrDelimitedReader *reader, MrTextChunk *chunk,
                                            MrArena *arena);

/* `readers` and `needed` have an entry for each column. */
void mr_delimited_read (MrDelimitedBatch *batch, const MrCellReader *const *readers, const gboolean *needed,
                        MrArena *arena, MrFaults *faults);
