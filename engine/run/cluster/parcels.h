/* Records on their way between tasks. An outbox gathers them by bucket into parcels, and an inbox gives them
 * back. One thread uses either at a time. */
#pragma once

#include "engine/run/cluster/cluster.h"
#include "engine/run/cluster/wire.h"
#include "engine/run/exchange.h"

/* mr_outbox_put() spreads the places from 0 to before `places` evenly over the buckets, which count from
 * `first_bucket`. */
MrOutbox *mr_outbox_new (const MrWorker *worker, guint exchange, guint first_bucket, guint n_buckets,
                         guint64 places);
void mr_outbox_free (MrOutbox *outbox);

guint64 mr_key_hash (MrText key);

/* Puts the record where every other with its key goes, whatever the places. */
gboolean mr_outbox_put_by_key (MrOutbox *outbox, const MrRecord *record, GError **error);

/* Sends what is left, and sets the bytes and the digest of all that it has sent. */
gboolean mr_outbox_finish (MrOutbox *outbox, MrTraffic *sent, GError **error);

typedef struct {
  const MrWorker *worker;
  MrParcel next;
  gboolean has_next, has_ended;
} MrInbox;

/* Gives `take` the records of a route, a batch at a time, and adds their digest to `received`. `before` is
 * NULL, or has for each sender what to add to its sequence numbers. */
typedef gboolean (*MrTakeRecords) (void *data, MrRecord *records, guint32 count, MrArena *arena,
                                   GError **error);
gboolean mr_inbox_read (MrInbox *inbox, guint route, const guint64 *before, guint n_senders,
                        MrTakeRecords take, void *data, MrTraffic *received, GError **error);
