#include "formats/text/encoder.h"

#include "engine/data/error.h"
#include "engine/expr/utf16.h"
#include "formats/text/codepage.h"
#include "formats/text/line-writer.h"
#include "formats/text/scan-kernels.h"

enum { LONGEST_CHARACTER = 4 };

struct MrTextEncoder {
  const MrCodePage *page; /* NULL for UTF-8 */
  gboolean needs_mark, keeps_ascii, replaces;
};

static const char *
explain (const MrCodePage *page, MrText text, MrArena *arena)
{
  return mr_arena_printf (arena, "%s; replace it, or choose another encoding",
                          mr_code_page_explain (page, text, arena));
}

static gboolean
encode_replacing (const MrCodePage *page, MrText text, MrArena *arena, MrText *bytes)
{
  char *start = mr_arena_bytes (arena, text.size), *out = start;

  for (const char *c = text.data; c < text.data + text.size; c = g_utf8_next_char (c)) {
    MrText character = { c, g_utf8_next_char (c) - c };
    MrArenaMark mark = mr_arena_mark (arena);

    if (!(*c & 0x80) || mr_code_page_encode (page, character, arena, bytes))
      out = mempcpy (out, c, character.size);
    else
      *out++ = '?';
    mr_arena_rewind (arena, mark);
  }
  return mr_code_page_encode (page, (MrText){ start, out - start }, arena, bytes);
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

MrTextEncoder *
mr_text_encoder_new (const char *encoding, GError **error)
{
  g_autofree char *plain = plain_name (encoding);
  MrTextEncoder encoder = { .needs_mark = strcmp (plain, "UTF16") == 0 || strcmp (plain, "UTF32") == 0 };
  g_autofree char *name = g_strconcat (encoding, encoder.needs_mark ? "LE" : "", NULL);

  if (!mr_encoding_is_utf8 (encoding) && !(encoder.page = mr_code_page (name, error)))
    return NULL;
  encoder.keeps_ascii = encoder.page && encoder.page->unit == 1;
  for (int c = 0; c < 128 && encoder.keeps_ascii; c++)
    encoder.keeps_ascii = encoder.page->from_latin1[c] == c;
  return g_memdup2 (&encoder, sizeof encoder);
}

void
mr_text_encoder_allow_replacing (MrTextEncoder *encoder)
{
  encoder->replaces = TRUE;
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
  text = *encoded = mr_text_copy (text, arena);
  return !encoder->page || mr_code_page_encode (encoder->page, text, arena, encoded)
         || mr_fail (error, MR_ERROR_INVALID, "%s", explain (encoder->page, text, arena));
}

typedef struct {
  const MrTextEncoder *encoder;
  MrArena *arena;
} Narrower;

static int
byte_for (MrText character, void *data)
{
  const Narrower *self = data;
  MrArenaMark mark = mr_arena_mark (self->arena);
  MrText bytes;
  int byte = mr_code_page_encode (self->encoder->page, character, self->arena, &bytes) ? (guint8) *bytes.data
             : self->encoder->replaces                                                 ? '?'
                                                                                       : -1;

  mr_arena_rewind (self->arena, mark);
  return byte;
}

/* All lines in one pass, for a code page of single bytes that keeps ASCII. FALSE if some line is bad. */
static gboolean
narrow_lines (const MrTextEncoder *encoder, MrLines *lines, MrArena *arena)
{
  const MrScanKernels *kernels = MR_KERNELS (mr_scan_kernels);
  MrText all = mr_lines_get (lines, 0, lines->rows.count);

  if (kernels->is_ascii (all))
    return TRUE;
  if (!encoder->page->single_byte)
    return FALSE;

  char *data = mr_arena_alloc (arena, all.size);
  gsize *ends = mr_arena_array (arena, gsize, lines->rows.count);
  if (!kernels->narrow (all,
                        &(MrNarrowing){ encoder->page->from_latin1, byte_for, &(Narrower){ encoder, arena } },
                        lines->ends, lines->rows.count, data, ends))
    return FALSE;
  lines->data = data;
  lines->ends = ends;
  return TRUE;
}

MrLines
mr_text_encoder_encode_lines (const MrTextEncoder *encoder, MrLines lines, MrArena *arena, MrFaults *faults)
{
  if (!encoder->page || (encoder->keeps_ascii && narrow_lines (encoder, &lines, arena)))
    return lines;

  MrText *pieces = mr_arena_array (arena, MrText, lines.rows.count);
  gsize *ends = mr_arena_array (arena, gsize, lines.rows.count), size = 0;
  guint32 *rows = mr_arena_array (arena, guint32, lines.rows.count), count = 0;

  for (guint32 i = 0; i < lines.rows.count; i++) {
    MrText line = pieces[count] = mr_lines_get (&lines, i, 1);

    rows[count] = mr_rows_at (lines.rows, i);
    if ((encoder->keeps_ascii && mr_text_is_ascii (line))
        || mr_code_page_encode (encoder->page, line, arena, &pieces[count])
        || (encoder->replaces && encode_replacing (encoder->page, line, arena, &pieces[count]))) {
      size += pieces[count].size;
      ends[count++] = size;
    } else {
      mr_faults_add (faults, arena,
                     (MrFault){ .row = rows[count], .reason = explain (encoder->page, line, arena) });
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
  MrText text = bytes = mr_text_copy (bytes, arena);

  /* The bytes may end inside a character, or be no text further on. */
  for (guint tries = 1; encoder->page && !mr_code_page_decode (encoder->page, bytes, arena, &text); tries++) {
    if (bytes.size == 0)
      return mr_text_empty;
    bytes.size = tries % LONGEST_CHARACTER ? bytes.size - 1 : bytes.size / 2;
  }
  return text;
}
