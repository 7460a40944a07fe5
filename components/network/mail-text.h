/* The headers of a mail, in which any text stays text. */
#pragma once

#include <glib.h>

/* An MrInserter for a list of addresses: no comma, bracket or quote in the value has a meaning. */
gboolean mr_insert_in_addresses (GString *text, const char *value, GError **error);

/* Reads `ADDRESS` or `NAME <ADDRESS>`, separated by commas or semicolons. It adds each as <ADDRESS> to
 * `envelope`, and unless `header` is NULL appends that header. `name`, unless NULL, is that of those without.
 */
gboolean mr_mail_add_addresses (GString *mail, const char *header, const char *list, const char *name,
                                GPtrArray *envelope, GError **error);

/* A line break in the value becomes a space. */
void mr_mail_add_header (GString *mail, const char *header, const char *value);

/* The headers of an attachment's part, and the empty line after them. `type` may be NULL. */
void mr_mail_begin_attachment (GString *mail, const char *name, const char *type);

/* The headers of a part of text, the empty line and the text. */
void mr_mail_add_text (GString *mail, const char *subtype, const char *text);
