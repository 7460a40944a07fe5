/* One delimited record or value to its cells, a byte at a time. This defines the syntax, which the vector
 * code follows.
 *
 * A quote opens a cell only at its start, after spaces if any; elsewhere it is data, as in `5" disk`. Inside,
 * a doubled quote is one. An escape makes data of a quote, an escape, a separator or a line end after it, and
 * is itself data before anything else. */
#pragma once

#include "formats/text/separator.h"

typedef struct {
  MrText separator;   /* borrowed */
  char quote, escape; /* 0 for none */
  gboolean spaced;    /* spaces at the start of a cell are no part of it */
} MrDialect;

/* From parameters as a job writes them. `quote` and `escape` may be NULL or empty. The separator has been
 * through mr_separator_unescape(). */
gboolean mr_dialect_init (MrDialect *dialect, const char *separator, const char *quote, const char *escape,
                          GError **error);

typedef enum { MR_SPLIT_GOOD, MR_SPLIT_UNCLOSED, MR_SPLIT_TEXT_AFTER_QUOTE } MrSplitFlaw;

typedef struct {
  gsize count;      /* of all cells, which is at least 1 */
  gsize filled;     /* of those up to the last that is not blank */
  MrSplitFlaw flaw; /* the first */
  MrText flawed;    /* that cell as written */
} MrSplitting;

/* Gives the first `most` cells. They are views of `text`, or in the arena where they had to be changed. */
MrSplitting mr_delimited_split (const MrDialect *dialect, MrText text, MrText *cells, gsize most,
                                MrArena *arena);

/* The same cells as they are written, with their quotes. Gives how many of the `most` there are. */
gsize mr_delimited_locate (const MrDialect *dialect, MrText text, MrText *cells, gsize most);

/* Whether the text is only separators, spaces and tabs, as a spreadsheet saves an empty row. */
gboolean mr_delimited_is_blank (const MrDialect *dialect, MrText text);

/* The reason for a fault, of a split that has a flaw. */
const char *mr_split_explain (const MrSplitting *split, MrArena *arena);

/* The size of the record at the start of `text` with its line end, or 0 if it does not end there. */
gsize mr_delimited_measure (const MrDialect *dialect, MrText text, MrText line_end);
