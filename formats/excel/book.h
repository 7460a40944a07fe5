/* A workbook that is being read, whether .xlsx or .xls.
 *
 * Open it, open a sheet, and take its rows in order. A row is bytes, which any thread can turn into cells. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/seekable.h"
#include "formats/excel/address.h"
#include "formats/excel/number-format.h"

typedef enum {
  MR_SHEET_EMPTY,
  MR_SHEET_TEXT,
  MR_SHEET_NUMBER,       /* a numeral */
  MR_SHEET_SERIAL,       /* a numeral whose format makes a date or a time of it */
  MR_SHEET_ISO_DATE,     /* as strict OOXML has them */
  MR_SHEET_BOOLEAN,      /* true or false */
  MR_SHEET_ERROR,        /* such as #N/A */
  MR_SHEET_UNCALCULATED, /* a formula without a result */
} MrSheetCellKind;

enum { MR_STYLE_OF_RESULT = 1 << 30 };

typedef struct {
  MrText text;   /* padded, and in the row, the arena or the book */
  guint32 style; /* with MR_STYLE_OF_RESULT if the value is a formula's */
  guint16 column;
  guint8 kind;
} MrSheetCell;

typedef struct {
  guint number; /* 0 after the last */
  guint64 offset;
  MrText bytes;
} MrSheetRow;

typedef struct {
  char *name;
  gboolean hidden;
  gboolean has_cells; /* it is no chart or macro */
  gconstpointer part; /* where its format keeps it */
} MrSheetEntry;

typedef struct MrBook MrBook;

typedef struct {
  /* The cursor's rows ascend, and each lasts until the next call. */
  void *(*open_sheet) (MrBook *book, const MrSheetEntry *sheet, GError **error);
  gboolean (*next_row) (void *cursor, MrSheetRow *row, GError **error);
  /* After the last row that is wanted: finds damage that the rows did not show. NULL if nothing can. */
  gboolean (*verify_sheet) (void *cursor, GError **error);
  void (*close_sheet) (void *cursor);
  /* Lists the cells that are not empty, from left to right. The bytes are a row's, in padded memory, and
   * `cells` has room for mr_most_cells() of them. Gives NULL, or how the row is damaged. */
  const char *(*decode) (const MrBook *book, MrText bytes, MrArena *arena, MrSheetCell *cells, guint *count);
  /* Whether a row has a value or a formula, be its result empty. */
  gboolean (*holds_anything) (const MrBook *book, MrText bytes);
  void (*clear) (MrBook *book);
} MrBookClass;

struct MrBook {
  const MrBookClass *class;
  MrSeekable *file;
  guint64 most_unpacked;
  GArray *sheets; /* of MrSheetEntry */
  GArray *styles; /* of MrNumberFormat, by a cell's `style` */
  gboolean from_1904;
  GString *strings;    /* those that cells share, with padding around them */
  GArray *string_ends; /* of guint32; the first is where the first string starts */
  MrArena *arena;      /* for names and formats */
  void *own;           /* the class's */
};

enum { MR_MOST_SHARED_TEXT = 1 << 30 };
#define MR_USUAL_MOST_UNPACKED 4294967296

/* Tells the format by the content. A part that unpacks to more than `most_unpacked` bytes is refused. */
MrBook *mr_book_open (const MrFence *fence, const char *path, guint64 most_unpacked, const MrCancel *cancel,
                      GError **error);
MrBook *mr_book_ref (MrBook *book);
void mr_book_unref (MrBook *book);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrBook, mr_book_unref)

static inline const MrSheetEntry *
mr_book_sheet (const MrBook *book, guint number)
{
  return &g_array_index (book->sheets, MrSheetEntry, number);
}

/* Whatever the case of the name. NULL if there is none. */
const MrSheetEntry *mr_book_find_sheet (const MrBook *book, const char *name);

static inline guint
mr_most_cells (MrText row)
{
  return MIN (row.size / 4 + 1, MR_SHEET_COLUMNS);
}

static inline const MrNumberFormat *
mr_book_format (const MrBook *book, guint32 style)
{
  static const MrNumberFormat general = { "General", MR_SHOWS_NUMBER };

  style &= ~MR_STYLE_OF_RESULT;
  return style < book->styles->len ? &g_array_index (book->styles, MrNumberFormat, style) : &general;
}

/* The cells of a row, for those who look at few. An error names the row. */
MrSheetCell *mr_book_cells (const MrBook *book, const MrSheetEntry *sheet, MrSheetRow row, MrArena *arena,
                            guint *count, GError **error);

/* The classes. Each loader reads all but the sheets. */

/* How an .xls file starts. */
#define MR_COMPOUND_MAGIC "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"

extern const MrBookClass mr_xls_class, mr_xlsx_class;

gboolean mr_xls_load (MrBook *book, GError **error);
gboolean mr_xlsx_load (MrBook *book, GError **error);

/* For the classes */

static inline MrSheetCellKind
mr_book_number_kind (const MrBook *book, guint32 style)
{
  return mr_book_format (book, style)->shows == MR_SHOWS_NUMBER ? MR_SHEET_NUMBER : MR_SHEET_SERIAL;
}

static inline gboolean
mr_book_string (const MrBook *book, guint64 number, MrText *text)
{
  if (number >= book->string_ends->len - 1)
    return FALSE;

  const guint32 *ends = &g_array_index (book->string_ends, guint32, number);
  *text = (MrText){ book->strings->str + ends[0], ends[1] - ends[0] };
  return TRUE;
}

gboolean mr_book_add_string (MrBook *book, MrText text, GError **error);

/* `codes` has the formats that the book defines, by their number. */
void mr_book_add_style (MrBook *book, guint format, GHashTable *codes);

MrText mr_sheet_boolean (gboolean value, MrArena *arena);

/* These give FALSE. */
gboolean mr_book_fail (const MrBook *book, GError **error, const char *format, ...) G_GNUC_PRINTF (3, 4);
gboolean mr_book_fail_encrypted (const MrBook *book, GError **error);
