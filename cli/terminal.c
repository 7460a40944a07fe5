#include "cli/terminal.h"

#include <string.h>

enum { WIDTH = 100, TERM_WIDTH = 30 };

int
mr_complain (int exit_code, const char *format, ...)
{
  va_list args;

  va_start (args, format);
  g_autofree char *message = g_strdup_vprintf (format, args);
  va_end (args);
  fprintf (stderr, "millrace: error: %s\n", message);
  return exit_code;
}

void
mr_print_entry (const char *term, const char *paragraph, int indent)
{
  g_auto (GStrv) words = g_strsplit (paragraph, " ", 0);
  int column = printf ("%*s%s", indent, "", term);

  for (gsize i = 0; words[i]; i++) {
    if (i == 0 ? column + 2 > TERM_WIDTH : column + 1 + (int) strlen (words[i]) > WIDTH) {
      putchar ('\n');
      column = 0;
    }
    column += printf ("%*s%s", MAX (TERM_WIDTH - column, 1), "", words[i]);
  }
  putchar ('\n');
}

char *
mr_format_count (guint64 count)
{
  GString *text = g_string_new (NULL);

  g_string_printf (text, "%" G_GUINT64_FORMAT, count);
  for (gssize at = (gssize) text->len - 3; at > 0; at -= 3)
    g_string_insert_c (text, at, ',');
  return g_string_free (text, FALSE);
}
