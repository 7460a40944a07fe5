/* The REPLACING phrase of COPY. */
#pragma once

#include "formats/cobol/layout/tokens.h"

typedef enum { MR_REPLACE_WHOLE, MR_REPLACE_LEADING, MR_REPLACE_TRAILING } MrReplaceKind;

/* Neither run of tokens has an MR_TOKEN_END. */
typedef struct {
  MrReplaceKind kind;
  MrTokens from, to;
} MrReplacement;

enum { MR_MOST_REPLACEMENTS = 256, MR_LONGEST_REPLACEMENT = 256 };

/* The first replacement that matches wins, and what it puts in is not looked at again. A colon or a bracket
 * ends a word, so ==:TAG:== matches in :TAG:-NAME, and ==10== in X(10). FALSE if the result would have more
 * than `most` bytes of text. */
gboolean mr_replacing_apply (const MrReplacement *replacements, gsize count, gsize most, MrArena *arena,
                             MrTokens *tokens);
