#include "formats/xml/feed.h"

#include "engine/data/error.h"
#include "formats/text/codepage.h"
#include "formats/text/scan-kernels.h"
#include "formats/xml/parser.h"

#include <libxml/encoding.h>

enum { LEAST_READ = 16 << 10, MOST_READ = 256 << 10, MOST_WIDENING = 3, DECLARATION_SIZE = 256 };

struct MrXmlFeed {
  MrInput *input;
  MrDecoding *decoding;
  char *buffer;
  gsize start, end, room; /* MR_PAD bytes lie beyond `room` */
  char *narrow;           /* for text on its way from a single-byte encoding */
  guint64 offset;
  gboolean ended;
  GError *failure;
};

/* The encoding in the XML declaration that a text starts with, or NULL. */
static char *
declared_encoding (MrText head)
{
  g_autofree char *text = g_strndup (head.data + mr_xml_lead (head), head.size - mr_xml_lead (head));
  const char *close = strstr (text, "?>"), *at = strstr (text, "encoding");

  if (!g_str_has_prefix (text, "<?xml") || !mr_xml_is_space (text[5]) || !at || !close || at > close)
    return NULL;
  at += strcspn (at, "\"'");
  return at < close ? g_strndup (at + 1, strcspn (at + 1, "\"'")) : NULL;
}

static gboolean
names_wide_encoding (const char *name)
{
  static const char *const starts[] = { "UTF-16", "UTF16", "UTF-32", "UTF32", "UCS-", "UNICODE" };

  for (guint i = 0; i < G_N_ELEMENTS (starts); i++)
    if (g_ascii_strncasecmp (name, starts[i], strlen (starts[i])) == 0)
      return TRUE;
  return FALSE;
}

static char *
find_encoding (MrText head)
{
  char translated[DECLARATION_SIZE];

  switch (xmlDetectCharEncoding ((const guchar *) head.data, (int) head.size)) {
  case XML_CHAR_ENCODING_UTF16LE:
    return g_strdup ("UTF-16LE");
  case XML_CHAR_ENCODING_UTF16BE:
    return g_strdup ("UTF-16BE");
  case XML_CHAR_ENCODING_UCS4LE:
    return g_strdup ("UTF-32LE");
  case XML_CHAR_ENCODING_UCS4BE:
    return g_strdup ("UTF-32BE");
  case XML_CHAR_ENCODING_EBCDIC: {
    const MrCodePage *page = mr_code_page ("IBM037", NULL);

    for (gsize i = 0; page && i < head.size; i++)
      translated[i] = (char) page->to_ascii[(guint8) head.data[i]];
    return page ? declared_encoding ((MrText){ translated, head.size }) : NULL;
  }
  default: {
    char *name = declared_encoding (head);

    /* A declaration that can be read as ASCII is not in UTF-16 or its like, although .NET often writes that.
     */
    if (name && names_wide_encoding (name))
      g_clear_pointer (&name, g_free);
    return name;
  }
  }
}

static gboolean
follow_declaration (MrXmlFeed *self, GError **error)
{
  MrText head;

  if (!mr_decoding_peek (self->decoding, DECLARATION_SIZE, &head, error))
    return FALSE;

  g_autofree char *name = find_encoding (head);
  return !name || mr_decoding_choose (self->decoding, name, FALSE, NULL)
         || mr_fail (error, MR_ERROR_DATA,
                     "%s: line 1: the declared encoding \"%s\" is not known; set `encoding` to one that "
                     "`iconv -l` lists",
                     mr_input_name (self->input), name);
}

MrXmlFeed *
mr_xml_feed_open (const MrFence *fence, const char *path, MrCompression compression, const char *encoding,
                  const MrCancel *cancel, GError **error)
{
  MrXmlFeed *self = g_new0 (MrXmlFeed, 1);

  self->buffer = g_malloc0 (MR_PAD);
  self->input = mr_input_open_in (fence, path, compression, cancel, error);
  self->decoding = self->input ? mr_decoding_new (self->input, encoding, FALSE, error) : NULL;
  self->offset = self->decoding ? mr_decoding_mark_size (self->decoding) : 0;
  if (self->decoding && (encoding || self->offset || follow_declaration (self, error)))
    return self;
  mr_xml_feed_close (self);
  return NULL;
}

void
mr_xml_feed_close (MrXmlFeed *self)
{
  g_clear_pointer (&self->decoding, mr_decoding_free);
  g_clear_pointer (&self->input, mr_input_close);
  g_clear_error (&self->failure);
  g_free (self->buffer);
  g_free (self->narrow);
  g_free (self);
}

static void
make_room (MrXmlFeed *self, gsize size)
{
  gsize held = self->end - self->start;

  if (self->start >= held || self->room - self->end < size) {
    memmove (self->buffer, self->buffer + self->start, held);
    self->start = 0;
    self->end = held;
  }
  if (self->room - self->end < size) {
    self->room = held + held / 2 + size;
    self->buffer = g_realloc (self->buffer, self->room + MR_PAD);
  }
}

static gsize
widen (MrXmlFeed *self, char *text, gsize size, const guint8 (*table)[4])
{
  const MrScanKernels *kernels = MR_KERNELS (mr_scan_kernels);

  if (kernels->is_ascii ((MrText){ text, size }))
    return size;
  if (!self->narrow)
    self->narrow = g_malloc (MOST_READ + MR_PAD);
  return kernels->widen ((MrText){ memcpy (self->narrow, text, size), size }, table, &(guint32){ size }, 1,
                         text);
}

static void
read_more (MrXmlFeed *self, gsize size)
{
  const guint8 (*table)[4] = mr_decoding_encoding (self->decoding).table;

  make_room (self, table ? MOST_WIDENING * size : size);

  gssize got = mr_decoding_read (self->decoding, self->buffer + self->end, size, &self->failure);
  self->ended = got <= 0;
  if (got > 0)
    self->end += table ? widen (self, self->buffer + self->end, got, table) : (gsize) got;
  self->buffer[self->end] = '\0';
}

MrText
mr_xml_feed_fill (MrXmlFeed *self, gsize least, gsize most)
{
  for (gsize held;
       !self->ended
       && ((held = self->end - self->start) < least || (held < most && mr_input_is_ready (self->input)));)
    read_more (self, CLAMP (MAX (least, most) - held, LEAST_READ, MOST_READ));
  return (MrText){ self->buffer + self->start, self->end - self->start };
}

void
mr_xml_feed_abandon (MrXmlFeed *self, GError *failure)
{
  g_clear_error (&self->failure);
  self->failure = failure;
  self->ended = TRUE;
}

void
mr_xml_feed_drop (MrXmlFeed *self, gsize size)
{
  self->start += size;
  self->offset += size;
}

const MrInput *
mr_xml_feed_input (const MrXmlFeed *self)
{
  return self->input;
}

const char *
mr_xml_feed_encoding (const MrXmlFeed *self)
{
  return mr_decoding_encoding (self->decoding).name;
}

gboolean
mr_xml_feed_ended (const MrXmlFeed *self)
{
  return self->ended;
}

const GError *
mr_xml_feed_failure (const MrXmlFeed *self)
{
  return self->failure;
}

guint64
mr_xml_feed_offset (const MrXmlFeed *self)
{
  return self->offset;
}
