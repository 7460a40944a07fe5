/* Text with `${...}`, for a parameter in which the values of rows must stay text; see MrInserter. */
#pragma once

#include "engine/run/param.h"

typedef struct MrTemplate MrTemplate;

/* `text` is known to compile in `scope`. Gives NULL if it has nothing to insert: if all its values follow
 * from context variables, or if it is one `${...}` alone. */
MrTemplate *mr_template_new (const MrScope *scope, MrEnv *env, const char *text, MrInserter insert);

/* For mr_template_lead() alone, and never NULL. With `trusts`, the values that contexts now give are fixed.
 */
MrTemplate *mr_template_split (const MrScope *scope, MrEnv *env, const char *text, gboolean trusts);

/* The text before the first value that is not fixed, or NULL if all are. With `known`, a set of strings, a
 * value that follows from contexts is fixed only if it is among those, or is still the trusted one. */
char *mr_template_lead (const MrTemplate *template, GHashTable *known);

void mr_template_free (MrTemplate *template);

/* For g_free(). Both evaluate for a row of `frame`, which may be NULL. */
char *mr_template_fill (const MrTemplate *template, const MrFrame *frame, guint32 row, GError **error);

/* The same for what mr_expr_compile_template() gives, whose values stand as they are. */
char *mr_template_spell (const MrExpr *whole, MrEnv *env, const MrFrame *frame, guint32 row, GError **error);
