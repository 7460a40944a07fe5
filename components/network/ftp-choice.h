/* Which files a step for FTP or SFTP works on, by names and by masks, and what it does where one is in the
 * way. */
#pragma once

#include "components/network/ftp-params.h"

typedef struct {
  const MrNode *node;
  char *file, *mask, *name;
  gboolean recursive;
} MrFtpWish;

typedef enum { MR_FTP_FILES, MR_FTP_FOLDERS, MR_FTP_BOTH } MrFtpKinds;

typedef struct {
  char *folder;
  MrFtpWish first;
  GPtrArray *also; /* of MrFtpWish */
  gboolean regex, stays;
  int needs_some;
} MrFtpChoice;

/* For files on the server, and for local ones. */
extern const MrParam mr_ftp_choice_params[], mr_ftp_local_choice_params[];

typedef enum { MR_FTP_KEEPS_NAMES, MR_FTP_TAKES_NAMES, MR_FTP_NEEDS_NAMES } MrFtpNaming;

/* `needs_wish` unless the step takes all of a folder by default. */
gboolean mr_ftp_choice_bind (MrStep *step, const MrFtpChoice *choice, gboolean needs_wish, MrFtpNaming naming,
                             GError **error);

typedef struct {
  char *path;
  char *name; /* what it is to be called: its own name, or its way from the folder of a recursive mask */
  char *line; /* of a listing, or NULL */
  MrRemoteStatus status;
} MrFtpFile;

/* Of MrFtpFile, each once. The list is complete before the step changes anything. */
GArray *mr_ftp_choose (MrStep *step, const MrFtpChoice *choice, MrRemote *remote, MrFtpKinds kinds,
                       GError **error);
GArray *mr_ftp_choose_local (MrStep *step, const MrFtpChoice *choice, GError **error);

/* For `stay`: makes the folder the one that the connection's later steps start from. */
void mr_ftp_stay (const MrFtpChoice *choice, MrRemote *remote, const char *folder);

typedef enum { MR_FTP_FAIL, MR_FTP_REPLACE, MR_FTP_SKIP, MR_FTP_SKIP_SAME_SIZE, MR_FTP_APPEND } MrFtpIfExists;

#define MR_FTP_IF_EXISTS "fail", "replace", "skip", "skip-same-size"

/* Sets `wanted` to whether a file of `size` is to take the place of `old`. An error names no path. */
gboolean mr_ftp_may_write (MrFtpIfExists if_exists, const MrRemoteStatus *old, gint64 size, gboolean *wanted,
                           GError **error);

/* What ID_CURRENT_STATUS says. */
typedef struct {
  const char *idle, *done, *failed;
} MrFtpWords;

/* Clears `done` if it passes over the file. */
typedef gboolean (*MrFtpVisit) (MrStep *step, MrRemote *remote, const MrFtpFile *file, gboolean *done,
                                GError **error);

#define MR_FTP_VISIT_KEYS "Integer NB_FILE", "Integer NB_FILE_SKIPPED", "String CURRENT_STATUS"

/* Visits the files until one fails, and publishes those keys. It takes over `files`, which is NULL after an
 * error. */
gboolean mr_ftp_visit (MrStep *step, MrRemote *remote, GArray *files, MrFtpVisit visit, MrFtpWords words,
                       GError **error);

/* mr_ftp_choose(), mr_ftp_visit() and mr_ftp_stay() in one. */
gboolean mr_ftp_visit_chosen (MrStep *step, const MrFtpChoice *choice, MrRemote *remote, MrFtpKinds kinds,
                              MrFtpVisit visit, MrFtpWords words, GError **error);
