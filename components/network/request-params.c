#include "components/network/request-params.h"

#include "engine/io/unique.h"
#include "engine/io/url.h"

typedef struct {
  const MrNode *node;
  char *name, *value, *file, *type;
} Field;

static const MrParam field_params[] = {
  { .name = "name", MR_TEXT (Field, name), .required = TRUE, .doc = "The name." },
  { .name = "value", MR_TEXT (Field, value), .main = TRUE, .doc = "The value." },
  { .name = "file",
    MR_PATH (Field, file),
    .doc = "In its place: a file to upload, which makes the form multipart." },
  { .name = "type",
    MR_TEXT (Field, type),
    .fallback = "application/octet-stream",
    .doc = "The media type of that file." },
  { .name = NULL },
};

const MrParam mr_request_params[] = {
  { .name = "url",
    MR_URL (MrRequestParams, url, NULL),
    .required = TRUE,
    .doc = "Starts with http:// or https://. A row's value in it is encoded, unless it is the URL's start." },
  { .name = "path",
    MR_TEXT (MrRequestParams, path),
    .doc = "Segments to add to the URL's path. Only slashes and %XX keep their meaning." },
  { .name = "method",
    MR_TEXT (MrRequestParams, method),
    .main = TRUE,
    .doc = "By default GET, or POST if there is a body." },
  { .name = "query",
    MR_ELEMENTS (MrRequestParams, queries, MrNamedText, mr_named_text_params),
    .main = TRUE,
    .doc = "A parameter to add to the URL." },
  { .name = "header",
    MR_ELEMENTS (MrRequestParams, headers, MrNamedText, mr_named_text_params),
    .main = TRUE,
    .doc = "A header to send." },
  { .name = "body",
    MR_TEXT (MrRequestParams, body),
    .holds = MR_HOLDS_LINES,
    .doc = "Text to send as it is, in UTF-8." },
  { .name = "json",
    MR_TEXT (MrRequestParams, json),
    .insert = mr_insert_in_json,
    .main = TRUE,
    .holds = MR_HOLDS_LINES,
    .doc = "Or JSON. A row's value is escaped within quotes, and must be one JSON value outside them." },
  { .name = "xml",
    MR_TEXT (MrRequestParams, xml),
    .insert = mr_insert_in_markup,
    .holds = MR_HOLDS_LINES,
    .doc = "Or XML, in which a row's value is escaped." },
  { .name = "body-file", MR_PATH (MrRequestParams, body_file), .doc = "Or a file, of any size." },
  { .name = "field",
    MR_ELEMENTS (MrRequestParams, fields, Field, field_params),
    .doc = "Or the fields of a form." },
  { .name = "form",
    MR_CHOICE (MrRequestParams, is_multipart, MR_CHOICES ("urlencoded", "multipart")),
    .fallback = "urlencoded",
    .doc = "How fields are sent, if none is a file." },
  { .name = "content-type",
    MR_TEXT (MrRequestParams, content_type),
    .doc = "The body's media type, if not the usual one for its kind." },
  { MR_INCLUDE (MrRequestParams, login, mr_login_params) },
  { .name = "auth",
    MR_CHOICE (MrRequestParams, auth, MR_CHOICES ("basic", "digest", "ntlm")),
    .fallback = "basic",
    .doc = "How that user logs in." },
  { .name = "token",
    MR_TEXT (MrRequestParams, token),
    .holds = MR_HOLDS_SECRET,
    .doc = "A bearer token, in place of a user." },
  { .name = NULL },
};

static gboolean
check_address (const MrAddress *address, GError **error)
{
  return g_str_equal (address->scheme, "http") || g_str_equal (address->scheme, "https")
         || mr_fail (error, MR_ERROR_INVALID, "url: this must start with http:// or https://");
}

gboolean
mr_request_bind (MrStep *step, const MrRequestParams *params, GError **error)
{
  static const char *const bodies[] = { "body", "json", "xml", "body-file" };
  g_autofree char *url = params->url ? mr_url_tidy (params->url) : NULL;
  guint count = params->fields->len > 0;

  for (gsize i = 0; i < G_N_ELEMENTS (bodies); i++)
    count += mr_step_written (step, bodies[i]) != NULL;
  if (count > 1)
    return mr_fail (error, MR_ERROR_INVALID,
                    "a request has one body: body, json, xml, body-file or <field>s");
  for (guint i = 0; i < params->fields->len; i++) {
    const MrNode *node = ((const Field *) params->fields->pdata[i])->node;

    if (!mr_node_get (node, "value") == !mr_node_get (node, "file"))
      return mr_fail (error, MR_ERROR_INVALID, "<field> needs either \"value\" or \"file\"")
             || mr_step_blame (step, node);
  }
  for (guint i = 0; i < params->headers->len; i++) {
    const MrNode *node = ((const MrNamedText *) params->headers->pdata[i])->node;
    const char *name = mr_node_get (node, "name");

    if (!strstr (name, "${") && !mr_check_header_name (name, error))
      return mr_step_blame (step, node);
  }
  return mr_route_bind (step, url, check_address, error);
}

static gboolean
make_url (MrRequest *request, const MrRequestParams *params, GError **error)
{
  g_autoptr (GString) url = g_string_new (params->url + strspn (params->url, " "));

  if (params->path && !mr_url_add_path (url, params->path, error))
    return FALSE;
  for (guint i = 0; i < params->queries->len; i++) {
    const MrNamedText *query = params->queries->pdata[i];

    mr_url_add_query (url, query->name, query->value);
  }
  request->url = mr_url_tidy (url->str);
  request->address = mr_login_address (&params->login, request->url, error);
  return request->address && check_address (request->address, error)
         && mr_client_check_address (request->address, error);
}

/* Headers */

static gboolean
has_header (const MrRequest *request, const char *name)
{
  for (guint i = 0; i < request->headers->len; i++) {
    const char *header = request->headers->pdata[i];

    if (g_ascii_strncasecmp (header, name, strlen (name)) == 0 && strchr (":;", header[strlen (name)]))
      return TRUE;
  }
  return FALSE;
}

/* The value is never shown, as it may be a secret. How a body is framed is the library's business. */
static gboolean
add_header (MrRequest *request, const char *name, const char *value, GError **error)
{
  if (!mr_check_header_name (name, error))
    return FALSE;
  if (mr_has_controls (value))
    return mr_fail (error, MR_ERROR_DATA, "the header %s holds a line break or another control character",
                    name);
  if (g_ascii_strcasecmp (name, "Content-Length") != 0 && g_ascii_strcasecmp (name, "Transfer-Encoding") != 0)
    g_ptr_array_add (request->headers, value[strspn (value, " \t")] ? g_strconcat (name, ": ", value, NULL)
                                                                    : g_strconcat (name, ";", NULL));
  return TRUE;
}

static gboolean
add_headers (MrRequest *request, const MrRequestParams *params, GError **error)
{
  g_autofree char *bearer = params->token ? g_strconcat ("Bearer ", params->token, NULL) : NULL;

  for (guint i = 0; i < params->headers->len; i++) {
    const MrNamedText *header = params->headers->pdata[i];

    if (!add_header (request, header->name, header->value, error))
      return FALSE;
  }
  return !bearer || add_header (request, "Authorization", bearer, error);
}

/* Bodies. Each gives its usual media type, for g_free(), or NULL after an error. */

/* As browsers do. */
static void
append_quoted (GString *text, const char *key, const char *name)
{
  g_string_append_printf (text, "; %s=\"", key);
  for (; *name; name++)
    g_string_append_printf (text, strchr ("\"\r\n\\", *name) ? "%%%02X" : "%c", *name);
  g_string_append_c (text, '"');
}

static char *
add_multipart (MrPayload *payload, const GPtrArray *fields, GError **error)
{
  g_autofree char *boundary = mr_unique_uuid ();

  for (guint i = 0; i < fields->len; i++) {
    const Field *field = fields->pdata[i];
    GString *text = mr_payload_text (payload);
    g_autofree char *name = field->file ? g_path_get_basename (field->file) : NULL;

    if (mr_has_controls (field->type))
      return mr_fail (error, MR_ERROR_DATA, "type: this holds a line break or another control character"),
             NULL;
    g_string_append_printf (text, "--%s\r\nContent-Disposition: form-data", boundary);
    append_quoted (text, "name", field->name);
    if (name) {
      append_quoted (text, "filename", name);
      g_string_append_printf (text, "\r\nContent-Type: %s", field->type);
    }
    g_string_append_printf (text, "\r\n\r\n%s", name ? "" : field->value);
    if (name && !mr_payload_add_file (payload, field->file, MR_SEND_AS_IS, error))
      return NULL;
    g_string_append (mr_payload_text (payload), "\r\n");
  }
  g_string_append_printf (mr_payload_text (payload), "--%s--\r\n", boundary);
  return g_strconcat ("multipart/form-data; boundary=", boundary, NULL);
}

static char *
add_form (MrPayload *payload, const MrRequestParams *params, GError **error)
{
  gboolean is_multipart = params->is_multipart;

  for (guint i = 0; i < params->fields->len; i++)
    is_multipart |= ((const Field *) params->fields->pdata[i])->file != NULL;
  if (is_multipart)
    return add_multipart (payload, params->fields, error);
  for (guint i = 0; i < params->fields->len; i++) {
    const Field *field = params->fields->pdata[i];

    mr_form_add (mr_payload_text (payload), field->name, field->value);
  }
  return g_strdup ("application/x-www-form-urlencoded");
}

static char *
add_body (MrPayload *payload, const MrRequestParams *params, GError **error)
{
  if (params->body_file)
    return mr_payload_add_file (payload, params->body_file, MR_SEND_AS_IS, error)
               ? g_strdup ("application/octet-stream")
               : NULL;
  if (params->fields->len)
    return add_form (payload, params, error);
  g_string_append (mr_payload_text (payload), params->json  ? params->json
                                              : params->xml ? params->xml
                                                            : params->body);
  return g_strdup (params->json  ? "application/json"
                   : params->xml ? "application/xml"
                                 : "text/plain; charset=utf-8");
}

gboolean
mr_request_make (MrRequest *request, const MrRequestParams *params, const MrCancel *cancel, GError **error)
{
  gboolean has_body = params->body || params->json || params->xml || params->body_file || params->fields->len;

  request->headers = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  request->method = g_ascii_strup (params->method ? params->method : has_body ? "POST" : "GET", -1);
  if (!*request->method || request->method[strspn (request->method, G_CSET_A_2_Z "-")])
    return mr_fail (error, MR_ERROR_DATA, "method: this is no word such as GET or PUT");
  if (!make_url (request, params, error) || !add_headers (request, params, error))
    return FALSE;
  if (!has_body && !g_strv_contains (MR_CHOICES ("POST", "PUT", "PATCH"), request->method))
    return TRUE;

  request->payload = mr_payload_new (cancel);
  g_autofree char *usual = has_body ? add_body (request->payload, params, error) : NULL;
  const char *type = params->content_type ? params->content_type : usual;
  if ((has_body && !usual)
      || (type && !has_header (request, "Content-Type")
          && !add_header (request, "Content-Type", type, error)))
    return FALSE;
  /* A name and a colon keep the library from adding that header. Servers that know no Expect cost a second.
   */
  if (!has_header (request, "Content-Type"))
    g_ptr_array_add (request->headers, g_strdup ("Content-Type:"));
  g_ptr_array_add (request->headers, g_strdup ("Expect:"));
  return TRUE;
}

void
mr_request_clear (MrRequest *request)
{
  g_free (request->url);
  g_free (request->method);
  g_clear_pointer (&request->address, mr_address_free);
  g_clear_pointer (&request->headers, g_ptr_array_unref);
  g_clear_pointer (&request->payload, mr_payload_free);
}
