/* Archives by libarchive. */
#include "engine/io/archive.h"
#include "engine/data/error.h"
#include "engine/io/driver.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

enum { PIECE_SIZE = 128 << 10 };

typedef struct {
  struct archive *archive;
  char *name;
  GQuark domain;
  locale_t utf8;   /* libarchive spells names as the thread's locale does */
  GError *failure; /* of a function of the core's */

  MrArchiveSource source;
  gint64 position;
  char *piece;
  gboolean gave_empty;

  MrBytesFunc put;
  void *data;
} Archive;

static Archive *
archive_new (struct archive *archive, const char *name, GQuark domain)
{
  Archive self = { .archive = archive,
                   .name = g_strdup (name),
                   .domain = domain,
                   .utf8 = newlocale (LC_CTYPE_MASK, "C.UTF-8", NULL) };

  return g_memdup2 (&self, sizeof self);
}

static void
close_archive (void *data)
{
  Archive *self = data;

  /* An archive that was not finished is not to get its end now. */
  self->data = NULL;
  archive_free (self->archive);
  if (self->utf8)
    freelocale (self->utf8);
  g_clear_error (&self->failure);
  g_free (self->piece);
  g_free (self->name);
  g_free (self);
}

static gboolean
fail (Archive *self, GError **error)
{
  const char *reason = archive_error_string (self->archive);

  if (self->failure)
    g_propagate_error (error, g_steal_pointer (&self->failure));
  else
    g_set_error (error, self->domain, MR_ERROR_DATA, "%s: cannot %s: %s", self->name,
                 self->put ? "pack it" : "unpack it", reason ? reason : "it is damaged or cut short");
  return FALSE;
}

/* Reading */

static la_ssize_t
read_piece (struct archive *archive, void *data, const void **piece)
{
  Archive *self = data;
  gsize size = CLAMP ((gint64) self->source.size - self->position, 0, PIECE_SIZE);

  if (self->failure
      || (size && !self->source.read (self->source.file, self->position, self->piece, size, &self->failure)))
    return -1;
  self->position += (gint64) size;
  *piece = self->piece;
  return (la_ssize_t) size;
}

static la_int64_t
seek (struct archive *archive, void *data, la_int64_t offset, int whence)
{
  Archive *self = data;

  offset += whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self->position : (gint64) self->source.size;
  return offset < 0 ? ARCHIVE_FATAL : (self->position = offset);
}

static void *
open_archive (MrArchiveSource source, const char *name, GQuark domain, GError **error)
{
  Archive *self = archive_new (archive_read_new (), name, domain);
  struct archive *archive = self->archive;

  self->source = source;
  self->piece = g_malloc (PIECE_SIZE);
  archive_read_support_filter_gzip (archive);
  archive_read_support_filter_bzip2 (archive);
  archive_read_support_filter_xz (archive);
  archive_read_support_filter_zstd (archive);
  /* Only its directory, at the end, shows that a ZIP file is whole. */
  archive_read_support_format_zip_seekable (archive);
  archive_read_support_format_tar (archive);
  archive_read_support_format_raw (archive);
  archive_read_support_format_empty (archive);
  archive_read_set_seek_callback (archive, seek);
  if (archive_read_open (archive, self, NULL, read_piece, NULL) == ARCHIVE_OK)
    return self;
  fail (self, error);
  close_archive (self);
  return NULL;
}

static gboolean
next_member (void *data, MrArchiveMember *member, GError **error)
{
  Archive *self = data;
  struct archive_entry *entry;

  *member = (MrArchiveMember){ .kind = MR_MEMBER_END };
  if (self->gave_empty)
    return TRUE;

  locale_t usual = uselocale (self->utf8);
  int status = archive_read_next_header (self->archive, &entry), format = archive_format (self->archive);
  const char *name = status == ARCHIVE_OK || status == ARCHIVE_WARN ? archive_entry_pathname (entry) : NULL;
  gboolean is_bare = format == ARCHIVE_FORMAT_RAW || format == ARCHIVE_FORMAT_EMPTY;

  uselocale (usual);
  if (is_bare && archive_filter_code (self->archive, 0) == ARCHIVE_FILTER_NONE) {
    archive_set_error (self->archive, -1, "it is no ZIP, tar or compressed file, or it is cut short");
    return fail (self, error);
  }

  /* An empty file that is compressed is a file all the same. */
  self->gave_empty = status == ARCHIVE_EOF && format == ARCHIVE_FORMAT_EMPTY;
  if (self->gave_empty)
    member->kind = MR_MEMBER_FILE;
  if (!name)
    return status == ARCHIVE_EOF || fail (self, error);

  mode_t type = archive_entry_hardlink (entry) ? 0 : archive_entry_filetype (entry);
  *member = (MrArchiveMember){ type == AE_IFREG   ? MR_MEMBER_FILE
                               : type == AE_IFDIR ? MR_MEMBER_FOLDER
                                                  : MR_MEMBER_OTHER,
                               is_bare ? NULL : name, MAX (archive_entry_size (entry), 0),
                               archive_entry_mtime (entry), archive_entry_perm (entry) };
  return TRUE;
}

static gssize
read_member (void *data, void *buffer, gsize size, GError **error)
{
  Archive *self = data;
  gssize got = self->gave_empty ? 0 : archive_read_data (self->archive, buffer, size);

  return got >= 0 ? got : fail (self, error) - 1;
}

/* Writing */

static la_ssize_t
put_piece (struct archive *archive, void *data, const void *piece, size_t size)
{
  Archive *self = data;

  return !self->data || (!self->failure && self->put (self->data, (MrText){ piece, size }, &self->failure))
             ? (la_ssize_t) size
             : -1;
}

static void *
create (MrArchiveFormat format, int level, MrBytesFunc put, void *data, const char *name, GQuark domain,
        GError **error)
{
  Archive *self = archive_new (archive_write_new (), name, domain);
  struct archive *archive = self->archive;
  char digit[] = { (char) ('0' + level), '\0' };

  self->put = put;
  self->data = data;
  archive_write_set_format (archive, format == MR_ARCHIVE_ZIP    ? ARCHIVE_FORMAT_ZIP
                                     : format == MR_ARCHIVE_GZIP ? ARCHIVE_FORMAT_RAW
                                                                 : ARCHIVE_FORMAT_TAR_PAX_RESTRICTED);
  if (format == MR_ARCHIVE_GZIP || format == MR_ARCHIVE_TAR_GZIP) {
    archive_write_add_filter_gzip (archive);
    archive_write_set_filter_option (archive, "gzip", "timestamp", NULL);
  }
  /* Java's streams refuse an entry that is stored and has its size after it, so even level 0 is deflated. */
  archive_write_set_option (archive, NULL, "compression-level",
                            format == MR_ARCHIVE_ZIP && !level ? "1" : digit);
  archive_write_set_bytes_in_last_block (archive, 1);
  if (archive_write_open (archive, self, NULL, put_piece, NULL) == ARCHIVE_OK)
    return self;
  fail (self, error);
  close_archive (self);
  return NULL;
}

static gboolean
add_member (void *data, const MrArchiveMember *member, GError **error)
{
  Archive *self = data;
  struct archive_entry *entry = archive_entry_new ();
  locale_t usual = uselocale (self->utf8);

  archive_entry_set_pathname (entry, member->name);
  archive_entry_set_filetype (entry, member->kind == MR_MEMBER_FOLDER ? AE_IFDIR : AE_IFREG);
  archive_entry_set_perm (entry, member->mode);
  if (member->size != MR_MEMBER_SIZE_OPEN)
    archive_entry_set_size (entry, (la_int64_t) member->size);
  archive_entry_set_mtime (entry, member->modified, 0);

  int status = archive_write_header (self->archive, entry);
  uselocale (usual);
  archive_entry_free (entry);
  return status >= ARCHIVE_WARN || fail (self, error);
}

static gboolean
write_member (void *data, MrText bytes, GError **error)
{
  return archive_write_data (((Archive *) data)->archive, bytes.data, bytes.size) >= 0 || fail (data, error);
}

static gboolean
finish (void *data, GError **error)
{
  Archive *self = data;

  return (archive_write_close (self->archive) == ARCHIVE_OK && !self->failure) || fail (self, error);
}

static const MrArchiveDriver table = { open_archive, next_member,  read_member, create,
                                       add_member,   write_member, finish,      close_archive };

MR_DRIVER (table);
