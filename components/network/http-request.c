/* Sends a request of HTTP, once or for each row, and adds the answer to the row. */
#include "components/common/values.h"
#include "components/network/request-params.h"
#include "engine/io/http.h"
#include "formats/text/decoding.h"
#include "formats/text/encoder.h"

typedef struct {
  const MrNode *node;
  char *name, *header;
} HeaderColumn;

typedef struct {
  MrRequestParams request;
  MrRoute route;
  char *expect, *to, *encoding, *prefix;
  GPtrArray *columns; /* of HeaderColumn */
  int redirects, as_bytes, replaces_bad_bytes;
  gboolean keeps_body;
  gint64 retries, longest_wait;
  guint64 largest_body;

  MrKept client;
} Params;

typedef struct {
  MrStep *step;
  GString *body;
  MrOutput *file, *console; /* `to` is one or the other */
} State;

enum { STATUS, HEADERS, BODY, N_OWN_COLUMNS };

/* The answer's body */

static gboolean
is_expected (const char *expect, int status)
{
  char code[16];

  g_snprintf (code, sizeof code, "%03d", status);
  for (const char *at = expect; *(at += strspn (at, ", ")); at += strlen ("2xx"))
    if (g_str_has_prefix (at, "any")
        || (at[0] == code[0] && (at[1] == 'x' || at[1] == code[1]) && (at[2] == 'x' || at[2] == code[2])))
      return TRUE;
  return FALSE;
}

static gboolean
goes_to_file (const Params *params)
{
  int status = mr_client_outcome (params->client.thing)->status;

  return params->to && mr_http_is_success (status) && is_expected (params->expect, status);
}

static gboolean
take_body (void *data, MrText bytes, GError **error)
{
  State *state = data;
  const Params *params = mr_step_params (state->step);

  if (goes_to_file (params)) {
    if (!mr_output_take (state->file ? state->file : state->console, bytes, error))
      return FALSE;
    if (!params->keeps_body)
      return TRUE;
  }
  if (state->body->len + bytes.size > params->largest_body)
    return mr_fail (error, MR_ERROR_IO,
                    "the body is past the limit of %" G_GUINT64_FORMAT
                    " bytes. Save it as a file with `to`, or raise max-body",
                    params->largest_body);
  g_string_append_len (state->body, bytes.data, (gssize) bytes.size);
  return TRUE;
}

static gboolean
start_body (State *state, GError **error)
{
  const char *to = ((const Params *) mr_step_params (state->step))->to;

  g_string_truncate (state->body, 0);
  g_clear_pointer (&state->file, mr_output_close);
  if (to && g_str_equal (to, "-"))
    return (state->console = mr_step_open_output (state->step, to, error)) != NULL;
  return !to || (state->file = mr_output_open (to, mr_step_cancel (state->step), error));
}

static gboolean
restart_body (void *data)
{
  State *state = data;

  return !state->console && !(state->file && mr_output_is_direct (state->file)) && start_body (state, NULL);
}

static char *
charset_of (const char *head)
{
  g_autofree char *type = mr_http_header (head, "Content-Type");
  const char *name = type ? strcasestr (type, "charset=") : NULL;

  if (!name)
    return NULL;
  name += strlen ("charset=");
  name += strspn (name, "\"' ");
  return g_strndup (name, strspn (name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-_:."));
}

static gboolean
decode (const Params *params, const char *head, MrText *body, MrArena *arena, GError **error)
{
  g_autofree char *named = params->encoding ? g_strdup (params->encoding) : charset_of (head);
  gboolean converts = named && *named && !mr_encoding_is_utf8 (named);
  gsize size = body->size;
  g_autofree char *converted =
      converts ? g_convert (body->data, (gssize) size, "UTF-8", named, NULL, &size, NULL) : NULL;
  MrText text = converted ? (MrText){ converted, size } : *body;
  gboolean is_text = converts ? converted != NULL : g_utf8_validate_len (text.data, text.size, NULL);
  g_autofree char *mended =
      is_text || !params->replaces_bad_bytes ? NULL : g_utf8_make_valid (text.data, (gssize) text.size);

  if (!is_text && !mended)
    return mr_fail (error, MR_ERROR_DATA, "the body is no text in %s. Set `encoding`, or body-type=\"bytes\"",
                    converts ? named : "UTF-8");
  text = mended ? mr_text_of (mended) : text;

  gsize mark = g_str_has_prefix (text.data, "\uFEFF") ? strlen ("\uFEFF") : 0;
  *body = mr_text_copy ((MrText){ text.data + mark, text.size - mark }, arena);
  return TRUE;
}

/* One exchange */

static gboolean
exchange (MrStep *step, const MrRequest *request, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  MrHttpRequest plan = {
    .transfer = { .url = request->url,
                  .route = &params->route,
                  .user = request->address->user,
                  .password = request->address->password,
                  .method = request->method,
                  .headers = (char **) request->headers->pdata,
                  .auth = params->request.auth,
                  .unpacks = !params->to },
    .ends = { request->payload, take_body, state, mr_step_cancel (step) },
    .restart = restart_body,
    .redirects = params->redirects,
    .retries = params->retries,
    .longest_wait = params->longest_wait,
  };
  g_autoptr (MrHttp) http = mr_http_new (params->client.thing, &plan);

  for (gboolean ended = FALSE; !ended;)
    if (!mr_http_advance (http, &ended, error))
      return FALSE;

  int status = mr_client_outcome (params->client.thing)->status;
  g_autofree char *words = mr_http_status (http);
  mr_step_publish_flag (step, "CONNECTED", TRUE);
  mr_step_publish_count (step, "RESPONSE_CODE", status);
  mr_step_publish_text (step, "RESPONSE_MESSAGE", words + strspn (words, "0123456789 "));
  if (is_expected (params->expect, status))
    return TRUE;
  mr_http_refuse (http, error);
  if (status == 401)
    mr_login_advise (&params->request.login, request->address, error);
  return FALSE;
}

/* Bytes that are not UTF-8 are Latin-1, as headers were at first. */
static MrValue
header_value (const char *text, MrArena *arena)
{
  g_autofree char *latin = text && !g_utf8_validate (text, -1, NULL)
                               ? g_convert (text, -1, "UTF-8", "ISO-8859-1", NULL, NULL, NULL)
                               : NULL;
  MrValue value = mr_text_value (latin ? latin : text);

  return mr_value_copy (&value, arena);
}

static gboolean
read_answer (MrStep *step, MrValue *values, MrArena *arena, GError **error)
{
  const Params *params = mr_step_params (step);
  const State *state = mr_step_state (step);
  const MrTransferOutcome *outcome = mr_client_outcome (params->client.thing);
  const char *head = outcome->head->str;

  values[STATUS] = mr_whole_value (MR_TYPE_INT, outcome->status);
  values[HEADERS] = header_value (strchr (head, '\n') ? strchr (head, '\n') + 1 : "", arena);
  values[BODY] = (MrValue){ .type = params->as_bytes ? MR_TYPE_BYTES : MR_TYPE_STRING,
                            .null = goes_to_file (params) && !params->keeps_body,
                            .text = { state->body->str, state->body->len } };
  for (guint i = 0; i < params->columns->len; i++) {
    g_autofree char *text = mr_http_header (head, ((const HeaderColumn *) params->columns->pdata[i])->header);

    values[N_OWN_COLUMNS + i] = header_value (text, arena);
  }
  if (!params->as_bytes)
    return decode (params, head, &values[BODY].text, arena, error);
  values[BODY].text = mr_text_copy (values[BODY].text, arena);
  return TRUE;
}

static gboolean
ask (MrStep *step, MrValue *values, MrArena *arena, GError **error)
{
  const Params *params = mr_step_params (step);
  State *state = mr_step_state (step);
  g_auto (MrRequest) request = { 0 };

  mr_step_publish_flag (step, "CONNECTED", FALSE);
  mr_step_publish_text (step, "RESPONSE_CODE", NULL);
  if (!mr_request_make (&request, &params->request, mr_step_cancel (step), error)
      || !start_body (state, error) || !exchange (step, &request, error)
      || !read_answer (step, values, arena, error))
    return FALSE;
  if (!goes_to_file (params))
    return TRUE;
  return state->file ? mr_output_prepare (state->file, error) && mr_output_commit (state->file, error)
                     : mr_output_flush (state->console, error);
}

/* The step */

static void
request_push (MrStep *step, MrTask *task, const MrBatch *batch)
{
  const Params *params = mr_step_params (step);
  guint32 row = mr_rows_at (batch->rows, 0);
  guint width = mr_step_input (step)->count, added = N_OWN_COLUMNS + params->columns->len;
  MrArena *arena = mr_task_arena (task);
  MrValue *values = mr_arena_array (arena, MrValue, added);
  GError *error = NULL;

  if (!mr_task_fill (task, row))
    return;
  if (!ask (step, values, arena, &error)) {
    mr_refuse_row (task, row, error);
    return;
  }

  MrColumn *columns = mr_arena_array (arena, MrColumn, width + added);
  for (guint i = 0; i < width; i++)
    columns[i] = batch->columns[i];
  for (guint i = 0; i < added; i++) {
    columns[width + i] = mr_column_new (values[i].type, batch->length, arena);
    mr_column_set (&columns[width + i], row, &values[i], arena);
  }
  mr_task_emit (task, 0, (MrBatch){ columns, batch->length, batch->rows, batch->lineage });
}

static gboolean
add_column (MrSchema *schema, const char *prefix, const char *name, MrType type, GError **error)
{
  g_autofree char *whole = g_strconcat (prefix, name, NULL);

  if (mr_schema_find (schema, whole) >= 0)
    return mr_fail (
        error, MR_ERROR_INVALID,
        "there is a column \"%s\" already. Give the answer's a prefix, such as prefix=\"answer_\"", whole);
  mr_schema_add (schema, mr_field_new (whole, type));
  return TRUE;
}

static gboolean
declare_columns (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  const MrSchema *input = mr_step_input (step);
  g_autoptr (MrSchema) schema = mr_schema_new ();

  for (guint i = 0; i < input->count; i++)
    mr_schema_add (schema, mr_field_ref (input->fields[i]));

  gboolean ok = add_column (schema, params->prefix, "status", MR_TYPE_INT, error)
                && add_column (schema, params->prefix, "headers", MR_TYPE_STRING, error)
                && add_column (schema, params->prefix, "body",
                               params->as_bytes ? MR_TYPE_BYTES : MR_TYPE_STRING, error);
  for (guint i = 0; i < params->columns->len && ok; i++)
    ok = add_column (schema, params->prefix, ((const HeaderColumn *) params->columns->pdata[i])->name,
                     MR_TYPE_STRING, error);
  mr_step_set_schema (step, 0, schema);
  return ok;
}

static gboolean
request_bind (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);

  mr_step_change_state (step);
  if (!g_regex_match_simple ("^(any|[1-5][0-9x]{2})(, *[1-5][0-9x]{2})*\\z", params->expect, 0, 0))
    return mr_fail (error, MR_ERROR_INVALID, "expect: \"%s\" is neither `any` nor statuses such as 2xx, 404",
                    params->expect);
  return (!params->encoding || mr_encoding_check (params->encoding, error)) && declare_columns (step, error)
         && mr_request_bind (step, &params->request, error);
}

static gboolean
request_open (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  *(State *) mr_step_state (step) = (State){ step, .body = g_string_new (NULL) };
  if (!params->client.thing)
    mr_keep_for_turns (step, &params->client, mr_client_new (), (GDestroyNotify) mr_client_free);
  return TRUE;
}

static void
request_close (MrStep *step)
{
  State *state = mr_step_state (step);

  g_string_free (state->body, TRUE);
  g_clear_pointer (&state->file, mr_output_close);
}

static const MrParam column_params[] = {
  { .name = "name",
    MR_TEXT (HeaderColumn, name),
    .holds = MR_HOLDS_NEW_COLUMN,
    .required = TRUE,
    .doc = "The column." },
  { .name = "header",
    MR_TEXT (HeaderColumn, header),
    .required = TRUE,
    .doc = "The header, in any case. Several are joined by commas, and none is null." },
  { .name = NULL },
};

static const MrParam params_table[] = {
  { MR_INCLUDE (Params, request, mr_request_params) },
  { .name = "expect",
    MR_TEXT (Params, expect),
    .fallback = "2xx",
    .early = TRUE,
    .doc = "The statuses that are no error, such as `2xx, 404`; or `any`." },
  { .name = "to",
    MR_PATH (Params, to),
    .doc = "A file for the body of a success, of any size. It appears whole before the row goes on." },
  { .name = "keep-body",
    MR_BOOLEAN (Params, keeps_body),
    .fallback = "false",
    .doc = "Whether the column has that body too." },
  { .name = "max-body",
    MR_SIZE (Params, largest_body),
    .fallback = "64M",
    .doc = "The most that the column may hold, once unpacked." },
  { .name = "body-type",
    MR_CHOICE (Params, as_bytes, MR_CHOICES ("string", "bytes")),
    .fallback = "string",
    .early = TRUE,
    .doc = "The column's type." },
  { .name = "encoding",
    MR_TEXT (Params, encoding),
    .early = TRUE,
    .doc = "Of the body. By default the one that the answer names, or UTF-8." },
  { .name = "bad-bytes",
    MR_CHOICE (Params, replaces_bad_bytes, MR_CHOICES ("reject", "replace")),
    .fallback = "reject",
    .doc = "Whether bytes that are no text in it make a bad row, or become U+FFFD." },
  { .name = "answer",
    MR_ELEMENTS (Params, columns, HeaderColumn, column_params),
    .early = TRUE,
    .doc = "A further column, with a header of the answer." },
  { .name = "prefix",
    MR_TEXT (Params, prefix),
    .fallback = "",
    .early = TRUE,
    .doc = "What the names of the added columns start with." },
  { .name = "redirects",
    MR_CHOICE (Params, redirects, MR_CHOICES ("follow", "same-host", "stop")),
    .fallback = "follow",
    .doc = "Where they are followed to, up to ten. With `stop`, a redirect is the answer." },
  { .name = "retries",
    MR_INTEGER (Params, retries, 0, 100),
    .fallback = G_STRINGIFY (MR_USUAL_RETRIES),
    .doc = "How often a GET, HEAD or OPTIONS is tried again after a broken connection, 408, 429, 500, 502, "
           "503 or 504." },
  { .name = "max-retry-wait",
    MR_DURATION (Params, longest_wait),
    .fallback = G_STRINGIFY (MR_USUAL_RETRY_SECONDS) "s",
    .doc = "The longest wait before that. If Retry-After asks for more, there is no further try." },
  { MR_INCLUDE (Params, route, mr_route_params) },
  { .name = NULL },
};

const MrComponent mr_http_request = {
  .name = "http-request",
  .summary = "Send a request of HTTP, once or for each row.",
  .publishes = MR_CHOICES ("Boolean CONNECTED", "Integer RESPONSE_CODE", "String RESPONSE_MESSAGE"),
  .family = "network",
  .outside_effects = TRUE,
  .fills_by_row = TRUE,
  .inputs = MR_PORTS ({ .name = "from", .optional = TRUE }),
  .outputs = MR_PORTS ({ .name = "out", .doc = "The input row, and the answer's status, headers and body." }),
  .params_size = sizeof (Params),
  .params = params_table,
  .state_size = sizeof (State),
  .bind = request_bind,
  .open = request_open,
  .push = request_push,
  .close = request_close,
};
