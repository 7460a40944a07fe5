/* The parameters that give a document its shape, which the writers of JSON and XML share. */
#pragma once

#include "engine/run/component.h"
#include "formats/nested/outline.h"
#include "formats/nested/weaver.h"

/* An <element>, <attribute> or <member>. Its own table adds `raw` and the two lists, as far as it has them.
 */
typedef struct {
  const MrNode *node;
  char *name, *text;
  int column, repeat;
  gboolean raw, all_columns;
  GPtrArray *attributes, *children; /* of MrPartParams, or NULL */
} MrPartParams;

/* Both describe an MrPartParams: name, column and text; and repeat and all-columns. */
extern const MrParam mr_part_value_params[], mr_part_holder_params[];

typedef struct {
  int adjacent, first;
} MrGroupParams;

/* Describes an MrGroupParams: groups and outer-values. */
extern const MrParam mr_group_params[];

/* Whether any of these parts, or any inside them, repeats. */
gboolean mr_parts_repeat (const GPtrArray *parts);

/* The step owns the result. An error points at the element. */
const MrOutline *mr_outline_bind (MrStep *step, const MrPartParams *root, GError **error);

/* Why its rows cannot be split among several documents, or NULL. */
const char *mr_outline_why_whole (const MrOutline *outline);

/* Needs the columns that it holds. */
void mr_outline_need (MrStep *step, const MrOutline *outline);

/* With `many`, level 0 starts a document when it changes; otherwise there is only one. It has no joiners. */
MrNesting mr_outline_nesting (const MrOutline *outline, const MrGroupParams *params, gboolean many);
