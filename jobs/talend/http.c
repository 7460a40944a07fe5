/* The components that send a request of HTTP. */
#include "engine/expr/syntax/lexer.h"
#include "jobs/talend/network.h"

/* The answer's columns, named so that none of the input's is in the way. */
#define PREFIX "http_"
#define STATUS "http_status"
#define BODY "http_body"
#define BODY_IF_ANY (STATUS " == 204 ? null : " BODY)

/* For those that would wait for ever. */
#define PATIENCE "10m"

/* URLs */

/* The operands of a chain of +, or the one that all of it is. */
static GPtrArray *
split_sum (MrTalendStep *step, const char *java)
{
  GPtrArray *operands = g_ptr_array_new ();
  MrSource source = { .text = java };
  const char *start = java;
  gboolean is_sum = TRUE;
  int depth = 0;

  for (MrLexer lexer = mr_lexer_start (&source, java, step->import->arena); lexer.kind != MR_TOKEN_END;
       mr_lexer_next (&lexer)) {
    char symbol = lexer.kind == MR_TOKEN_SYMBOL ? *lexer.text.data : ' ';

    depth += (symbol == '(' || symbol == '[') - (symbol == ')' || symbol == ']');
    is_sum &= depth || !strchr ("?=-", symbol);
    if (symbol == '+' && depth == 0 && lexer.text.size == 1) {
      g_ptr_array_add (operands, g_strstrip ((char *) mr_talend_printf (
                                     step, "%.*s", (int) (lexer.text.data - start), start)));
      start = lexer.text.data + 1;
    }
  }
  g_clear_error (&source.error);
  g_ptr_array_set_size (operands, is_sum ? (int) operands->len : 0);
  g_ptr_array_add (operands, g_strstrip ((char *) mr_talend_printf (step, "%s", is_sum ? start : java)));
  return operands;
}

/* Jobs encode values themselves, or join whole paths and queries. So only what would end a value of the
 * query, or a segment that more follows, is encoded here. */
static const char *
guard_values (MrTalendStep *step, const char *java)
{
  g_autoptr (GPtrArray) operands = split_sum (step, java);
  const char *guarded = NULL, *before = NULL;

  for (guint i = 0; i < operands->len; i++) {
    const char *operand = operands->pdata[i], *text = mr_talend_constant (step, operand);
    gboolean is_data =
        before && !text && !g_str_has_prefix (operand, "context.") && !strstr (operand, "URLEncoder");

    if (is_data && g_str_has_suffix (before, "="))
      operand =
          mr_talend_printf (step, "(\"\" + %s).replace(\"&\", \"%%26\").replace(\"#\", \"%%23\")", operand);
    else if (is_data && g_str_has_suffix (before, "/") && i + 1 < operands->len)
      operand = mr_talend_printf (
          step, "(\"\" + %s).replace(\"?\", \"%%3F\").replace(\"#\", \"%%23\").replace(\"../\", \"..%%2F\")",
          operand);
    mr_talend_append (step, &guarded, " + ", operand);
    before = text;
  }
  return guarded;
}

const char *
mr_talend_url (MrTalendStep *step, const char *setting)
{
  const char *written = mr_talend_expression (step, mr_talend_get (step, setting, "\"\""));

  return mr_talend_hide_secrets (step, guard_values (step, written ? written : "\"\""), NULL);
}

/* Gives the URL's Java. Talend tries once, and takes any bytes for text. */
static const char *
add_request (MrTalendStep *step, const char *setting)
{
  MrNode *node = mr_talend_add (step, "http-request");
  const char *java = mr_talend_url (step, setting);

  mr_talend_set (node, "url", mr_talend_template (step, java), NULL);
  mr_talend_set (node, "prefix", PREFIX, NULL);
  mr_talend_set (node, "retries", "0", NULL);
  mr_talend_set (node, "bad-bytes", "replace", NULL);
  return java;
}

static void
set_login (MrTalendStep *step, const char *user, const char *password)
{
  const char *url = mr_talend_attribute (step->node, "url"),
             *host = strstr (url, "://") ? strstr (url, "://") + strlen ("://") : url;

  const char *java = mr_talend_get (step, user, "\"\"");
  /* Many services take their key as the user. */
  gboolean is_key = g_regex_match_simple ("^\"(?=.*\\d)[\\w-]{20,}\"$", java, 0, 0);

  mr_talend_set (step->node, "user",
                 mr_talend_template (step, is_key ? mr_talend_hide_secrets (step, java, "user-key") : java),
                 "");
  mr_talend_set_password (step, step->node, password, "http",
                          is_key ? NULL : mr_node_get (step->node, "user"),
                          mr_talend_printf (step, "%.*s", (int) strcspn (host, "/?#\"(@"), host));
}

static void
set_time (MrTalendStep *step, const char *attribute, const char *name, const char *unit, const char *usual)
{
  const char *number = mr_talend_text (step, name, NULL);

  mr_talend_set (step->node, attribute, number ? mr_talend_printf (step, "%s%s", number, unit) : NULL, usual);
}

/* Outputs */

/* Has the connector's links take an output of `map`. `values` are names and Java in turn, and end in NULL. */
static MrNode *
add_output (MrTalendStep *step, MrNode *map, const char *connector, const char *name,
            const char *const *values)
{
  const MrTalendLink *link = mr_talend_output (step, connector), *input = mr_talend_input (step);
  const char **chosen = mr_arena_array0 (step->import->arena, const char *, link->schema->count);
  MrTalendMapping mapping = mr_talend_mapping (step, map, (MrTalendRow){ step->id, &(MrTalendSchema){ 0 } });

  for (guint i = 0; i < link->schema->count; i++) {
    const char *column = link->schema->columns[i].name;

    if (g_str_equal (connector, "FLOW") && input && mr_talend_column (input->schema, column))
      chosen[i] = column;
    for (const char *const *value = values; *value; value += 2)
      chosen[i] = g_str_equal (*value, column) ? value[1] : chosen[i];
  }
  mr_talend_route (step, connector, mr_talend_printf (step, "%s.%s", mr_node_get (map, "id"), name));
  return mr_talend_mapping_output (&mapping, name, link->schema, chosen);
}

#define VALUES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static MrNode *
add_map (MrTalendStep *step)
{
  return mr_talend_add_helper (step, "map", "answer", step->id);
}

/* tREST */

static void
translate_rest (MrTalendStep *step)
{
  const char *method = mr_talend_get (step, "METHOD", "GET");

  add_request (step, "URL");
  mr_talend_set (step->node, "method", method, "GET");
  mr_talend_add_pairs (step, "header", "HEADERS", "NAME", "VALUE");
  if (*method == 'P') {
    const char *body = mr_talend_join_lines (step, mr_talend_get (step, "BODY", "\"\""), " ");

    mr_talend_set (step->node, "body",
                   mr_talend_lenient_template (step, mr_talend_hide_secrets (step, body, NULL)), NULL);
  }
  mr_talend_set (step->node, "expect", "any", NULL);
  mr_talend_set (step->node, "timeout", PATIENCE, NULL);
  mr_talend_set_route (step);
  if (mr_talend_output (step, "FLOW"))
    add_output (step, add_map (step), "FLOW", "out",
                VALUES ("Body", BODY_IF_ANY, "ERROR_CODE",
                        STATUS " >= 300 || " STATUS " == 204 ? Integer.valueOf(" STATUS ") : null"));
}

/* tHttpRequest */

static void
translate_http_request (MrTalendStep *step)
{
  const char *method = mr_talend_get (step, "METHOD_CHOSED", "POST");
  gboolean dies = mr_talend_flag (step, "DIE_ON_ERROR", FALSE),
           gives_rows = mr_talend_output (step, "FLOW") != NULL;

  add_request (step, "URI");

  MrNode *node = step->node;
  mr_talend_set (node, "method", method, "GET");
  if (g_str_equal (method, "POST") && *mr_talend_text (step, "POST_PARAMS_FROM_FILE", "\"\""))
    mr_talend_set_path (step, node, "body-file", "POST_PARAMS_FROM_FILE");
  mr_talend_set (node, "content-type",
                 g_str_equal (method, "POST") ? "application/x-www-form-urlencoded" : NULL, NULL);
  mr_talend_add_pairs (step, "header", "HEADERS", "HEADER_NAME", "HEADER_VALUE");
  if (mr_talend_flag (step, "NEED_AUTHENTICATION", FALSE))
    set_login (step, "USR", "PWD");
  if (mr_talend_flag (step, "OUT_TO_FILE", FALSE)) {
    mr_talend_set_path (step, node, "to", "OUT_FILE_NAME");
    mr_talend_set (node, "keep-body", gives_rows ? "true" : NULL, NULL);
  }
  mr_talend_set (node, "timeout", PATIENCE, NULL);
  if (mr_talend_flag (step, "TIMEOUT_SETTING", FALSE)) {
    set_time (step, "connect-timeout", "CONNECT_TIMEOUT", "s", "30s");
    set_time (step, "timeout", "READ_TIMEOUT", "s", NULL);
  }
  mr_talend_set (node, "expect", gives_rows && !dies ? "any" : NULL, NULL);
  mr_talend_set (node, "die-on-error", dies ? NULL : "false", NULL);
  mr_talend_set_route (step);
  if (gives_rows)
    add_output (step, add_map (step), "FLOW", "out",
                VALUES ("ResponseContent", STATUS " < 300 ? " BODY " : \"\""));
}

/* tRESTClient */

/* Whether the column is there, and of that type. */
static gboolean
has_column (const MrTalendLink *link, const char *name, const char *type)
{
  const MrTalendColumn *column = link ? mr_talend_column (link->schema, name) : NULL;

  return column && mr_talend_is (column, type);
}

static void
convert_request (MrTalendStep *step, MrTalendLink *input)
{
  MrNode *node = mr_talend_add_helper (step, "xml-to-json", "json", input->from);

  mr_talend_set (node, "field", "body", NULL);
  mr_talend_set (node, "root", mr_talend_flag (step, "UNWRAP_JSON_REQUEST", FALSE) ? "drop" : NULL, NULL);
  mr_talend_set (node, "empty", "string", NULL);
  mr_talend_set (node, "attributes", "plain", NULL);
  mr_talend_set (node, "values", mr_talend_flag (step, "CONVERT_TYPES_TO_STRINGS", FALSE) ? NULL : "typed",
                 NULL);
  if (*mr_talend_text (step, "ARRAY_KEYS", "\"\""))
    mr_talend_problem (step, "ARRAY_KEYS is not supported");
  input->from = mr_node_get (node, "id");
}

static void
set_client_body (MrTalendStep *step, const char *type)
{
  const MrTalendLink *input = mr_talend_input (step);
  const char *java =
      has_column (input, "string", "String") ? mr_talend_printf (step, "%s.string", input->name) : NULL;

  if (has_column (input, "body", "Document"))
    java = mr_talend_printf (step, "%s.body != null ? %s.body.toString() : %s", input->name, input->name,
                             java ? java : "null");
  mr_talend_set (step->node, "body", java ? mr_talend_lenient_template (step, java) : NULL, NULL);
  mr_talend_set (step->node, "content-type", type, NULL);
}

static void
set_client_login (MrTalendStep *step)
{
  const char *type = mr_talend_get (step, "AUTH_TYPE", "BASIC");

  if (g_str_equal (type, "OAUTH2_BEARER")) {
    mr_talend_set (
        step->node, "token",
        mr_talend_template (
            step, mr_talend_hide_secrets (step, mr_talend_get (step, "AUTH_BEARER_TOKEN", "\"\""), "token")),
        NULL);
  } else if (g_str_equal (type, "BASIC") || g_str_equal (type, "HTTP Digest")) {
    set_login (step, "AUTH_USERNAME", "AUTH_PASSWORD");
    mr_talend_set (step->node, "auth", *type == 'B' ? NULL : "digest", NULL);
  } else {
    mr_talend_problem (step, "the log-in %s is not supported", type);
  }
}

static void
set_client_route (MrTalendStep *step)
{
  gboolean follows = mr_talend_flag (step, "FOLLOW_REDIRECTS", FALSE),
           anywhere = mr_talend_flag (step, "REDIRECT_NON_SAME_HOST", FALSE);

  mr_talend_set (step->node, "redirects", !follows ? "stop" : anywhere ? NULL : "same-host", NULL);
  mr_talend_set (step->node, "verify", mr_talend_flag (step, "CHECK_SERVER_IDENTITY", TRUE) ? NULL : "issuer",
                 NULL);
  set_time (step, "connect-timeout", "CONNECTION_TIMEOUT", "s", "30s");
  set_time (step, "timeout", "RECEIVE_TIMEOUT", "s", "60s");
  if (mr_talend_flag (step, "USE_PROXY", FALSE))
    mr_talend_set_proxy (step, step, "http");
  mr_talend_set_route (step);
}

/* Talend has them as a map of lists, in any case. */
static void
publish_headers (MrTalendStep *step)
{
  MrNode *code = mr_talend_add_helper (step, "java-row", "headers", step->id);

  code->text = g_strdup_printf (
      "java.util.Map<String, java.util.List<String>> all = new "
      "java.util.TreeMap<>(String.CASE_INSENSITIVE_ORDER);\n"
      "for (String line : input_row." PREFIX "headers.split(\"\\n\")) {\n"
      "  String[] parts = line.split(\":\", 2);\n"
      "  if (parts.length < 2) continue;\n"
      "  if (!all.containsKey(parts[0])) all.put(parts[0], new java.util.ArrayList<String>());\n"
      "  all.get(parts[0]).add(parts[1].trim());\n"
      "}\n"
      "globalMap.put(\"%s_HEADERS\", all);",
      step->id);
}

static void
add_client_outputs (MrTalendStep *step, gboolean as_document)
{
  const MrTalendLink *response = mr_talend_output (step, "RESPONSE"),
                     *fault = mr_talend_output (step, "FAULT");
  gboolean wraps = mr_talend_flag (step, "WRAP_JSON_RESPONSE", TRUE);

  if (mr_talend_is_read (step, "HEADERS"))
    publish_headers (step);

  MrNode *map = response || fault ? add_map (step) : NULL;
  if (response)
    mr_talend_set (add_output (step, map, "RESPONSE", "response",
                               VALUES ("statusCode", STATUS, as_document ? "body" : "string", BODY_IF_ANY)),
                   "filter", fault ? STATUS " < 300" : NULL, NULL);
  if (fault)
    mr_talend_set (add_output (step, map, "FAULT", "fault",
                               VALUES ("errorCode", STATUS, "errorMessage",
                                       mr_talend_printf (
                                           step,
                                           BODY ".trim().isEmpty() ? \"HTTP \" + " STATUS
                                                " + \" \" + globalMap.get(\"%s_RESPONSE_MESSAGE\") : " BODY,
                                           step->id))),
                   "filter", STATUS " >= 300", NULL);
  if (!as_document || !has_column (response, "body", "Document"))
    return;

  MrNode *xml = mr_talend_add_helper (step, "json-to-xml", "xml", response->from);
  mr_talend_set (xml, "field", "body", NULL);
  mr_talend_set (xml, "root", wraps ? NULL : "", NULL);
  mr_talend_set (xml, "if-xml", "keep", NULL);
  mr_talend_set (xml, "die-on-error", mr_node_get (step->node, "die-on-error"), NULL);
  mr_talend_route (step, "RESPONSE", mr_node_get (xml, "id"));
}

static void
translate_client (MrTalendStep *step)
{
  MrTalendLink *input = mr_talend_input (step);
  const char *method = mr_talend_get (step, "METHOD", "GET"),
             *accepted = mr_talend_get (step, "ACCEPT_TYPE", "application/xml");
  const char *type = mr_talend_get (step, "CONTENT_TYPE", "application/xml");
  gboolean sends = *method == 'P', is_form = sends && g_str_equal (type, "application/x-www-form-urlencoded");

  if (sends && g_str_equal (type, "application/json") && has_column (input, "body", "Document"))
    convert_request (step, input);
  add_request (step, "URL");

  MrNode *node = step->node;
  mr_talend_set (
      node, "path",
      mr_talend_template (step, mr_talend_hide_secrets (step, mr_talend_get (step, "PATH", "\"\""), NULL)),
      "");
  mr_talend_set (node, "method", method, "GET");
  mr_talend_add_pairs (step, is_form ? "field" : "query", "QUERY", "NAME", "VALUE");
  if (sends && !is_form)
    set_client_body (step, type);
  if (!g_str_equal (accepted, "*/*")) {
    MrNode *header = mr_node_add (node, "header");

    mr_talend_set (header, "name", "Accept", NULL);
    mr_talend_set (header, "value", accepted, NULL);
  }
  if (g_str_has_prefix (accepted, "multipart/") || (sends && g_str_has_prefix (type, "multipart/")))
    mr_talend_problem (step, "multipart bodies are not supported");
  mr_talend_add_pairs (step, "header", "HEADERS", "NAME", "VALUE");
  if (mr_talend_flag (step, "NEED_AUTH", FALSE))
    set_client_login (step);
  set_client_route (step);
  mr_talend_set (node, "expect", mr_talend_output (step, "FAULT") ? "any" : NULL, NULL);
  mr_talend_set (node, "die-on-error", mr_talend_flag (step, "DIE_ON_ERROR", TRUE) ? NULL : "false", NULL);
  add_client_outputs (step, mr_talend_flag (step, "CONVERT_RESPONSE_TO_DOM", TRUE)
                                && !g_str_equal (accepted, "*/*"));
}

/* tFileFetch */

/* The name that the URL ends in, unless the step gives one. */
static const char *
fetched_name (MrTalendStep *step, const char *url_java)
{
  const char *name = mr_talend_path_template (step, mr_talend_get (step, "FILENAME", "\"\""));
  const char *url = mr_talend_constant (step, mr_talend_get (step, "URI", "\"\""));

  if (*name)
    return name;
  if (!url)
    return mr_talend_printf (step,
                             "${(%s).replaceAll(\"[?#].*\", \"\").replaceAll(\".*/\", "
                             "\"\").replaceAll(\"^$\", \"defaultfilename.txt\")}",
                             url_java);
  url = mr_talend_printf (step, "%.*s", (int) strcspn (url, "?#"), url);
  name = strrchr (url, '/');
  return name && name[1] && name > url && name[-1] != '/' ? name + 1 : "defaultfilename.txt";
}

static void
add_uploads (MrTalendStep *step)
{
  MrTalendTable files = mr_talend_table (step, "FILE_PARAMS");

  for (guint i = 0; i < files.count; i++) {
    MrNode *field = mr_node_add (step->node, "field");

    mr_talend_set (field, "name", mr_talend_template (step, mr_talend_cell (files, i, "FILE_PARAMS_NAME")),
                   NULL);
    mr_talend_set (field, "file",
                   mr_talend_path_template (step, mr_talend_cell (files, i, "FILE_PARAMS_VALUE")), NULL);
    mr_talend_set (field, "type",
                   mr_talend_template (step, mr_talend_cell (files, i, "FILE_PARAMS_CONTENT_TYPE")), "");
  }
}

static void
print_answer (MrTalendStep *step)
{
  mr_talend_add_helper (step, "java-row", "print", step->id)->text =
      g_strdup_printf ("System.out.println(\"Status Line: HTTP/1.1 \" + input_row." STATUS
                       " + \" \" + globalMap.get(\"%s_RESPONSE_MESSAGE\"));\n"
                       "System.out.println(\"*** Response Header ***\");\n"
                       "System.out.print(input_row." PREFIX "headers.replace(\"\\n\", \"\\r\\n\"));",
                       step->id);
}

/* The URL's path starts from the folder of the log-in. */
static void
fetch_by_ftp (MrTalendStep *step)
{
  MrNode *node = mr_talend_add (step, "ftp-get");
  const char *java = mr_talend_url (step, "URI");

  mr_talend_set (node, "url", mr_talend_printf (step, "${(%s).replaceAll(\"(://[^/]*).*\", \"$1\")}", java),
                 NULL);
  mr_talend_set (
      node, "file",
      mr_talend_printf (
          step,
          "${URLDecoder.decode((%s).replaceAll(\".*://[^/]*/\", \"\").replace(\"+\", \"%%2B\"), \"UTF-8\")}",
          java),
      NULL);
  mr_talend_set (node, "name", mr_talend_path_template (step, mr_talend_get (step, "FILENAME", "\"\"")), "");
  mr_talend_set_path (step, node, "to", "DIRECTORY");
  mr_talend_set (node, "if-exists", "replace", NULL);
  if (mr_talend_flag (step, "USE_PROXY", FALSE))
    mr_talend_set_proxy (step, step, "socks5h");
}

static void
fetch_by_http (MrTalendStep *step)
{
  const char *protocol = mr_talend_get (step, "PROTO", "http");
  gboolean posts = mr_talend_flag (step, "POST", TRUE), uploads = mr_talend_flag (step, "UPLOAD", FALSE);
  const char *name = fetched_name (step, add_request (step, "URI"));
  const char *folder = mr_talend_path_template (step, mr_talend_get (step, "DIRECTORY", "\".\""));
  MrNode *node = step->node;
  mr_talend_set (node, "to",
                 mr_talend_printf (step, "%s%s%s", folder, g_str_has_suffix (folder, "/") ? "" : "/", name),
                 NULL);
  mr_talend_set (node, "method", posts ? "POST" : NULL, NULL);
  mr_talend_set (node, "form", posts ? "multipart" : NULL, NULL);
  if (posts)
    mr_talend_add_pairs (step, "field", "COMMON_PARAMS", "COMMON_PARAMS_NAME", "COMMON_PARAMS_VALUE");
  if (posts && uploads)
    add_uploads (step);
  if (mr_talend_flag (step, "ADD_HEADER", FALSE))
    mr_talend_add_pairs (step, "header", "HEADERS", "HEADER_NAME", "HEADER_VALUE");
  if (mr_talend_flag (step, "NEED_AUTH", FALSE))
    set_login (step, "AUTH_USERNAME", "AUTH_PASSWORD");
  if (mr_talend_flag (step, "USE_PROXY", FALSE))
    mr_talend_set_proxy (step, step, "http");
  mr_talend_set (node, "redirects", mr_talend_flag (step, "REDIRECT", FALSE) || !posts ? NULL : "stop", NULL);
  mr_talend_set (
      node, "verify",
      mr_talend_flag (step, "TRUST_ALL_SERVER", FALSE) && g_str_equal (protocol, "https") ? "nothing" : NULL,
      NULL);
  mr_talend_set (node, "timeout", PATIENCE, NULL);
  if (mr_talend_flag (step, "PRINT", FALSE))
    print_answer (step);
}

static void
translate_fetch (MrTalendStep *step)
{
  const char *protocol = mr_talend_get (step, "PROTO", "http");

  if (g_str_equal (protocol, "smb"))
    mr_talend_problem (step, "the protocol %s is not supported", protocol);
  (g_str_equal (protocol, "ftp") ? fetch_by_ftp : fetch_by_http) (step);
  mr_talend_set (step->node, "die-on-error", mr_talend_flag (step, "DIE_ON_ERROR", TRUE) ? NULL : "false",
                 NULL);
  mr_talend_set_route (step);
  mr_talend_pass_on (step);
}

const MrTalendTranslator mr_talend_http[] = {
  { "tFileFetch", translate_fetch, .becomes = "http-request ftp-get",
    .limits = "SMB, cookies, the cache, NTLM, the URL's folders",
    .ignores = "ENCODE_URI POST REDIRECT_302_AS_303 SINGLE_COOKIE" },
  { "tHttpRequest", translate_http_request, .becomes = "http-request map", .ignores = "CREATE_DIRS" },
  { "tREST", translate_rest, .becomes = "http-request map" },
  { "tRESTClient", translate_client, .becomes = "http-request map json-to-xml xml-to-json",
    .limits = "SAML, OIDC, the ESB's services, multipart bodies",
    .ignores = "CONVERT_TYPES_TO_STRINGS DISABLE_CHUNKED_ENCODING ENABLE_WEBCLIENT_OPERATION_REPORTING "
               "LOG_MESSAGES UNWRAP_JSON_REQUEST" },
  { .kind = NULL },
};
