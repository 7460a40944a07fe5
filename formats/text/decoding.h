/* One file's bytes as text, by iconv where they need it. What is no character becomes the byte FF, which is
 * not UTF-8, so that only its record is bad. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/input.h"

typedef struct MrDecoding MrDecoding;

typedef struct {
  const char *name; /* it lasts as long as the process */
  /* Where the text is left in a single-byte encoding that extends ASCII: each byte's UTF-8. Else NULL. */
  const guint8 (*table)[4];
} MrEncoding;

gboolean mr_encoding_check (const char *name, GError **error);

/* Reads as far as any byte order mark. The input outlives the result. */
MrDecoding *mr_decoding_new (MrInput *input, const char *encoding, gboolean needs_utf8, GError **error);
void mr_decoding_free (MrDecoding *decoding);

/* For a file that names its own encoding, and was opened as UTF-8: up to `size` of its first bytes, which
 * stay unread, and then the encoding that they name. Both come before any read. */
gboolean mr_decoding_peek (MrDecoding *decoding, gsize size, MrText *bytes, GError **error);
gboolean mr_decoding_choose (MrDecoding *decoding, const char *encoding, gboolean needs_utf8, GError **error);

MrEncoding mr_decoding_encoding (const MrDecoding *decoding);

/* The bytes of the byte order mark. */
gsize mr_decoding_mark_size (const MrDecoding *decoding);

/* As mr_input_read(). */
gssize mr_decoding_read (MrDecoding *decoding, char *buffer, gsize size, GError **error);

/* Passes over bytes that reads would give. Only text that needs no converting is not read for this. */
gboolean mr_decoding_skip (MrDecoding *decoding, guint64 size, GError **error);

/* The bytes that an ASCII character takes in the file. */
guint mr_decoding_unit (const MrDecoding *decoding);
