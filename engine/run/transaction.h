/* The work on one item of an endless source: all the subjobs and child jobs that run for it.
 *
 * Each subjob still commits alone. What makes the whole happen once is that every write has a key, which is
 * the same when the item comes again, and which its target commits together with the rows. */
#pragma once

#include "engine/io/ledger-key.h"
#include "engine/run/endless.h"

typedef struct MrTransaction MrTransaction;

/* In bind: the endless source in whose transactions the step runs, or NULL. A child job cannot know. */
const MrStep *mr_step_endless_source (const MrStep *step);

/* From open to close: the key of what the step writes in this run of its subjob. FALSE outside a transaction,
 * or if its item has no id. */
gboolean mr_step_write_key (const MrStep *step, MrLedgerKey *key);

/* The same with its expiry, for a target that keeps a ledger. FALSE also if the source asks for none. */
gboolean mr_step_ledger_entry (const MrStep *step, MrLedgerEntry *entry);

/* For such a target, unless it is the engine's: says that its ledger holds the key. */
void mr_step_note_repeat (MrStep *step);

/* Whether any has said so in this transaction. Work that leaves no key may then be found done. */
gboolean mr_step_repeats (const MrStep *step);

/* Whether the files that the step replaces were written when the item came before. */
gboolean mr_step_has_written (const MrStep *step);

/* For a reader whose file is gone: whether every target of its subjob holds its key, so that none needs it.
 */
gboolean mr_step_is_redone (const MrStep *step);

/* For endless.c */

/* `item` and `contexts`, the values that those had when the source opened, outlive the result. */
MrTransaction *mr_transaction_new (MrStep *source, const MrItem *item, GHashTable *contexts);
void mr_transaction_free (MrTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTransaction, mr_transaction_free)

const MrStep *mr_transaction_source (const MrTransaction *transaction);
GHashTable *mr_transaction_contexts (const MrTransaction *transaction);
const MrItem *mr_transaction_item (const MrTransaction *transaction);

/* That of the item, or NULL if it has no id. */
const MrLedgerKey *mr_transaction_key (const MrTransaction *transaction);

/* Before each attempt. */
void mr_transaction_begin (MrTransaction *transaction);

/* Of the last attempt: whether the item changed under it, and whether a target held its key. */
gboolean mr_transaction_was_dropped (const MrTransaction *transaction);
gboolean mr_transaction_was_repeated (const MrTransaction *transaction);

/* For the rest of the engine. `transaction` may be NULL. */

/* Around the rows of a flow in which other subjobs may run. */
void mr_transaction_enter (MrTransaction *transaction, MrTask *task);
void mr_transaction_leave (MrTransaction *transaction);

/* As the subjob of `first` starts: the key from which those of its steps come. */
MrLedgerKey mr_transaction_key_subjob (MrTransaction *transaction, const MrStep *first);

/* Before a commit. */
gboolean mr_transaction_may_commit (MrTransaction *transaction, GError **error);
