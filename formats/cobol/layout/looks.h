/* Whether the text among some bytes is plainly ASCII or plainly EBCDIC. For messages, never for decoding. */
#pragma once

#include <glib.h>

typedef enum { MR_LOOKS_UNCLEAR, MR_LOOKS_ASCII, MR_LOOKS_EBCDIC } MrLooks;

MrLooks mr_looks_of (const guint8 *bytes, gsize size);
