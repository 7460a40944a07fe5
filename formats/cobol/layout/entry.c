#include "formats/cobol/layout/entry.h"

#include "engine/data/error.h"

typedef struct {
  const MrToken *at;
  MrArena *arena;
  MrEntry *entry;
  GError **error;
} Parser;

/* Words */

/* `words` has spaces between its words. */
static gboolean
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

static gboolean
take (Parser *parser, const char *words)
{
  gboolean found = is_one_of (parser->at, words);

  parser->at += found;
  return found;
}

static const char *
show (const Parser *parser)
{
  return parser->at->kind == MR_TOKEN_END ? "the end"
                                          : mr_text_show (mr_text_of (parser->at->text), parser->arena);
}

static gboolean
expected (const Parser *parser, const char *what)
{
  return mr_fail (parser->error, MR_ERROR_INVALID, "expected %s, but found %s", what, show (parser));
}

static gboolean
is_digits (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD && !token->text[strspn (token->text, "0123456789")];
}

static gboolean
is_number (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD && strpbrk (token->text, "0123456789")
         && !token->text[strspn (token->text, "0123456789+-.,Ee")] && !g_ascii_isalpha (token->text[0]);
}

/* Colons and brackets mark what a COPY was meant to replace. */
static gboolean
is_name (const MrToken *token)
{
  if (token->kind != MR_TOKEN_WORD || is_digits (token) || !g_utf8_validate (token->text, -1, NULL))
    return FALSE;
  for (const char *at = token->text; *at; at++)
    if (!g_ascii_isalnum (*at) && !strchr ("-_#@$:()", *at) && (guint8) *at < 0x80)
      return FALSE;
  return token->text[strspn (token->text, "-:()")] != '\0';
}

static gboolean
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

static gboolean
read_qualified_name (Parser *parser, const char **name)
{
  g_autoptr (GString) whole = g_string_new (NULL);

  do {
    if (!read_name (parser, name))
      return FALSE;
    g_string_append_printf (whole, "%s%s", whole->len ? " OF " : "", *name);
  } while (take (parser, "OF IN"));
  *name = mr_arena_printf (parser->arena, "%s", whole->str);
  return TRUE;
}

int
mr_token_figurative (const MrToken *token)
{
  return is_one_of (token, "SPACE SPACES")                      ? ' '
         : is_one_of (token, "ZERO ZEROS ZEROES")               ? '0'
         : is_one_of (token, "QUOTE QUOTES")                    ? '"'
         : is_one_of (token, "LOW-VALUE LOW-VALUES NULL NULLS") ? 0
         : is_one_of (token, "HIGH-VALUE HIGH-VALUES")          ? 0xFF
                                                                : -1;
}

/* Clauses. Each function starts at the clause's first word. */

static gboolean starts_clause (const MrToken *token);

static gboolean
twice (const Parser *parser, const char *clause)
{
  return mr_fail (parser->error, MR_ERROR_INVALID, "this entry has a second %s. Is a period missing?",
                  clause);
}

static gboolean
read_picture_string (Parser *parser)
{
  const char **picture = &parser->entry->picture;

  if (parser->at->kind != MR_TOKEN_WORD)
    return expected (parser, "a picture");
  *picture = parser->at++->text;
  if (parser->at->kind == MR_TOKEN_WORD && parser->at->text[0] == '(')
    *picture = mr_arena_printf (parser->arena, "%s%s", *picture, parser->at++->text);
  if (!strrchr (*picture, '(') || strchr (strrchr (*picture, '('), ')'))
    return TRUE;
  parser->at--;
  return expected (parser, "a picture that closes its bracket");
}

static gboolean
read_picture (Parser *parser)
{
  if (parser->entry->picture)
    return twice (parser, "PICTURE");
  parser->at++;
  take (parser, "IS");
  return read_picture_string (parser);
}

static gboolean
read_byte_length (Parser *parser)
{
  guint64 size;

  parser->at++;
  take (parser, "IS");
  if (!g_ascii_string_to_unsigned (parser->at->text, 10, 1, MR_LONGEST_LAYOUT, &size, NULL))
    return expected (parser, "a number of bytes");
  parser->at++;
  parser->entry->size = size;
  return TRUE;
}

static const MrUsage *
usage_of (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD ? mr_usage_find (token->text) : NULL;
}

static gboolean
read_usage (Parser *parser)
{
  if (take (parser, "USAGE GROUP-USAGE"))
    take (parser, "IS");

  const MrUsage *usage = usage_of (parser->at);
  if (!usage)
    return expected (parser, "a usage such as DISPLAY, COMP or COMP-3");
  if (parser->entry->usage && parser->entry->usage != usage)
    return twice (parser, "USAGE");
  parser->at++;

  const MrUsage *without_sign = mr_usage_find (mr_arena_printf (parser->arena, "%s UNSIGNED", usage->name));
  parser->entry->usage = without_sign && take (parser, "UNSIGNED") ? without_sign : usage;
  if (without_sign)
    take (parser, "SIGNED");
  return TRUE;
}

static gboolean
read_sign (Parser *parser)
{
  if (take (parser, "SIGN"))
    take (parser, "IS");

  gboolean leading = take (parser, "LEADING");
  if (!leading && !take (parser, "TRAILING") && !mr_token_is (parser->at, "SEPARATE"))
    return expected (parser, "LEADING or TRAILING");
  if (take (parser, "SEPARATE")) {
    take (parser, "CHARACTER");
    parser->entry->sign = leading ? MR_SIGN_LEADING_SEPARATE : MR_SIGN_TRAILING_SEPARATE;
  } else {
    parser->entry->sign = leading ? MR_SIGN_LEADING : MR_SIGN_TRAILING;
  }
  return TRUE;
}

static gboolean
read_count (Parser *parser, const char **count)
{
  if (!is_digits (parser->at) && (!is_name (parser->at) || starts_clause (parser->at)))
    return expected (parser, "a number of entries");
  *count = parser->at++->text;
  return TRUE;
}

static gboolean
read_occurs (Parser *parser)
{
  MrEntry *entry = parser->entry;

  if (entry->most)
    return twice (parser, "OCCURS");
  parser->at++;
  if (!read_count (parser, &entry->most))
    return FALSE;
  if (take (parser, "TO")) {
    entry->least = entry->most;
    if (!read_count (parser, &entry->most))
      return FALSE;
  }
  take (parser, "TIMES TIME");
  return TRUE;
}

static gboolean
read_depending (Parser *parser)
{
  if (!parser->entry->most)
    return expected (parser, "OCCURS");
  parser->at++;
  take (parser, "ON");
  return read_qualified_name (parser, &parser->entry->depending_on);
}

static gboolean
skip_keys (Parser *parser)
{
  const char *name;

  parser->at++;
  take (parser, "KEY BY");
  take (parser, "IS ARE");
  do
    if (!read_qualified_name (parser, &name))
      return FALSE;
  while (is_name (parser->at) && !starts_clause (parser->at));
  return TRUE;
}

static gboolean
read_redefines (Parser *parser)
{
  parser->at++;
  if (!read_qualified_name (parser, &parser->entry->redefines))
    return FALSE;
  /* The item is a sibling, so qualifiers add nothing. */
  ((char *) parser->entry->redefines)[strcspn (parser->entry->redefines, " ")] = '\0';
  return TRUE;
}

static gboolean
read_renames (Parser *parser)
{
  parser->at++;
  return read_qualified_name (parser, &parser->entry->renames)
         && (!take (parser, "THRU THROUGH") || read_qualified_name (parser, &parser->entry->renames_through));
}

static gboolean
starts_literal (const MrToken *token)
{
  return token->kind == MR_TOKEN_LITERAL || is_number (token) || mr_token_is (token, "ALL")
         || mr_token_figurative (token) >= 0;
}

static gboolean
read_literal (Parser *parser, MrCobolLiteral *literal)
{
  literal->all = take (parser, "ALL");
  if (!starts_literal (parser->at) && (!is_name (parser->at) || starts_clause (parser->at)))
    return expected (parser, "a value");
  literal->token = *parser->at++;

  g_autoptr (GString) text = g_string_new (literal->token.text);
  for (; mr_token_is (parser->at, "&") && parser->at[1].kind == MR_TOKEN_LITERAL
         && g_str_equal (parser->at[1].prefix, literal->token.prefix);
       parser->at += 2)
    g_string_append (text, parser->at[1].text);
  literal->token.text = mr_arena_printf (parser->arena, "%s", text->str);
  return TRUE;
}

/* Only a condition has a list. Elsewhere a second number is the next level, after a lost period. */
static gboolean
read_values (Parser *parser)
{
  MrEntry *entry = parser->entry;

  parser->at++;
  take (parser, "IS ARE");
  do {
    MrValueRange range = { 0 };

    if (!read_literal (parser, &range.from)
        || (take (parser, "THRU THROUGH") && !read_literal (parser, &range.to)))
      return FALSE;
    mr_arena_append (parser->arena, entry->values, entry->n_values, range);
  } while (entry->level == MR_LEVEL_CONDITION && starts_literal (parser->at));
  return TRUE;
}

static gboolean
skip_when_false (Parser *parser)
{
  MrCobolLiteral literal;

  while (take (parser, "WHEN SET TO FALSE IS"))
    continue;
  return read_literal (parser, &literal);
}

static gboolean
read_synchronized (Parser *parser)
{
  parser->at++;
  take (parser, "LEFT RIGHT");
  parser->entry->synchronized = TRUE;
  return TRUE;
}

static gboolean
read_justified (Parser *parser)
{
  parser->at++;
  take (parser, "RIGHT");
  parser->entry->justified = TRUE;
  return TRUE;
}

static gboolean
read_blank_when_zero (Parser *parser)
{
  parser->at++;
  take (parser, "WHEN");
  parser->entry->blank_when_zero = TRUE;
  return take (parser, "ZERO ZEROS ZEROES") || expected (parser, "ZERO");
}

static gboolean
skip_word (Parser *parser)
{
  parser->at++;
  return TRUE;
}

static gboolean
skip_date_format (Parser *parser)
{
  parser->at += 2;
  take (parser, "IS");
  return is_name (parser->at) ? skip_word (parser) : expected (parser, "a date format such as YYXXXX");
}

typedef gboolean (*ClauseReader) (Parser *parser);

#define LISTING_WORDS "EJECT SKIP1 SKIP2 SKIP3"

static ClauseReader
clause_reader (const MrToken *token)
{
  static const struct {
    const char *words;
    ClauseReader read;
  } clauses[] = {
    { "PIC PICTURE", read_picture },
    { "VALUE VALUES", read_values },
    { "USAGE GROUP-USAGE", read_usage },
    { "OCCURS", read_occurs },
    { "DEPENDING", read_depending },
    { "ASCENDING DESCENDING INDEXED", skip_keys },
    { "REDEFINES", read_redefines },
    { "RENAMES", read_renames },
    { "SIGN LEADING TRAILING", read_sign },
    { "SYNC SYNCHRONIZED SYNCHRONISED", read_synchronized },
    { "JUST JUSTIFIED", read_justified },
    { "BLANK", read_blank_when_zero },
    { "BYTE-LENGTH", read_byte_length },
    { "WHEN FALSE", skip_when_false },
    { "IS EXTERNAL GLOBAL VOLATILE BASED " LISTING_WORDS, skip_word },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (clauses); i++)
    if (is_one_of (token, clauses[i].words))
      return clauses[i].read;
  if (mr_token_is (token, "DATE") && mr_token_is (token + 1, "FORMAT"))
    return skip_date_format;
  return usage_of (token) ? read_usage : NULL;
}

static gboolean
starts_clause (const MrToken *token)
{
  return clause_reader (token) != NULL;
}

static gboolean
ends_entry (const MrToken *token)
{
  return token->kind == MR_TOKEN_PERIOD || token->kind == MR_TOKEN_END || mr_token_is (token, "COPY");
}

static gboolean
read_clauses (Parser *parser)
{
  while (!ends_entry (parser->at)) {
    ClauseReader read = clause_reader (parser->at);

    if (!read && is_digits (parser->at))
      return mr_fail (parser->error, MR_ERROR_INVALID, "a period is missing before %s", show (parser));
    if (!read)
      return expected (parser, "a clause such as PIC, OCCURS or COMP-3, or a period");
    if (!read (parser))
      return FALSE;
  }
  return TRUE;
}

/* Entries */

/* A reserved word is a name where it can start no clause, as in `05 VALUE PIC X`. */
static gboolean
has_name (const MrToken *token)
{
  if (ends_entry (token))
    return FALSE;
  return !starts_clause (token)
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
    return read_values (parser);
  }
  return read_clauses (parser);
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
  if (parser->at->kind == MR_TOKEN_PERIOD || is_one_of (parser->at, LISTING_WORDS))
    return skip_word (parser);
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
  if ((!starts_clause (parser.at) && !read_picture_string (&parser)) || !read_clauses (&parser))
    return FALSE;
  parser.at += parser.at->kind == MR_TOKEN_PERIOD;
  return parser.at->kind == MR_TOKEN_END || expected (&parser, "the end");
}
