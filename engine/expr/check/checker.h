/* Turns syntax into a checked tree. Shared by the files of this folder; expr.c calls mr_check_program().
 *
 * No function here gives NULL for an error. It is noted in the source, and a null constant stands in. */
#pragma once

#include "engine/expr/check/scope.h"
#include "engine/expr/eval/tree.h"
#include "engine/expr/library/operators.h"
#include "engine/expr/objects/class.h"
#include "engine/expr/routine.h"

#define MR_VOID MR_REFERENCE (MR_KIND_VOID)

typedef struct MrJumpTarget MrJumpTarget;
typedef struct MrInlined MrInlined;

struct MrLocal {
  const char *name; /* NULL for a column of the output, or one that the checker needs */
  MrJavaType type;
  guint index;
  MrVariable *variable; /* which holds the value, if it is shared while the code runs */
  const MrField *field;
  guint branches;      /* that enclose its declaration */
  gboolean assigned;   /* on every way to here */
  gboolean read_early; /* where it was not assigned */
  MrTree **assignments;
  guint n_assignments;
  gboolean aliased;              /* it may hold an object that something else has too */
  guint n_holders;               /* the places so far that read it and may keep the object */
  const MrJumpTarget *targets;   /* that enclose its declaration */
  const MrSyntax *looped_setter; /* of a Date, which may run again after code that stands below it */
};

/* Where several ways through the code meet, and what is assigned on all of those that have come so far. */
typedef struct {
  guint first; /* of the checker's `assigned` that came after the ways parted */
  gboolean unreachable;
  gboolean reached;
  MrLocal **common;
  guint n_common;
} MrJoin;

typedef struct {
  MrKind family;
  const MrLocal *local; /* that holds the object, or NULL */
} MrMutation;

typedef struct {
  MrSource *source;
  const MrScope *scope;
  const MrCodeOptions *code;
  MrMember *member; /* of a routine, if that is what is being checked */
  guint nesting;    /* of such checkers */
  MrExpr *expr;
  MrArena *scratch; /* for what the result does not keep */
  GPtrArray *imports;
  gboolean in_template;
  GHashTable *locals;          /* of MrLocal, by name */
  GPtrArray *declared;         /* the same, in order */
  GPtrArray *assigned;         /* the locals whose `assigned` is set, in the order that it was */
  MrLocal **outputs, **inputs; /* by column: those that the code names, and those that it assigns to */
  const char *block_end;       /* of the innermost scope */
  const char *shares_until;    /* the variables that are visible at this place outlast the code */
  guint branches, catches;     /* that enclose the current code */
  MrJumpTarget *targets;       /* the same */
  MrInlined *inlined;          /* the innermost block that a `return` leaves, or NULL */
  guint n_sketches, n_applied; /* so far; and functions that enclose the current code */
  gboolean unreachable;
  MrJoin end;        /* of the program or method */
  MrLocal **exports; /* that become variables when the code ends */
  guint n_exports;
  MrMutation *mutations;
  guint n_mutations;
  MrTree *subject;      /* what `value` is, inside the test of a condition */
  gboolean wants_null;  /* whether that test has `value == null` in it */
  const char *unfolded; /* why the last constant expression has no value, or NULL */
} MrChecker;

/* program.c */
/* Sets the root of `expr`, converted to `*type` if that is given, or the error of `source`. */
void mr_check_program (MrExpr *expr, const MrScope *scope, MrSource *source, const MrSyntax *syntax,
                       const MrType *type, const MrCodeOptions *code, MrArena *scratch);
MrChecker mr_checker_start (MrExpr *expr, const MrScope *scope, MrSource *source, const MrCodeOptions *code,
                            MrArena *scratch);
void mr_checker_end (MrChecker *c);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrChecker, mr_checker_end)
void mr_check_add_imports (MrChecker *c, const MrSyntax *block);
/* The variable that stands for `row.column`, or NULL if the syntax is no such column. */
MrLocal *mr_check_row_local (MrChecker *c, const MrSyntax *syntax);
/* As mr_check(), where the value is about to become text, so that it may be a whole row. */
MrTree *mr_check_printable (MrChecker *c, const MrSyntax *syntax);
/* The interpreter cannot say which row a sequence's number went to, so it needs one row at a time. */
void mr_check_settle_counting (MrExpr *expr, gboolean is_interpreted);
MrTree *mr_check_emit (MrChecker *c, const MrSyntax *syntax);

/* puts.c */

gboolean mr_check_only_puts (const MrExpr *expr, MrArena *scratch);

/* checker.c */
MrTree *mr_check (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_fail (MrChecker *c, const MrSyntax *syntax, const char *format, ...) G_GNUC_PRINTF (3, 4);
MrTree *mr_check_tree (MrChecker *c, MrTreeKind kind, MrJavaType type, const MrSyntax *syntax);
void mr_check_add (MrChecker *c, MrTree *tree, MrTree *part);
MrTree *mr_check_constant (MrChecker *c, MrKind kind, MrValue value, const MrSyntax *syntax);
/* A call to which the arguments are still to be added. */
MrTree *mr_check_call (MrChecker *c, const MrFunction *function, MrJavaType type, guint32 takes_null,
                       const MrSyntax *syntax);
/* A folded call with one argument, or two if `b` is given. */
MrTree *mr_check_apply (MrChecker *c, const MrFunction *function, MrJavaType type, guint32 takes_null,
                        const MrSyntax *syntax, MrTree *a, MrTree *b);
/* A constant in place of a tree that has only constant parts and no effects. */
MrTree *mr_check_fold (MrChecker *c, MrTree *tree);
/* A statement that only the tree interpreter runs. */
MrTree *mr_check_by_row (MrChecker *c, MrTreeKind kind, const MrSyntax *syntax);
/* Zero or null. */
MrTree *mr_check_default (MrChecker *c, MrJavaType type, const MrSyntax *syntax);
/* A copy of a tree, with another type of the same kind. */
MrTree *mr_check_retyped (MrChecker *c, const MrTree *tree, MrJavaType type, const MrSyntax *syntax);
/* Folds a tree that makes an object too, for a use that neither changes nor keeps it. */
MrTree *mr_check_fold_object (MrChecker *c, MrTree *tree);
/* mr_suggest() among `names`, which it frees. */
const char *mr_check_suggest (MrChecker *c, const char *word, GPtrArray *names);

static inline const char *
mr_check_excerpt (MrChecker *c, const MrTree *tree)
{
  return mr_source_excerpt (tree->source, c->scratch);
}

/* conversions.c */
enum { MR_NO_CONVERSION = 1000 };
/* How far an argument is from a parameter's type, or MR_NO_CONVERSION. */
guint mr_conversion_cost (MrKind from, MrKind to);
/* Converts with no question whether Java would. A null stays null. */
MrTree *mr_check_convert (MrChecker *c, MrTree *tree, MrKind kind, MrCastMode mode);
/* An array for the view that a function gives as a String[]. */
MrTree *mr_check_array_of_view (MrChecker *c, MrTree *view);
/* The view again if the tree is such an array, and else the tree. */
MrTree *mr_check_view_if_any (MrTree *tree);
/* Makes a null fail its row, as a part of `syntax`. */
MrTree *mr_check_unbox (MrChecker *c, MrTree *tree, const MrSyntax *syntax);
/* Converts as for an assignment. `widening` says what Java's widening conversions may lose. */
MrTree *mr_check_assignable (MrChecker *c, MrTree *tree, MrJavaType type, MrCastMode widening,
                             const MrSyntax *syntax);
MrTree *mr_check_cast (MrChecker *c, MrTree *tree, MrJavaType type, const MrSyntax *syntax);
MrTree *mr_check_condition (MrChecker *c, const MrSyntax *syntax);

/* operators.c */
MrTree *mr_check_unary (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_binary (MrChecker *c, const MrSyntax *syntax, MrTree *left, MrTree *right);
MrTree *mr_check_logical (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_conditional (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_instanceof (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_template (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_is_null (MrChecker *c, MrTree *tree, gboolean wanted, const MrSyntax *syntax);

/* names.c */
MrTree *mr_check_name (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_member (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_index (MrChecker *c, const MrSyntax *syntax);
/* Whether it is a variable or a column. */
gboolean mr_check_names_value (MrChecker *c, const char *name);
MrTree *mr_check_typed_by (MrTree *tree, const MrField *field);
/* Whether the syntax is `row["name"]`. */
gboolean mr_check_names_member (const MrSyntax *syntax);
MrTree *mr_check_column (MrChecker *c, guint slot, guint column, const MrSyntax *syntax);
/* The class or the routine whose field or method this is, or NULL. */
const char *mr_check_class (MrChecker *c, const MrSyntax *member);
MrRoutine *mr_check_routine (MrChecker *c, const MrSyntax *member);
/* For `context.getName()` or `row1.getName()`, a tree that reads the variable or the column; else NULL. */
MrTree *mr_check_getter (MrChecker *c, const MrSyntax *method);

/* calls.c */
MrTree *mr_check_method (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_function (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_new (MrChecker *c, const MrSyntax *syntax);
/* A field of a class, or with `instance` of that. */
MrTree *mr_check_field (MrChecker *c, const char *owner, MrTree *instance, const MrSyntax *syntax);

/* Adds the classes whose methods a value of the kind has, its own first. */
void mr_check_list_owners (MrKind kind, GPtrArray *owners);
/* A call of a method that takes no arguments. */
MrTree *mr_check_plain_method (MrChecker *c, MrTree *instance, const char *name, const MrSyntax *syntax);
/* `int, String` for a message. */
const char *mr_check_list_types (MrChecker *c, MrTree *const *trees, guint count);

/* types.c */
MrJavaType mr_check_type (MrChecker *c, const MrSyntax *type);
/* The text of `a.b.c`, with `a` as its root; NULL for any other syntax. */
const char *mr_check_dotted (MrChecker *c, const MrSyntax *syntax, const char **root);
/* The name without its package if the library may have that class, and else with it. */
const char *mr_check_class_name (MrChecker *c, const char *written);
MrRoutine *mr_check_find_routine (MrChecker *c, const char *written);
/* The class from which a member is imported, or NULL. */
const char *mr_check_static_import (MrChecker *c, const char *member);

/* What E and V of a signature stand for in one call. */
typedef struct {
  MrJavaType types[MR_MOST_TYPE_ARGUMENTS];
  gboolean fixed[MR_MOST_TYPE_ARGUMENTS], seen[MR_MOST_TYPE_ARGUMENTS];
} MrBindings;

/* With void, of a static function. */
MrBindings mr_bindings_of (MrJavaType instance);
void mr_bindings_infer (MrBindings *bindings, MrJavaType parameter, MrJavaType argument);
MrJavaType mr_bindings_apply (const MrBindings *bindings, MrJavaType type, MrArena *arena);
/* Whether it is E[] or V[], which take an array of any type. */
gboolean mr_kind_is_variable_array (MrKind kind);

/* arrays.c */
MrTree *mr_check_new_array (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_elements (MrChecker *c, const MrSyntax *syntax, MrJavaType type);
/* A call that makes an array of the parts that are still to be added. */
MrTree *mr_check_array_of (MrChecker *c, MrJavaType type, const MrSyntax *syntax);
/* An expression or `{ ... }`, converted as for an assignment. */
MrTree *mr_check_initialiser (MrChecker *c, const MrSyntax *syntax, MrJavaType type, const MrSyntax *whole);
/* NULL if it is no array or list. */
MrTree *mr_check_length (MrChecker *c, MrTree *array, const MrSyntax *syntax);
MrTree *mr_check_place (MrChecker *c, const MrSyntax *index);
MrTree *mr_check_element (MrChecker *c, MrTree *array, const MrSyntax *index, const MrSyntax *syntax);
MrTree *mr_check_element_at (MrChecker *c, MrTree *array, MrTree *place, const MrSyntax *syntax);
MrTree *mr_check_set_element (MrChecker *c, MrTree *array, MrTree *place, MrTree *value,
                              const MrSyntax *syntax);

/* locals.c */
typedef struct {
  guint n_declared;
  const char *end;
} MrBlockScope;

MrBlockScope mr_check_open_scope (MrChecker *c, const MrSyntax *syntax);
void mr_check_close_scope (MrChecker *c, MrBlockScope outer);
MrLocal *mr_check_declare (MrChecker *c, const MrSyntax *syntax, MrJavaType type);
MrLocal *mr_check_unnamed_local (MrChecker *c, MrJavaType type);
MrTree *mr_check_read_local (MrChecker *c, MrLocal *local, const MrSyntax *syntax);
/* Only the second counts as the code's own assignment. */
MrTree *mr_check_set_local (MrChecker *c, MrLocal *local, MrTree *value, const MrSyntax *syntax);
MrTree *mr_check_assign_local (MrChecker *c, MrLocal *local, MrTree *value, const MrSyntax *syntax);
void mr_check_note_assigned (MrChecker *c, MrLocal *local);
MrTree *mr_check_read_variable (MrChecker *c, MrVariable *variable, const MrSyntax *syntax);
MrTree *mr_check_write_variable (MrChecker *c, MrVariable *variable, MrTree *value, const MrSyntax *syntax);
/* Adds to `block` a step that keeps `value` in a variable with no name, and gives a tree that reads it. */
MrTree *mr_check_keep (MrChecker *c, MrTree *block, MrTree *value, const MrSyntax *syntax);
/* Start where the ways part, go back there before each, arrive at the end of each, and finish. */
MrJoin mr_join_start (const MrChecker *c);
void mr_join_go_back (MrChecker *c, const MrJoin *join);
void mr_join_arrive (MrChecker *c, MrJoin *join);
void mr_join_finish (MrChecker *c, const MrJoin *join);
/* Checks parts 1 and 2 of an `if` or a conditional, of which only one runs. */
void mr_check_branches (MrChecker *c, const MrSyntax *syntax,
                        MrTree *(*check) (MrChecker *, const MrSyntax *), MrTree *branches[2]);

/* assignments.c */
MrTree *mr_check_assignment (MrChecker *c, const MrSyntax *syntax, gboolean is_statement);

/* dates.c */
/* Says that a use of the tree does not keep its object. */
void mr_check_note_glance (MrTree *tree);
/* The code of `call` gives the date as the setter leaves it, though to Java it is void. */
MrTree *mr_check_date_setter (MrChecker *c, const MrTree *instance, MrTree *call, const MrSyntax *syntax);
/* Where the variable's scope ends. */
void mr_check_settle_setters (MrChecker *c, const MrLocal *local);

/* statements.c */
MrTree *mr_check_statement (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_block (MrChecker *c, const MrSyntax *syntax);
/* A statement that stands in another. */
MrTree *mr_check_branch (MrChecker *c, const MrSyntax *syntax);
/* With `var`, that of the value. */
MrJavaType mr_check_variable_type (MrChecker *c, const MrSyntax *variable, const MrTree *value);

/* loops.c */
MrTree *mr_check_breakable (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_jump (MrChecker *c, const MrSyntax *syntax);
MrTree *mr_check_return (MrChecker *c, const MrSyntax *syntax);
/* A block that stands for what it returns, which may be nothing. */
MrTree *mr_check_inline (MrChecker *c, const MrSyntax *block);

/* lambdas.c. A function is no value here: its body is checked at each place where it is called. */
MrTree *mr_check_applied (MrChecker *c, const MrSyntax *application);
/* Java that stands for `where`. In it `$0`, `$1` and so on are the holes, which are called if they are
 * functions, and any other name that starts with $ is its own. `$E(x)` and `$V(x)` are x, whose type becomes
 * a type argument of the result. */
MrTree *mr_check_sketch (MrChecker *c, const MrSyntax *where, const char *java, const MrSyntax *const *holes);
const MrSyntax *mr_check_as_syntax (MrChecker *c, MrTree *tree, const MrSyntax *where);
/* A method that is given a function; NULL for any other. `instance` is NULL if it is static. */
MrTree *mr_check_with_function (MrChecker *c, const char *owner, MrTree *instance, const MrSyntax *syntax);

/* pipelines.c: NULL unless the method belongs to a stream. */
MrTree *mr_check_pipeline (MrChecker *c, const MrSyntax *syntax);

/* routines.c */
gboolean mr_routine_has_field (const MrRoutine *routine, const char *name);
gboolean mr_routine_has (const MrRoutine *routine, const char *name);
/* Unless it is required, NULL if there is no such field. */
MrTree *mr_check_routine_field (MrChecker *c, MrRoutine *routine, const MrSyntax *syntax, gboolean required);
MrTree *mr_check_routine_call (MrChecker *c, MrRoutine *routine, const MrSyntax *syntax);
/* Checks all that the program can reach, and gives the program their effects. */
void mr_check_callees (MrChecker *c);

/* sharing.c */
gboolean mr_kinds_have (const MrKinds *kinds, MrKind kind);
void mr_kinds_add (MrKinds *kinds, MrKind kind, MrArena *arena);
void mr_check_note_shared (MrChecker *c, MrJavaType type);
void mr_check_note_mutation (MrChecker *c, const MrTree *object, gboolean through_view);
gboolean mr_check_is_fresh (const MrTree *tree);
/* Once all the assignments are known. */
void mr_check_settle_mutations (MrChecker *c);
