/* Recursive descent, with precedence climbing for the binary operators. */
#include "engine/expr/syntax/parser.h"

typedef struct {
  MrLexer lexer;
  guint depth; /* of the recursion, which parentheses deepen though they leave no trace in the tree */
} Parser;

/* Lists of words, each with a space before and after it. */
static const char *const binary_levels[] = {
  " || ", " && ", " | ", " ^ ", " & ", " == != ", " < > <= >= instanceof ", " << >> >>> ", " + - ", " * / % ",
};
static const char assignments[] = " = += -= *= /= %= &= |= ^= <<= >>= >>>= ";
static const char primitives[] = " boolean byte short int long float double char ";
static const char packages[] = " java.lang java.math java.util java.text ";
static const char unsupported[] =
    " for while do switch case break continue return try catch finally throw assert synchronized import "
    "class interface enum static public private this super -> :: ";

static const MrLiteral literal_false = { .value = { .type = MR_TYPE_BOOLEAN } };
static const MrLiteral literal_true = { .value = { .type = MR_TYPE_BOOLEAN, .integer = TRUE } };
static const MrLiteral literal_one = { .value = { .type = MR_TYPE_INT, .integer = 1 } };

static MrSyntax *expression (Parser *p);
static MrSyntax *unary (Parser *p);
static MrSyntax *statement (Parser *p);

static gboolean
is_listed (MrText word, const char *list)
{
  for (const char *at = list + 1; *at; at = strchr (at, ' ') + 1)
    if (strncmp (at, word.data, word.size) == 0 && at[word.size] == ' ')
      return TRUE;
  return FALSE;
}

static gboolean
at_end (const Parser *p)
{
  return p->lexer.kind == MR_TOKEN_END || p->lexer.source->error;
}

static gboolean
at_any (const Parser *p, const char *list)
{
  return !at_end (p) && p->lexer.kind != MR_TOKEN_LITERAL && is_listed (p->lexer.text, list);
}

static gboolean
at (const Parser *p, const char *token)
{
  return !at_end (p) && mr_text_equal (p->lexer.text, mr_text_of (token));
}

static gboolean
accept (Parser *p, const char *token)
{
  if (!at (p, token))
    return FALSE;
  mr_lexer_next (&p->lexer);
  return TRUE;
}

static void
unexpected (Parser *p, const char *wanted)
{
  MrLexer *lexer = &p->lexer;
  const char *found = mr_source_excerpt (lexer->text, lexer->arena),
             *quote = lexer->kind == MR_TOKEN_LITERAL ? "" : "\"";

  if (at_any (p, unsupported))
    mr_source_fail (lexer->source, lexer->text.data, "\"%s\" is not supported", found);
  else if (at_any (p, " and AND or OR "))
    mr_source_fail (lexer->source, lexer->text.data, "write %s for %s", lexer->text.size == 2 ? "||" : "&&",
                    found);
  else if (at_end (p))
    mr_source_fail (lexer->source, lexer->text.data, "expected %s at the end", wanted);
  else
    mr_source_fail (lexer->source, lexer->text.data, "expected %s before %s%s%s", wanted, quote, found,
                    quote);
}

static void
expect (Parser *p, const char *token)
{
  if (!accept (p, token))
    unexpected (p, mr_arena_printf (p->lexer.arena, "\"%s\"", token));
}

/* The first `size` bytes of the token, which is then passed. */
static const char *
take (Parser *p, gsize size)
{
  const char *string = mr_text_to_string ((MrText){ p->lexer.text.data, size }, p->lexer.arena);

  mr_lexer_next (&p->lexer);
  return string;
}

static const char *
take_word (Parser *p)
{
  if (p->lexer.kind != MR_TOKEN_WORD)
    unexpected (p, "a name");
  return take (p, p->lexer.text.size);
}

static void
check_depth (Parser *p, guint depth)
{
  if (depth > MR_SOURCE_MOST_DEPTH)
    mr_source_fail (p->lexer.source, p->lexer.text.data, "this is nested more than %d deep",
                    MR_SOURCE_MOST_DEPTH);
}

static MrSyntax *
nested (Parser *p, MrSyntax *(*parse) (Parser *) )
{
  check_depth (p, ++p->depth);

  MrSyntax *syntax = parse (p);
  p->depth--;
  return syntax;
}

static void
add (Parser *p, MrSyntax *syntax, MrSyntax *part)
{
  mr_arena_append (p->lexer.arena, syntax->parts, syntax->n_parts, part);
  syntax->depth = MAX (syntax->depth, part->depth + 1);
  check_depth (p, syntax->depth);
}

/* A node at the current token. It starts with `first`, if there is one. */
static MrSyntax *
begin (Parser *p, MrSyntaxKind kind, MrSyntax *first)
{
  MrSyntax *syntax = mr_arena_array (p->lexer.arena, MrSyntax, 1);

  *syntax = (MrSyntax){ .kind = kind, .span = first ? first->span : p->lexer.text, .at = p->lexer.text.data };
  if (first)
    add (p, syntax, first);
  return syntax;
}

static MrSyntax *
end (Parser *p, MrSyntax *syntax)
{
  syntax->span.size = MAX (p->lexer.previous_end - syntax->span.data, 0);
  return syntax;
}

/* A name. Of java.math.BigDecimal it is the last part, and of a class of another package, the whole. */
static const char *
take_class_name (Parser *p)
{
  const char *name = take_word (p);

  if (strcmp (name, "java") != 0)
    return name;
  while (accept (p, ".")) {
    const char *word = take_word (p);

    if (is_listed (mr_text_of (name), packages) && g_ascii_isupper (*word))
      return word;
    name = mr_arena_printf (p->lexer.arena, "%.200s.%s", name, word);
    if (g_ascii_isupper (*word))
      break;
  }
  return name;
}

/* Passes over <String, List<?>>. No generic type is supported, and the checker says so by its name. */
static gboolean
skip_type_arguments (Parser *p)
{
  gssize open = 0;

  do {
    if (at (p, "<"))
      open++;
    else if (at_any (p, " > >> >>> "))
      open -= (gssize) p->lexer.text.size;
    else if (at_end (p) || (p->lexer.kind != MR_TOKEN_WORD && !at_any (p, " , . ? [ ] ")))
      return FALSE;
    mr_lexer_next (&p->lexer);
  } while (open > 0);
  return open == 0;
}

/* NULL, from somewhere further on, if no type stands here. */
static const char *
try_type (Parser *p)
{
  if (p->lexer.kind != MR_TOKEN_WORD || at_any (p, unsupported) || at_any (p, " new null true false else "))
    return NULL;

  const char *name = take_class_name (p);
  if (at (p, "<") && !skip_type_arguments (p))
    return NULL;
  while (accept (p, "[")) {
    if (!accept (p, "]"))
      return NULL;
    name = mr_arena_printf (p->lexer.arena, "%.200s[]", name);
  }
  return name;
}

static const char *
take_type (Parser *p)
{
  const char *name = try_type (p);

  if (!name)
    unexpected (p, "a type");
  return name;
}

static void
arguments (Parser *p, MrSyntax *call)
{
  expect (p, "(");
  if (accept (p, ")"))
    return;
  do
    add (p, call, nested (p, expression));
  while (accept (p, ","));
  expect (p, ")");
}

static MrSyntax *
literal (Parser *p, const MrLiteral *value)
{
  MrSyntax *syntax = begin (p, value ? MR_SYNTAX_LITERAL : MR_SYNTAX_NULL, NULL);

  syntax->literal = value;
  return syntax;
}

static MrSyntax *
creation (Parser *p)
{
  MrSyntax *syntax = begin (p, MR_SYNTAX_NEW, NULL);

  expect (p, "new");
  syntax->at = p->lexer.text.data;
  syntax->name = take_class_name (p);
  if (at (p, "["))
    mr_source_fail (p->lexer.source, syntax->span.data, "making an array is not supported");
  if (at (p, "<"))
    skip_type_arguments (p);
  arguments (p, syntax);
  return end (p, syntax);
}

static MrSyntax *
primary (Parser *p)
{
  const char *start = p->lexer.text.data;
  MrSyntax *syntax;

  if (at (p, "new"))
    return creation (p);
  if (accept (p, "(")) {
    syntax = nested (p, expression);
    expect (p, ")");
    syntax->span.data = start;
  } else if (p->lexer.kind == MR_TOKEN_LITERAL || at_any (p, " true false null ")) {
    syntax = literal (p, at (p, "null")    ? NULL
                         : at (p, "true")  ? &literal_true
                         : at (p, "false") ? &literal_false
                                           : p->lexer.literal);
    mr_lexer_next (&p->lexer);
  } else {
    /* Most of Java's words are free to be names here: many a file has a column called class. */
    if (p->lexer.kind != MR_TOKEN_WORD || at_any (p, " if else instanceof switch this super "))
      unexpected (p, "an expression");
    syntax = begin (p, MR_SYNTAX_NAME, NULL);
    syntax->name = take_class_name (p);
    if (at (p, "(")) {
      syntax->kind = MR_SYNTAX_FUNCTION;
      arguments (p, syntax);
    }
  }
  return end (p, syntax);
}

/* x++ and ++x are x += 1. With no `target`, it follows the operator. */
static MrSyntax *
increment (Parser *p, MrSyntax *target)
{
  MrSyntax *syntax = begin (p, target ? MR_SYNTAX_POSTFIX : MR_SYNTAX_ASSIGN, target),
           *one = literal (p, &literal_one);

  syntax->name = take (p, 1);
  if (!target)
    add (p, syntax, nested (p, unary));
  add (p, syntax, one);
  return end (p, syntax);
}

static MrSyntax *
postfix (Parser *p)
{
  MrSyntax *syntax = primary (p);

  for (;;) {
    if (accept (p, ".")) {
      syntax = begin (p, MR_SYNTAX_MEMBER, syntax);
      syntax->name = take_word (p);
      if (at (p, "(")) {
        syntax->kind = MR_SYNTAX_METHOD;
        arguments (p, syntax);
      }
    } else if (at (p, "[")) {
      syntax = begin (p, MR_SYNTAX_INDEX, syntax);
      expect (p, "[");
      add (p, syntax, nested (p, expression));
      expect (p, "]");
    } else if (at_any (p, " ++ -- ")) {
      syntax = increment (p, syntax);
    } else {
      return syntax;
    }
    end (p, syntax);
  }
}

/* (a) - b is a subtraction, and (int) - b a cast. */
static gboolean
at_cast (const Parser *p)
{
  Parser ahead = *p;
  const char *type = accept (&ahead, "(") ? try_type (&ahead) : NULL;

  if (!type || !accept (&ahead, ")") || at_end (&ahead) || at (&ahead, "instanceof"))
    return FALSE;
  return is_listed (mr_text_of (type), primitives) || ahead.lexer.kind != MR_TOKEN_SYMBOL
         || at_any (&ahead, " ( ! ~ ");
}

static MrSyntax *
unary (Parser *p)
{
  MrSyntax *syntax;

  mr_lexer_join_sign (&p->lexer);
  if (at_any (p, " ++ -- "))
    return increment (p, NULL);
  if (at_any (p, " + - ! ~ ")) {
    syntax = begin (p, MR_SYNTAX_UNARY, NULL);
    syntax->name = take (p, 1);
  } else if (at_cast (p)) {
    syntax = begin (p, MR_SYNTAX_CAST, NULL);
    expect (p, "(");
    syntax->at = p->lexer.text.data;
    syntax->name = take_type (p);
    expect (p, ")");
  } else {
    return postfix (p);
  }
  add (p, syntax, nested (p, unary));
  return end (p, syntax);
}

/* How tightly the current token binds as a binary operator, or -1. */
static int
binary_level (const Parser *p)
{
  for (int level = 0; level < (int) G_N_ELEMENTS (binary_levels); level++)
    if (at_any (p, binary_levels[level]))
      return level;
  return -1;
}

static MrSyntax *
binary (Parser *p, int least)
{
  MrSyntax *syntax = unary (p);

  for (int level; (level = binary_level (p)) >= least; end (p, syntax)) {
    if (accept (p, "instanceof")) {
      syntax = begin (p, MR_SYNTAX_INSTANCEOF, syntax);
      syntax->name = take_type (p);
      continue;
    }
    syntax = begin (p, at_any (p, " && || ") ? MR_SYNTAX_LOGICAL : MR_SYNTAX_BINARY, syntax);
    syntax->name = take (p, p->lexer.text.size);
    p->depth++;
    do
      add (p, syntax, binary (p, level + 1));
    while (syntax->kind == MR_SYNTAX_LOGICAL && accept (p, syntax->name));
    p->depth--;
  }
  return syntax;
}

static MrSyntax *
expression (Parser *p)
{
  MrSyntax *syntax = binary (p, 0);

  if (at (p, "?")) {
    syntax = begin (p, MR_SYNTAX_CONDITIONAL, syntax);
    expect (p, "?");
    add (p, syntax, nested (p, expression));
    expect (p, ":");
  } else if (at_any (p, assignments)) {
    syntax = begin (p, MR_SYNTAX_ASSIGN, syntax);
    syntax->name = take (p, p->lexer.text.size - 1);
  } else {
    return syntax;
  }
  add (p, syntax, nested (p, expression));
  return end (p, syntax);
}

static gboolean
at_declaration (const Parser *p)
{
  Parser ahead = *p;

  return at (p, "final")
         || (try_type (&ahead) && ahead.lexer.kind == MR_TOKEN_WORD && !at (&ahead, "instanceof"));
}

static MrSyntax *
declaration (Parser *p)
{
  accept (p, "final");

  MrSyntax *syntax = begin (p, MR_SYNTAX_DECLARATION, NULL);
  syntax->name = take_type (p);
  do {
    MrSyntax *variable = begin (p, MR_SYNTAX_VARIABLE, NULL);

    variable->name = take_word (p);
    if (accept (p, "="))
      add (p, variable, nested (p, expression));
    add (p, syntax, end (p, variable));
  } while (accept (p, ","));
  return end (p, syntax);
}

static MrSyntax *
statements (Parser *p)
{
  MrSyntax *block = begin (p, MR_SYNTAX_BLOCK, NULL);

  while (!at_end (p) && !at (p, "}"))
    add (p, block, statement (p));
  return end (p, block);
}

static MrSyntax *
if_statement (Parser *p)
{
  MrSyntax *syntax = begin (p, MR_SYNTAX_IF, NULL);

  expect (p, "if");
  expect (p, "(");
  add (p, syntax, expression (p));
  expect (p, ")");
  add (p, syntax, nested (p, statement));
  add (p, syntax, accept (p, "else") ? nested (p, statement) : begin (p, MR_SYNTAX_BLOCK, NULL));
  return end (p, syntax);
}

static MrSyntax *
statement (Parser *p)
{
  MrSyntax *syntax;

  if (at (p, "if"))
    return if_statement (p);
  if (at_any (p, unsupported))
    unexpected (p, "a statement");
  if (accept (p, "{")) {
    syntax = nested (p, statements);
    expect (p, "}");
    return syntax;
  }
  syntax = at (p, ";")          ? begin (p, MR_SYNTAX_BLOCK, NULL)
           : at_declaration (p) ? declaration (p)
                                : expression (p);
  /* The last statement may do without. */
  if (!at_end (p))
    expect (p, ";");
  return syntax;
}

static MrSyntax *
parse_all (MrSource *source, MrArena *arena, MrSyntax *(*parse) (Parser *), const char *wanted)
{
  Parser p = { .lexer = mr_lexer_start (source, source->text, arena) };
  MrSyntax *syntax = parse (&p);

  if (!at_end (&p))
    unexpected (&p, wanted);
  return syntax;
}

MrSyntax *
mr_parse_expression (MrSource *source, MrArena *arena)
{
  return parse_all (source, arena, expression, "an operator");
}

MrSyntax *
mr_parse_statements (MrSource *source, MrArena *arena)
{
  return parse_all (source, arena, statements, "a statement");
}

static void
add_text (Parser *p, MrSyntax *template, const char *start, const char *stop)
{
  MrLiteral *text = mr_arena_array0 (p->lexer.arena, MrLiteral, 1);

  text->value = (MrValue){ .type = MR_TYPE_STRING, .text = { start, stop - start } };
  add (p, template, literal (p, text));
}

MrSyntax *
mr_parse_template (MrSource *source, MrArena *arena)
{
  Parser p = { .lexer = { .source = source, .arena = arena, .text = mr_text_of (source->text) } };
  MrSyntax *template = begin (&p, MR_SYNTAX_TEMPLATE, NULL);
  const char *rest = source->text;

  for (const char *open; !source->error && (open = strstr (rest, "${"));) {
    add_text (&p, template, rest, open);
    /* Of $${, the first $ is text already, and the { will be. */
    if (open > rest && open[-1] == '$') {
      rest = open + 1;
      continue;
    }
    p.lexer = mr_lexer_start (source, open + 2, arena);
    add (&p, template, expression (&p));
    if (!at (&p, "}"))
      unexpected (&p, "\"}\"");
    rest = p.lexer.text.data + p.lexer.text.size;
  }
  add_text (&p, template, rest, rest + strlen (rest));
  return template;
}

MrSyntax *
mr_parse_name (MrSource *source, MrArena *arena)
{
  MrSyntax *syntax = mr_arena_array (arena, MrSyntax, 1);

  *syntax = (MrSyntax){ MR_SYNTAX_NAME, mr_text_of (source->text), .at = source->text, .name = source->text,
                        .depth = 1 };
  return syntax;
}
