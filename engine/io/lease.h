/* Sees to it that hidden files do not outlast a killed run for long. For engine/io only.
 *
 * A writer lists each hidden name in a file beside its output before it uses that name, and holds the list's
 * lock while it lives. So the next writer of that output finds a list that it can lock, and removes what that
 * names, without searching a folder. Nothing else depends on it: a writer that can have no list, because
 * another has it or for any other reason, goes on without. */
#pragma once

#include <glib.h>

typedef struct MrLease MrLease;

/* For the output of that name in the folder. It touches nothing until the first name is added. */
MrLease *mr_lease_new (const char *folder, const char *name);
MrLease *mr_lease_ref (MrLease *lease);

/* By the last of these, all that was added must have been renamed or removed. */
void mr_lease_unref (MrLease *lease);

void mr_lease_add (MrLease *lease, const char *hidden);

/* Of a file or a folder. What cannot be removed is left to the next writer. */
void mr_lease_remove (MrLease *lease, const char *hidden);
