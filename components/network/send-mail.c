/* Sends a mail over SMTP, once or for each row. */
#include "components/network/mail-text.h"
#include "components/network/route-params.h"
#include "engine/io/listing.h"
#include "engine/io/unique.h"

typedef struct {
  const MrNode *node;
  char *file, *name, *type;
  int may_miss;
} Attachment;

enum { N_LISTS = 5 };

static const char *const lists[N_LISTS] = { "sender", "to", "cc", "bcc", "reply-to" };

enum { TLS_AUTO, TLS_REQUIRED, TLS_NONE };

typedef struct {
  char *url, *client_name;
  MrLogin login;
  MrRoute route;
  int tls;
  char *sender, *sender_name, *to, *cc, *bcc, *reply_to, *subject, *text, *html;
  gboolean takes_lists;
  GPtrArray *headers, *attachments;

  gboolean is_one_value[N_LISTS]; /* the whole of it comes from a row or from globalMap */
  MrKept client;
} Params;

typedef struct {
  MrPayload *payload;
  GPtrArray *senders, *recipients, *answerers;
  char *boundary;
} Mail;

static void
mail_clear (Mail *mail)
{
  mr_payload_free (mail->payload);
  g_ptr_array_unref (mail->senders);
  g_ptr_array_unref (mail->recipients);
  g_ptr_array_unref (mail->answerers);
  g_free (mail->boundary);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Mail, mail_clear)

/* The mail */

static gboolean
add_addresses (Mail *mail, const Params *params, GError **error)
{
  const struct {
    const char *header, *list, *name;
    GPtrArray *envelope;
  } fields[N_LISTS] = {
    { "From", params->sender, params->sender_name, mail->senders },
    { "To", params->to, NULL, mail->recipients },
    { "Cc", params->cc, NULL, mail->recipients },
    { NULL, params->bcc, NULL, mail->recipients },
    { "Reply-To", params->reply_to, NULL, mail->answerers },
  };

  for (gsize i = 0; i < N_LISTS; i++) {
    guint before = fields[i].envelope->len;

    if (fields[i].list
        && !mr_mail_add_addresses (mr_payload_text (mail->payload), fields[i].header, fields[i].list,
                                   fields[i].name, fields[i].envelope, error))
      return g_prefix_error (error, "%s: ", lists[i]), FALSE;
    if (fields[i].envelope != mail->senders && fields[i].envelope->len > before + 1 && params->is_one_value[i]
        && !params->takes_lists)
      return mr_fail (error, MR_ERROR_DATA,
                      "%s: the value names several addresses. If it may, set address-lists=\"true\"",
                      lists[i]);
  }
  if (mail->senders->len != 1)
    return mr_fail (error, MR_ERROR_DATA, "sender: this must be one address");
  return mail->recipients->len
         || mr_fail (error, MR_ERROR_DATA, "the mail is for nobody: to, cc and bcc are empty");
}

static gboolean
add_headers (Mail *mail, const Params *params, GError **error)
{
  static const char days[][4] = { "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun" };
  static const char months[] = "JanFebMarAprMayJunJulAugSepOctNovDec";
  GString *text = mr_payload_text (mail->payload);
  g_autoptr (GDateTime) now = g_date_time_new_now_utc ();
  g_autofree char *rest = g_date_time_format (now, "%Y %T +0000"), *id = mr_unique_uuid ();
  const char *domain = strchr (mail->senders->pdata[0], '@');

  g_string_append_printf (text, "Date: %s, %d %.3s %s\r\nMessage-ID: <%s%s\r\nMIME-Version: 1.0\r\n",
                          days[g_date_time_get_day_of_week (now) - 1], g_date_time_get_day_of_month (now),
                          months + 3L * (g_date_time_get_month (now) - 1), rest, id,
                          domain && g_str_is_ascii (domain) ? domain : "@localhost>");
  mr_mail_add_header (text, "Subject", params->subject);
  for (guint i = 0; i < params->headers->len; i++) {
    const MrNamedText *header = params->headers->pdata[i];

    if (!mr_check_header_name (header->name, error))
      return FALSE;
    mr_mail_add_header (text, header->name, header->value);
  }
  return TRUE;
}

static void
add_texts (Mail *mail, const Params *params)
{
  GString *text = mr_payload_text (mail->payload);

  if (!params->text || !params->html) {
    mr_mail_add_text (text, params->html ? "html" : "plain",
                      params->html   ? params->html
                      : params->text ? params->text
                                     : "");
    return;
  }
  g_string_append_printf (text, "Content-Type: multipart/alternative; boundary=\"t%s\"\r\n\r\n--t%s\r\n",
                          mail->boundary, mail->boundary);
  mr_mail_add_text (text, "plain", params->text);
  g_string_append_printf (text, "\r\n--t%s\r\n", mail->boundary);
  mr_mail_add_text (text, "html", params->html);
  g_string_append_printf (text, "\r\n--t%s--\r\n", mail->boundary);
}

static gboolean
attach_file (Mail *mail, const char *path, const char *name, const char *type, GError **error)
{
  GString *text = mr_payload_text (mail->payload);
  g_autofree char *own_name = g_path_get_basename (path);

  g_string_append_printf (text, "\r\n--%s\r\n", mail->boundary);
  mr_mail_begin_attachment (text, name ? name : own_name, type);
  return mr_payload_add_file (mail->payload, path, MR_SEND_AS_BASE64, error);
}

static gboolean
attach (Mail *mail, const Attachment *attachment, const MrCancel *cancel, GError **error)
{
  if (attachment->may_miss && !g_file_test (attachment->file, G_FILE_TEST_EXISTS))
    return TRUE;
  if (!g_file_test (attachment->file, G_FILE_TEST_IS_DIR))
    return attach_file (mail, attachment->file, attachment->name, attachment->type, error);

  g_autoptr (GArray) entries = mr_list_folder (attachment->file, FALSE, cancel, error);
  for (guint i = 0; entries && i < entries->len; i++) {
    const MrEntry *entry = &g_array_index (entries, MrEntry, i);

    if (!entry->is_folder && !attach_file (mail, entry->path, NULL, attachment->type, error))
      return FALSE;
  }
  return entries != NULL;
}

static gboolean
compose (Mail *mail, const Params *params, const MrCancel *cancel, GError **error)
{
  if (!add_addresses (mail, params, error) || !add_headers (mail, params, error))
    return FALSE;
  if (params->attachments->len)
    g_string_append_printf (mr_payload_text (mail->payload),
                            "Content-Type: multipart/mixed; boundary=\"%s\"\r\n\r\n--%s\r\n", mail->boundary,
                            mail->boundary);
  add_texts (mail, params);
  for (guint i = 0; i < params->attachments->len; i++)
    if (!attach (mail, params->attachments->pdata[i], cancel, error))
      return FALSE;
  if (params->attachments->len)
    g_string_append_printf (mr_payload_text (mail->payload), "\r\n--%s--\r\n", mail->boundary);
  return TRUE;
}

/* The step */

static gboolean
check_address (const MrAddress *address, GError **error)
{
  return g_str_equal (address->scheme, "smtp") || g_str_equal (address->scheme, "smtps")
         || mr_fail (error, MR_ERROR_INVALID, "url: this must start with smtp:// or smtps://");
}

static gboolean
deliver (MrStep *step, const Mail *mail, const MrAddress *address, GError **error)
{
  const Params *params = mr_step_params (step);
  /* The library greets the server with the URL's path. */
  g_autofree char *path =
      g_strconcat ("/", params->client_name ? params->client_name : g_get_host_name (), NULL);
  g_autofree char *url = g_uri_join (0, address->scheme, NULL, address->host,
                                     address->port ? address->port : -1, path, NULL, NULL);
  gboolean needs_tls = params->tls == TLS_REQUIRED || (params->tls == TLS_AUTO && address->user);
  MrTransfer transfer = { .url = url,
                          .route = &params->route,
                          .user = address->user,
                          .password = address->password,
                          .start_tls = needs_tls                 ? MR_START_TLS_ALWAYS
                                       : params->tls == TLS_AUTO ? MR_START_TLS_IF_OFFERED
                                                                 : MR_START_TLS_NEVER,
                          .sender = mail->senders->pdata[0],
                          .recipients = (char **) mail->recipients->pdata };

  if (mr_client_run (params->client.thing, &transfer,
                     (MrTransferEnds){ .payload = mail->payload, .cancel = mr_step_cancel (step) }, error))
    return TRUE;

  g_autofree char *shown = mr_address_show (address);
  g_prefix_error (error, "%s: ", shown);
  if (mr_client_outcome (params->client.thing)->end == MR_TRANSFER_DENIED)
    mr_login_advise (&params->login, address, error);
  return FALSE;
}

static gboolean
mail_act (MrStep *step, GError **error)
{
  const Params *params = mr_step_params (step);
  g_autoptr (MrAddress) address = mr_login_address (&params->login, params->url, error);
  g_auto (Mail) mail = { mr_payload_new (mr_step_cancel (step)), g_ptr_array_new_with_free_func (g_free),
                         g_ptr_array_new_null_terminated (1, g_free, TRUE),
                         g_ptr_array_new_with_free_func (g_free), mr_unique_uuid () };

  return address && check_address (address, error) && mr_client_check_address (address, error)
         && compose (&mail, params, mr_step_cancel (step), error) && deliver (step, &mail, address, error);
}

static gboolean
mail_bind (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);
  g_autoptr (GPtrArray) addresses = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GString) unused = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (lists); i++) {
    const char *list = mr_step_written (step, lists[i]);
    g_autofree char *start = mr_step_fixed_start (step, lists[i]);

    params->is_one_value[i] =
        start && g_str_has_prefix (list, "${") && !list[mr_expr_measure_hole (list, NULL)];
    if (list && !strstr (list, "${") && !mr_mail_add_addresses (unused, NULL, list, NULL, addresses, error))
      return g_prefix_error (error, "%s: ", lists[i]), FALSE;
  }
  if (!mr_step_written (step, "to") && !mr_step_written (step, "cc") && !mr_step_written (step, "bcc"))
    return mr_fail (error, MR_ERROR_INVALID, "the mail is for nobody. Give `to`, `cc` or `bcc`");
  return mr_route_bind (step, params->url, check_address, error);
}

static gboolean
mail_open (MrStep *step, GError **error)
{
  Params *params = mr_step_params (step);

  if (!params->client.thing)
    mr_keep_for_turns (step, &params->client, mr_client_new (), (GDestroyNotify) mr_client_free);
  return TRUE;
}

static const MrParam attachment_params[] = {
  { .name = "file",
    MR_PATH (Attachment, file),
    .required = TRUE,
    .doc = "The file; or a folder, for each file in it." },
  { .name = "name",
    MR_TEXT (Attachment, name),
    .doc = "What a file is called in the mail, if not as it is." },
  { .name = "type",
    MR_TEXT (Attachment, type),
    .doc = "Its media type, if not the one that its name suggests." },
  { .name = "if-missing",
    MR_CHOICE (Attachment, may_miss, MR_CHOICES ("fail", "pass")),
    .fallback = "fail",
    .doc = "Whether the mail goes without it." },
  { .name = NULL },
};

#define ADDRESSES(member) MR_TEXT (Params, member), .insert = mr_insert_in_addresses

static const MrParam params_table[] = {
  { .name = "url",
    MR_URL (Params, url, NULL),
    .required = TRUE,
    .doc = "smtp://HOST:PORT, or smtps://HOST:PORT for TLS from the start." },
  { .name = "sender", ADDRESSES (sender), .required = TRUE, .doc = "ADDRESS or NAME <ADDRESS>." },
  { .name = "sender-name", MR_TEXT (Params, sender_name), .doc = "The name, if `sender` has none." },
  { .name = "to", ADDRESSES (to), .doc = "The like, separated by commas or semicolons." },
  { .name = "cc", ADDRESSES (cc), .doc = "Who gets a copy." },
  { .name = "bcc", ADDRESSES (bcc), .doc = "Who gets one that the others do not know of." },
  { .name = "reply-to", ADDRESSES (reply_to), .doc = "Where answers are to go." },
  { .name = "address-lists",
    MR_BOOLEAN (Params, takes_lists),
    .fallback = "false",
    .doc = "Whether a row's value that is the whole of one of these may name several addresses." },
  { .name = "subject",
    MR_TEXT (Params, subject),
    .fallback = "",
    .main = TRUE,
    .doc = "The subject. A line break in it becomes a space." },
  { .name = "text", MR_TEXT (Params, text), .main = TRUE, .holds = MR_HOLDS_LINES, .doc = "The message." },
  { .name = "html",
    MR_TEXT (Params, html),
    .insert = mr_insert_in_markup,
    .holds = MR_HOLDS_LINES,
    .doc = "The message as HTML, in which a row's value is escaped." },
  { .name = "attachment",
    MR_ELEMENTS (Params, attachments, Attachment, attachment_params),
    .main = TRUE,
    .doc = "A file to send along." },
  { .name = "header",
    MR_ELEMENTS (Params, headers, MrNamedText, mr_named_text_params),
    .doc = "A further header." },
  { MR_INCLUDE (Params, login, mr_login_params) },
  { .name = "starttls",
    MR_CHOICE (Params, tls, MR_CHOICES ("auto", "required", "never")),
    .fallback = "auto",
    .doc = "For smtp://. With `auto` it is used if the server offers it, and required if there is a user." },
  { .name = "client-name",
    MR_TEXT (Params, client_name),
    .doc = "What this machine greets the server as, if not by its own name." },
  { MR_INCLUDE (Params, route, mr_route_params) },
  { .name = NULL },
};

const MrComponent mr_send_mail = {
  .name = "send-mail",
  .summary = "Send a mail, once or for each row.",
  .family = "network",
  .outside_effects = TRUE,
  MR_ACTION (mail_act),
  .params_size = sizeof (Params),
  .params = params_table,
  .bind = mail_bind,
  .open = mail_open,
};
