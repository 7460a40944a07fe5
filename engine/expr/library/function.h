/* What a function or an operator is, and what its code works with.
 *
 * To add a function, write its value for one row and give it a line in its file's table:
 *
 *   MR_FUNCTION (is_empty, flags, MR_TEXT (0).size == 0)
 *   { "boolean String.isEmpty()", is_empty, .help = "Whether it has no characters." },
 *
 * The checker converts the arguments to the declared types, and the evaluator has already failed the rows in
 * which one is null. A function that has no effects runs once if all its arguments are scalars, and at
 * compile time if they are constants. For a class with instances, see objects/class.h. */
#pragma once

#include "engine/expr/eval/vector.h"
#include "engine/expr/expr.h"
#include "engine/expr/kind.h"
#include "engine/expr/utf16.h"

typedef struct MrCall MrCall;
typedef struct MrClass MrClass;

typedef enum {
  MR_FUNCTION_KEEPS_NULL = 1 << 0, /* where its first argument is null, so is its result */
  MR_FUNCTION_UNFOLDED = 1 << 1,   /* it reads what is fixed for a batch but not known to the compiler */
  MR_FUNCTION_EACH_ROW = 1 << 2,   /* the same arguments give another result each time */
  MR_FUNCTION_MUTATES = 1 << 3,    /* it changes the object that is its first argument */
  MR_FUNCTION_VIEWS = 1 << 4,      /* its result, or else what it changes, is a part of another object */
  MR_FUNCTION_CHANGES_FILES = 1 << 5,
} MrFunctionFlags;

typedef struct {
  /* As in Java: `static int Integer.parseInt(String text)`, `new Date()`, `static double Math.PI`. An
   * instance is argument 0. A type that ends in ? takes null, and `T...` any number of values. Arguments
   * for Object and Number keep their own types. So do those for E (or K) and V, which are the type arguments
   * of the instance, or else inferred: `V Map.put(K? key, V? value)`, `Iterator<E> Iterable.iterator()`. */
  const char *signature;
  void (*run) (MrCall *call);
  /* Declares it once for each of these types, with T for the type and Box for its class. */
  const char *types;
  const char *help; /* NULL if that of the entry before covers it */
  MrExprEffects effects;
  MrFunctionFlags flags;
  /* The argument, from 1, that is a pattern. A constant one is tried at compile time. */
  guint pattern;
  /* The class of exception that mr_call_fail() stands for; IllegalArgumentException if NULL. */
  const char *throws;
  const MrClass *declares; /* for the signature `class Name`, which has no code */
  /* Tells apart the functions that share their code. */
  union {
    gint64 variant;
    double real;
    const char *word;
    double (*of_real) (double);
    gboolean (*of_char) (gunichar);
  };
} MrFunction;

/* What a `catch` would get of a failure. */
typedef struct {
  const char *class_name, *message;
  MrObject *object; /* in place of those, if the code made the exception */
} MrThrown;

struct MrCall {
  const MrFunction *function;
  const MrVector *args;
  guint n_args;
  MrRows rows;
  guint32 row;     /* the current one */
  MrColumn result; /* comes with its type and length alone */
  MrArena *arena;
  MrFrame *frame;
  MrFaults *faults;
  guint32 older_faults; /* those that were there before the call */
  MrText source;        /* of the call, for messages */
  MrKind kind;          /* of the result */
  MrThrown *thrown;     /* NULL if nothing could catch it */
  void *target;         /* of a function that the checker picks for a routine or a variable */
  guint nesting;        /* of the objects that are being described or compared */
};

/* Gives the result its array, which for decimals is wide. */
void *mr_call_allocate (MrCall *call);

/* Fails the current row, and gives 0. Whatever result the row then gets is not used. */
int mr_call_fail (MrCall *call, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* The same, with Java's class of exception and its getMessage(). After mr_call_fail(), it says only what a
 * `catch` sees, and the row keeps the first reason. An empty message stands for null. */
int mr_call_throw (MrCall *call, const char *class_name, const char *format, ...) G_GNUC_PRINTF (3, 4);

/* Whether the current row has failed in this call. */
static inline gboolean
mr_call_has_failed (const MrCall *call)
{
  return call->faults->count > call->older_faults
         && call->faults->items[call->faults->count - 1].row == call->row;
}

/* The builder's text, unless it is too long, which fails the row. */
MrText mr_call_finish (MrCall *call, MrBuilder *builder);

/* `wrapped` if the job lets whole numbers wrap; otherwise the row fails. */
gint64 mr_call_overflow (MrCall *call, gint64 wrapped);

static inline GTimeZone *
mr_call_zone (const MrCall *call)
{
  return mr_env_settings (call->frame->env)->zone;
}

/* Gives every row the function's `variant`, or its `real`. */
void mr_give_constant (MrCall *call);

/* Gives the only argument as it is. */
void mr_give_argument (MrCall *call);

/* A loop over the call's rows, for a function that needs more than MR_FUNCTION(). */
#define MR_EACH_CALL(call)                                                                                   \
  for (guint32 call_i = 0;                                                                                   \
       call_i < (call)->rows.count && ((call)->row = mr_rows_at ((call)->rows, call_i), TRUE); call_i++)

/* Argument `i` in the current row of `call`. */
#define MR_PLACE(i) (call->row & call->args[i].mask)
#define MR_FLAG(i) (call->args[i].column.flags[MR_PLACE (i)])
#define MR_INT(i) (call->args[i].column.ints[MR_PLACE (i)])
#define MR_REAL(i) (call->args[i].column.reals[MR_PLACE (i)])
#define MR_TEXT(i) (call->args[i].column.texts[MR_PLACE (i)])
#define MR_DECIMAL(i) mr_column_decimal (&call->args[i].column, MR_PLACE (i))
#define MR_VALUE(i) mr_column_get (&call->args[i].column, MR_PLACE (i))
#define MR_IS_NULL(i) mr_vector_is_null (&call->args[i], call->row)

/* Defines a function by its value for one row. `member` is the array of MrColumn that takes it. */
#define MR_FUNCTION(name, member, value)                                                                     \
  static void name (MrCall *call)                                                                            \
  {                                                                                                          \
    __typeof__ (call->result.member) results = mr_call_allocate (call);                                      \
    MR_EACH_CALL (call) {                                                                                    \
      guint32 row = call->row;                                                                               \
      results[row] = (value);                                                                                \
    }                                                                                                        \
  }

/* The same for a value that is an MrValue, and may be null. */
#define MR_VALUE_FUNCTION(name, value) static MR_EXPORTED_FUNCTION (name, value)
#define MR_EXPORTED_FUNCTION(name, value)                                                                    \
  void name (MrCall *call)                                                                                   \
  {                                                                                                          \
    mr_call_allocate (call);                                                                                 \
    MR_EACH_CALL (call) {                                                                                    \
      MrValue result = (value);                                                                              \
      mr_column_set (&call->result, call->row, &result, call->arena);                                        \
    }                                                                                                        \
  }

/* The same for a function that gives nothing. */
#define MR_VOID_FUNCTION(name, statement) MR_FUNCTION (name, flags, ((statement), FALSE))
