/* The records of a set of files, or of one share of it, framed and ready to be read.
 *
 * Where records have parents, a share starts only with one that has none, and so has whole families. */
#pragma once

#include "engine/io/file-walk.h"
#include "formats/cobol/decode/reader.h"
#include "formats/cobol/framing/framer.h"

/* What it points to outlives the files. */
typedef struct {
  const char *pattern;
  const MrFence *fence;
  MrCompression compression;
  const MrShare *share; /* or NULL */
  const MrCancel *cancel;
  const MrFraming *framing;
  const MrRecordGuide *guide;
  const MrRules *rules;
  const MrFamilies *families;
  const MrReader *reader;
  const char *measuring; /* spells what the lengths depend on, should the records give their own */
} MrRecordFilesOptions;

typedef struct MrRecordFiles MrRecordFiles;

/* Opens the first file. */
MrRecordFiles *mr_record_files_open (const MrRecordFilesOptions *options, GError **error);
void mr_record_files_close (MrRecordFiles *files);

/* As mr_framer_next(). `*reading` is set unless the count is 0. */
gboolean mr_record_files_next (MrRecordFiles *files, guint32 most, MrArena *arena, MrOrigin *origin,
                               MrReading **reading, GError **error);

/* That of the only file, if it is open and has decided on one; else NULL. */
const MrFraming *mr_record_files_framing (const MrRecordFiles *files);

/* Bytes of the current file as stored: those read, and the total or 0. */
void mr_record_files_progress (const MrRecordFiles *files, guint64 *done, guint64 *total);
