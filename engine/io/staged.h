/* A file that is being written for a path, and does not have that name yet. For engine/io only.
 *
 * Aim, open, write to `fd`, publish, clear. It has no name at all where the file system allows that, and
 * else a hidden one in the target's folder. */
#pragma once

#include "engine/io/cancel.h"
#include "engine/io/lease.h"

typedef struct {
  char *name;              /* as the user gave it */
  char *target;            /* the absolute path to publish at */
  char *temporary;         /* the name that it has for now, if any */
  int fd;                  /* or -1 */
  MrLease *lease;          /* once it needs one; several may share it */
  gboolean is_one_of_many; /* so its whole file system will be synced, and new folders need not be */
} MrStaged;

static inline MrStaged
mr_staged_for (const char *name)
{
  return (MrStaged){ .name = g_strdup (name), .fd = -1 };
}

/* Finds the target: the name with every symbolic link followed, a dangling last one too. Makes the folder. */
gboolean mr_staged_aim (MrStaged *staged, GError **error);

/* It gets the mode and owner of the file that is at the target, if one is. */
gboolean mr_staged_open (MrStaged *staged, GError **error);

/* Drops the file, unless it was published. */
void mr_staged_clear (MrStaged *staged);

/* Before it gets a hidden name: has the next run remove that, should this one be killed. */
void mr_staged_announce (MrStaged *staged, const char *hidden);

/* Waits until no other descriptor has the file's lock, which then goes with this one. */
gboolean mr_lock_file (int fd, const char *name, const MrCancel *cancel, GError **error);

/* The same with a file that is there only as a lock. Gives its descriptor, or -1. */
int mr_lock_name (const char *path, const MrCancel *cancel, GError **error);
void mr_unlock_name (const char *path, int fd);

/* These give FALSE with errno. */

/* Gives it a temporary name that must be free, so that it outlasts its descriptor. */
gboolean mr_staged_park (MrStaged *staged, const char *temporary);

/* Gives it a name in the target's folder, in place of whatever had that name. */
gboolean mr_staged_publish (MrStaged *staged, const char *path);
