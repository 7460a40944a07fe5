/* Keeps a path inside a folder, once all symbolic links are followed. */
#pragma once

#include "engine/io/cancel.h"

typedef struct {
  const char *folder; /* or NULL for anywhere */
  gboolean is_fresh;  /* the file has only just come, and someone may still be writing it */
} MrFence;

static inline gboolean
mr_fence_stands (const MrFence *fence)
{
  return fence && fence->folder;
}

/* The absolute path with every link followed. What does not exist yet is taken as it is written. Gives NULL
 * with errno. */
char *mr_path_real (const char *path);

/* Fails unless the path lies below the folder, or with `or_itself` is that folder. */
gboolean mr_fence_check (const MrFence *fence, const char *path, gboolean or_itself, GError **error);

/* Opens a file for reading, or gives -1. If the fence stands it must be a plain one, and no link that is
 * changed meanwhile can lead outside; a fresh file is given a few seconds for its writer to close it. */
int mr_fence_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error);

/* Whether the file is on a server, where other machines change it unheard and by a clock of their own. */
gboolean mr_file_is_remote (int fd);

/* Whether any process has the file open for writing. The system tells only its owner and root, and only on a
 * local disk; others get FALSE. `fd` is open for reading alone. */
gboolean mr_file_has_writer (int fd);
gboolean mr_path_has_writer (const char *path);
