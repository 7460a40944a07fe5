#include "engine/io/zipped.h"

#include "engine/data/error.h"

enum { LEVEL = 6, MODE = 0644 };

struct MrUnzipper {
  const MrArchiveDriver *driver;
  MrSeekable *file;
  void *archive;
  gboolean has_ended, has_more;
};

/* The Finder adds one with the attributes of each file. */
static gboolean
has_data (const MrArchiveMember *member)
{
  return member->kind == MR_MEMBER_FILE && !(member->name && g_str_has_prefix (member->name, "__MACOSX/"));
}

static gboolean
find_file (MrUnzipper *self, GError **error)
{
  MrArchiveMember member;

  do
    if (!self->driver->next (self->archive, &member, error))
      return FALSE;
  while (!has_data (&member) && member.kind != MR_MEMBER_END);
  self->has_more = member.kind == MR_MEMBER_FILE;
  return TRUE;
}

MrUnzipper *
mr_unzipper_open (const MrFence *fence, const char *path, const MrCancel *cancel, GError **error)
{
  MrUnzipper *self = g_new0 (MrUnzipper, 1);

  if ((self->driver = mr_archive_driver (error))
      && (self->file = mr_seekable_open (fence, path, cancel, error)))
    self->archive =
        self->driver->open ((MrArchiveSource){ self->file, mr_seekable_size (self->file), mr_seekable_read },
                            mr_seekable_name (self->file), MR_ERROR, error);
  if (!self->archive || !find_file (self, error)) {
    mr_unzipper_close (self);
    return NULL;
  }
  mr_unzipper_go_on (self);
  return self;
}

void
mr_unzipper_close (MrUnzipper *self)
{
  if (self->archive)
    self->driver->close (self->archive);
  g_clear_pointer (&self->file, mr_seekable_close);
  g_free (self);
}

gssize
mr_unzipper_read (MrUnzipper *self, void *buffer, gsize size, GError **error)
{
  gsize done = 0;

  while (done < size && !self->has_ended) {
    gssize got = self->driver->read (self->archive, (char *) buffer + done, size - done, error);

    self->has_ended = got == 0;
    if (got < 0 || (self->has_ended && !find_file (self, error)))
      return -1;
    done += got;
  }
  return (gssize) done;
}

gboolean
mr_unzipper_has_more (const MrUnzipper *self)
{
  return self->has_more;
}

void
mr_unzipper_go_on (MrUnzipper *self)
{
  self->has_ended = !self->has_more;
  self->has_more = FALSE;
}

struct MrZipper {
  const MrArchiveDriver *driver;
  void *archive;
};

MrZipper *
mr_zipper_new (const char *name, const char *entry, MrBytesFunc put, void *data, GError **error)
{
  const MrArchiveMember member = { MR_MEMBER_FILE, entry, MR_MEMBER_SIZE_OPEN,
                                   g_get_real_time () / G_USEC_PER_SEC, MODE };
  MrZipper self = { .driver = mr_archive_driver (error) };

  if (!self.driver
      || !(self.archive = self.driver->create (MR_ARCHIVE_ZIP, LEVEL, put, data, name, MR_ERROR, error)))
    return NULL;
  if (self.driver->add (self.archive, &member, error))
    return g_memdup2 (&self, sizeof self);
  self.driver->close (self.archive);
  return NULL;
}

void
mr_zipper_free (MrZipper *self)
{
  self->driver->close (self->archive);
  g_free (self);
}

gboolean
mr_zipper_write (MrZipper *self, MrText bytes, GError **error)
{
  return self->driver->write (self->archive, bytes, error);
}

gboolean
mr_zipper_finish (MrZipper *self, GError **error)
{
  return self->driver->finish (self->archive, error);
}
