#include "formats/cobol/layout/looks.h"

enum { SHORTEST_RUN = 4 };

static gboolean
is_ascii_text (guint8 byte)
{
  return byte == ' ' || g_ascii_isalnum (byte);
}

static gboolean
is_ebcdic_text (guint8 byte)
{
  return byte == 0x40 || (byte > 0x80 && (byte & 15) <= 9 && byte >> 4 != 0xB);
}

/* Packed and binary numbers make letters by chance, but seldom several in a row. */
static gsize
count_in_runs (const guint8 *bytes, gsize size, gboolean (*is_text) (guint8))
{
  gsize total = 0, run = 0;

  for (gsize i = 0; i < size; i++) {
    run = is_text (bytes[i]) ? run + 1 : 0;
    total += run == SHORTEST_RUN ? run : run > SHORTEST_RUN;
  }
  return total;
}

MrLooks
mr_looks_of (const guint8 *bytes, gsize size)
{
  gsize ascii = count_in_runs (bytes, size, is_ascii_text),
        ebcdic = count_in_runs (bytes, size, is_ebcdic_text);

  return MAX (ascii, ebcdic) <= size / 8 ? MR_LOOKS_UNCLEAR
         : ascii > 8 * ebcdic            ? MR_LOOKS_ASCII
         : ebcdic > 4 * ascii            ? MR_LOOKS_EBCDIC
                                         : MR_LOOKS_UNCLEAR;
}
