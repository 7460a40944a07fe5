/* HTTP, FTP, SFTP and SMTP by libcurl; see engine/io/transfer.h. */
#include "engine/io/driver.h"
#include "engine/io/transfer.h"

#include <curl/curl.h>
#include <sys/socket.h>

enum { MOMENT_MS = 100, BUFFER_SIZE = 512 << 10, LONGEST_HEAD = 256 << 10, MOST_LISTS = 4 };

typedef struct {
  CURLM *multi;
  CURL *easy;
  MrTransferOutcome *outcome;
  const MrTransferHooks *hooks; /* NULL between transfers */
  CURLcode refusal;             /* of the first option that the library does not take */
  gboolean is_http, once, awaits_answer, has_taken, has_failed;
  guint64 heard;
  int patience; /* milliseconds */
  struct curl_slist *lists[MOST_LISTS];
  guint n_lists;
} Session;

#define SET(option, value) note (session, curl_easy_setopt (session->easy, CURLOPT_##option, value))

static void
note (Session *session, CURLcode code)
{
  session->refusal = session->refusal ? session->refusal : code;
}

/* The library's calls */

static size_t
on_body (char *bytes, size_t one, size_t size, void *data)
{
  Session *session = data;

  session->has_taken = TRUE;
  return session->hooks && session->hooks->take (session->hooks->data, (MrText){ bytes, size })
             ? size
             : CURL_WRITEFUNC_ERROR;
}

static size_t
on_header (char *line, size_t one, size_t size, void *data)
{
  Session *session = data;
  GString *head = session->outcome->head;
  gboolean is_status = size > strlen ("HTTP/") && memcmp (line, "HTTP/", strlen ("HTTP/")) == 0;
  gsize length = size;

  /* The answer to a goodbye must not hide the refusal that led to it. */
  if (!session->hooks
      || (!session->is_http && size > strlen ("221") && memcmp (line, "221", strlen ("221")) == 0))
    return size;
  session->heard += size;
  session->awaits_answer = FALSE;
  while (length && g_ascii_isspace (line[length - 1]))
    length--;
  if (is_status || !session->is_http)
    g_string_truncate (head, 0);
  if (length)
    g_string_append_c (g_string_append_len (head, line, (gssize) length), '\n');
  if (is_status)
    session->outcome->status = (int) g_ascii_strtoll (head->str + strcspn (head->str, " "), NULL, 10);
  return head->len <= LONGEST_HEAD ? size : CURL_WRITEFUNC_ERROR;
}

static size_t
on_read (char *buffer, size_t one, size_t size, void *data)
{
  const MrTransferHooks *hooks = ((Session *) data)->hooks;
  gssize given = hooks && hooks->give ? hooks->give (hooks->data, buffer, size) : -1;

  return given < 0 ? CURL_READFUNC_ABORT : (size_t) given;
}

static int
on_seek (void *data, curl_off_t offset, int origin)
{
  const MrTransferHooks *hooks = ((Session *) data)->hooks;

  return hooks && offset == 0 && origin == SEEK_SET && hooks->rewind (hooks->data) ? CURL_SEEKFUNC_OK
                                                                                   : CURL_SEEKFUNC_FAIL;
}

/* Parts of FTP and SFTP block within the library, which only this can end. */
static int
on_progress (void *data, curl_off_t to_take, curl_off_t taken, curl_off_t to_give, curl_off_t given)
{
  const Session *session = data;

  return !session->hooks || !session->hooks->goes_on (session->hooks->data, session->heard + taken + given);
}

/* Where a kept connection closes without an answer, the library would send even a POST again. */
static int
on_request (void *data, char *host, char *own_host, int port, int own_port)
{
  Session *session = data;

  if (session->once && session->awaits_answer)
    return CURL_PREREQFUNC_ABORT;
  session->awaits_answer = TRUE;
  return CURL_PREREQFUNC_OK;
}

static int
on_host_key (CURL *easy, const struct curl_khkey *known, const struct curl_khkey *found,
             enum curl_khmatch match, void *data)
{
  MrTransferOutcome *outcome = ((Session *) data)->outcome;
  guint8 digest[32];
  gsize size = sizeof digest;

  if (match == CURLKHMATCH_OK)
    return CURLKHSTAT_FINE;

  g_autoptr (GChecksum) sum = g_checksum_new (G_CHECKSUM_SHA256);
  g_checksum_update (sum, (const guchar *) found->key, (gssize) found->len);
  g_checksum_get_digest (sum, digest, &size);

  g_autofree char *text = g_base64_encode (digest, size);
  g_strlcpy (outcome->host_key, text, strcspn (text, "=") + 1);
  return CURLKHSTAT_REJECT;
}

/* Options */

static struct curl_slist *
list_of (Session *session, char *const *texts)
{
  struct curl_slist **list = &session->lists[session->n_lists++];

  for (; texts && *texts; texts++)
    *list = curl_slist_append (*list, *texts);
  return *list;
}

static void
set_calls (Session *session)
{
  SET (WRITEFUNCTION, on_body);
  SET (WRITEDATA, session);
  SET (HEADERFUNCTION, on_header);
  SET (HEADERDATA, session);
  SET (READFUNCTION, on_read);
  SET (READDATA, session);
  SET (SEEKFUNCTION, on_seek);
  SET (SEEKDATA, session);
  SET (XFERINFOFUNCTION, on_progress);
  SET (XFERINFODATA, session);
  SET (PREREQFUNCTION, on_request);
  SET (PREREQDATA, session);
  SET (NOPROGRESS, 0L);
  SET (ERRORBUFFER, session->outcome->reason);
  SET (NOSIGNAL, 1L);
  SET (QUICK_EXIT, 1L); /* a stop does not wait for the resolver */
  SET (BUFFERSIZE, (long) BUFFER_SIZE);
  SET (UPLOAD_BUFFERSIZE, (long) BUFFER_SIZE);
}

static void
set_route (Session *session, const MrRoute *route)
{
  SET (PROTOCOLS_STR, "http,https,ftp,ftps,sftp,smtp,smtps");
  SET (TCP_KEEPALIVE, 1L);
  SET (CONNECTTIMEOUT_MS,
       (long) (route->connect_timeout ? MIN (route->connect_timeout, G_MAXINT) : G_MAXINT));
  SET (TIMEOUT_MS, (long) MIN (route->time_limit, G_MAXINT));
  SET (PROXY, route->proxy);
  SET (PROXYUSERNAME, route->proxy_user);
  SET (PROXYPASSWORD, route->proxy_password);
  SET (NOPROXY, route->no_proxy);
  SET (HTTPPROXYTUNNEL, (long) !session->is_http);
  SET (SUPPRESS_CONNECT_HEADERS, 1L);
}

static void
set_tls (Session *session, const MrRoute *route, MrStartTls start)
{
  static const long levels[] = { CURLUSESSL_NONE, CURLUSESSL_TRY, CURLUSESSL_ALL };
  MrText authorities = session->hooks->authorities;
  const char *ending = route->certificate ? strrchr (route->certificate, '.') : NULL;
  const char *bundle = g_getenv ("SSL_CERT_FILE");

  SET (USE_SSL, levels[start]);
  SET (SSL_VERIFYPEER, (long) (route->verify != MR_VERIFY_NOTHING));
  SET (SSL_VERIFYHOST, route->verify == MR_VERIFY_ALL ? 2L : 0L);
  if (authorities.data) {
    SET (CAINFO_BLOB, (&(struct curl_blob){ (void *) authorities.data, authorities.size, CURL_BLOB_NOCOPY }));
    SET (CAINFO, NULL);
    SET (CAPATH, NULL);
  } else if (bundle && *bundle) {
    SET (CAINFO, bundle);
  }
  SET (SSLCERT, route->certificate);
  SET (SSLKEY, route->key);
  /* Without one, OpenSSL would ask at the terminal. */
  SET (KEYPASSWD, route->key_password ? route->key_password : "");
  if (ending && (g_ascii_strcasecmp (ending, ".p12") == 0 || g_ascii_strcasecmp (ending, ".pfx") == 0))
    SET (SSLCERTTYPE, "P12");
}

static void
set_ssh (Session *session, const MrTransfer *transfer)
{
  const MrRoute *route = transfer->route;
  long by_password = transfer->password ? CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD : 0;

  /* With no limit, the library polls without a pause while it waits for the server to close or rename. */
  if (!route->time_limit)
    SET (TIMEOUT_MS, (long) G_MAXINT);
  SET (SSH_PRIVATE_KEYFILE, route->key);
  SET (SSH_AUTH_TYPES, route->key    ? CURLSSH_AUTH_PUBLICKEY | by_password
                       : by_password ? by_password
                                     : (long) CURLSSH_AUTH_AGENT);
  if (route->host_key) {
    SET (SSH_HOST_PUBLIC_KEY_SHA256, strchr (route->host_key, ':') + 1);
  } else if (route->verify != MR_VERIFY_NOTHING) {
    SET (SSH_KNOWNHOSTS, route->known_hosts ? route->known_hosts : ""); /* with NULL, any key would do */
    SET (SSH_KEYFUNCTION, on_host_key);
    SET (SSH_KEYDATA, session);
  }
}

static void
set_http (Session *session, const MrTransfer *transfer)
{
  static const unsigned long schemes[] = { CURLAUTH_BASIC, CURLAUTH_DIGEST, CURLAUTH_NTLM };

  SET (HTTPAUTH, schemes[transfer->auth]);
  SET (HTTPHEADER, list_of (session, transfer->headers));
  SET (USERAGENT, "Millrace");
  SET (ACCEPT_ENCODING, transfer->unpacks ? "" : NULL);
  if (session->hooks->give) {
    SET (POST, 1L);
    SET (POSTFIELDSIZE_LARGE, (curl_off_t) session->hooks->size);
  }
  SET (CUSTOMREQUEST, transfer->method);
}

static void
set_files_and_mail (Session *session, const MrTransfer *transfer)
{
  SET (UPLOAD, (long) (session->hooks->give != NULL));
  SET (INFILESIZE_LARGE, (curl_off_t) session->hooks->size);
  SET (SERVER_RESPONSE_TIMEOUT, (long) (G_MAXINT / 1000)); /* the hooks keep the time */
  SET (PATH_AS_IS, 1L);
  SET (FILETIME, (long) transfer->asks_only);
  SET (FTP_FILEMETHOD, (long) CURLFTPMETHOD_SINGLECWD);
  SET (FTPPORT, transfer->is_active ? "-" : NULL);
  SET (CUSTOMREQUEST, transfer->listing);
  SET (DIRLISTONLY, (long) transfer->names_only);
  SET (TRANSFERTEXT, (long) transfer->as_text);
  SET (CRLF, (long) (transfer->as_text && session->hooks->give));
  SET (IGNORE_CONTENT_LENGTH, (long) transfer->skips_size);
  SET (APPEND, (long) transfer->appends);
  SET (QUOTE, list_of (session, transfer->before));
  SET (POSTQUOTE, list_of (session, transfer->after));
  SET (MAIL_FROM, transfer->sender);
  SET (MAIL_RCPT, list_of (session, transfer->recipients));
}

/* The table */

static void *
session_open (MrTransferOutcome *outcome)
{
  Session session = { .easy = curl_easy_init (), .multi = curl_multi_init (), .outcome = outcome };

  if (session.easy && session.multi)
    return g_memdup2 (&session, sizeof session);
  curl_easy_cleanup (session.easy);
  curl_multi_cleanup (session.multi);
  return NULL;
}

static void
forget_transfer (Session *session)
{
  session->hooks = NULL;
  curl_multi_remove_handle (session->multi, session->easy);
  curl_easy_reset (session->easy);
  while (session->n_lists)
    g_clear_pointer (&session->lists[--session->n_lists], curl_slist_free_all);
}

static void
session_close (void *data)
{
  Session *session = data;
  curl_socket_t socket = CURL_SOCKET_BAD;

  /* The library says goodbye, and would wait for the answer beyond the reach of any signal. */
  if (curl_easy_getinfo (session->easy, CURLINFO_ACTIVESOCKET, &socket) == CURLE_OK
      && socket != CURL_SOCKET_BAD)
    shutdown (socket, SHUT_RD);
  forget_transfer (session);
  curl_easy_cleanup (session->easy);
  curl_multi_cleanup (session->multi);
  g_free (session);
}

static void
session_begin (void *data, const MrTransfer *transfer, const MrTransferHooks *hooks)
{
  Session *session = data;
  MrTransferOutcome *outcome = session->outcome;

  forget_transfer (session);
  /* After some failures a reset handle keeps its buffer, and refuses options. The connections are not its
   * own. */
  if (session->has_failed) {
    curl_easy_cleanup (session->easy);
    session->easy = curl_easy_init ();
  }
  *session =
      (Session){ session->multi,        session->easy, outcome, hooks, .is_http = transfer->method != NULL,
                 .once = transfer->once };
  *outcome = (MrTransferOutcome){ .head = g_string_truncate (outcome->head, 0), .size = -1, .modified = -1 };
  SET (URL, transfer->url);
  SET (USERNAME, transfer->user);
  SET (PASSWORD, transfer->password);
  set_calls (session);
  set_route (session, transfer->route);
  set_tls (session, transfer->route, transfer->start_tls);
  if (g_str_has_prefix (transfer->url, "sftp:"))
    set_ssh (session, transfer);
  (session->is_http ? set_http : set_files_and_mail) (session, transfer);
  if (transfer->asks_only)
    SET (NOBODY, 1L);
  if (!session->refusal && curl_multi_add_handle (session->multi, session->easy) != CURLM_OK)
    session->refusal = CURLE_FAILED_INIT;
}

static MrTransferEnd
classify (CURLcode code)
{
  switch (code) {
  case CURLE_OK:
    return MR_TRANSFER_DONE;
  case CURLE_COULDNT_RESOLVE_HOST:
  case CURLE_COULDNT_CONNECT:
  case CURLE_OPERATION_TIMEDOUT:
  case CURLE_SEND_ERROR:
  case CURLE_RECV_ERROR:
  case CURLE_GOT_NOTHING:
  case CURLE_PARTIAL_FILE:
  case CURLE_HTTP2:
  case CURLE_HTTP2_STREAM:
    return MR_TRANSFER_BROKEN;
  case CURLE_REMOTE_FILE_NOT_FOUND:
    return MR_TRANSFER_MISSING;
  case CURLE_QUOTE_ERROR:
  case CURLE_REMOTE_ACCESS_DENIED:
  case CURLE_FTP_COULDNT_RETR_FILE:
  case CURLE_FTP_COULDNT_USE_REST:
  case CURLE_UPLOAD_FAILED:
    return MR_TRANSFER_REFUSED;
  case CURLE_PEER_FAILED_VERIFICATION:
    return MR_TRANSFER_UNTRUSTED;
  case CURLE_LOGIN_DENIED:
    return MR_TRANSFER_DENIED;
  default:
    return MR_TRANSFER_FAILED;
  }
}

static gboolean
lacks_rsa_sha2 (void)
{
  const char *library = curl_version_info (CURLVERSION_NOW)->libssh_version;

  return library && g_str_has_prefix (library, "libssh2/") && strverscmp (library, "libssh2/1.11") < 0;
}

static gboolean
conclude (Session *session, CURLcode code)
{
  MrTransferOutcome *outcome = session->outcome;
  curl_off_t size = -1, modified = -1;

  curl_easy_getinfo (session->easy, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &size);
  curl_easy_getinfo (session->easy, CURLINFO_FILETIME_T, &modified);
  session->has_failed = code != CURLE_OK;
  outcome->end = classify (code);
  outcome->lacks_rsa_sha2 = code == CURLE_LOGIN_DENIED && lacks_rsa_sha2 ();
  outcome->size = size;
  outcome->modified = modified;
  if (!session->is_http)
    outcome->status = (int) g_ascii_strtoll (outcome->head->str, NULL, 10);
  if (code == CURLE_ABORTED_BY_CALLBACK)
    g_strlcpy (outcome->reason, "the connection closed without an answer", sizeof outcome->reason);
  else if (outcome->head->len > LONGEST_HEAD)
    g_strlcpy (outcome->reason, "the headers are past the limit of 256 KiB", sizeof outcome->reason);
  else if (g_str_has_prefix (outcome->reason,
                             "Unsupported proxy")) /* the rest quotes it, with any password */
    g_strlcpy (outcome->reason, "the proxy is not of the form SCHEME://HOST:PORT", sizeof outcome->reason);
  else if (code && !*outcome->reason)
    g_strlcpy (outcome->reason, curl_easy_strerror (code), sizeof outcome->reason);
  session->hooks = NULL;
  return TRUE;
}

static gboolean
session_advance (void *data)
{
  Session *session = data;
  int count;

  session->has_taken = FALSE;
  if (session->refusal)
    return conclude (session, session->refusal);
  if (curl_multi_perform (session->multi, &count) != CURLM_OK)
    return conclude (session, CURLE_FAILED_INIT);

  const CURLMsg *message = curl_multi_info_read (session->multi, &count);
  if (message)
    return conclude (session, message->data.result);
  /* In FTP the library often has a next step to take that no socket announces, so waits start short. */
  if (!session->has_taken && curl_multi_poll (session->multi, NULL, 0, session->patience, &count) == CURLM_OK)
    session->patience = count ? 0 : CLAMP (2 * session->patience, 1, MOMENT_MS);
  return FALSE;
}

static gint64
parse_date (const char *text)
{
  return curl_getdate (text, NULL);
}

static const MrTransferDriver driver = { session_open, session_close, session_begin, session_advance,
                                         parse_date };

MR_DRIVER (driver);
