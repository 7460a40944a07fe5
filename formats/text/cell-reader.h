/* Cells of text to a typed column: the one way in which flat files, and the steps that take text apart, read
 * values. Plain numbers and dates are read in vectors, and whatever else by mr_value_parse(). */
#pragma once

#include "engine/data/convert.h"

typedef enum { MR_STRIP_NONE, MR_STRIP_LEFT, MR_STRIP_RIGHT, MR_STRIP_BOTH } MrStrip;
typedef enum { MR_EMPTY_TEXT, MR_EMPTY_NULL } MrEmpty;
typedef enum { MR_PARSE_STRICT, MR_PARSE_JAVA, MR_PARSE_JAVA_LENIENT } MrParsing;
typedef enum { MR_NEGATIVES_PLAIN, MR_NEGATIVES_ACCOUNTING } MrNegatives;

/* All zero is the default, and so is MR_UNSET. */
typedef struct {
  int trim;      /* an MrStrip: spaces and tabs. Types other than string and char always lose them. */
  int empty;     /* an MrEmpty: what an empty cell is in a string column. In any other it is null. */
  int parsing;   /* an MrParsing. Java's leaves whole numbers and decimals their spaces, which makes them bad.
                  */
  int negatives; /* an MrNegatives */
  char *decimal_separator, *thousands_separator;
  char *null_text;     /* a cell that stands for null */
  char *fallback;      /* read in place of a cell that is empty or null */
  gboolean tells_null; /* the format has a null of its own, so empty bytes need not stand for one */
} MrCellSyntax;

typedef struct MrCellReader MrCellReader;

/* Refers to the field, and copies the style. The result may be shared between threads. */
MrCellReader *mr_cell_reader_new (const MrField *field, const MrCellSyntax *style, GTimeZone *zone,
                                  GError **error);
void mr_cell_reader_free (MrCellReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrCellReader, mr_cell_reader_free)

const MrField *mr_cell_reader_field (const MrCellReader *reader);

/* A number that has a period for its point and no grouping, as a cell that the reader takes for that number.
 */
MrText mr_cell_reader_spell_number (const MrCellReader *reader, MrText number, MrArena *arena);

/* If not, a column that nothing needs may be left unread. */
gboolean mr_cell_reader_can_fail (const MrCellReader *reader);

/* Reads `rows` of a string column, which it does not change, and holds them to the field's limits. A bad cell
 * adds a fault that names column and value; drop those rows with mr_faults_spare(). */
MrColumn mr_cell_reader_read (const MrCellReader *reader, const MrColumn *cells, MrRows rows, MrArena *arena,
                              MrFaults *faults);

/* Makes a column that was read for `rows` null in all others, so that every row may be looked at. */
void mr_cell_reader_null_others (MrColumn *column, MrRows rows, MrArena *arena);

/* For a file that looks as if it came from where the decimal point is a comma. Adds a fault for each cell
 * such as 1.200, which has more places than the field's scale and may be twelve hundred. Call it before
 * reading. */
void mr_cell_reader_doubt_periods (const MrCellReader *reader, const MrColumn *cells, MrRows rows,
                                   MrArena *arena, MrFaults *faults);

static inline MrText
mr_text_strip (MrText text, MrStrip sides)
{
  while (sides & MR_STRIP_RIGHT && text.size
         && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\t'))
    text.size--;
  while (sides & MR_STRIP_LEFT && text.size && (*text.data == ' ' || *text.data == '\t'))
    text = (MrText){ text.data + 1, text.size - 1 };
  return text;
}
