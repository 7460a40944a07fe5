#include "engine/run/cluster/post.h"

#include "engine/store/keys.h"
#include "engine/store/sieve.h"

#include <uv.h>

/* The start of a key is enough to say where a range begins. */
enum { LONGEST_SAMPLE = 256, ASK_ROWS = 2048 };

struct MrPost {
  MrStep *inlet;
  MrOutbox *outbox;

  MrText *bounds;
  guint n_bounds;

  GPtrArray *sample; /* of GVariant */
  guint wanted;
  guint64 distance, n_keys;

  MrSieve *asked;
  guint asker;
  _Atomic guint64 probes;
  uv_mutex_t lock; /* for the sieve and the outbox, since keys are looked up on any thread */
};

typedef struct {
  MrPost *post;
  const MrRecord *records;
} Work;

static void
post_free (gpointer data)
{
  MrPost *self = data;

  g_free (self->bounds);
  g_clear_pointer (&self->sample, g_ptr_array_unref);
  g_clear_pointer (&self->asked, mr_sieve_free);
  uv_mutex_destroy (&self->lock);
  g_free (self);
}

static MrPost *
post_new (MrStep *inlet, MrOutbox *outbox)
{
  MrPost *self = inlet->post = mr_step_own (inlet, g_new0 (MrPost, 1), post_free);

  self->inlet = inlet;
  self->outbox = outbox;
  if (uv_mutex_init (&self->lock) != 0)
    g_error ("cannot make a lock");
  return self;
}

/* How many of the bounds are no greater than the key. */
static guint
find_range (const MrPost *self, MrText key)
{
  guint low = 0, high = self->n_bounds;

  while (low < high) {
    guint middle = low + (high - low) / 2;
    int order = mr_key_compare (key, self->bounds[middle]);

    if (order ? order > 0 : key.size >= self->bounds[middle].size)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void
note_key (MrPost *self, MrText key)
{
  if (self->n_keys++ % self->distance)
    return;
  if (self->sample->len == 2 * self->wanted) {
    for (guint i = 1; i <= self->wanted; i++)
      g_ptr_array_remove_index (self->sample, i);
    self->distance *= 2;
  }
  key.size = MIN (key.size, LONGEST_SAMPLE);
  g_ptr_array_add (self->sample, g_variant_ref_sink (mr_wire_bytes (key)));
}

static gboolean
take_records (void *data, guint32 first, guint32 end, GError **error)
{
  const Work *work = data;
  MrPost *self = work->post;
  const gboolean by_range = self->inlet->component->exchange->routing == MR_BY_RANGE;

  for (const MrRecord *record = work->records + first; record < work->records + end; record++)
    if (self->sample)
      note_key (self, record->key);
    else if (by_range ? !mr_outbox_put (self->outbox, find_range (self, record->key), record, error)
                      : !mr_outbox_put_by_key (self->outbox, record, error))
      return FALSE;
  return TRUE;
}

static void
pack_stage (MrStep *inlet, MrTask *task, const MrBatch *batch)
{
  const MrExchange *exchange = inlet->component->exchange;
  const MrPacked packed = exchange->pack (inlet, task, batch);
  Work *work = mr_arena_array (mr_task_arena (task), Work, 1);

  *work = (Work){ inlet->post, mr_task_records (task, batch, packed, exchange->n_tags) };
  mr_task_hand_over (task, packed.rows, take_records, work);
}

/* The first stage numbers the rows, and stays. */
static MrPost *
take_over (MrStep *inlet, MrOutbox *outbox)
{
  g_array_set_size (inlet->stages, 1);
  mr_step_add_stage (inlet, MR_STAGE_PARALLEL, pack_stage);
  return post_new (inlet, outbox);
}

MrPost *
mr_post_rows (MrStep *inlet, MrOutbox *outbox, GVariant *bounds)
{
  MrPost *self = take_over (inlet, outbox);

  self->n_bounds = g_variant_n_children (bounds);
  self->bounds = g_new (MrText, self->n_bounds);
  for (guint i = 0; i < self->n_bounds; i++)
    self->bounds[i] = mr_wire_get_bytes (bounds, i);
  return self;
}

MrPost *
mr_post_sample (MrStep *inlet, guint wanted)
{
  MrPost *self = take_over (inlet, NULL);

  self->sample = g_ptr_array_new_with_free_func ((GDestroyNotify) g_variant_unref);
  self->wanted = wanted;
  self->distance = 1;
  return self;
}

GVariant *
mr_post_get_sample (const MrPost *self)
{
  const GPtrArray *sample = self ? self->sample : NULL;

  return g_variant_new_array (G_VARIANT_TYPE_BYTESTRING, sample ? (GVariant **) sample->pdata : NULL,
                              sample ? sample->len : 0);
}

MrPost *
mr_post_asks (MrStep *inlet, MrOutbox *outbox, guint asker, GError **error)
{
  MrPost *self = post_new (inlet, outbox);
  const gsize half = inlet->workspace.memory / 2;

  self->asker = asker;
  self->asked = outbox ? mr_sieve_new (&inlet->workspace, half, half, error) : NULL;
  return !outbox || self->asked ? self : NULL;
}

static gboolean
ask (MrPost *self, const MrText *keys, guint32 count, MrArena *arena, GError **error)
{
  guint32 *numbers = mr_arena_array (arena, guint32, count), next = mr_sieve_count (self->asked),
          n_unsure = 0;
  MrRecord *unsure = mr_arena_array (arena, MrRecord, count);

  mr_sieve_number (self->asked, keys, count, numbers);
  for (guint32 i = 0; i < count; i++) {
    const MrRecord record = { keys[i], self->asker, mr_text_empty };

    if (numbers[i] == MR_NO_ROW)
      unsure[n_unsure++] = record;
    else if (numbers[i] == next && (next++, !mr_outbox_put_by_key (self->outbox, &record, error)))
      return FALSE;
  }
  return n_unsure == 0 || mr_sieve_defer (self->asked, unsure, n_unsure, error);
}

gboolean
mr_task_ask (MrTask *task, MrStep *inlet, const MrText *keys, guint32 count)
{
  MrPost *self = inlet->post;
  GError *error = NULL;
  guint64 sum = 0;

  if (!self)
    return TRUE;
  for (guint32 i = 0; i < count; i++)
    sum += mr_key_hash (keys[i]);
  self->probes += sum;
  if (!self->asked)
    return TRUE;
  uv_mutex_lock (&self->lock);
  if (count)
    ask (self, keys, count, mr_task_arena (task), &error);
  uv_mutex_unlock (&self->lock);
  if (error)
    mr_task_fail_with (task, error);
  return FALSE;
}

static gboolean
ask_late (MrPost *self, GError **error)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  if (!mr_sieve_finish (self->asked, error))
    return FALSE;
  for (MrSifted sifted; mr_sieve_read (self->asked, ASK_ROWS, arena, &sifted, error);
       mr_arena_reset (arena)) {
    if (sifted.count == 0)
      return TRUE;
    for (guint32 i = 0; i < sifted.count; i++)
      if (sifted.firsts[i] && !mr_outbox_put_by_key (self->outbox, &sifted.records[i], error))
        return FALSE;
  }
  return FALSE;
}

gboolean
mr_post_finish (MrPost *self, MrTraffic *traffic, GError **error)
{
  traffic->rows = self->inlet->rows_seen;
  traffic->probes = self->probes;
  return !self->asked || ask_late (self, error);
}
