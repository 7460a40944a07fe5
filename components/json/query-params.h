/* The parameters of the steps that read JSON: a loop, and a query for each column. */
#pragma once

#include "components/files/cell-params.h"
#include "formats/json/picker.h"

typedef struct {
  MrCellColumn cell;
  char *query, *key;
  int many;
} MrJsonColumn;

extern const MrParam mr_json_column_params[];

typedef struct {
  char *loop_source;
  int arrays;
  MrJsonPickStyle style;

  /* Bind sets the rest, but for the loop's `aligns`. */
  MrJsonLoop loop;
  MrJsonPick *picks;
  const MrJsonPicker *picker;
} MrJsonQueries;

/* Describes an MrJsonQueries: loop, enter-arrays, other-rows, fractions and nested-text. */
extern const MrParam mr_json_query_params[];

/* `columns` are MrJsonColumn, and there is a reader for each. */
gboolean mr_json_queries_bind (MrStep *step, MrJsonQueries *queries, const GPtrArray *columns,
                               const MrCellReader *const *readers, GError **error);
