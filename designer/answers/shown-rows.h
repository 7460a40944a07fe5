/* The rows of a preview as the page's grid takes them.
 *
 * Each member of a group is a column of its own. A cell is null, or its text: a table's is JSON, and bytes
 * are hexadecimal. One that is too long is `{"start": text, "size": bytes}`. */
#pragma once

#include "designer/answers/answer.h"

typedef struct MrShownRows MrShownRows;

/* With an `only_row`, from 0, it has that row alone, in which far longer cells are whole. Else pass -1. */
MrShownRows *mr_shown_rows_new (gint64 only_row);
void mr_shown_rows_free (MrShownRows *shown);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrShownRows, mr_shown_rows_free)

/* The `take` of an MrPreviewRequest. */
gboolean mr_shown_rows_take (const MrStep *tap, MrTask *task, const MrBatch *batch, gpointer shown);

/* As members of the answer. */
void mr_say_rows (MrAnswer *answer, MrShownRows *shown, const MrStep *tap);
