/* Keeps the passwords that a .item file stores out of the imported job. Translators use
 * mr_talend_set_password(). */
#pragma once

#include "jobs/talend/translate.h"

/* Whether a <contextParameter>, which may be NULL, is a password by its type or its cipher text. */
gboolean mr_talend_is_stored_secret (const MrNode *variable);

/* Whether a password's setting reads the context variable. An encrypted setting or a child job may do so
 * unseen, so it is enough that it is named like a password and that nothing else reads it. */
gboolean mr_talend_feeds_password (const MrTalendItem *item, const char *name);

/* Whether a component of HTTP reads it. */
gboolean mr_talend_feeds_request (const MrTalendItem *item, const char *name);

/* Whether the job is seen to read it. */
gboolean mr_talend_reads_context (const MrTalendItem *item, const char *name);

/* A context variable's value without the password that a JDBC URL or a list of properties may have. */
const char *mr_talend_without_password (MrTalendStep *step, const char *text);

/* Whether that takes one out of a parameter's value, or out of a context variable that it reads. */
gboolean mr_talend_hides_password (MrTalendStep *step, const char *text);

/* Sets `password-variable`, as mr_talend_set_password() does. */
void mr_talend_expect_password (MrTalendStep *step, MrNode *node, const char *service, const char *user,
                                const char *host);

/* Whether the Java that a child job's variable is set to is a stored password. That gets a note. */
gboolean mr_talend_withholds_argument (MrTalendStep *step, const char *name, const char *java);

/* Once all steps are translated: a note for each password that must be given. */
void mr_talend_note_passwords (MrTalendImport *import);
