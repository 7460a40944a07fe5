/* What the translator of a Talend component works with.
 *
 * A translator reads the settings of one MrTalendStep and adds the Millrace steps that do the same. Those of
 * the steps before it have run. Every string here lives as long as the import, so nothing is freed.
 *
 * It promises that each outgoing row link gets the columns of `link->schema`: those names, in that order, of
 * those types. Unless it routes a link itself, the link takes the main output of the step that has Talend's
 * id, or for REJECT that step's bad rows. Settings are never ignored: a ticked box that the translator did
 * not ask for is a problem. */
#pragma once

#include "engine/data/schema.h"
#include "jobs/talend/item.h"
#include "jobs/talend/project.h"

#include <string.h>

struct MrTalendImport {
  const char *path; /* of the .item file */
  MrTalendItem *item;
  MrTalendProject *project;
  MrNode *job; /* the result so far */
  MrArena *arena;
  GPtrArray *tables; /* the rows that mr_talend_table() has made */
  GHashTable *lists; /* what mr_talend_append() knows of each variable, or NULL */
  GHashTable *named; /* what mr_talend_find_named() knows, or NULL */
};

typedef struct {
  const char *kind;
  void (*translate) (MrTalendStep *step);
  const char *becomes; /* for the manual: the components that it is made of, separated by spaces */
  const char *limits;  /* for the manual: what is refused, or NULL */
  const char *ignores; /* boxes that change no result, separated by spaces, or NULL */
} MrTalendTranslator;

/* Settings. Older files lack some, and options that do not apply keep stale values: ask only for what counts,
 * but for every box. A setting that is absent or blank gives the `fallback`, which may be NULL. */

/* As written, without white space around it: a choice, a column's name, or Java. */
const char *mr_talend_get (MrTalendStep *step, const char *name, const char *fallback);

gboolean mr_talend_flag (MrTalendStep *step, const char *name, gboolean fallback);

/* A Java expression as the value of a Millrace parameter: `context.dir + "/a.csv"` is `${dir}/a.csv`. The
 * fallback is Java too. */
const char *mr_talend_text (MrTalendStep *step, const char *name, const char *fallback);

/* The first character of that, for a setting of which Talend takes no more. */
const char *mr_talend_first_char (MrTalendStep *step, const char *name, const char *fallback);

/* The value of a setting that must be a constant; if it is not, that is a problem and gives "". */
const char *mr_talend_fixed (MrTalendStep *step, const char *name, const char *fallback);

typedef struct {
  GHashTable **rows;
  guint count;
  GHashTable *indexes; /* by cell, for those that have been searched: the first row of each value */
} MrTalendTable;

MrTalendTable mr_talend_table (MrTalendStep *step, const char *name);

/* Without white space around it; "" if there is none. */
const char *mr_talend_cell (MrTalendTable table, guint row, const char *name);

/* The first row that has that value in that cell, or else the count of rows. */
guint mr_talend_find_row (MrTalendTable table, const char *cell, const char *value);

/* The first child of that kind with that `name`, or NULL. The parent must not change later. */
const MrNode *mr_talend_find_named (MrTalendImport *import, const MrNode *parent, const char *element,
                                    const char *name);

/* Whether the row for a column, by its SCHEMA_COLUMN cell, has the box `name` ticked. */
gboolean mr_talend_ticked (MrTalendTable table, const char *column, const char *name);

/* Java source */

/* As mr_talend_text(), for a cell or any other Java. */
const char *mr_talend_template (MrTalendStep *step, const char *java);

/* The same for a path, in which a null is an error. */
const char *mr_talend_path_template (MrTalendStep *step, const char *java);

/* The same with each operand of + in a `${...}` of its own, and spelled as Java would. */
const char *mr_talend_joined_template (MrTalendStep *step, const char *java);

/* A setting that may have line breaks inside its quotes, as Java. */
const char *mr_talend_memo (MrTalendStep *step, const char *name);

/* The text of a literal, or of string literals joined by +. NULL for anything else, and for `null`. */
const char *mr_talend_constant (MrTalendStep *step, const char *java);

/* A string literal. */
const char *mr_talend_quote (MrTalendStep *step, const char *text);

/* An expression as Studio would paste it into code, tidied: no comments at its ends, no closing semicolon.
 * NULL if nothing is left. */
const char *mr_talend_expression (MrTalendStep *step, const char *java);

/* The code with the job's own variables, such as `pid`, spelled so that no column hides them, and with the
 * input's name for each earlier link that has the same row. mr_talend_expression() does that too. */
const char *mr_talend_respell_names (MrTalendStep *step, const char *java);

/* Whether `word` stands in the text as a whole name. */
gboolean mr_talend_mentions (const char *text, const char *word);

const char *mr_talend_printf (MrTalendStep *step, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Problems, which keep the job from running, and notes. Either names the step by itself. */

void mr_talend_problem (MrTalendStep *step, const char *format, ...) G_GNUC_PRINTF (2, 3);
void mr_talend_note (MrTalendStep *step, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Links */

/* The main input; or NULL. */
MrTalendLink *mr_talend_input (const MrTalendStep *step);

/* The first outgoing row link of that connector; or NULL. */
MrTalendLink *mr_talend_output (const MrTalendStep *step, const char *connector);

/* Has the connector's links take `from`, which is STEP or STEP.OUTPUT. For one link, set `link->from`. */
void mr_talend_route (MrTalendStep *step, const char *connector, const char *from);

/* For a writer, which in Talend hands its rows on: the links that leave it take its input. */
void mr_talend_pass_on (MrTalendStep *step);

/* Has the REJECT links take `from`, in Talend's columns. `known` names the columns that it has beside those
 * of a reject, and may be NULL; the others are null. `message` and `code` are expressions for errorMessage
 * and errorCode, or NULL for `reason` and for null. */
void mr_talend_route_rejects (MrTalendStep *step, const char *from, const MrTalendSchema *known,
                              const char *message, const char *code);

/* Steps */

/* The step that has Talend's id, fed by the main input under the link's name, if there is one. */
MrNode *mr_talend_add (MrTalendStep *step, const char *component);

/* A further step, called ID_SUFFIX. `from` may be NULL. Steps are in the order of these calls. */
MrNode *mr_talend_add_helper (MrTalendStep *step, const char *component, const char *suffix,
                              const char *from);

/* mr_talend_add() for a step that writes or prints, with mr_talend_pass_on(). Talend spells a value as the
 * writer's own schema says, so steps are put before it where that picks other columns, has other date
 * patterns, or rounds decimals. */
MrNode *mr_talend_add_writer (MrTalendStep *step, const char *component);

/* Gives a writer its `file`, which Talend does not compress whatever it is called. */
void mr_talend_set_plain_output (MrTalendStep *step, MrNode *node);

/* As mr_talend_add_writer(), for a writer of text that has FILENAME, ENCODING and perhaps ADVANCED_SEPARATOR.
 */
MrNode *mr_talend_add_file_writer (MrTalendStep *step, const char *component);

/* Has such a writer make numbered parts of SPLIT_EVERY rows. */
void mr_talend_set_split (MrTalendStep *step, MrNode *node);

/* A map that takes the columns of the step's own schema from those rows, by name. Gives its id. */
const char *mr_talend_pick_columns (MrTalendStep *step, const char *from);

/* The `format` step before a writer, for a translator that has more to say in it first. There is an input. */
MrNode *mr_talend_add_format (MrTalendStep *step);

/* Sets an attribute unless the value is NULL or equals `usual`, which may be NULL. */
void mr_talend_set (MrNode *node, const char *attribute, const char *value, const char *usual);

/* Sets a path from a setting, which must be given. */
void mr_talend_set_path (MrTalendStep *step, MrNode *node, const char *attribute, const char *name);

/* For a step that logs in: sets `password` if the setting only refers to one, and `password-variable`, with a
 * note, if one may be stored, which is never read. The variable is named after `service`, such as "ftp", and
 * after `user` and `host`, which are as mr_talend_text() gives them, or NULL. */
void mr_talend_set_password (MrTalendStep *step, MrNode *node, const char *name, const char *service,
                             const char *user, const char *host);

/* The same for a token or a passphrase: gives the value for its parameter, or NULL if the setting is blank.
 */
const char *mr_talend_secret (MrTalendStep *step, const char *name, const char *host);

/* Sets a parameter in which \t, \n and \r stand for those characters. */
void mr_talend_set_separator (MrTalendStep *step, MrNode *node, const char *attribute, const char *name,
                              const char *fallback);

/* A setting that names an encoding, in iconv's spelling. */
const char *mr_talend_encoding (MrTalendStep *step, const char *setting, const char *fallback);

/* Sets `encoding` from ENCODING. It is left out for UTF-8. */
void mr_talend_set_encoding (MrTalendStep *step, MrNode *node, const char *fallback);

/* For a reader: that and `bad-bytes`; and `limit` from LIMIT. */
void mr_talend_set_decoding (MrTalendStep *step, MrNode *node);
void mr_talend_set_limit (MrTalendStep *step, MrNode *node);

/* What becomes of bad rows. With `dies` the first one is fatal, even with a REJECT link. Without, any number
 * of them are tolerated. */
void mr_talend_set_tolerance (MrTalendStep *step, MrNode *node, gboolean dies);

/* Schemas */

/* The step's own main schema. It may be empty. */
const MrTalendSchema *mr_talend_schema (const MrTalendStep *step);

const MrTalendColumn *mr_talend_column (const MrTalendSchema *schema, const char *name);

/* Millrace's name for a Java type such as Integer or id_Integer. One that it lacks is a problem. A Document
 * is a string. */
const char *mr_talend_type (MrTalendStep *step, const char *java_type);

gboolean mr_talend_is_primitive (const MrTalendColumn *column);

/* As Java source, what a column holds before it is set: null, or for a primitive 0, false or a space. */
const char *mr_talend_blank (const MrTalendColumn *column);

/* The same for a primitive, as a cell would spell it. */
const char *mr_talend_blank_cell (const MrTalendColumn *column);

/* What Date.toString() gives. */
#define MR_TALEND_PLAIN_DATE "EEE MMM dd HH:mm:ss zzz yyyy"

/* A date column's pattern, or NULL if it has none. */
const char *mr_talend_pattern (MrTalendStep *step, const MrTalendColumn *column);

/* Adds <column> with its name, type and pattern. Talend holds no value to a length or precision. */
MrNode *mr_talend_declare (MrTalendStep *step, MrNode *parent, const MrTalendColumn *column);

/* What a reader makes of an empty cell. */
typedef enum {
  MR_EMPTY_IS_DEFAULT, /* the column's default if it has one; else mr_talend_blank() */
  MR_EMPTY_IS_CHECKED, /* the same, but a primitive without a default is a bad row */
  MR_EMPTY_IS_BLANK,   /* mr_talend_blank(), whatever the default */
} MrTalendEmpty;

/* mr_talend_declare() for a column that is read from text (see components/files/cell-params.h). */
MrNode *mr_talend_declare_read (MrTalendStep *step, MrNode *parent, const MrTalendColumn *column,
                                MrTalendEmpty empty);

/* Once the step's links are routed: gives their empty cells the defaults that are no constants. */
void mr_talend_compute_defaults (MrTalendStep *step);

/* Has a step that reads such columns take values as Talend does, by CHECK_DATE and ADVANCED_SEPARATOR. */
void mr_talend_set_cell_syntax (MrTalendStep *step, MrNode *node);

/* Sets a column's width, alignment and padding from a row of FORMATS. */
void mr_talend_set_place (MrTalendStep *step, MrNode *column, MrTalendTable formats, guint row);

/* Declares all the step's columns so, trimmed as TRIMALL and TRIMSELECT say. Gives whether all are. */
gboolean mr_talend_declare_trimmed (MrTalendStep *step, MrNode *node, MrTalendEmpty empty,
                                    gboolean trims_by_default);

/* Sets skip, footer and limit from HEADER, FOOTER and LIMIT. */
void mr_talend_set_row_range (MrTalendStep *step, MrNode *node);

/* Before mr_talend_add_writer(): has numbers spelled as ADVANCED_SEPARATOR says. */
void mr_talend_set_separators (MrTalendStep *step);

/* The families of translators, each ending in an entry without a kind. */
extern const MrTalendTranslator mr_talend_code[], mr_talend_context[], mr_talend_control[], mr_talend_excel[],
    mr_talend_extracts[], mr_talend_flat_inputs[], mr_talend_flat_outputs[], mr_talend_groups[],
    mr_talend_iteration[], mr_talend_json[], mr_talend_logs[], mr_talend_mainframe[], mr_talend_map[],
    mr_talend_messages[], mr_talend_rows[], mr_talend_stores[], mr_talend_system[], mr_talend_xml_inputs[],
    mr_talend_xml_map[], mr_talend_xml_outputs[], mr_talend_waiting[];

/* The other parts of a job, in the order of their calls. The steps come after the contexts. */
void mr_talend_translate_contexts (MrTalendImport *import);
void mr_talend_translate_triggers (MrTalendImport *import);
void mr_talend_translate_routines (MrTalendImport *import);
