/* The start of a delimited file: its separator, its header, and which cell is which column. What is certain
 * is worked out, and what is not is an error that names the parameter to set. */
#pragma once

#include "formats/delimited/split.h"
#include "formats/text/source.h"

enum { MR_MOST_DELIMITED_COLUMNS = 100000 };

typedef struct {
  MrDialect dialect; /* with an empty separator if the file is to tell */
  gboolean has_header;
  gboolean keeps_spaces;  /* even those after each separator of a file whose header has them too */
  gboolean ragged;        /* rows may be longer than the header */
  const MrSchema *schema; /* NULL if the file is to tell */
  gboolean learned;       /* the schema is an earlier file's, so no other column may be passed over */
} MrHeaderQuery;

typedef struct {
  MrDialect dialect;
  guint width;        /* the cells of a row */
  guint least;        /* those that it cannot lack: a header may end in cells without a name */
  guint count;        /* of columns */
  guint *places;      /* each one's cell */
  const char **names; /* each one's name, if the query had no schema */
  guint title_lines;
  gboolean empty; /* the file has not even a header */
} MrHeader;

/* For a cutter's `begin`. Drops the lines before the first row. The result lives in `arena`. */
gboolean mr_header_read (MrTextSource *source, const MrHeaderQuery *query, MrArena *arena, MrHeader *header,
                         GError **error);
