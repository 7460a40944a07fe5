/* Brings the records of two sorters together by key, where no key may stand twice on one side. */
#pragma once

#include "engine/store/sorter.h"

typedef struct MrPairing MrPairing;

/* The two records of a key, for mr_record_read(). One of them may be NULL. */
typedef struct {
  const char *sides[2];
} MrPair;

/* The first two records of one side that have the same key. */
typedef struct {
  guint side;
  MrRecord first, second;
} MrTwins;

/* The sorters are finished, and must outlive it. */
MrPairing *mr_pairing_new (MrSorter *first, MrSorter *second);
void mr_pairing_free (MrPairing *pairing);

/* The next pairs in the order of their keys: at most `most`, and fewer if they are large. There are none at
 * the end, which comes early at a key with twins. They last as long as both the sorters and the arena. NULL
 * after an error. */
MrPair *mr_pairing_read (MrPairing *pairing, guint32 most, MrArena *arena, guint32 *count, GError **error);

/* At the end: the twins that caused it, or NULL. */
const MrTwins *mr_pairing_twins (const MrPairing *pairing);

/* The payloads of each side, with NULL for data where a pair has none. */
void mr_pairs_payloads (const MrPair *pairs, guint32 count, MrArena *arena, MrText *payloads[2]);
