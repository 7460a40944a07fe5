#include "designer/answers/bytes.h"

void
mr_say_hex (MrAnswer *answer, const char *key, MrText bytes)
{
  g_autoptr (MrArena) arena = mr_arena_new ();

  mr_say_text (answer, key, mr_text_to_string (mr_text_hex (bytes, arena), arena));
}

void
mr_say_characters (MrAnswer *answer, const char *key, const MrCodePage *page)
{
  mr_say_list (answer, key);
  for (guint byte = 0; byte < G_N_ELEMENTS (page->to_utf8); byte++) {
    char text[sizeof page->to_utf8[0]] = "";

    if (page->single_byte)
      memcpy (text, page->to_utf8[byte], page->to_utf8[byte][3]);
    else if (page->to_ascii[byte] < 0x80)
      text[0] = (char) page->to_ascii[byte];

    gunichar character = g_utf8_get_char (text);
    mr_say_text (answer, NULL,
                 g_unichar_isprint (character) && !g_unichar_iszerowidth (character) ? text : "");
  }
  mr_say_end (answer);
}
