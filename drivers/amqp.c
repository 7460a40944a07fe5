/* AMQP 1.0 by Qpid Proton's engine, which does no I/O of its own.
 *
 * Whoever holds the lock moves the bytes. That is the caller while it waits, so a message reaches it through
 * no other thread. Between calls, which may be minutes apart, it is a keeper thread that wakes now and then.
 */
#include "drivers/amqp-wire.h"
#include "engine/data/error.h"
#include "engine/io/driver.h"
#include "engine/io/unique.h"

#include <proton/connection_driver.h>
#include <proton/engine.h>
#include <proton/sasl.h>
#include <pthread.h>

enum {
  FRAME_SIZE = 256 << 10,
  KEEPER_MS = 250,
  /* RabbitMQ counts heartbeats in whole seconds, and is told half of this. */
  SHORTEST_SILENCE_MS = 2000,
  FAREWELL_MS = 1000,
};

static const char SELECTOR[] = "apache.org:selector-filter:string";

typedef struct {
  pn_delivery_t *delivery;
  GString *bytes;
  guint64 size;
} Held;

typedef struct {
  const MrAmqpSettings *settings;
  MrWire *wire;
  pn_connection_driver_t engine;
  GError *failure;      /* of the connection */
  GError *link_failure; /* of its link alone */
  char *product;

  pn_session_t *session;
  pn_link_t *link;
  guint prefetch;
  gsize largest;
  Held *arriving;
  GQueue held; /* of Held: whole, and not yet accepted */
  guint64 sent;
  pn_delivery_t *unconfirmed; /* the oldest, for which Proton would search past all that were just settled */
  guint confirmed;

  pthread_mutex_t lock;
  pthread_cond_t wake;
  pthread_t keeper;
  gboolean has_keeper, closing;
} Connection;

typedef Connection Locked;

static Locked *
lock (void *connection)
{
  Connection *self = connection;

  pthread_mutex_lock (&self->lock);
  return self;
}

static void
unlock (Locked *self)
{
  pthread_mutex_unlock (&self->lock);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Locked, unlock)

/* Failures */

static MrAmqpError
code_of (const char *condition)
{
  static const struct {
    const char *condition;
    MrAmqpError code;
  } lasting[] = {
    { "amqp:not-found", MR_AMQP_NOT_FOUND },         { "amqp:precondition-failed", MR_AMQP_MISMATCH },
    { "amqp:unauthorized-access", MR_AMQP_REFUSED }, { "amqp:not-allowed", MR_AMQP_REFUSED },
    { "amqp:invalid-field", MR_AMQP_REFUSED },       { "amqp:not-implemented", MR_AMQP_REFUSED },
    { "amqp:decode-error", MR_AMQP_REFUSED },        { "amqp:link:message-size-exceeded", MR_AMQP_REFUSED },
    { "amqp:link:stolen", MR_AMQP_REFUSED },         { "amqp:link:redirect", MR_AMQP_REFUSED },
    { "amqp:connection:redirect", MR_AMQP_REFUSED },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (lasting); i++)
    if (g_strcmp0 (condition, lasting[i].condition) == 0)
      return lasting[i].code;
  return MR_AMQP_LOST;
}

/* Keeps the first failure. */
static void
record (GError **failure, MrAmqpError code, const char *what, pn_condition_t *condition)
{
  const char *name = pn_condition_get_name (condition), *words = pn_condition_get_description (condition);
  g_autofree char *detail = name ? g_strdup_printf (": %.300s (%.60s)", words ? words : "", name) : NULL;
  g_autofree char *shown = g_utf8_make_valid (detail ? detail : "", -1);

  for (char *at = shown; *at; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  if (!*failure)
    *failure = g_error_new (MR_AMQP_ERROR, (int) code, "%s%s", what, shown);
}

static void
record_ending (GError **failure, const char *what, pn_condition_t *condition)
{
  record (failure, code_of (pn_condition_get_name (condition)), what, condition);
}

static void
transport_failed (Connection *self)
{
  pn_condition_t *condition = pn_transport_condition (self->engine.transport);
  pn_sasl_t *sasl = pn_sasl (self->engine.transport);
  pn_sasl_outcome_t outcome = pn_sasl_outcome (sasl);
  const char *words = pn_condition_get_description (condition);

  if (self->failure)
    return;
  if (words && strstr (words, "header"))
    record (&self->failure, MR_AMQP_REFUSED,
            "this is not AMQP 1.0. RabbitMQ 3 needs its plug-in rabbitmq_amqp1_0, and a port for TLS needs "
            "amqps://",
            condition);
  else if (outcome != PN_SASL_AUTH && outcome != PN_SASL_PERM)
    record (&self->failure, MR_AMQP_LOST, "the connection failed", condition);
  else
    g_set_error_literal (&self->failure, MR_AMQP_ERROR, MR_AMQP_REFUSED,
                         !self->settings->password ? "the broker wants a user and a password"
                         : pn_sasl_get_mech (sasl) ? "the broker refused the user or the password"
                                                   : "the broker takes no password by SASL PLAIN");
}

static gboolean
check (const Connection *self, GError **error)
{
  const GError *failure = self->link_failure ? self->link_failure : self->failure;

  if (failure)
    g_propagate_error (error, g_error_copy (failure));
  return !failure;
}

/* Deliveries */

static void
held_free (Held *held)
{
  g_string_free (held->bytes, TRUE);
  g_free (held);
}

/* Takes what has come of the current delivery out of Proton, which would keep any amount. */
static void
take_in (Connection *self, pn_delivery_t *delivery)
{
  if (!self->arriving)
    self->arriving = g_memdup2 (&(Held){ delivery, g_string_new (NULL), 0 }, sizeof (Held));

  Held *held = self->arriving;
  gsize kept = held->bytes->len, more = pn_delivery_pending (delivery);

  if (pn_delivery_aborted (delivery))
    return;
  g_string_set_size (held->bytes, kept + more);
  pn_link_recv (self->link, held->bytes->str + kept, more);
  g_string_truncate (held->bytes, self->largest);
  held->size += more;
}

static void
collect_messages (Connection *self)
{
  for (pn_delivery_t *delivery; (delivery = pn_link_current (self->link));) {
    take_in (self, delivery);
    if (pn_delivery_aborted (delivery)) {
      g_clear_pointer (&self->arriving, held_free);
      pn_delivery_settle (delivery);
    } else if (pn_delivery_partial (delivery)) {
      return;
    } else {
      g_queue_push_tail (&self->held, g_steal_pointer (&self->arriving));
      pn_link_advance (self->link);
    }
  }
}

static void
collect_confirmations (Connection *self)
{
  for (pn_delivery_t *oldest; !self->link_failure && (oldest = self->unconfirmed);) {
    guint64 state = pn_delivery_remote_state (oldest);

    if (state == PN_ACCEPTED) {
      self->unconfirmed = pn_unsettled_next (oldest);
      pn_delivery_settle (oldest);
      self->confirmed++;
    } else if (state == PN_REJECTED || state == PN_RELEASED || state == PN_MODIFIED
               || pn_delivery_settled (oldest)) {
      record (&self->link_failure, MR_AMQP_REFUSED, "the broker did not take a message",
              pn_disposition_condition (pn_delivery_remote (oldest)));
    } else {
      return;
    }
  }
}

/* Only once the last credit is used up: RabbitMQ 3 miscounts any that crosses a message on its way. */
static void
grant_credit (Connection *self)
{
  if (self->link && self->prefetch && pn_link_credit (self->link) <= 0
      && self->held.length <= self->prefetch / 2)
    pn_link_flow (self->link, (int) (self->prefetch - self->held.length) - pn_link_credit (self->link));
}

/* Moving bytes */

static void
handle (Connection *self, pn_event_t *event)
{
  switch (pn_event_type (event)) {
  case PN_DELIVERY:
    if (pn_event_link (event) == self->link)
      (pn_link_is_sender (self->link) ? collect_confirmations : collect_messages) (self);
    break;
  case PN_LINK_REMOTE_CLOSE:
  case PN_LINK_REMOTE_DETACH:
    if (pn_event_link (event) == self->link)
      record_ending (&self->link_failure, "the broker ended the link", pn_link_remote_condition (self->link));
    break;
  case PN_SESSION_REMOTE_CLOSE:
    if (pn_event_session (event) == self->session)
      record_ending (&self->link_failure, "the broker ended the session",
                     pn_session_remote_condition (self->session));
    break;
  case PN_CONNECTION_REMOTE_CLOSE:
    record_ending (&self->failure, "the broker closed the connection",
                   pn_connection_remote_condition (self->engine.connection));
    break;
  case PN_TRANSPORT_ERROR:
  case PN_TRANSPORT_CLOSED:
    transport_failed (self);
    break;
  default:
    break;
  }
}

static void
dispatch (Connection *self)
{
  for (pn_event_t *event; (event = pn_connection_driver_next_event (&self->engine));)
    handle (self, event);
}

static void
read_some (Connection *self)
{
  for (gssize size = 1; size > 0 && !self->failure; dispatch (self)) {
    pn_rwbytes_t room = pn_connection_driver_read_buffer (&self->engine);

    size = room.size ? mr_wire_read (self->wire, room.start, room.size, &self->failure) : 0;
    if (size > 0)
      pn_connection_driver_read_done (&self->engine, (gsize) size);
  }
}

static void
write_some (Connection *self)
{
  for (gssize size = 1; size > 0 && !self->failure; dispatch (self)) {
    pn_bytes_t out = pn_connection_driver_write_buffer (&self->engine);
    g_autoptr (GError) failure = NULL;

    size = out.size ? mr_wire_write (self->wire, out.start, out.size, &failure) : 0;
    if (size > 0)
      pn_connection_driver_write_done (&self->engine, (gsize) size);
    /* The broker's last words say more than a broken pipe does. */
    if (failure)
      read_some (self);
    if (!self->failure)
      self->failure = g_steal_pointer (&failure);
  }
}

/* Does all that needs no waiting. Reading comes first, so that a pause of ours is not taken for the broker's
 * silence. */
static void
pump (Connection *self)
{
  read_some (self);
  pn_transport_tick (self->engine.transport, mr_millis ());
  if (!self->closing)
    grant_credit (self);
  write_some (self);
}

typedef gboolean (*Goal) (Connection *self);

/* Pumps until the goal is reached, something has failed or `millis` have passed. FALSE only if cancelled. */
static gboolean
pump_until (Connection *self, Goal goal, gint64 millis, const MrCancel *cancel, GError **error)
{
  for (gint64 start = mr_millis ();;) {
    pump (self);

    gint64 left = millis - (mr_millis () - start);
    if (goal (self) || self->failure || (self->link_failure && !self->closing) || left <= 0)
      return TRUE;
    if (!mr_wire_wait (self->wire, MIN (left, KEEPER_MS), cancel, error))
      return FALSE;
  }
}

static gboolean
await_answer (Connection *self, Goal goal, const MrCancel *cancel, GError **error)
{
  return pump_until (self, goal, self->settings->timeout, cancel, error) && check (self, error)
         && (goal (self) || mr_amqp_fail (error, MR_AMQP_LOST, "the broker does not answer"));
}

static void *
keep_alive (void *connection)
{
  g_autoptr (Locked) self = lock (connection);

  while (!self->closing && !self->failure) {
    gint64 due = mr_millis () + KEEPER_MS;

    pthread_cond_timedwait (&self->wake, &self->lock, &(struct timespec){ due / 1000, due % 1000 * 1000000 });
    pump (self);
  }
  return NULL;
}

/* Links */

static void
drop_link (Connection *self)
{
  for (Held *held; (held = g_queue_pop_head (&self->held)); held_free (held)) {
    pn_delivery_update (held->delivery, PN_RELEASED);
    pn_delivery_settle (held->delivery);
  }
  g_clear_pointer (&self->arriving, held_free);
  /* Proton sends a session's end ahead of what is settled in it, unless that has been written. */
  write_some (self);
  pn_session_close (self->session);
  self->link = NULL;
  self->unconfirmed = NULL;
}

static void
put_symbol (pn_data_t *data, const char *symbol)
{
  pn_data_put_symbol (data, pn_bytes (strlen (symbol), symbol));
}

static void
describe_address (pn_terminus_t *terminus, const MrAmqpLink *link)
{
  pn_data_t *capabilities = pn_terminus_capabilities (terminus), *filter = pn_terminus_filter (terminus);

  pn_terminus_set_address (terminus, link->address);
  pn_terminus_set_durability (terminus, link->durable ? PN_CONFIGURATION : PN_NONDURABLE);
  put_symbol (capabilities, link->topic ? "topic" : "queue");
  if (link->selector) {
    pn_data_put_map (filter);
    pn_data_enter (filter);
    put_symbol (filter, "jms-selector");
    pn_data_put_described (filter);
    pn_data_enter (filter);
    put_symbol (filter, SELECTOR);
    pn_data_put_string (filter, pn_bytes (strlen (link->selector), link->selector));
  }
}

/* A broker that refuses a link first answers without an address, and then says why. */
static gboolean
is_attached (Connection *self)
{
  pn_terminus_t *theirs = pn_link_is_sender (self->link) ? pn_link_remote_target (self->link)
                                                         : pn_link_remote_source (self->link);

  return pn_link_state (self->link) & PN_REMOTE_ACTIVE && pn_terminus_get_address (theirs);
}

static gboolean
attach (void *connection, const MrAmqpLink *link, const MrCancel *cancel, GError **error)
{
  g_autoptr (Locked) self = lock (connection);
  g_autofree char *name = mr_unique_uuid ();

  /* Each link has a session of its own, since RabbitMQ 3 refuses one by ending its session. */
  if (self->session) {
    drop_link (self);
    pn_session_free (self->session);
  }
  g_clear_error (&self->link_failure);
  self->session = pn_session (self->engine.connection);
  self->link = link->sends ? pn_sender (self->session, name) : pn_receiver (self->session, name);
  self->prefetch = 0;
  self->largest = link->largest;
  describe_address (link->sends ? pn_link_target (self->link) : pn_link_source (self->link), link);
  pn_link_set_snd_settle_mode (self->link, PN_SND_UNSETTLED);
  pn_session_open (self->session);
  pn_link_open (self->link);
  if (!await_answer (self, is_attached, cancel, error))
    return FALSE;
  /* The answer lists the filters that are in force: a map, and at least a key and its value. */
  if (link->selector && pn_data_size (pn_terminus_filter (pn_link_remote_source (self->link))) < 3)
    return mr_amqp_fail (error, MR_AMQP_REFUSED, "the broker has no selectors");
  self->prefetch = link->prefetch;
  return TRUE;
}

static gboolean
has_message (Connection *self)
{
  return self->held.length > 0;
}

static gboolean
receive (void *connection, gint64 millis, const MrCancel *cancel, MrAmqpDelivery *delivery, GError **error)
{
  g_autoptr (Locked) self = lock (connection);

  if (!pump_until (self, has_message, millis, cancel, error) || !check (self, error))
    return FALSE;

  const Held *held = g_queue_peek_head (&self->held);
  *delivery =
      held ? (MrAmqpDelivery){ { held->bytes->str, held->bytes->len }, held->size } : (MrAmqpDelivery){ 0 };
  return TRUE;
}

static void
accept_message (void *connection)
{
  g_autoptr (Locked) self = lock (connection);
  Held *held = g_queue_pop_head (&self->held);

  pn_delivery_update (held->delivery, PN_ACCEPTED);
  pn_delivery_settle (held->delivery);
  held_free (held);
  write_some (self);
  grant_credit (self);
  write_some (self);
}

static void
put (void *connection, MrText message)
{
  g_autoptr (Locked) self = lock (connection);
  pn_delivery_t *delivery = pn_delivery (self->link, pn_dtag ((const char *) &self->sent, sizeof self->sent));

  if (!self->unconfirmed)
    self->unconfirmed = delivery;
  pn_link_send (self->link, message.data, message.size);
  pn_link_advance (self->link);
  self->sent++;
}

static gboolean
has_confirmation (Connection *self)
{
  return self->confirmed > 0;
}

static gboolean
exchange (void *connection, gint64 millis, guint *confirmed, GError **error)
{
  g_autoptr (Locked) self = lock (connection);

  pump_until (self, has_confirmation, millis, NULL, NULL);
  *confirmed = self->confirmed;
  self->confirmed = 0;
  return check (self, error);
}

/* The connection */

static gboolean
session_has_ended (Connection *self)
{
  return pn_session_state (self->session) & PN_REMOTE_CLOSED;
}

static gboolean
has_ended (Connection *self)
{
  return pn_connection_state (self->engine.connection) & PN_REMOTE_CLOSED;
}

static gboolean
is_open (Connection *self)
{
  return pn_connection_state (self->engine.connection) & PN_REMOTE_ACTIVE;
}

/* The session ends first, as only the answer to that shows that the broker has dealt with what was accepted.
 */
static void
say_farewell (Connection *self)
{
  if (self->session) {
    drop_link (self);
    pump_until (self, session_has_ended, FAREWELL_MS, NULL, NULL);
  }
  if (is_open (self) && (!self->session || session_has_ended (self))) {
    pn_connection_close (self->engine.connection);
    pump_until (self, has_ended, FAREWELL_MS, NULL, NULL);
  }
}

static void
close_connection (void *connection)
{
  Connection *self = lock (connection);

  self->closing = TRUE;
  pthread_cond_signal (&self->wake);
  unlock (self);
  if (self->has_keeper)
    pthread_join (self->keeper, NULL);
  say_farewell (self);
  pn_connection_driver_destroy (&self->engine);
  mr_wire_close (self->wire);
  pthread_cond_destroy (&self->wake);
  pthread_mutex_destroy (&self->lock);
  g_clear_error (&self->failure);
  g_clear_error (&self->link_failure);
  g_free (self->product);
  g_free (self);
}

static void
introduce (Connection *self)
{
  const MrAmqpSettings *settings = self->settings;
  pn_connection_t *connection = self->engine.connection;
  pn_sasl_t *sasl = pn_sasl (self->engine.transport);
  g_autofree char *uuid = mr_unique_uuid (), *container = g_strconcat ("millrace-", uuid, NULL);

  pn_connection_set_container (connection, container);
  pn_connection_set_hostname (connection, settings->virtual_host);
  if (settings->password) {
    pn_connection_set_user (connection, settings->user);
    pn_connection_set_password (connection, settings->password);
  }
  /* Proton does not see the wire, which has made sure that a password is safe on it. */
  pn_sasl_set_allow_insecure_mechs (sasl, TRUE);
  pn_sasl_allowed_mechs (sasl, settings->password           ? "PLAIN"
                               : settings->certificate_file ? "EXTERNAL ANONYMOUS"
                                                            : "ANONYMOUS");
  pn_transport_set_max_frame (self->engine.transport, FRAME_SIZE);
  pn_connection_open (connection);
}

static char *
product_of (pn_data_t *properties)
{
  pn_data_rewind (properties);
  if (pn_data_next (properties) && pn_data_enter (properties) && pn_data_lookup (properties, "product")) {
    pn_bytes_t name = pn_data_get_bytes (properties);

    return g_strndup (name.start, name.size);
  }
  return NULL;
}

static void
init_locks (Connection *self)
{
  pthread_condattr_t steady;

  pthread_mutex_init (&self->lock, NULL);
  pthread_condattr_init (&steady);
  pthread_condattr_setclock (&steady, CLOCK_MONOTONIC);
  pthread_cond_init (&self->wake, &steady);
  pthread_condattr_destroy (&steady);
}

static gboolean
log_in (Connection *self, const MrCancel *cancel, GError **error)
{
  if (pn_connection_driver_init (&self->engine, NULL, NULL) != 0)
    g_error ("out of memory");
  introduce (self);
  pn_transport_set_idle_timeout (
      self->engine.transport, (pn_millis_t) CLAMP (self->settings->timeout, SHORTEST_SILENCE_MS, G_MAXINT32));
  dispatch (self);
  if (!await_answer (self, is_open, cancel, error))
    return FALSE;
  self->product = product_of (pn_connection_remote_properties (self->engine.connection));

  int status = pthread_create (&self->keeper, NULL, keep_alive, self);
  self->has_keeper = status == 0;
  return status == 0 || mr_amqp_fail (error, MR_AMQP_LOST, "cannot start a thread: %s", g_strerror (status));
}

static void *
open_connection (const MrAmqpSettings *settings, const MrCancel *cancel, GError **error)
{
  MrWire *wire = mr_wire_open (settings, cancel, error);

  if (!wire)
    return NULL;

  Connection *self = g_memdup2 (&(Connection){ .settings = settings, .wire = wire }, sizeof *self);
  init_locks (self);
  if (!log_in (self, cancel, error))
    g_clear_pointer (&self, close_connection);
  return self;
}

static const char *
product (void *connection)
{
  const Connection *self = connection;

  return self->product ? self->product : "";
}

static const MrAmqpDriver driver = {
  open_connection, product, attach, receive, accept_message, put, exchange, close_connection,
};

MR_DRIVER (driver);
