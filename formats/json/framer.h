/* Cuts the rows of a loop out of JSON files, in order, so that they can be decoded in parallel.
 *
 * A file holds any number of documents, with or without white space between them; JSON Lines is one such. */
#pragma once

#include "engine/data/batch.h"
#include "engine/io/file-walk.h"
#include "formats/json/loop.h"

/* A reason and its place, which a line does not tell where a file has but one. */
#define MR_JSON_AT_BYTE "%s (at byte %" G_GUINT64_FORMAT ")"

typedef struct MrJsonFramer MrJsonFramer;

typedef struct {
  char *file;           /* a path, a pattern or "-" */
  const MrFence *fence; /* or NULL */
  const MrShare *share; /* or NULL */
  const char *finding;  /* with a share: spells the loop, for an index */
  int compression;
  char *encoding;     /* NULL for UTF-8 */
  gint64 limit;       /* of rows in all files, or MR_UNSET */
  gint64 longest;     /* the most bytes in a value that is held whole */
  int allow_no_match; /* otherwise a file fails if the loop does not suit it */
} MrJsonOptions;

/* The default of `longest` on the smallest machine. No larger value changes where a file is cut. */
enum { MR_JSON_LEAST_LONGEST = 64 << 20 };

/* What it means if a record is not JSON. */
typedef enum {
  MR_JSON_PART,     /* the file cannot be trusted from there on */
  MR_JSON_LINE,     /* it is a bad line of JSON Lines */
  MR_JSON_BAD_LINE, /* the same, and it is known to be so */
} MrJsonRecordKind;

/* What a batch has beside its origin, for each record. */
typedef struct {
  guint8 *kinds;
  guint64 *lines;       /* the origin's, which may be moved on to where a fault is */
  const MrText **outer; /* the values of the loop's outer queries; NULL if it has none */
  MrText *runs;         /* of records that nothing has scanned yet */
  guint32 n_runs;
} MrJsonChunk;

/* Opens the first file. The options and the loop outlive the result. */
MrJsonFramer *mr_json_framer_open (const MrJsonOptions *options, const MrJsonLoop *loop,
                                   const MrCancel *cancel, GError **error);
void mr_json_framer_close (MrJsonFramer *framer);

/* The next records, at most `most`, as mr_json_reader_read() wants them but for their encoding; a count of 0
 * at the end. */
MrJsonChunk *mr_json_framer_next (MrJsonFramer *framer, guint32 most, MrArena *arena, MrOrigin *origin,
                                  GError **error);

/* Bytes as stored: those read, and the total or 0. */
void mr_json_framer_progress (const MrJsonFramer *framer, guint64 *done, guint64 *total);

/* About the last file in which, or in some of whose documents, the loop matched nothing; or NULL. */
const char *mr_json_framer_remark (const MrJsonFramer *framer);

/* Before a batch is decoded: makes faults of the records that are known to be bad or are not UTF-8, and gives
 * the other rows. */
MrRows mr_json_drop_bad_records (const MrJsonChunk *chunk, const MrOrigin *origin, MrArena *arena,
                                 MrFaults *faults);

/* After a batch is decoded: settles its faults, and moves each to its own line. Gives the first that means
 * that the file cannot be trusted, or NULL. */
const MrFault *mr_json_place_faults (const MrJsonChunk *chunk, const MrOrigin *origin, MrFaults *faults,
                                     MrArena *arena);
