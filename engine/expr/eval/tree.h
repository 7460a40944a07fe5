/* A checked program: every name is resolved, every conversion explicit, and every operator a call. */
#pragma once

#include "engine/expr/code.h"
#include "engine/expr/library/function.h"

typedef enum {
  MR_TREE_CONSTANT,
  MR_TREE_COLUMN, /* column `index` of `slot` */
  MR_TREE_MEMBER, /* member `index` of the struct parts[0] */
  MR_TREE_LOCAL,  /* variable `index` */
  MR_TREE_CALL,
  MR_TREE_AND,
  MR_TREE_OR,
  MR_TREE_CHOICE, /* parts[0] ? parts[1] : parts[2]; an `if` where the type is void */
  MR_TREE_SET,    /* variable `index` = parts[0], in all the rows that can see the variable */
  MR_TREE_UPDATE, /* the same inside a branch, so that other rows keep their value */
  MR_TREE_BLOCK,  /* each part in turn; the value is the last one's */
  /* Only the tree interpreter runs these. */
  MR_TREE_LOOP,   /* while parts[0]: parts[1], parts[2] */
  MR_TREE_DO,     /* the same, with no test before the first round */
  MR_TREE_SWITCH, /* the parts from number parts[0] on */
  MR_TREE_TARGET, /* a block that a jump to `index` leaves */
  MR_TREE_JUMP,   /* with parts[0] as a method's result, if it has one */
  /* parts[0], and finally parts[1]. Each further part is a catch, which sets variable `index` and runs its
   * own parts[0]; its other parts have the types that it takes. */
  MR_TREE_TRY,
  MR_TREE_EMIT, /* a row of `index` columns */
} MrTreeKind;

enum { MR_TARGET_RETURN, MR_TARGET_SKIP, MR_TARGET_FIRST };

typedef struct MrLocal MrLocal;
typedef struct MrMember MrMember;

typedef struct MrTree MrTree;
typedef struct MrMachine MrMachine;

/* A quicker way for the tree interpreter to a call's result, from arguments that are not null. FALSE if the
 * function must be called after all. */
typedef gboolean (*MrShortcut) (MrMachine *m, const MrTree *call, const MrValue *args, MrValue *value);

enum { MR_SHORTCUT_ARGUMENTS = 3 };

struct MrTree {
  MrTreeKind kind;
  MrJavaType type;
  MrType holder; /* of its type */
  MrText source; /* for messages */
  MrTree **parts;
  guint n_parts;
  guint slot, index;
  const MrFunction *function;
  guint32 takes_null; /* a bit for each argument; the last is for all the rest too */
  gboolean each_row;  /* a call that is made for each row, even if all have the same arguments */
  void *target;
  MrShortcut shortcut; /* or NULL */
  MrVector constant;
  MrValue value; /* the same */
  /* For the checker alone. */
  const MrField *field;     /* what is known of a column or member */
  const MrDecimal *written; /* the digits of a literal float or double */
  MrLocal *local;
  gboolean fresh; /* it makes an object that nothing else has */
};

typedef struct {
  guint slot, column;
} MrColumnUse;

typedef struct {
  guint column, local;
  MrType type;
} MrOutputColumn;

typedef struct {
  MrMember *member;
  const char *at; /* the place in the source that needs it */
} MrCallee;

typedef struct {
  MrKind *items;
  guint count;
} MrKinds;

struct MrExpr {
  MrArena *arena; /* holds the tree and the source */
  const MrTree *root;
  MrField *field; /* of a root that only names a column, or NULL */
  guint n_locals;
  MrExprEffects effects;
  MrColumnUse *uses;
  guint n_uses;
  gboolean by_row;    /* it needs the tree interpreter */
  gboolean only_puts; /* see puts.h */
  MrOutputColumn *outputs;
  guint n_outputs;
  const MrVariables *changed; /* the step's own variables, if it sets any */
  const MrVariables *shown;   /* the same, if it sets some only when they are borrowed */
  /* For the checker alone. */
  MrCallee *callees;
  guint n_callees;
  MrKinds shared, mutated; /* see sharing.c */
};
