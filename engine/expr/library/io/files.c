/* What File and Files do to whole files and folders. File answers false where Files throws. */
#include "engine/data/error.h"
#include "engine/expr/collections/collection.h"
#include "engine/expr/library/io/io.h"
#include "engine/expr/library/table.h"
#include "engine/expr/objects/heap.h"
#include "engine/io/folders.h"
#include "engine/io/sys.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_SIZE = 256 << 10 };

#define PATH(i) mr_call_real_path (call, i)

static const MrClass open_option_class = { "java.nio.file", "StandardOpenOption", MR_WORD_CLASS };
static const MrClass copy_option_class = { "java.nio.file", "StandardCopyOption", MR_WORD_CLASS };

gboolean
mr_call_fail_with (MrCall *call, GError *error)
{
  mr_call_throw (call, "IOException", "%s", error->message);
  g_error_free (error);
  return FALSE;
}

static gboolean
succeeds (MrCall *call, int status, guint i, const char *verb)
{
  int cause = errno;

  return status >= 0
         || mr_call_throw (call,
                           cause == ENOENT   ? "NoSuchFileException"
                           : cause == EEXIST ? "FileAlreadyExistsException"
                                             : "IOException",
                           "%s: cannot %s: %s", PATH (i), verb, g_strerror (cause));
}

gboolean
mr_call_has_option (MrCall *call, const char *name)
{
  for (guint i = 1; i < call->n_args; i++)
    if ((mr_value_is (MR_VALUE (i), &open_option_class) || mr_value_is (MR_VALUE (i), &copy_option_class))
        && mr_text_equal (mr_word_text (MR_VALUE (i).object), mr_text_of (name)))
      return TRUE;
  return FALSE;
}

MrInput *
mr_call_open_input (MrCall *call, guint i, const char *missing)
{
  const char *path = PATH (i);
  GError *error = NULL;
  const MrEnvSettings *settings = mr_env_settings (call->frame->env);
  MrInput *input = !settings->admits || settings->admits (path, settings->path_data, &error)
                       ? mr_input_open (path, MR_COMPRESSION_NONE, settings->cancel, &error)
                       : NULL;

  if (!input && mr_input_is_missing (path))
    mr_call_throw (call, missing, "%s (No such file or directory)", path);
  if (!input)
    mr_call_fail_with (call, error);
  return input;
}

static gboolean
fits_anything (void *data, MrText head, MrText tail, MrText *lead, GError **error)
{
  *lead = mr_text_empty;
  return TRUE;
}

MrOutput *
mr_call_open_output (MrCall *call, const char *path, gboolean append)
{
  GError *error = NULL;
  g_autoptr (MrOutput) output = mr_output_open (path, mr_env_settings (call->frame->env)->cancel, &error);

  if (output
      && (!append || mr_output_is_direct (output)
          || mr_output_append (output, (MrJoint){ .fit = fits_anything, .reach = 1 }, &error)))
    return g_steal_pointer (&output);
  mr_call_throw (call, "FileNotFoundException", "%s", error->message);
  g_error_free (error);
  return NULL;
}

gboolean
mr_output_publish (MrOutput *output, GError **error)
{
  gboolean done = mr_output_prepare (output, error) && mr_output_commit (output, error);

  mr_output_close (output);
  return done;
}

/* All zeros if there is no such file. */
static struct stat
status_of (MrCall *call)
{
  struct stat status;

  return stat (PATH (0), &status) == 0 ? status : (struct stat){ 0 };
}

static gint64
modified_at (struct stat status)
{
  return status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1000000;
}

static int
remove_path (const char *path)
{
  return mr_sys_unlink (path) == 0 ? 0 : errno == EISDIR ? rmdir (path) : -1;
}

static int
make_empty (const char *path)
{
  int fd = mr_sys_open (path, O_WRONLY | O_CREAT | O_EXCL, 0666);

  return fd < 0 ? fd : mr_sys_close (fd);
}

/* Whether it did something. Failing with `excuse` is no error. */
static gboolean
was_needed (MrCall *call, int status, int excuse, const char *verb)
{
  return (status >= 0 || errno != excuse) && succeeds (call, status, 0, verb);
}

/* Java promises no order, and this one is always the same. The variant says whether to give Files. */
static MrValue
listed (MrCall *call)
{
  g_autoptr (GPtrArray) names = mr_folder_names (PATH (0));

  if (!names)
    return MR_NULL;
  for (guint i = 0; i < names->len; i++) {
    g_autofree char *name = names->pdata[i];

    names->pdata[i] = g_utf8_make_valid (name, -1);
  }
  g_ptr_array_sort (names, mr_compare_strings);

  MrArray *array =
      mr_array_new (call, call->function->variant ? call->kind : MR_KIND_STRING_ARRAY, names->len);
  for (gsize i = 0; i < array->length; i++) {
    MrText name = mr_call_text (call, names->pdata[i]);

    mr_array_set (call, array, i,
                  call->function->variant
                      ? mr_path_value (call, mr_kind_description (MR_VALUE (0).object->kind),
                                       mr_call_spelled_path (call, 0), name)
                      : mr_text_value (name));
  }
  return call->function->variant ? mr_object_value (array)
                                 : (MrValue){ .type = MR_TYPE_BYTES, .text = mr_array_to_view (call, array) };
}

static MrText
all_bytes (MrCall *call)
{
  g_autoptr (MrInput) input = mr_call_open_input (call, 0, "NoSuchFileException");
  char *buffer = mr_arena_bytes (call->arena, COPY_SIZE);
  g_autoptr (GString) bytes = g_string_new (NULL);
  GError *error = NULL;

  for (gssize size;
       input && bytes->len <= MR_MOST_TEXT && (size = mr_input_read (input, buffer, COPY_SIZE, &error)) > 0;)
    g_string_append_len (bytes, buffer, size);
  if (error)
    mr_call_fail_with (call, error);
  if (bytes->len <= MR_MOST_TEXT)
    return mr_text_copy ((MrText){ bytes->str, bytes->len }, call->arena);
  mr_call_throw (call, "OutOfMemoryError", "%s is past the limit of %d MiB", PATH (0), MR_MOST_TEXT >> 20);
  return mr_text_empty;
}

static MrValue
all_lines (MrCall *call)
{
  MrText text = mr_call_decode_bytes (call, all_bytes (call), mr_call_charset (call, 1));
  MrList *list = mr_object_allocate (call, mr_class_find ("ArrayList"));

  for (const char *at = text.data, *end = at + text.size; at < end;) {
    const char *start = at;

    while (at < end && *at != '\n' && *at != '\r')
      at++;
    if (!mr_list_insert (call, list, list->length, mr_text_value ((MrText){ start, at - start })))
      break;
    at += 1 + (end - at > 1 && at[0] == '\r' && at[1] == '\n');
  }
  return mr_object_value (list);
}

static gboolean
may_create (MrCall *call, guint i)
{
  return mr_input_is_missing (PATH (i)) || mr_call_throw (call, "FileAlreadyExistsException", "%s", PATH (i));
}

/* The variant is the place of the charset, if there is one. */
static MrText
bytes_to_write (MrCall *call)
{
  MrText charset = mr_call_charset (call, call->function->variant ? call->function->variant : call->n_args);
  MrBuilder lines = { .arena = call->arena };

  if (call->args[1].column.type != MR_TYPE_OBJECT)
    return call->args[1].column.type == MR_TYPE_BYTES ? MR_TEXT (1)
                                                      : mr_call_encode_text (call, MR_TEXT (1), charset);
  MR_EACH_ELEMENT (line, MR_OBJECT (MrObject, 1))
  {
    mr_value_describe (call, line, &lines);
    mr_builder_add_char (&lines, '\n');
  }
  return mr_call_encode_text (call, mr_call_finish (call, &lines), charset);
}

static MrValue
written (MrCall *call)
{
  guint32 known = call->faults->count;
  MrText bytes = bytes_to_write (call);
  GError *error = NULL;

  if (call->faults->count > known || (mr_call_has_option (call, "CREATE_NEW") && !may_create (call, 0)))
    return MR_NULL;

  g_autoptr (MrOutput) output = mr_call_open_output (call, PATH (0), mr_call_has_option (call, "APPEND"));
  if (output
      && !(mr_output_write (output, bytes.data, bytes.size, &error)
           && mr_output_publish (g_steal_pointer (&output), &error)))
    mr_call_fail_with (call, error);
  return MR_VALUE (0);
}

static gboolean
copy_file (MrCall *call)
{
  g_autoptr (MrInput) input = mr_call_open_input (call, 0, "NoSuchFileException");
  g_autoptr (MrOutput) output = input ? mr_call_open_output (call, PATH (1), FALSE) : NULL;
  char *buffer = mr_arena_bytes (call->arena, COPY_SIZE);
  GError *error = NULL;
  gssize size;

  if (!output)
    return FALSE;
  while ((size = mr_input_read (input, buffer, COPY_SIZE, &error)) > 0
         && mr_output_write (output, buffer, size, &error))
    continue;
  return (!error && mr_output_publish (g_steal_pointer (&output), &error)) || mr_call_fail_with (call, error);
}

/* The variant says whether the original goes. */
static MrValue
transferred (MrCall *call)
{
  if (!mr_call_has_option (call, "REPLACE_EXISTING") && !mr_call_has_option (call, "ATOMIC_MOVE")
      && !may_create (call, 1))
    return MR_NULL;

  int status = call->function->variant ? mr_sys_rename (PATH (0), PATH (1)) : 0;
  if (!call->function->variant)
    copy_file (call);
  else if (status == 0 || errno != EXDEV)
    succeeds (call, status, 0, "move");
  else if (copy_file (call))
    succeeds (call, mr_sys_unlink (PATH (0)), 0, "remove");
  return MR_VALUE (1);
}

#define THEN_ITSELF(status, verb) (succeeds (call, status, 0, verb) ? MR_VALUE (0) : MR_NULL)

MR_FUNCTION (exists, flags, (status_of (call).st_mode != 0) == call->function->variant)
MR_FUNCTION (has_type, flags, (status_of (call).st_mode & S_IFMT) == call->function->variant)
MR_FUNCTION (may, flags, access (PATH (0), (int) call->function->variant) == 0)
MR_FUNCTION (length, ints, status_of (call).st_size)
MR_FUNCTION (size_of, ints,
             succeeds (call, access (PATH (0), F_OK), 0, "look at") ? status_of (call).st_size : 0)
MR_FUNCTION (last_modified, ints, modified_at (status_of (call)))
MR_VALUE_FUNCTION (list, listed (call))
MR_FUNCTION (try_folder, flags, mkdir (PATH (0), 0777) == 0)
MR_FUNCTION (try_folders, flags, !status_of (call).st_mode && g_mkdir_with_parents (PATH (0), 0777) == 0)
MR_FUNCTION (try_remove, flags, remove_path (PATH (0)) == 0)
MR_FUNCTION (try_rename, flags, mr_sys_rename (PATH (0), PATH (1)) == 0)
MR_FUNCTION (try_create, flags, was_needed (call, make_empty (PATH (0)), EEXIST, "create"))
MR_FUNCTION (remove_any, flags, was_needed (call, remove_path (PATH (0)), ENOENT, "remove"))
MR_VOID_FUNCTION (remove_one, succeeds (call, remove_path (PATH (0)), 0, "remove"))
MR_VOID_FUNCTION (write_file, written (call))
MR_VALUE_FUNCTION (create_file, THEN_ITSELF (make_empty (PATH (0)), "create"))
MR_VALUE_FUNCTION (create_folder, THEN_ITSELF (mkdir (PATH (0), 0777), "create"))
MR_VALUE_FUNCTION (create_folders, THEN_ITSELF (g_mkdir_with_parents (PATH (0), 0777), "create"))
MR_FUNCTION (read_bytes, texts, all_bytes (call))
MR_FUNCTION (read_text, texts, mr_call_decode_bytes (call, all_bytes (call), mr_call_charset (call, 1)))
MR_VALUE_FUNCTION (read_lines, all_lines (call))
MR_VALUE_FUNCTION (write_all, written (call))
MR_VALUE_FUNCTION (transfer, transferred (call))

#define OPTION(class, name)                                                                                  \
  {                                                                                                          \
    "static " class " " class "." name, .run = mr_give_word, .word = (name)                                  \
  }

const MrFunction mr_file_functions[] = {
  { "boolean File.exists()", .run = exists, .variant = TRUE, MR_LOOKS,
    .help = "What is there. A file that the running subjob writes is not there yet." },
  { "boolean File.isFile()", .run = has_type, .variant = S_IFREG, MR_LOOKS },
  { "boolean File.isDirectory()", .run = has_type, .variant = S_IFDIR, MR_LOOKS },
  { "boolean File.canRead()", .run = may, .variant = R_OK, MR_LOOKS },
  { "boolean File.canWrite()", .run = may, .variant = W_OK, MR_LOOKS },
  { "long File.length()", .run = length, MR_LOOKS },
  { "long File.lastModified()", .run = last_modified, MR_LOOKS },
  { "static boolean Files.exists(Path path)", .run = exists, .variant = TRUE, MR_LOOKS },
  { "static boolean Files.notExists(Path path)", .run = exists, .variant = FALSE, MR_LOOKS },
  { "static boolean Files.isRegularFile(Path path)", .run = has_type, .variant = S_IFREG, MR_LOOKS },
  { "static boolean Files.isDirectory(Path path)", .run = has_type, .variant = S_IFDIR, MR_LOOKS },
  { "static boolean Files.isReadable(Path path)", .run = may, .variant = R_OK, MR_LOOKS },
  { "static long Files.size(Path path)", .run = size_of, MR_LOOKS },
  { "String[] File.list()", .run = list, MR_LOOKS, .help = "What a folder holds, by name; or null." },
  { "File[] File.listFiles()", .run = list, .variant = TRUE, MR_LOOKS },
  { "boolean File.createNewFile()", .run = try_create, MR_CHANGES,
    .help = "These act at once, and give whether they did." },
  { "boolean File.mkdir()", .run = try_folder, MR_CHANGES },
  { "boolean File.mkdirs()", .run = try_folders, MR_CHANGES },
  { "boolean File.renameTo(File target)", .run = try_rename, MR_CHANGES },
  { "boolean File.delete()", .run = try_remove, MR_CHANGES },
  { "static boolean Files.deleteIfExists(Path path)", .run = remove_any, MR_CHANGES },
  { "static void Files.delete(Path path)", .run = remove_one, MR_CHANGES,
    .help = "These act at once, or throw." },
  { "static Path Files.createFile(Path path)", .run = create_file, MR_CHANGES },
  { "static Path Files.createDirectory(Path path)", .run = create_folder, MR_CHANGES },
  { "static Path Files.createDirectories(Path path)", .run = create_folders, MR_CHANGES },
  { "static Path Files.copy(Path file, Path target, StandardCopyOption... options)", .run = transfer,
    MR_CHANGES },
  { "static Path Files.move(Path path, Path target, StandardCopyOption... options)", .run = transfer,
    .variant = TRUE, MR_CHANGES },
  { "static byte[] Files.readAllBytes(Path path)", .run = read_bytes, MR_LOOKS,
    .help = "All of a file that is no longer than a string may be." },
  { "static String Files.readString(Path path)", .run = read_text, MR_LOOKS },
  { "static String Files.readString(Path path, Charset charset)", .run = read_text, MR_LOOKS },
  { "static List<String> Files.readAllLines(Path path)", .run = read_lines, MR_LOOKS },
  { "static List<String> Files.readAllLines(Path path, Charset charset)", .run = read_lines, MR_LOOKS },
  { "static Path Files.write(Path path, byte[] bytes, StandardOpenOption... options)", .run = write_all,
    MR_CHANGES,
    .help = "Writes all of it or nothing. The file and its folders are made if they are missing." },
  { "static Path Files.write(Path path, Iterable lines, StandardOpenOption... options)", .run = write_all,
    MR_CHANGES },
  { "static Path Files.write(Path path, Iterable lines, Charset charset, StandardOpenOption... options)",
    .run = write_all, .variant = 2, MR_CHANGES },
  { "static Path Files.writeString(Path path, String text, StandardOpenOption... options)", .run = write_all,
    MR_CHANGES },
  { "static Path Files.writeString(Path path, String text, Charset charset, StandardOpenOption... options)",
    .run = write_all, .variant = 2, MR_CHANGES },
  { "static byte[] FileUtils.readFileToByteArray(File file)", .run = read_bytes, MR_LOOKS,
    .help = "The same, as Apache Commons IO names it." },
  { "static String FileUtils.readFileToString(File file)", .run = read_text, MR_LOOKS },
  { "static String FileUtils.readFileToString(File file, T charset)", .run = read_text,
    .types = "String Charset", MR_LOOKS },
  { "static List<String> FileUtils.readLines(File file, T charset)", .run = read_lines,
    .types = "String Charset", MR_LOOKS },
  { "static void FileUtils.writeStringToFile(File file, String text)", .run = write_file, MR_CHANGES },
  { "static void FileUtils.writeStringToFile(File file, String text, T charset)", .run = write_file,
    .variant = 2, .types = "String Charset", MR_CHANGES },
  { "static void FileUtils.writeByteArrayToFile(File file, byte[] bytes)", .run = write_file, MR_CHANGES },
  { "class StandardOpenOption", .declares = &open_option_class, .help = "Java's constants." },
  OPTION ("StandardOpenOption", "APPEND"),
  OPTION ("StandardOpenOption", "CREATE"),
  OPTION ("StandardOpenOption", "CREATE_NEW"),
  OPTION ("StandardOpenOption", "TRUNCATE_EXISTING"),
  OPTION ("StandardOpenOption", "WRITE"),
  { "class StandardCopyOption", .declares = &copy_option_class },
  OPTION ("StandardCopyOption", "REPLACE_EXISTING"),
  OPTION ("StandardCopyOption", "ATOMIC_MOVE"),
  { 0 },
};
