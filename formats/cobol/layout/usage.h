/* The usages, and how many bytes each dialect gives them. */
#pragma once

#include "formats/cobol/layout/options.h"
#include "formats/cobol/layout/picture.h"

typedef enum {
  MR_USAGE_DISPLAY,
  MR_USAGE_NATIONAL,
  MR_USAGE_PACKED,
  MR_USAGE_SIGNLESS, /* COMP-6 */
  MR_USAGE_BINARY,   /* in the dialect's sizes */
  MR_USAGE_FEWEST,   /* COMP-X: binary in the fewest bytes */
  MR_USAGE_WORD,     /* binary of `size` bytes, without a picture */
  MR_USAGE_POINTER,
  MR_USAGE_FLOAT, /* hexadecimal or IEEE, as the options say */
  MR_USAGE_IEEE,
  MR_USAGE_BYTES, /* not COBOL's: for inline columns and xc2j files */
} MrUsageKind;

typedef struct {
  const char *name;
  MrUsageKind kind;
  gboolean native; /* in the byte order of the machine that wrote it */
  guint size;      /* if it takes no picture */
  gboolean has_sign;
} MrUsage;

/* In any case, and with COMPUTATIONAL for COMP. NULL if there is none. */
const MrUsage *mr_usage_find (const char *name);

typedef struct MrEntry MrEntry;

/* Fills in the size and all that concerns the value of an elementary item. The entry has what its groups pass
 * down, and the options are complete. The error does not say where. */
gboolean mr_usage_describe (MrItem *item, const MrEntry *entry, const MrLayoutOptions *options,
                            GError **error);

/* Makes an item of any kind text or bytes of the size that it has. */
void mr_usage_flatten (MrItem *item, MrCoding coding);

/* The boundary that SYNC puts an elementary item on. */
guint32 mr_usage_alignment (const MrItem *item, MrDialect dialect);

/* The most digits that the bytes of a zoned, packed, binary or edited item can hold. */
guint mr_item_capacity (const MrItem *item);
