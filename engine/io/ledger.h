/* The keys of the writes that have been committed in a folder, in its file .millrace-ledger.
 *
 * Lock, ask or add, unlock. Any number of processes may share one. No other lock is waited for meanwhile.
 *
 * The file is a hash table that is never read whole, so each call costs one page of reading, whatever the
 * number of keys. docs/real-time.md has the format. */
#pragma once

#include "engine/io/cancel.h"
#include "engine/io/ledger-key.h"

typedef struct MrLedger MrLedger;

/* Makes the ledger if there is none. `cancel` ends the wait for the lock. */
MrLedger *mr_ledger_lock (const char *folder, const MrCancel *cancel, GError **error);
void mr_ledger_unlock (MrLedger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrLedger, mr_ledger_unlock)

/* A key that it holds has not expired, and is durable. */
gboolean mr_ledger_holds (MrLedger *ledger, const MrLedgerKey *key, gboolean *holds, GError **error);

/* Durably adds a key that it does not hold. After an error it may hold it all the same. */
gboolean mr_ledger_add (MrLedger *ledger, const MrLedgerEntry *entry, GError **error);

/* mr_ledger_holds() under a lock of its own. It makes no ledger. */
gboolean mr_ledger_look (const char *folder, const MrLedgerKey *key, gboolean *holds, const MrCancel *cancel,
                         GError **error);
