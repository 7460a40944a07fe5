/* Puts finished files in place once, however often their message comes, and even if someone takes them away
 * at once.
 *
 * The files wait under hidden names, which .millrace-pending lists. Adding their key to the folder's ledger
 * commits them, and only then are they renamed. All this happens under the ledger's lock, so whoever has the
 * lock and finds a list knows of a commit that was cut short: if the ledger holds its key it does the renames
 * that are left, and otherwise it deletes the hidden files. */
#pragma once

#include "engine/io/ledger.h"
#include "engine/io/staged.h"

/* What a write needs to happen once. */
typedef struct {
  MrLedgerEntry entry;
  char *folder;      /* of the ledger, with every link followed; NULL if there is none to keep */
  gboolean is_first; /* of its step since the job started */
  gboolean repeated; /* after the commit: the ledger had the key, and nothing was written */
} MrOnce;

/* Of MrStaged whose bytes are durable. */
gboolean mr_once_publish (MrOnce *once, const GPtrArray *files, const MrCancel *cancel, GError **error);

/* Completes or undoes what was cut short, for a step that is about to read those files. */
gboolean mr_once_recover (const char *folder, const MrCancel *cancel, GError **error);
