/* ZIP and tar archives, by the driver for libarchive. It sees no file: bytes come and go through functions.
 * A call that gives FALSE, NULL or -1 has set `error`. */
#pragma once

#include "engine/io/file-ops.h"
#include "engine/io/seekable.h"

typedef enum { MR_ARCHIVE_ZIP, MR_ARCHIVE_TAR, MR_ARCHIVE_TAR_GZIP, MR_ARCHIVE_GZIP } MrArchiveFormat;

typedef enum { MR_MEMBER_END, MR_MEMBER_FILE, MR_MEMBER_FOLDER, MR_MEMBER_OTHER } MrMemberKind;

/* The size of a file that is added to a ZIP before all of it is there. */
#define MR_MEMBER_SIZE_OPEN G_MAXUINT64

typedef struct {
  MrMemberKind kind;
  const char *name; /* NULL for what a lone compressed file holds; else the archive's bytes, or UTF-8 */
  guint64 size;     /* 0 if it is not known */
  gint64 modified;  /* seconds since 1970, or 0 */
  guint mode;
} MrArchiveMember;

typedef struct {
  const MrSeekable *file;
  guint64 size;
  __typeof__ (mr_seekable_read) *read;
} MrArchiveSource;

typedef struct {
  /* `name` is for messages. */
  void *(*open) (MrArchiveSource source, const char *name, GQuark domain, GError **error);
  gboolean (*next) (void *archive, MrArchiveMember *member, GError **error);
  gssize (*read) (void *archive, void *buffer, gsize size, GError **error);

  void *(*create) (MrArchiveFormat format, int level, MrBytesFunc put, void *data, const char *name,
                   GQuark domain, GError **error);
  gboolean (*add) (void *archive, const MrArchiveMember *member, GError **error);
  MrBytesFunc write;
  gboolean (*finish) (void *archive, GError **error);

  void (*close) (void *archive);
} MrArchiveDriver;

const MrArchiveDriver *mr_archive_driver (GError **error);
