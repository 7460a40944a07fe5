/* A place among the tokens of a copybook, for entry.c and clauses.c. */
#pragma once

#include "engine/data/error.h"
#include "formats/cobol/layout/entry.h"

#define LISTING_WORDS "EJECT SKIP1 SKIP2 SKIP3"

typedef struct {
  const MrToken *at;
  MrArena *arena;
  MrEntry *entry;
  GError **error;
} Parser;

/* `words` has spaces between its words. */
static inline gboolean
is_one_of (const MrToken *token, const char *words)
{
  gsize size = token->kind == MR_TOKEN_WORD ? strlen (token->text) : 0;

  while (size && *words) {
    gsize length = strcspn (words, " ");

    if (length == size && g_ascii_strncasecmp (words, token->text, size) == 0)
      return TRUE;
    words += length + (words[length] == ' ');
  }
  return FALSE;
}

static inline gboolean
take (Parser *parser, const char *words)
{
  gboolean found = is_one_of (parser->at, words);

  parser->at += found;
  return found;
}

static inline const char *
show (const Parser *parser)
{
  return parser->at->kind == MR_TOKEN_END ? "the end"
                                          : mr_text_show (mr_text_of (parser->at->text), parser->arena);
}

static inline gboolean
expected (const Parser *parser, const char *what)
{
  return mr_fail (parser->error, MR_ERROR_INVALID, "expected %s, but found %s", what, show (parser));
}

static inline gboolean
is_digits (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD && !token->text[strspn (token->text, "0123456789")];
}

/* Colons and brackets mark what a COPY was meant to replace. */
static inline gboolean
is_name (const MrToken *token)
{
  if (token->kind != MR_TOKEN_WORD || is_digits (token) || !g_utf8_validate (token->text, -1, NULL))
    return FALSE;
  for (const char *at = token->text; *at; at++)
    if (!g_ascii_isalnum (*at) && !strchr ("-_#@$:()", *at) && (guint8) *at < 0x80)
      return FALSE;
  return token->text[strspn (token->text, "-:()")] != '\0';
}

static inline gboolean
read_name (Parser *parser, const char **name)
{
  if (!is_name (parser->at))
    return expected (parser, "a name");

  char *out = mr_arena_bytes (parser->arena, strlen (parser->at->text) + 1);
  *name = out;
  for (const char *at = parser->at++->text; *at; at++)
    if (!strchr (":()", *at))
      *out++ = *at;
  *out = '\0';
  return TRUE;
}

static inline gboolean
ends_entry (const MrToken *token)
{
  return token->kind == MR_TOKEN_PERIOD || token->kind == MR_TOKEN_END || mr_token_is (token, "COPY");
}

gboolean mr_entry_starts_clause (const MrToken *token);

/* All up to the end of the entry. */
gboolean mr_entry_read_clauses (Parser *parser);

/* From the word before the values. */
gboolean mr_entry_read_values (Parser *parser);

gboolean mr_entry_read_picture_string (Parser *parser);
