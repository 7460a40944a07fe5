#include "engine/io/checksum.h"

#include "engine/io/driver.h"

#include <uv.h>

static void
glib_start (MrChecksum *sum, GChecksumType type)
{
  sum->of_glib = g_checksum_new (type);
}

static void
glib_add (MrChecksum *sum, const guint8 *bytes, gsize size)
{
  g_checksum_update (sum->of_glib, bytes, (gssize) size);
}

static gsize
glib_finish (MrChecksum *sum, guint8 *result)
{
  gsize size = MR_LONGEST_DIGEST;

  g_checksum_get_digest (sum->of_glib, result, &size);
  g_checksum_reset (sum->of_glib);
  return size;
}

static const MrSummer *chosen;

static void
choose (void)
{
  static const MrDriverNeed need = { "nettle", "A fast digest", "nettle-dev", sizeof (MrSummer) };
  static const MrSummer glib = { glib_start, glib_add, glib_finish };

  chosen = mr_driver_load (&need, NULL);
  if (!chosen)
    chosen = &glib;
}

void
mr_checksum_start (MrChecksum *sum, GChecksumType type)
{
  static uv_once_t once = UV_ONCE_INIT;

  uv_once (&once, choose);
  sum->summer = chosen;
  sum->of_glib = NULL;
  chosen->start (sum, type);
}

void
mr_checksum_clear (MrChecksum *sum)
{
  g_clear_pointer (&sum->of_glib, g_checksum_free);
}

gboolean
mr_checksum_take (void *data, MrText bytes, GError **error)
{
  MrChecksum *sum = data;

  sum->summer->add (sum, (const guint8 *) bytes.data, bytes.size);
  return TRUE;
}

MrText
mr_checksum_finish (MrChecksum *sum, MrArena *arena)
{
  char *bytes = mr_arena_reserve (arena, MR_LONGEST_DIGEST);
  gsize size = sum->summer->finish (sum, (guint8 *) bytes);

  mr_arena_keep (arena, bytes + size);
  return (MrText){ bytes, size };
}

MrText
mr_checksum_spell (MrText digest, MrArena *arena)
{
  MrText digits = mr_text_hex (digest, arena);

  /* The decimal digits have this bit already. */
  for (gsize i = 0; i < digits.size; i++)
    ((char *) digits.data)[i] |= 'a' - 'A';
  return digits;
}
