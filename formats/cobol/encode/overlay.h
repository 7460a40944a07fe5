/* Makes the bytes of a REDEFINES area agree with several branches at once.
 *
 * A value does not fix every bit: text may be padded with spaces or low-values, and trimmed text may have
 * stood anywhere in its item; a plus has several spellings; a null says nothing at all. So each value is a
 * claim on its bytes, and a search finds bytes from which every claim reads back. */
#pragma once

#include "engine/data/rows.h"
#include "engine/data/value.h"
#include "formats/cobol/layout/layout.h"

typedef struct MrClaim MrClaim;

/* Those on one area of one record. It starts zeroed. */
typedef struct {
  MrClaim *items;
  guint32 count;
} MrClaims;

void mr_claims_add (MrClaims *claims, const MrItem *item, const MrValue *value, guint8 *cell, MrArena *arena);

/* Changes the cells as need be. If they cannot agree, gives a fault without its row; otherwise its reason is
 * NULL. */
MrFault mr_claims_settle (MrClaims *claims, MrArena *arena);
