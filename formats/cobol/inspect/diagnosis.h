/* Says where a file stops fitting its layout, and why. A suspected cause is named only once the file has been
 * read again with the options that would cure it. */
#pragma once

#include "formats/cobol/inspect/clues.h"
#include "formats/cobol/inspect/survey.h"

typedef struct {
  const MrRecordSource *source;
  guint64 wanted;       /* see MrSurveyPlan */
  gboolean lacks_rules; /* one of several 01 levels stands in for all */

  /* Surveys the file with other options: `changes` has names and values in turn, and ends in NULL. An empty
   * value takes the option away. Gives NULL if they do not go with the rest. */
  MrSurvey *(*retry) (const char *const *changes, MrSurveyPlan plan, gpointer data);
  gpointer data;
} MrPatient;

/* Appends the wanted record and the diagnosis. It fails if the file cannot be read, or lacks that record. */
gboolean mr_diagnose (const MrPatient *patient, GString *out, GError **error);
