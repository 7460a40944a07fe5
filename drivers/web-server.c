/* The designer's server of HTTP, on libmicrohttpd. */
#include "engine/io/web-server.h"

#include "engine/io/driver.h"

#include <microhttpd.h>

enum { MOST_CONNECTIONS = 256, IDLE_SECONDS = 600, BLOCK_SIZE = 64 << 10 };

static const char *
header_of (const MrWebRequest *request, const char *name)
{
  return MHD_lookup_connection_value (request->connection, MHD_HEADER_KIND, name);
}

static ssize_t
read_stream (void *data, uint64_t position, char *buffer, size_t size)
{
  const MrWebReply *reply = data;
  gssize count = reply->read (reply->stream, buffer, size);

  return count > 0    ? count
         : count == 0 ? MHD_CONTENT_READER_END_OF_STREAM
                      : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void
close_stream (void *data)
{
  MrWebReply *reply = data;

  reply->close (reply->stream);
  g_free (reply);
}

static void
release_bytes (void *bytes)
{
  g_bytes_unref (bytes);
}

static enum MHD_Result
send_reply (struct MHD_Connection *connection, MrWebReply reply)
{
  struct MHD_Response *response =
      reply.body ? MHD_create_response_from_buffer_with_free_callback_cls (
          g_bytes_get_size (reply.body), (void *) g_bytes_get_data (reply.body, NULL), release_bytes,
          reply.body)
                 : MHD_create_response_from_callback (MHD_SIZE_UNKNOWN, BLOCK_SIZE, read_stream,
                                                      g_memdup2 (&reply, sizeof reply), close_stream);

  if (!response)
    return MHD_NO;
  MHD_add_response_header (response, MHD_HTTP_HEADER_CONTENT_TYPE, reply.type);
  for (const char *const *header = reply.headers; *header; header += 2)
    MHD_add_response_header (response, header[0], header[1]);

  enum MHD_Result result = MHD_queue_response (connection, reply.status, response);
  MHD_destroy_response (response);
  return result;
}

/* It is called for the headers, for each piece of the body, and once more. */
static enum MHD_Result
handle (void *data, struct MHD_Connection *connection, const char *path, const char *method,
        const char *version, const char *piece, size_t *size, void **state)
{
  const MrWebHandler *handler = data;
  int socket = MHD_get_connection_info (connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
  MrWebRequest request = { method, path, header_of, socket, .connection = connection };
  GString *body = *state;

  if (!body) {
    MrWebReply refusal = handler->admit (handler->data, &request);

    if (refusal.status)
      return send_reply (connection, refusal);
    *state = g_string_new (NULL);
    return MHD_YES;
  }
  if (*size > handler->largest_body - body->len)
    return MHD_NO;
  if (*size) {
    g_string_append_len (body, piece, (gssize) *size);
    *size = 0;
    return MHD_YES;
  }
  request.body = (MrText){ body->str, body->len };
  return send_reply (connection, handler->reply (handler->data, &request));
}

static void
forget (void *data, struct MHD_Connection *connection, void **state, enum MHD_RequestTerminationCode how)
{
  if (*state)
    g_string_free (g_steal_pointer (state), TRUE);
}

static void *
start (int socket, const MrWebHandler *handler)
{
  return MHD_start_daemon (MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC, 0,
                           NULL, NULL, handle, (void *) handler, MHD_OPTION_LISTEN_SOCKET, socket,
                           MHD_OPTION_CONNECTION_LIMIT, (guint) MOST_CONNECTIONS,
                           MHD_OPTION_CONNECTION_TIMEOUT, (guint) IDLE_SECONDS, MHD_OPTION_NOTIFY_COMPLETED,
                           forget, NULL, MHD_OPTION_END);
}

static void
stop (void *server)
{
  MHD_stop_daemon (server);
}

static const MrWebServerDriver driver = { start, stop };

MR_DRIVER (driver);
