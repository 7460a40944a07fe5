/* Notes which of some sorted records come a second time, with the same key and the same payload. Most rows of
 * two extracts are the same, so a mark spares holding and sorting most of the second. A record may be missed,
 * which costs only time. For the pairing only. */
#pragma once

#include "engine/store/sorter.h"

typedef struct MrMarks MrMarks;

/* It takes as much memory as sorting the records did. NULL if that cannot be had. */
MrMarks *mr_marks_new (MrSlice sorted, guint threads);
void mr_marks_free (MrMarks *marks);

/* Turns what it can of `records` into marks, moves the rest to the front, and gives their number. Of sorted
 * records with one key, only the first is marked, and only once. From any threads. */
guint32 mr_marks_sift (MrMarks *marks, MrRecord *records, guint32 count);

#define MR_MARKED (G_GUINT64_CONSTANT (1) << 63)

/* Afterwards: a word for each sorted record. If it has MR_MARKED, the rest is the marker's sequence number.
 */
const guint64 *mr_marks_all (const MrMarks *marks);
