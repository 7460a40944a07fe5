/* Files for Java code. A path is kept as the code spelled it, and goes through the run's mapping each time
 * that it is used. What code does to files happens at once, and is not part of its subjob's commit. */
#pragma once

#include "engine/expr/library/values.h"
#include "engine/io/input.h"
#include "engine/io/output.h"

#define MR_LOOKS .effects = MR_EXPR_READS_STATE, .throws = "IOException"
#define MR_ACTS .effects = (MR_EXPR_READS_STATE | MR_EXPR_WRITES_STATE), .throws = "IOException"
#define MR_CHANGES MR_ACTS, .flags = MR_FUNCTION_CHANGES_FILES

/* paths.c: argument `i`, a String, a File or a Path, as it was spelled; and as it can be opened. */
MrText mr_call_spelled_path (MrCall *call, guint i);
const char *mr_call_real_path (MrCall *call, guint i);

/* A File or a Path for a name in a folder. */
MrValue mr_path_value (MrCall *call, const MrClass *class, MrText folder, MrText name);

/* files.c: fails the row, and frees the error. Gives FALSE. */
gboolean mr_call_fail_with (MrCall *call, GError *error);

/* Whether an argument is that StandardOpenOption or StandardCopyOption. */
gboolean mr_call_has_option (MrCall *call, const char *name);

/* Each gives NULL if it fails the row. A missing file is an exception of the class `missing`. */
MrInput *mr_call_open_input (MrCall *call, guint i, const char *missing);
MrOutput *mr_call_open_output (MrCall *call, const char *path, gboolean append);

/* Gives the file its bytes and its name, and closes it. */
gboolean mr_output_publish (MrOutput *output, GError **error);

/* streams.c: the rest of what the Reader or InputStream in argument `i` has, as text. */
MrText mr_call_read_rest (MrCall *call, guint i, const char *charset_of_bytes);
