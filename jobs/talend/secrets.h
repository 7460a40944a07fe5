/* Finds passwords and tokens inside other text, such as a URL or Java, and has the job take them from the
 * environment. Those that have a setting of their own are for passwords.h. */
#pragma once

#include "jobs/talend/translate.h"

/* Gives the Java with an environment variable, and a note, in place of each password or token that its texts
 * hold. `name` is that of the header or parameter that it is the value of, or NULL. */
const char *mr_talend_hide_secrets (MrTalendStep *step, const char *java, const char *name);

/* The same for the value of a context variable that is a URL or a part of a request. */
const char *mr_talend_hide_in_context (MrTalendStep *job, const char *name, const char *value);

/* Once all steps are translated: the same for their code. */
void mr_talend_hide_in_code (MrTalendImport *import);
