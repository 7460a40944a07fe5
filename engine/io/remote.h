/* The files of a server of FTP or SFTP. Make, aim, and then use it; it connects when it must.
 *
 * Paths are UTF-8 and come from mr_remote_path(). One with a control character is refused, so a name never
 * becomes a command. A name in single quotes is that of an MVS data set. Errors name the server and the path.
 */
#pragma once

#include "engine/io/client.h"

typedef struct MrRemote MrRemote;

typedef struct {
  MrRoute route;
  int is_active;
  char *name_encoding; /* NULL for UTF-8 */
} MrRemoteOptions;

/* The options outlive it, and may change between uses. */
MrRemote *mr_remote_new (const MrRemoteOptions *options);
void mr_remote_free (MrRemote *remote);

gboolean mr_remote_check_address (const MrAddress *address, GError **error);

/* Takes over the address, whose path is the folder that paths start from. */
gboolean mr_remote_aim (MrRemote *remote, MrAddress *address, GError **error);
const MrAddress *mr_remote_address (const MrRemote *remote);

/* Stand around each use. `site` is NULL, or the operands of a SITE command that holds until the end. */
gboolean mr_remote_begin (MrRemote *remote, const char *site, gboolean as_text, const MrCancel *cancel,
                          GError **error);
void mr_remote_end (MrRemote *remote);

/* Whether the latest failure was the server's no: to the log-in, or to a command. */
gboolean mr_remote_was_denied (const MrRemote *remote);
gboolean mr_remote_was_refused (const MrRemote *remote);

void mr_remote_hang_up (MrRemote *remote);

/* For g_free(): the path of `name` in `folder`. Either may be absolute, or NULL. */
char *mr_remote_path (const MrRemote *remote, const char *folder, const char *name);

/* Has later paths start from there. */
void mr_remote_move_to (MrRemote *remote, const char *path);

/* The end of a path. */
const char *mr_remote_name (const char *path);

typedef enum { MR_REMOTE_MISSING, MR_REMOTE_FILE, MR_REMOTE_FOLDER, MR_REMOTE_LINK } MrRemoteKind;

typedef struct {
  MrRemoteKind kind; /* SFTP tells a folder from a file only in a listing */
  gint64 size;       /* or -1 */
  gint64 modified;   /* seconds since 1970, or -1; never from a listing */
} MrRemoteStatus;

typedef struct {
  char *name; /* a plain name: not . or .., and without a slash */
  char *line; /* of the long listing, or NULL */
  MrRemoteStatus status;
} MrRemoteEntry;

gboolean mr_remote_connect (MrRemote *remote, GError **error);

/* Of MrRemoteEntry, by the bytes of their names. */
GArray *mr_remote_list (MrRemote *remote, const char *folder, GError **error);

gboolean mr_remote_look (MrRemote *remote, const char *path, MrRemoteStatus *status, GError **error);
gboolean mr_remote_read (MrRemote *remote, const char *path, MrBytesFunc take, void *data, GError **error);

typedef enum { MR_PUT_STAGED, MR_PUT_DIRECT, MR_PUT_APPENDING } MrPutWay;

/* Sends a local file, or with NULL no bytes. Staged, it has another name until it is whole. */
gboolean mr_remote_put (MrRemote *remote, const char *file, const char *path, MrPutWay way, GError **error);

/* Replaces a file that is in the way. */
gboolean mr_remote_rename (MrRemote *remote, const char *from, const char *to, GError **error);

/* A folder must be empty. */
gboolean mr_remote_remove (MrRemote *remote, const char *path, gboolean is_folder, GError **error);

/* With those above it, as far as they are missing and the server allows. */
gboolean mr_remote_make_folder (MrRemote *remote, const char *path, GError **error);

/* Starts an error with the server and the path. Gives FALSE. */
gboolean mr_remote_blame (const MrRemote *remote, const char *path, GError **error);
