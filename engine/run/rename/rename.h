/* Renames a column, a map's variable, an output, a row, a step or a context variable, and all its uses.
 *
 * What is a use is decided by binding the job, and the result is bound again before it is given out. */
#pragma once

#include "engine/run/survey.h"

typedef struct {
  GArray *edits;     /* of MrEdit */
  GPtrArray *missed; /* of MrFinding: what may be a use, and could not be followed */
  GPtrArray *notes;  /* of MrFinding: where the new name shows outside the job */
} MrRenamed;

/* The name is the `attribute` of `element`, which need not have it yet. An attribute that declares nothing is
 * just set. It is an error if the name is taken, or would give the job a problem or other columns. */
MrRenamed *mr_rename (const MrSurvey *survey, const MrNode *element, const char *attribute, const char *to,
                      GError **error);
void mr_renamed_free (MrRenamed *renamed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrRenamed, mr_renamed_free)
