#include "engine/data/error.h"
#include "engine/io/input.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

static char *scratch;

static char *
place (const char *name)
{
  return g_build_filename (scratch, name, NULL);
}

static char *
put_file (const char *name, const void *data, gsize size)
{
  char *path = place (name);

  g_assert_true (g_file_set_contents_full (path, data, size, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
  return path;
}

/* All that can be read before the end or a failure. */
static GString *
read_all (const char *path, MrCompression compression, gsize step, GError **error)
{
  g_autoptr (MrInput) input = mr_input_open (path, compression, NULL, error);
  g_autofree char *buffer = g_malloc (step);
  GString *all = g_string_new (NULL);

  for (gssize got; input && (got = mr_input_read (input, buffer, step, error)) > 0;)
    g_string_append_len (all, buffer, got);
  return all;
}

static void
append_member (GString *to, MrCompression compression, const char *data, gsize size)
{
  gsize start = to->len, room = size * 2 + 100;

  g_string_set_size (to, start + room);
  if (compression == MR_COMPRESSION_ZSTD) {
    g_string_truncate (to, start + ZSTD_compress (to->str + start, room, data, size, 1));
    return;
  }

  z_stream stream = {
    .next_in = (Bytef *) data, .avail_in = size, .next_out = (Bytef *) to->str + start, .avail_out = room
  };

  g_assert_cmpint (deflateInit2 (&stream, 1, Z_DEFLATED, MAX_WBITS + 16, 8, Z_DEFAULT_STRATEGY), ==, Z_OK);
  g_assert_cmpint (deflate (&stream, Z_FINISH), ==, Z_STREAM_END);
  g_string_truncate (to, start + stream.total_out);
  deflateEnd (&stream);
}

static int
one_byte_at_a_time (MrSysCall call, gsize *size)
{
  *size = MIN (*size, 1);
  return 0;
}

static void
test_members (gconstpointer kind)
{
  g_autoptr (GString) plain = g_string_new (NULL);
  g_autoptr (GString) packed = g_string_new (NULL);

  for (guint i = 0; i < 60000; i++)
    g_string_append_printf (plain, "%u\n", i * i);
  append_member (packed, GPOINTER_TO_INT (kind), plain->str, 1000);
  append_member (packed, GPOINTER_TO_INT (kind), "", 0);
  append_member (packed, GPOINTER_TO_INT (kind), plain->str + 1000, plain->len - 1000);

  g_autofree char *path = put_file ("packed", packed->str, packed->len);

  for (gsize step = 7; step < 4 * plain->len; step *= 50) {
    g_autoptr (GError) error = NULL;
    g_autoptr (GString) read = read_all (path, MR_COMPRESSION_AUTO, step, &error);

    g_assert_no_error (error);
    g_assert_cmpmem (read->str, read->len, plain->str, plain->len);
  }

  g_autoptr (GString) raw = read_all (path, MR_COMPRESSION_NONE, 4096, NULL);

  g_assert_cmpmem (raw->str, raw->len, packed->str, packed->len);
}

static void
test_cut_or_damaged (gconstpointer kind)
{
  g_autoptr (GString) packed = g_string_new (NULL);

  append_member (packed, GPOINTER_TO_INT (kind), "a few words", 11);

  gsize whole = packed->len;

  g_string_append (packed, "rubbish");
  mr_sys_set_hook (one_byte_at_a_time);
  for (gsize size = 4; size <= packed->len; size++) {
    g_autofree char *path = put_file ("packed", packed->str, size);
    g_autoptr (GError) error = NULL;
    g_autoptr (GString) read = read_all (path, MR_COMPRESSION_AUTO, 100, &error);

    if (size >= whole)
      g_assert_cmpstr (read->str, ==, "a few words");
    if (size == whole)
      g_assert_no_error (error);
    else
      g_assert_error (error, MR_ERROR, MR_ERROR_DATA);
  }
  mr_sys_set_hook (NULL);
}

static void
test_part_of_a_magic_is_data (void)
{
  static const char *const starts[] = { "", "\x1F", "\x1F\x8B", "\x1F\x8B\x09 more", "\x28\xB5\x2F", "BZh9" };

  for (guint i = 0; i < G_N_ELEMENTS (starts); i++) {
    g_autofree char *path = put_file ("plain", starts[i], strlen (starts[i]));
    g_autoptr (GError) error = NULL;
    g_autoptr (GString) read = read_all (path, MR_COMPRESSION_AUTO, 3, &error);

    g_assert_no_error (error);
    g_assert_cmpstr (read->str, ==, starts[i]);
  }
}

static int
fail_reads (MrSysCall call, gsize *size)
{
  return call == MR_SYS_READ ? EIO : 0;
}

static void
assert_refused (const char *path, const char *message)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) read = read_all (path, MR_COMPRESSION_AUTO, 100, &error);

  g_assert_cmpuint (read->len, ==, 0);
  g_assert_nonnull (error);
  g_assert_true (g_str_has_prefix (error->message, path));
  g_assert_nonnull (strstr (error->message, message));
}

static void
test_refusals (void)
{
  g_autofree char *missing = place ("missing");
  g_autofree char *bzip2 = put_file ("bzip2", "BZh91AY&SY", 10);

  assert_refused (missing, "cannot open: No such file");
  assert_refused (scratch, "is a folder");
  assert_refused (bzip2, "bzip2 -dc");
  mr_sys_set_hook (fail_reads);
  assert_refused (bzip2, "cannot read: Input/output error");
  mr_sys_set_hook (NULL);
}

static void
test_named_pipe (void)
{
  g_autofree char *path = place ("pipe");
  g_autoptr (MrCancel) cancel = mr_cancel_new (NULL);
  g_autoptr (GError) error = NULL;
  char buffer[100];

  g_assert_cmpint (mkfifo (path, 0600), ==, 0);

  /* Neither opening nor a short line waits for more. */
  g_autoptr (MrInput) input = mr_input_open (path, MR_COMPRESSION_AUTO, cancel, NULL);
  int writer = g_open (path, O_WRONLY, 0);

  g_assert_false (mr_input_is_ready (input));
  g_assert_cmpint (write (writer, "a\n", 2), ==, 2);
  g_assert_cmpint (mr_input_read (input, buffer, sizeof buffer, NULL), ==, 2);
  g_assert_cmpuint (mr_input_length (input), ==, 0);
  mr_cancel_set (cancel);
  g_assert_cmpint (mr_input_read (input, buffer, sizeof buffer, &error), ==, -1);
  g_assert_error (error, MR_ERROR, MR_ERROR_STOPPED);
  close (writer);
}

static void
test_slurp (void)
{
  g_autofree char *path = put_file ("small", "12345", 5);
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = mr_input_slurp (path, 5, NULL);

  g_assert_cmpstr (text->str, ==, "12345");
  g_assert_null (mr_input_slurp (path, 4, NULL));
  g_assert_null (mr_input_slurp ("/dev/zero", 100000, &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_INVALID);
}

static void
test_expand (void)
{
  g_autofree char *b = put_file ("b.dat", "", 0), *a = put_file ("a.dat", "", 0),
                  *odd = put_file ("[a].txt", "", 0);
  g_autofree char *folder = place ("c.dat"), *pattern = place ("*.dat"), *vain = place ("*.none");
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (g_mkdir (folder, 0700), ==, 0);

  g_auto (GStrv) matches = mr_input_expand (pattern, NULL);
  g_auto (GStrv) literal = mr_input_expand (odd, NULL);

  g_assert_cmpstrv (matches, ((const char *[]){ a, b, NULL }));
  g_assert_cmpstrv (literal, ((const char *[]){ odd, NULL }));
  g_assert_null (mr_input_expand (vain, &error));
  g_assert_error (error, MR_ERROR, MR_ERROR_IO);
}

static int
remove_entry (const char *path, const struct stat *status, int kind, struct FTW *walk)
{
  return g_remove (path);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  scratch = g_dir_make_tmp (NULL, NULL);
  g_test_add_data_func ("/input/gzip/members", GINT_TO_POINTER (MR_COMPRESSION_GZIP), test_members);
  g_test_add_data_func ("/input/zstd/frames", GINT_TO_POINTER (MR_COMPRESSION_ZSTD), test_members);
  g_test_add_data_func ("/input/gzip/cut-or-damaged", GINT_TO_POINTER (MR_COMPRESSION_GZIP),
                        test_cut_or_damaged);
  g_test_add_data_func ("/input/zstd/cut-or-damaged", GINT_TO_POINTER (MR_COMPRESSION_ZSTD),
                        test_cut_or_damaged);
  g_test_add_func ("/input/part-of-a-magic-is-data", test_part_of_a_magic_is_data);
  g_test_add_func ("/input/refusals", test_refusals);
  g_test_add_func ("/input/named-pipe", test_named_pipe);
  g_test_add_func ("/input/slurp", test_slurp);
  g_test_add_func ("/input/expand", test_expand);

  int status = g_test_run ();

  nftw (scratch, remove_entry, 2, FTW_DEPTH | FTW_PHYS);
  g_free (scratch);
  return status;
}
