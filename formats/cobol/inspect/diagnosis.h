/* Says where a file stops fitting its layout, and why. A suspected cause is named only once the file has been
 * read again with the options that would cure it. */
#pragma once

#include "formats/cobol/inspect/clues.h"
#include "formats/cobol/inspect/survey.h"

typedef struct {
  const MrRecordSource *source;
  const MrItem *stand_in; /* the one of several 01 levels that stands in for all, or NULL */

  /* Surveys the file with other options: `changes` has names and values in turn, and ends in NULL. An empty
   * value takes the option away. Gives NULL if they do not go with the rest. */
  MrFileSurvey *(*retry) (const char *const *changes, MrFileSurveyPlan plan, gpointer data);
  gpointer data;
} MrPatient;

typedef struct {
  char *listing;       /* of the wanted record, or NULL */
  guint64 records;     /* that could be read */
  GPtrArray *findings; /* of sentences: how far the file fits */
  GPtrArray *causes;   /* of sentences: why it may not, and what to do */
  GPtrArray *cure;     /* the options that those suggest, as names and values in turn; see `retry` */
} MrDiagnosis;

/* It fails if the file cannot be read. */
MrDiagnosis *mr_diagnose (const MrPatient *patient, MrFileSurveyPlan plan, GError **error);
void mr_diagnosis_free (MrDiagnosis *diagnosis);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDiagnosis, mr_diagnosis_free)
