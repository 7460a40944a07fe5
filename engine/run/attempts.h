/* How often an item of an endless source has failed, which outlasts the process: a small file for each item
 * that is being retried. */
#pragma once

#include "engine/io/ledger-key.h"

/* Adds a failure, and gives how many there have been, or 0 with an error. `folder` may be NULL for the
 * user's own. */
guint64 mr_attempts_add (const char *folder, const MrLedgerKey *item, GError **error);

void mr_attempts_forget (const char *folder, const MrLedgerKey *item);
