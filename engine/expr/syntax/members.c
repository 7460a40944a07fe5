/* A class and its members. Each member is parsed on its own, so that one which is outside the subset spoils
 * nothing else. */
#include "engine/expr/syntax/parsing.h"

void
mr_parser_skip_annotation (Parser *p)
{
  int depth = 0;

  mr_parser_class_type (p);
  while (!at_end (p) && (depth > 0 || at (p, "("))) {
    depth += at (p, "(") - at (p, ")");
    mr_lexer_next (&p->lexer);
  }
}

static MrModifiers
modifiers (Parser *p)
{
  MrModifiers found = 0;

  while (at_any (
      p, " @ public private protected static final synchronized abstract volatile transient strictfp ")) {
    gboolean annotates = at (p, "@");

    found |= at (p, "static") ? MR_MODIFIER_STATIC : at (p, "final") ? MR_MODIFIER_FINAL : 0;
    mr_lexer_next (&p->lexer);
    if (annotates)
      mr_parser_skip_annotation (p);
  }
  return found;
}

static const char **
type_variables (Parser *p)
{
  const char **names = NULL;
  guint count = 0;

  if (accept (p, "<")) {
    do {
      const char *name = take_word (p);

      mr_arena_append (p->lexer.arena, names, count, name);
      if (accept (p, "extends"))
        mr_parser_type (p);
    } while (accept (p, ","));
    expect (p, ">");
  }
  mr_arena_append (p->lexer.arena, names, count, NULL);
  return names;
}

static void
parameter (Parser *p, MrSyntax *definition)
{
  modifiers (p);

  MrSyntax *type = mr_parser_type (p);
  if (accept (p, ".")) {
    expect (p, ".");
    expect (p, ".");
    type->dimensions++;
    definition->modifiers |= MR_MODIFIER_VARIADIC;
  }
  add (p, definition, mr_parser_variable (p, type));
}

static void
definition (Parser *p, MrSyntax *syntax)
{
  syntax->kind = MR_SYNTAX_DEFINITION;
  expect (p, "(");
  if (!at (p, ")"))
    do
      parameter (p, syntax);
    while (accept (p, ","));
  expect (p, ")");
  syntax->modifiers |= p->lexer.source->error ? 0 : MR_MODIFIER_HEADED;
  if (accept (p, "throws"))
    do
      mr_parser_type (p);
    while (accept (p, ","));
  add (p, syntax, mr_parser_block (p));
}

/* Adds a definition, a block, or the variables of a declaration. */
static void
member (Parser *p, MrSyntax *found)
{
  if (at (p, "{")) {
    add (p, found, mr_parser_block (p));
    return;
  }

  MrSyntax *type = mr_parser_type (p);
  if (at_end (p) || p->lexer.kind != MR_TOKEN_WORD) {
    unexpected (p, "a name");
    return;
  }

  Parser ahead = *p;
  MrSyntax *syntax = mr_parser_variable (&ahead, type);
  if (at (&ahead, "(")) {
    *p = ahead;
    definition (p, syntax);
    add (p, found, end (p, syntax));
  } else {
    mr_parser_variables (p, found, type);
    expect (p, ";");
  }
}

/* Gives where the member ends. */
static const char *
add_member (MrClassSyntax *class, const MrSource *whole, MrSourcePlace place, MrArena *arena)
{
  const char *start = place.at;
  MrSource source = { .text = whole->text, .repaired = whole->repaired, .counted = place };
  Parser p = { .lexer = mr_lexer_start (&source, start, arena) };
  MrSyntax *found = begin (&p, MR_SYNTAX_BLOCK, NULL);
  MrModifiers own = modifiers (&p);
  const char **variables = type_variables (&p), *end = mr_lexer_skip_member (start);

  member (&p, found);

  g_autoptr (GError) error = source.error;
  const char *why = error ? mr_arena_printf (arena, "%s", error->message) : NULL;
  if (why) {
    MrBrokenMember broken = { { start, strcspn (start, "({=;}") }, why };

    mr_arena_append (arena, class->broken, class->n_broken, broken);
  }
  for (guint i = 0; i < found->n_parts; i++) {
    MrMemberSyntax added = { found->parts[i], why, variables, place };

    found->parts[i]->modifiers |= own;
    mr_arena_append (arena, class->members, class->n_members, added);
  }
  return error ? end : p.lexer.previous_end;
}

MrClassSyntax
mr_parse_class (MrSource *source, MrArena *arena)
{
  Parser p = { .lexer = mr_lexer_start (source, source->text, arena) };
  MrSyntax *imports = begin (&p, MR_SYNTAX_BLOCK, NULL);
  MrClassSyntax class = { .imports = imports };

  if (at (&p, "package"))
    p.lexer = mr_lexer_start (source, mr_lexer_skip_member (p.lexer.text.data), arena);
  mr_parser_imports (&p, imports);
  modifiers (&p);
  if (!at_any (&p, " class interface enum "))
    unexpected (&p, "\"class\"");
  mr_lexer_next (&p.lexer);
  class.name = at_end (&p) ? "" : take_word (&p);
  while (!at_end (&p) && !at (&p, "{"))
    mr_lexer_next (&p.lexer);
  expect (&p, "{");
  for (MrSourcePlace place = { .at = source->text }; !at_end (&p) && !at (&p, "}");) {
    place = mr_source_count (place, p.lexer.text.data);
    p.lexer = mr_lexer_start (source, add_member (&class, source, place, arena), arena);
  }
  if (!at (&p, "}"))
    unexpected (&p, "\"}\"");
  return class;
}
