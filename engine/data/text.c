#include "engine/data/text.h"

enum { MOST_SHOWN = 60 };

static const char padding[2 * MR_PAD];
const MrText mr_text_empty = { padding + MR_PAD, 0 };

gsize
mr_text_length (MrText text)
{
  gsize length = 0;

  for (gsize i = 0; i < text.size; i++)
    length += (text.data[i] & 0xC0) != 0x80;
  return length;
}

static char *
put_hex (char *out, guint8 byte)
{
  static const char digits[] = "0123456789ABCDEF";

  out[0] = digits[byte >> 4];
  out[1] = digits[byte & 15];
  return out + 2;
}

MrText
mr_text_hex (MrText bytes, MrArena *arena)
{
  char *hex = mr_arena_bytes (arena, 2 * bytes.size);

  for (gsize i = 0; i < bytes.size; i++)
    put_hex (hex + 2 * i, bytes.data[i]);
  return (MrText){ hex, 2 * bytes.size };
}

const char *
mr_text_show_bytes (MrText bytes, gsize most, MrArena *arena)
{
  gsize shown = MIN (bytes.size, most);
  char *start = mr_arena_bytes (arena, 3 * shown + sizeof " ..."), *out = start;

  for (gsize i = 0; i < shown; i++) {
    if (i)
      *out++ = ' ';
    out = put_hex (out, bytes.data[i]);
  }
  g_stpcpy (out, shown < bytes.size ? " ..." : "");
  return start;
}

const char *
mr_text_show (MrText text, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, MOST_SHOWN * strlen ("\\u0000") + sizeof "\"\"..."), *out = start;
  const char *at = text.data, *end = text.data + text.size;

  *out++ = '"';
  for (guint n = 0; at < end && n < MOST_SHOWN; n++) {
    if (*at >= ' ' && *at <= '~') {
      *out++ = *at++;
      continue;
    }

    gunichar c = *at ? g_utf8_get_char_validated (at, end - at) : 0;
    if (!g_unichar_validate (c)) {
      out = put_hex (g_stpcpy (out, "\\x"), *at++);
      continue;
    }
    if (c == '\n' || c == '\r' || c == '\t')
      out = g_stpcpy (out, c == '\n' ? "\\n" : c == '\r' ? "\\r" : "\\t");
    else if (c <= 0xFFFF && (!g_unichar_isgraph (c) || g_unichar_isspace (c)))
      out = put_hex (put_hex (g_stpcpy (out, "\\u"), c >> 8), c & 0xFF);
    else
      out += g_unichar_to_utf8 (c, out);
    at = g_utf8_next_char (at);
  }
  mr_arena_keep (arena, g_stpcpy (out, at < end ? "\"..." : "\"") + 1);
  return start;
}

int
mr_compare_strings (const void *a, const void *b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}
