/* The names in a header, and the columns that they stand for. */
#pragma once

#include "engine/data/schema.h"
#include "engine/data/text.h"

/* The cells as NULL-terminated names, without the spaces around them. With `distinct`, one that is empty
 * becomes column3, by its place, and a second `id` becomes id_2. */
const char **mr_names_of_cells (const MrText *cells, guint count, gboolean distinct, MrArena *arena);

typedef struct {
  guint *places; /* of each field among the names */
  guint found;
  const char *missing, *twice; /* the first field that no name fits, and the first that several do; or NULL */
} MrNameMatch;

/* A name fits whatever its case, and with spaces, hyphens and underscores alike. The exact spelling wins. */
MrNameMatch mr_names_match (const char *const *names, const MrSchema *schema, MrArena *arena);
