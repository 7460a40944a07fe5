/* A sketch of a job that also knows what each name in the job's code means. Its elements are the job's own,
 * which it neither changes nor owns. */
#pragma once

#include "engine/expr/mention.h"
#include "engine/run/sketch.h"

typedef struct MrSurvey MrSurvey;

typedef struct {
  const MrNode *element;
  const char *attribute; /* NULL for the element's text */
  char *value;           /* NULL removes it */
} MrEdit;

/* Bytes of a parameter's text. */
typedef struct {
  gsize start, size;
} MrStretch;

/* An MrMention at its place in the job. */
typedef struct {
  MrMentionKind kind;
  const MrNode *element;
  const MrParam *param;
  gboolean is_implied; /* the text is no code, but the name of what is copied */
  MrStretch whole, owner, word;
  const char *name, *row;
  const MrField *field, *column;
  const GPtrArray *visible; /* of MrSchema: the rows in which a bare name is looked for */
} MrUse;

MrSurvey *mr_survey_new (const MrNode *job, const MrRunOptions *options, MrBinder bind);

/* One with the same options, of a job as it would be after `edits`, which are MrEdit. Those may be NULL, as
 * may `contexts`, which replace the options' own. */
MrSurvey *mr_survey_another (const MrSurvey *survey, const MrNode *job, const GArray *edits,
                             const char *const *contexts);

void mr_survey_free (MrSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrSurvey, mr_survey_free)

/* Of MrUse, for all code that compiles. One may be listed twice. */
const GArray *mr_survey_uses (const MrSurvey *survey);

/* What the element's `value` has compiled to, or else its `name`; or NULL. */
const MrField *mr_survey_result (const MrSurvey *survey, const MrNode *element);

/* Of MrFinding, whose elements are for mr_survey_element(). */
const GPtrArray *mr_survey_problems (const MrSurvey *survey);

/* For an element of a finding or of a step, the job's own. NULL for one of another file. */
const MrNode *mr_survey_element (const MrSurvey *survey, const MrNode *copy);

/* As mr_sketch_parent(). `number` may be NULL. */
const MrNode *mr_survey_parent (const MrSurvey *survey, const MrNode *element, guint *number);

/* The child of the job that is the element or holds it; and the step that this is, or NULL. */
const MrNode *mr_survey_top (const MrSurvey *survey, const MrNode *element);
const MrStep *mr_survey_step (const MrSurvey *survey, const MrNode *element);

const MrNode *mr_survey_job (const MrSurvey *survey);
const MrRun *mr_survey_run (const MrSurvey *survey);

/* What describes the element, or NULL. */
const MrParam *mr_survey_table (const MrSurvey *survey, const MrNode *element);
