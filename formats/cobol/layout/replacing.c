#include "formats/cobol/layout/replacing.h"

typedef struct {
  const MrReplacement *replacements;
  gsize count;
  MrArena *arena;
  MrTokens out;
  gssize room;
} Replacer;

static void
put (Replacer *replacer, MrToken token, guint line)
{
  token.line = line;
  replacer->room -= (gssize) strlen (token.text) + 1;
  mr_arena_append (replacer->arena, replacer->out.tokens, replacer->out.count, token);
}

static gboolean
matches_tokens (const MrReplacement *replacement, const MrToken *at)
{
  for (gsize i = 0; i < replacement->from.count; i++)
    if (!mr_token_equal (&replacement->from.tokens[i], &at[i]))
      return FALSE;
  return replacement->kind == MR_REPLACE_WHOLE;
}

static gboolean
is_boundary (const char *word, const char *at)
{
  return at == word || strchr (":()", at[0]) || strchr (":()", at[-1]);
}

/* The size of the part of `word` that the replacement matches at `at`, or 0. */
static gsize
matches_part (const MrReplacement *replacement, const char *word, const char *at)
{
  const MrToken *from = replacement->from.tokens;
  if (replacement->from.count != 1 || from->kind != MR_TOKEN_WORD || replacement->to.count > 1
      || (*at | ' ') != (*from->text | ' '))
    return 0;

  gsize size = strlen (from->text);
  if (g_ascii_strncasecmp (at, from->text, size) != 0)
    return 0;
  switch (replacement->kind) {
  case MR_REPLACE_LEADING:
    return at == word ? size : 0;
  case MR_REPLACE_TRAILING:
    return at[size] ? 0 : size;
  default:
    return is_boundary (word, at) && is_boundary (word, at + size) ? size : 0;
  }
}

static void
replace_parts (Replacer *replacer, MrToken token)
{
  g_autoptr (GString) word = g_string_new (NULL);

  for (const char *at = token.text; *at && (gssize) word->len <= replacer->room;) {
    const MrReplacement *replacement = replacer->replacements;
    gsize size = 0;

    for (gsize i = 0; i < replacer->count && !size; i++)
      size = matches_part (replacement = &replacer->replacements[i], token.text, at);
    if (!size)
      g_string_append_c (word, *at++);
    else if (replacement->to.count)
      g_string_append (word, replacement->to.tokens->text);
    at += size;
  }
  token.text = mr_arena_printf (replacer->arena, "%s", word->str);
  if (word->len)
    put (replacer, token, token.line);
}

/* Gives how many tokens it took. */
static gsize
replace_at (Replacer *replacer, const MrToken *at)
{
  for (gsize i = 0; i < replacer->count; i++) {
    const MrReplacement *replacement = &replacer->replacements[i];

    if (!matches_tokens (replacement, at))
      continue;
    for (gsize j = 0; j < replacement->to.count; j++)
      put (replacer, replacement->to.tokens[j], at->line);
    return replacement->from.count;
  }
  if (at->kind == MR_TOKEN_WORD)
    replace_parts (replacer, *at);
  else
    put (replacer, *at, at->line);
  return 1;
}

gboolean
mr_replacing_apply (const MrReplacement *replacements, gsize count, gsize most, MrArena *arena,
                    MrTokens *tokens)
{
  Replacer replacer = { replacements, count, arena, .room = (gssize) most };

  if (count == 0)
    return TRUE;
  for (gsize i = 0; i < tokens->count && replacer.room >= 0;)
    i += replace_at (&replacer, &tokens->tokens[i]);
  *tokens = replacer.out;
  return replacer.room >= 0;
}
