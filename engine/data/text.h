/* A view of text or bytes that something else owns.
 *
 * Text is UTF-8, in which a lone surrogate may stand as its three bytes. It may hold NUL, and none ends it.
 * A view in a column always points into padded memory (see arena.h), even when it is empty. */
#pragma once

#include "engine/data/arena.h"

#include <string.h>

typedef struct {
  const char *data;
  gsize size;
} MrText;

/* Empty and padded. */
extern const MrText mr_text_empty;

/* A view of a C string. It is not padded: copy it before it goes into a column. */
static inline MrText
mr_text_of (const char *string)
{
  return (MrText){ string, strlen (string) };
}

static inline MrText
mr_text_copy (MrText text, MrArena *arena)
{
  return (MrText){ memcpy (mr_arena_bytes (arena, text.size), text.data, text.size), text.size };
}

/* A copy that ends in NUL. */
static inline char *
mr_text_to_string (MrText text, MrArena *arena)
{
  char *string = memcpy (mr_arena_bytes (arena, text.size + 1), text.data, text.size);

  string[text.size] = '\0';
  return string;
}

static inline gboolean
mr_text_equal (MrText a, MrText b)
{
  return a.size == b.size && memcmp (a.data, b.data, a.size) == 0;
}

/* Whatever the case of its ASCII letters. */
static inline gboolean
mr_text_is_word (MrText text, const char *word)
{
  return text.size == strlen (word) && g_ascii_strncasecmp (text.data, word, text.size) == 0;
}

static inline gboolean
mr_text_starts_with (MrText text, MrText start)
{
  return text.size >= start.size && memcmp (text.data, start.data, start.size) == 0;
}

/* The same for a reader that is `at` some place before `end`. */
static inline gboolean
mr_looks_at (const char *at, const char *end, const char *mark)
{
  return mr_text_starts_with ((MrText){ at, end - at }, mr_text_of (mark));
}

/* Steps over the character if it comes next. */
static inline gboolean
mr_take_char (const char **at, const char *end, char wanted)
{
  if (*at == end || **at != wanted)
    return FALSE;
  ++*at;
  return TRUE;
}

/* Without spaces and control characters at either end, as Java trims. */
static inline MrText
mr_text_trim (MrText text)
{
  while (text.size && (guint8) text.data[text.size - 1] <= ' ')
    text.size--;
  while (text.size && (guint8) text.data[0] <= ' ')
    text = (MrText){ text.data + 1, text.size - 1 };
  return text;
}

/* The UTF-16 unit of the \uXXXX at `at`, or -1. */
static inline gint32
mr_escaped_unit (const char *at, const char *end)
{
  gint32 unit = 0;

  if (end - at < 6 || at[0] != '\\' || at[1] != 'u')
    return -1;
  for (int i = 2; i < 6; i++) {
    if (!g_ascii_isxdigit (at[i]))
      return -1;
    unit = unit << 4 | g_ascii_xdigit_value (at[i]);
  }
  return unit;
}

/* For sorting an array of C strings. */
int mr_compare_strings (const void *a, const void *b);

/* The lone surrogate that starts at byte `at`, or 0. */
static inline gunichar
mr_text_surrogate_at (MrText text, gsize at)
{
  const guint8 *bytes = (const guint8 *) text.data + at;

  if (bytes[0] != 0xED || at + 2 >= text.size || bytes[1] < 0xA0)
    return 0;
  return 0xD000 | (bytes[1] & 0x3F) << 6 | (bytes[2] & 0x3F);
}

/* The number of characters. */
gsize mr_text_length (MrText text);

/* Two upper-case digits for each byte. */
MrText mr_text_hex (MrText bytes, MrArena *arena);

/* `00 4B 12` for a message, cut short after `most` bytes. */
const char *mr_text_show_bytes (MrText bytes, gsize most, MrArena *arena);

/* `"a\tb"` for a message: quoted, cut short if long, and with control characters spelled out. */
const char *mr_text_show (MrText text, MrArena *arena);
