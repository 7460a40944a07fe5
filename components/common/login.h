/* The parameters of every step that logs in to a server. The step declares `url` itself, with MR_URL(). */
#pragma once

#include "engine/io/address.h"
#include "engine/run/component.h"

typedef struct {
  char *user, *password, *password_file, *password_variable;
} MrLogin;

extern const MrParam mr_login_params[];

typedef gboolean (*MrAddressCheck) (const MrAddress *address, GError **error);

/* In bind: checks as much of `url` as is known. Of one that reads a row, that is the scheme. */
gboolean mr_login_check_url (MrStep *step, const char *url, MrAddressCheck check, GError **error);

/* From open on: the URL's parts, with the user and password that count. It reads `password-file`. */
MrAddress *mr_login_address (const MrLogin *login, const char *url, GError **error);

/* For a failure to log in: if no password was given, adds to the error how to give one. */
void mr_login_advise (const MrLogin *login, const MrAddress *address, GError **error);
