/* Finds the rows of one JSON file in bounded memory, a few at each call. Private to formats/json.
 *
 * A file is any number of documents. A value that is small, or that a path needs whole, is held and searched.
 * The stream goes down into any other, with the states of the loop and of each outer query. Entries that are
 * all rows are only cut apart, and checking them is left to whoever decodes them.
 *
 * An outer value may come after its rows, in a value that is too large to hold. A second stream over the same
 * file then runs ahead to find it. */
#pragma once

#include "formats/json/framer.h"
#include "formats/json/window.h"

typedef struct MrJsonStream MrJsonStream;

/* Rows that last until the next call. They are a run of spans from `text` on, or a list, or one bad line. */
typedef struct {
  MrText text;
  guint64 offset, line; /* of the text */
  guint32 count;
  gboolean on_top; /* the spans are documents, and not parts of one */
  const MrJsonSpan *spans;
  const MrText *outer; /* for all of the spans */
  const MrJsonRow *rows;
} MrJsonYield;

/* The arguments outlive the result. */
MrJsonStream *mr_json_stream_open (const char *path, const MrJsonOptions *options, const MrJsonLoop *loop,
                                   const MrCancel *cancel, GError **error);
void mr_json_stream_close (MrJsonStream *stream);

MrJsonWindow *mr_json_stream_window (MrJsonStream *stream);

/* Takes a step, which may yield no rows, and as a run no more than `most`. At the end it sets `ended`. */
gboolean mr_json_stream_step (MrJsonStream *stream, guint32 most, MrJsonYield *yield, gboolean *ended,
                              GError **error);

/* Whether the next step is likely to read. */
gboolean mr_json_stream_is_drained (MrJsonStream *stream);

/* Between steps: the place, if another stream could go on from there. That is so after the first row, between
 * documents and in an array whose rows need nothing from around them. */
gboolean mr_json_stream_mark (const MrJsonStream *stream, MrFrameMark *mark);

/* Goes on from a later mark, if it is between documents or in the same array. */
gboolean mr_json_stream_jump (MrJsonStream *stream, const MrFrameMark *mark);

/* At the end: why there was no row, as mr_json_trail_explain(), or which documents had none; or NULL. */
char *mr_json_stream_remark (const MrJsonStream *stream, gboolean *is_mistake);
