/* Expressions, with precedence climbing for the binary operators. */
#include "engine/expr/syntax/parsing.h"

static const char *const binary_levels[] = {
  " || ", " && ", " | ", " ^ ", " & ", " == != ", " < > <= >= instanceof ", " << >> >>> ", " + - ", " * / % ",
};
static const char assignments[] = " = += -= *= /= %= &= |= ^= <<= >>= >>>= ";
static const char primitives[] = " boolean byte short int long float double char ";

static const MrLiteral literal_false = { .value = { .type = MR_TYPE_BOOLEAN } };
const MrLiteral mr_literal_true = { .value = { .type = MR_TYPE_BOOLEAN, .integer = TRUE } };
static const MrLiteral literal_one = { .value = { .type = MR_TYPE_INT, .integer = 1 } };

static MrSyntax *unary (Parser *p);

static void
arguments (Parser *p, MrSyntax *call)
{
  expect (p, "(");
  if (accept (p, ")"))
    return;
  do
    add (p, call, nested (p, mr_parser_expression));
  while (accept (p, ","));
  expect (p, ")");
}

MrSyntax *
mr_parser_initialiser (Parser *p)
{
  if (!at (p, "{"))
    return mr_parser_expression (p);

  MrSyntax *syntax = begin (p, MR_SYNTAX_ELEMENTS, NULL);
  expect (p, "{");
  while (!at (p, "}")) {
    add (p, syntax, nested (p, mr_parser_initialiser));
    if (!accept (p, ","))
      break;
  }
  expect (p, "}");
  return end (p, syntax);
}

static MrSyntax *
array_creation (Parser *p, MrSyntax *syntax, MrSyntax *type)
{
  syntax->kind = MR_SYNTAX_NEW_ARRAY;
  for (Parser ahead = *p; accept (&ahead, "[") && !at (&ahead, "]"); ahead = *p) {
    expect (p, "[");
    add (p, syntax, nested (p, mr_parser_expression));
    expect (p, "]");
    type->dimensions++;
  }
  syntax->type = mr_parser_brackets (p, type);
  if (syntax->n_parts)
    return end (p, syntax);
  if (!at (p, "{"))
    unexpected (p, "\"{\"");

  MrSyntax *elements = nested (p, mr_parser_initialiser);
  elements->type = syntax->type;
  elements->span.data = syntax->span.data;
  return end (p, elements);
}

static MrSyntax *
parameter (Parser *p)
{
  accept (p, "final");

  Parser ahead = *p;
  const MrSyntax *type = mr_parser_try_type (&ahead);
  const gboolean has_type = type && ahead.lexer.kind == MR_TOKEN_WORD;

  if (has_type)
    *p = ahead;

  MrSyntax *variable = begin (p, MR_SYNTAX_VARIABLE, NULL);
  variable->type = has_type ? type : NULL;
  variable->name = take_word (p);
  return end (p, variable);
}

static void
parameters (Parser *p, MrSyntax *function)
{
  expect (p, "(");
  for (gboolean goes_on = !at (p, ")"); goes_on; goes_on = accept (p, ","))
    add (p, function, parameter (p));
  expect (p, ")");
}

/* A class that has only compare() is a lambda, written as it was before Java had those. */
static MrSyntax *
anonymous_comparator (Parser *p, MrSyntax *syntax)
{
  syntax->kind = MR_SYNTAX_LAMBDA;
  expect (p, "{");
  while (accept (p, "@"))
    mr_parser_skip_annotation (p);
  expect (p, "public");
  expect (p, "int");
  expect (p, "compare");
  parameters (p, syntax);
  add (p, syntax, nested (p, mr_parser_block));
  expect (p, "}");
  return end (p, syntax);
}

static MrSyntax *
creation (Parser *p)
{
  MrSyntax *syntax = begin (p, MR_SYNTAX_NEW, NULL);

  expect (p, "new");
  syntax->at = p->lexer.text.data;

  MrSyntax *type = mr_parser_class_type (p);
  if (at (p, "["))
    return array_creation (p, syntax, type);
  syntax->type = type;
  syntax->name = type->name;
  arguments (p, syntax);
  if (at (p, "{") && g_str_has_suffix (type->name, "Comparator"))
    return anonymous_comparator (p, syntax);
  if (at (p, "{"))
    mr_source_fail (p->lexer.source, syntax->span.data, "an anonymous class is not supported");
  return end (p, syntax);
}

static gboolean
at_lambda (const Parser *p)
{
  Parser ahead = *p;

  if (accept (&ahead, "(")) {
    while (!at_end (&ahead) && (ahead.lexer.kind == MR_TOKEN_WORD || at_any (&ahead, " , . < > >> [ ] ")))
      mr_lexer_next (&ahead.lexer);
    return accept (&ahead, ")") && at (&ahead, "->");
  }
  if (ahead.lexer.kind != MR_TOKEN_WORD)
    return FALSE;
  mr_lexer_next (&ahead.lexer);
  return at (&ahead, "->");
}

static MrSyntax *
lambda (Parser *p)
{
  MrSyntax *syntax = begin (p, MR_SYNTAX_LAMBDA, NULL);

  if (at (p, "("))
    parameters (p, syntax);
  else
    add (p, syntax, parameter (p));
  expect (p, "->");
  add (p, syntax, nested (p, at (p, "{") ? mr_parser_block : mr_parser_expression));
  return end (p, syntax);
}

/* In a step's code `this` is the job, whose members need no owner. */
static gboolean
accept_this (Parser *p)
{
  Parser ahead = *p;

  if (!accept (&ahead, "this") || !accept (&ahead, ".") || ahead.lexer.kind != MR_TOKEN_WORD)
    return FALSE;
  *p = ahead;
  return TRUE;
}

static MrSyntax *
primary (Parser *p)
{
  const char *start = p->lexer.text.data;
  MrSyntax *syntax;

  if (at (p, "new"))
    return creation (p);
  if (at_lambda (p))
    return lambda (p);
  if (accept (p, "(")) {
    syntax = nested (p, mr_parser_expression);
    expect (p, ")");
    syntax->span.data = start;
  } else if (p->lexer.kind == MR_TOKEN_LITERAL || at_any (p, " true false null ")) {
    syntax = literal (p, at (p, "null")    ? NULL
                         : at (p, "true")  ? &mr_literal_true
                         : at (p, "false") ? &literal_false
                                           : p->lexer.literal);
    mr_lexer_next (&p->lexer);
  } else {
    gboolean is_of_this = accept_this (p);

    /* Most of Java's words are free to be names here: many a file has a column called class. */
    if (p->lexer.kind != MR_TOKEN_WORD || at_any (p, " if else instanceof switch this super "))
      unexpected (p, "an expression");
    syntax = begin (p, MR_SYNTAX_NAME, NULL);
    syntax->modifiers = is_of_this ? MR_MODIFIER_THIS : 0;
    syntax->name = take_word (p);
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

static gboolean
at_reference (const Parser *p)
{
  Parser ahead = *p;

  return (!accept (&ahead, "[") || accept (&ahead, "]")) && at (&ahead, "::");
}

static MrSyntax *
reference (Parser *p, MrSyntax *owner)
{
  MrSyntax *syntax = begin (p, MR_SYNTAX_REFERENCE, owner);

  syntax->dimensions = accept (p, "[") && accept (p, "]");
  expect (p, "::");
  syntax->name = take_word (p);
  return syntax;
}

static MrSyntax *
postfix (Parser *p)
{
  MrSyntax *syntax = primary (p);

  for (;;) {
    if (accept (p, ".")) {
      mr_parser_skip_type_arguments (p);
      syntax = begin (p, MR_SYNTAX_MEMBER, syntax);
      syntax->name = take_word (p);
      if (at (p, "(")) {
        syntax->kind = MR_SYNTAX_METHOD;
        arguments (p, syntax);
      }
    } else if (at_reference (p)) {
      syntax = reference (p, syntax);
    } else if (at (p, "[")) {
      syntax = begin (p, MR_SYNTAX_INDEX, syntax);
      expect (p, "[");
      add (p, syntax, nested (p, mr_parser_expression));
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
  const MrSyntax *type = accept (&ahead, "(") ? mr_parser_try_type (&ahead) : NULL;

  if (!type || !accept (&ahead, ")") || at_end (&ahead) || at (&ahead, "instanceof"))
    return FALSE;
  return is_listed (mr_text_of (type->name), primitives) || ahead.lexer.kind != MR_TOKEN_SYMBOL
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
    syntax->type = mr_parser_type (p);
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
      syntax->type = mr_parser_type (p);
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

MrSyntax *
mr_parser_expression (Parser *p)
{
  MrSyntax *syntax = binary (p, 0);

  if (at (p, "?")) {
    syntax = begin (p, MR_SYNTAX_CONDITIONAL, syntax);
    expect (p, "?");
    add (p, syntax, nested (p, mr_parser_expression));
    expect (p, ":");
  } else if (at_any (p, assignments)) {
    syntax = begin (p, MR_SYNTAX_ASSIGN, syntax);
    syntax->name = take (p, p->lexer.text.size - 1);
  } else {
    return syntax;
  }
  add (p, syntax, nested (p, mr_parser_expression));
  return end (p, syntax);
}

static MrSyntax *
whole_value (Parser *p)
{
  if (!at (p, "{"))
    return mr_parser_expression (p);

  MrSyntax *syntax = begin (p, MR_SYNTAX_VALUE_BLOCK, NULL);
  add (p, syntax, mr_parser_block (p));
  return end (p, syntax);
}

MrSyntax *
mr_parse_expression (MrSource *source, MrArena *arena)
{
  return parse_all (source, arena, whole_value, "an operator");
}

static void
add_text (Parser *p, MrSyntax *template, const char *start, const char *stop)
{
  MrLiteral *text = mr_arena_array0 (p->lexer.arena, MrLiteral, 1);

  text->value = (MrValue){ .type = MR_TYPE_STRING, .text = { start, stop - start } };
  add (p, template, literal (p, text));
}

/* Stops at the closing brace. */
static MrSyntax *
parse_hole (Parser *p, const char *open)
{
  p->lexer = mr_lexer_start (p->lexer.source, open + strlen ("${"), p->lexer.arena);

  MrSyntax *syntax = mr_parser_expression (p);
  if (!at (p, "}"))
    unexpected (p, "\"}\"");
  return syntax;
}

gsize
mr_parse_hole_size (MrSource *source, MrArena *arena)
{
  Parser p = { .lexer = { .source = source, .arena = arena } };

  parse_hole (&p, source->text);
  return source->error ? 0 : p.lexer.text.data + p.lexer.text.size - source->text;
}

MrSyntax *
mr_parse_hole (MrSource *source, MrArena *arena)
{
  source->is_hole = TRUE;
  return parse_hole (&(Parser){ .lexer = { .source = source, .arena = arena } }, source->text);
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
    add (&p, template, parse_hole (&p, open));
    rest = p.lexer.text.data + p.lexer.text.size;
  }
  add_text (&p, template, rest, rest + strlen (rest));
  return template;
}

MrSyntax *
mr_parse_name (MrSource *source, MrArena *arena)
{
  MrSyntax *syntax = mr_arena_array (arena, MrSyntax, 1);

  *syntax = (MrSyntax){ MR_SYNTAX_NAME,       mr_text_of (source->text),       .at = source->text,
                        .name = source->text, .modifiers = MR_MODIFIER_COLUMN, .depth = 1 };
  return syntax;
}
