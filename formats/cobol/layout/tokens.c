#include "formats/cobol/layout/tokens.h"

#include "engine/data/error.h"

/* Columns count from 0 here. */
enum { INDICATOR = 6, RIGHT_MARGIN = 72, CARD_END = 80, TAB_STOP = 8, NUMBER_WIDTH = 8 };

/* Lines */

/* One line at a time, with tabs expanded and nothing blank at its end. */
typedef struct {
  MrText rest;
  guint number;
  GString *text;
  gsize indicator, margin; /* where those columns are in `text`, or its length */
  gsize columns;
  gboolean has_tab;
} Lines;

static void
lines_clear (Lines *lines)
{
  g_string_free (lines->text, TRUE);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Lines, lines_clear)

static Lines
lines_of (MrText source)
{
  return (Lines){ .rest = source, .text = g_string_new (NULL) };
}

static void
put_column (Lines *lines, const char *bytes, gsize size)
{
  if (lines->columns == INDICATOR)
    lines->indicator = lines->text->len;
  if (lines->columns == RIGHT_MARGIN)
    lines->margin = lines->text->len;
  g_string_append_len (lines->text, bytes, (gssize) size);
  lines->columns++;
}

/* Gives the size of the character at `at`. A byte that is not UTF-8 takes a column of its own. */
static gsize
put_character (Lines *lines, const char *at, const char *end)
{
  enum { NO_BREAK_SPACE = 0xA0, BYTE_ORDER_MARK = 0xFEFF };
  gunichar c = (guint8) *at < 0x80 ? (guint8) *at : g_utf8_get_char_validated (at, end - at);
  gsize size = g_unichar_validate (c) ? (gsize) (g_utf8_next_char (at) - at) : 1;

  if (c == '\t') {
    lines->has_tab = TRUE;
    do
      put_column (lines, " ", 1);
    while (lines->columns % TAB_STOP);
  } else if (c < ' ' || c == NO_BREAK_SPACE) {
    put_column (lines, " ", 1);
  } else if (c != BYTE_ORDER_MARK) {
    put_column (lines, at, size);
  }
  return size;
}

static gboolean
next_line (Lines *lines)
{
  const char *at = lines->rest.data, *end = at + lines->rest.size;
  GString *text = lines->text;

  if (at == end)
    return FALSE;
  lines->number++;
  lines->columns = 0;
  lines->has_tab = FALSE;
  lines->indicator = lines->margin = G_MAXSIZE;
  g_string_truncate (text, 0);
  while (at < end && *at != '\n' && *at != '\r')
    at += put_character (lines, at, end);
  at += at < end && *at == '\r';
  at += at < end && *at == '\n';
  lines->rest = (MrText){ at, end - at };

  for (; text->len && text->str[text->len - 1] == ' '; lines->columns--)
    g_string_truncate (text, text->len - 1);
  lines->indicator = MIN (lines->indicator, text->len);
  lines->margin = MIN (lines->margin, text->len);
  return TRUE;
}

static const char *
skip_spaces (const char *at)
{
  return at + strspn (at, " ");
}

/* Where the line's number starts, such as 00012300 or CUST0010; without one, the end of the line. Tabs may
 * have moved it, and then only a period before it tells it from a value. */
static gsize
number_start (const Lines *lines)
{
  const char *text = lines->text->str;
  gsize length = lines->text->len, start = length - NUMBER_WIDTH, before = start;

  if (lines->columns < CARD_END || !g_ascii_isdigit (text[length - 1]))
    return length;
  for (gsize i = start; i < length; i++)
    if (!g_ascii_isalnum (text[i]))
      return length;
  while (before > 0 && text[before - 1] == ' ')
    before--;
  return start == lines->margin || (before > 0 && before < start && text[before - 1] == '.') ? start : length;
}

/* A D in column 7 marks a line for debugging, unless it starts a word such as DEPENDING. */
static gboolean
is_fixed_comment (const Lines *lines)
{
  const char *text = lines->text->str, *indicator = text + lines->indicator;
  const char *floating = strstr (text, "*>");

  return *indicator == '*' || *indicator == '/' || (floating && floating < indicator)
         || (g_ascii_toupper (*indicator) == 'D' && !g_ascii_isalpha (indicator[1]));
}

MrMarginUse
mr_tokens_survey (MrText source)
{
  g_auto (Lines) lines = lines_of (source);
  MrMarginUse use = { 0 };

  while (next_line (&lines)) {
    const char *text = lines.text->str, *first = skip_spaces (text);
    gboolean at_left = first < text + lines.indicator;

    if (at_left && *first != '*' && *first != '/' && strspn (text, "0123456789") < INDICATOR)
      use.words_at_left = TRUE;
    if (at_left && *first == '*' && !use.star_at_left && !is_fixed_comment (&lines)
        && *skip_spaces (text + lines.indicator))
      use.star_at_left = lines.number;
    if (lines.columns <= RIGHT_MARGIN || (!at_left && is_fixed_comment (&lines)))
      continue;
    if (!use.text_at_right)
      use.text_at_right = lines.number;
    if (number_start (&lines) > lines.margin && !is_fixed_comment (&lines))
      use.code_at_right |= lines.has_tab || lines.columns > CARD_END || text[lines.text->len - 1] == '.'
                           || (text[lines.margin - 1] != ' ' && text[lines.margin] != ' ');
  }
  return use;
}

/* Words */

/* A token may go on in the next line, so it is kept open until that line is seen. */
typedef struct {
  MrArena *arena;
  MrTokens *tokens;
  GString *open;      /* the text so far */
  guint line;         /* where it started */
  char quote;         /* of the literal that is open, or 0 */
  const char *prefix; /* of that literal */
} Lexer;

static void
add_token (Lexer *lexer, MrCobolTokenKind kind, const char *text, gsize size)
{
  MrToken token = { kind, lexer->line, mr_arena_printf (lexer->arena, "%.*s", (int) size, text),
                    kind == MR_TOKEN_LITERAL ? lexer->prefix : "" };

  mr_arena_append (lexer->arena, lexer->tokens->tokens, lexer->tokens->count, token);
}

/* A period, comma or semicolon separates only where a space follows. */
static void
end_word (Lexer *lexer, gboolean before_space)
{
  const char *word = lexer->open->str + strspn (lexer->open->str, ",;");
  gsize size = strlen (word);
  char last = size && before_space ? word[size - 1] : ' ';

  size -= last == '.' || last == ',' || last == ';';
  if (size)
    add_token (lexer, MR_TOKEN_WORD, word, size);
  if (last == '.')
    add_token (lexer, MR_TOKEN_PERIOD, ".", 1);
  g_string_truncate (lexer->open, 0);
}

static void
start_literal (Lexer *lexer, char quote)
{
  static const char *const prefixes[] = { "X", "H", "N", "NX", "G", "GX", "U", "UX", "Z" };
  const char *word = lexer->open->str + strspn (lexer->open->str, ",;");

  lexer->prefix = "";
  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_ascii_strcasecmp (word, prefixes[i]) == 0)
      lexer->prefix = prefixes[i];
  if (*lexer->prefix)
    g_string_truncate (lexer->open, 0);
  end_word (lexer, FALSE);
  lexer->quote = quote;
}

/* Gives what follows the part of the literal that is on this line. */
static const char *
scan_literal (Lexer *lexer, const char *at)
{
  for (; *at; at++) {
    if (*at == lexer->quote && *++at != lexer->quote) {
      add_token (lexer, MR_TOKEN_LITERAL, lexer->open->str, lexer->open->len);
      g_string_truncate (lexer->open, 0);
      lexer->quote = 0;
      break;
    }
    g_string_append_c (lexer->open, *at);
  }
  return at;
}

static void
scan (Lexer *lexer, const char *at, guint line)
{
  while (*at) {
    if (lexer->quote) {
      at = scan_literal (lexer, at);
      continue;
    }
    if (lexer->open->len == 0)
      lexer->line = line;
    if (at[0] == '*' && at[1] == '>')
      return;
    if (*at == ' ') {
      if (!*(at = skip_spaces (at)))
        return;
      end_word (lexer, TRUE);
    } else if (*at == '"' || *at == '\'') {
      start_literal (lexer, *at++);
    } else if (at[0] == '=' && at[1] == '=') {
      end_word (lexer, TRUE);
      add_token (lexer, MR_TOKEN_PSEUDO_TEXT, at, 2);
      at += 2;
    } else {
      g_string_append_c (lexer->open, *at++);
    }
  }
}

static const MrToken *
last_token (const Lexer *lexer)
{
  static const MrToken none = { .kind = MR_TOKEN_END };

  return lexer->tokens->count ? &lexer->tokens->tokens[lexer->tokens->count - 1] : &none;
}

/* Gives where the continued word or literal goes on. */
static const char *
resume (Lexer *lexer, const char *at)
{
  at = skip_spaces (at);
  if (lexer->quote)
    return at + (*at == lexer->quote);

  /* What looked like the closing quote was the first of a pair. */
  if ((*at == '"' || *at == '\'') && at[1] == *at && !lexer->open->len
      && last_token (lexer)->kind == MR_TOKEN_LITERAL) {
    g_string_append (lexer->open, last_token (lexer)->text);
    g_string_append_c (lexer->open, *at);
    lexer->tokens->count--;
    lexer->quote = *at;
    return at + 2;
  }
  return at;
}

/* A line that starts with a star is a comment, unless a picture such as **,**9.99 is due. */
static gboolean
is_star_comment (const Lexer *lexer, const char *first)
{
  const char *word = lexer->open->str;
  gboolean picture_due = g_ascii_strcasecmp (word, "PIC") == 0 || g_ascii_strcasecmp (word, "PICTURE") == 0
                         || g_ascii_strcasecmp (word, "IS") == 0;

  return *first == '*' && !(picture_due && strcspn (first, "9.,(") < strcspn (first, " "));
}

static gboolean
has_prefix (const char *text, const char *prefix)
{
  return g_ascii_strncasecmp (text, prefix, strlen (prefix)) == 0;
}

/* Directives that change nothing here. Others, such as >>IF, are left for the parser to refuse. */
static gboolean
is_directive (const char *first)
{
  return has_prefix (first, "$SET ")
         || (has_prefix (first, ">>")
             && (has_prefix (skip_spaces (first + 2), "SOURCE")
                 || has_prefix (skip_spaces (first + 2), "PAGE")));
}

/* The code of the line, or NULL if it has none. */
static const char *
code_of (Lines *lines, MrMarginReading reading, const Lexer *lexer, gboolean *continues)
{
  if (reading.right != MR_RIGHT_OPEN)
    g_string_truncate (lines->text, reading.right == MR_RIGHT_CUT ? lines->margin : number_start (lines));

  const char *indicator = lines->text->str + lines->indicator;
  const char *first = skip_spaces (reading.free ? lines->text->str : indicator);

  if (reading.free ? *first == '/' : is_fixed_comment (lines))
    return NULL;
  if (!*first || is_star_comment (lexer, first) || is_directive (first))
    return NULL;
  *continues = *first == '-' && (reading.free ? strchr (" '\"", first[1]) != NULL : first == indicator);
  return first + *continues;
}

static gboolean
scan_lines (Lexer *lexer, MrText source, MrMarginReading reading)
{
  g_auto (Lines) lines = lines_of (source);

  while (next_line (&lines)) {
    gboolean continues;
    const char *code = code_of (&lines, reading, lexer, &continues);

    if (!code)
      continue;
    if (continues)
      code = resume (lexer, code);
    else if (lexer->quote)
      return FALSE;
    else
      end_word (lexer, TRUE);
    scan (lexer, code, lines.number);

    /* An open literal takes the blanks up to the margin. */
    gsize columns = mr_text_length ((MrText){ lines.text->str, lines.text->len });
    for (; lexer->quote && columns < RIGHT_MARGIN; columns++)
      g_string_append_c (lexer->open, ' ');
  }
  if (lexer->quote)
    return FALSE;
  end_word (lexer, TRUE);
  add_token (lexer, MR_TOKEN_END, "", 0);
  return TRUE;
}

gboolean
mr_tokens_read (MrText source, MrMarginReading reading, MrArena *arena, MrTokens *tokens, guint *line,
                GError **error)
{
  g_autoptr (GString) open = g_string_new (NULL);
  Lexer lexer = { .arena = arena, .tokens = tokens, .open = open, .line = 1 };

  *tokens = (MrTokens){ 0 };
  if (scan_lines (&lexer, source, reading))
    return TRUE;
  *line = lexer.line;
  return mr_fail (error, MR_ERROR_INVALID,
                  "a literal has no closing quote, and the next line has no - in column 7 to continue it");
}

gboolean
mr_token_equal (const MrToken *a, const MrToken *b)
{
  return a->kind == b->kind && g_str_equal (a->prefix, b->prefix)
         && (a->kind == MR_TOKEN_LITERAL ? strcmp : g_ascii_strcasecmp) (a->text, b->text) == 0;
}
