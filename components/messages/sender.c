#include "components/messages/sender.h"

enum {
  /* A broker confirms durable messages a sync at a time, so many must be on their way. */
  MOST_PENDING = 8192,
  MOST_PENDING_BYTES = 4 << 20,
  BURST_BYTES = 64 << 10,
  STALL_MS = 1000,
  PATIENCE_MS = 5 * 60 * 1000,
};

struct MrSender {
  MrStep *step;
  MrBroker *broker;
  const MrCancel *cancel;
  gint64 timeout;

  /* The messages that are not confirmed, from `oldest` on: each a gsize, and then so many bytes. The
   * connection has been given those before `fresh`. */
  GString *pending;
  gsize oldest, fresh;
  guint count;
  guint64 confirmed;
};

MrSender *
mr_sender_new (MrStep *step)
{
  return g_memdup2 (&(MrSender){ step, .pending = g_string_new (NULL) }, sizeof (MrSender));
}

void
mr_sender_free (MrSender *self)
{
  g_clear_pointer (&self->broker, mr_broker_free);
  g_string_free (self->pending, TRUE);
  g_free (self);
}

static MrText
take (const MrSender *self, gsize *at)
{
  MrText message = { self->pending->str + *at + sizeof message.size, 0 };

  memcpy (&message.size, self->pending->str + *at, sizeof message.size);
  *at += sizeof message.size + message.size;
  return message;
}

static void
forget (MrSender *self, guint count)
{
  for (guint i = 0; i < count; i++)
    take (self, &self->oldest);
  self->count -= count;
  self->confirmed += count;
  if (count)
    mr_broker_note_progress (self->broker);
  if (self->oldest >= self->pending->len / 2) {
    g_string_erase (self->pending, 0, (gssize) self->oldest);
    self->fresh -= self->oldest;
    self->oldest = 0;
  }
}

static gboolean
reach (MrSender *self, GError **error)
{
  MrBrokerState state;

  while ((state = mr_broker_reach (self->broker, G_MAXINT64, self->cancel, error)) == MR_BROKER_AWAY)
    continue;
  return state != MR_BROKER_FAILED;
}

/* With `waits`, until one more is confirmed. The error is the driver's kind. */
static gboolean
exchange (MrSender *self, gboolean waits, GError **error)
{
  const MrAmqpDriver *driver = mr_broker_driver (self->broker);
  void *connection = mr_broker_connection (self->broker);

  while (self->fresh < self->pending->len)
    driver->put (connection, take (self, &self->fresh));
  for (gint64 waited = 0; waited < self->timeout; waited += STALL_MS) {
    guint confirmed = 0;
    gboolean ok = driver->exchange (connection, waits ? STALL_MS : 0, &confirmed, error);

    forget (self, confirmed);
    if (!ok || confirmed || !waits)
      return ok;
    if (!mr_cancel_check (self->cancel, error))
      return FALSE;
  }
  g_set_error (error, MR_AMQP_ERROR, MR_AMQP_LOST,
               "the broker confirms nothing. Is the queue full, or the broker short of memory or disk?");
  return FALSE;
}

/* Sends all, and waits until no more than so many messages and bytes are pending. */
static gboolean
drain_to (MrSender *self, guint count, gsize bytes, GError **error)
{
  for (gboolean is_first = TRUE;; is_first = FALSE) {
    gboolean waits = self->count > count || self->pending->len - self->oldest > bytes;
    GError *cause = NULL;

    if (!reach (self, error))
      return FALSE;
    if (!waits && !is_first)
      return TRUE;
    if (!exchange (self, waits, &cause)) {
      self->fresh = self->oldest;
      if (!mr_broker_lose (self->broker, cause, error))
        return FALSE;
    }
  }
}

gboolean
mr_sender_open (MrSender *self, const MrBrokerParams *params, const char *address, gboolean durable,
                const MrCancel *cancel, GError **error)
{
  MrAmqpLink link = { address, .sends = TRUE, .topic = params->topic, .durable = durable };
  MrBroker *broker = mr_broker_new (self->step, params, &link, PATIENCE_MS, error);

  if (!broker)
    return FALSE;
  /* Late confirmations would be taken for those of the next messages. */
  if (self->count)
    g_clear_pointer (&self->broker, mr_broker_free);
  if (self->broker)
    mr_broker_succeed (broker, self->broker);
  *self = (MrSender){ self->step, broker, cancel, params->timeout,
                      .pending = g_string_truncate (self->pending, 0) };
  return mr_sender_flush (self, error);
}

gboolean
mr_sender_add (MrSender *self, MrText message, GError **error)
{
  g_string_append_len (self->pending, (const char *) &message.size, sizeof message.size);
  g_string_append_len (self->pending, message.data, (gssize) message.size);
  self->count++;
  return self->pending->len - self->fresh < BURST_BYTES
         || drain_to (self, MOST_PENDING, MOST_PENDING_BYTES, error);
}

gboolean
mr_sender_flush (MrSender *self, GError **error)
{
  if (!drain_to (self, 0, 0, error))
    return FALSE;
  mr_broker_note_progress (self->broker);
  return TRUE;
}

guint64
mr_sender_confirmed (const MrSender *self)
{
  return self->confirmed;
}
