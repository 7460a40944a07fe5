#include "engine/io/address.h"

#include "engine/data/error.h"

#include <string.h>

static gboolean
refuse (GError **error)
{
  return mr_fail (
      error, MR_ERROR_INVALID,
      "this is not a URL of the form SCHEME://USER@HOST:PORT/PATH. In a user's name or a password, "
      "write / as %%2F, ? as %%3F, # as %%23 and %% as %%25");
}

/* A password that starts with digits and has a slash looks like a port and a path, which messages show. */
static gboolean
may_hide_password (const MrAddress *address, const char *fragment)
{
  if (address->user || g_str_has_prefix (address->scheme, "http"))
    return FALSE;
  return fragment || (address->port && strchr (address->path, '@'))
         || (address->query && address->query[strcspn (address->query, "=@")] == '@');
}

static gboolean
split (const char *url, MrAddress *address)
{
  GUriFlags flags = G_URI_FLAGS_PARSE_RELAXED | G_URI_FLAGS_HAS_PASSWORD | G_URI_FLAGS_ENCODED_PATH
                    | G_URI_FLAGS_ENCODED_QUERY;
  g_autofree char *fragment = NULL;

  /* GLib's errors quote the text. */
  if (!g_uri_split_with_user (url, flags, NULL, &address->user, &address->password, NULL, &address->host,
                              &address->port, &address->path, &address->query, &fragment, NULL))
    return FALSE;
  address->port = MAX (address->port, 0);
  return !may_hide_password (address, fragment);
}

MrAddress *
mr_address_parse (const char *url, GError **error)
{
  g_autoptr (MrAddress) address = g_new0 (MrAddress, 1);

  if (!url[strspn (url, " \t")])
    return mr_fail (error, MR_ERROR_INVALID, "it is empty"), NULL;
  address->scheme = g_strdup (g_uri_peek_scheme (url));

  const char *rest = address->scheme ? strchr (url, ':') + 1 : NULL;
  if (rest && !g_str_has_prefix (rest, "//"))
    address->path = g_strdup (rest);
  else if (!rest || !split (url, address))
    return refuse (error), NULL;
  return g_steal_pointer (&address);
}

void
mr_address_free (MrAddress *address)
{
  g_free (address->scheme);
  g_free (address->user);
  g_free (address->password);
  g_free (address->host);
  g_free (address->path);
  g_free (address->query);
  g_free (address);
}

/* The first option of the query that is a password, and all that follow it; NULL if there is none. */
static char **
from_password (char **options)
{
  while (options && *options && !strcasestr (*options, "password") && !strcasestr (*options, "pwd"))
    options += 2;
  return options && *options ? options : NULL;
}

static gboolean
has_password_in (const MrAddress *address, char **options, const char *user)
{
  char **option = from_password (options);
  const char *password = address->password ? address->password : option ? option[1] : "";

  return user && *password && strcasestr (user, password);
}

char *
mr_address_show (const MrAddress *address)
{
  if (!address->host)
    return g_strconcat (address->scheme, ":", NULL);

  g_auto (GStrv) options = mr_address_options (address, NULL);
  const char *user = has_password_in (address, options, address->user) ? NULL : address->user;
  return g_uri_join_with_user (G_URI_FLAGS_ENCODED_PATH, address->scheme, user, NULL, NULL, address->host,
                               address->port ? address->port : -1, address->path, NULL, NULL);
}

void
mr_address_censor (const MrAddress *address, GError *error)
{
  g_auto (GStrv) options = mr_address_options (address, NULL);
  GString *text = g_string_new (error->message);
  gboolean has_hidden = FALSE;

  if (has_password_in (address, options, address->user))
    mr_hide_word (text, address->user);
  for (char **option = options; option && *option; option += 2)
    if (has_password_in (address, options, option[1]))
      mr_hide_word (text, option[1]);
  for (char **password = from_password (options), **word = password ? password + 2 : NULL; word && *word;
       word++)
    has_hidden |= mr_hide_word (text, *word);
  if (has_hidden)
    g_string_append (text,
                     ". What follows the password in the URL is not shown: write & in a password as %26");
  g_free (error->message);
  error->message = g_string_free (text, FALSE);
}

GStrv
mr_address_options (const MrAddress *address, GError **error)
{
  g_autoptr (GStrvBuilder) options = g_strv_builder_new ();
  g_auto (GStrv) pairs = g_strsplit (address->query ? address->query : "", "&", -1);

  for (char **pair = pairs; *pair; pair++) {
    const char *equals = strchr (*pair, '=');
    g_autofree char *name = equals ? g_uri_unescape_segment (*pair, equals, NULL) : NULL;
    g_autofree char *value = name ? g_uri_unescape_string (equals + 1, NULL) : NULL;

    if (value)
      g_strv_builder_add_many (options, name, value, NULL);
    else if (**pair)
      return mr_fail (
                 error, MR_ERROR_INVALID,
                 "option %d of the URL is not of the form NAME=VALUE, with & written %%26 and %% as %%25",
                 (int) (pair - pairs) + 1),
             NULL;
  }
  return g_strv_builder_end (options);
}
