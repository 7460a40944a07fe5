/* Cuts the text of a copybook into words, under one assumption about its margins. */
#pragma once

#include "engine/data/text.h"

typedef enum {
  MR_TOKEN_END,
  MR_TOKEN_WORD, /* also a number or a picture */
  MR_TOKEN_LITERAL,
  MR_TOKEN_PERIOD,
  MR_TOKEN_PSEUDO_TEXT, /* == */
} MrCobolTokenKind;

typedef struct {
  MrCobolTokenKind kind;
  guint line;
  const char *text;   /* of a literal, without its quotes */
  const char *prefix; /* of a literal: "", "X", "N" and so on */
} MrToken;

typedef struct {
  MrToken *tokens; /* the last is MR_TOKEN_END */
  gsize count;
} MrTokens;

typedef enum {
  MR_RIGHT_CUT,      /* columns 73 and up are ignored */
  MR_RIGHT_NUMBERED, /* only a line number there is */
  MR_RIGHT_OPEN,     /* lines are read to their end */
} MrRightMargin;

typedef struct {
  gboolean free; /* columns 1 to 6 hold code */
  MrRightMargin right;
} MrMarginReading;

/* What the lines, comments aside, have in their margins. */
typedef struct {
  gboolean words_at_left; /* something other than a sequence number or the start of a comment */
  guint star_at_left;     /* the first line with a `*` there and code after column 7, or 0 */
  guint text_at_right;    /* the first line with anything after column 72, or 0 */
  gboolean code_at_right; /* some of that follows a tab, crosses column 72 or 80, or ends in a period */
} MrMarginUse;

MrMarginUse mr_tokens_survey (MrText source);

/* On failure `*line` is the line at fault, which the error does not give. */
gboolean mr_tokens_read (MrText source, MrMarginReading reading, MrArena *arena, MrTokens *tokens,
                         guint *line, GError **error);

/* Whether the token is that word, in any case. */
static inline gboolean
mr_token_is (const MrToken *token, const char *word)
{
  return token->kind == MR_TOKEN_WORD && g_ascii_strcasecmp (token->text, word) == 0;
}

/* Words are equal in any case. */
gboolean mr_token_equal (const MrToken *a, const MrToken *b);
