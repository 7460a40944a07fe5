/* The case of a character as Java has it. GLib gives one only to letters, and Unicode also to a few others,
 * such as the Roman numerals and the letters in circles. */
#pragma once

#include <glib.h>

gboolean mr_char_is_upper (gunichar c);
gboolean mr_char_is_lower (gunichar c);

gunichar mr_char_to_upper (gunichar c);
gunichar mr_char_to_lower (gunichar c);
gunichar mr_char_to_title (gunichar c);

/* As String.equalsIgnoreCase() compares it. */
static inline gunichar
mr_char_fold (gunichar c)
{
  return c < 0x80 ? c + (c - 'A' < 26 ? 'a' - 'A' : 0) : mr_char_to_lower (mr_char_to_upper (c));
}
