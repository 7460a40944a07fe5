#include "engine/run/cluster/parcels.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
  ALL_PARCELS_BYTES = 16 << 20, /* that an outbox has under way */
  LEAST_PARCEL_BYTES = 16 << 10,
  MOST_PARCEL_BYTES = 1 << 20,
  BATCH_RECORDS = 2048,
};

/* The start of a parcel. Its records follow. */
typedef struct {
  guint32 sender, count;
  guint64 digest;
} Label;

typedef struct {
  Label label;
  char *data; /* padded */
  gsize size, room;
} Bucket;

struct MrOutbox {
  const MrWorker *worker;
  guint exchange, first_bucket, n_buckets;
  guint64 places_each;
  gsize parcel_bytes;
  Bucket *buckets;
  guint64 bytes, digest;
};

MrOutbox *
mr_outbox_new (const MrWorker *worker, guint exchange, guint first_bucket, guint n_buckets, guint64 places)
{
  MrOutbox *self = g_new (MrOutbox, 1);

  *self = (MrOutbox){ worker,
                      exchange,
                      first_bucket,
                      n_buckets,
                      .places_each = MAX ((places + n_buckets - 1) / n_buckets, 1),
                      .parcel_bytes =
                          CLAMP (ALL_PARCELS_BYTES / n_buckets, LEAST_PARCEL_BYTES, MOST_PARCEL_BYTES),
                      .buckets = g_new0 (Bucket, n_buckets) };
  return self;
}

void
mr_outbox_free (MrOutbox *self)
{
  for (guint i = 0; i < self->n_buckets; i++)
    g_free (self->buckets[i].data);
  g_free (self->buckets);
  g_free (self);
}

static gboolean
send_bucket (MrOutbox *self, guint number, GError **error)
{
  Bucket *bucket = &self->buckets[number];
  const MrParcel parcel = { self->exchange, self->first_bucket + number, bucket->data, bucket->size };

  if (bucket->label.count == 0)
    return TRUE;
  bucket->label.sender = self->worker->number;
  memcpy (bucket->data, &bucket->label, sizeof bucket->label);
  self->bytes += bucket->size;
  self->digest += bucket->label.digest;
  bucket->label = (Label){ 0 };
  return self->worker->send (&parcel) || mr_fail (error, MR_ERROR_IO, "the cluster takes no more rows");
}

guint64
mr_key_hash (MrText key)
{
  return XXH3_64bits (key.data, key.size);
}

static gboolean
put (MrOutbox *self, guint number, const MrRecord *record, guint64 hash, GError **error)
{
  Bucket *bucket = &self->buckets[number];
  const gsize size = mr_record_size (record);

  if (bucket->size + size > self->parcel_bytes && !send_bucket (self, number, error))
    return FALSE;
  if (bucket->label.count == 0)
    bucket->size = sizeof (Label);
  if (bucket->size + size > bucket->room) {
    bucket->room = MAX (2 * bucket->room, bucket->size + size);
    bucket->data = g_realloc (bucket->data, bucket->room + MR_PAD);
  }
  mr_record_write (bucket->data + bucket->size, record);
  bucket->size += size;
  bucket->label.count++;

  const guint64 identity[] = { hash, record->sequence ^ (guint64) self->worker->number << 40 };
  bucket->label.digest += XXH3_64bits (identity, sizeof identity);
  return TRUE;
}

gboolean
mr_outbox_put (MrOutbox *self, guint64 place, const MrRecord *record, GError **error)
{
  return put (self, (guint) MIN (place / self->places_each, self->n_buckets - 1), record,
              mr_key_hash (record->key), error);
}

gboolean
mr_outbox_put_by_key (MrOutbox *self, const MrRecord *record, GError **error)
{
  guint64 hash = mr_key_hash (record->key);

  return put (self, (guint) ((hash >> 32) * self->n_buckets >> 32), record, hash, error);
}

gboolean
mr_outbox_finish (MrOutbox *self, MrTraffic *sent, GError **error)
{
  for (guint i = 0; i < self->n_buckets; i++)
    if (!send_bucket (self, i, error))
      return FALSE;
  sent->bytes = self->bytes;
  sent->digest = self->digest;
  return TRUE;
}

static gboolean
fail_damaged (GError **error)
{
  return mr_fail (error, MR_ERROR_IO, "rows were damaged or lost on their way through the cluster");
}

/* `bytes` are padded. */
static gboolean
read_records (MrText bytes, guint32 left, guint64 before, MrTakeRecords take, void *data, MrArena *arena,
              GError **error)
{
  const char *at = bytes.data, *end = at + bytes.size;
  const MrArenaMark mark = mr_arena_mark (arena);

  for (guint32 count; (count = MIN (left, BATCH_RECORDS)); left -= count) {
    MrRecord *records = mr_arena_array (arena, MrRecord, count);

    for (guint32 i = 0; i < count; i++) {
      if (at >= end || mr_record_key (at).size >= (gsize) (end - at)
          || mr_record_stored_size (at) > (gsize) (end - at))
        return fail_damaged (error);
      records[i] = mr_record_read (at);
      records[i].sequence += before;
      at = records[i].payload.data + records[i].payload.size;
    }
    if (!take (data, records, count, arena, error))
      return FALSE;
    mr_arena_rewind (arena, mark);
  }
  return at == end || fail_damaged (error);
}

static gboolean
look_ahead (MrInbox *self, GError **error)
{
  if (self->has_next || self->has_ended)
    return TRUE;

  MrReceipt receipt = self->worker->receive (&self->next);
  self->has_next = receipt == MR_PARCEL_RECEIVED;
  self->has_ended = !self->has_next;
  return receipt != MR_PARCEL_LOST || fail_damaged (error);
}

gboolean
mr_inbox_read (MrInbox *self, guint route, const guint64 *before, guint n_senders, MrTakeRecords take,
               void *data, MrTraffic *received, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  for (Label label; look_ahead (self, error); mr_arena_reset (arena)) {
    if (!self->has_next || self->next.exchange != route)
      return TRUE;
    self->has_next = FALSE;
    if (self->next.size < sizeof label)
      return fail_damaged (error);
    memcpy (&label, self->next.data, sizeof label);
    if (before && label.sender >= n_senders)
      return fail_damaged (error);
    received->digest += label.digest;

    MrText bytes = { (const char *) self->next.data + sizeof label, self->next.size - sizeof label };
    if (!read_records (mr_text_copy (bytes, arena), label.count, before ? before[label.sender] : 0, take,
                       data, arena, error))
      return FALSE;
  }
  return FALSE;
}
