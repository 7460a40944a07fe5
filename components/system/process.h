/* Another program, and the lines that it prints. Its standard input is empty. */
#pragma once

#include "engine/data/text.h"
#include "engine/io/cancel.h"

typedef struct MrProcess MrProcess;

typedef enum { MR_STREAM_NONE = -1, MR_STREAM_OUTPUT, MR_STREAM_ERRORS, MR_N_STREAMS } MrStream;

/* A program without a slash in its name is looked for in PATH. */
MrProcess *mr_process_start (char **arguments, const char *folder, char **environment, GError **error);

/* Stops the program if it still runs. */
void mr_process_free (MrProcess *process);

/* Waits for a line of either stream, which lasts until the next call. It is any bytes, and ended with LF, CR
 * or both. The stream is MR_STREAM_NONE once the program has ended and there are no more. */
gboolean mr_process_read (MrProcess *process, const MrCancel *cancel, MrStream *stream, MrText *line,
                          GError **error);

/* Of a program that has ended. If a signal did that, 128 and its number. */
int mr_process_exit_code (const MrProcess *process);
