/* The vector loops of encoding. Each writes one item in a tile of records, and touches no other byte. It
 * takes the common values only: it lists the others in `odd`, gives their number, and leaves them to codec.h.
 *
 * `bases[i] + offset` is the cell for `values[i]`. The values are in padded memory. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/text.h"

enum { MR_PUT_TILE = 256, MR_PUT_MOST_DIGITS = 24, MR_PUT_MOST_TEXT = 4096 };

typedef struct {
  guint8 *const *bases;
  gsize offset, size;
  guint32 count; /* at most MR_PUT_TILE */
} MrTargets;

typedef struct {
  gint64 above, below;   /* a value that is not between them is odd; at most 18 digits */
  guint8 zero;           /* zoned: the digit */
  guint8 n_digits;       /* zoned */
  guint8 digits_at;      /* zoned: 1 after a sign of its own */
  gint8 sign_at;         /* zoned: the byte that has the sign, or -1 */
  guint8 punches[2][16]; /* zoned: that byte, by minus and by the low half of the digit that it replaces */
  guint8 halves[2];      /* packed: the sign, by minus; 0 if there is none */
  gboolean little_endian;
} MrNumberForm;

typedef struct {
  guint8 bytes[256]; /* for each byte of UTF-8 */
  guint8 odd;        /* stands in `bytes` for what is not ASCII, or not in the code page */
} MrTextForm;

typedef guint32 (*MrPutNumbers) (const MrNumberForm *form, const gint64 *values, MrTargets targets,
                                 guint32 *odd);

typedef struct {
  MrPutNumbers zoned, packed, binary;
  guint32 (*text) (const MrTextForm *form, const MrText *values, MrTargets targets, guint32 *odd);
} MrEncodeKernels;

MR_DECLARE_KERNELS (MrEncodeKernels, mr_encode_kernels);
