/* Nearly every cell is spelled in one of a few ways, which are matched a word at a time. Any other is read
 * again from its start, tag by tag. */
#include "formats/excel/xlsx/row.h"

#include "engine/data/utf8.h"
#include "engine/expr/utf16.h"
#include "formats/excel/xlsx/markup.h"

typedef enum { NUMBER, SHARED, INLINE, FORMULA_TEXT, BOOLEAN, ERROR, ISO_DATE, UNKNOWN } CellType;

static const char *const type_names[] = { "n", "s", "inlineStr", "str", "b", "e", "d" };

/* A cell as it is written. */
typedef struct {
  guint column; /* from 1 */
  guint32 style;
  CellType type;
  gboolean has_formula;
  MrText value; /* without data if there is none */
} Cell;

/* The usual spellings. A word may be compared past the end of the row, since that is padded; the caller then
 * finds that it has gone too far. */

static inline __attribute__ ((always_inline)) gboolean
take (const char **at, const char *word)
{
  if (memcmp (*at, word, strlen (word)) != 0)
    return FALSE;
  *at += strlen (word);
  return TRUE;
}

static inline guint32
take_digits (const char **at)
{
  guint32 number = 0;

  for (const char *end = *at + 9; *at < end && (guint8) (**at - '0') < 10; ++*at)
    number = number * 10 + (**at - '0');
  return number;
}

/* Text up to a tag, which needs no change. */
static inline gboolean
take_plain_text (const char **at, const char *end, MrText *text)
{
  const char *stop = *at;
  gboolean ascii = TRUE;

  for (gsize run = sizeof (MrChunk); stop < end; stop += run) {
    MrChunk chunk = mr_chunk_load (stop);

    ascii &= mr_chunk_is_ascii (chunk);
    run = mr_chunk_first ((MrChunk) ((chunk == '<') | (chunk == '&') | (chunk < ' ')
                                     | ((chunk == '_') & (mr_chunk_load (stop + 1) == 'x'))));
    if (run < sizeof (MrChunk)) {
      *text = (MrText){ *at, stop + run - *at };
      *at = stop + run;
      return *at < end && (ascii || mr_is_utf8 (*text));
    }
  }
  return FALSE;
}

static inline gboolean
take_plain_string (const char **at, const char *end, MrText *text)
{
  return (take (at, "<t>") || take (at, "<t xml:space=\"preserve\">")) && take_plain_text (at, end, text)
         && take (at, "</t>");
}

static inline gboolean
take_usual_cell (MrMarkup *markup, Cell *cell)
{
  const char *at = markup->at;

  if (!take (&at, "<c r=\"") || !(cell->column = mr_scan_column_letters (&at)))
    return FALSE;
  at += mr_chunk_first ((MrChunk) (mr_chunk_load (at) - '0' > 9));
  if (take (&at, "\" s=\""))
    cell->style = take_digits (&at);
  if (take (&at, "\" t=\"s"))
    cell->type = SHARED;
  else if (!take (&at, "\" t=\"n") && take (&at, "\" t=\"inlineStr"))
    cell->type = INLINE;

  gboolean taken;
  if (take (&at, "\"><v>"))
    taken = take_plain_text (&at, markup->end, &cell->value) && take (&at, "</v></c>");
  else if (take (&at, "\"><is>"))
    taken =
        cell->type == INLINE && take_plain_string (&at, markup->end, &cell->value) && take (&at, "</is></c>");
  else
    taken = take (&at, "\"/>");
  if (!taken || at > markup->end)
    return FALSE;
  markup->at = at;
  return TRUE;
}

/* Any spelling */

static const char *
read_attributes (MrMarkup attributes, Cell *cell)
{
  MrText name, value;

  while (mr_markup_attribute (&attributes, &name, &value)) {
    if (mr_markup_is (name, "r")) {
      if (!(cell->column = mr_scan_column_letters (&value.data)))
        return "a cell's address has no column";
    } else if (mr_markup_is (name, "s")) {
      if (value.size && !mr_markup_number (value, &cell->style))
        return "a cell's style is no number";
    } else if (mr_markup_is (name, "t") && value.size) {
      for (cell->type = 0; cell->type < UNKNOWN && !mr_markup_is (value, type_names[cell->type]);)
        cell->type++;
    }
  }
  return attributes.at < attributes.end ? "a cell's attributes cannot be read" : NULL;
}

static const char *
read_cell (MrMarkup *markup, const MrTag *start, Cell *cell, MrArena *arena)
{
  const char *damage = read_attributes (start->attributes, cell);
  gboolean has_string = FALSE;
  MrTag tag;

  while (!damage && start->kind == MR_TAG_OPEN) {
    if (!mr_markup_tag (markup, &tag) || (tag.kind == MR_TAG_CLOSE && !mr_markup_is (tag.name, "c")))
      return "a cell does not end";
    if (tag.kind == MR_TAG_CLOSE)
      break;
    cell->has_formula |= mr_markup_is (tag.name, "f");
    if (mr_markup_is (tag.name, "v") && !has_string) {
      damage = mr_markup_text (markup, &tag, arena, &cell->value);
    } else if (mr_markup_is (tag.name, "is")) {
      damage = mr_markup_string (markup, &tag, arena, &cell->value);
      cell->type = INLINE;
      has_string = TRUE;
    } else {
      damage = mr_markup_skip (markup, &tag);
    }
  }
  return damage;
}

/* What a cell means */

static inline __attribute__ ((always_inline)) const char *
resolve (const MrBook *book, const Cell *cell, MrSheetCell *result, MrArena *arena)
{
  gboolean is_text = cell->type == INLINE || cell->type == FORMULA_TEXT;
  MrText text = is_text ? cell->value : mr_text_trim (cell->value);
  MrSheetCellKind kind = MR_SHEET_TEXT;
  guint32 number;

  if (text.size == 0) {
    kind = cell->has_formula && !(is_text && text.data) ? MR_SHEET_UNCALCULATED : MR_SHEET_EMPTY;
    text = mr_text_empty;
  } else if (cell->type == NUMBER) {
    kind = mr_book_number_kind (book, cell->style);
  } else if (cell->type == SHARED) {
    if (!mr_markup_number (text, &number) || !mr_book_string (book, number, &text))
      return "a cell refers to a shared string that is not there";
    kind = text.size ? MR_SHEET_TEXT : MR_SHEET_EMPTY;
  } else if (cell->type == BOOLEAN) {
    kind = MR_SHEET_BOOLEAN;
    text = mr_sheet_boolean (*text.data != '0' && g_ascii_tolower (*text.data) != 'f', arena);
  } else if (cell->type == UNKNOWN) {
    return "a cell is of no known type";
  } else if (!is_text) {
    kind = cell->type == ERROR ? MR_SHEET_ERROR : MR_SHEET_ISO_DATE;
  }
  *result = (MrSheetCell){ text, cell->style | (cell->has_formula ? MR_STYLE_OF_RESULT : 0), cell->column - 1,
                           kind };
  return NULL;
}

/* The next cell; its column is 0 at the end of the row. */
static const char *
find_cell (MrMarkup *markup, guint previous, Cell *cell, MrArena *arena)
{
  const char *damage = NULL;
  MrTag tag;

  *cell = (Cell){ 0 };
  while (!damage && mr_markup_tag (markup, &tag)) {
    if (tag.kind == MR_TAG_CLOSE && mr_markup_is (tag.name, "row"))
      return NULL;
    if (tag.kind == MR_TAG_CLOSE)
      break;
    if (mr_markup_is (tag.name, "c")) {
      cell->column = previous + 1;
      return read_cell (markup, &tag, cell, arena);
    }
    damage = mr_markup_skip (markup, &tag);
  }
  return damage ? damage : "the row does not end";
}

/* Moves past the row's start tag, and says whether cells may follow. */
static const char *
enter_row (MrMarkup *markup, gboolean *open)
{
  const char *close = memchr (markup->at, '>', markup->end - markup->at);
  MrTag tag;

  /* A > in an attribute is not followed by a tag, since no < may stand there. */
  if (close && close[1] == '<') {
    markup->at = close + 1;
    *open = close[-1] != '/';
    return NULL;
  }
  if (!mr_markup_tag (markup, &tag))
    return "the row does not start as it should";
  *open = tag.kind == MR_TAG_OPEN;
  return NULL;
}

const char *
mr_xlsx_decode_row (const MrBook *book, MrText bytes, MrArena *arena, MrSheetCell *cells, guint *count)
{
  MrMarkup markup = { bytes.data, bytes.data + bytes.size };
  MrSheetCell *next = cells;
  gboolean open = FALSE;
  const char *damage = enter_row (&markup, &open);
  MrTag tag;

  for (guint previous = 0; open && !damage;) {
    Cell cell = { 0 }, odd;

    if (!take_usual_cell (&markup, &cell)) {
      if (markup.end - markup.at == 6 && take (&markup.at, "</row>"))
        break;
      if ((damage = find_cell (&markup, previous, &odd, arena)) || !odd.column)
        break;
      cell = odd;
    }
    if (cell.column <= previous || cell.column > MR_SHEET_COLUMNS)
      return "its cells are out of order, or past column XFD";
    previous = cell.column;
    if (!(damage = resolve (book, &cell, next, arena)))
      next += next->kind != MR_SHEET_EMPTY;
  }
  *count = next - cells;
  return !damage && mr_markup_tag (&markup, &tag) ? "something other than a row follows it" : damage;
}

guint32
mr_xlsx_row_number (MrText bytes, guint32 previous)
{
  MrMarkup markup = { bytes.data, bytes.data + bytes.size };
  const char *at = bytes.data;
  guint32 number = take (&at, "<row r=\"") ? take_digits (&at) : 0;
  MrText name, value;
  MrTag tag;

  if (number && *at == '"')
    return number;
  if (!mr_markup_tag (&markup, &tag))
    return 0;
  while (mr_markup_attribute (&tag.attributes, &name, &value))
    if (mr_markup_is (name, "r"))
      return mr_markup_number (value, &number) ? number : 0;
  return previous + 1;
}

const char *
mr_xlsx_decode_string (MrText bytes, MrArena *arena, MrText *text)
{
  MrMarkup markup = { bytes.data, bytes.data + bytes.size };
  const char *at = bytes.data;
  MrTag tag;

  if (take (&at, "<si>") && take_plain_string (&at, markup.end, text) && take (&at, "</si>")
      && at == markup.end)
    return NULL;
  if (!mr_markup_tag (&markup, &tag))
    return "a string does not start as it should";
  return mr_markup_string (&markup, &tag, arena, text);
}
