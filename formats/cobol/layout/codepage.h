/* Code pages, by iconv. A code page is built when first named, and is shared and immutable from then on. */
#pragma once

#include "engine/data/text.h"

typedef struct {
  const char *name;     /* iconv's */
  gboolean ebcdic;      /* its digits are F0 to F9; otherwise they are ASCII's */
  gboolean single_byte; /* each byte is one character, so the tables below are filled in */
  guint8 space;

  guint8 to_ascii[256];   /* the ASCII character, or 0x80 for any other; filled in for every code page */
  guint8 to_utf8[256][4]; /* up to three bytes, then their number, which is 0 if the byte means nothing */
} MrCodePage;

/* Takes any name that iconv does, and `cp037` or `037` for IBM037. */
const MrCodePage *mr_code_page (const char *name, GError **error);
