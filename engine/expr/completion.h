/* What could be written next in code that is being typed. */
#pragma once

#include "engine/expr/code.h"

typedef struct {
  const char *label;
  const char *kind;   /* column, row, variable, context, class, method, field or key */
  const char *detail; /* a type or a signature; or NULL */
  const char *help;   /* or NULL */
} MrCompletion;

typedef struct {
  const MrScope *scope;
  const MrCodeOptions *code; /* or NULL */
  gboolean is_template;      /* `before` is text, with code only in `${...}` */
  const char *before;        /* all up to the cursor */
} MrCursor;

/* Adds all that could stand for the word at the cursor, however that starts, to `completions`. Their text
 * lies in the arena. Gives TRUE if that word is a key of globalMap instead, which only the caller can know.
 */
gboolean mr_complete (const MrCursor *cursor, GArray *completions, MrArena *arena);
