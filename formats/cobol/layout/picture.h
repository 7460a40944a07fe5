/* What a PICTURE string says about an item, apart from its usage. */
#pragma once

#include "engine/data/arena.h"

enum { MR_MOST_DIGITS = 38, MR_LONGEST_EDITED = 255, MR_LONGEST_LAYOUT = 16 << 20 };

typedef enum {
  MR_PICTURE_TEXT,
  MR_PICTURE_NATIONAL,    /* N */
  MR_PICTURE_DOUBLE_BYTE, /* G */
  MR_PICTURE_UTF8,        /* U */
  MR_PICTURE_NUMBER,      /* only S, 9, V and P */
  MR_PICTURE_EDITED,
} MrPictureKind;

typedef struct {
  MrPictureKind kind;
  guint32 length; /* in characters */
  guint digits;
  gint32 scale;
  gboolean has_s;
  gboolean shows_sign; /* by +, -, CR or DB */

  /* Of a number, edited or not: a symbol for each character, and V before the fraction if no point is
   * written. The point is always `.` and the currency `$`; B is a space; and in a floating run every symbol
   * but the first, which holds no digit, is F. So `$$,$$9.99CR` is `$F,FF9.99CR`. */
  char symbols[MR_LONGEST_EDITED + 2];
} MrPicture;

/* The error says what is wrong, but not with what. */
gboolean mr_picture_parse (const char *text, gunichar currency, gboolean decimal_comma, MrPicture *picture,
                           GError **error);

static inline gboolean
mr_picture_holds_digit (char symbol)
{
  return symbol == '9' || symbol == 'Z' || symbol == '*' || symbol == 'F';
}

static inline gboolean
mr_picture_is_insertion (char symbol)
{
  return symbol == ',' || symbol == ' ' || symbol == '0' || symbol == '/';
}
