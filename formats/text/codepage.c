#include "formats/text/codepage.h"

#include "engine/data/error.h"
#include "engine/data/utf8.h"

#include <errno.h>
#include <iconv.h>
#include <pthread.h>

enum { SUBSTITUTE = 0x1A, NOT_ASCII = 0x80, LENGTH = 3, EBCDIC_NEW_LINE = 0x15, NEXT_LINE = 0x85 };

/* No character set makes more bytes of one byte than this, escapes included. */
enum { MOST_GROWTH = 12 };

typedef struct Page Page;
struct Page {
  MrCodePage public;
  GHashTable *beyond_latin1; /* character to byte + 1, for a single-byte page */
  Page *shifted, *of_java;
};

/* Opening a descriptor takes a lock and may load a module, so each thread keeps those that it has used. */
typedef struct {
  iconv_t decoder, encoder;
} Converter;

static void
converter_free (gpointer data)
{
  Converter *converter = data;

  iconv_close (converter->decoder);
  iconv_close (converter->encoder);
  g_free (converter);
}

static gboolean
is_open (iconv_t descriptor)
{
  return (gintptr) descriptor != -1;
}

static Converter *
converter_new (const char *name)
{
  Converter converter = { iconv_open ("UTF-8", name), iconv_open (name, "UTF-8") };

  if (is_open (converter.decoder) && is_open (converter.encoder))
    return g_memdup2 (&converter, sizeof converter);
  if (is_open (converter.decoder))
    iconv_close (converter.decoder);
  if (is_open (converter.encoder))
    iconv_close (converter.encoder);
  return NULL;
}

static const Converter *
thread_converter (const MrCodePage *page)
{
  static GPrivate key = G_PRIVATE_INIT ((GDestroyNotify) g_hash_table_unref);
  GHashTable *converters = g_private_get (&key);

  if (!converters) {
    converters = g_hash_table_new_full (NULL, NULL, NULL, converter_free);
    g_private_set (&key, converters);
  }
  Converter *converter = g_hash_table_lookup (converters, page);
  if (!converter) {
    converter = converter_new (page->name);
    if (!converter)
      g_error ("cannot open the code page %s again: %s", page->name, g_strerror (errno));
    g_hash_table_insert (converters, (gpointer) page, converter);
  }
  return converter;
}

/* Gives 0, or why not as an errno value. */
static int
convert (iconv_t descriptor, MrText from, MrArena *arena, MrText *to)
{
  gsize in_left = from.size, room = MOST_GROWTH * (from.size + 1);
  char *in = (char *) from.data, *start = mr_arena_reserve (arena, room), *out = start;

  *to = mr_text_empty;
  iconv (descriptor, NULL, NULL, NULL, NULL);
  gsize inexact = iconv (descriptor, &in, &in_left, &out, &room);
  if (inexact != 0)
    return inexact == (gsize) -1 ? errno : EILSEQ;
  if (iconv (descriptor, NULL, NULL, &out, &room) != 0)
    return EILSEQ;
  mr_arena_keep (arena, out);
  *to = (MrText){ start, out - start };
  return 0;
}

/* Building */

/* Some tables give the substitute character for every byte that they lack. */
static gboolean
is_stand_in (const Converter *converter, char byte, MrText text, MrArena *arena)
{
  gunichar c = g_utf8_get_char (text.data);
  MrText back;

  if (c != SUBSTITUTE)
    return c == 0xFFFD;
  return convert (converter->encoder, text, arena, &back) != 0 || back.data[0] != byte;
}

static void
add_character (Page *self, guint byte, MrText text)
{
  MrCodePage *page = &self->public;
  gunichar c = g_utf8_get_char (text.data);

  memcpy (page->to_utf8[byte], text.data, text.size);
  page->to_utf8[byte][LENGTH] = text.size;
  if (c < NOT_ASCII)
    page->to_ascii[byte] = c;
  if (c > 0xFF)
    g_hash_table_insert (self->beyond_latin1, GUINT_TO_POINTER (c), GUINT_TO_POINTER (byte + 1));
  else if (page->from_latin1[c] < 0)
    page->from_latin1[c] = (gint16) byte;
}

static void
fill_tables (Page *self, const Converter *converter, MrArena *arena)
{
  MrCodePage *page = &self->public;

  page->single_byte = page->unit == 1;
  for (guint byte = 0; byte < 256 && page->unit == 1; byte++) {
    char in = (char) byte;
    MrText text;
    int failure = convert (converter->decoder, (MrText){ &in, 1 }, arena, &text);

    if (failure == EILSEQ)
      continue;
    if (failure || text.size > LENGTH || mr_text_length (text) != 1) {
      page->single_byte = FALSE;
      page->mixed |= page->ebcdic && byte == MR_SHIFT_OUT;
    } else if (!is_stand_in (converter, in, text, arena)) {
      add_character (self, byte, text);
    }
  }
}

static Page *
page_alloc (const char *name, gboolean ebcdic, MrText space)
{
  Page *self = g_new0 (Page, 1);
  MrCodePage *page = &self->public;

  *page = (MrCodePage){ .name = name, .ebcdic = ebcdic, .space = ebcdic ? 0x40 : ' ', .unit = space.size };
  memcpy (page->pad, space.data, space.size);
  memset (page->to_ascii, NOT_ASCII, sizeof page->to_ascii);
  memset (page->from_latin1, 0xFF, sizeof page->from_latin1);
  self->beyond_latin1 = g_hash_table_new (NULL, NULL);
  return self;
}

static Page *
page_new (const char *name, const Converter *converter, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText one, two;

  /* A field is padded with spaces, and has no room for a byte order mark or a preamble. */
  if (convert (converter->encoder, mr_text_of (" "), arena, &one) != 0
      || convert (converter->encoder, mr_text_of ("  "), arena, &two) != 0 || two.size != 2 * one.size
      || one.size > 4) {
    mr_fail (error, MR_ERROR_INVALID,
             "the encoding %s cannot fill fields of a fixed size; if it has a byte order, name that, as in "
             "UTF-16BE",
             name);
    return NULL;
  }
  Page *self = page_alloc (g_intern_string (name), one.data[0] == 0x40, one);
  fill_tables (self, converter, arena);
  if (self->public.mixed) {
    self->shifted = page_alloc (self->public.name, TRUE, mr_text_of ("\x40\x40"));
    self->shifted->public.shifted = TRUE;
  }
  return self;
}

/* The number in `037`, `cp037`, `IBM-37` or `x-IBM01140`, or 0. The name is in upper case. */
static guint
page_number (const char *name)
{
  static const char *const prefixes[] = { "X-IBM", "IBM", "CCSID", "CP", "" };
  guint64 number;

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++) {
    if (!g_str_has_prefix (name, prefixes[i]))
      continue;
    const char *rest = name + strlen (prefixes[i]);
    if (g_ascii_string_to_unsigned (rest + (*rest == '-' || *rest == '_'), 10, 1, 65535, &number, NULL))
      return number;
  }
  return 0;
}

static Page *
page_open (const char *name, GError **error)
{
  /* Microsoft's CP932 is not IBM's 932. */
  guint number = g_str_equal (name, "CP932") ? 0 : page_number (name);
  g_autofree char *ibm = g_strdup_printf ("IBM%03u", number), *cp = g_strdup_printf ("CP%u", number);
  const char *unicode = number == 1208 ? "UTF-8" : number == 1200 ? "UTF-16BE" : NULL;
  /* Python's latin-1 and Java's ISO8859_1 are names that iconv has without their marks. */
  g_auto (GStrv) words = g_strsplit_set (name, "-_", -1);
  g_autofree char *bare = g_strjoinv (NULL, words);
  const char *spellings[] = { unicode, number ? ibm : NULL, name, number ? cp : NULL, *bare ? bare : NULL };

  /* To iconv, no name is the locale's, and a slash asks for replacements. */
  for (gsize i = 0; *name && !strchr (name, '/') && i < G_N_ELEMENTS (spellings); i++) {
    Converter *converter = spellings[i] ? converter_new (spellings[i]) : NULL;

    if (converter) {
      Page *page = page_new (spellings[i], converter, error);
      converter_free (converter);
      return page;
    }
  }
  mr_fail (error, MR_ERROR_INVALID,
           "unknown encoding \"%s\". Give a code page such as IBM037, IBM500 or IBM1047, ASCII, UTF-8, or "
           "another name that `iconv -l` lists",
           name);
  return NULL;
}

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

const MrCodePage *
mr_code_page (const char *name, GError **error)
{
  static GHashTable *pages;
  g_autofree char *upper = g_ascii_strup (name, -1);

  pthread_mutex_lock (&lock);
  if (!pages)
    pages = g_hash_table_new (g_str_hash, g_str_equal);
  Page *page = g_hash_table_lookup (pages, upper);
  if (!page && (page = page_open (upper, error)))
    g_hash_table_insert (pages, g_steal_pointer (&upper), page);
  pthread_mutex_unlock (&lock);
  return page ? &page->public : NULL;
}

/* The character of a byte in Java, or 0 if that is iconv's. */
static gunichar
java_character (guint page, guint byte)
{
  static const struct {
    guint16 page, byte, character;
  } differences[] = {
    { 278, 0x71, '\\' },    { 278, 0xE0, 0xC9 },       { 285, 0xA1, 0xAF },
    { 420, 0x45, 0x200B },  { 424, 0x78, 0x2017 },     { 424, 0x8F, 0xB1 },
    { 424, 0xB3, 0x2022 },  { 424, 0xBC, 0x203E },     { 870, 0xB0, 0x2D9 },
    { 871, 0x4A, 0xDE },    { 871, 0xC0, 0xFE },       { 875, 0x6A, '|' },
    { 875, 0x74, 0xA0 },    { 875, 0xDD, 0x387 },      { 1026, 0x9D, 0xB8 },
    { 1026, 0xBC, 0xAF },   { 1047, 0x25, NEXT_LINE }, { 1097, EBCDIC_NEW_LINE, NEXT_LINE },
    { 1122, 0xBC, 0x203E },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (differences); i++)
    if (differences[i].page == page && differences[i].byte == byte)
      return differences[i].character;
  return byte == EBCDIC_NEW_LINE ? '\n' : 0;
}

static Page *
page_of_java_new (const MrCodePage *page)
{
  Page *self = page_alloc (page->name, TRUE, (MrText){ (const char *) page->pad, page->unit });
  guint number = page_number (page->name);

  self->public.single_byte = TRUE;
  for (guint byte = 0; byte < 256; byte++) {
    gunichar c = java_character (number, byte);
    char own[sizeof *page->to_utf8];
    MrText text = c ? (MrText){ own, g_unichar_to_utf8 (c, own) }
                    : (MrText){ (const char *) page->to_utf8[byte], page->to_utf8[byte][LENGTH] };

    if (text.size)
      add_character (self, byte, text);
  }
  if (self->public.from_latin1[NEXT_LINE] < 0)
    self->public.from_latin1[NEXT_LINE] = EBCDIC_NEW_LINE;
  return self;
}

const MrCodePage *
mr_code_page_of_java (const MrCodePage *page)
{
  Page *self = (Page *) page;

  if (!page->ebcdic || !page->single_byte)
    return page;
  pthread_mutex_lock (&lock);
  if (!self->of_java)
    self->of_java = page_of_java_new (page);
  pthread_mutex_unlock (&lock);
  return &self->of_java->public;
}

const MrCodePage *
mr_code_page_shifted (const MrCodePage *mixed)
{
  return &((const Page *) mixed)->shifted->public;
}

/* Converting */

/* FALSE at the first byte that is not a character by itself. */
static gboolean
decode_by_table (const MrCodePage *page, MrText bytes, MrArena *arena, MrText *text)
{
  char *start = mr_arena_reserve (arena, LENGTH * bytes.size + 1), *out = start;

  for (gsize i = 0; i < bytes.size; i++) {
    const guint8 *entry = page->to_utf8[(guint8) bytes.data[i]];

    if (!entry[LENGTH])
      return FALSE;
    memcpy (out, entry, 4);
    out += entry[LENGTH];
  }
  mr_arena_keep (arena, out);
  *text = (MrText){ start, out - start };
  return TRUE;
}

gboolean
mr_code_page_decode (const MrCodePage *page, MrText bytes, MrArena *arena, MrText *text)
{
  /* Most fields of a multi-byte code page hold single bytes only. */
  if (page->unit == 1 && decode_by_table (page, bytes, arena, text))
    return TRUE;
  if (page->single_byte)
    return FALSE;
  if (page->shifted) {
    char *marked = mr_arena_bytes (arena, bytes.size + 1);

    marked[0] = MR_SHIFT_OUT;
    memcpy (marked + 1, bytes.data, bytes.size);
    bytes = (MrText){ marked, bytes.size + 1 };
  }
  /* iconv lets sequences past U+10FFFF pass. */
  return convert (thread_converter (page)->decoder, bytes, arena, text) == 0 && mr_is_utf8 (*text);
}

static gboolean
encode_by_table (const MrCodePage *page, MrText text, MrArena *arena, MrText *bytes)
{
  GHashTable *beyond = ((const Page *) page)->beyond_latin1;
  char *start = mr_arena_reserve (arena, text.size), *out = start;

  for (const char *at = text.data, *end = at + text.size; at < end; at = g_utf8_next_char (at)) {
    gunichar c = (guint8) *at < NOT_ASCII ? (guint8) *at : g_utf8_get_char_validated (at, end - at);
    int byte = c <= 0xFF ? page->from_latin1[c]
                         : GPOINTER_TO_INT (g_hash_table_lookup (beyond, GUINT_TO_POINTER (c))) - 1;

    if (byte < 0)
      return FALSE;
    *out++ = (char) byte;
  }
  mr_arena_keep (arena, out);
  *bytes = (MrText){ start, out - start };
  return TRUE;
}

/* Takes off the shift bytes around text that is double-byte throughout. */
static gboolean
unshift (MrText *bytes)
{
  if (bytes->size == 0)
    return TRUE;
  if (bytes->data[0] != MR_SHIFT_OUT
      || memchr (bytes->data, MR_SHIFT_IN, bytes->size) != bytes->data + bytes->size - 1)
    return FALSE;
  *bytes = (MrText){ bytes->data + 1, bytes->size - 2 };
  return TRUE;
}

gboolean
mr_code_page_encode (const MrCodePage *page, MrText text, MrArena *arena, MrText *bytes)
{
  MrText back;

  if (page->unit == 1 && encode_by_table (page, text, arena, bytes))
    return TRUE;
  if (page->single_byte || convert (thread_converter (page)->encoder, text, arena, bytes) != 0
      || (page->shifted && !unshift (bytes)))
    return FALSE;
  /* Some converters put a similar character in the place of one that they lack, and do not say so. Those of
   * Unicode lack none. */
  return (page->unit > 1 && g_ascii_strncasecmp (page->name, "UTF", 3) == 0)
         || (mr_code_page_decode (page, *bytes, arena, &back) && mr_text_equal (back, text));
}

const char *
mr_code_page_explain (const MrCodePage *page, MrText text, MrArena *arena)
{
  const char *half = page->shifted ? "the double-byte half of " : "", *end = text.data + text.size;

  for (const char *c = text.data; c < end && g_utf8_next_char (c) <= end; c = g_utf8_next_char (c)) {
    MrText character = { c, g_utf8_next_char (c) - c }, encoded;

    if (!mr_code_page_encode (page, character, arena, &encoded))
      return mr_arena_printf (arena, "%s%s has no %s (U+%04X)", half, page->name,
                              mr_text_show (character, arena), g_utf8_get_char (c));
  }
  return mr_arena_printf (arena, "%s would not read back the same from %s%s", mr_text_show (text, arena),
                          half, page->name);
}
