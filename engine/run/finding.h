/* A remark, taken apart for an editor: which element, attribute and character it is about. */
#pragma once

#include "engine/run/run.h"

typedef struct {
  char *step; /* or NULL */
  const MrNode *element;
  char *attribute;         /* or NULL. The element may lack it, or have it as its text */
  guint line;              /* of the job's file, or 0 */
  guint code_line, column; /* within the attribute, from 1 and in characters; or 0 */
  char *message;           /* without that position */
} MrFinding;

/* `table` describes the element, and may be NULL. */
MrFinding *mr_finding_new (const MrRemark *remark, const MrNode *element, const MrParam *table);
void mr_finding_free (MrFinding *finding);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFinding, mr_finding_free)
