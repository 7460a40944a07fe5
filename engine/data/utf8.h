/* Whether bytes are text. Unlike GLib's test, this takes NUL for a character. The bytes need not be padded.
 */
#pragma once

#include "engine/data/text.h"

gboolean mr_is_utf8 (MrText bytes);

/* The number of them before the first that is part of no character. */
gsize mr_utf8_measure (MrText bytes);

/* The same without vectors: for short text, and for the drivers, which cannot call the core. */
static inline gsize
mr_utf8_measure_bytewise (MrText bytes)
{
  const char *at = bytes.data, *end = at + bytes.size;

  while (!g_utf8_validate_len (at, end - at, &at) && !*at)
    at++;
  return at - bytes.data;
}
