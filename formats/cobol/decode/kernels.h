/* The vector loops of decoding. Each reads one item from a tile of records, and takes the common cells only:
 * for any other it sets the row's bit in `odd`, and leaves the value to codec.h.
 *
 * `bases[row] + offset` is the cell. The pointers are into padded memory, and are readable up to the next
 * multiple of MR_BASES_STEP rows; so far may results be written, too. */
#pragma once

#include "engine/data/cpu.h"
#include "engine/data/text.h"

/* The cache lines that a tile's rows are at stay in the first-level cache from one item to the next. */
enum { MR_TILE = 256, MR_BASES_STEP = 8 };

typedef const guint8 *MrBase;

typedef struct {
  guint64 words[MR_TILE / 64];
} MrTileBits;

/* What a byte means where a zoned number has its sign. The low four bits are its digit, if it has one. */
enum { MR_PUNCH_MINUS = 0x10, MR_PUNCH_ODD = 0x20 };

/* Up to 18 digits, or 8 binary bytes. They are read as big-endian words, of which word 0 ends at `end`. */
typedef struct {
  guint32 end;
  guint32 sign_at;    /* zoned, with `punches`: the offset of the sign */
  guint sign_shift;   /* zoned: the lowest bit of the sign's byte in its word */
  guint64 digits[3];  /* the bits of each word that are digits */
  guint64 special[3]; /* zoned: the sign's byte. Packed: the half byte of padding. Binary: the sign bit */
  guint64 fill;       /* zoned: a word of zeros. Binary: a value that is odd */
  guint64 minus_odd;  /* all ones if a negative number is odd */
  guint64 twos;       /* all ones for -n; 0 for ~n, which keeps the sign of a zero */
  const guint8 *punches;
} MrNumberPlan;

/* Gives whether any row is odd. */
typedef gboolean (*MrNumberKernel) (const MrNumberPlan *plan, const MrBase *bases, guint32 count,
                                    gint64 *values, MrTileBits *odd);

typedef enum {
  MR_ZONED_PLAIN,   /* digits alone */
  MR_ZONED_ZONE,    /* the sign is the high half of an EBCDIC digit */
  MR_ZONED_PUNCHED, /* the sign is looked up in `punches` */
} MrZonedSign;

typedef struct {
  MrNumberKernel zoned[3][3];  /* by MrZonedSign, and by words less one */
  MrNumberKernel packed[2][2]; /* by whether there is a sign, and by words less one */
  MrNumberKernel binary[2];    /* big-endian, little-endian */
} MrNumberKernels;

MR_DECLARE_KERNELS (MrNumberKernels, mr_number_kernels);

typedef struct {
  guint32 offset, size;
  const guint32 *sizes; /* NULL, or for each row the part of `size` that its record has */
  const guint8 *to_ascii;
  guint8 space;
  gboolean trim;     /* spaces and low-values on the right */
  gboolean is_ascii; /* `to_ascii` changes no ASCII byte, and gives no other */
} MrTextPlan;

/* What a cell may take of `to` if it is shorter, and what the text of a tile may take besides. */
enum { MR_TEXT_SLOT = 64, MR_TEXT_SLACK = MR_TEXT_SLOT * MR_BASES_STEP };

/* Puts the text at `to`, and gives where it ends. A cell that is not all ASCII is odd, but its trimmed size
 * is right. */
typedef char *(*MrTextKernel) (const MrTextPlan *plan, const MrBase *bases, guint32 count, char *to,
                               MrText *texts, MrTileBits *odd);

MR_DECLARE_KERNELS (MrTextKernel, mr_text_kernel);
