/* Brings the records of two sides together by key, where no key may stand twice on one side.
 *
 * Each side is a sorter: add to it and finish it, and once both are finished, read. */
#pragma once

#include "engine/data/rows.h"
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

/* With `share`, a record whose payload the other side has already under that key may not be held again. Both
 * sides of its pair are then that one record, and its own sequence number is lost. */
MrPairing *mr_pairing_new (MrWorkspace *const workspaces[2], gboolean share, GError **error);
void mr_pairing_free (MrPairing *pairing);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPairing, mr_pairing_free)

/* As mr_sorter_add(), but it may overwrite the array. */
gboolean mr_pairing_add (MrPairing *pairing, guint side, MrRecord *records, guint32 count, GError **error);

/* Not while records are added to either side. */
gboolean mr_pairing_finish (MrPairing *pairing, guint side, GError **error);

/* The next pairs in the order of their keys: at most `most`, and fewer if they are large. There are none at
 * the end, which comes early at a key with twins. They last as long as both the pairing and the arena. NULL
 * after an error. */
MrPair *mr_pairing_read (MrPairing *pairing, guint32 most, MrArena *arena, guint32 *count, GError **error);

/* At the end: the twins that caused it, or NULL. */
const MrTwins *mr_pairing_twins (const MrPairing *pairing);

/* The payloads of each side of some pairs, by row number. Their data is NULL where a pair has none. */
void mr_pairs_payloads (const MrPair *pairs, MrRows rows, guint32 length, MrArena *arena,
                        MrText *payloads[2]);
