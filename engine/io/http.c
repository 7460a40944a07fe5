#include "engine/io/http.h"

#include "engine/data/error.h"
#include "engine/io/url.h"

enum { MOST_REDIRECTS = 10, FIRST_WAIT_MS = 500, MOST_DOUBLINGS = 20, MOST_SKIPPED = 16 << 20 };

/* What an answer leads to. */
typedef enum { UNDECIDED, LAST, REDIRECT, RETRY } Sequel;

struct MrHttp {
  MrClient *client;
  MrHttpRequest request;
  MrRoute route;
  char *url;          /* without a log-in */
  MrAddress *address; /* of that */
  MrAddress *first;   /* the caller's, with its log-in */
  GPtrArray *headers;
  guint n_redirects, n_retries;

  gboolean is_under_way;
  Sequel sequel;
  char *location;
  gint64 wait;
  guint64 skipped;
};

MrHttp *
mr_http_new (MrClient *client, const MrHttpRequest *request)
{
  MrHttp *http = g_new (MrHttp, 1);

  *http = (MrHttp){ client, *request, *request->transfer.route,
                    .headers = g_ptr_array_new_null_terminated (1, NULL, TRUE) };
  for (char *const *header = request->transfer.headers; header && *header; header++)
    g_ptr_array_add (http->headers, *header);
  return http;
}

void
mr_http_free (MrHttp *http)
{
  g_free (http->url);
  g_free (http->location);
  g_clear_pointer (&http->address, mr_address_free);
  g_clear_pointer (&http->first, mr_address_free);
  g_ptr_array_unref (http->headers);
  g_free (http);
}

/* URLs */

static char *
join (const MrAddress *address, const char *query)
{
  return g_uri_join (G_URI_FLAGS_ENCODED_PATH | G_URI_FLAGS_ENCODED_QUERY, address->scheme, NULL,
                     address->host, address->port ? address->port : -1, address->path, query, NULL);
}

static MrAddress *
parse (const char *url, GError **error)
{
  g_autofree char *tidy = mr_url_tidy (url);
  g_autoptr (MrAddress) address = mr_address_parse (tidy, error);

  return address && mr_client_check_address (address, error) ? g_steal_pointer (&address) : NULL;
}

char *
mr_http_show (const char *url)
{
  g_autoptr (MrAddress) address = parse (url, NULL);

  return address ? join (address, NULL) : g_strdup ("url");
}

/* The library gets the URL as it was understood here, so that the two cannot differ about its host. */
static void
turn_to (MrHttp *http, MrAddress *address)
{
  g_clear_pointer (&http->address, mr_address_free);
  g_free (http->url);
  http->address = address;
  http->url = join (address, address->query);
}

static int
port_of (const MrAddress *address)
{
  return address->port ? address->port : g_str_equal (address->scheme, "https") ? 443 : 80;
}

/* Answers */

char *
mr_http_header (const char *head, const char *name)
{
  GString *values = NULL;
  gsize size = strlen (name);

  for (const char *line = head; (line = strchr (line, '\n')) && *++line;)
    if (g_ascii_strncasecmp (line, name, size) == 0 && line[size] == ':') {
      const char *value = line + size + 1 + strspn (line + size + 1, " \t");

      values = values ? g_string_append (values, ", ") : g_string_new (NULL);
      g_string_append_len (values, value, (gssize) strcspn (value, "\n"));
    }
  return values ? g_string_free (values, FALSE) : NULL;
}

static gboolean
is_safe (const char *method)
{
  return g_str_equal (method, "GET") || g_str_equal (method, "HEAD") || g_str_equal (method, "OPTIONS");
}

/* Sets the wait, unless there is to be no further try. `asked` is the server's Retry-After, or NULL. */
static gboolean
plan_retry (MrHttp *http, const char *asked)
{
  const MrHttpRequest *request = &http->request;
  gint64 seconds = 0;

  if (!is_safe (request->transfer.method) || http->n_retries >= request->retries)
    return FALSE;
  if (asked && !asked[strspn (asked, "0123456789")])
    seconds = (gint64) MIN (g_ascii_strtoull (asked, NULL, 10), G_MAXINT);
  else if (asked)
    seconds = mr_transfer_driver (NULL)->parse_date (asked) - g_get_real_time () / G_USEC_PER_SEC;
  /* Jobs that failed together do not all come back together. */
  double wait = g_random_double_range (0.75, 1)
                * (double) ((gint64) FIRST_WAIT_MS << MIN (http->n_retries, MOST_DOUBLINGS));
  http->wait = MAX (seconds * 1000, MIN ((gint64) wait, request->longest_wait));
  return http->wait <= request->longest_wait;
}

static Sequel
decide (MrHttp *http)
{
  const MrTransferOutcome *outcome = mr_client_outcome (http->client);
  int status = outcome->status;

  if (status == 301 || status == 302 || status == 303 || status == 307 || status == 308) {
    g_free (http->location);
    http->location = mr_http_header (outcome->head->str, "Location");
    return http->location && http->request.redirects != MR_REDIRECTS_STOP ? REDIRECT : LAST;
  }
  if (status != 408 && status != 429 && status != 500 && (status < 502 || status > 504))
    return LAST;

  g_autofree char *asked = mr_http_header (outcome->head->str, "Retry-After");
  return plan_retry (http, asked) ? RETRY : LAST;
}

static gboolean
take (void *data, MrText bytes, GError **error)
{
  MrHttp *http = data;

  http->sequel = http->sequel ? http->sequel : decide (http);
  if (http->sequel == LAST)
    return http->request.ends.take (http->request.ends.data, bytes, error);
  return (http->skipped += bytes.size) <= MOST_SKIPPED
         || mr_fail (error, MR_ERROR_IO, "the bodies of redirects and errors are past the limit of 16 MiB");
}

/* Redirects */

static gboolean
starts (const char *header, const char *start)
{
  return g_ascii_strncasecmp (header, start, strlen (start)) == 0;
}

static void
drop_body (MrHttp *http)
{
  http->request.transfer.method = "GET";
  http->request.ends.payload = NULL;
  for (guint i = http->headers->len; i--;)
    if (starts (http->headers->pdata[i], "Content-"))
      g_ptr_array_remove_index (http->headers, i);
}

static void
drop_credentials (MrHttp *http)
{
  http->request.transfer.user = http->request.transfer.password = NULL;
  http->route.certificate = http->route.key = NULL;
  for (guint i = http->headers->len; i--;)
    if (!starts (http->headers->pdata[i], "Accept:") && !starts (http->headers->pdata[i], "User-Agent:"))
      g_ptr_array_remove_index (http->headers, i);
}

static gboolean
redirect (MrHttp *http, GError **error)
{
  int status = mr_client_outcome (http->client)->status;
  const char *method = http->request.transfer.method;
  g_autofree char *location = mr_url_tidy (http->location);
  g_autofree char *url =
      g_uri_resolve_relative (http->url, location, G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_ENCODED, NULL);
  g_autoptr (MrAddress) next = url && mr_is_web_url (url) ? parse (url, NULL) : NULL;

  if (!next)
    return mr_fail (error, MR_ERROR_IO, "the server redirects to what is no URL of HTTP or HTTPS");
  if (++http->n_redirects > MOST_REDIRECTS)
    return mr_fail (error, MR_ERROR_IO, "the server redirects more than %d times", MOST_REDIRECTS);
  if (status == 303 ? !g_str_equal (method, "HEAD") : status < 303 && g_str_equal (method, "POST"))
    drop_body (http);

  g_autofree char *shown = join (next, NULL);
  gboolean same_host = g_ascii_strcasecmp (next->host, http->address->host) == 0;
  gboolean same_scheme = g_str_equal (next->scheme, http->address->scheme);
  gboolean stays = same_host && same_scheme && port_of (next) == port_of (http->address);
  const char *objection =
      !same_scheme && g_str_equal (next->scheme, "http")                ? "it is not encrypted"
      : !same_host && http->request.redirects == MR_REDIRECTS_SAME_HOST ? "it is another host"
      : !stays && !is_safe (http->request.transfer.method)              ? "the request is not for that server"
                                                                        : NULL;
  if (objection)
    return mr_fail (error, MR_ERROR_IO, "the redirect to %s is not followed, as %s", shown, objection);
  if (!stays)
    drop_credentials (http);
  turn_to (http, g_steal_pointer (&next));
  return TRUE;
}

/* Tries */

static gboolean
aim (MrHttp *http, GError **error)
{
  MrTransfer *transfer = &http->request.transfer;

  if (!(http->first = parse (transfer->url, error)))
    return FALSE;
  transfer->user = transfer->user ? transfer->user : http->first->user;
  transfer->password = transfer->password ? transfer->password : http->first->password;
  turn_to (http, parse (transfer->url, NULL));
  return TRUE;
}

static gboolean
begin (MrHttp *http, GError **error)
{
  if (!http->url && !aim (http, error))
    return FALSE;

  MrTransfer transfer = http->request.transfer;
  transfer.url = http->url;
  transfer.route = &http->route;
  transfer.headers = (char **) http->headers->pdata;
  transfer.asks_only = g_str_equal (transfer.method, "HEAD");
  transfer.once = !is_safe (transfer.method);
  http->sequel = UNDECIDED;
  return http->is_under_way = mr_client_begin (
             http->client, &transfer,
             (MrTransferEnds){ http->request.ends.payload, take, http, http->request.ends.cancel }, error);
}

static gboolean
recovers (MrHttp *http)
{
  const MrHttpRequest *request = &http->request;

  return mr_client_outcome (http->client)->end == MR_TRANSFER_BROKEN && plan_retry (http, NULL)
         && (http->sequel != LAST || (request->restart && request->restart (request->ends.data)));
}

static gboolean
advance (MrHttp *http, gboolean *ended, GError **error)
{
  g_autoptr (GError) failure = NULL;
  gboolean answered = FALSE;

  if (!http->is_under_way && !begin (http, error))
    return FALSE;
  if (mr_client_advance (http->client, &answered, &failure) && !answered)
    return TRUE;
  http->is_under_way = FALSE;
  if (failure && !recovers (http)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }

  Sequel sequel = failure ? RETRY : http->sequel ? http->sequel : decide (http);
  *ended = sequel == LAST;
  http->n_retries += sequel == RETRY;
  return sequel == RETRY ? mr_cancel_sleep (http->request.ends.cancel, http->wait, error)
                         : *ended || redirect (http, error);
}

static gboolean
blame (const MrHttp *http, GError **error)
{
  g_autofree char *shown = mr_http_show (http->request.transfer.url);

  if (http->n_retries)
    g_prefix_error (error, "after %u tries: ", http->n_retries + 1);
  g_prefix_error (error, "%s: ", shown);
  return FALSE;
}

gboolean
mr_http_advance (MrHttp *http, gboolean *ended, GError **error)
{
  *ended = FALSE;
  return advance (http, ended, error) || blame (http, error);
}

char *
mr_http_status (const MrHttp *http)
{
  const char *head = mr_client_outcome (http->client)->head->str;

  return mr_show_reply (head + strcspn (head, " "));
}

gboolean
mr_http_refuse (const MrHttp *http, GError **error)
{
  g_autofree char *status = mr_http_status (http);

  mr_fail (error, MR_ERROR_IO, "the server answered %s", status);
  return blame (http, error);
}
