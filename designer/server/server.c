#include "designer/server/server.h"

#include "designer/answers/question.h"
#include "designer/server/asking.h"
#include "designer/server/page.h"
#include "engine/io/driver.h"
#include "formats/json/writer.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>
#include <uv.h>

enum { SECRET_BYTES = 24, LARGEST_BODY = 128 << 20 };

#define API "/api/"

struct MrDesigner {
  const MrWebServerDriver *driver;
  void *server;
  MrWebHandler handler;
  MrAskings *askings;
  guint16 port;
  char *token, *nonce, *page_folder;
  GStrv headers;
};

static char *
make_secret (void)
{
  guint8 bytes[SECRET_BYTES];

  if (uv_random (NULL, NULL, bytes, sizeof bytes, 0, NULL) != 0)
    g_error ("the system gives no random numbers");
  return g_compute_checksum_for_data (G_CHECKSUM_SHA256, bytes, sizeof bytes);
}

static MrWebReply
reply_with (const MrDesigner *self, guint status, const char *type, GBytes *body)
{
  return (MrWebReply){ status, type, (const char *const *) self->headers, .body = body };
}

static MrWebReply
refuse (const MrDesigner *self, guint status, const char *message)
{
  GString *json = g_string_new ("{\"error\":");

  mr_json_append_string (json, message);
  return reply_with (self, status, "application/json",
                     g_string_free_to_bytes (g_string_append (json, "}\n")));
}

/* Another name that leads here is one that a foreign page has pointed at this machine. A tunnel may have
 * another port. */
static gboolean
is_own_host (const char *host)
{
  return host
         && g_regex_match_simple ("^(127\\.0\\.0\\.1|localhost|\\[::1\\])(:[0-9]{1,5})?$", host,
                                  G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* Its time says nothing of where they differ. */
static gboolean
has_token (const MrDesigner *self, const char *authorization)
{
  const char *given =
      authorization && g_str_has_prefix (authorization, "Bearer ") ? authorization + strlen ("Bearer ") : "";
  guint differs = 0;

  if (strlen (given) != strlen (self->token))
    return FALSE;
  for (gsize i = 0; given[i]; i++)
    differs |= given[i] ^ self->token[i];
  return !differs;
}

static MrWebReply
admit (void *data, const MrWebRequest *request)
{
  const MrDesigner *self = data;
  const char *host = request->header (request, "Host"), *origin = request->header (request, "Origin");
  const char *length = request->header (request, "Content-Length");
  gboolean is_question = g_str_has_prefix (request->path, API);

  if (!is_own_host (host))
    return refuse (self, 403, "the designer answers only under the names 127.0.0.1 and localhost");
  if (origin && !(g_str_has_prefix (origin, "http://") && strcmp (origin + strlen ("http://"), host) == 0))
    return refuse (self, 403, "the designer answers only its own page");
  if (is_question && !has_token (self, request->header (request, "Authorization")))
    return refuse (self, 401,
                   "this page lacks the token. Open the address that `millrace design` has printed");
  if (strcmp (request->method, is_question ? "POST" : "GET") != 0)
    return refuse (self, 405, "that method is not allowed here");
  if ((length && g_ascii_strtoull (length, NULL, 10) > (is_question ? LARGEST_BODY : 0))
      || (!is_question && request->header (request, "Transfer-Encoding")))
    return refuse (self, 413, "the request is too large");
  return (MrWebReply){ 0 };
}

static MrWebReply
serve_page (const MrDesigner *self, const char *path)
{
  const char *type;
  g_autoptr (GBytes) file = mr_page_file (path, self->page_folder, &type);

  if (!file)
    return refuse (self, 404, "there is no such page");
  if (strcmp (path, "/") != 0)
    return reply_with (self, 200, type, g_steal_pointer (&file));

  GString *html = g_string_new_len (g_bytes_get_data (file, NULL), (gssize) g_bytes_get_size (file));
  g_string_replace (html, "@NONCE@", self->nonce, 0);
  return reply_with (self, 200, type, g_string_free_to_bytes (html));
}

static MrWebReply
stop_asking (const MrDesigner *self, const MrWebRequest *request)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrQuestion) question = mr_question_parse (request->body, &error);
  const char *ticket = question ? mr_question_need (question, "ticket", &error) : NULL;

  if (!ticket)
    return refuse (self, 400, error->message);
  mr_askings_stop (self->askings, ticket);
  return reply_with (self, 200, "application/json", g_bytes_new_static ("{}\n", strlen ("{}\n")));
}

static MrWebReply
reply (void *data, const MrWebRequest *request)
{
  const MrDesigner *self = data;
  g_autoptr (GError) error = NULL;
  MrWebReply answer;

  if (!g_str_has_prefix (request->path, API))
    return serve_page (self, request->path);
  if (strcmp (request->path, API "stop") == 0)
    return stop_asking (self, request);
  if (!mr_askings_ask (self->askings, request->path + strlen (API), request, &answer, &error))
    return refuse (self, answer.status, error->message);
  answer.type = "application/json";
  answer.headers = (const char *const *) self->headers;
  return answer;
}

static GStrv
make_headers (const char *nonce)
{
  g_autofree char *policy = g_strdup_printf (
      "default-src 'none'; script-src 'self'; style-src 'self' 'nonce-%s'; img-src 'self' data:; "
      "font-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
      nonce);

  return g_strdupv ((char *[]){ "Content-Security-Policy", policy, "X-Content-Type-Options", "nosniff",
                                "Referrer-Policy", "no-referrer", "Cross-Origin-Resource-Policy",
                                "same-origin", "Cross-Origin-Opener-Policy", "same-origin", "Cache-Control",
                                "no-store", NULL });
}

/* Gives the socket, or -1. */
static int
listen_on (guint16 *port, GError **error)
{
  struct sockaddr_in address = { .sin_family = AF_INET,
                                 .sin_port = htons (*port),
                                 .sin_addr.s_addr = htonl (INADDR_LOOPBACK) };
  socklen_t size = sizeof address;
  int fd = socket (AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

  if (fd >= 0 && setsockopt (fd, SOL_SOCKET, SO_REUSEADDR, &(int){ TRUE }, sizeof (int)) == 0
      && bind (fd, (struct sockaddr *) &address, size) == 0 && listen (fd, SOMAXCONN) == 0
      && getsockname (fd, (struct sockaddr *) &address, &size) == 0) {
    *port = ntohs (address.sin_port);
    return fd;
  }
  mr_fail (error, MR_ERROR_IO, "cannot listen on port %u: %s", *port, g_strerror (errno));
  if (fd >= 0)
    close (fd);
  return -1;
}

static gboolean
check_page (const char *folder, GError **error)
{
  const char *type;
  g_autoptr (GBytes) page = mr_page_file ("/", folder, &type);

  if (!page && folder)
    return mr_fail (error, MR_ERROR_INVALID, "%s: has no index.html", folder);
  return page
         || mr_fail (error, MR_ERROR_INVALID,
                     "this program was built without the designer's page. Install Node.js and npm, run `make "
                     "designer-deps`, and build it again");
}

MrDesigner *
mr_designer_start (const char *folder, guint16 port, const char *page_folder, GError **error)
{
  static const MrDriverNeed need = { "web-server", "the designer", "libmicrohttpd-dev",
                                     sizeof (MrWebServerDriver) };
  const MrWebServerDriver *driver = check_page (page_folder, error) ? mr_driver_load (&need, error) : NULL;
  int fd = driver ? listen_on (&port, error) : -1;

  if (fd < 0)
    return NULL;

  MrDesigner *self = g_new (MrDesigner, 1);
  *self = (MrDesigner){ .driver = driver,
                        .handler = { LARGEST_BODY, admit, reply, self },
                        .askings = mr_askings_new (folder),
                        .port = port,
                        .token = make_secret (),
                        .nonce = make_secret (),
                        .page_folder = g_strdup (page_folder) };
  self->headers = make_headers (self->nonce);
  if ((self->server = driver->start (fd, &self->handler)))
    return self;
  mr_fail (error, MR_ERROR_IO, "the designer's server cannot start");
  mr_designer_stop (self);
  return NULL;
}

void
mr_designer_stop (MrDesigner *self)
{
  g_clear_pointer (&self->server, self->driver->stop);
  mr_askings_free (self->askings);
  g_strfreev (self->headers);
  g_free (self->token);
  g_free (self->nonce);
  g_free (self->page_folder);
  g_free (self);
}

char *
mr_designer_url (const MrDesigner *self, const char *job)
{
  g_autofree char *path = job ? g_uri_escape_string (job, "/", FALSE) : NULL;

  return g_strdup_printf ("http://127.0.0.1:%u/#token=%s%s%s", self->port, self->token, path ? "&path=" : "",
                          path ? path : "");
}
