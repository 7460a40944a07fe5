/* Makes the bytes of a REDEFINES area agree with several branches at once.
 *
 * A value does not fix every bit: text may be padded with spaces or low-values, a plus has several spellings,
 * and a null says nothing at all. So all branches are written first, then each value goes through the rounds
 * below, in which those that leave the least open come last. */
#pragma once

#include "formats/cobol/encode/putter.h"

typedef enum {
  MR_OVERLAY_WRITE,
  MR_OVERLAY_MEND,       /* numbers that no longer read back are written again */
  MR_OVERLAY_MEND_AGAIN, /* a mended sign may have fallen among another number's digits */
  MR_OVERLAY_EXACT,      /* binary numbers, bytes, and text without its padding */
  MR_OVERLAY_CHECK,      /* a value that does not read back is a fault */
  MR_OVERLAY_ROUNDS
} MrOverlayRound;

/* One of the rounds after the first. The row of a fault is the slot. */
void mr_overlay (MrOverlayRound round, const MrPutter *putter, const MrColumn *column, const MrPlaces *places,
                 MrArena *arena, MrFaults *faults);
