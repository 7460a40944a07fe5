/* Whether records as a whole are too short or too long. A record that ends in a value is that value's affair.
 */
#pragma once

#include "formats/cobol/decode/site.h"

typedef struct {
  const MrItem *record;
  gboolean slides;
  gboolean any_surplus;
} MrLengthCheck;

MrLengthCheck mr_length_check_new (const MrWalker *walker, const MrItem *record, gboolean any_surplus);

/* Blames the rows of a site that is at the start of its records. */
void mr_length_check (const MrLengthCheck *check, const MrSite *site);

/* Blames a fixed record that the end of the file cuts short, whether or not it has a type. */
void mr_length_check_last (MrPass *pass);
