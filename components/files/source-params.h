/* What the components that read text files share. They set `text_records`, open an MrTextSource, call
 * mr_source_frame() in frame, and start their stage with mr_text_chunk_decode(). */
#pragma once

#include "engine/run/component.h"
#include "formats/text/source.h"

/* Describes an MrTextOptions: file, compression, encoding, row-separator, skip, footer, limit and
 * max-record-size. */
extern const MrParam mr_source_params[];

/* Describes an int: if-missing. */
extern const MrParam mr_if_missing_params[];

/* Describes a gboolean, for mr_step_show_values_in_rejects(). */
extern const MrParam mr_reject_values_params[];

/* In bind: whether the step may take its columns from the file now. A check must not use up a pipe, and does
 * not mind a file that is still to come. */
gboolean mr_source_may_peek (const MrStep *step, const char *path);

/* In open: whether that lets the step do without its file, which is not there. */
gboolean mr_source_is_absent (MrStep *step, const char *path, int if_missing);

/* In open: the options with `is_absent` and `share` set. */
MrTextOptions mr_source_options (MrStep *step, const MrTextOptions *given);

/* Reports progress, and leaves the MrTextChunk in the task's slot. */
gboolean mr_source_frame (MrStep *step, MrTask *task, MrTextSource *source, guint32 most, MrOrigin *origin,
                          GError **error);

/* At the end of locate: turns the decoded record, and the places of its fields, back into the file's bytes.
 */
void mr_source_restore (const MrTextChunk *chunk, MrRecordPlace *place, MrArena *arena);

/* For a stage that takes whole records: decodes the chunk into one column of them, without their line ends.
 * Those that are blank are filtered. `is_blank` may be NULL. */
MrBatch mr_source_lines (MrTask *task, gboolean (*is_blank) (void *data, MrText record), void *data);
