/* The parameters that say how decoded records become columns, for the components that decode. */
#pragma once

#include "components/mainframe/layout-params.h"
#include "components/mainframe/record-params.h"
#include "formats/cobol/decode/stream.h"

enum { MR_SURPLUS_BLANK, MR_SURPLUS_IGNORE };

typedef struct {
  int surplus;
  gboolean keep_fillers;
  char *raw_suffix;
  char *type_column;
  char *rows_of, *entry_column;
  GPtrArray *fields; /* of MrFieldElement */
} MrColumnParams;

typedef struct {
  const MrNode *node;
  MrDeclared declared;
  char *as;
} MrFieldElement;

/* Include them as early. The second describes an MrFieldElement. */
extern const MrParam mr_column_params[], mr_field_params[];

/* The field that an element makes of an item, named by `as` or else after the item. */
MrField *mr_field_element_bind (const MrFieldElement *element, const MrItem *item, MrNames names,
                                GError **error);

/* Of MrFieldChange; it owns their fields. */
GArray *mr_field_changes_new (void);

/* Adds what `elements` ask of the items of a type, or with NULL of all the items of their names. */
gboolean mr_field_changes_add (MrStep *step, GArray *changes, const GPtrArray *elements,
                               const MrLayout *layout, const MrItem *type, MrNames names, GError **error);

/* Fills in what the parameters say of a stream. `changes` gets their fields. */
gboolean mr_column_params_apply (MrStep *step, const MrColumnParams *params, const MrLayout *layout,
                                 MrNames names, GArray *changes, MrStreamOptions *options, GError **error);

/* Leaves notes on every `bytes` field of a new schema: see mr_layout_params_note(). */
void mr_note_bytes_fields (const MrLayoutParams *params, const MrField *inherited, const MrSchema *schema);
