/* What the components that write text files share: appending, splitting, a file for each key, and encoding.
 * They make lines of UTF-8, and a sink does the rest.
 *
 * Check in bind. In open make a sink, make a writer for its line end, and begin. Write in the stage. */
#pragma once

#include "engine/run/component.h"

typedef enum { MR_LINE_END_LF, MR_LINE_END_CRLF, MR_LINE_END_NONE } MrLineEnd;

typedef struct {
  char *file, *zip_entry;
  int compression; /* an MrCompression */
  gboolean append;
  gint64 split_rows, first_part;
  int must_be_new, drops_empty;

  /* All zero is UTF-8 without a mark, and LF. */
  char *encoding;
  int replaces;
  gboolean byte_order_mark;
  char *row_separator; /* in place of a line end, or NULL */
  int line_end;        /* an MrLineEnd, or MR_UNSET to follow the file that is appended to */
} MrSinkParams;

/* Both describe an MrSinkParams: where the rows go, and how they are encoded. */
extern const MrParam mr_sink_params[], mr_sink_encoding_params[];

typedef struct MrSink MrSink;

/* Finds what open would, without touching a file. */
gboolean mr_sink_check (MrStep *step, const MrSinkParams *params, GError **error);

MrSink *mr_sink_new (MrStep *step, const MrSinkParams *params, GError **error);
void mr_sink_free (MrSink *sink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSink, mr_sink_free)

const char *mr_sink_line_end (const MrSink *sink);

/* May refuse to append to a file that starts so. The text is UTF-8 without a mark, and not empty. */
typedef gboolean (*MrStartCheck) (void *data, MrText start, GError **error);

/* For the `why_whole` of a component. */
const char *mr_sink_why_whole (const MrSinkParams *params);

/* Before mr_sink_begin(), for a format whose parts are to be joined end to end: of several shares, only the
 * first gets the header and the byte order mark. */
void mr_sink_join_parts (MrSink *sink);

/* `header` starts each file. `check` may be NULL. */
gboolean mr_sink_begin (MrSink *sink, MrText header, MrStartCheck check, void *data, GError **error);

/* Makes one line for each of the batch's rows, or a fault. */
typedef MrLines (*MrMakeLines) (void *data, const MrBatch *batch, MrArena *arena, MrFaults *faults);

void mr_sink_write (MrSink *sink, MrTask *task, const MrBatch *batch, MrMakeLines make, void *data);

/* `footer` ends each file. */
gboolean mr_sink_finish (MrSink *sink, const char *footer, GError **error);

/* For a format whose files are not just their rows' lines. A series is the parts of one file's name. */

typedef struct {
  /* Gets the lines in order, and in UTF-8. */
  gboolean (*take) (void *data, guint series, const MrLines *lines, guint32 first, guint32 end,
                    GError **error);
  gboolean (*finish) (void *data, guint n_series, GError **error);
  GDestroyNotify free;
  void *data;
} MrSinkRelay;

/* Before mr_sink_begin(). The relay then writes by the calls below. */
void mr_sink_divert (MrSink *sink, MrSinkRelay relay);

/* Whether the next row that is counted begins a part. */
gboolean mr_sink_is_full (const MrSink *sink, guint series);
gboolean mr_sink_count_row (MrSink *sink, guint series, GError **error);
gboolean mr_sink_put (MrSink *sink, guint series, MrText text, GError **error);
