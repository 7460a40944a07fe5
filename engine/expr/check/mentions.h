/* Tells a watcher, if there is one, what the checker has found names to mean. */
#pragma once

#include "engine/expr/check/checker.h"

void mr_mention_column (MrChecker *c, const MrSyntax *syntax, const char *row, const MrField *field);
void mr_mention_path (MrChecker *c, const MrSyntax *syntax, guint slot, const MrPath *path);
void mr_mention_context (MrChecker *c, const MrSyntax *syntax, const char *name);

/* The literals that the methods of globalMap and `context` are given as keys, anywhere in `syntax`. */
void mr_mention_keys (const MrScope *scope, const MrSource *source, const MrSyntax *syntax);
