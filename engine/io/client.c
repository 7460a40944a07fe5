#include "engine/io/client.h"

#include "engine/data/error.h"
#include "engine/io/authorities.h"
#include "engine/io/driver.h"
#include "engine/io/sys.h"

#include <unistd.h>

enum { LONGEST_REPLY = 200, FIRST_REFUSAL = 400 };

struct MrClient {
  const MrTransferDriver *driver;
  void *session;
  MrTransferOutcome outcome;
  char *ca_file;
  GString *authorities; /* of that file */

  /* Of the transfer under way. */
  MrTransferEnds ends;
  MrTransferHooks hooks;
  gboolean is_http, is_ssh, has_key;
  gint64 timeout;
  guint64 moved;
  gint64 silent_since, paused_at; /* monotonic */
  gboolean timed_out;
  GError *failure; /* of a hook */
};

const MrTransferDriver *
mr_transfer_driver (GError **error)
{
  static const MrDriverNeed need = { "curl", "HTTP, FTP or mail", "libcurl4-openssl-dev",
                                     sizeof (MrTransferDriver) };

  return mr_driver_load (&need, error);
}

MrClient *
mr_client_new (void)
{
  MrClient *client = g_new0 (MrClient, 1);

  client->outcome.head = g_string_new (NULL);
  return client;
}

static void
forget_authorities (MrClient *client)
{
  if (client->authorities)
    g_string_free (g_steal_pointer (&client->authorities), TRUE);
  g_clear_pointer (&client->ca_file, g_free);
}

void
mr_client_hang_up (MrClient *client)
{
  if (client->session)
    client->driver->close (g_steal_pointer (&client->session));
  forget_authorities (client);
}

void
mr_client_free (MrClient *client)
{
  mr_client_hang_up (client);
  g_string_free (client->outcome.head, TRUE);
  g_clear_error (&client->failure);
  g_free (client);
}

const MrTransferOutcome *
mr_client_outcome (const MrClient *client)
{
  return &client->outcome;
}

/* Hooks. The time that they take is not the server's. */

static gboolean
take (void *data, MrText bytes)
{
  MrClient *client = data;

  if (client->ends.take && !client->failure)
    client->ends.take (client->ends.data, bytes, &client->failure);
  client->silent_since = g_get_monotonic_time ();
  return !client->failure;
}

static gssize
give (void *data, char *buffer, gsize size)
{
  MrClient *client = data;
  gssize given =
      client->failure ? -1 : mr_payload_read (client->ends.payload, buffer, size, &client->failure);

  client->silent_since = g_get_monotonic_time ();
  return given;
}

static gboolean
rewind_payload (void *data)
{
  MrClient *client = data;

  return !client->failure
         && (!client->ends.payload || mr_payload_rewind (client->ends.payload, &client->failure));
}

static gboolean
goes_on (void *data, guint64 moved)
{
  MrClient *client = data;
  gint64 now = g_get_monotonic_time ();

  if (moved != client->moved)
    client->silent_since = now;
  client->moved = moved;
  if (client->failure || !mr_cancel_check (client->ends.cancel, &client->failure))
    return FALSE;
  client->timed_out = client->timeout && (now - client->silent_since) / 1000 > client->timeout;
  return !client->timed_out
         || mr_fail (&client->failure, MR_ERROR_IO, "the server was silent for %g s, which is the `timeout`",
                     (double) client->timeout / 1000);
}

/* Transfers */

static gboolean
prepare (MrClient *client, const MrRoute *route, GError **error)
{
  if (!client->driver && !(client->driver = mr_transfer_driver (error)))
    return FALSE;
  /* The library would only say that the log-in failed. */
  if (route->key && access (route->key, R_OK) != 0)
    return mr_sys_fail (error, route->key, "open");
  if (g_strcmp0 (route->ca_file, client->ca_file) != 0) {
    mr_client_hang_up (client);
    if (route->ca_file && !(client->authorities = mr_read_authorities (route->ca_file, error)))
      return FALSE;
    client->ca_file = g_strdup (route->ca_file);
  }
  return client->session || (client->session = client->driver->open (&client->outcome))
         || mr_fail (error, MR_ERROR_IO, "libcurl cannot start");
}

gboolean
mr_client_begin (MrClient *client, const MrTransfer *transfer, MrTransferEnds ends, GError **error)
{
  client->outcome.end = MR_TRANSFER_FAILED;
  if (!mr_cancel_check (ends.cancel, error) || !prepare (client, transfer->route, error)
      || (ends.payload && !mr_payload_rewind (ends.payload, error)))
    return FALSE;

  const GString *pem = client->authorities;
  client->ends = ends;
  client->hooks = (MrTransferHooks){ client,
                                     take,
                                     goes_on,
                                     ends.payload ? give : NULL,
                                     rewind_payload,
                                     ends.payload ? mr_payload_size (ends.payload) : -1,
                                     pem ? (MrText){ pem->str, pem->len } : (MrText){ 0 } };
  client->is_http = transfer->method != NULL;
  client->is_ssh = g_str_has_prefix (transfer->url, "sftp:");
  client->has_key = transfer->route->key || !transfer->password;
  client->timeout = transfer->route->timeout;
  client->silent_since = client->paused_at = g_get_monotonic_time ();
  client->timed_out = FALSE;
  client->driver->begin (client->session, transfer, &client->hooks);
  return TRUE;
}

gboolean
mr_has_controls (const char *text)
{
  while (*text == '\t' || (*text && !g_ascii_iscntrl (*text)))
    text++;
  return *text != '\0';
}

gboolean
mr_client_check_address (const MrAddress *address, GError **error)
{
  if (!address->host || !*address->host || strpbrk (address->host, "/\\?#@ \t")
      || mr_has_controls (address->host))
    return mr_fail (error, MR_ERROR_INVALID, "the URL has no valid host");
  return !((address->user && mr_has_controls (address->user))
           || (address->password && mr_has_controls (address->password)))
         || mr_fail (error, MR_ERROR_INVALID,
                     "the user or the password holds a line break or another control character");
}

char *
mr_show_reply (const char *reply)
{
  char *shown = g_utf8_make_valid (reply, (gssize) MIN (strcspn (reply, "\r\n"), LONGEST_REPLY));

  for (char *at = shown; *at; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  return g_strstrip (shown);
}

static gboolean
explain (const MrClient *client, GError **error)
{
  const MrTransferOutcome *outcome = &client->outcome;
  g_autofree char *reason = mr_show_reply (outcome->reason), *reply = mr_show_reply (outcome->head->str);

  if (*outcome->host_key)
    return mr_fail (
        error, MR_ERROR_IO,
        "the server's key is not among the known hosts, or has changed. If its owner confirms it, set "
        "host-key=\"SHA256:%s\"",
        outcome->host_key);
  if (outcome->end == MR_TRANSFER_UNTRUSTED && !client->is_ssh)
    return mr_fail (error, MR_ERROR_IO, "%s. If the server has an authority of its own, set ca-file", reason);
  if (!client->is_http && outcome->status >= FIRST_REFUSAL)
    return mr_fail (error, MR_ERROR_IO, "the server answered \"%s\"", reply);
  if (outcome->end == MR_TRANSFER_DENIED && client->is_ssh && client->has_key && outcome->lacks_rsa_sha2)
    return mr_fail (
        error, MR_ERROR_IO,
        "the log-in was refused. Check the user and the key. If that is an RSA key: this system's libssh2 "
        "signs with it by SHA-1, which OpenSSH 8.8 and later refuse. Use an Ed25519 or ECDSA key, or libssh2 "
        "1.11");
  if (outcome->end == MR_TRANSFER_DENIED)
    return mr_fail (error, MR_ERROR_IO, "the log-in was refused. Check the user, and the password or key");
  return mr_fail (error, MR_ERROR_IO, "%s", reason);
}

gboolean
mr_client_advance (MrClient *client, gboolean *ended, GError **error)
{
  client->silent_since += g_get_monotonic_time () - client->paused_at;
  *ended = client->driver->advance (client->session);
  client->paused_at = g_get_monotonic_time ();
  if (*ended && !client->failure)
    return client->outcome.end == MR_TRANSFER_DONE || explain (client, error);
  if (goes_on (client, client->moved))
    return TRUE;

  mr_client_hang_up (client);
  client->outcome.end = client->timed_out ? MR_TRANSFER_BROKEN : MR_TRANSFER_FAILED;
  g_propagate_error (error, g_steal_pointer (&client->failure));
  return FALSE;
}

gboolean
mr_client_run (MrClient *client, const MrTransfer *transfer, MrTransferEnds ends, GError **error)
{
  gboolean ended = FALSE, ok = mr_client_begin (client, transfer, ends, error);

  while (ok && !ended)
    ok = mr_client_advance (client, &ended, error);
  return ok;
}
