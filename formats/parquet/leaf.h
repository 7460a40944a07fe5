/* What values go through on their way to a leaf, whether it ends in a Parquet file or in an Arrow array. */
#pragma once

#include "engine/data/column.h"
#include "formats/parquet/schema.h"

/* Adds one variant's column to those of a leaf that several have. `merged` starts as zeros, and has a row for
 * each of `rows`, which may be MR_NO_ROW. The first value that is not null wins. */
void mr_parquet_merge (MrColumn *merged, const MrColumn *column, MrRows rows, MrArena *arena);

/* Why a string leaf cannot take the text, or NULL. */
const char *mr_parquet_vet_text (MrText text);

/* Brings the value to the leaf's scale. Gives why it does not fit, or NULL. */
const char *mr_parquet_fit_decimal (const MrParquetNode *leaf, MrDecimal *value, MrArena *arena);
