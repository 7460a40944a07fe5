/* The inside of a preview, for engine/run only.
 *
 * ancestry.c finds the steps that are needed, prune.c makes a job of them, and preview.c runs that. The rest
 * of the engine asks preview-guard.c before it takes on what could have an effect, and preview-caps.c before
 * it reads on. Child jobs ask too, since they have their caller's options. */
#pragma once

#include "engine/run/preview.h"
#include "engine/run/task.h"

/* Sets of what a whole job has. */
typedef struct {
  GHashTable *steps;
  GHashTable *vital;    /* those of the steps without which there are no rows */
  GHashTable *lookups;  /* those of them whose rows are looked up in, or set something */
  GHashTable *subjobs;  /* those that the steps are in, or that lead to them */
  GHashTable *triggers; /* those between the subjobs */
  GHashTable *way;      /* those of the triggers that lead to the output itself */
  GPtrArray *effects;   /* as in MrPreview */
} MrAncestry;

/* Does without the steps in `barred`, and all that needs them, where it can. */
MrAncestry *mr_ancestry_new (MrStep *target, GHashTable *barred);
void mr_ancestry_free (MrAncestry *ancestry);

/* The subjob that triggers point at: itself, unless it fills an on-demand inlet. */
static inline MrSubjob *
mr_subjob_home (MrSubjob *subjob)
{
  while (subjob->caller)
    subjob = subjob->caller;
  return subjob;
}

/* prune.c: the job of the ancestry's steps. It ends in a mr_preview_tap, and may have mr_preview_stand_ins.
 */
MrNode *mr_prune (const MrRun *whole, const MrAncestry *ancestry, const char *output);
extern const MrComponent mr_preview_tap, mr_preview_stand_in;

typedef struct MrPreviewer {
  MrPreview result;
  MrPreviewRequest request;
  MrRun *whole, *run;
  MrAncestry *ancestry;
  GPtrArray *components;
  MrCancel *cancel;
  int nowhere;          /* the descriptor of its console */
  GArray *refusals;     /* of MrObstacle: all that the guard has said */
  GHashTable *readings; /* from sources to preview-caps.c's state of them */
  const MrStep *tap;
  gint64 full_since; /* when `take` had enough, or 0 */
  gboolean is_done;
} MrPreviewer;

/* preview-guard.c. Each gives TRUE outside a preview. A path of NULL stands for code that changes files. */
gboolean mr_preview_admits_step (const MrStep *step, GError **error);
gboolean mr_preview_admits_path (const char *path, gconstpointer run, GError **error);
gboolean mr_preview_admits_url (const char *url, const char *const *file_schemes, const MrRun *run,
                                GError **error);

/* What a message that has come of a refusal stands for, or else `otherwise`. */
MrObstacleKind mr_preview_classify (const MrPreviewer *self, const char *message, MrObstacleKind otherwise);

/* preview-caps.c: in place of a reader's `frame`; and whether that has ended it early. */
gboolean mr_preview_frame (MrStep *source, MrTask *task, guint32 most, GError **error);
gboolean mr_preview_has_cut (const MrStep *step);

void mr_preview_note_cut (MrPreviewer *self, const MrStep *source, MrCutCause cause, guint64 records);
