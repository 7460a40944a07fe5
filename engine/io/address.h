/* The parts of a URL, and who logs in there. A URL may hold a password or a token, so no message quotes one:
 * messages use mr_address_show(). */
#pragma once

#include <glib.h>
#include <string.h>

/* What the URL leaves out is NULL, or 0. */
typedef struct {
  char *scheme;          /* in lower case */
  char *user, *password; /* decoded */
  char *host;            /* an IPv6 address has no brackets */
  int port;
  char *path;  /* as written, and "" if there is none. Without `//` it is all that follows the scheme. */
  char *query; /* as written */
} MrAddress;

MrAddress *mr_address_parse (const char *url, GError **error);
void mr_address_free (MrAddress *address);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrAddress, mr_address_free)

/* The URL without its password, its query, and a user's name that holds the password. Of one without a host,
 * only the scheme. */
char *mr_address_show (const MrAddress *address);

/* Takes out of a server's or a library's message what may tell the password: a user's name that holds it, and
 * the options after it in the query, which are the rest of it if it has an & that is not escaped. */
void mr_address_censor (const MrAddress *address, GError *error);

/* Puts *** for it, but not within a longer word, where the gap would tell what a short password is. Says
 * whether it did. Inline, for the drivers. */
static inline gboolean
mr_hide_word (GString *text, const char *secret)
{
  gssize size = (gssize) strlen (secret);
  gboolean has_hidden = FALSE;

  for (const char *found = text->str; size && (found = strstr (found, secret));) {
    gssize at = found - text->str;
    gboolean is_part = (at > 0 && g_ascii_isalnum (found[-1])) || g_ascii_isalnum (found[size]);

    if (!is_part)
      g_string_insert (g_string_erase (text, at, size), at, "***");
    has_hidden |= !is_part;
    found = text->str + at + (is_part ? 1 : strlen ("***"));
  }
  return has_hidden;
}

/* The query as decoded names and values, in turn. */
GStrv mr_address_options (const MrAddress *address, GError **error);
