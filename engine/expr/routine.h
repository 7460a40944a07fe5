/* User routines: classes of static methods and fields. They are parsed when they are added. A member is
 * checked when code that can reach it is compiled, and a field gets its value when one is first used. */
#pragma once

#include "engine/expr/eval/tree.h"
#include "engine/expr/syntax/parser.h"

#include <uv.h>

/* A method, a field, or a static block. The body of the last two initialises. */
struct MrMember {
  MrRoutine *routine;
  const MrMemberSyntax *syntax;
  MrMember *namesake; /* the next of its name; of a static block, the next such */
  gboolean declared;  /* its parameters are known */
  gboolean reached;   /* its body is checked, or about to be */
  const char *error;  /* why it cannot be used, or NULL */
  MrJavaType type;    /* of the result or the field */
  MrJavaType *parameters;
  guint n_parameters;
  MrExpr body;          /* whose first variables are the parameters */
  MrVariable *variable; /* of a field */
  MrTree *constant;     /* of a final field that has one value in every run */
  gboolean has_run;
};

struct MrRoutine {
  MrRoutines *all;
  MrSource source;
  MrClassSyntax syntax;
  MrMember *members;     /* one for each of the syntax */
  GHashTable *by_name;   /* the first member of each name; under "", the first static block */
  gint pending;          /* some initialiser has been reached and has not run */
  gboolean initialising; /* under the lock */
  const char *failure;   /* of an initialiser, under the lock */
};

struct MrRoutines {
  MrArena *arena;
  GHashTable *by_name;
  MrVariables *fields;
  uv_mutex_t lock; /* held while fields get their values */
};

MrRoutines *mr_routines_new (void);
void mr_routines_free (MrRoutines *routines);

/* See mr_env_add_routine(). */
gboolean mr_routines_add (MrRoutines *routines, MrText source, GError **error);

static inline gboolean
mr_member_initialises (const MrMember *member)
{
  return member->syntax->syntax->kind != MR_SYNTAX_DEFINITION;
}
