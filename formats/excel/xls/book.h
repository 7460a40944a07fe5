/* Reads the .xls files of Excel 5 to 2003, which are held in memory. A sheet's `part` is its offset in the
 * stream. */
#pragma once

#include "formats/excel/book.h"
#include "formats/text/codepage.h"

/* What `own` is in such a book. */
typedef struct {
  GString *stream;
  const MrCodePage *page; /* NULL from Excel 97 on */
  gboolean has_extras;    /* macros or embedded objects, which are outside the stream */
  gboolean uncalculated;  /* its formulas have stand-ins for results */
} MrXlsBook;
