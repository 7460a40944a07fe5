#include "engine/io/download.h"

#include "engine/io/http.h"

struct MrDownload {
  char *url;
  MrClient *client;
  MrHttp *http;
  GString *held; /* what one advance has brought */
  gsize given;
  gboolean ended;
};

static gboolean
hold (void *data, MrText bytes, GError **error)
{
  g_string_append_len (((MrDownload *) data)->held, bytes.data, (gssize) bytes.size);
  return TRUE;
}

static gboolean
fill (MrDownload *download, GError **error)
{
  g_string_truncate (download->held, download->given = 0);
  while (!download->held->len && !download->ended)
    if (!mr_http_advance (download->http, &download->ended, error))
      return FALSE;
  return TRUE;
}

MrDownload *
mr_download_open (const char *url, const MrCancel *cancel, GError **error)
{
  static const MrRoute route = { .connect_timeout = MR_USUAL_CONNECT_SECONDS * 1000L,
                                 .timeout = MR_USUAL_SILENT_SECONDS * 1000L };
  g_autoptr (MrDownload) download = g_new (MrDownload, 1);

  *download = (MrDownload){ g_strdup (url), mr_client_new (), .held = g_string_new (NULL) };
  download->http =
      mr_http_new (download->client,
                   &(MrHttpRequest){ .transfer = { .url = download->url, .route = &route, .method = "GET" },
                                     .ends = { .take = hold, .data = download, .cancel = cancel },
                                     .retries = MR_USUAL_RETRIES,
                                     .longest_wait = MR_USUAL_RETRY_SECONDS * 1000L });
  if (!fill (download, error))
    return NULL;
  return mr_http_is_success (mr_client_outcome (download->client)->status)
                 || mr_http_refuse (download->http, error)
             ? g_steal_pointer (&download)
             : NULL;
}

void
mr_download_close (MrDownload *download)
{
  mr_client_free (download->client);
  mr_http_free (download->http);
  g_string_free (download->held, TRUE);
  g_free (download->url);
  g_free (download);
}

gssize
mr_download_read (MrDownload *download, void *buffer, gsize size, GError **error)
{
  if (download->given == download->held->len && !fill (download, error))
    return -1;
  size = MIN (size, download->held->len - download->given);
  memcpy (buffer, download->held->str + download->given, size);
  download->given += size;
  return (gssize) size;
}
