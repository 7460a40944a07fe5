/* The records that some rows came from, with their bytes and where their fields lie. Add while the job runs,
 * and say at any time. */
#pragma once

#include "designer/answers/answer.h"
#include "engine/run/trace.h"

typedef struct MrPlaces MrPlaces;

MrPlaces *mr_places_new (void);
void mr_places_free (MrPlaces *places);

/* As mr_task_locate(). Gives the record's number among those added, or -1. */
int mr_places_add (MrPlaces *places, MrTask *task, const MrStep *step, guint32 row);

/* About how many bytes saying them takes. */
gsize mr_places_weight (const MrPlaces *places);

void mr_say_places (MrAnswer *answer, const char *key, const MrPlaces *places);

/* As members of the object that is being said. */
void mr_say_trace (MrAnswer *answer, const MrTrace *trace);

/* Likewise: `lostAt`, if a step before this one has gathered its rows. */
void mr_say_loss (MrAnswer *answer, const MrStep *step);
