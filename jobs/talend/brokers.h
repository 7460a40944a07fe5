/* For messages.c: where a Talend step finds its broker, and what ends the work of its session. */
#pragma once

#include "jobs/talend/translate.h"

/* Whether a list has that choice, in any case. */
gboolean mr_talend_chooses (MrTalendStep *step, const char *name, const char *choice);

/* A setting as a tidied expression, or else `fallback`. */
const char *mr_talend_java_or (MrTalendStep *step, const char *name, const char *fallback);

/* The tMomConnection that a step uses, or else the step. */
MrTalendStep *mr_talend_mom_session (MrTalendStep *step);

gboolean mr_talend_is_websphere (MrTalendStep *session);

/* Each sets the URL, the login and the address, which is the setting called `address`. */
void mr_talend_set_mom_broker (MrTalendStep *step, MrTalendStep *session, MrNode *node, const char *address);
void mr_talend_set_jms_broker (MrTalendStep *step, MrNode *node, const char *address);

/* Refuses a tMomCommit or a tMomRollback that does not do what the end of the step's subjob does. */
void mr_talend_check_mom_endings (MrTalendStep *step, MrTalendStep *session);
