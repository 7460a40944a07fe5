/* What a ledger knows a write by: 128 bits of SHA-256 over all that makes it that write and no other. */
#pragma once

#include "engine/data/text.h"

typedef struct {
  guint8 bytes[16];
} MrLedgerKey;

typedef struct {
  char digits[2 * sizeof (MrLedgerKey) + 1];
} MrLedgerKeyText;

typedef struct {
  MrLedgerKey key;
  gint64 expires; /* as mr_ledger_now() counts */
} MrLedgerEntry;

/* Milliseconds since 1970. */
static inline gint64
mr_ledger_now (void)
{
  return g_get_real_time () / 1000;
}

/* The key for `part` within `key`. The first is derived from one of zeros. */
MrLedgerKey mr_ledger_key_derive (MrLedgerKey key, MrText part);

/* In hexadecimal. */
MrLedgerKeyText mr_ledger_key_spell (const MrLedgerKey *key);
