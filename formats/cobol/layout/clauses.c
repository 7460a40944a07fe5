/* The clauses of a data description entry, such as PIC and OCCURS. */
#include "formats/cobol/layout/entry-private.h"

/* Words */

static gboolean
is_number (const MrToken *token)
{
  return token->kind == MR_TOKEN_WORD && strpbrk (token->text, "0123456789")
         && !token->text[strspn (token->text, "0123456789+-.,Ee")] && !g_ascii_isalpha (token->text[0]);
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

static gboolean
twice (const Parser *parser, const char *clause)
{
  return mr_fail (parser->error, MR_ERROR_INVALID, "this entry has a second %s. Is a period missing?",
                  clause);
}

gboolean
mr_entry_read_picture_string (Parser *parser)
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
  return mr_entry_read_picture_string (parser);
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
  if (!is_digits (parser->at) && (!is_name (parser->at) || mr_entry_starts_clause (parser->at)))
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
  while (is_name (parser->at) && !mr_entry_starts_clause (parser->at));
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
  if (!starts_literal (parser->at) && (!is_name (parser->at) || mr_entry_starts_clause (parser->at)))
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
gboolean
mr_entry_read_values (Parser *parser)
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

static ClauseReader
clause_reader (const MrToken *token)
{
  static const struct {
    const char *words;
    ClauseReader read;
  } clauses[] = {
    { "PIC PICTURE", read_picture },
    { "VALUE VALUES", mr_entry_read_values },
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

gboolean
mr_entry_starts_clause (const MrToken *token)
{
  return clause_reader (token) != NULL;
}

gboolean
mr_entry_read_clauses (Parser *parser)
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
