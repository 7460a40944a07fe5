/* One exchange with a server of HTTP, FTP, SFTP or SMTP, and the driver for libcurl that carries it out.
 * Outside engine/io, use client.h. */
#pragma once

#include "engine/data/text.h"

typedef enum { MR_VERIFY_ALL, MR_VERIFY_ISSUER, MR_VERIFY_NOTHING } MrVerify;

/* How a server is reached and known. What is not given is NULL. Times are milliseconds, and 0 is no limit. */
typedef struct {
  gint64 connect_timeout, timeout, time_limit;
  char *proxy, *proxy_user, *proxy_password, *no_proxy;
  int verify; /* an MrVerify */
  char *ca_file, *certificate, *key, *key_password;
  char *known_hosts, *host_key;
} MrRoute;

typedef enum { MR_START_TLS_NEVER, MR_START_TLS_IF_OFFERED, MR_START_TLS_ALWAYS } MrStartTls;
typedef enum { MR_AUTH_BASIC, MR_AUTH_DIGEST, MR_AUTH_NTLM } MrAuthScheme;

/* Lists end in NULL, and may be NULL. */
typedef struct {
  const char *url;
  const MrRoute *route;
  const char *user, *password;
  MrStartTls start_tls;
  gboolean asks_only; /* for no content, but for its size and time */
  gboolean once;      /* it is not sent again if a connection that was kept turns out to be dead */

  /* HTTP. Redirects are never followed. */
  const char *method;
  char *const *headers;
  MrAuthScheme auth;
  gboolean unpacks; /* the body may come compressed */

  /* FTP and SFTP. A URL that ends in a slash is listed. */
  char *const *before, *const *after; /* commands; the latter run in the URL's folder */
  const char *listing;                /* the command for that, if not the usual one */
  gboolean names_only, as_text, skips_size, appends, is_active;

  /* SMTP */
  const char *sender;
  char *const *recipients;
} MrTransfer;

typedef enum {
  MR_TRANSFER_DONE,
  MR_TRANSFER_BROKEN,  /* the connection failed, and another try may do better */
  MR_TRANSFER_MISSING, /* there is no such file or folder */
  MR_TRANSFER_REFUSED, /* the server said no to a command */
  MR_TRANSFER_UNTRUSTED,
  MR_TRANSFER_DENIED, /* the log-in */
  MR_TRANSFER_FAILED,
} MrTransferEnd;

typedef struct {
  MrTransferEnd end;
  char reason[256];
  int status;        /* of HTTP, from before the first byte of the body; else the code of the last reply */
  GString *head;     /* HTTP's status line and headers, or else the last reply; each line ends in LF */
  gint64 size;       /* or -1 */
  gint64 modified;   /* seconds since 1970, or -1 */
  char host_key[64]; /* the SHA-256 of one that is not known, in Base64 */
  gboolean lacks_rsa_sha2; /* the library of SSH signs with RSA only by SHA-1 */
} MrTransferOutcome;

/* FALSE or -1 from any of these ends the transfer. */
typedef struct {
  void *data;
  gboolean (*take) (void *data, MrText bytes);
  gboolean (*goes_on) (void *data,
                       guint64 moved); /* at least once a second; `moved` changes with any traffic */
  gssize (*give) (void *data, char *buffer, gsize size); /* NULL if nothing is sent */
  gboolean (*rewind) (void *data);
  gint64 size;        /* of what is sent, or -1 */
  MrText authorities; /* the route's ca_file, as PEM */
} MrTransferHooks;

typedef struct {
  /* A session keeps its connections from one transfer to the next. NULL if the library cannot start. */
  void *(*open) (MrTransferOutcome *outcome);
  void (*close) (void *session);
  /* Gives up any transfer before it. The hooks, and all that the transfer points at, last until its end. */
  void (*begin) (void *session, const MrTransfer *transfer, const MrTransferHooks *hooks);
  /* Waits a moment at most. TRUE once the outcome is complete. */
  gboolean (*advance) (void *session);
  /* Seconds since 1970, or -1. */
  gint64 (*parse_date) (const char *text);
} MrTransferDriver;
