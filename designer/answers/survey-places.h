/* For the answers that survey a job. */
#pragma once

#include "designer/answers/answer.h"
#include "engine/run/survey.h"

/* Adds the member `element`: the numbers of the children that lead to it. */
void mr_say_surveyed (MrAnswer *answer, const MrSurvey *survey, const MrNode *element);
