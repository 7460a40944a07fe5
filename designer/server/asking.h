/* A process that answers one question; see designer/answers/answer.h. It ends when the page hangs up. */
#pragma once

#include "engine/io/web-server.h"

typedef struct MrAskings MrAskings;

/* `folder` is the one that is served. */
MrAskings *mr_askings_new (const char *folder);
void mr_askings_free (MrAskings *askings);

/* Waits for the start of the answer, and gives a reply that streams it. FALSE leaves only a `status`. */
gboolean mr_askings_ask (MrAskings *askings, const char *name, const MrWebRequest *request, MrWebReply *reply,
                         GError **error);

/* Sends SIGTERM to the one whose question had that `ticket`, while its answer is still heard. */
void mr_askings_stop (MrAskings *askings, const char *ticket);
