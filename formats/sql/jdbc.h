/* Java's database URLs as Millrace's. */
#pragma once

#include <glib.h>

/* The URL that a `jdbc:` one stands for. What follows `jdbc:` may also be one of Millrace's own, with JDBC's
 * properties after a semicolon. Errors quote nothing of it but a property's name.
 *
 * `zone` is set to the time zone that it names for the server, or NULL. */
char *mr_sql_from_jdbc (const char *url, char **zone, GError **error);

/* The same for the properties alone, of a database that has one of Millrace's schemes: the part of a URL that
 * follows the `?`. A user or password among them is left out. */
char *mr_sql_jdbc_options (const char *scheme, const char *properties, char **zone, GError **error);
