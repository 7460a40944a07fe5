/* Puts framing around encoded records. The bytes do not depend on how the records are cut into batches.
 *
 * For each file: new, write what mr_frame_writer_start() gives, frame every batch, write what
 * mr_frame_writer_finish() gives, free. */
#pragma once

#include "engine/data/batch.h"
#include "formats/cobol/framing/framing.h"
#include "formats/text/codepage.h"

typedef struct MrFrameWriter MrFrameWriter;

/* Whether batches must be framed one at a time and in order. Otherwise any number may be at once. */
gboolean mr_frame_writer_is_ordered (const MrFraming *framing);

/* `shortest` and `longest` are those of the layouts. A format that is not given is fixed. */
MrFrameWriter *mr_frame_writer_new (const MrFraming *framing, const MrCodePage *code_page, guint32 shortest,
                                    guint32 longest, GError **error);
void mr_frame_writer_free (MrFrameWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFrameWriter, mr_frame_writer_free)

/* What comes before the first record and after the last. Both last as long as the writer. */
MrText mr_frame_writer_start (const MrFrameWriter *writer);
MrText mr_frame_writer_finish (MrFrameWriter *writer);

/* The faults that framing these records would give, for one who must leave out several together. */
void mr_frame_writer_check (const MrFrameWriter *writer, const MrText *records, MrRows rows, MrFaults *faults,
                            MrArena *arena);

/* Frames `records[row]` for each of `rows`: the bytes of the layout alone, in padded memory. Prefix, suffix
 * and the rest of a fixed record become spaces. A record that the format cannot hold is a fault, and has no
 * piece in the result. Fixed records that lie end to end and need nothing added are not copied. */
MrLines mr_frame_writer_frame (MrFrameWriter *writer, const MrText *records, MrRows rows, MrFaults *faults,
                               MrArena *arena);
