/* Goes through the records of a file, a batch at a time, and gets back to a known place without reading all
 * that lies before it. */
#pragma once

#include "formats/cobol/decode/reader.h"
#include "formats/cobol/framing/framer.h"

/* A file, and all that a reader knows before it opens it. */
typedef struct {
  const char *path;
  MrCompression compression;
  const MrFraming *framing;
  const MrRules *rules;
  const MrReader *reader;
  const MrRecordGuide *guide;
} MrRecordSource;

typedef struct {
  MrOrigin batch;     /* it has no records before the first move, nor after a failure */
  gboolean ends_file; /* the batch has the last record */
  gboolean has_ended; /* no batch follows */
  GError *failure;    /* why, unless the file has simply ended */
  MrInput *input;
  MrFramer *framer; /* NULL if the file cannot be opened, or its record format cannot be worked out */

  const MrRecordSource *source;
  MrRecordGuide guide;
  MrArena *arena; /* the batch's */
} MrRecordCursor;

MrRecordCursor *mr_record_cursor_new (const MrRecordSource *source);
void mr_record_cursor_free (MrRecordCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRecordCursor, mr_record_cursor_free)

/* Cuts the next batch, of at most `most` records. FALSE if there is none; at the end of the file the last one
 * stays. */
gboolean mr_record_cursor_next (MrRecordCursor *cursor, guint32 most);

/* The batch, with the records blamed that are bad in themselves. */
MrReading *mr_record_cursor_read (const MrRecordCursor *cursor);

/* For a new cursor: skips as far as it can towards a record, by reckoning or by one of `marks`, so that a
 * later batch has that record, or else the last. The marks are of MrFramerMark, from cursors on the same
 * source. It may leave the first record as its batch. */
void mr_record_cursor_approach (MrRecordCursor *cursor, guint64 record, const GArray *marks);
