#include "engine/io/ledger-key.h"

MrLedgerKey
mr_ledger_key_derive (MrLedgerKey key, MrText part)
{
  g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
  guint8 digest[32];
  gsize size = sizeof digest;

  g_checksum_update (checksum, key.bytes, sizeof key.bytes);
  g_checksum_update (checksum, (const guchar *) part.data, (gssize) part.size);
  g_checksum_get_digest (checksum, digest, &size);
  memcpy (key.bytes, digest, sizeof key.bytes);
  return key;
}

MrLedgerKeyText
mr_ledger_key_spell (const MrLedgerKey *key)
{
  MrLedgerKeyText text;

  for (gsize i = 0; i < sizeof key->bytes; i++)
    g_snprintf (text.digits + 2 * i, 3, "%02x", key->bytes[i]);
  return text;
}
