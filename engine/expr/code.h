/* Statements as the code of a step: they may fill an output row, emit it many times, and keep variables from
 * one run to the next. */
#pragma once

#include "engine/expr/expr.h"
#include "engine/expr/mention.h"
#include "engine/expr/syntax/source.h"
#include "engine/expr/variables.h"

typedef struct {
  const MrSourcePart *parts; /* for the positions of errors, or NULL */
  const char *imports;       /* other code, whose imports hold here too; or NULL */

  MrVariables *variables; /* the step's own, which the code can use; or NULL */
  gboolean declares;      /* its own variables that are visible at its end, or at emit(), join those */
  gboolean shows;         /* they do so only for the sake of later steps, which must then go row by row */

  const MrSchema *output;      /* the columns that it can assign, or NULL */
  const char *output_names[2]; /* of that row; the second may be NULL */
  gboolean passes_on;          /* a column starts as the one of its name in slot 0 */
  gboolean keeps_values;       /* any other starts as the row before left it, and not as null */
  gboolean has_primitives;     /* a required column is of a primitive type, and starts as 0 or false */
  gboolean emits;              /* `emit();` gives the output row to the host */
  gboolean skips;              /* `continue;` outside a loop leaves the row out */
} MrCodeOptions;

MrExpr *mr_code_compile (const MrScope *scope, const char *source, const MrCodeOptions *options,
                         GError **error);

/* Sees each text just before it is compiled, which tells an editor what can be named there. `options` is NULL
 * unless it comes from mr_code_compile(). */
typedef struct MrCodeWatcher MrCodeWatcher;
struct MrCodeWatcher {
  void (*see) (MrCodeWatcher *watcher, const MrScope *scope, const char *text, const MrCodeOptions *options);
  /* Either may be NULL. They are told what the names in that text mean, and then what it has compiled to. */
  void (*hear) (MrCodeWatcher *watcher, const MrMention *mention);
  void (*accept) (MrCodeWatcher *watcher, const MrExpr *expr);
  gconstpointer owner; /* a run sets it to the element of the step whose component is being bound */
};

/* Whether the code gives an output column its values. If not, the column is null, or with `passes_on` it may
 * be the same as the input's. */
gboolean mr_code_gives (const MrExpr *code, guint column);

/* Whether it changes the step's own variables, so that it must see the rows in order. */
gboolean mr_code_keeps_state (const MrExpr *code);

/* Gives a row of the scope a second name. */
void mr_scope_add_alias (MrScope *scope, guint slot, const char *name);

/* Makes variables visible, behind those that were added before. */
void mr_scope_add_variables (MrScope *scope, MrVariables *variables);

/* The variables behind all those. A long job has many and most code uses none, so they are not listed. */
typedef gboolean (*MrVariablesVisit) (MrVariables *variables, void *data);
typedef void (*MrVariablesWalk) (const void *start, MrVariablesVisit visit, void *data);
typedef struct {
  MrVariablesWalk walk; /* visits the nearest first, until a visit gives TRUE */
  const void *start;
  GHashTable *census; /* has at least the name of each, or for those of a row its `name.` */
} MrFarVariables;

void mr_scope_set_far_variables (MrScope *scope, MrFarVariables far);

/* What long-running code works for. Each gives FALSE to stop the code. */
typedef struct MrHost MrHost;
struct MrHost {
  /* There is a value for each output column. Those that the code does not give are null. */
  gboolean (*emit) (MrHost *host, const MrValue *values);
  /* Takes each print at once, in place of the frame. */
  gboolean (*print) (MrHost *host, const MrPrint *print);
};

/* As mr_expr_eval(). Sets those of `outputs` that the code gives, and gives the rows that it left out. The
 * host may be NULL unless the code emits. */
MrRows mr_code_run (const MrExpr *code, MrFrame *frame, MrRows *rows, MrColumn *outputs, MrHost *host);

/* For text that need not compile: whether it has only comments; whether it closes just the blocks that it
 * opens; and the imports that it starts with, on one line, to be freed. */
gboolean mr_code_is_empty (const char *code);
gboolean mr_code_is_balanced (const char *code);
char *mr_code_imports (const char *code);
