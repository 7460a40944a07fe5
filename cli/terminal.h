/* What the commands themselves say to people. */
#pragma once

#include <glib.h>
#include <stdio.h>

/* Prints `millrace: error: ...` on standard error, and gives `exit_code` back. */
int mr_complain (int exit_code, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Prints a term and, beside or under it, a paragraph that is wrapped to the usual width. */
void mr_print_entry (const char *term, const char *paragraph, int indent);

/* 1,234,567 */
char *mr_format_count (guint64 count);
