/* Expressions and statements in a typed subset of Java, evaluated a column at a time.
 *
 * Describe the visible rows in an MrScope, compile once, then evaluate over any number of frames. A compiled
 * expression is immutable and does not need its scope, so threads share it. Whatever is outside the subset
 * is refused by the compiler. What Java would throw is a fault of its row, and the other rows go on. */
#pragma once

#include "engine/data/column.h"
#include "engine/data/dice.h"
#include "engine/expr/env.h"

typedef struct MrScope MrScope;
typedef struct MrExpr MrExpr;

/* The contexts of `env` are declared by now. */
MrScope *mr_scope_new (const MrEnv *env);
void mr_scope_free (MrScope *scope);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrScope, mr_scope_free)

/* Makes a row's columns visible as `name.column`, and bare where that is unambiguous. Gives its slot in a
 * frame; slots count from 0. The schema may grow between compilations, as the variables of a map do. */
guint mr_scope_add_row (MrScope *scope, const char *name, const MrSchema *schema);

/* Bare names resolve among the rows added from now on only if no earlier row has them. */
void mr_scope_add_fallback (MrScope *scope);

/* Makes `byteAt(n)` give byte n (from 0) of a `bytes` column as 0 to 255, or -1 past its end. */
void mr_scope_set_record (MrScope *scope, guint slot, guint column);

/* Errors give the position: `column 7: unknown name "prize". Did you mean "price"?`, with `line 2, ` before
 * it if the source has several. */
MrExpr *mr_expr_compile (const MrScope *scope, const char *source, GError **error);

/* Converts the result as an assignment would. Numbers convert among each other where the value stays the
 * same, and otherwise the row is bad. */
MrExpr *mr_expr_compile_as (const MrScope *scope, const char *source, MrType type, GError **error);

/* The column or member of that name, even one such as `2024` or `net/gross`. It is converted to `type`,
 * unless that is NULL. */
MrExpr *mr_expr_compile_name (const MrScope *scope, const char *name, const MrType *type, GError **error);

/* There is no result. For statements that fill a row, see code.h. */
MrExpr *mr_expr_compile_statements (const MrScope *scope, const char *source, GError **error);

/* Text with `${expression}` in it, in which a bare name is a context variable and `$${` stands for `${`.
 * The result is a string. A null inside is a fault that names the expression. */
MrExpr *mr_expr_compile_template (const MrScope *scope, const char *source, GError **error);

/* The size of the `${expression}` that the text starts with, or 0 after an error; and that alone, compiled so
 * that it keeps its type. */
gsize mr_expr_measure_hole (const char *text, GError **error);
MrExpr *mr_expr_compile_hole (const MrScope *scope, const char *source, GError **error);

/* For code that the user did not write: the faults of its outermost call name `label`, and do not quote it.
 */
void mr_expr_set_label (MrExpr *expr, const char *label);

void mr_expr_free (MrExpr *expr);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrExpr, mr_expr_free)

/* The result as a field. An expression that only names a column keeps all that is known of it, and may be
 * a struct or list. */
MrField *mr_expr_field (const MrExpr *expr, const char *name);

typedef enum {
  MR_EXPR_READS_STATE = 1 << 0,  /* globalMap, the clock or random numbers: it varies while a job runs */
  MR_EXPR_WRITES_STATE = 1 << 1, /* globalMap or a context variable: give it one row at a time, alone */
  MR_EXPR_PRINTS = 1 << 2,
  MR_EXPR_COUNTS = 1 << 3, /* it draws from a sequence: give it each row once, and batches in order */
} MrExprEffects;

MrExprEffects mr_expr_effects (const MrExpr *expr);

/* Adds an MrText to `names` for each call that draws from a sequence. It has no data unless it is constant.
 */
void mr_expr_list_sequences (const MrExpr *expr, GArray *names);

/* Sets `used[column]` for each column of the slot that the expression reads. No other is ever touched. */
void mr_expr_mark_used (const MrExpr *expr, guint slot, gboolean *used);

/* Text for System.out or System.err. */
typedef struct {
  guint32 row;
  gboolean to_stderr;
  MrText text;
} MrPrint;

/* Numbers that rows drew from a sequence. They count once `settle` is called for those rows, by their places
 * in `rows`. */
typedef struct {
  MrRows rows;
  gboolean (*settle) (void *data, guint32 first, guint32 end, GError **error);
  void *data;
} MrDraw;

/* One batch under evaluation. Faults and prints pile up over the calls, each row's in program order. */
typedef struct {
  MrEnv *env;
  MrArena *arena;
  guint32 length;               /* of every column */
  const MrColumn *const *slots; /* the columns of each row of the scope */
  MrFaults *faults;
  MrPrint *prints;
  guint32 n_prints;
  gboolean runs_ahead; /* its rows may never take effect, so draws pile up too, and are not settled at once */
  MrDraw *draws;
  guint32 n_draws;
  MrDice *dice; /* for each row, if Math.random() is to be repeatable; else NULL */
  /* The first call of System.exit(). Its row has failed too. */
  struct {
    gboolean wanted;
    guint32 row;
    int code;
  } exit;
} MrFrame;

/* Evaluates for `*rows`, and takes the rows that failed out of it. Statements give an empty header. */
MrColumn mr_expr_eval (const MrExpr *expr, MrFrame *frame, MrRows *rows);

/* The same for one row, with no column made for it. FALSE if the row failed. The value is not nested. */
gboolean mr_expr_eval_row (const MrExpr *expr, MrFrame *frame, guint32 row, MrValue *value);

typedef struct {
  MrRows yes, no;
} MrSplit;

/* Splits rows by a boolean. A row that fails, or gives null, is a fault and on neither side. */
MrSplit mr_expr_test (const MrExpr *expr, MrFrame *frame, MrRows rows);
