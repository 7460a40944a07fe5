/* The parameters of every step that logs in to a server. The step declares `url` itself, with MR_URL(). */
#pragma once

#include "engine/io/address.h"
#include "engine/run/param.h"

typedef struct {
  char *user, *password, *password_file;
} MrLogin;

extern const MrParam mr_login_params[];

/* From open on: the URL's parts, with the user and password that count. It reads `password-file`. */
MrAddress *mr_login_address (const MrLogin *login, const char *url, GError **error);
