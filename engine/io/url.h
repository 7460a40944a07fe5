/* The URLs of HTTP, and text that must stay text in them. */
#pragma once

#include <glib.h>

/* Whether it starts with http:// or https://. */
gboolean mr_is_web_url (const char *text);

/* Adds a value to a URL so far, as a part of one segment or of one value of the query. It can be the host
 * only where the host starts. To a text that is no such URL it is added as it is. */
gboolean mr_url_insert (GString *url, const char *value, GError **error);

/* Adds segments to the end of the URL's path. Only slashes and %XX keep their meaning. */
gboolean mr_url_add_path (GString *url, const char *path, GError **error);

/* Adds NAME=VALUE to the query. */
void mr_url_add_query (GString *url, const char *name, const char *value);

/* The same for the body of a form. */
void mr_form_add (GString *form, const char *name, const char *value);

/* For g_free(): with spaces, controls and what is not ASCII encoded, and without a fragment. */
char *mr_url_tidy (const char *url);
