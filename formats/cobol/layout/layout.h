/* What a copybook means: a tree of items for each record type, with every size and offset worked out.
 * Copybooks, inline columns and Talend's xc2j files all end up here. A finished layout is immutable. */
#pragma once

#include "engine/data/schema.h"
#include "formats/text/codepage.h"

typedef enum { MR_DIALECT_IBM, MR_DIALECT_GNUCOBOL, MR_DIALECT_MICROFOCUS, MR_DIALECT_FUJITSU } MrDialect;
typedef enum { MR_TRIM_RIGHT, MR_TRIM_BOTH, MR_TRIM_NONE, MR_TRIM_LEFT } MrTrim;

/* How the bytes of an item hold its value. */
typedef enum {
  MR_CODING_GROUP,
  MR_CODING_TEXT,   /* in `code_page`; also PIC N, G and U, each with a code page that suits it */
  MR_CODING_BYTES,  /* left as they are */
  MR_CODING_ZONED,  /* a digit a character */
  MR_CODING_PACKED, /* a digit a half byte */
  MR_CODING_BINARY,
  MR_CODING_HEX_FLOAT,
  MR_CODING_IEEE_FLOAT,
  MR_CODING_EDITED, /* also digits that are USAGE NATIONAL or BLANK WHEN ZERO, or have a written point */
} MrCoding;

typedef enum {
  MR_SIGN_NONE, /* no S; a packed item still has its last half byte, unless it is `signless` */
  MR_SIGN_TRAILING,
  MR_SIGN_LEADING,
  MR_SIGN_TRAILING_SEPARATE,
  MR_SIGN_LEADING_SEPARATE,
} MrSign;

/* How a sign shares a byte with a digit in a code page that is not EBCDIC. The first two do not clash, so
 * both are always read, and the choice says which is written. */
typedef enum {
  MR_OVERPUNCH_EBCDIC,  /* translated: { and A to I are plus, } and J to R are minus */
  MR_OVERPUNCH_ASCII,   /* digits are plus, p to y are minus */
  MR_OVERPUNCH_FUJITSU, /* @ and A to I are plus, P to Y are minus */
  MR_OVERPUNCH_ANY,     /* the first two, and ! to ) for minus 1 to 9, even as characters of EBCDIC */
} MrOverpunch;

/* What becomes of a number that holds only spaces, low-values or high-values. */
typedef enum { MR_NEVER_SET_NULL, MR_NEVER_SET_ZERO, MR_NEVER_SET_REJECT } MrNeverSet;

/* What becomes of a minus in an item without S. A plus there is always taken. */
typedef enum { MR_MINUS_REJECT, MR_MINUS_KEEP, MR_MINUS_IGNORE, MR_MINUS_NULL } MrMinus;

/* What may stand in a display number besides its digits. */
typedef enum {
  MR_BLANKS_REJECT,
  MR_BLANKS_IGNORE,  /* blanks around them, and a written sign or point */
  MR_BLANKS_LEADING, /* the same, but no blank at the end, where the sign may be due */
  MR_BLANKS_SIGN,    /* only the sign or point */
} MrBlanks;

/* What becomes of a packed number that is not valid. The second and the last know only the signs C, D and F.
 */
typedef enum {
  MR_BAD_PACKED_REJECT,
  MR_BAD_PACKED_NULL_SIGN, /* null if it is the sign that is wrong */
  MR_BAD_PACKED_PLUS_SIGN, /* a digit for a sign is a plus */
  MR_BAD_PACKED_NULL,
} MrBadPacked;

/* What a writer does with more decimal places than the item has. */
typedef enum { MR_PLACES_REJECT, MR_PLACES_FLOOR, MR_PLACES_DOWN } MrPlacesRule;

typedef struct MrItem MrItem;
struct MrItem {
  char *name; /* as written; "FILLER" for an item without one */
  gboolean filler;
  guint level;
  char *where;       /* "accounts.cpy:12" */
  char *description; /* "S9(11)V99 COMP-3" */
  guint id;          /* from 0, unique in the layout, for tables that others keep beside it */
  MrItem *parent;
  GPtrArray *children; /* of MrItem, in order; empty for an elementary item */

  /* Place, with every table at its full size. */
  guint32 offset; /* from the start of the record, in the first entry of any table around it */
  guint32 size;   /* of one entry, with the slack that SYNC adds to its end */
  gboolean table; /* it has OCCURS */
  guint32 least_entries, most_entries; /* 1 and 1 without OCCURS */
  const MrItem *depending_on;
  gboolean varies;         /* it has DEPENDING ON, or holds an item that has */
  const MrItem *redefines; /* the first item of the area that it shares; NULL for that item itself */
  gboolean redefined;      /* it is the first item of a shared area */
  guint32 area_size;       /* size x most_entries, and for a shared area that of its longest item */
  gboolean renames;        /* level 66: another view of bytes that other items hold */
  const MrItem *renamed;   /* where that view starts; level 66 items are their record's last children */

  /* Value. */
  MrCoding coding;
  MrType type;  /* of its column: string, bytes, long, decimal, float or double, or struct for a group */
  guint digits; /* stored digits, as the picture has them */
  gint32 scale; /* value = stored number x 10^-scale; P on the right makes it negative */
  MrSign sign;
  gboolean signless;           /* COMP-6 */
  gboolean little_endian;      /* binary and floats */
  const MrCodePage *code_page; /* for every item, since "never set" means its spaces */
  MrTrim trim;
  gboolean trims_controls;     /* like spaces; only at both ends */
  GPtrArray *conditions;       /* of MrCondition, from the 88 levels, or NULL; a group's are about its text */
  GPtrArray *exact_conditions; /* the same, about text that has lost only the spaces on its right */

  /* What a job declared for the column, if that is more than mr_item_field() says; otherwise NULL. Cells are
   * still read and written as `type`. */
  MrField *declared;

  /* Of a record from an xc2j file with several: the text that its first bytes hold. Otherwise NULL. */
  char *distinguishing_value;

  /* A kernel leaves to the codec every cell that these bear on. */
  MrOverpunch overpunch;
  MrNeverSet never_set;
  MrMinus unsigned_minus;
  gboolean blank_binary; /* a binary item of spaces counts as never set */
  MrBlanks blanks;
  MrBadPacked bad_packed;
  MrPlacesRule more_places;
  gboolean minus_zero;      /* a zoned 0 is written with a minus */
  gboolean justified;       /* text is written at the right */
  gboolean blank_when_zero; /* edited */
  char *picture;            /* edited: a symbol for each character, and V where a point is implied */
  gboolean decimal_comma;   /* edited: the data has `,` where `picture` has `.`, and the reverse */
  guint16 currency;         /* edited: the code of the character that `$` stands for */
};

typedef struct {
  GPtrArray *records; /* of MrItem: the 01 levels, each always a group that starts at offset 0 */
  guint n_items;
  guint32 distinguishing_size; /* xc2j: how many bytes at the start of a record tell its type, or 0 */
  guint32 new_line_size;       /* xc2j: bytes after each record that belong to none */
  GPtrArray *notes;            /* of text: what the user should know about how the copybook was read */
  GPtrArray *lost_conditions;  /* of text: each 88 level that could not be made a test, and why */
} MrLayout;

void mr_layout_free (MrLayout *layout);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLayout, mr_layout_free)

/* Finds `NAME`, `OUTER.NAME` or `NAME OF OUTER`, in any case and with `_` for `-`: under `within` first, if
 * it is given, then everywhere. An unknown or ambiguous name is an error. */
const MrItem *mr_layout_find (const MrLayout *layout, const MrItem *within, const char *name, GError **error);

/* Text without the spaces on its right. */
static inline MrText
mr_without_padding (MrText text)
{
  while (text.size && text.data[text.size - 1] == ' ')
    text.size--;
  return text;
}

/* The field of an elementary item, with its type, length, scale and conditions. It takes no account of
 * `declared`. */
MrField *mr_item_field (const MrItem *item, const char *name);

/* Whether `item` is `outer` or inside it. */
static inline gboolean
mr_is_within (const MrItem *item, const MrItem *outer)
{
  while (item && item != outer)
    item = item->parent;
  return item != NULL;
}
