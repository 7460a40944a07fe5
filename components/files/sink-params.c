/* The parameters that the writers of text files share. */
#include "components/files/sink.h"

const MrParam mr_sink_params[] = {
  { .name = "file",
    MR_PATH (MrSinkParams, file),
    .required = TRUE,
    .holds = MR_HOLDS_COLUMN_MARKS,
    .doc = "The file to write, or - for standard output. With {column} in it, each value has its own file." },
  { .name = "zip-entry",
    MR_TEXT (MrSinkParams, zip_entry),
    .doc = "Makes the file a ZIP, which holds the rows under this name." },
  { .name = "append",
    MR_BOOLEAN (MrSinkParams, append),
    .fallback = "false",
    .main = TRUE,
    .doc = "Whether rows are added to the file, all or none, instead of replacing it." },
  { .name = "split-rows",
    MR_INTEGER (MrSinkParams, split_rows, 1, G_MAXINT64),
    .doc = "The most rows in a file. The part's number stands for {part} in the name, or else before the "
           "extension." },
  { .name = "first-part",
    MR_INTEGER (MrSinkParams, first_part, 0, G_MAXINT32),
    .doc = "The first part's number. Without one it is 1, and numbers are padded with zeros." },
  { .name = "if-exists",
    MR_CHOICE (MrSinkParams, must_be_new, MR_CHOICES ("replace", "fail")),
    .fallback = "replace",
    .doc =
        "Whether a file that is there already is replaced, or fails the job. It means nothing to `append`." },
  { .name = "if-empty",
    MR_CHOICE (MrSinkParams, drops_empty, MR_CHOICES ("write", "remove")),
    .fallback = "write",
    .doc = "Whether no rows make a file all the same, or leave none. One that is appended to stays." },
  { .name = NULL },
};

const MrParam mr_sink_encoding_params[] = {
  { .name = "encoding",
    MR_TEXT (MrSinkParams, encoding),
    .fallback = "UTF-8",
    .doc = "Any that iconv has, such as windows-1252." },
  { .name = "bad-characters",
    MR_CHOICE (MrSinkParams, replaces, MR_CHOICES ("reject", "replace")),
    .fallback = "reject",
    .doc = "Whether a character that the encoding lacks makes a bad row, or becomes a question mark." },
  { .name = "byte-order-mark",
    MR_BOOLEAN (MrSinkParams, byte_order_mark),
    .fallback = "false",
    .doc = "Whether a file starts with one, by which Excel knows UTF-8." },
  { .name = NULL },
};
