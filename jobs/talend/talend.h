/* Talend's jobs, as the tree that the engine runs. What cannot be translated becomes a <todo>, which is a
 * problem of the job, so only a file that is no job at all is an error. */
#pragma once

#include "engine/run/node.h"

/* Whether that is the root of an .item file. */
gboolean mr_talend_is_job (const MrNode *root);

/* `root` has been read from the file, and is changed. */
MrNode *mr_talend_import (MrNode *root);

/* Gives the job that `root` was imported to a <layout> with the positions of its steps in Studio. */
void mr_talend_add_layout (MrNode *job, const MrNode *root);

/* A <routine> whose text is that of the named routine without its passwords, with a <note> for each that must
 * be given. */
MrNode *mr_talend_import_routine (const char *name, const char *java);

/* A Markdown table of the components that are translated. */
char *mr_talend_list_translators (void);
