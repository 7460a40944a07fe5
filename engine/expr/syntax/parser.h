/* Source text to a syntax tree, which knows nothing of names or types. If the source has an error afterwards,
 * the tree is of no use. */
#pragma once

#include "engine/expr/syntax/lexer.h"

typedef enum {
  MR_SYNTAX_LITERAL,
  MR_SYNTAX_NULL,
  MR_SYNTAX_NAME,        /* name */
  MR_SYNTAX_MEMBER,      /* parts[0].name */
  MR_SYNTAX_METHOD,      /* parts[0].name(parts[1], ...) */
  MR_SYNTAX_FUNCTION,    /* name(parts[0], ...) */
  MR_SYNTAX_NEW,         /* new name(parts[0], ...) */
  MR_SYNTAX_INDEX,       /* parts[0][parts[1]] */
  MR_SYNTAX_CAST,        /* (name) parts[0] */
  MR_SYNTAX_INSTANCEOF,  /* parts[0] instanceof name */
  MR_SYNTAX_UNARY,       /* name parts[0] */
  MR_SYNTAX_BINARY,      /* parts[0] name parts[1] */
  MR_SYNTAX_LOGICAL,     /* any number of parts with name, && or ||, between them */
  MR_SYNTAX_CONDITIONAL, /* parts[0] ? parts[1] : parts[2] */
  MR_SYNTAX_ASSIGN,      /* parts[0] name= parts[1], where name is an operator or empty; also ++x */
  MR_SYNTAX_POSTFIX,     /* x++, as an assignment that gives the old value */
  MR_SYNTAX_DECLARATION, /* name parts[0], ..., each a variable */
  MR_SYNTAX_VARIABLE,    /* name, or name = parts[0] */
  MR_SYNTAX_BLOCK,
  MR_SYNTAX_IF,       /* if (parts[0]) parts[1] else parts[2] */
  MR_SYNTAX_TEMPLATE, /* literal text and expressions */
} MrSyntaxKind;

typedef struct MrSyntax MrSyntax;
struct MrSyntax {
  MrSyntaxKind kind;
  MrText span;    /* all of its source */
  const char *at; /* where errors point: its name or operator */
  const char *name;
  const MrLiteral *literal;
  MrSyntax **parts;
  guint n_parts;
  guint depth;
};

MrSyntax *mr_parse_expression (MrSource *source, MrArena *arena);
MrSyntax *mr_parse_statements (MrSource *source, MrArena *arena);
MrSyntax *mr_parse_template (MrSource *source, MrArena *arena);

/* All of the source is one name, whatever it looks like. */
MrSyntax *mr_parse_name (MrSource *source, MrArena *arena);
