/* The body of a URL of HTTP, read at the reader's pace. For engine/io only. */
#pragma once

#include "engine/io/cancel.h"

typedef struct MrDownload MrDownload;

/* Waits for the answer, and fails unless that is a success. */
MrDownload *mr_download_open (const char *url, const MrCancel *cancel, GError **error);
void mr_download_close (MrDownload *download);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (MrDownload, mr_download_close)

/* Gives the bytes read, 0 at the end, or -1. A body that breaks off is an error. */
gssize mr_download_read (MrDownload *download, void *buffer, gsize size, GError **error);
