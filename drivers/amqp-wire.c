#include "drivers/amqp-wire.h"

#include "engine/data/error.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct MrWire {
  const MrAmqpSettings *settings;
  int fd;
  SSL *tls;
  gboolean wants_to_write;
  gboolean has_read; /* so the broker has accepted our side of TLS, which version 1.3 tells only then */
};

/* FALSE only if cancelled. */
static gboolean
wait_for (const MrAmqpSettings *settings, int fd, short events, gint64 millis, const MrCancel *cancel,
          GError **error)
{
  GError *stop = NULL;

  settings->wait (cancel, fd, events, millis, &stop);
  if (stop)
    g_propagate_error (error, stop);
  return !stop;
}

/* Looking up a name cannot be interrupted, so a thread does it, which a cancelled caller leaves behind. */
typedef struct {
  char *host, port[8];
  struct addrinfo *found;
  int status;
  _Atomic gboolean done;
  _Atomic int users;
  int event;
} Lookup;

static void
lookup_release (Lookup *lookup)
{
  if (--lookup->users > 0)
    return;
  g_clear_pointer (&lookup->found, freeaddrinfo);
  if (lookup->event >= 0)
    close (lookup->event);
  g_free (lookup->host);
  g_free (lookup);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Lookup, lookup_release)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (SSL_CTX, SSL_CTX_free)

static void *
look_up (void *data)
{
  g_autoptr (Lookup) lookup = data;

  lookup->status = getaddrinfo (lookup->host, lookup->port, &(struct addrinfo){ .ai_socktype = SOCK_STREAM },
                                &lookup->found);
  lookup->done = TRUE;
  eventfd_write (lookup->event, 1);
  return NULL;
}

static Lookup *
resolve (const MrAmqpSettings *settings, const MrCancel *cancel, GError **error)
{
  g_autoptr (Lookup) lookup = g_new0 (Lookup, 1);
  pthread_t thread;

  lookup->host = g_strdup (settings->host);
  g_snprintf (lookup->port, sizeof lookup->port, "%d", settings->port);
  lookup->event = eventfd (0, EFD_CLOEXEC);
  lookup->users = 2;
  if (lookup->event >= 0 && pthread_create (&thread, NULL, look_up, lookup) == 0)
    pthread_detach (thread);
  else
    look_up (lookup);
  if (!lookup->done && !wait_for (settings, lookup->event, POLLIN, settings->timeout, cancel, error))
    return NULL;

  int status = lookup->done ? lookup->status : EAI_AGAIN;
  if (status != 0)
    return mr_amqp_fail (error, status == EAI_NONAME ? MR_AMQP_NOT_FOUND : MR_AMQP_LOST,
                         "cannot find the host: %s", gai_strerror (status)),
           NULL;
  return g_steal_pointer (&lookup);
}

static gboolean
is_loopback (const struct addrinfo *address)
{
  const struct sockaddr_in *four = (const void *) address->ai_addr;
  const struct sockaddr_in6 *six = (const void *) address->ai_addr;

  if (address->ai_family == AF_INET)
    return g_ntohl (four->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
  return address->ai_family == AF_INET6 && IN6_IS_ADDR_LOOPBACK (&six->sin6_addr);
}

static gboolean
check_privacy (const MrAmqpSettings *settings, const struct addrinfo *found, GError **error)
{
  for (; found && settings->password && !settings->tls && !settings->clear_password; found = found->ai_next)
    if (!is_loopback (found))
      return mr_amqp_fail (error, MR_AMQP_REFUSED,
                           "the password would cross the network unencrypted. Use amqps://, or allow it "
                           "with clear-password=\"true\"");
  return TRUE;
}

/* Gives 0 or an errno; ECANCELED comes with `error`. */
static int
dial (MrWire *wire, const struct addrinfo *address, gint64 millis, const MrCancel *cancel, GError **error)
{
  int status = 0;

  wire->fd = socket (address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  if (wire->fd < 0 || (connect (wire->fd, address->ai_addr, address->ai_addrlen) < 0 && errno != EINPROGRESS))
    return errno;
  if (!wait_for (wire->settings, wire->fd, POLLOUT, millis, cancel, error))
    return ECANCELED;
  if (poll (&(struct pollfd){ .fd = wire->fd, .events = POLLOUT }, 1, 0) <= 0)
    return ETIMEDOUT;
  setsockopt (wire->fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof (int));
  getsockopt (wire->fd, SOL_SOCKET, SO_ERROR, &status, &(socklen_t){ sizeof status });
  return status;
}

static gboolean
connect_socket (MrWire *wire, const MrCancel *cancel, GError **error)
{
  g_autoptr (Lookup) lookup = resolve (wire->settings, cancel, error);
  int status = 0;

  if (!lookup || !check_privacy (wire->settings, lookup->found, error))
    return FALSE;
  for (const struct addrinfo *address = lookup->found; address; address = address->ai_next) {
    status = dial (wire, address, wire->settings->timeout / (address->ai_next ? 2 : 1), cancel, error);
    if (status == 0 || status == ECANCELED)
      return status == 0;
    if (wire->fd >= 0)
      close (wire->fd);
    wire->fd = -1;
  }
  return mr_amqp_fail (error, MR_AMQP_LOST, "cannot connect: %s", g_strerror (status));
}

static const char *
tls_reason (void)
{
  unsigned long code = ERR_peek_error ();
  const char *reason =
      ERR_GET_LIB (code) == ERR_LIB_SYS ? g_strerror (ERR_GET_REASON (code)) : ERR_reason_error_string (code);

  return reason ? reason : "unknown error";
}

static gboolean
unusable (const char *path, const char *what, GError **error)
{
  return mr_amqp_fail (error, MR_AMQP_REFUSED, "cannot use %s as %s in PEM form: %s", path, what,
                       tls_reason ());
}

static gboolean
load_certificates (SSL_CTX *context, const MrAmqpSettings *settings, GError **error)
{
  const char *key = settings->key_file ? settings->key_file : settings->certificate_file;

  /* Else an encrypted key has OpenSSL ask at the terminal. */
  SSL_CTX_set_default_passwd_cb_userdata (context, (void *) "");
  if (!settings->ca_file)
    SSL_CTX_set_default_verify_paths (context);
  else if (!SSL_CTX_load_verify_locations (context, settings->ca_file, NULL))
    return unusable (settings->ca_file, "certificates of authorities", error);
  if (!settings->certificate_file)
    return TRUE;
  if (!SSL_CTX_use_certificate_chain_file (context, settings->certificate_file))
    return unusable (settings->certificate_file, "a certificate", error);
  return (SSL_CTX_use_PrivateKey_file (context, key, SSL_FILETYPE_PEM) && SSL_CTX_check_private_key (context))
         || unusable (key, "the certificate's unencrypted key", error);
}

/* For what a TLS call gave that did not succeed: 0 if it is to be repeated, or -1 with `error`. */
static int
tls_outcome (MrWire *wire, int result, GError **error)
{
  int kind = SSL_get_error (wire->tls, result);
  long verdict = SSL_get_verify_result (wire->tls);

  wire->wants_to_write |= kind == SSL_ERROR_WANT_WRITE;
  if (kind == SSL_ERROR_WANT_READ || kind == SSL_ERROR_WANT_WRITE)
    return 0;
  if (verdict != X509_V_OK)
    g_set_error (error, MR_AMQP_ERROR, MR_AMQP_REFUSED, "the broker's certificate is not trusted: %s%s",
                 X509_verify_cert_error_string (verdict),
                 wire->settings->ca_file ? "" : ". A private authority is named with ca-file");
  else if (kind == SSL_ERROR_SSL)
    g_set_error (error, MR_AMQP_ERROR, wire->has_read ? MR_AMQP_LOST : MR_AMQP_REFUSED, "TLS failed: %s",
                 tls_reason ());
  else
    g_set_error (error, MR_AMQP_ERROR, MR_AMQP_LOST, "the broker closed the connection");
  return -1;
}

static gboolean
expect_host (SSL *tls, const char *host)
{
  SSL_set_hostflags (tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  if (g_hostname_is_ip_address (host))
    return X509_VERIFY_PARAM_set1_ip_asc (SSL_get0_param (tls), host);
  return SSL_set1_host (tls, host) && SSL_set_tlsext_host_name (tls, (char *) host);
}

static gboolean
prepare_tls (MrWire *wire, GError **error)
{
  ERR_clear_error ();

  g_autoptr (SSL_CTX) context = SSL_CTX_new (TLS_client_method ());
  if (context) {
    SSL_CTX_set_min_proto_version (context, TLS1_2_VERSION);
    SSL_CTX_set_verify (context, SSL_VERIFY_PEER, NULL);
    SSL_CTX_set_mode (context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
    /* AMQP has its own way to tell a whole message from a cut one. */
    SSL_CTX_set_options (context, SSL_OP_IGNORE_UNEXPECTED_EOF);
    if (!load_certificates (context, wire->settings, error))
      return FALSE;
    wire->tls = SSL_new (context);
  }
  return (wire->tls && expect_host (wire->tls, wire->settings->host))
         || mr_amqp_fail (error, MR_AMQP_REFUSED, "cannot set up TLS: %s", tls_reason ());
}

static gboolean
shake_hands (MrWire *wire, const MrCancel *cancel, GError **error)
{
  SSL_set_fd (wire->tls, wire->fd);
  for (gint64 end = mr_millis () + wire->settings->timeout; mr_millis () < end;) {
    ERR_clear_error ();

    int result = SSL_connect (wire->tls);
    if (result == 1)
      return TRUE;
    if (tls_outcome (wire, result, error) < 0 || !mr_wire_wait (wire, end - mr_millis (), cancel, error))
      return FALSE;
  }
  return mr_amqp_fail (error, MR_AMQP_LOST, "the broker does not answer in TLS");
}

MrWire *
mr_wire_open (const MrAmqpSettings *settings, const MrCancel *cancel, GError **error)
{
  MrWire *wire = g_memdup2 (&(MrWire){ .settings = settings, .fd = -1 }, sizeof *wire);

  if (settings->tls ? prepare_tls (wire, error) && connect_socket (wire, cancel, error)
                          && shake_hands (wire, cancel, error)
                    : connect_socket (wire, cancel, error))
    return wire;
  mr_wire_close (wire);
  return NULL;
}

void
mr_wire_close (MrWire *wire)
{
  SSL_free (wire->tls);
  if (wire->fd >= 0)
    close (wire->fd);
  g_free (wire);
}

static gssize
socket_outcome (gssize result, GError **error)
{
  if (result > 0)
    return result;
  if (result < 0 && (errno == EAGAIN || errno == EINTR))
    return 0;
  if (result == 0)
    g_set_error (error, MR_AMQP_ERROR, MR_AMQP_LOST, "the broker closed the connection");
  else
    g_set_error (error, MR_AMQP_ERROR, MR_AMQP_LOST, "the connection broke: %s", g_strerror (errno));
  return -1;
}

gssize
mr_wire_read (MrWire *wire, void *buffer, gsize size, GError **error)
{
  if (!wire->tls)
    return socket_outcome (recv (wire->fd, buffer, size, 0), error);
  ERR_clear_error ();

  int result = SSL_read (wire->tls, buffer, (int) MIN (size, G_MAXINT));
  wire->has_read |= result > 0;
  return result > 0 ? result : tls_outcome (wire, result, error);
}

gssize
mr_wire_write (MrWire *wire, const void *data, gsize size, GError **error)
{
  if (!wire->tls) {
    gssize written = socket_outcome (send (wire->fd, data, size, MSG_NOSIGNAL), error);

    wire->wants_to_write |= written == 0;
    return written;
  }
  ERR_clear_error ();

  int result = SSL_write (wire->tls, data, (int) MIN (size, G_MAXINT));
  return result > 0 ? result : tls_outcome (wire, result, error);
}

gboolean
mr_wire_wait (MrWire *wire, gint64 millis, const MrCancel *cancel, GError **error)
{
  short events = wire->wants_to_write ? POLLIN | POLLOUT : POLLIN;

  wire->wants_to_write = FALSE;
  return (wire->tls && SSL_pending (wire->tls) > 0)
         || wait_for (wire->settings, wire->fd, events, millis, cancel, error);
}
