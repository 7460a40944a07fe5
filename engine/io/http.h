/* A request of HTTP, with its redirects and its further tries.
 *
 * Only GET, HEAD and OPTIONS are tried again. A redirect never leaves HTTP, nor HTTPS for HTTP. Once it leads
 * to another scheme, host or port, no log-in, certificate, body or header of the caller's goes along, but
 * for Accept and User-Agent. */
#pragma once

#include "engine/io/client.h"

#define MR_USUAL_RETRIES 2
#define MR_USUAL_RETRY_SECONDS 30

typedef enum { MR_REDIRECTS_FOLLOW, MR_REDIRECTS_SAME_HOST, MR_REDIRECTS_STOP } MrRedirects;

typedef struct {
  MrTransfer transfer; /* `method` is set, and `url` has passed mr_is_web_url() */
  MrTransferEnds ends; /* `take` gets only the body of the last answer */
  /* Forgets what was taken, for another try. If it is NULL or gives FALSE, a body that breaks off is an
   * error. */
  gboolean (*restart) (void *data);
  MrRedirects redirects;
  gint64 retries, longest_wait;
} MrHttpRequest;

typedef struct MrHttp MrHttp;

/* What the request points at outlives the result. Any status is an answer, and no error. It is in the
 * client's outcome from the first byte that is taken. Errors start with the URL, as messages may show it. */
MrHttp *mr_http_new (MrClient *client, const MrHttpRequest *request);
gboolean mr_http_advance (MrHttp *http, gboolean *ended, GError **error);
void mr_http_free (MrHttp *http);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrHttp, mr_http_free)

/* For g_free(): the answer's status with its words, such as `404 Not Found`. */
char *mr_http_status (const MrHttp *http);

/* Sets an error that gives the answer's status. */
gboolean mr_http_refuse (const MrHttp *http, GError **error);

/* For g_free(): a header's values in a head, joined by commas; or NULL. */
char *mr_http_header (const char *head, const char *name);

static inline gboolean
mr_http_is_success (int status)
{
  return status / 100 == 2;
}

/* For g_free(): without its user, password and query. */
char *mr_http_show (const char *url);
