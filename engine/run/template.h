/* Text with `${...}`, for a parameter in which the values of rows must stay text; see MrInserter. */
#pragma once

#include "engine/run/param.h"

typedef struct MrTemplate MrTemplate;

/* `text` is known to compile in `scope`. Gives NULL if it has nothing to insert: if all its values follow
 * from context variables, or if it is one `${...}` alone. */
MrTemplate *mr_template_new (const MrScope *scope, MrEnv *env, const char *text, MrInserter insert);
void mr_template_free (MrTemplate *template);

/* For g_free(). Both evaluate for a row of `frame`, which may be NULL. */
char *mr_template_fill (const MrTemplate *template, const MrFrame *frame, guint32 row, GError **error);

/* The same for what mr_expr_compile_template() gives, whose values stand as they are. */
char *mr_template_spell (const MrExpr *whole, MrEnv *env, const MrFrame *frame, guint32 row, GError **error);
