#include "components/network/mail-text.h"

#include "engine/data/error.h"
#include "engine/io/client.h"

enum { WORD_BYTES = 39, USUAL_LINE = 76, LONGEST_LINE = 900, NAME_PIECE = 40, LONGEST_ADDRESS = 254 };

#define SPECIALS "\\\",;<>"

static gboolean
is_plain (const char *text, gsize longest)
{
  return g_str_is_ascii (text) && !strstr (text, "=?") && strlen (text) <= longest;
}

/* UTF-8 on one line. */
static char *
flatten (const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  GString *flat = g_string_new (valid);

  g_string_replace (flat, "\r\n", " ", 0);
  for (char *at = flat->str; *at; at++)
    if (g_ascii_iscntrl (*at))
      *at = ' ';
  return g_strstrip (g_string_free (flat, FALSE));
}

/* RFC 2047: each word has whole characters, and a line of its own. */
static void
append_encoded (GString *mail, const char *text)
{
  for (const char *start = text, *end = text; *start; start = end) {
    while (*end && g_utf8_next_char (end) - start <= WORD_BYTES)
      end = g_utf8_next_char (end);

    g_autofree char *word = g_base64_encode ((const guchar *) start, end - start);
    g_string_append_printf (mail, "%s=?UTF-8?B?%s?=", start == text ? "" : "\r\n ", word);
  }
}

void
mr_mail_add_header (GString *mail, const char *header, const char *value)
{
  g_autofree char *flat = flatten (value);

  g_string_append_printf (mail, "%s: ", header);
  if (is_plain (flat, LONGEST_LINE))
    g_string_append (mail, flat);
  else
    append_encoded (mail, flat);
  g_string_append (mail, "\r\n");
}

/* Addresses */

static void
append_escaped (GString *text, const char *value, const char *specials)
{
  for (; *value; value++)
    g_string_append_c (g_string_append (text, strchr (specials, *value) ? "\\" : ""), *value);
}

gboolean
mr_insert_in_addresses (GString *text, const char *value, GError **error)
{
  append_escaped (text, value, SPECIALS);
  return TRUE;
}

/* Takes one of a list. Without brackets, all of it is the address. FALSE if it is malformed. */
static gboolean
take_mailbox (const char **list, GString *name, GString *address)
{
  enum { BEFORE, WITHIN, AFTER } place = BEFORE;
  gboolean is_quoted = FALSE, is_sound = TRUE;
  const char *at = *list;

  for (; *at && (is_quoted || !strchr (",;", *at)); at++)
    if (place == AFTER)
      is_sound &= *at == ' ';
    else if (*at == '"')
      is_quoted = !is_quoted;
    else if (!is_quoted && *at == (place == BEFORE ? '<' : '>'))
      place++;
    else
      g_string_append_c (place == BEFORE ? name : address, *at == '\\' && at[1] ? *++at : *at);
  *list = at + (*at != '\0');
  if (place == BEFORE) {
    g_string_assign (address, name->str);
    g_string_truncate (name, 0);
  }
  g_string_truncate (address, strlen (g_strstrip (address->str)));
  return is_sound && !is_quoted && place != WITHIN && (place == BEFORE || address->len);
}

static gboolean
is_address (const char *text)
{
  const char *at = strchr (text, '@');

  return strlen (text) <= LONGEST_ADDRESS && !mr_has_controls (text) && !strpbrk (text, SPECIALS " \t():")
         && g_utf8_validate (text, -1, NULL) && (!at || (at > text && at[1] && !strchr (at + 1, '@')));
}

static void
append_mailbox (GString *mail, const char *name, const char *address)
{
  g_autofree char *flat = flatten (name);

  if (!is_plain (flat, USUAL_LINE)) {
    append_encoded (mail, flat);
  } else if (*flat) {
    append_escaped (g_string_append_c (mail, '"'), flat, "\\\"");
    g_string_append_c (mail, '"');
  }
  g_string_append_printf (mail, *flat ? " <%s>" : "%s", address);
}

gboolean
mr_mail_add_addresses (GString *mail, const char *header, const char *list, const char *name,
                       GPtrArray *envelope, GError **error)
{
  guint count = 0;

  while (*list) {
    g_autoptr (GString) own_name = g_string_new (NULL), address = g_string_new (NULL);
    const char *start = list;

    if (!take_mailbox (&list, own_name, address) || !is_address (address->str)) {
      g_autofree char *written = g_strndup (start, list - start), *flat = flatten (written),
                      *shown = mr_show_reply (flat);

      return mr_fail (error, MR_ERROR_DATA,
                      "\"%s\" is no address such as ann@example.com or Ann <ann@example.com>", shown);
    }
    if (!address->len)
      continue;
    g_ptr_array_add (envelope, g_strconcat ("<", address->str, ">", NULL));
    if (header) {
      g_string_append_printf (mail, count++ ? "%.0s,\r\n " : "%s: ", header);
      append_mailbox (mail, own_name->len || !name ? own_name->str : name, address->str);
    }
  }
  g_string_append (mail, count ? "\r\n" : "");
  return TRUE;
}

/* Parts */

static const char *
type_of (const char *name)
{
  static const char *const types[][2] = {
    { ".csv", "text/csv" },
    { ".txt", "text/plain" },
    { ".log", "text/plain" },
    { ".html", "text/html" },
    { ".xml", "application/xml" },
    { ".json", "application/json" },
    { ".pdf", "application/pdf" },
    { ".zip", "application/zip" },
    { ".png", "image/png" },
    { ".jpg", "image/jpeg" },
    { ".xls", "application/vnd.ms-excel" },
    { ".xlsx", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet" },
  };
  const char *ending = strrchr (name, '.');

  for (gsize i = 0; ending && i < G_N_ELEMENTS (types); i++)
    if (g_ascii_strcasecmp (ending, types[i][0]) == 0)
      return types[i][1];
  return "application/octet-stream";
}

/* RFC 2231, in pieces of whole characters. */
static void
append_long_name (GString *mail, const char *name)
{
  for (guint piece = 0; *name; piece++) {
    g_autofree char *part = g_utf8_substring (name, 0, MIN (g_utf8_strlen (name, -1), NAME_PIECE));

    g_string_append_printf (mail, ";\r\n filename*%u*=%s", piece, piece ? "" : "UTF-8''");
    g_string_append_uri_escaped (mail, part, NULL, FALSE);
    name += strlen (part);
  }
}

void
mr_mail_begin_attachment (GString *mail, const char *name, const char *type)
{
  g_autofree char *flat = flatten (name);

  mr_mail_add_header (mail, "Content-Type", type ? type : type_of (flat));
  g_string_append (mail, "Content-Transfer-Encoding: base64\r\nContent-Disposition: attachment");
  if (is_plain (flat, USUAL_LINE) && !strpbrk (flat, "\"\\"))
    g_string_append_printf (mail, "; filename=\"%s\"", flat);
  else
    append_long_name (mail, flat);
  g_string_append (mail, "\r\n\r\n");
}

void
mr_mail_add_text (GString *mail, const char *subtype, const char *text)
{
  g_autofree char *valid = g_utf8_make_valid (text, -1);
  g_autoptr (GString) lines = g_string_new (NULL);
  gboolean is_simple = TRUE;
  gsize length = 0;

  for (const char *at = valid; *at; at++) {
    gboolean is_break = *at == '\n' || *at == '\r';

    at += at[0] == '\r' && at[1] == '\n';
    length = is_break ? 0 : length + 1;
    /* A lone period ends a mail, and is safest never sent. */
    is_simple &= length <= LONGEST_LINE && (is_break || *at == '\t' || g_ascii_isprint (*at))
                 && !(length == 1 && *at == '.');
    g_string_append_len (lines, is_break ? "\r\n" : at, is_break ? 2 : 1);
  }
  g_string_append_printf (mail,
                          "Content-Type: text/%s; charset=utf-8\r\nContent-Transfer-Encoding: %s\r\n\r\n",
                          subtype, is_simple ? "7bit" : "base64");
  if (is_simple)
    g_string_append (mail, lines->str);
  else
    mr_append_base64_lines (mail, lines->str, lines->len);
}
