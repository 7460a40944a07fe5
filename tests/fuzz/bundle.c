#include "tests/fuzz/bundle.h"

#include "formats/zip/writer.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#define MARK "\n@@@@ "

enum { MARK_SIZE = sizeof MARK - 1, ZIP_MEMORY = 16 << 20, OPEN_FOLDERS = 8 };

gboolean
fuzz_bundle_read (MrText input, FuzzBundle *bundle)
{
  if (input.size < MARK_SIZE || memcmp (input.data, &MARK[1], MARK_SIZE - 1) != 0)
    return FALSE;

  const char *name = input.data + MARK_SIZE - 1, *end = input.data + input.size - 1;
  for (bundle->count = 0; name && bundle->count < FUZZ_MOST_PARTS; bundle->count++) {
    FuzzPart *part = &bundle->parts[bundle->count];
    const char *line_end = memchr (name, '\n', end - name);

    if (!line_end || line_end - name >= (gssize) sizeof part->name)
      return FALSE;
    *(char *) mempcpy (part->name, name, line_end - name) = 0;
    if (!*part->name || *part->name == '/' || strstr (part->name, ".."))
      return FALSE;

    const char *start = line_end + 1, *next = memmem (start, end - start, MARK, MARK_SIZE);
    part->bytes = (MrText){ start, (next ? next : end) - start };
    name = next ? next + MARK_SIZE : NULL;
  }
  return TRUE;
}

GString *
fuzz_bundle_write (const FuzzBundle *bundle)
{
  GString *out = g_string_new (NULL);

  for (const FuzzPart *part = bundle->parts; part < bundle->parts + bundle->count; part++) {
    g_string_append_printf (out, "%s%s\n", &MARK[1], part->name);
    g_string_append_c (g_string_append_len (out, part->bytes.data, (gssize) part->bytes.size), '\n');
  }
  return out;
}

static int
remove_entry (const char *path, const struct stat *status, int type, struct FTW *place)
{
  return place->level ? remove (path) : 0;
}

/* Takes the parts that follow too, if they are of the same book. Gives the last. */
static const FuzzPart *
write_book (MrOutput *output, const FuzzPart *part, const FuzzPart *end)
{
  MrWorkspace workspace = { .memory = ZIP_MEMORY, .threads = 1, .folder = "." };
  g_autoptr (MrZipWriter) zip = mr_zip_writer_new (output, &workspace);
  const char *book = part->name;

  for (gsize size = strcspn (book, "!") + 1; part < end && strncmp (part->name, book, size) == 0; part++)
    mr_zip_writer_add (zip, part->name + size, part->bytes, NULL);
  mr_zip_writer_finish (zip, NULL);
  return part - 1;
}

const char *
fuzz_bundle_lay_out (MrText input, FuzzBundle *bundle)
{
  if (!fuzz_bundle_read (input, bundle))
    return NULL;
  nftw (g_getenv ("TMPDIR"), remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  for (const FuzzPart *part = bundle->parts, *end = part + bundle->count; part < end; part++) {
    g_autofree char *path = g_strndup (part->name, strcspn (part->name, "!"));
    g_autofree char *folder = g_path_get_dirname (path);
    int fd = g_mkdir_with_parents (folder, 0700) ? -1 : open (path, O_WRONLY | O_CREAT | O_TRUNC, 0600);

    if (fd < 0)
      return NULL;

    g_autoptr (MrOutput) output = mr_output_wrap (fd, path, NULL);
    if (strchr (part->name, '!'))
      part = write_book (output, part, end);
    else
      mr_output_write (output, part->bytes.data, part->bytes.size, NULL);
    mr_output_flush (output, NULL);
    close (fd);
  }
  return bundle->parts[0].name;
}
