/* The statements of a copybook: data descriptions, COPY, and those that are passed over. */
#include "formats/cobol/layout/entry-private.h"

/* A reserved word is a name where it can start no clause, as in `05 VALUE PIC X`. */
static gboolean
has_name (const MrToken *token)
{
  if (ends_entry (token))
    return FALSE;
  return !mr_entry_starts_clause (token)
         || (is_one_of (token, "VALUE VALUES SIGN USAGE INDEX POINTER BLANK LEADING TRAILING")
             && is_one_of (token + 1, "PIC PICTURE"));
}

static gboolean
read_data_entry (Parser *parser)
{
  MrEntry *entry = parser->entry;
  guint64 level = 0;

  if (!is_digits (parser->at) || strlen (parser->at->text) > 2)
    return expected (parser, "a level number");
  level = g_ascii_strtoull (parser->at->text, NULL, 10);
  if (level == 0 || (level > MR_LEVEL_DEEPEST && !is_one_of (parser->at, "66 77 78 88")))
    return expected (parser, "a level from 01 to 49, or 66, 77, 78 or 88");
  parser->at++;
  entry->level = level;
  if (!take (parser, "FILLER") && has_name (parser->at) && !read_name (parser, &entry->name))
    return FALSE;
  if (level == MR_LEVEL_RECORD && take (parser, "CONSTANT")) {
    entry->level = MR_LEVEL_CONSTANT;
    take (parser, "IS");
    take (parser, "GLOBAL");
    parser->at -= !mr_token_is (parser->at, "AS");
    return mr_entry_read_values (parser);
  }
  return mr_entry_read_clauses (parser);
}

static gboolean
read_operand (Parser *parser, MrTokens *operand)
{
  const MrToken *start = parser->at;

  if (start->kind == MR_TOKEN_PSEUDO_TEXT) {
    for (start = ++parser->at; parser->at->kind != MR_TOKEN_PSEUDO_TEXT; parser->at++)
      if (parser->at->kind == MR_TOKEN_END || parser->at - start >= MR_LONGEST_REPLACEMENT)
        return expected (parser, "==");
    *operand = (MrTokens){ (MrToken *) start, parser->at++ - start };
    return TRUE;
  }
  if (ends_entry (start))
    return expected (parser, "a word, a literal or ==text==");
  *operand = (MrTokens){ (MrToken *) parser->at++, 1 };
  return TRUE;
}

static gboolean
read_replacement (Parser *parser)
{
  MrEntry *entry = parser->entry;
  MrReplacement replacement = { .kind = take (parser, "LEADING")    ? MR_REPLACE_LEADING
                                        : take (parser, "TRAILING") ? MR_REPLACE_TRAILING
                                                                    : MR_REPLACE_WHOLE };

  if (entry->n_replacements == MR_MOST_REPLACEMENTS)
    return mr_fail (parser->error, MR_ERROR_INVALID, "a COPY may replace %d things at most",
                    MR_MOST_REPLACEMENTS);
  if (!read_operand (parser, &replacement.from))
    return FALSE;
  if (replacement.from.count == 0)
    return mr_fail (parser->error, MR_ERROR_INVALID, "==== gives nothing to replace");
  if (!take (parser, "BY"))
    return expected (parser, "BY");
  if (!read_operand (parser, &replacement.to))
    return FALSE;
  mr_arena_append (parser->arena, entry->replacements, entry->n_replacements, replacement);
  return TRUE;
}

static gboolean
read_file_name (Parser *parser, const char **name)
{
  if ((parser->at->kind != MR_TOKEN_WORD && parser->at->kind != MR_TOKEN_LITERAL)
      || !g_utf8_validate (parser->at->text, -1, NULL))
    return expected (parser, "the name of a copybook");
  *name = parser->at++->text;
  return TRUE;
}

static gboolean
read_copy (Parser *parser)
{
  parser->entry->level = MR_LEVEL_COPY;
  if (!read_file_name (parser, &parser->entry->name)
      || (take (parser, "OF IN") && !read_file_name (parser, &parser->entry->library)))
    return FALSE;
  if (take (parser, "SUPPRESS"))
    take (parser, "PRINTING");
  if (take (parser, "REPLACING"))
    do
      if (!read_replacement (parser))
        return FALSE;
    while (!ends_entry (parser->at));
  return ends_entry (parser->at) || expected (parser, "REPLACING or a period");
}

/* A picture in a file description means that its period is lost, and a record would be skipped with it. */
static gboolean
skip_file_description (Parser *parser)
{
  for (; !ends_entry (parser->at); parser->at++)
    if (is_one_of (parser->at, "PIC PICTURE"))
      return expected (parser, "the period that ends the FD");
  return TRUE;
}

static gboolean
skip_sql (Parser *parser)
{
  if (mr_token_is (parser->at, "SQL") && mr_token_is (parser->at + 1, "INCLUDE")) {
    parser->at += 2;
    parser->entry->level = MR_LEVEL_COPY;
    return read_file_name (parser, &parser->entry->name)
           && (take (parser, "END-EXEC") || expected (parser, "END-EXEC"));
  }
  while (!take (parser, "END-EXEC"))
    if (parser->at++->kind == MR_TOKEN_END) {
      parser->at--;
      return expected (parser, "END-EXEC");
    }
  return TRUE;
}

/* What describes no data leaves the entry without a level and a name. */
static gboolean
read_statement (Parser *parser)
{
  if (parser->at->kind == MR_TOKEN_PERIOD || is_one_of (parser->at, LISTING_WORDS)) {
    parser->at++;
    return TRUE;
  }
  if ((mr_token_is (parser->at, "TITLE") && parser->at[1].kind == MR_TOKEN_LITERAL)
      || (mr_token_is (parser->at, "DATA") && mr_token_is (parser->at + 1, "DIVISION"))
      || mr_token_is (parser->at + 1, "SECTION")) {
    parser->at += 2;
    return TRUE;
  }
  if (take (parser, "FD SD"))
    return skip_file_description (parser);
  if (take (parser, "EXEC"))
    return skip_sql (parser);
  return take (parser, "COPY") ? read_copy (parser) : read_data_entry (parser);
}

gboolean
mr_entries_parse (const MrTokens *tokens, MrArena *arena, MrEntries *entries, guint *line, GError **error)
{
  MrEntry entry;
  Parser parser = { tokens->tokens, arena, &entry, error };

  *entries = (MrEntries){ 0 };
  while (parser.at->kind != MR_TOKEN_END) {
    entry = (MrEntry){ .line = parser.at->line };
    if (!read_statement (&parser)) {
      *line = parser.at->line;
      return FALSE;
    }
    if (entry.level || entry.name)
      mr_arena_append (arena, entries->entries, entries->count, entry);
  }
  return TRUE;
}

gboolean
mr_entry_parse_picture (MrEntry *entry, const char *text, MrArena *arena, GError **error)
{
  MrTokens tokens;
  guint line;
  /* The word before it keeps a picture that starts with a star from being a comment. */
  const char *source = mr_arena_printf (arena, "PIC %s", text);

  if (!mr_tokens_read (mr_text_of (source), (MrMarginReading){ TRUE, MR_RIGHT_OPEN }, arena, &tokens, &line,
                       error))
    return FALSE;

  Parser parser = { tokens.tokens + 1, arena, entry, error };
  if ((!mr_entry_starts_clause (parser.at) && !mr_entry_read_picture_string (&parser))
      || !mr_entry_read_clauses (&parser))
    return FALSE;
  parser.at += parser.at->kind == MR_TOKEN_PERIOD;
  return parser.at->kind == MR_TOKEN_END || expected (&parser, "the end");
}
