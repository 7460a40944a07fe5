/* No row vanishes. Each that a step with outputs gets must leave by one of them, or be filtered, rejected or
 * absorbed. With MILLRACE_BALANCE=check, as in all tests, the engine adds those up for every batch, and fails
 * the job if they do not balance. */
#pragma once

#include "engine/run/component.h"

/* Accounts for rows that the step has used up, such as records that became part of another's row. */
void mr_task_absorb (MrTask *task, guint32 count);

/* The engine's own, once the current step is done with a batch or a piece. */
void mr_task_check_balance (MrTask *task);
