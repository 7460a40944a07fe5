/* What the steps for FTP and SFTP share: the server, which is their own or that of an ftp-connection. */
#pragma once

#include "components/network/route-params.h"
#include "engine/io/remote.h"

/* The first member of each such step's parameters. */
typedef struct {
  char *connection, *url;
  MrLogin login;
  MrRemoteOptions options;

  MrKept own;
  MrRemote *shared; /* of an ftp-connection, while it is open */
} MrFtpServer;

/* The first is without `connection`. */
extern const MrParam mr_ftp_address_params[], mr_ftp_server_params[];

typedef struct {
  char *site;
  int as_text;
} MrFtpManner;

extern const MrParam mr_ftp_manner_params[];

gboolean mr_ftp_bind (MrStep *step, GError **error);
gboolean mr_ftp_open (MrStep *step, GError **error);

/* The ftp-connection that the step names. */
MrFtpServer *mr_ftp_connection_of (MrStep *step, const char *id, GError **error);

gboolean mr_ftp_aim (const MrFtpServer *server, MrRemote *remote, GError **error);

typedef gboolean (*MrFtpWork) (MrStep *step, MrRemote *remote, GError **error);

/* Does the work on the step's server. `manner` may be NULL. */
gboolean mr_ftp_work (MrStep *step, const MrFtpManner *manner, MrFtpWork work, GError **error);

#define MR_FTP_STEP(Params, table)                                                                           \
  .family = "network", .connects = TRUE, .params_size = sizeof (Params), .params = (table),                  \
  .open = mr_ftp_open
