/* What becomes of a step's bad rows. */
#pragma once

#include "engine/run/task.h"

/* The input's columns, then `reason`, `step`, `column`, `file`, `record`, `offset` and `original`. */
MrSchema *mr_rejects_schema (const MrSchema *input, gboolean text_records);

/* Reads `max-rejects`. */
gboolean mr_rejects_read_limit (MrStep *step, GError **error);

/* After the last stage of the task's current step: sends its bad rows to `reject`, reports them, or fails. */
void mr_rejects_route (MrTask *task);

/* In input order: fails the task at the bad row that is one too many for the step. */
void mr_rejects_enforce_count (MrTask *task, MrStep *step);

/* When all rows are in: the limits that are shares of them. */
gboolean mr_rejects_check_share (const MrStep *step, GError **error);

/* `accounts.dat: record 7, byte 1326: reason`, for a fault at the step's input. */
const char *mr_fault_message (const MrTask *task, const MrStep *step, const MrFault *fault);

/* For counts that were summed over the tasks of a cluster. */
gboolean mr_rejects_check_count (const MrStep *step, GError **error);
