/* Keeps partitions that write to one path from replacing each other's shares.
 *
 * Add what is to be published, take the claims, publish, mark, free. A file's mark is an extended attribute,
 * or where the file system has none a hidden file beside it. It counts only while the file is unchanged. */
#pragma once

#include "engine/io/cancel.h"

typedef struct MrPartClaims MrPartClaims;

/* For share `number` of `count`. */
MrPartClaims *mr_part_claims_new (guint number, guint count);
void mr_part_claims_free (MrPartClaims *claims);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrPartClaims, mr_part_claims_free)

/* All who might write `target` name the same `folder`, which exists. `owner` is the caller's. */
void mr_part_claims_add (MrPartClaims *claims, const char *folder, const char *target, void *owner);

/* Locks the folders until the claims are freed, and fails if a target holds another share of as many. Each of
 * these sets `*owner` if it fails. */
gboolean mr_part_claims_take (MrPartClaims *claims, const MrCancel *cancel, void **owner, GError **error);
gboolean mr_part_claims_mark (const MrPartClaims *claims, void **owner, GError **error);
