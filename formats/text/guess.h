/* The type of a column of text, from a sample. Whatever is guessed, a cell reader reads all the sample so. */
#pragma once

#include "formats/text/cell-reader.h"

typedef struct {
  MrField *field;
  MrCellSyntax style; /* the given one, perhaps with separators and a null added; its text is borrowed */
  const char *doubt;  /* what the sample leaves open, or NULL; it lies in the arena */
} MrGuess;

/* The cells are padded. `likes_comma` settles numbers that could have either a comma or a period for their
 * point. The caller owns the field. */
MrGuess mr_guess_column (const char *name, const MrText *cells, guint32 count, const MrCellSyntax *style,
                         gboolean likes_comma, MrArena *arena);

/* Whether the cell is a value of that kind. */
gboolean mr_guess_fits (const MrGuess *guess, MrText cell, MrArena *arena);
