/* Records of one type to columns. A decoder is immutable, and threads may share it. */
#pragma once

#include "formats/cobol/decode/shape.h"

typedef struct MrDecoder MrDecoder;

/* `type` is an 01 level or a branch in no table. With `any_surplus`, a record may hold anything after its
 * layout; otherwise only spaces and low-values. */
MrDecoder *mr_decoder_new (const MrRules *rules, const MrItem *type, const MrShapeOptions *options,
                           gboolean any_surplus, GError **error);
void mr_decoder_free (MrDecoder *decoder);

const MrShape *mr_decoder_shape (const MrDecoder *decoder);

/* About how many values a record gives even if it is short, for bounding the rows of a batch. */
guint64 mr_decoder_weight (const MrDecoder *decoder, MrEnding ending);

/* Fills a column for each field of the shape, with a row for each of `records`, and blames the bad ones.
 * `needed` says for each field whether anything reads it, or is NULL if nothing reads any; such a column is
 * only validated, and is not to be used. */
void mr_decoder_run (const MrDecoder *decoder, MrPass *pass, MrRows records, const gboolean *needed,
                     MrColumn *columns);

/* A struct of `length` rows that has the rows of `members` at `rows`, and is null elsewhere. */
MrColumn mr_variant_new (MrColumn *members, guint n_members, MrRows rows, guint32 length, MrArena *arena);
