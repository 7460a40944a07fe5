/* What the rest of the importer needs of the translators in database/. */
#pragma once

#include "jobs/talend/translate.h"

/* tDBInput for tMysqlInput, and so on; any other kind as it is. */
const char *mr_talend_generic_kind (const char *kind, MrArena *arena);

/* Newer components keep their settings in one JSON text. Gives them those of the older ones. */
#define MR_TALEND_WAS_JSON "wasJson" /* an attribute that their <node> then has */
void mr_talend_expand_properties (MrNode *process);

/* Makes a <node> the Input or Output of the database in the job's settings, whose names end in `suffix`. */
void mr_talend_copy_database (MrNode *node, const MrNode *settings, const char *suffix, const char *role);

/* For such an Input: the query that loads the context. It is Java, as the arguments are. */
char *mr_talend_context_query (const MrNode *node, const char *table, const char *condition);

extern const MrTalendTranslator mr_talend_db_connections[], mr_talend_db_queries[], mr_talend_db_outputs[],
    mr_talend_db_bulk[], mr_talend_db_calls[], mr_talend_db_dimensions[];
