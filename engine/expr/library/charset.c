/* Text to and from bytes in a named charset, and URLEncoder. As in Java, what a charset lacks becomes a
 * question mark, and bytes that are no character U+FFFD. */
#include "engine/data/error.h"
#include "engine/data/utf8.h"
#include "engine/expr/library/cache.h"
#include "engine/expr/library/table.h"
#include "engine/expr/library/values.h"
#include "engine/expr/objects/cell.h"

#include <errno.h>

enum { MOST_BYTES_PER_CHAR = 8 };

typedef struct {
  GIConv from_text, to_text;
  gboolean is_marked; /* UTF-16, which to Java is big-endian after a byte order mark */
  gboolean is_utf8, is_like_ascii;
} Converters;

static gboolean
is_open (GIConv converter)
{
  return (gintptr) converter != -1;
}

static void
converters_free (gpointer data)
{
  Converters *self = data;

  if (is_open (self->from_text))
    g_iconv_close (self->from_text);
  if (is_open (self->to_text))
    g_iconv_close (self->to_text);
  g_free (self);
}

static gpointer
converters_new (MrText text, GError **error)
{
  g_autofree char *name = g_strdelimit (g_ascii_strup (text.data, (gssize) text.size), "_", '-');
  gboolean is_marked = g_str_equal (name, "UTF-16");
  const char *known = is_marked ? "UTF-16BE" : g_str_equal (name, "SHIFT-JIS") ? "SJIS" : name;
  Converters *self = g_new (Converters, 1);

  *self = (Converters){ g_iconv_open (known, "UTF-8"), g_iconv_open ("UTF-8", known), is_marked,
                        .is_utf8 = g_str_equal (name, "UTF-8"),
                        .is_like_ascii = g_str_has_prefix (name, "ISO-8859-")
                                         || g_str_has_prefix (name, "WINDOWS-125")
                                         || g_str_equal (name, "US-ASCII") };
  if (*name && !strchr (name, '/') && is_open (self->from_text) && is_open (self->to_text))
    return self;
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "there is no charset \"%s\"", name);
  converters_free (self);
  return NULL;
}

static const Converters *
converters_of (MrCall *call, MrText name)
{
  static MrCache cache = { MR_CACHE_ENTRIES, converters_new, converters_free };

  return mr_cache_get (&cache, call, name);
}

/* Gives whether all of `*text` went, which otherwise starts at what could not. */
static gboolean
convert_some (GIConv converter, MrText *text, char **out, const char *end)
{
  gsize room = end - *out;

  return g_iconv (converter, text ? (char **) &text->data : NULL, text ? &text->size : NULL, out, &room)
         != (gsize) -1;
}

static MrText
converted (MrCall *call, GIConv converter, MrText text, gboolean encodes, MrText first)
{
  gsize room = (text.size + 2) * MOST_BYTES_PER_CHAR;
  char *start = mr_arena_reserve (call->arena, room), *out = mempcpy (start, first.data, first.size);

  while (!convert_some (converter, &text, &out, start + room) && text.size) {
    gsize size = encodes ? (gsize) g_utf8_skip[(guint8) *text.data] : errno == EINVAL ? text.size : 1;

    size = MIN (size, text.size);
    text = (MrText){ text.data + size, text.size - size };
    if (encodes)
      convert_some (converter, &(MrText){ "?", 1 }, &out, start + room);
    else
      out = g_stpcpy (out, "\uFFFD");
  }
  convert_some (converter, NULL, &out, start + room);
  mr_arena_keep (call->arena, out);
  if (out - start > MR_MOST_TEXT)
    mr_call_finish (call, &(MrBuilder){ .arena = call->arena, .too_long = TRUE });
  return (MrText){ start, out - start };
}

/* Gives a copy if converting it either way would change nothing; else no data. */
static MrText
unchanged (MrCall *call, const Converters *self, MrText text)
{
  if (!self || !(self->is_utf8 || self->is_like_ascii) || text.size > MR_MOST_TEXT)
    return (MrText){ 0 };

  char *copy = memcpy (mr_arena_reserve (call->arena, text.size), text.data, text.size);
  text.data = copy;
  if (!mr_text_is_ascii (text) && !(self->is_utf8 && mr_is_utf8 (text)))
    return (MrText){ 0 };
  mr_arena_keep (call->arena, copy + text.size);
  return text;
}

MrText
mr_call_encode_text (MrCall *call, MrText text, MrText charset)
{
  const Converters *self = converters_of (call, charset);

  const MrText same = unchanged (call, self, text);
  if (same.data)
    return same;
  return self ? converted (call, self->from_text, text, TRUE,
                           mr_text_of (self->is_marked && text.size ? "\xFE\xFF" : ""))
              : mr_text_empty;
}

MrText
mr_call_decode_bytes (MrCall *call, MrText bytes, MrText charset)
{
  const Converters *self = converters_of (call, charset);

  const MrText same = unchanged (call, self, bytes);
  if (same.data)
    return same;
  if (self && self->is_marked && bytes.size >= 2
      && (memcmp (bytes.data, "\xFE\xFF", 2) == 0 || memcmp (bytes.data, "\xFF\xFE", 2) == 0)) {
    self = converters_of (call, mr_text_of (*bytes.data == '\xFE' ? "UTF-16BE" : "UTF-16LE"));
    bytes = (MrText){ bytes.data + 2, bytes.size - 2 };
  }
  return self ? converted (call, self->to_text, bytes, FALSE, mr_text_empty) : mr_text_empty;
}

static const MrClass charset_class = { "java.nio.charset", "Charset", MR_WORD_CLASS };

MrText
mr_call_charset (MrCall *call, guint i)
{
  return i < call->n_args ? mr_call_to_string (call, MR_VALUE (i)) : mr_text_of ("UTF-8");
}

static MrValue
charset_value (MrCall *call, MrText name)
{
  converters_of (call, name);
  return mr_word_value (call, mr_call_change_case (call, name, TRUE));
}

MrText
mr_call_part_of_bytes (MrCall *call, guint i)
{
  gint64 offset = MR_INT (i + 1), count = MR_INT (i + 2);

  if (offset >= 0 && count >= 0 && offset + count <= (gint64) MR_TEXT (i).size)
    return (MrText){ MR_TEXT (i).data + offset, count };
  mr_call_throw (call, "IndexOutOfBoundsException", "offset %d, count %d, length %zu", (int) offset,
                 (int) count, MR_TEXT (i).size);
  return mr_text_empty;
}

static gboolean
stays_in_url (char c)
{
  return g_ascii_isalnum (c) || c == '.' || c == '-' || c == '*' || c == '_' || c == ' ';
}

static MrText
url_encoded (MrCall *call, MrText text, MrText charset)
{
  MrBuilder result = { .arena = call->arena };

  converters_of (call, charset);
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const char *start = at;

    if (stays_in_url (*at++)) {
      mr_builder_add_char (&result, *start == ' ' ? '+' : *start);
      continue;
    }
    while (at < end && !stays_in_url (*at))
      at++;

    MrText digits =
        mr_text_hex (mr_call_encode_text (call, (MrText){ start, at - start }, charset), call->arena);
    for (gsize i = 0; i < digits.size; i += 2)
      mr_builder_add (&result, (MrText){ (char[]){ '%', digits.data[i], digits.data[i + 1] }, 3 });
  }
  return mr_call_finish (call, &result);
}

static MrText
url_decoded (MrCall *call, MrText text, MrText charset)
{
  MrBuilder result = { .arena = call->arena };
  char *bytes = mr_arena_bytes (call->arena, text.size / 3);

  converters_of (call, charset);
  for (const char *at = text.data, *end = at + text.size; at < end;) {
    gsize size = 0;

    for (; end - at >= 3 && *at == '%' && g_ascii_isxdigit (at[1]) && g_ascii_isxdigit (at[2]); at += 3)
      bytes[size++] = (char) (g_ascii_xdigit_value (at[1]) << 4 | g_ascii_xdigit_value (at[2]));
    if (!size && *at == '%') {
      mr_call_fail (call, "in %s, a %% is not followed by two hexadecimal digits",
                    mr_text_show (text, call->arena));
      break;
    }
    mr_builder_add (&result, size ? mr_call_decode_bytes (call, (MrText){ bytes, size }, charset)
                                  : (MrText){ *at == '+' ? " " : at, 1 });
    at += !size;
  }
  return mr_call_finish (call, &result);
}

MR_VALUE_FUNCTION (named,
                   charset_value (call, call->n_args ? MR_TEXT (0) : mr_text_of (call->function->word)))
MR_FUNCTION (encode, texts, mr_call_encode_text (call, MR_TEXT (0), mr_call_charset (call, 1)))
MR_FUNCTION (decode, texts, mr_call_decode_bytes (call, MR_TEXT (0), mr_call_charset (call, 1)))
MR_FUNCTION (decode_part, texts,
             mr_call_decode_bytes (call, mr_call_part_of_bytes (call, 0), mr_call_charset (call, 3)))
MR_FUNCTION (encode_url, texts, url_encoded (call, MR_TEXT (0), mr_call_charset (call, 1)))
MR_FUNCTION (decode_url, texts, url_decoded (call, MR_TEXT (0), mr_call_charset (call, 1)))

#define BY_NAME .throws = "UnsupportedEncodingException"
#define STANDARD(field, name)                                                                                \
  {                                                                                                          \
    "static Charset StandardCharsets." field, .run = named, .word = (name)                                   \
  }

const MrFunction mr_charset_functions[] = {
  { "class Charset", .declares = &charset_class, .help = "Any that iconv has. The default is UTF-8." },
  { "static Charset Charset.forName(String name)", .run = named, .pattern = 1 },
  { "static Charset Charset.defaultCharset()", .run = named, .word = "UTF-8" },
  STANDARD ("UTF_8", "UTF-8"),
  STANDARD ("ISO_8859_1", "ISO-8859-1"),
  STANDARD ("US_ASCII", "US-ASCII"),
  STANDARD ("UTF_16", "UTF-16"),
  STANDARD ("UTF_16BE", "UTF-16BE"),
  STANDARD ("UTF_16LE", "UTF-16LE"),
  { "String Charset.name()", .run = mr_to_string },
  { "String Charset.displayName()", .run = mr_to_string },
  { "byte[] String.getBytes(String charset)", .run = encode, BY_NAME,
    .help = "To and from a charset. What it lacks becomes `?`, and bytes that are no character U+FFFD." },
  { "byte[] String.getBytes(Charset charset)", .run = encode },
  { "new String(byte[] bytes, String charset)", .run = decode, BY_NAME },
  { "new String(byte[] bytes, Charset charset)", .run = decode },
  { "new String(byte[] bytes, int offset, int count)", .run = decode_part },
  { "new String(byte[] bytes, int offset, int count, String charset)", .run = decode_part, BY_NAME },
  { "new String(byte[] bytes, int offset, int count, Charset charset)", .run = decode_part },
  { "static String URLEncoder.encode(String text)", .run = encode_url,
    .help = "To and from the form that a query has in a URL." },
  { "static String URLEncoder.encode(String text, String charset)", .run = encode_url, BY_NAME },
  { "static String URLEncoder.encode(String text, Charset charset)", .run = encode_url },
  { "static String URLDecoder.decode(String text)", .run = decode_url },
  { "static String URLDecoder.decode(String text, String charset)", .run = decode_url },
  { "static String URLDecoder.decode(String text, Charset charset)", .run = decode_url },
  { 0 },
};
