/* The parameters of a step that reads whole files of records: its outputs, and what looks beyond one record.
 */
#pragma once

#include "components/mainframe/column-params.h"
#include "formats/cobol/decode/reader.h"

typedef struct {
  MrRecordParams records;
  MrColumnParams columns;
  gboolean output_per_record;
  char *file_column, *number_column, *length_column, *key_column, *parent_key_column;
  GPtrArray *outputs, *carries, *checks;
} MrReaderParams;

/* Include it as early. */
extern const MrParam mr_reader_params[];

/* The step owns them all. */
typedef struct {
  const MrRules *rules;
  const MrFamilies *families;
  MrReader *reader;
  guint n_outputs;
} MrBoundReader;

/* Gives the step, which has none yet, an output for each of the reader's streams. */
gboolean mr_reader_params_bind (MrStep *step, const MrReaderParams *params,
                                const MrLayoutParams *layout_params, guint32 prefix, MrBoundReader *bound,
                                GError **error);
