/* <layout>: where the designer draws each step. It is checked, and has no effect on a run. */
#include "engine/run/fill.h"

enum { FARTHEST = 10 * 1000 * 1000 };

typedef struct {
  const MrNode *node;
  char *step;
  gint64 x, y;
} Place;

typedef struct {
  GPtrArray *places;
} Params;

/* A place for a step that has gone is no mistake, or each deletion in an editor would break the job. */
static const MrParam place_params[] = {
  { .name = "step",
    MR_TEXT (Place, step),
    .holds = MR_HOLDS_STEP,
    .required = TRUE,
    .doc = "The id of a step." },
  { .name = "x", MR_INTEGER (Place, x, -FARTHEST, FARTHEST), .required = TRUE, .doc = "Its left edge." },
  { .name = "y", MR_INTEGER (Place, y, -FARTHEST, FARTHEST), .required = TRUE, .doc = "Its top edge." },
  { .name = NULL },
};

const MrParam mr_places_params[] = {
  { .name = "at", MR_ELEMENTS (Params, places, Place, place_params), .doc = "Where a step is drawn." },
  { .name = NULL },
};

void
mr_layout_check (MrRun *run)
{
  const MrNode *first = NULL;

  for (guint i = 0; i < run->job->children->len; i++) {
    const MrNode *node = run->job->children->pdata[i];

    if (strcmp (node->name, "layout") != 0)
      continue;
    if (first)
      mr_run_remark (run->problems, node, node->line, NULL, "the job has a <layout> already, on line %u",
                     first->line);
    else
      first = node;
    mr_fill (run, NULL, node, mr_places_params, NULL, &(Params){ 0 });
  }
}
