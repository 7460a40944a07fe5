/* Reads a file the way a decoder would, and notes how well it fits. */
#pragma once

#include "formats/cobol/inspect/cursor.h"

enum { MR_SURVEY_SAMPLE = 1000 };

typedef struct {
  gboolean thorough; /* go on to the end, or to a sample's worth after the first misfit; otherwise a sample */
  guint64 wanted;    /* the record to list; 0 for the first that does not fit, or else the first */
} MrFileSurveyPlan;

typedef struct {
  gboolean framed;   /* the record format was given or could be worked out */
  MrFraming framing; /* if so; without its text */
  char *failure;     /* why reading stopped, or NULL */
  gboolean complete; /* the file was read to its end */

  guint64 records, fitting;
  gsize shortest, longest;
  guint64 misfit;        /* the number of the first record that does not fit, or 0 */
  guint64 misfit_offset; /* in the file, of the byte at fault */
  char *reason;
  guint64 listed; /* 0 if the wanted record is not there */
  gboolean listed_fits;
  GString *listing;

  /* Cells of the first records. */
  guint binaries;        /* that are not the same in both byte orders */
  guint smaller_swapped; /* of those, how many are smaller in the other order, and within their picture */
  guint too_large;       /* of those, how many exceed their picture as they are */
  guint translated; /* packed numbers that are valid only once they are turned from Latin-1 into EBCDIC */
} MrFileSurvey;

MrFileSurvey *mr_file_survey_new (const MrRecordSource *source, MrFileSurveyPlan plan);
void mr_file_survey_free (MrFileSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrFileSurvey, mr_file_survey_free)

static inline gboolean
mr_file_survey_is_clean (const MrFileSurvey *survey)
{
  return !survey->failure && !survey->misfit;
}
