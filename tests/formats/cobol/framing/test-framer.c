/* The framer and the frame writer under given framing. Working the format out needs real layouts, and is
 * tested through the command line. */
#include "engine/data/error.h"
#include "formats/cobol/framing/frame-writer.h"
#include "formats/cobol/framing/framer.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <uv.h>

#define FRAMING(format_, ...)                                                                                \
  {                                                                                                          \
    .format = MR_FORMAT_##format_, .record_length = MR_UNSET, __VA_ARGS__                                    \
  }
#define BYTES(literal)                                                                                       \
  {                                                                                                          \
    literal, sizeof literal - 1                                                                              \
  }

static const MrCodePage ascii = { .name = "ASCII", .single_byte = TRUE, .space = ' ' };
static const MrCodePage ebcdic = { .name = "IBM037", .ebcdic = TRUE, .single_byte = TRUE, .space = 0x40 };

/* A record's first byte is a digit, which gives its length. */
static gsize
measure (gpointer data, MrText bytes, gboolean starts_file, gboolean ends_file, MrArena *arena,
         const char **reason)
{
  *reason = "no digit";
  return g_ascii_isdigit (bytes.data[0]) ? bytes.data[0] - '0' : 0;
}

static guint32
count_fitting (gpointer data, const MrOrigin *records, const MrFraming *framing, gboolean ends_file,
               MrArena *arena, const char **reason)
{
  return records->count;
}

/* A family starts with a P. */
static guint32
count_whole (gpointer data, const MrOrigin *records, const MrFraming *framing, MrArena *arena)
{
  guint32 count = records->count - 1;

  while (count && records->records[count].data[0] != 'P')
    count--;
  return count;
}

static MrRecordGuide
guide_for (const MrFraming *framing, guint32 length)
{
  return (MrRecordGuide){ .code_page = framing->line_end >= MR_LINE_END_EBCDIC_NL ? &ebcdic : &ascii,
                          .shortest = length,
                          .longest = length,
                          .measure = measure,
                          .count_fitting = count_fitting };
}

/* A slow writer: each piece goes into the pipe only once the reader has taken the one before. */
typedef struct {
  MrText bytes;
  gsize piece;
  int pipe[2];
  int abandoned;
} Feed;

static void
feed_pipe (void *data)
{
  Feed *feed = data;

  for (gsize at = 0; at < feed->bytes.size && !g_atomic_int_get (&feed->abandoned);) {
    int unread = 0;

    g_assert_cmpint (ioctl (feed->pipe[0], FIONREAD, &unread), ==, 0);
    if (unread)
      g_usleep (10);
    else
      at += write (feed->pipe[1], feed->bytes.data + at, MIN (feed->piece, feed->bytes.size - at));
  }
  close (feed->pipe[1]);
}

/* Every record followed by `|`, then any error. With a family guide, each batch is followed by `/`. */
static GString *
read_path (const char *path, MrText bytes, const MrFraming *framing, const MrRecordGuide *guide, guint32 most)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (MrInput) input = mr_input_open (path, MR_COMPRESSION_NONE, NULL, NULL);
  g_autoptr (MrFramer) framer = mr_framer_new (input, framing, guide, &error);
  GString *all = g_string_new (NULL);
  gboolean ends_file, ended = FALSE;
  guint64 count = 0;

  for (MrOrigin batch;
       framer && mr_framer_next (framer, most, arena, &batch, &ends_file, &error) && batch.count;) {
    g_assert_false (ended);
    g_assert_cmpuint (batch.first, ==, count + 1);
    g_assert_true (batch.count <= most || guide->count_whole);
    for (guint32 i = 0; i < batch.count; i++) {
      g_assert_true (batch.records[i].size == 0 || batch.records[i].data[0] == bytes.data[batch.offsets[i]]);
      g_string_append_c (g_string_append_len (all, batch.records[i].data, batch.records[i].size), '|');
    }
    g_string_append (all, guide->count_whole ? "/" : "");
    ended = ends_file;
    count += batch.count;
    mr_arena_reset (arena);
  }
  g_assert_cmpint (ended, ==, count && !error);
  if (error)
    g_string_append (all, error->message + (g_str_has_prefix (error->message, path) ? strlen (path) + 2 : 0));
  return all;
}

static GString *
read_records (MrText bytes, const MrFraming *framing, const MrRecordGuide *guide, guint32 most)
{
  int fd = memfd_create ("data", 0);
  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", fd);

  g_assert_cmpint (write (fd, bytes.data, bytes.size), ==, bytes.size);

  GString *all = read_path (path, bytes, framing, guide, most);

  close (fd);
  return all;
}

static GString *
read_in_pieces (MrText bytes, const MrFraming *framing, const MrRecordGuide *guide, guint32 most, gsize piece)
{
  Feed feed = { .bytes = bytes, .piece = piece };
  uv_thread_t thread;

  g_assert_cmpint (pipe (feed.pipe), ==, 0);
  g_assert_cmpint (uv_thread_create (&thread, feed_pipe, &feed), ==, 0);

  g_autofree char *path = g_strdup_printf ("/dev/fd/%d", feed.pipe[0]);
  GString *all = read_path (path, bytes, framing, guide, most);

  g_atomic_int_set (&feed.abandoned, TRUE);
  uv_thread_join (&thread);
  close (feed.pipe[0]);
  return all;
}

static const struct {
  MrFraming framing;
  MrText bytes;
  const char *expected; /* for a layout of 3 bytes; "*" stands for any text */
} readings[] = {
  { FRAMING (FIXED), BYTES (""), "" },
  { FRAMING (FIXED), BYTES ("abcdefg"), "abc|def|g|" },
  { FRAMING (FIXED), BYTES ("abcdef\r\n"), "abc|def|" },
  { FRAMING (FIXED), BYTES ("abc\r\ndef\r\n\x1A"), "abc|def|" },
  { FRAMING (FIXED),
    BYTES ("\xEF\xBB\xBF"
           "abc\ndef"),
    "abc|def|" },
  { FRAMING (FIXED, .line_end = MR_LINE_END_ANY), BYTES ("abc\r\ndefghi\njkl"), "abc|def|ghi|jkl|" },
  { FRAMING (FIXED, .line_end = MR_LINE_END_LF), BYTES ("a\nc\nde\n"), "a\nc|de|" },
  { FRAMING (FIXED, .line_end = MR_LINE_END_LF), BYTES ("abc\ndefg\n"),
    "abc|record 2, byte 7: *by 67, not*" },
  { FRAMING (FIXED, .record_prefix = 1, .record_suffix = 2), BYTES ("1abc..2def..3g"), "1abc|2def|3g|" },
  { FRAMING (FIXED, .record_suffix = 2), BYTES ("abc..def."),
    "abc|record 2, byte 5: *after 4 of the record's 5*" },
  { FRAMING (FIXED, .file_prefix = 2, .file_suffix = 4), BYTES ("<<abcdef>>>>"), "abc|def|" },
  { FRAMING (FIXED, .file_prefix = 2, .file_suffix = 4), BYTES ("<<>>>>"), "" },
  { FRAMING (FIXED, .file_prefix = 2, .file_suffix = 4), BYTES ("<<>>>"), "has only 5 bytes*" },
  { FRAMING (FIXED, .file_prefix = 9), BYTES ("abc"), "has only 3 bytes*" },

  { FRAMING (TEXT),
    BYTES ("\xEF\xBB\xBF"
           "a\r\n\nbc\nd\re\r\n\r\n\n\x1A"),
    "a||bc|d\re|" },
  { FRAMING (TEXT), BYTES ("a\nb\x1A"), "a|b|" },
  { FRAMING (TEXT), BYTES ("a\rb\rc\r"), "a|b|c|" },
  { FRAMING (TEXT, .line_end = MR_LINE_END_CRLF), BYTES ("\na\nb\r\nc"), "\na\nb|c|" },
  { FRAMING (TEXT, .line_end = MR_LINE_END_EBCDIC_ANY), BYTES ("x\x15y\r\x25z\x25\n\x15"), "x|y|z|\n|" },
  { FRAMING (TEXT, .record_suffix = 2), BYTES ("abc..\ndef.\ng\n"), "abc|def|g|" },

  { FRAMING (CONTENT), BYTES ("2a14abc\n"), "2a|1|4abc|" },
  { FRAMING (CONTENT, .line_end = MR_LINE_END_ANY, .record_suffix = 1), BYTES ("2a.\r\n1."), "2a|1|" },
  { FRAMING (CONTENT), BYTES ("2axyz"), "2a|record 2, byte 2: no digit*" },
  { FRAMING (CONTENT), BYTES ("2a4a"),
    "2a|record 2, byte 2: the file ends after 2 of the record's 4 bytes*" },

  { FRAMING (RDW), BYTES ("\0\6\0\0xy\0\4\0\0\0\5\0\0z"), "xy||z|" },
  { FRAMING (RDW), BYTES ("\0\2\0\0xy\0\1\0\0z"), "xy|z|" },
  { FRAMING (RDW), BYTES ("\0\0\2\0xy\0\0\1\0z"), "xy|z|" },
  { FRAMING (RDW), BYTES ("\2\0\0\0xy\2\0\0\0\1\0\0\0z\1\0\0\0"), "xy|z|" },
  { FRAMING (RDW, .length_word = "xB", .length_adjustment = -1), BYTES ("?\3xy!\2z"), "xy|z|" },
  { FRAMING (RDW, .record_suffix = 1), BYTES ("\0\7\0\0xy.\0\4\0\0"), "xy||" },
  { FRAMING (RDW), BYTES ("\0\5\0\0x\0\5\0\1y"), "x|record 2, byte 5: 00 05 00 01 is not the length word*" },
  { FRAMING (RDW), BYTES ("\0\5\0\0x\0\3\0\0y"), "x|record 2, byte 5: 00 03 00 00 is not the length word*" },
  { FRAMING (RDW), BYTES ("\0\5\0\0x\0\7\0\0y"), "x|record 2, byte 5: *after 1 of the record's 3 bytes*" },
  { FRAMING (RDW), BYTES ("\0\5\0\0x\0\7"), "x|record 2, byte 5: the file ends with 00 07*" },
  { FRAMING (RDW, .length_word = "BBBB"), BYTES ("\x7F\0\0\0x"), "record 1, byte 0: *limit of 16 MiB*" },
  { FRAMING (RDW, .length_word = "fujitsu"), BYTES ("\1\0\0\0z\2\0\0\0"),
    "record 1, byte 0: *not repeated*" },
  { FRAMING (RDW, .length_word = "microfocus"), BYTES ("abc"), "record 1, byte 0: *header*" },
  { FRAMING (RDW, .length_word = "BL"), BYTES (""), "length-word \"BL\" is not known*" },
  { FRAMING (TEXT, .length_word = "ibm"), BYTES (""), "record-format text has no length words*" },

  { FRAMING (BLOCKED), BYTES ("\0\17\0\0\0\6\0\0xy\0\5\0\0z\0\4\0\0\x80\0\0\11\0\5\0\0w"), "xy|z|w|" },
  { FRAMING (BLOCKED), BYTES ("\0\11\0\0\0\6\0\0xy"), "record 1, byte 4: *more than the 5 bytes left*" },
  { FRAMING (BLOCKED), BYTES ("\0\16\0\0\0\5\0\0x"), "x|record 2, byte 9: the file ends inside a block*" },
  { FRAMING (BLOCKED), BYTES ("\0\11\0\0\0\5\0\0xabcdefg"), "x|record 2, byte 9: 61 62 63 64 *of a block*" },
  { FRAMING (SPANNED), BYTES ("\0\16\0\0\0\5\1\0x\x80\0\0\0\0\0\11\0\0\0\5\3\0y\0\16\0\0\0\5\2\0z\0\5\0\0w"),
    "xyz|w|" },
  { FRAMING (SPANNED), BYTES ("\0\11\0\0\0\5\2\0x"), "record 1, byte 4: *has not started*" },
  { FRAMING (SPANNED), BYTES ("\0\16\0\0\0\5\1\0x\0\5\0\0y"),
    "record 1, byte 9: *before the last one has ended*" },
  { FRAMING (SPANNED), BYTES ("\0\11\0\0\0\5\1\0x"), "record 1, byte 9: *before the record's last segment*" },
};

static void
test_readings (void)
{
  for (guint i = 0; i < G_N_ELEMENTS (readings); i++)
    for (guint32 most = 1; most <= 100; most += 99) {
      MrRecordGuide guide = guide_for (&readings[i].framing, 3);
      g_autoptr (GString) read = read_records (readings[i].bytes, &readings[i].framing, &guide, most);
      g_autoptr (GString) piped = read_in_pieces (readings[i].bytes, &readings[i].framing, &guide, most, 1);

      if (!g_pattern_match_simple (readings[i].expected, read->str))
        g_assert_cmpstr (read->str, ==, readings[i].expected);
      g_assert_cmpstr (piped->str, ==, read->str);
    }
}

static void
test_micro_focus_deleted_records (void)
{
  char bytes[128 + 23] = { 0x30, 0x7E, [39] = 1 };
  MrFraming framing = FRAMING (RDW);
  MrRecordGuide guide = guide_for (&framing, 5);

  memcpy (bytes + 128, "\x40\1x     \x20\3old   \x40\5vwxyz", 23);

  g_autoptr (GString) read = read_records ((MrText){ bytes, sizeof bytes }, &framing, &guide, 10);

  g_assert_cmpstr (read->str, ==, "x|vwxyz|");
}

static void
test_families (void)
{
  MrFraming framing = FRAMING (FIXED);
  MrRecordGuide guide = guide_for (&framing, 1);
  g_autoptr (GString) bytes = g_string_new (NULL);

  guide.count_whole = count_whole;
  for (guint i = 0; i < 3000; i++)
    g_string_append_c (bytes, i % 7 == 0 && (i < 500 || i > 2000) ? 'P' : 'c');
  for (guint32 most = 1; most < 200; most *= 3) {
    g_autoptr (GString) read = read_records ((MrText){ bytes->str, bytes->len }, &framing, &guide, most);

    g_assert_null (strstr (read->str, "/c"));
    g_assert_cmpuint (g_string_replace (read, "/", "", 0), >, 3);
    g_string_replace (read, "|", "", 0);
    g_assert_cmpstr (read->str, ==, bytes->str);
  }
}

static void
test_endless_line (void)
{
  g_autofree char *bytes = g_strnfill (MR_LONGEST_RECORD + 1, 'x');
  MrFraming framing = FRAMING (TEXT, .line_end = MR_LINE_END_LF);
  MrRecordGuide guide = guide_for (&framing, 3);
  g_autoptr (GString) read = read_records (mr_text_of (bytes), &framing, &guide, 10);

  g_assert_true (g_pattern_match_simple ("record 1, byte 0: the line is longer than the limit*", read->str));
}

/* The file, and in `refused` why records were left out. */
static GString *
write_records (const MrText *records, guint32 count, const MrFraming *framing, const MrRecordGuide *guide,
               guint32 most, GString *refused)
{
  g_autoptr (MrFrameWriter) writer =
      mr_frame_writer_new (framing, guide->code_page, guide->shortest, guide->longest, NULL);
  g_autoptr (MrArena) arena = mr_arena_new ();
  MrText start = mr_frame_writer_start (writer);
  GString *all = g_string_new_len (start.data, start.size);

  for (guint32 first = 0; first < count; first += most) {
    MrFaults faults = { 0 };
    MrLines lines = mr_frame_writer_frame (writer, records + first, mr_rows_all (MIN (most, count - first)),
                                           &faults, arena);

    g_assert_cmpuint (lines.rows.count + faults.count, ==, MIN (most, count - first));
    g_string_append_len (all, lines.data, lines.rows.count ? lines.ends[lines.rows.count - 1] : 0);
    for (guint32 i = 0; i < faults.count; i++)
      g_string_append (refused, faults.items[i].reason);
    mr_arena_reset (arena);
  }

  MrText end = mr_frame_writer_finish (writer);

  return g_string_append_len (all, end.data, end.size);
}

static const struct {
  MrFraming framing;
  MrText bytes; /* for the records "x\n" and "vwxyz" */
  const char *refused;
} writings[] = {
  { FRAMING (FIXED, .record_prefix = 1, .line_end = MR_LINE_END_CRLF), BYTES (" x\n   \r\n vwxyz\r\n"), "" },
  { { .format = MR_FORMAT_FIXED, .record_length = 4 }, BYTES ("x\n  "), "*5 bytes, more than 4*" },
  { FRAMING (TEXT), BYTES ("vwxyz\n"), "byte 2 of the record is 0A*" },
  { FRAMING (CONTENT), BYTES ("x\nvwxyz"), "" },
  { FRAMING (RDW), BYTES ("\0\6\0\0x\n\0\11\0\0vwxyz"), "" },
  { FRAMING (RDW, .length_word = "fujitsu"), BYTES ("\2\0\0\0x\n\2\0\0\0\5\0\0\0vwxyz\5\0\0\0"), "" },
  { FRAMING (BLOCKED), BYTES ("\0\23\0\0\0\6\0\0x\n\0\11\0\0vwxyz"), "" },
  { FRAMING (BLOCKED, .block_size = 12), BYTES ("\0\12\0\0\0\6\0\0x\n"), "*5 bytes, more than 4*" },
  { FRAMING (SPANNED, .block_size = 16), BYTES ("\0\20\0\0\0\6\0\0x\n\0\6\1\0vw\0\13\0\0\0\7\2\0xyz"), "" },
};

static void
test_writings (void)
{
  const MrText records[] = { BYTES ("x\n"), BYTES ("vwxyz") };

  for (guint i = 0; i < G_N_ELEMENTS (writings); i++) {
    MrRecordGuide guide = guide_for (&writings[i].framing, 5);
    g_autoptr (GString) refused = g_string_new (NULL);
    g_autoptr (GString) written = write_records (records, 2, &writings[i].framing, &guide, 2, refused);

    g_assert_cmpmem (written->str, written->len, writings[i].bytes.data, writings[i].bytes.size);
    g_assert_true (g_pattern_match_simple (writings[i].refused, refused->str));
  }
}

static const struct {
  MrFraming framing;
  guint32 longest;
} round_trips[] = {
  { FRAMING (FIXED), 700 },
  { FRAMING (FIXED, .line_end = MR_LINE_END_EBCDIC_CRLF, .record_suffix = 3), 5 },
  { FRAMING (TEXT), 700 },
  { FRAMING (TEXT, .line_end = MR_LINE_END_EBCDIC_CRLF), 20 },
  { FRAMING (CONTENT, .record_suffix = 1), 9 },
  { FRAMING (RDW), 700 },
  { FRAMING (RDW, .length_word = "gnucobol", .record_suffix = 2), 300 },
  { FRAMING (RDW, .length_word = "microfocus"), 9 },
  { FRAMING (RDW, .length_word = "microfocus"), 5000 },
  { FRAMING (RDW, .length_word = "fujitsu"), 70000 },
  { FRAMING (RDW, .length_word = "X0LLL", .length_counts = MR_COUNTS_ALL, .length_adjustment = -7), 300 },
  { FRAMING (BLOCKED), 700 },
  { FRAMING (BLOCKED, .block_size = 100000), 32756 },
  { FRAMING (BLOCKED, .length_word = "00LL", .block_size = 400, .record_suffix = 1), 300 },
  { FRAMING (SPANNED, .block_size = 9), 30 },
  { FRAMING (SPANNED, .block_size = 200, .record_suffix = 1), 700 },
  { FRAMING (SPANNED, .block_size = 100000), 300000 },
};

static void
check_round_trip (const MrFraming *framing, guint32 longest, GRand *random)
{
  g_autoptr (MrArena) arena = mr_arena_new ();
  g_autoptr (GString) expected = g_string_new (NULL);
  g_autoptr (GString) refused = g_string_new (NULL);
  guint32 count = MIN (2000, 1000000 / longest);
  MrText *records = mr_arena_array (arena, MrText, count);
  MrRecordGuide guide = guide_for (framing, longest);

  guide.shortest = 1;
  for (guint32 i = 0; i < count; i++) {
    gsize size =
        framing->format == MR_FORMAT_FIXED ? longest : (gsize) g_rand_int_range (random, 1, longest + 1);
    char *bytes = mr_arena_bytes (arena, size);

    for (gsize j = 0; j < size; j++)
      bytes[j] = (char) (j ? 'a' + (i + j) % 26 : '0' + size % 10);
    records[i] = (MrText){ bytes, size };
    g_string_append_c (g_string_append_len (expected, bytes, size), '|');
  }

  g_autoptr (GString) written = write_records (records, count, framing, &guide, count, refused);

  for (guint32 most = 1; most < 5000; most *= 16) {
    g_autoptr (GString) again = write_records (records, count, framing, &guide, most, refused);
    MrText bytes = { written->str, written->len };
    g_autoptr (GString) read = read_records (bytes, framing, &guide, most);
    g_autoptr (GString) piped =
        read_in_pieces (bytes, framing, &guide, most, g_rand_int_range (random, 9000, 60000));

    g_assert_true (g_string_equal (piped, expected));
    g_assert_cmpstr (refused->str, ==, "");
    g_assert_true (g_string_equal (again, written));
    g_assert_true (g_string_equal (read, expected));
  }
}

static void
test_round_trips (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1964);

  for (guint i = 0; i < G_N_ELEMENTS (round_trips); i++) {
    g_test_message ("framing %u", i);
    check_round_trip (&round_trips[i].framing, round_trips[i].longest, random);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/framer/readings", test_readings);
  g_test_add_func ("/framer/micro-focus-deleted-records", test_micro_focus_deleted_records);
  g_test_add_func ("/framer/families", test_families);
  g_test_add_func ("/framer/endless-line", test_endless_line);
  g_test_add_func ("/frame-writer/writings", test_writings);
  g_test_add_func ("/frame-writer/round-trips", test_round_trips);
  return g_test_run ();
}
