/* Random names, which no other process may come up with. GLib's generator will not do, since both sides of a
 * fork() go on with the same numbers. It is all inline, so that drivers have it too. */
#pragma once

#include "engine/data/dice.h"

#include <sys/random.h>
#include <unistd.h>

static inline guint64
mr_unique_bits (void)
{
  guint64 bits = 0;

  if (getrandom (&bits, sizeof bits, GRND_NONBLOCK) == sizeof bits)
    return bits;
  /* The system has no randomness yet. */
  return mr_dice_for_row ((guint64) g_get_real_time (), (guint64) getpid () << 32 | g_random_int ());
}

/* One of version 4. */
static inline char *
mr_unique_uuid (void)
{
  guint64 high = mr_unique_bits (), low = mr_unique_bits ();

  return g_strdup_printf ("%08x-%04x-4%03x-%04x-%012" G_GINT64_MODIFIER "x", (guint32) (high >> 32),
                          (guint16) (high >> 16), (guint) high & 0xFFF, (guint) (low >> 50) | 0x8000,
                          low & G_GUINT64_CONSTANT (0xFFFFFFFFFFFF));
}
