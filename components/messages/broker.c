#include "components/messages/broker.h"

#include "engine/io/driver.h"
#include "engine/run/endless.h"

enum {
  PLAIN_PORT = 5672,
  TLS_PORT = 5671,
  FIRST_DELAY_MS = 100,
  /* Also how long a link must last for an outage to be over, if it carries nothing. */
  LONGEST_DELAY_MS = 5000,
};

const MrParam mr_broker_params[] = {
  { .name = "url",
    MR_URL (MrBrokerParams, url, NULL),
    .required = TRUE,
    .doc =
        "amqp://USER@HOST:PORT, or amqps:// for TLS. The broker must speak AMQP 1.0. A path names a virtual "
        "host of RabbitMQ." },
  { .name = "address",
    MR_TEXT (MrBrokerParams, address),
    .required = TRUE,
    .doc = "The queue or topic as the broker spells it, such as /queue/NAME for RabbitMQ." },
  { .name = "topic",
    MR_BOOLEAN (MrBrokerParams, topic),
    .fallback = "false",
    .doc = "Whether a bare name is that of a topic. A receiver gets what is sent while it is connected." },
  { MR_INCLUDE (MrBrokerParams, login, mr_login_params) },
  { .name = "clear-password",
    MR_BOOLEAN (MrBrokerParams, clear_password),
    .fallback = "false",
    .doc = "Whether the password may go to another machine without TLS." },
  { .name = "ca-file",
    MR_PATH (MrBrokerParams, ca_file),
    .doc = "The authorities that may vouch for the broker, in PEM form, in place of the system's." },
  { .name = "certificate-file",
    MR_PATH (MrBrokerParams, certificate_file),
    .doc = "The client's certificate, in PEM form. Without a password it is what logs in." },
  { .name = "key-file",
    MR_PATH (MrBrokerParams, key_file),
    .doc = "Its unencrypted key, unless that is in the same file." },
  { .name = "virtual-host",
    MR_TEXT (MrBrokerParams, virtual_host),
    .doc = "The host name that the broker is told, if that is not the URL's." },
  { .name = "timeout",
    MR_DURATION (MrBrokerParams, timeout),
    .fallback = "30s",
    .doc = "How long the broker may be silent before the connection counts as lost." },
  { .name = "reconnect-time",
    MR_DURATION (MrBrokerParams, reconnect_time),
    .doc =
        "How long to keep trying to reach the broker. By default the timeout at first; after a loss for ever "
        "when receiving, and 5m when sending." },
  { .name = NULL },
};

/* Times are milliseconds, and moments are on the steady clock. */
struct MrBroker {
  MrStep *step;
  const MrAmqpDriver *driver;
  GStringChunk *texts;
  const char *shown, *origin;
  MrAmqpSettings *settings; /* with its own texts, since it goes with the connection */
  MrAmqpLink link;
  gint64 first_patience, patience;

  void *connection;
  gboolean is_attached, has_worked, awaits_queue;
  gboolean may_go_deaf; /* RabbitMQ 3 tells a receiver nothing when its queue is deleted, and made again */
  gint64 attached_at, last_progress, lost_at, due;
  guint failures; /* in this outage */
};

typedef struct {
  MrAmqpSettings settings;
  GStringChunk *texts;
} OwnSettings;

static const char *
keep (GStringChunk *texts, const char *text)
{
  return text && *text ? g_string_chunk_insert (texts, text) : NULL;
}

static const MrAmqpDriver *
load_driver (GError **error)
{
  static const MrDriverNeed need = { "amqp", "talking to a message broker", "libqpid-proton11-dev",
                                     sizeof (MrAmqpDriver) };

  return mr_driver_load (&need, error);
}

/* Settings */

static gboolean
check_url (const MrAddress *url, GError **error)
{
  if (!g_str_equal (url->scheme, "amqp") && !g_str_equal (url->scheme, "amqps"))
    return mr_fail (error, MR_ERROR_INVALID,
                    "url: it must start with amqp:// or amqps://, and the broker must speak AMQP 1.0");
  if (!url->host || !*url->host)
    return mr_fail (error, MR_ERROR_INVALID, "url: it names no host");
  return !url->query || mr_fail (error, MR_ERROR_INVALID, "url: it takes no options after a ?");
}

static gboolean
check_files (const MrBrokerParams *params, const char *scheme, GError **error)
{
  if (params->key_file && !params->certificate_file)
    return mr_fail (error, MR_ERROR_INVALID, "key-file needs certificate-file");
  return (!params->ca_file && !params->certificate_file) || g_str_equal (scheme, "amqps")
         || mr_fail (error, MR_ERROR_INVALID,
                     "certificates are for TLS, so the url must start with amqps://");
}

gboolean
mr_broker_check (MrStep *step, const MrBrokerParams *params, GError **error)
{
  const char *scheme = g_uri_peek_scheme (mr_step_written (step, "url"));

  if (!load_driver (error))
    return FALSE;
  if (!*mr_step_written (step, "address"))
    return mr_fail (error, MR_ERROR_INVALID, "address: it cannot be empty");
  return mr_login_check_url (step, params->url, check_url, error)
         && (!scheme || check_files (params, scheme, error));
}

static gboolean
check_login (const MrBrokerParams *params, const MrAddress *url, const MrAmqpSettings *settings,
             GError **error)
{
  if (settings->password && !settings->user)
    return mr_fail (error, MR_ERROR_INVALID, "there is a password, but no user");
  if (settings->user && !settings->password && !settings->certificate_file) {
    g_set_error (error, MR_ERROR, MR_ERROR_INVALID, "the user %s needs a password", settings->user);
    mr_login_advise (&params->login, url, error);
    return FALSE;
  }
  return params->timeout > 0 || mr_fail (error, MR_ERROR_INVALID, "timeout: it cannot be 0");
}

/* NULL if the job names none. */
static char *
virtual_host_of (const MrBrokerParams *params, const MrAddress *url)
{
  const char *path = url->path + (*url->path == '/');
  g_autofree char *name = g_uri_unescape_string (path, NULL);

  if (params->virtual_host && *params->virtual_host)
    return g_strdup (params->virtual_host);
  return *path ? g_strconcat ("vhost:", name ? name : path, NULL) : NULL;
}

static MrAmqpSettings *
settings_new (const MrBrokerParams *params, const MrAddress *url, const char *virtual_host)
{
  GStringChunk *texts = g_string_chunk_new (256);
  gboolean tls = g_str_equal (url->scheme, "amqps");
  OwnSettings own = { {
                          .host = keep (texts, url->host),
                          .port = url->port ? url->port
                                  : tls     ? TLS_PORT
                                            : PLAIN_PORT,
                          .tls = tls,
                          .ca_file = keep (texts, params->ca_file),
                          .certificate_file = keep (texts, params->certificate_file),
                          .key_file = keep (texts, params->key_file),
                          .user = keep (texts, url->user),
                          .password = keep (texts, url->password),
                          .clear_password = params->clear_password,
                          .virtual_host = keep (texts, virtual_host ? virtual_host : url->host),
                          .timeout = params->timeout,
                          .wait = mr_cancel_wait_for,
                      },
                      texts };

  return g_memdup2 (&own, sizeof own);
}

static gboolean
settings_equal (const MrAmqpSettings *a, const MrAmqpSettings *b)
{
  return a->port == b->port && a->tls == b->tls && a->timeout == b->timeout && !g_strcmp0 (a->host, b->host)
         && !g_strcmp0 (a->virtual_host, b->virtual_host) && !g_strcmp0 (a->user, b->user)
         && !g_strcmp0 (a->password, b->password) && !g_strcmp0 (a->ca_file, b->ca_file)
         && !g_strcmp0 (a->certificate_file, b->certificate_file);
}

MrBroker *
mr_broker_new (MrStep *step, const MrBrokerParams *params, const MrAmqpLink *link, gint64 patience,
               GError **error)
{
  const MrAmqpDriver *driver = load_driver (error);
  g_autoptr (MrAddress) url = driver ? mr_login_address (&params->login, params->url, error) : NULL;

  if (!url || !check_url (url, error) || !check_files (params, url->scheme, error))
    return NULL;
  if (!*link->address)
    return mr_fail (error, MR_ERROR_INVALID, "address: it cannot be empty"), NULL;

  g_autoptr (MrBroker) self = g_new (MrBroker, 1);
  g_autofree char *virtual_host = virtual_host_of (params, url), *place = mr_address_show (url);
  g_autofree char *shown = g_strdup_printf ("%s at %s", link->address, place);
  g_autofree char *origin = g_strjoin (" ", link->address, virtual_host, NULL);
  gboolean has_limit = params->reconnect_time != MR_UNSET;

  *self = (MrBroker){ step,
                      driver,
                      g_string_chunk_new (256),
                      .settings = settings_new (params, url, virtual_host),
                      .link = *link,
                      .first_patience = has_limit ? params->reconnect_time : params->timeout,
                      .patience = has_limit ? params->reconnect_time : patience };
  self->shown = keep (self->texts, shown);
  self->origin = keep (self->texts, origin);
  self->link.address = keep (self->texts, link->address);
  self->link.selector = keep (self->texts, link->selector);
  return check_login (params, url, self->settings, error) ? g_steal_pointer (&self) : NULL;
}

static void
disconnect (MrBroker *self)
{
  g_clear_pointer (&self->connection, self->driver->close);
  self->is_attached = FALSE;
}

void
mr_broker_free (MrBroker *self)
{
  disconnect (self);
  g_string_chunk_free (((OwnSettings *) self->settings)->texts);
  g_free (self->settings);
  g_string_chunk_free (self->texts);
  g_free (self);
}

void
mr_broker_succeed (MrBroker *self, MrBroker *earlier)
{
  if (earlier->is_attached && settings_equal (self->settings, earlier->settings)) {
    MrAmqpSettings *spare = self->settings;

    self->settings = earlier->settings;
    earlier->settings = spare;
    self->connection = g_steal_pointer (&earlier->connection);
    self->is_attached =
        g_str_equal (self->link.address, earlier->link.address) && self->link.topic == earlier->link.topic;
    self->has_worked = TRUE;
  }
  mr_broker_free (earlier);
}

void
mr_broker_set_limits (MrBroker *self, guint prefetch, gsize largest)
{
  disconnect (self);
  self->link.prefetch = prefetch;
  self->link.largest = largest;
}

const char *
mr_broker_origin (const MrBroker *self)
{
  return self->origin;
}

const MrAmqpDriver *
mr_broker_driver (const MrBroker *self)
{
  return self->driver;
}

void *
mr_broker_connection (const MrBroker *self)
{
  return self->connection;
}

/* Attaching */

static gboolean
is (const GError *error, MrAmqpError code)
{
  return g_error_matches (error, MR_AMQP_ERROR, (int) code);
}

static gboolean
attach_as (MrBroker *self, const char *address, gboolean durable, const MrCancel *cancel, GError **error)
{
  MrAmqpLink link = self->link;

  link.address = address;
  link.durable = durable;
  return self->driver->attach (self->connection, &link, cancel, error);
}

/* For brokers that tell a topic by its prefix alone. One that has a `mark` in it is spelled out already. */
static char *
spell_address (const MrBroker *self, const char *prefix, const char *mark)
{
  return g_strconcat (self->link.topic && !strstr (self->link.address, mark) ? prefix : "",
                      self->link.address, NULL);
}

/* RabbitMQ 3 confirms what is sent to a queue that is not there, and drops it. Only a receiver is told. */
static gboolean
check_queue (MrBroker *self, const MrCancel *cancel, GError **error)
{
  g_autoptr (GError) failure = NULL;

  if (self->driver->attach (self->connection, &(MrAmqpLink){ .address = self->link.address }, cancel,
                            &failure)
      || is (failure, MR_AMQP_REFUSED))
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* A link to RabbitMQ's /queue/NAME declares the queue, and is refused unless it repeats all its settings. One
 * to /amq/queue/NAME takes the queue as it is. A receiver therefore declares nothing, which would bar the
 * senders that want it otherwise; and a sender declares a queue only where there is none. */
static gboolean
attach_to_rabbit (MrBroker *self, const MrCancel *cancel, GError **error)
{
  g_autofree char *address = spell_address (self, "/topic/", "/");
  const char *name = g_str_has_prefix (address, "/queue/") ? address + strlen ("/queue/") : address;
  g_autofree char *as_it_is = g_strconcat ("/amq/queue/", name, NULL);
  g_autoptr (GError) failure = NULL;

  if (self->link.selector)
    return g_set_error (error, MR_AMQP_ERROR, MR_AMQP_REFUSED, "RabbitMQ has no selectors"), FALSE;
  if (strchr (name, '/'))
    return (!self->link.sends || !g_str_has_prefix (address, "/amq/queue/")
            || check_queue (self, cancel, error))
           && attach_as (self, address, FALSE, cancel, error);
  self->may_go_deaf = !self->link.sends;
  if (attach_as (self, self->link.sends ? address : as_it_is, self->link.durable, cancel, &failure))
    return TRUE;
  if (self->link.sends && is (failure, MR_AMQP_MISMATCH))
    return attach_as (self, as_it_is, FALSE, cancel, error);
  if (self->link.sends || !is (failure, MR_AMQP_NOT_FOUND))
    return g_propagate_error (error, g_steal_pointer (&failure)), FALSE;
  return FALSE;
}

/* FALSE without an error if there is no queue yet. */
static gboolean
attach (MrBroker *self, const MrCancel *cancel, GError **error)
{
  if (!self->connection && !(self->connection = self->driver->connect (self->settings, cancel, error)))
    return FALSE;

  const char *product = self->driver->product (self->connection);
  if (g_str_equal (product, "RabbitMQ"))
    return attach_to_rabbit (self, cancel, error);

  g_autofree char *address = spell_address (self, g_str_equal (product, "ActiveMQ") ? "topic://" : "", "://");
  /* To other brokers, a durable link is a subscription that outlives us. */
  return attach_as (self, address, FALSE, cancel, error);
}

/* Outages */

void
mr_broker_note_progress (MrBroker *self)
{
  self->failures = 0;
  self->last_progress = mr_millis ();
}

/* What has been found once may be missing for a moment while a broker or a name server starts. */
static gint64
patience_for (const MrBroker *self, const GError *cause)
{
  if (is (cause, MR_AMQP_LOST))
    return self->has_worked ? self->patience : self->first_patience;
  return is (cause, MR_AMQP_NOT_FOUND) && self->has_worked ? self->first_patience : 0;
}

gboolean
mr_broker_lose (MrBroker *self, GError *failure, GError **error)
{
  g_autoptr (GError) cause = failure;

  if (self->is_attached && !self->link.sends && mr_millis () - self->attached_at > LONGEST_DELAY_MS)
    mr_broker_note_progress (self);
  disconnect (self);
  self->awaits_queue = FALSE;
  if (cause->domain != MR_AMQP_ERROR)
    return g_propagate_error (error, g_steal_pointer (&cause)), FALSE;
  if (self->failures++ == 0)
    self->lost_at = mr_millis ();

  gint64 left = patience_for (self, cause) - (mr_millis () - self->lost_at);
  gint64 delay = MIN (mr_back_off (FIRST_DELAY_MS, self->failures), LONGEST_DELAY_MS);
  if (left <= 0)
    return mr_fail (error, MR_ERROR_IO, "%s: %s", self->shown, cause->message);
  /* So that the clients of a broker that is back do not all come at once. */
  delay = MIN (delay - g_random_int_range (0, (gint32) delay / 4), left);
  self->due = mr_millis () + delay;
  mr_step_warn (self->step, "%s: %s; trying again in %.1f s", self->shown, cause->message,
                (double) delay / 1000);
  return TRUE;
}

/* Each look leaves an error in the broker's log, so they grow rarer. */
static void
await_queue (MrBroker *self)
{
  if (!self->awaits_queue) {
    mr_step_warn (self->step, "%s: there is no such queue yet; waiting for a sender to make it", self->shown);
    self->lost_at = mr_millis ();
  }
  self->awaits_queue = TRUE;
  self->due = mr_millis () + CLAMP ((mr_millis () - self->lost_at) / 8, FIRST_DELAY_MS, LONGEST_DELAY_MS);
  mr_broker_note_progress (self);
}

static gboolean
is_due_for_renewal (const MrBroker *self)
{
  return self->may_go_deaf
         && mr_millis () - MAX (self->attached_at, self->last_progress) > self->settings->timeout;
}

MrBrokerState
mr_broker_reach (MrBroker *self, gint64 millis, const MrCancel *cancel, GError **error)
{
  gboolean was_attached = self->is_attached;
  GError *cause = NULL;

  if (was_attached && !is_due_for_renewal (self))
    return MR_BROKER_READY;
  if (!mr_cancel_sleep (cancel, MIN (millis, self->due - mr_millis ()), error))
    return MR_BROKER_FAILED;
  if (mr_millis () < self->due)
    return self->awaits_queue ? MR_BROKER_NO_QUEUE : MR_BROKER_AWAY;

  gboolean is_attached = attach (self, cancel, &cause);
  if (cause)
    return mr_broker_lose (self, cause, error) ? MR_BROKER_AWAY : MR_BROKER_FAILED;
  self->is_attached = is_attached;
  self->has_worked = TRUE;
  if (!self->is_attached) {
    await_queue (self);
    return MR_BROKER_NO_QUEUE;
  }
  if (was_attached)
    mr_broker_note_progress (self);
  if (self->failures)
    mr_step_warn (self->step, "%s: connected", self->shown);
  self->attached_at = mr_millis ();
  self->awaits_queue = FALSE;
  return was_attached ? MR_BROKER_READY : MR_BROKER_ATTACHED;
}
