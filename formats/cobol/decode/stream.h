/* One output of a reader: which records it takes, and the columns that it makes of them.
 *
 * Records of one type are plain columns. Of several, each type is a spliced variant. A nested child is an
 * entry of a list at the end of its parent. Columns about the record, and carried ones, come first. */
#pragma once

#include "formats/cobol/decode/carry.h"
#include "formats/cobol/decode/decoder.h"
#include "formats/cobol/decode/extras.h"
#include "formats/cobol/decode/family.h"

/* What it points to need not outlive mr_stream_new(), but for the rule and the carries. */
typedef struct {
  const MrItem *type; /* NULL for all those that are not nested in another */
  const MrRule
      *rule; /* if set, only the records that met it, or any at its position if it has no condition */
  const MrItem *table;      /* if set, a row for each entry of it */
  const char *entry_column; /* if set too, the name of a column for the number of the entry */
  MrShapeOptions shape;
  gboolean any_surplus;
  const char *extras[MR_N_EXTRAS]; /* the name of each column that is wanted */
  const GPtrArray *carries;        /* of MrCarry, or NULL */
} MrStreamOptions;

/* Of MrItem: the types, within `top` unless it is NULL, that a stream's rows are. Without `families`, no type
 * is nested in another. */
GPtrArray *mr_stream_parts (const MrRules *rules, const MrFamilies *families, const MrItem *top);

/* Adds to a parent's columns the list of a nested child, and takes over `entry`. */
void mr_stream_add_list (MrSchema *parent, MrField *entry);

typedef struct MrStream MrStream;

MrStream *mr_stream_new (const MrRules *rules, const MrFamilies *families, const MrStreamOptions *options,
                         GError **error);
void mr_stream_free (MrStream *stream);

const MrSchema *mr_stream_schema (const MrStream *stream);

/* See mr_decoder_weight(). */
guint64 mr_stream_weight (const MrStream *stream, MrEnding ending);

/* A stream's share of one reading, between its two calls. */
typedef struct MrStreamWork MrStreamWork;

/* Decodes and blames, and marks the records that it has taken in pass->tallied, if there is that. */
MrStreamWork *mr_stream_decode (const MrStream *stream, MrReading *reading, const gboolean *needed);

/* The same for the faults that a record has in itself, whatever its parent and what is carried to it. */
void mr_stream_judge (const MrStream *stream, MrReading *reading);

typedef struct {
  const MrColumn *columns;
  guint32 length;
  MrRows rows;            /* the good ones */
  const guint32 *records; /* that each of the `length` came from */
  gboolean unrolled;
} MrStreamRows;

/* Once every stream has decoded, so that it is known which records are bad. Sets the flags in `given`, if it
 * is not NULL, of the records that are in the rows. */
MrStreamRows mr_stream_assemble (const MrStream *stream, MrStreamWork *work, const MrReading *reading,
                                 guint8 *given);

/* The rows as a batch, where `records` has a row for each record. */
MrBatch mr_stream_batch (const MrStreamRows *rows, const MrBatch *records, MrArena *arena);
