#include "engine/run/transaction.h"

#include "engine/run/task.h"
#include "engine/store/keys.h"

typedef struct {
  const MrPartyKind *kind;
  void *data;
} Party;

struct MrTransaction {
  MrStep *source;
  const MrArrival *item;
  GHashTable *contexts;
  MrLedgerKey key;

  /* The current attempt. */
  GPtrArray *tasks; /* whose rows have led to the subjob that runs, the outermost first */
  GHashTable *runs; /* by MrLedgerKey: how many runs of a subjob have come to that key */
  GArray *parties;
  gboolean dropped, repeated;
};

static guint
key_hash (gconstpointer key)
{
  guint hash;

  memcpy (&hash, key, sizeof hash);
  return hash;
}

static gboolean
key_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (MrLedgerKey)) == 0;
}

static gboolean
has_id (const MrTransaction *self)
{
  return self && self->item->id.size > 0;
}

MrTransaction *
mr_transaction_new (MrStep *source, const MrArrival *item, GHashTable *contexts)
{
  MrTransaction *self = g_new0 (MrTransaction, 1);
  const MrText parts[] = { mr_text_of (source->run->name), mr_text_of (item->origin), item->id };

  self->source = source;
  self->item = item;
  self->contexts = contexts;
  self->parties = g_array_new (FALSE, FALSE, sizeof (Party));
  self->tasks = g_ptr_array_new ();
  self->runs = g_hash_table_new_full (key_hash, key_equal, g_free, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (parts) && has_id (self); i++)
    self->key = mr_ledger_key_derive (self->key, parts[i]);
  return self;
}

void
mr_transaction_free (MrTransaction *self)
{
  g_array_unref (self->parties);
  g_ptr_array_unref (self->tasks);
  g_hash_table_unref (self->runs);
  g_free (self);
}

const MrStep *
mr_transaction_source (const MrTransaction *self)
{
  return self->source;
}

GHashTable *
mr_transaction_contexts (const MrTransaction *self)
{
  return self->contexts;
}

const MrArrival *
mr_transaction_item (const MrTransaction *self)
{
  return self->item;
}

const MrLedgerKey *
mr_transaction_key (const MrTransaction *self)
{
  return has_id (self) ? &self->key : NULL;
}

void
mr_transaction_begin (MrTransaction *self)
{
  g_hash_table_remove_all (self->runs);
  self->dropped = self->repeated = FALSE;
}

gboolean
mr_step_enlist (const MrStep *step, const MrPartyKind *kind, void *data)
{
  const MrTransaction *self = step->run->root->transaction;

  for (guint i = 0; self && i < self->parties->len; i++)
    if (g_array_index (self->parties, Party, i).data == data)
      return FALSE;
  if (self)
    g_array_append_val (self->parties, ((Party){ kind, data }));
  return self != NULL;
}

gboolean
mr_transaction_end (MrTransaction *self, gboolean succeeded, GError **error)
{
  gboolean commits = succeeded;

  for (guint i = 0; i < self->parties->len; i++) {
    const Party *party = &g_array_index (self->parties, Party, i);

    commits = commits && (!party->kind->commit || party->kind->commit (party->data, error));
    if (!commits)
      party->kind->roll_back (party->data);
    party->kind->free (party->data);
  }
  g_array_set_size (self->parties, 0);
  return commits == succeeded;
}

gboolean
mr_transaction_was_dropped (const MrTransaction *self)
{
  return self->dropped;
}

gboolean
mr_transaction_was_repeated (const MrTransaction *self)
{
  return self->repeated;
}

void
mr_transaction_enter (MrTransaction *self, MrTask *task)
{
  if (self)
    g_ptr_array_add (self->tasks, task);
}

void
mr_transaction_leave (MrTransaction *self)
{
  if (self)
    g_ptr_array_set_size (self->tasks, (int) self->tasks->len - 1);
}

/* The values that were built of the row which the task's source is giving. Objects are left out. */
static MrLedgerKey
add_row (MrLedgerKey key, const MrTask *task)
{
  const MrStep *source = mr_flow_source (task->flow);
  const MrBatch *outputs = task->visits[0].outputs;

  for (guint port = 0; outputs && port < mr_step_reject_port (source); port++) {
    const MrOutlet *outlet = mr_step_outlet (source, port);

    if (outputs[port].rows.count != 1)
      continue;

    g_autoptr (MrKeys) keys = mr_keys_new ();
    for (guint column = 0; column < outlet->schema->count; column++)
      if (outlet->needed[column])
        mr_keys_add (keys, column, outlet->schema->fields[column], 0, NULL);
    key = mr_ledger_key_derive (
        key, *mr_keys_encode (keys, outputs[port].columns, outputs[port].rows, task->arena));
  }
  return key;
}

/* A count alone would not do: an inner turn that has moved its file away is not there when the item comes
 * again, and the next would be taken for it. The item's own row is left out, as it may say that it has come
 * again. */
MrLedgerKey
mr_transaction_key_subjob (MrTransaction *self, const MrStep *first)
{
  if (!has_id (self))
    return (MrLedgerKey){ 0 };

  MrLedgerKey key = mr_ledger_key_derive (self->key, mr_text_of (first->run->name));
  for (guint i = 0; i < self->tasks->len; i++) {
    const MrTask *task = self->tasks->pdata[i];
    const MrStep *source = mr_flow_source (task->flow);

    key = mr_ledger_key_derive (key, mr_text_of (source->id));
    if (source != self->source)
      key = add_row (key, task);
  }
  key = mr_ledger_key_derive (key, mr_text_of (first->id));

  guint before = GPOINTER_TO_UINT (g_hash_table_lookup (self->runs, &key));
  guint32 stored = GUINT32_TO_LE (before);
  g_hash_table_insert (self->runs, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (before + 1));
  return mr_ledger_key_derive (key, (MrText){ (const char *) &stored, sizeof stored });
}

gboolean
mr_step_serves_strangers (const MrStep *step)
{
  const MrTransaction *self = step->run->root->transaction;

  return self && self->source->component->endless->foreign;
}

gboolean
mr_step_write_key (const MrStep *step, MrLedgerKey *key)
{
  if (!has_id (step->run->root->transaction))
    return FALSE;
  *key = mr_ledger_key_derive (step->subjob->key, mr_text_of (step->id));
  return TRUE;
}

gboolean
mr_step_ledger_entry (const MrStep *step, MrLedgerEntry *entry)
{
  const MrTransaction *self = step->run->root->transaction;
  const MrEndlessParams *params = self ? self->source->params : NULL;

  if (!params || !params->exactly_once)
    return FALSE;
  entry->expires = mr_ledger_now () + params->retention;
  return mr_step_write_key (step, &entry->key);
}

void
mr_step_note_repeat (MrStep *step)
{
  step->is_repeat = step->run->root->transaction->repeated = TRUE;
}

gboolean
mr_step_repeats (const MrStep *step)
{
  const MrTransaction *self = step->run->root->transaction;

  return self && self->repeated;
}

gboolean
mr_transaction_may_commit (MrTransaction *self, GError **error)
{
  const MrEndlessKind *kind = self ? self->source->component->endless : NULL;

  if (!kind || !kind->is_unchanged || kind->is_unchanged (self->source))
    return TRUE;
  self->dropped = TRUE;
  /* As for a stop, no handler runs and no file of rejects is published. */
  return mr_fail (error, MR_ERROR_STOPPED, "its input has changed meanwhile");
}
