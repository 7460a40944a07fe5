#include "formats/json/scan.h"

#include "engine/data/utf8.h"
#include "engine/expr/utf16.h"

enum { SHOWN_BYTES = 16 };

static gboolean
expected (MrJsonScanner *scanner, const char *at, const char *what)
{
  scanner->at = at;
  scanner->expected = what;
  return FALSE;
}

/* Gives the size of the escape at `at`, or 0 if it is none. A lone surrogate stands for itself. */
static int
read_escape (const char *at, const char *end, gunichar *character)
{
  static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
  const char *letter = end - at > 1 ? memchr (letters, at[1], sizeof letters - 1) : NULL;

  if (letter) {
    *character = (guint8) meanings[letter - letters];
    return 2;
  }

  int unit = mr_escaped_unit (at, end);
  if (unit < 0)
    return 0;

  int low = (unit & 0xFC00) == 0xD800 ? mr_escaped_unit (at + 6, end) : -1;
  gboolean pair = low >= 0xDC00 && low <= 0xDFFF;
  *character = pair ? 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00) : unit;
  return pair ? 12 : 6;
}

/* No escape is shorter than what it stands for. */
static MrText
unescape (MrText written, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, written.size), *out = start;

  for (const char *at = written.data, *end = at + written.size; at < end;) {
    gunichar character = 0;

    if (*at != '\\') {
      *out++ = *at++;
      continue;
    }
    at += read_escape (at, end, &character);
    out += g_unichar_to_utf8 (character, out);
  }
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

/* The first quote, backslash or control character from `at` on, or anything past `end`. */
static inline const char *
find_special (const char *at, const char *end, gboolean *beyond_ascii)
{
  for (; at < end; at += sizeof (MrChunk)) {
    MrChunk chunk = mr_chunk_load (at);
    /* The XOR makes a quote the neighbour of the control characters. */
    gsize place = mr_chunk_first ((MrChunk) (((chunk ^ 2) <= ' ') | (chunk == '\\')));

    *beyond_ascii |= !mr_chunk_is_ascii (chunk & mr_chunk_mask (place));
    if (place < sizeof (MrChunk))
      return at + place;
  }
  return at;
}

static gboolean
scan_any_string (MrJsonScanner *scanner, MrText *text)
{
  const char *start = scanner->at + 1, *at = start, *end = scanner->end;
  gboolean escaped = FALSE, beyond_ascii = FALSE;

  while ((at = find_special (at, end, &beyond_ascii)) < end && *at != '"') {
    gunichar character;
    int size = *at == '\\' ? read_escape (at, end, &character) : 0;

    if (size == 0)
      return expected (scanner, at,
                       *at == '\\'                  ? "an escape such as \\\\, \\n or \\u00E9"
                       : *at == '\n' || *at == '\r' ? "a closing quote"
                                                    : "an escape in place of a control character");
    escaped = TRUE;
    at += size;
  }
  if (at >= end)
    return expected (scanner, end, "a closing quote");
  if (beyond_ascii && !mr_is_utf8 ((MrText){ start, at - start }))
    return expected (scanner, start + mr_utf8_measure ((MrText){ start, at - start }), "UTF-8");
  if (text)
    *text =
        escaped ? unescape ((MrText){ start, at - start }, scanner->arena) : (MrText){ start, at - start };
  scanner->at = at + 1;
  return TRUE;
}

/* `at` is on the opening quote. `text` may be NULL. Most strings, and nearly all keys, are short and plain.
 */
static inline gboolean
scan_string (MrJsonScanner *scanner, MrText *text)
{
  typedef gint8 Signed __attribute__ ((vector_size (sizeof (MrChunk))));
  const char *start = scanner->at + 1;
  MrChunk chunk = mr_chunk_load (start);
  /* With a sign, the bytes beyond ASCII are below a space too. */
  gsize size = mr_chunk_first ((MrChunk) (((Signed) (chunk ^ 2) <= ' ') | (chunk == '\\')));

  if (G_UNLIKELY (size == sizeof (MrChunk) || start + size >= scanner->end || start[size] != '"'))
    return scan_any_string (scanner, text);
  if (text)
    *text = (MrText){ start, size };
  scanner->at = start + size + 1;
  return TRUE;
}

static inline gboolean
take_word (MrJsonScanner *scanner, const char *word)
{
  gsize size = strlen (word);

  if ((gsize) (scanner->end - scanner->at) < size || memcmp (scanner->at, word, size) != 0)
    return FALSE;
  scanner->at += size;
  return TRUE;
}

static inline gboolean
scan_digits (MrJsonScanner *scanner)
{
  const char *start = scanner->at, *at = start;

  for (gsize run = sizeof (MrChunk); run == sizeof (MrChunk) && at < scanner->end; at += run)
    run = mr_chunk_first ((MrChunk) ((MrChunk) (mr_chunk_load (at) - '0') > 9));
  scanner->at = MIN (at, scanner->end);
  return scanner->at > start || expected (scanner, start, "a digit");
}

static gboolean
scan_number (MrJsonScanner *scanner)
{
  take_word (scanner, "-");

  const char *start = scanner->at;
  if (!scan_digits (scanner))
    return FALSE;
  if (*start == '0' && scanner->at - start > 1)
    return expected (scanner, start, "a number without leading zeros");
  if (take_word (scanner, ".") && !scan_digits (scanner))
    return FALSE;
  if (!take_word (scanner, "e") && !take_word (scanner, "E"))
    return TRUE;
  if (!take_word (scanner, "+"))
    take_word (scanner, "-");
  return scan_digits (scanner);
}

gboolean
mr_json_scan_key (MrJsonScanner *scanner, MrText *key)
{
  if (mr_json_peek (scanner) != '"')
    return expected (scanner, scanner->at, "a key in double quotes");
  return scan_string (scanner, key) && mr_json_expect (scanner, ':', "a colon");
}

gboolean
mr_json_next (MrJsonScanner *scanner, MrJsonCursor *cursor)
{
  gboolean is_first = ++cursor->index == 0;

  if (is_first && scanner->depth == MR_JSON_MOST_DEPTH) {
    cursor->failed = TRUE;
    return expected (scanner, scanner->at, MR_JSON_TOO_DEEP);
  }
  scanner->at += is_first;
  scanner->depth += is_first;
  if (mr_json_accept (scanner, cursor->is_object ? '}' : ']')) {
    scanner->depth--;
    return FALSE;
  }
  cursor->failed =
      (!is_first && !mr_json_expect (scanner, ',', cursor->is_object ? "a comma or }" : "a comma or ]"))
      || (cursor->is_object && !mr_json_scan_key (scanner, &cursor->key));
  return !cursor->failed;
}

static gboolean
skip_nested (MrJsonScanner *scanner)
{
  MrJsonCursor cursor = mr_json_enter (scanner);

  while (mr_json_next (scanner, &cursor))
    if (!mr_json_skip_value (scanner))
      return FALSE;
  return !cursor.failed;
}

gboolean
mr_json_skip_value (MrJsonScanner *scanner)
{
  int first = mr_json_peek (scanner);

  if (first == '"')
    return scan_string (scanner, NULL);
  if (first == '-' || (first >= '0' && first <= '9'))
    return scan_number (scanner);
  if (mr_json_opens (first))
    return skip_nested (scanner);
  return take_word (scanner, "null") || take_word (scanner, "true") || take_word (scanner, "false")
         || expected (scanner, scanner->at, "a value");
}

gboolean
mr_json_scan_value (MrJsonScanner *scanner, MrText *text)
{
  if (mr_json_peek (scanner) == '"')
    return scan_string (scanner, text);
  text->data = scanner->at;

  gboolean good = mr_json_skip_value (scanner);
  text->size = scanner->at - text->data;
  return good;
}

MrText
mr_json_compact (MrText text, MrArena *arena)
{
  char *start = mr_arena_reserve (arena, text.size), *out = start;
  gboolean in_string = FALSE, escaped = FALSE;

  for (const char *at = text.data; at < text.data + text.size; at++) {
    *out = *at;
    out += in_string || (guint8) *at > ' ';
    in_string ^= *at == '"' && !escaped;
    escaped = *at == '\\' && !escaped;
  }
  mr_arena_keep (arena, out);
  return (MrText){ start, out - start };
}

static const char *
advise (const MrJsonScanner *scanner)
{
  gsize left = scanner->end - scanner->at;

  if (g_str_equal (scanner->expected, "UTF-8"))
    return ". Set the file's `encoding`, such as windows-1252";
  if (!scanner->at[0] || (left > 1 && !scanner->at[1]))
    return ". Set the file's `encoding` if it is UTF-16LE or UTF-16BE";
  return *scanner->at == '/' ? ". JSON has no comments" : "";
}

const char *
mr_json_explain (const MrJsonScanner *scanner)
{
  MrText found = { scanner->at, MIN (scanner->end - scanner->at, SHOWN_BYTES) };
  const char *line_end = memchr (found.data, '\n', found.size);

  found.size = line_end ? (gsize) (line_end - found.data) : found.size;
  if (found.size == 0 || (found.size == 1 && *found.data == '\r'))
    return mr_arena_printf (scanner->arena, "not JSON: expected %s, but %s", scanner->expected,
                            line_end ? "the line ends" : "it ends there. Is it cut short?");
  return mr_arena_printf (scanner->arena, "not JSON: expected %s, but found %s%s", scanner->expected,
                          mr_text_show (found, scanner->arena), advise (scanner));
}
