/* Eight bytes at any address, as one number. */
#pragma once

#include <glib.h>
#include <string.h>

static inline guint64
mr_load_64 (const void *from)
{
  guint64 word;

  memcpy (&word, from, sizeof word);
  return word;
}

/* With the first byte lowest, on any machine. */
static inline guint64
mr_load_little_64 (const void *from)
{
  return GUINT64_FROM_LE (mr_load_64 (from));
}

static inline void
mr_store_64 (void *to, guint64 word)
{
  memcpy (to, &word, sizeof word);
}
