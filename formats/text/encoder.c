#include "formats/text/encoder.h"

#include "engine/data/error.h"
#include "engine/expr/utf16.h"
#include "formats/text/decoding.h"
#include "formats/text/line-writer.h"

enum { MOST_GROWTH = 8, MOST_SHIFT = 16 };

struct MrTextEncoder {
  char *name;
  gboolean is_utf8, needs_mark;
  gboolean keeps_ascii;
  gboolean is_exact; /* what iconv takes, it can give back */
};

/* A descriptor has state, so each call makes its own. */
typedef struct {
  const MrTextEncoder *encoder;
  GIConv there, back;
} Converter;

static Converter
converter_open (const MrTextEncoder *encoder)
{
  return (Converter){ encoder, g_iconv_open (encoder->name, "UTF-8"), g_iconv_open ("UTF-8", encoder->name) };
}

static gboolean
is_open (GIConv descriptor)
{
  return (gintptr) descriptor != -1;
}

static void
converter_clear (Converter *converter)
{
  if (is_open (converter->there))
    g_iconv_close (converter->there);
  if (is_open (converter->back))
    g_iconv_close (converter->back);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Converter, converter_clear)

static gsize
room_for (gsize size)
{
  return MOST_GROWTH * size + MOST_SHIFT;
}

/* Goes as far as it can, and ends in the initial state. Gives whether that was all. */
static gboolean
convert (GIConv descriptor, MrText text, char **out)
{
  char *in = (char *) text.data;
  gsize room = room_for (text.size);

  if (!is_open (descriptor))
    return FALSE;
  g_iconv (descriptor, &in, &text.size, out, &room);
  g_iconv (descriptor, NULL, NULL, out, &room);
  return text.size == 0;
}

static MrText
convert_to_arena (GIConv descriptor, MrText text, MrArena *arena, gboolean *whole)
{
  char *start = mr_arena_reserve (arena, room_for (text.size)), *end = start;

  *whole = convert (descriptor, text, &end);
  mr_arena_keep (arena, end);
  return (MrText){ start, end - start };
}

/* Some of iconv's encodings drop a character, or put a like one in its place, without saying so. */
static gboolean
encode (const Converter *converter, MrText text, MrArena *arena, MrText *encoded)
{
  gboolean whole;

  *encoded = convert_to_arena (converter->there, text, arena, &whole);
  if (!whole || converter->encoder->is_exact)
    return whole;

  MrArenaMark mark = mr_arena_mark (arena);
  gboolean same = mr_text_equal (convert_to_arena (converter->back, *encoded, arena, &whole), text);
  mr_arena_rewind (arena, mark);
  return same;
}

static const char *
explain (const Converter *converter, MrText text, MrArena *arena)
{
  for (const char *c = text.data; c < text.data + text.size; c = g_utf8_next_char (c)) {
    MrText character = { c, g_utf8_next_char (c) - c }, encoded;
    MrArenaMark mark = mr_arena_mark (arena);

    if (!encode (converter, character, arena, &encoded))
      return mr_arena_printf (arena, "%s has no %s (U+%04X); replace it, or choose another encoding",
                              converter->encoder->name, mr_text_show (character, arena), g_utf8_get_char (c));
    mr_arena_rewind (arena, mark);
  }
  return mr_arena_printf (arena, "%s would not read back the same from %s", mr_text_show (text, arena),
                          converter->encoder->name);
}

/* In upper case, and without hyphens. */
static char *
plain_name (const char *encoding)
{
  g_autoptr (GString) name = g_string_new (encoding);

  g_string_replace (name, "-", "", 0);
  return g_ascii_strup (name->str, -1);
}

gboolean
mr_encoding_is_utf8 (const char *encoding)
{
  g_autofree char *name = plain_name (encoding);

  return strcmp (name, "UTF8") == 0;
}

static gboolean
try_out (MrTextEncoder *encoder, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_auto (Converter) converter = converter_open (encoder);
  char ascii[128];
  MrText one, two, all;

  if (!encode (&converter, mr_text_of ("a"), arena, &one)
      || !encode (&converter, mr_text_of ("aa"), arena, &two) || two.size != 2 * one.size)
    return mr_fail (error, MR_ERROR_INVALID, "encoding: %s cannot be written a line at a time",
                    encoder->name);
  for (gsize i = 0; i < sizeof ascii; i++)
    ascii[i] = (char) i;
  encoder->keeps_ascii = encode (&converter, (MrText){ ascii, sizeof ascii }, arena, &all)
                         && mr_text_equal (all, (MrText){ ascii, sizeof ascii });
  return TRUE;
}

MrTextEncoder *
mr_text_encoder_new (const char *encoding, GError **error)
{
  g_autoptr (MrTextEncoder) encoder = g_new0 (MrTextEncoder, 1);
  g_autofree char *name = plain_name (encoding);

  encoder->is_utf8 = mr_encoding_is_utf8 (encoding);
  encoder->is_exact = g_str_has_prefix (name, "UTF");
  encoder->needs_mark = strcmp (name, "UTF16") == 0 || strcmp (name, "UTF32") == 0;
  encoder->name = g_strconcat (encoding, encoder->needs_mark ? "LE" : "", NULL);
  if (strchr (encoding, '/') || !*encoding) {
    mr_fail (error, MR_ERROR_INVALID, "encoding: \"%s\" is not the plain name of an encoding", encoding);
    return NULL;
  }
  if (!encoder->is_utf8 && (!mr_encoding_check (encoding, error) || !try_out (encoder, error)))
    return NULL;
  return g_steal_pointer (&encoder);
}

void
mr_text_encoder_free (MrTextEncoder *encoder)
{
  g_free (encoder->name);
  g_free (encoder);
}

gboolean
mr_text_encoder_needs_mark (const MrTextEncoder *encoder)
{
  return encoder->needs_mark;
}

gboolean
mr_text_encoder_encode (const MrTextEncoder *encoder, MrText text, MrArena *arena, MrText *encoded,
                        GError **error)
{
  if (encoder->is_utf8) {
    *encoded = mr_text_copy (text, arena);
    return TRUE;
  }

  g_auto (Converter) converter = converter_open (encoder);
  return encode (&converter, text, arena, encoded)
         || mr_fail (error, MR_ERROR_INVALID, "%s", explain (&converter, text, arena));
}

MrLines
mr_text_encoder_encode_lines (const MrTextEncoder *encoder, MrLines lines, MrArena *arena, MrFaults *faults)
{
  MrText all = mr_lines_get (&lines, 0, lines.rows.count);

  if (encoder->is_utf8 || (encoder->keeps_ascii && mr_text_is_ascii (all)))
    return lines;

  g_auto (Converter) converter = converter_open (encoder);
  MrText *pieces = mr_arena_array (arena, MrText, lines.rows.count);
  gsize *ends = mr_arena_array (arena, gsize, lines.rows.count), size = 0;
  guint32 *rows = mr_arena_array (arena, guint32, lines.rows.count), count = 0;

  for (guint32 i = 0; i < lines.rows.count; i++) {
    MrText line = pieces[count] = mr_lines_get (&lines, i, 1);

    rows[count] = mr_rows_at (lines.rows, i);
    if ((encoder->keeps_ascii && mr_text_is_ascii (line))
        || encode (&converter, line, arena, &pieces[count])) {
      size += pieces[count].size;
      ends[count++] = size;
    } else {
      mr_faults_add (faults, arena,
                     (MrFault){ .row = rows[count], .reason = explain (&converter, line, arena) });
    }
  }

  char *data = mr_arena_bytes (arena, size);
  for (guint32 i = 0; i < count; i++)
    memcpy (data + ends[i] - pieces[i].size, pieces[i].data, pieces[i].size);
  return (MrLines){ .data = data, .ends = ends, .rows = { rows, count } };
}

MrText
mr_text_encoder_decode (const MrTextEncoder *encoder, MrText bytes, MrArena *arena)
{
  if (encoder->is_utf8)
    return mr_text_copy (bytes, arena);

  g_auto (Converter) converter = converter_open (encoder);
  gboolean whole;
  return convert_to_arena (converter.back, bytes, arena, &whole);
}
