/* Talend has the same components for each database: tMysqlInput, tOracleInput and so on. One translator does
 * for all of a kind, under the name that Studio shows for them, such as tDBInput, and asks MrTalendProduct
 * where they differ. */
#pragma once

#include "jobs/talend/databases.h"
#include "jobs/talend/mapping.h"

typedef struct {
  const char *name;     /* as in the names of its components */
  const char *scheme;   /* of its URLs; NULL for JDBC, where the URL says it */
  const char *port;     /* NULL if it has none */
  const char *aliases;  /* what tCreateTable calls it */
  const char *types;    /* JAVA=SQL for columns that name no type, where that is not the usual one */
  const char *any_text; /* in place of a VARCHAR without a length */
  gboolean has_schemas;
  gboolean quotes_tables;
} MrTalendProduct;

/* products.c */

/* Of a step that has one of the translators here. */
const MrTalendProduct *mr_talend_product (const MrTalendStep *step);

/* A column's type and constraints in CREATE TABLE. */
const char *mr_talend_definition (MrTalendStep *step, const MrTalendColumn *column, gboolean is_key);

/* login.c */

/* Sets `url` and the password, or the `connection` that the step uses. */
void mr_talend_set_database (MrTalendStep *step, MrNode *node);

/* Whether its URLs have one of the schemes, which have spaces between them. */
gboolean mr_talend_is_database (const MrTalendStep *step, const char *schemes);

/* That of the step or of its connection; or "". */
const char *mr_talend_database_schema (MrTalendStep *step);

/* A table's name after its schema, or NULL, which is a problem. */
const char *mr_talend_table_name (MrTalendStep *step, const char *setting);

/* output.c */

/* A column's name in the database. */
const char *mr_talend_stored_name (MrTalendStep *step, const MrTalendColumn *column);

/* Adds the `database-output` for the rows at `from`, which have the step's own columns. */
MrNode *mr_talend_add_table_writer (MrTalendStep *step, const char *from);

/* Sets `table-action`. Gives whether the table may be made. */
gboolean mr_talend_set_table_action (MrTalendStep *step, MrNode *node);

/* rows.c: for a step that hands its rows on, or rejects them */

typedef struct {
  const char *from;
  MrTalendSchema schema;
  const char *line; /* the column that numbers them for messages, or NULL */
} MrTalendDbRows;

/* The step's input, or with `own` those of its columns that the step's schema has. It may have none. */
MrTalendDbRows mr_talend_db_rows (MrTalendStep *step, gboolean own);

/* Once the step is added: routes its links, and sets what becomes of bad rows. */
void mr_talend_route_db_rows (MrTalendStep *step, const MrTalendDbRows *rows);

/* FLOW, or MAIN for the newer components. */
const char *mr_talend_db_connector (const MrTalendStep *step);

/* calls.c: a query that runs for each row of the step's input, or once if there is none */

typedef struct {
  MrTalendStep *step;
  MrNode *query; /* a database-input, which has the step's id */
  const char *before;
  guint n_values;
} MrTalendQuestion;

MrTalendQuestion mr_talend_question (MrTalendStep *step);

/* Java that reads the input row, as the query can have it. `type` is Java's. */
const char *mr_talend_hand_over (MrTalendQuestion *question, const char *java, const char *type);

/* Where rows of `schema` can be taken, one for each of the query's. `values` can read the input row, and the
 * query's under this name. */
#define MR_TALEND_ANSWER "answer"
const char *mr_talend_answer (const MrTalendQuestion *question, const MrTalendSchema *answers,
                              const MrTalendSchema *schema, const char *const *values);

/* Boxes of any component that change no result. */
#define MR_TALEND_DB_BOXES                                                                                   \
  "SPECIFY_DATASOURCE_ALIAS USE_BATCH USE_BATCH_SIZE USE_CURSOR ENABLE_STREAM SET_QUERY_TIMEOUT "            \
  "DISABLE_CBC_PROTECTION ENABLE_MAPPING SHARE_IDENTITY_SETTING QUERY_BAND USE_TRANSACTION "                 \
  "USE_STRING_PROPERTIES PARALLELIZE "
