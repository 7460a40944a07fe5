#include "engine/expr/syntax/lexer.h"

#include "engine/data/real.h"
#include "engine/expr/utf16.h"

#include <math.h>

/* Longer ones stand before those that they start with. */
static const char *const symbols[] = {
  ">>>=", ">>>", "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||",
  "++",   "--",  "+=",  "-=",  "*=", "/=", "%=", "&=", "|=", "^=", "->", "::"
};
static const char single_symbols[] = "()[]{}.,;?:+-*/%&|^!~<>=@";

static gboolean
is_word_char (const char *at)
{
  if ((guint8) *at < 0x80)
    return g_ascii_isalnum (*at) || *at == '_' || *at == '$';
  return g_unichar_isalnum (g_utf8_get_char (at)) || g_unichar_ismark (g_utf8_get_char (at));
}

static const char *
skip_word (const char *at)
{
  while (is_word_char (at))
    at = g_utf8_next_char (at);
  return at;
}

static const char *
skip_blanks (MrSource *source, const char *at)
{
  for (;;) {
    const char *end;

    if (g_ascii_isspace (*at)) {
      at++;
    } else if (at[0] == '/' && at[1] == '/') {
      at += strcspn (at, "\r\n");
    } else if (at[0] != '/' || at[1] != '*') {
      return at;
    } else if ((end = strstr (at + 2, "*/"))) {
      at = end + 2;
    } else {
      mr_source_fail (source, at, "this comment is not closed");
      return at;
    }
  }
}

static gboolean
starts_number (const char *at)
{
  return g_ascii_isdigit (at[0]) || (at[0] == '.' && g_ascii_isdigit (at[1]));
}

/* Hexadecimal, octal and binary give the bits of an int or a long. */
static gboolean
read_bits (const char *digits, guint radix, gboolean is_long, gboolean negative, MrValue *value)
{
  guint64 bits;

  if (!g_ascii_isxdigit (*digits)
      || !g_ascii_string_to_unsigned (digits, radix, 0, is_long ? G_MAXUINT64 : G_MAXUINT32, &bits, NULL))
    return FALSE;
  bits = negative ? -bits : bits;
  *value = (MrValue){ .type = is_long ? MR_TYPE_LONG : MR_TYPE_INT,
                      .integer = is_long ? (gint64) bits : (gint32) bits };
  return TRUE;
}

/* Where Java would refuse a number as too large, it is a long or a decimal. */
static gboolean
read_whole (MrText numeral, gboolean is_long, MrArena *arena, MrValue *value)
{
  MrDecimal decimal;
  gint64 whole;

  if (!mr_decimal_parse (numeral, arena, &decimal))
    return FALSE;
  if (!mr_decimal_to_whole (decimal, arena, &whole)) {
    *value = (MrValue){ .type = MR_TYPE_DECIMAL, .decimal = decimal };
    return !is_long;
  }
  *value =
      (MrValue){ .type = is_long || whole != (gint32) whole ? MR_TYPE_LONG : MR_TYPE_INT, .integer = whole };
  return TRUE;
}

static gboolean
read_real (MrText numeral, gboolean single, MrArena *arena, MrLiteral *literal)
{
  MrDecimal *written = mr_arena_array (arena, MrDecimal, 1);
  MrValue *value = &literal->value;

  literal->written = written;
  value->type = single ? MR_TYPE_FLOAT : MR_TYPE_DOUBLE;
  return mr_decimal_parse (numeral, arena, written) && mr_real_parse (numeral, single, &value->real)
         && isfinite (value->real) && (value->real != 0 || mr_decimal_sign (*written) == 0);
}

/* `text` has no underscores, and may be changed. */
static gboolean
read_number (char *text, MrArena *arena, MrLiteral *literal)
{
  gboolean negative = *text == '-';
  const char *digits = text + negative;
  char *last = text + strlen (text) - 1, suffix = g_ascii_tolower (*last);
  guint radix = g_ascii_strncasecmp (digits, "0x", 2) == 0   ? 16
                : g_ascii_strncasecmp (digits, "0b", 2) == 0 ? 2
                                                             : 10;
  gboolean is_real = radix == 10 && strpbrk (digits, ".eEfFdD");

  if (is_real ? suffix == 'f' || suffix == 'd' : suffix == 'l')
    *last = '\0';
  if (is_real)
    return read_real (mr_text_of (text), suffix == 'f', arena, literal);
  if (radix != 10)
    return read_bits (digits + 2, radix, suffix == 'l', negative, &literal->value);
  if (digits[0] == '0')
    return read_bits (digits, 8, suffix == 'l', negative, &literal->value);
  return read_whole (mr_text_of (text), suffix == 'l', arena, &literal->value);
}

static const char *
scan_number (MrLexer *lexer, const char *start, MrLiteral *literal)
{
  const char *digits = start + (*start == '-'), *end = skip_word (digits);

  if (*end == '.')
    end = skip_word (end + 1);
  if ((*end == '+' || *end == '-') && g_ascii_tolower (end[-1]) == 'e' && g_ascii_tolower (digits[1]) != 'x')
    end = skip_word (end + 1);

  char *text = mr_arena_bytes (lexer->arena, end - start + 1), *out = text;
  for (const char *at = start; at < end; at++)
    if (*at != '_')
      *out++ = *at;
  *out = '\0';
  if (end[-1] == '_' || !read_number (text, lexer->arena, literal))
    mr_source_fail (lexer->source, start, "%s is not a number that Java can hold%s",
                    mr_source_excerpt ((MrText){ start, end - start }, lexer->arena),
                    digits[0] == '0' && g_ascii_isdigit (digits[1]) ? "; after a leading 0, digits are octal"
                                                                    : "");
  return end;
}

/* At most `most` digits. Gives how many there were. */
static guint
scan_digits (const char **at, int radix, guint most, gunichar *c)
{
  guint count = 0;

  for (*c = 0; count < most && g_ascii_isxdigit (**at) && g_ascii_xdigit_value (**at) < radix; count++)
    *c = *c * radix + g_ascii_xdigit_value (*(*at)++);
  return count;
}

/* `*at` is just past the backslash. */
static gboolean
scan_escape (const char **at, gunichar *c)
{
  static const char letters[] = "btnfrs\"'\\", meanings[] = "\b\t\n\f\r \"'\\";
  const char *letter = **at ? strchr (letters, **at) : NULL;

  if (letter) {
    *c = (guint8) meanings[letter - letters];
    ++*at;
    return TRUE;
  }
  if (**at != 'u')
    return scan_digits (at, 8, **at <= '3' ? 3 : 2, c) > 0;
  *at += strspn (*at, "u");
  return scan_digits (at, 16, 4, c) == 4;
}

static const char *
scan_quoted (MrLexer *lexer, const char *start, MrValue *value)
{
  MrBuilder builder = { .arena = lexer->arena };
  const char *at = start + 1;

  while (*at != *start) {
    const char *here = at;
    gunichar c = g_utf8_get_char (at);

    if (!c || c == '\n' || c == '\r') {
      mr_source_fail (lexer->source, start, "this quote is not closed");
      return at;
    }
    at = g_utf8_next_char (at);
    if (c == '\\' && !scan_escape (&at, &c))
      mr_source_fail (lexer->source, here, "this is not one of Java's escapes. Write \\\\ for a backslash.");
    mr_builder_add_char (&builder, c);
  }

  MrText text = mr_builder_finish (&builder);
  if (lexer->source->repaired && memmem (start, at - start, "\xEF\xBF\xBD", 3))
    mr_source_fail (lexer->source, start, "this text is not valid UTF-8");
  else if (*start == '"')
    *value = (MrValue){ .type = MR_TYPE_STRING, .text = text };
  else if (mr_utf16_length (text) == 1)
    *value = (MrValue){ .type = MR_TYPE_CHAR, .integer = g_utf8_get_char (text.data) };
  else
    mr_source_fail (lexer->source, start, "single quotes hold one character. Put a string in double quotes.");
  return at + 1;
}

static const char *
scan_symbol (MrLexer *lexer, const char *start)
{
  for (gsize i = 0; i < G_N_ELEMENTS (symbols); i++)
    if (*start == symbols[i][0] && strncmp (start, symbols[i], strlen (symbols[i])) == 0)
      return start + strlen (symbols[i]);

  const char *end = g_utf8_next_char (start);
  if (!strchr (single_symbols, *start))
    mr_source_fail (lexer->source, start, "unexpected character %s%s",
                    mr_text_show ((MrText){ start, end - start }, lexer->arena),
                    g_unichar_isspace (g_utf8_get_char (start))
                        ? ", a no-break or other special space. Type a plain one."
                        : "");
  return end;
}

static void
scan (MrLexer *lexer, const char *start, gboolean is_number)
{
  const char *end = start;

  if (!*start || lexer->source->error) {
    lexer->kind = MR_TOKEN_END;
  } else if (is_number || *start == '"' || *start == '\'') {
    MrLiteral *literal = mr_arena_array0 (lexer->arena, MrLiteral, 1);

    lexer->kind = MR_TOKEN_LITERAL;
    /* One that is refused is still a token, and has this value. */
    literal->value = (MrValue){ .type = MR_TYPE_STRING, .text = mr_text_empty };
    lexer->literal = literal;
    end = is_number ? scan_number (lexer, start, literal) : scan_quoted (lexer, start, &literal->value);
  } else {
    lexer->kind = is_word_char (start) ? MR_TOKEN_WORD : MR_TOKEN_SYMBOL;
    end = lexer->kind == MR_TOKEN_WORD ? skip_word (start) : scan_symbol (lexer, start);
  }
  lexer->text = (MrText){ start, end - start };
}

void
mr_lexer_next (MrLexer *lexer)
{
  lexer->previous_end = lexer->text.data + lexer->text.size;

  const char *start = skip_blanks (lexer->source, lexer->previous_end);
  scan (lexer, start, starts_number (start));
}

MrLexer
mr_lexer_start (MrSource *source, const char *at, MrArena *arena)
{
  MrLexer lexer = { .source = source, .arena = arena, .text = { at, 0 } };

  mr_lexer_next (&lexer);
  return lexer;
}

void
mr_lexer_join_sign (MrLexer *lexer)
{
  if (lexer->kind == MR_TOKEN_SYMBOL && lexer->text.data[0] == '-' && starts_number (lexer->text.data + 1))
    scan (lexer, lexer->text.data, TRUE);
}

static const char *
skip_quoted (const char *start)
{
  const char *at = start + 1;

  while (*at && *at != *start && *at != '\n')
    at += at[0] == '\\' && at[1] ? 2 : 1;
  return at + (*at != '\0');
}

const char *
mr_lexer_skip_member (const char *at)
{
  MrSource rest = { .text = at };
  int depth = 0;

  for (gboolean ended = FALSE; !ended && *(at = skip_blanks (&rest, at));) {
    depth += (*at == '{' || *at == '(') - (*at == '}' || *at == ')');
    ended = depth <= 0 && (*at == ';' || *at == '}');
    at = *at == '"' || *at == '\'' ? skip_quoted (at) : at + 1;
    if (rest.error)
      at += strlen (at);
  }
  g_clear_error (&rest.error);
  return at;
}
