#include "formats/text/decoding.h"

#include "engine/data/error.h"
#include "formats/text/codepage.h"

#include <errno.h>

enum { RAW_SIZE = 32 << 10, MOST_GROWTH = 4, LONGEST_MARK = 4 };

typedef struct {
  char *start, *next, *end;
} Buffer;

struct MrDecoding {
  MrInput *input;
  MrEncoding encoding;
  gsize mark_size;
  GIConv converter; /* or NULL */
  guint unit;       /* the bytes to pass over at one that is no character */
  Buffer raw, converted;
};

static const struct {
  MrText bytes;
  const char *encoding;
} marks[] = {
  { { "\xEF\xBB\xBF", 3 }, "UTF-8" },    { { "\xFF\xFE\0\0", 4 }, "UTF-32LE" },
  { { "\0\0\xFE\xFF", 4 }, "UTF-32BE" }, { { "\xFF\xFE", 2 }, "UTF-16LE" },
  { { "\xFE\xFF", 2 }, "UTF-16BE" },
};

static gboolean
is_utf8 (const char *name)
{
  return !name || g_ascii_strcasecmp (name, "UTF-8") == 0 || g_ascii_strcasecmp (name, "UTF8") == 0;
}

/* The code pages know further names, such as cp037. */
static GIConv
open_converter (const char *name, const MrCodePage *page, GError **error)
{
  GIConv converter = *name && !strchr (name, '/') ? g_iconv_open ("UTF-8", page ? page->name : name) : NULL;

  if (converter && (gintptr) converter != -1)
    return converter;
  g_set_error (error, MR_ERROR, MR_ERROR_INVALID,
               "encoding: \"%s\" is not known; `iconv -l` lists those that are", name);
  return NULL;
}

gboolean
mr_encoding_check (const char *name, GError **error)
{
  if (is_utf8 (name))
    return TRUE;

  GIConv converter = open_converter (name, mr_code_page (name, NULL), error);
  if (converter)
    g_iconv_close (converter);
  return converter != NULL;
}

static gboolean
extends_ascii (const MrCodePage *page)
{
  for (guint byte = 0; byte < 256; byte++)
    if (page->to_ascii[byte] != MIN (byte, 0x80))
      return FALSE;
  return page->single_byte;
}

/* Waits for no more bytes than it needs, so that a short line in a pipe is not held up. */
static gboolean
read_mark (MrDecoding *self, const char **encoding, GError **error)
{
  Buffer *raw = &self->raw;

  for (guint i = 0; i < G_N_ELEMENTS (marks); i++) {
    MrText mark = marks[i].bytes;
    gssize got = 1;

    while (got > 0 && memcmp (raw->start, mark.data, MIN ((gsize) (raw->end - raw->start), mark.size)) == 0) {
      if (raw->end >= raw->start + mark.size) {
        raw->next += self->mark_size = mark.size;
        *encoding = marks[i].encoding;
        return TRUE;
      }
      got = mr_input_read (self->input, raw->end, raw->start + LONGEST_MARK - raw->end, error);
      if (got < 0)
        return FALSE;
      raw->end += got;
    }
  }
  return TRUE;
}

gboolean
mr_decoding_peek (MrDecoding *self, gsize size, MrText *bytes, GError **error)
{
  Buffer *raw = &self->raw;
  gssize got = 1;

  while (got > 0 && raw->end < raw->next + size) {
    got = mr_input_read (self->input, raw->end, raw->next + size - raw->end, error);
    raw->end += MAX (got, 0);
  }
  *bytes = (MrText){ raw->next, MIN (size, (gsize) (raw->end - raw->next)) };
  return got >= 0;
}

gboolean
mr_decoding_choose (MrDecoding *self, const char *name, gboolean needs_utf8, GError **error)
{
  self->encoding.name = "UTF-8";
  if (is_utf8 (name))
    return TRUE;

  const MrCodePage *page = mr_code_page (name, NULL);
  self->encoding.name = g_intern_string (name);
  if (!needs_utf8 && page && extends_ascii (page)) {
    self->encoding.table = page->to_utf8;
    return TRUE;
  }

  self->converter = open_converter (name, page, error);
  if (!self->converter)
    return FALSE;
  self->unit = page ? MAX (page->unit, 1) : 1;
  self->converted.start = self->converted.next = self->converted.end =
      g_malloc ((gsize) MOST_GROWTH * RAW_SIZE + 1);
  return TRUE;
}

MrDecoding *
mr_decoding_new (MrInput *input, const char *encoding, gboolean needs_utf8, GError **error)
{
  MrDecoding *self = g_new0 (MrDecoding, 1);

  self->input = input;
  self->raw.start = self->raw.next = self->raw.end = g_malloc (RAW_SIZE);
  if (read_mark (self, &encoding, error) && mr_decoding_choose (self, encoding, needs_utf8, error))
    return self;
  mr_decoding_free (self);
  return NULL;
}

void
mr_decoding_free (MrDecoding *self)
{
  if (self->converter)
    g_iconv_close (self->converter);
  g_free (self->raw.start);
  g_free (self->converted.start);
  g_free (self);
}

MrEncoding
mr_decoding_encoding (const MrDecoding *self)
{
  return self->encoding;
}

gsize
mr_decoding_mark_size (const MrDecoding *self)
{
  return self->mark_size;
}

/* Stops before a character that is cut short, unless the file has ended. */
static void
convert (MrDecoding *self, gboolean ended)
{
  Buffer *raw = &self->raw, *out = &self->converted;
  const char *limit = out->start + (gsize) MOST_GROWTH * RAW_SIZE;

  out->next = out->end = out->start;
  while (raw->next < raw->end && out->end < limit) {
    gsize left = raw->end - raw->next, room = limit - out->end;

    if (g_iconv (self->converter, &raw->next, &left, &out->end, &room) != (gsize) -1 || errno == E2BIG
        || (errno == EINVAL && !ended))
      return;
    *out->end++ = '\xFF';
    raw->next += MIN (self->unit, left);
  }
  /* Some encodings hold a letter back until they know whether an accent follows. */
  if (ended && out->end == out->start)
    g_iconv (self->converter, NULL, NULL, &out->end, &(gsize){ RAW_SIZE });
}

static gboolean
convert_more (MrDecoding *self, GError **error)
{
  Buffer *raw = &self->raw;
  gboolean ended = FALSE;

  for (convert (self, FALSE); self->converted.next == self->converted.end && !ended; convert (self, ended)) {
    gsize left = raw->end - raw->next;

    raw->next = memmove (raw->start, raw->next, left);
    raw->end = raw->start + left;

    gssize got = mr_input_read (self->input, raw->end, RAW_SIZE - left, error);
    if (got < 0)
      return FALSE;
    raw->end += got;
    ended = got == 0;
  }
  return TRUE;
}

gssize
mr_decoding_read (MrDecoding *self, char *buffer, gsize size, GError **error)
{
  Buffer *ready = self->converter ? &self->converted : &self->raw;

  if (ready->next == ready->end && !self->converter)
    return mr_input_read (self->input, buffer, size, error);
  if (ready->next == ready->end && !convert_more (self, error))
    return -1;
  size = MIN (size, (gsize) (ready->end - ready->next));
  memcpy (buffer, ready->next, size);
  ready->next += size;
  return (gssize) size;
}

gboolean
mr_decoding_skip (MrDecoding *self, guint64 size, GError **error)
{
  char scrap[RAW_SIZE];

  while (size && (self->converter || self->raw.next < self->raw.end)) {
    gssize got = mr_decoding_read (self, scrap, MIN (size, sizeof scrap), error);

    if (got <= 0)
      return got == 0;
    size -= got;
  }
  return mr_input_skip (self->input, size, error);
}

guint
mr_decoding_unit (const MrDecoding *self)
{
  return self->converter ? self->unit : 1;
}
