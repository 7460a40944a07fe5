/* For translators that make a `map`, or whose step gives other columns than its links must have.
 *
 * Start a mapping on a map, add the further rows that its expressions see, and then its outputs. Values are
 * Java as Studio would have it, and are left out wherever the map does the same without them. */
#pragma once

#include "jobs/talend/translate.h"

typedef struct {
  const char *name;
  const MrTalendSchema *schema;
} MrTalendRow;

typedef struct {
  MrTalendStep *step;
  MrNode *node;
  MrTalendRow *rows; /* the first is the input */
  guint n_rows;
} MrTalendMapping;

MrTalendMapping mr_talend_mapping (MrTalendStep *step, MrNode *map, MrTalendRow input);
void mr_talend_mapping_add_row (MrTalendMapping *mapping, MrTalendRow row);

/* The column that `java` names as ROW.COLUMN, or NULL if it is anything else. `row` may be NULL. */
const MrTalendColumn *mr_talend_mapping_source (const MrTalendMapping *mapping, const char *java, guint *row);

/* Adds a <column> or <variable> that is assigned `java`, or with NULL what it holds before it is set. */
MrNode *mr_talend_mapping_assign (const MrTalendMapping *mapping, MrNode *parent, const char *element,
                                  const MrTalendColumn *column, const char *java);

/* Adds an <output> whose columns are assigned `values`, any of which may be NULL. */
MrNode *mr_talend_mapping_output (const MrTalendMapping *mapping, const char *name,
                                  const MrTalendSchema *schema, const char *const *values);

/* Values for `schema` that copy a row's columns, by their names or by their places. The others are NULL. */
const char **mr_talend_by_name (MrTalendStep *step, MrTalendRow row, const MrTalendSchema *schema);
const char **mr_talend_by_place (MrTalendStep *step, MrTalendRow row, const MrTalendSchema *schema);

/* Where rows of `schema` with these `values` can be taken: at `from`, which gives `row`, if they only copy
 * it, and else from a map called ID_SUFFIX. */
const char *mr_talend_reshape (MrTalendStep *step, const char *suffix, const char *from, MrTalendRow row,
                               const MrTalendSchema *schema, const char *const *values);

/* Has the links of a connector take `from`, which gives rows of `have`, by the names of their columns. */
void mr_talend_route_by_name (MrTalendStep *step, const char *connector, const char *from,
                              const MrTalendSchema *have);

/* Adds to the rows at `from` a last column with their number, from 0. Gives where they are then. */
const char *mr_talend_number_rows (MrTalendStep *step, const char *from, const char *name);

/* The same with a column that tells apart the runs of rows that agree in `keys`. */
#define MR_TALEND_RUN "run_number"
const char *mr_talend_number_runs (MrTalendStep *step, const char *from, const MrTalendSchema *keys);

/* Studio pastes an expression after `ROW.COLUMN =`, so statements may follow it, and assign that again. Gives
 * a block for such code, and other code as it is. */
const char *mr_talend_assigned (MrTalendStep *step, const char *java, const char *row,
                                const MrTalendColumn *column);

/* The main input of a step that cannot do without. NULL is a problem. */
const MrTalendLink *mr_talend_needed_input (MrTalendStep *step);

static inline MrTalendRow
mr_talend_row_of (const MrTalendLink *link)
{
  return (MrTalendRow){ link->name, link->schema };
}

/* The column that a setting or a cell names. NULL is a problem. */
const MrTalendColumn *mr_talend_needed_column (MrTalendStep *step, const MrTalendSchema *schema,
                                               const char *name);

/* Adds a copy of a column, under another name and type where those are not NULL. */
MrTalendColumn *mr_talend_extend (MrTalendStep *step, MrTalendSchema *schema, const MrTalendColumn *column,
                                  const char *name, const char *type);

static inline gboolean
mr_talend_is (const MrTalendColumn *column, const char *type)
{
  return strcmp (column->type, type) == 0;
}

/* flat-inputs.c: the widths in a PATTERN, of which the last may be `*`. One that is no constant has `count`.
 */
GStrv mr_talend_widths (MrTalendStep *step, const char *java, guint count);

/* Whether the job ever reads ID_KEY of globalMap. */
gboolean mr_talend_is_read (MrTalendStep *step, const char *key);

/* Has globalMap get ID_KEY as a sum of the node's counts, such as `out+rejected`, if the job ever reads it.
 */
void mr_talend_count (MrTalendStep *step, MrNode *node, const char *key, const char *terms);

/* `list`, `separator` and `item`; or `item` alone if `list` is NULL. */
const char *mr_talend_join (MrTalendStep *step, const char *list, const char *separator, const char *item);

/* Sets `*list` to that, in a time that does not grow with the list. A copy of its earlier value may change.
 */
void mr_talend_append (MrTalendStep *step, const char **list, const char *separator, const char *item);

/* Translates the step as a tMap whose <nodeData> is `data`. */
void mr_talend_translate_tables (MrTalendStep *step, const MrNode *data, gboolean dies);

extern const MrTalendTranslator mr_talend_aggregates[], mr_talend_changes[], mr_talend_sources[],
    mr_talend_checks[], mr_talend_matching[], mr_talend_multi_schema[];
