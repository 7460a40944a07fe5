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

/* In bind: the next step of that component which runs outside all transactions, or NULL. Start with `*at` 0.
 */
const MrStep *mr_step_next_outside (const MrStep *step, const MrComponent *component, guint *at);

/* From open to close: whether it runs for an item whose sender chooses its values. */
gboolean mr_step_serves_strangers (const MrStep *step);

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

/* What outlasts the subjobs of a transaction, and must end with it. */
typedef struct {
  gboolean (*commit) (void *data, GError **error); /* before the item is acknowledged; may be NULL */
  void (*roll_back) (void *data);                  /* in its place, before any handler of the failure */
  GDestroyNotify free;
} MrPartyKind;

/* From open to close. Takes over `data` unless it gives FALSE, as it does outside a transaction, and if the
 * current attempt has that party already. */
gboolean mr_step_enlist (const MrStep *step, const MrPartyKind *kind, void *data);

/* For endless.c */

/* `item` and `contexts`, the values that those had when the source opened, outlive the result. */
MrTransaction *mr_transaction_new (MrStep *source, const MrArrival *item, GHashTable *contexts);
void mr_transaction_free (MrTransaction *transaction);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrTransaction, mr_transaction_free)

const MrStep *mr_transaction_source (const MrTransaction *transaction);
GHashTable *mr_transaction_contexts (const MrTransaction *transaction);
const MrArrival *mr_transaction_item (const MrTransaction *transaction);

/* That of the item, or NULL if it has no id. */
const MrLedgerKey *mr_transaction_key (const MrTransaction *transaction);

/* Around each attempt. The end commits the parties if `succeeded`, and rolls back those that it does not. */
void mr_transaction_begin (MrTransaction *transaction);
gboolean mr_transaction_end (MrTransaction *transaction, gboolean succeeded, GError **error);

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
