#include "engine/io/url.h"

#include "engine/data/error.h"

#include <string.h>

gboolean
mr_is_web_url (const char *text)
{
  return g_ascii_strncasecmp (text, "http://", strlen ("http://")) == 0
         || g_ascii_strncasecmp (text, "https://", strlen ("https://")) == 0;
}

/* Where the host and its port end. */
static const char *
after_host (const char *url)
{
  const char *host = strstr (url, "://") + strlen ("://");

  return host + strcspn (host, "/?#");
}

static gboolean
refuse_dots (GError **error)
{
  return mr_fail (error, MR_ERROR_DATA,
                  "a value cannot make . or .. of a segment, which would lead elsewhere");
}

static gboolean
is_dots (const char *segment)
{
  g_autofree char *plain = g_uri_unescape_string (segment, NULL);

  return plain && (g_str_equal (plain, ".") || g_str_equal (plain, ".."));
}

gboolean
mr_url_insert (GString *url, const char *value, GError **error)
{
  if (!mr_is_web_url (url->str)) {
    g_string_append (url, value);
    return TRUE;
  }

  gboolean in_host = !*after_host (url->str);
  char last = url->str[url->len - 1];
  if (in_host && !strchr ("/:@", last))
    return mr_fail (error, MR_ERROR_INVALID,
                    "this ${...} would become part of the host's name. Put a / before it");
  g_string_append_uri_escaped (url, value, in_host && last != ':' ? ":" : NULL, FALSE);
  return strchr (url->str, '?') || !is_dots (strrchr (url->str, '/') + 1) || refuse_dots (error);
}

gboolean
mr_url_add_path (GString *url, const char *path, GError **error)
{
  gsize end = strcspn (url->str, "?#");
  g_autofree char *rest = g_strdup (url->str + end);
  g_auto (GStrv) segments = g_strsplit (path + (*path == '/'), "/", -1);

  if (!*segments)
    return TRUE;
  g_string_truncate (url, end - (end && url->str[end - 1] == '/'));
  for (char **segment = segments; *segment; segment++) {
    g_autofree char *decoded = g_uri_unescape_string (*segment, NULL);

    if (is_dots (*segment))
      return refuse_dots (error);
    g_string_append_c (url, '/');
    g_string_append_uri_escaped (url, *segment, decoded ? "%!$&'()*+,;=:@" : "!$&'()*+,;=:@", FALSE);
  }
  g_string_append (url, rest);
  return TRUE;
}

static void
add_pair (GString *text, const char *name, const char *value)
{
  g_string_append_c (g_string_append_uri_escaped (text, name, NULL, FALSE), '=');
  g_string_append_uri_escaped (text, value, NULL, FALSE);
}

void
mr_url_add_query (GString *url, const char *name, const char *value)
{
  g_string_truncate (url, strcspn (url->str, "#"));
  if (!strchr (url->str, '?'))
    g_string_append_c (url, '?');
  else if (!strchr ("?&", url->str[url->len - 1]))
    g_string_append_c (url, '&');
  add_pair (url, name, value);
}

void
mr_form_add (GString *form, const char *name, const char *value)
{
  add_pair (g_string_append (form, form->len ? "&" : ""), name, value);
}

char *
mr_url_tidy (const char *url)
{
  const char *at = mr_is_web_url (url) ? after_host (url) : url;
  GString *tidy = g_string_new_len (url, at - url);

  for (; *at && *at != '#'; at++)
    if (g_ascii_isgraph (*at))
      g_string_append_c (tidy, *at);
    else
      g_string_append_printf (tidy, "%%%02X", (guint8) *at);
  return g_string_free (tidy, FALSE);
}
