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
  MR_SYNTAX_NEW,         /* new type(parts[0], ...) */
  MR_SYNTAX_NEW_ARRAY,   /* new type, with the parts as its first lengths */
  MR_SYNTAX_ELEMENTS,    /* { parts[0], ... }, after `new type` or with none */
  MR_SYNTAX_INDEX,       /* parts[0][parts[1]] */
  MR_SYNTAX_CAST,        /* (type) parts[0] */
  MR_SYNTAX_INSTANCEOF,  /* parts[0] instanceof type */
  MR_SYNTAX_UNARY,       /* name parts[0] */
  MR_SYNTAX_BINARY,      /* parts[0] name parts[1] */
  MR_SYNTAX_LOGICAL,     /* any number of parts with name, && or ||, between them */
  MR_SYNTAX_CONDITIONAL, /* parts[0] ? parts[1] : parts[2] */
  MR_SYNTAX_ASSIGN,      /* parts[0] name= parts[1], where name is an operator or empty; also ++x */
  MR_SYNTAX_POSTFIX,     /* x++, as an assignment that gives the old value */
  MR_SYNTAX_TEMPLATE,    /* literal text and expressions */
  MR_SYNTAX_LAMBDA,      /* (parts[0], ...) -> the last part; a parameter is a variable, perhaps of no type */
  MR_SYNTAX_REFERENCE,   /* parts[0]::name, with `dimensions` after parts[0] */
  MR_SYNTAX_VALUE_BLOCK, /* the block parts[0], for the value that it returns */
  MR_SYNTAX_TYPE,        /* name<parts[0], ...>, with `dimensions` */

  MR_SYNTAX_IMPORT,      /* import name, which may end in .* */
  MR_SYNTAX_DECLARATION, /* each part a variable */
  MR_SYNTAX_VARIABLE,    /* type name, or type name = parts[0] */
  MR_SYNTAX_BLOCK,
  MR_SYNTAX_IF,       /* if (parts[0]) parts[1] else parts[2] */
  MR_SYNTAX_FOR,      /* for (parts[0]; parts[1]; parts[2]) parts[3]; also a `while` */
  MR_SYNTAX_DO,       /* the same, but that parts[1] is not tested before the first round */
  MR_SYNTAX_FOR_EACH, /* for (parts[0] : parts[1]) parts[2] */
  MR_SYNTAX_SWITCH,   /* switch (parts[0]) { statements and cases } */
  MR_SYNTAX_CASE,     /* case parts[0]:, or with no part default: */
  MR_SYNTAX_LABELED,  /* name: parts[0] */
  MR_SYNTAX_BREAK,    /* with a name or without */
  MR_SYNTAX_CONTINUE,
  MR_SYNTAX_RETURN, /* with parts[0] or without */
  MR_SYNTAX_THROW,
  MR_SYNTAX_TRY,      /* try parts[0] finally parts[1], with the catches from parts[2] on */
  MR_SYNTAX_RESOURCE, /* try (parts[0]) parts[1] */
  MR_SYNTAX_CATCH,    /* catch (parts[1] | ... name) parts[0] */

  MR_SYNTAX_DEFINITION, /* type name(parts[0], ...) and last its body; each parameter is a variable */

  /* Only the checker makes these. */
  MR_SYNTAX_APPLY,   /* the function `type` for the parts */
  MR_SYNTAX_CHECKED, /* *tree */
  MR_SYNTAX_NOTED,   /* parts[0], whose tree is left in *tree */
} MrSyntaxKind;

typedef enum {
  MR_MODIFIER_STATIC = 1 << 0,
  MR_MODIFIER_FINAL = 1 << 1,
  MR_MODIFIER_VARIADIC = 1 << 2, /* of a definition */
  MR_MODIFIER_HEADED = 1 << 3,   /* the same, if any error comes after its parameters */
  MR_MODIFIER_COLUMN = 1 << 4,   /* of a name that is not code, and means a column if there is one */
  MR_MODIFIER_THIS = 1 << 5,     /* of a name after `this.`, which never means one */
} MrModifiers;

typedef struct MrSyntax MrSyntax;
struct MrSyntax {
  MrSyntaxKind kind;
  MrText span;    /* all of its source */
  const char *at; /* where errors point: its name or operator */
  const char *name;
  const MrLiteral *literal;
  const MrSyntax *type;
  guint dimensions;
  MrModifiers modifiers;
  MrSyntax **parts;
  guint n_parts;
  guint depth;
  struct MrTree **tree;
};

static inline gboolean
mr_syntax_is_emit (const MrSyntax *syntax)
{
  return syntax->kind == MR_SYNTAX_FUNCTION && !syntax->n_parts && g_str_equal (syntax->name, "emit");
}

MrSyntax *mr_parse_expression (MrSource *source, MrArena *arena);
MrSyntax *mr_parse_template (MrSource *source, MrArena *arena);

/* The `${...}` that the source starts with. */
MrSyntax *mr_parse_hole (MrSource *source, MrArena *arena);
gsize mr_parse_hole_size (MrSource *source, MrArena *arena);

/* A block, which may start with imports. */
MrSyntax *mr_parse_statements (MrSource *source, MrArena *arena);

/* A block of the imports that code starts with, up to any error. */
MrSyntax *mr_parse_imports (const char *code, MrArena *arena);

/* All of the source is one name, whatever it looks like. */
MrSyntax *mr_parse_name (MrSource *source, MrArena *arena);

/* A member of a class: a definition, a variable, or a block with no name. */
typedef struct {
  const MrSyntax *syntax;
  const char *error;           /* why it cannot be used, or NULL */
  const char **type_variables; /* ending in NULL */
  MrSourcePlace start;
} MrMemberSyntax;

typedef struct {
  MrText head; /* its text up to its parameters, value or body, which has its name */
  const char *error;
} MrBrokenMember;

typedef struct {
  const char *name;
  const MrSyntax *imports; /* a block */
  MrMemberSyntax *members;
  guint n_members;
  MrBrokenMember *broken; /* those with an error, of which some are not among the members */
  guint n_broken;
} MrClassSyntax;

/* A file with one class. An error in a member is that member's alone. */
MrClassSyntax mr_parse_class (MrSource *source, MrArena *arena);
