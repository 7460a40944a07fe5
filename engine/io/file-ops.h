/* Work on whole files. Each call takes effect at once, and durably. */
#pragma once

#include "engine/io/output.h"

#include <sys/stat.h>

/* With the working folder before it if need be, and otherwise as it is. */
char *mr_path_absolute (const char *path);

gboolean mr_path_is_same_file (const char *a, const char *b);

typedef gboolean (*MrBytesFunc) (void *data, MrText bytes, GError **error);

/* One for an MrOutput. */
gboolean mr_output_take (void *output, MrText bytes, GError **error);

/* Hands over all of a file as it is stored, a piece at a time. */
gboolean mr_read_whole_file (const char *path, MrBytesFunc take, void *data, const MrCancel *cancel,
                             GError **error);

/* XXH3's 128 bits. */
typedef struct {
  guint64 high, low;
} MrDigest;

gboolean mr_digest_file (const char *path, MrDigest *digest, const MrCancel *cancel, GError **error);

/* It appears whole or not at all. */
gboolean mr_write_whole_file (const char *path, MrText bytes, GError **error);

/* The copy appears whole or not at all, as any output does. A new one gets no more rights than the original.
 */
gboolean mr_copy_file (const char *from, const char *to, const MrCancel *cancel, GError **error);

/* Between file systems it copies, keeping the time, and only then removes. */
gboolean mr_move_file (const char *from, const char *to, const MrCancel *cancel, GError **error);

/* The path of `name` in the folder; or, if something has that, of the name with the time before its
 * extension. */
char *mr_free_path (const char *folder, const char *name);

/* Moves a file to such a path, and gives that. It replaces nothing. */
char *mr_move_into (const char *from, const char *folder, const char *name, GError **error);

/* A file, a link, or a folder with all in it. No link is followed. */
gboolean mr_remove_path (const char *path, const MrCancel *cancel, GError **error);

/* Makes an empty file, and its folder. Gives FALSE with errno, which is EEXIST if anything has the name. */
gboolean mr_create_file (const char *path, int mode);

/* Microseconds since 1970. */
static inline gint64
mr_modified_time (const struct stat *status)
{
  return status->st_mtim.tv_sec * G_USEC_PER_SEC + status->st_mtim.tv_nsec / 1000;
}

gboolean mr_set_file_time (const char *path, gint64 modified, GError **error);

gboolean mr_make_folder (const char *path, GError **error);
