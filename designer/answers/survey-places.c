#include "designer/answers/survey-places.h"

static void
say_way (MrAnswer *answer, const MrSurvey *survey, const MrNode *element)
{
  guint number;
  const MrNode *parent = mr_survey_parent (survey, element, &number);

  if (parent) {
    say_way (answer, survey, parent);
    mr_say_number (answer, NULL, number);
  }
}

void
mr_say_surveyed (MrAnswer *answer, const MrSurvey *survey, const MrNode *element)
{
  mr_say_list (answer, "element");
  say_way (answer, survey, element);
  mr_say_end (answer);
}
