/* Turns SIGINT, SIGTERM and SIGHUP into a clean stop. One that comes during such a stop ends the process at
 * once. An endless source gets one signal more, after which it finishes its transaction. */
#pragma once

#include "engine/io/cancel.h"

/* Gives the token that they set. From here on a closed pipe, or a file past its size limit, is an error of
 * the write and not a signal. */
MrCancel *mr_signals_catch (void);

/* The one that came, or 0. */
int mr_signals_received (void);

/* Ends the process by a signal, which is how a shell knows to stop a script or to say nothing of a pipe. */
G_NORETURN void mr_signals_die (int number);
