/* Code pages, by iconv. A code page is built when first named, and is shared and immutable from then on. */
#pragma once

#include "engine/data/text.h"

enum { MR_SHIFT_OUT = 0x0E, MR_SHIFT_IN = 0x0F };

typedef struct {
  const char *name;     /* iconv's */
  gboolean ebcdic;      /* its digits are F0 to F9; otherwise they are ASCII's */
  gboolean single_byte; /* each byte is one character, so the tables below are filled in */
  guint8 space;

  guint8 to_ascii[256];    /* the ASCII character, or 0x80 for any other; filled in for every code page */
  guint8 to_utf8[256][4];  /* up to three bytes, then their number, which is 0 if the byte means nothing */
  gint16 from_latin1[256]; /* the one byte for each of U+0000 to U+00FF, or -1; for every code page */

  gboolean mixed;   /* 0E starts double-byte text and 0F ends it */
  gboolean shifted; /* the double-byte half of a mixed code page, without 0E and 0F */
  guint unit;       /* bytes in a space: more than 1 for UTF-16, UTF-32 and a shifted page */
  guint8 pad[4];    /* those bytes */
} MrCodePage;

/* Takes any name that iconv does, and `cp037` or `037` for IBM037. */
const MrCodePage *mr_code_page (const char *name, GError **error);

/* A single-byte EBCDIC code page as Java has it: 15 is the line feed, and a few pages differ in a character
 * or two. Any other page is given back. */
const MrCodePage *mr_code_page_of_java (const MrCodePage *page);

/* The double-byte half of a mixed code page, as PIC G holds it. */
const MrCodePage *mr_code_page_shifted (const MrCodePage *mixed);

/* To and from UTF-8, each call from the initial shift state. FALSE if anything has no exact counterpart. */
gboolean mr_code_page_decode (const MrCodePage *page, MrText bytes, MrArena *arena, MrText *text);
gboolean mr_code_page_encode (const MrCodePage *page, MrText text, MrArena *arena, MrText *bytes);

/* Why that failed for the text: `IBM037 has no "€" (U+20AC)`. */
const char *mr_code_page_explain (const MrCodePage *page, MrText text, MrArena *arena);
