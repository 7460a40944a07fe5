/* Bytes as the page's hex view takes them. */
#pragma once

#include "designer/answers/answer.h"
#include "formats/text/codepage.h"

/* As text, with two digits for each. */
void mr_say_hex (MrAnswer *answer, const char *key, MrText bytes);

/* A list with the character of each of the 256 bytes, or "" where it has none that can be seen. */
void mr_say_characters (MrAnswer *answer, const char *key, const MrCodePage *page);
