/* The parts of a URL, and who logs in there. A URL may hold a password or a token, so no message quotes one:
 * messages use mr_address_show(). */
#pragma once

#include <glib.h>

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

/* The URL without its password and its query. Of one without a host, only the scheme. */
char *mr_address_show (const MrAddress *address);

/* The query as decoded names and values, in turn. */
GStrv mr_address_options (const MrAddress *address, GError **error);
