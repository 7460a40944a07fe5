/* A server of HTTP, by the driver for libmicrohttpd. Each connection has a thread of its own. */
#pragma once

#include "engine/data/text.h"

typedef struct MrWebRequest MrWebRequest;
struct MrWebRequest {
  const char *method, *path;
  const char *(*header) (const MrWebRequest *request, const char *name); /* NULL if there is none */
  int socket;
  MrText body;
  void *connection; /* the driver's */
};

typedef struct {
  guint status;
  const char *type;
  const char *const *headers; /* names and values in turn, ending in NULL; they outlast the reply */
  GBytes *body;               /* is taken over; or else: */
  /* Waits for more of the body. Gives 0 at its end, and -1 to break it off. */
  gssize (*read) (void *stream, char *buffer, gsize size);
  GDestroyNotify close;
  void *stream;
} MrWebReply;

typedef struct {
  gsize largest_body; /* the connection of a longer one is closed */
  /* Before any of the body is read. A reply with a status refuses the request. */
  MrWebReply (*admit) (void *data, const MrWebRequest *request);
  MrWebReply (*reply) (void *data, const MrWebRequest *request);
  void *data;
} MrWebHandler;

typedef struct {
  /* Takes over a socket that listens. The handler outlives the result, which is NULL after a failure. */
  void *(*start) (int socket, const MrWebHandler *handler);
  /* Shuts every socket down, and waits for their threads. */
  void (*stop) (void *server);
} MrWebServerDriver;
