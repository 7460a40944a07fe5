/* The fixed shape that a column's dates are likely to have, so that a kernel can read those that do. */
#pragma once

#include "formats/text/cell-kernels.h"

/* By the pattern, or without one by a cell in the manner of ISO 8601. FALSE if there is no such shape.
 * `in_utc` says that the shape names that zone. */
gboolean mr_date_shape_find (MrType type, const MrDatePattern *pattern, MrText sample, MrDateShape *shape,
                             gboolean *in_utc);
