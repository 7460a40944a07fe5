/* What an http-request sends: from its parameters to a URL, headers and a body. */
#pragma once

#include "components/network/route-params.h"

typedef struct {
  char *url, *path, *method, *token;
  char *body, *json, *xml, *body_file, *content_type;
  GPtrArray *queries, *headers, *fields;
  int is_multipart, auth;
  MrLogin login;
} MrRequestParams;

extern const MrParam mr_request_params[];

gboolean mr_request_bind (MrStep *step, const MrRequestParams *params, GError **error);

typedef struct {
  char *url, *method;
  MrAddress *address; /* with the log-in */
  GPtrArray *headers; /* ending in NULL */
  MrPayload *payload; /* or NULL */
} MrRequest;

/* Once `${...}` has been evaluated. The request is zeroed before, and cleared even after an error. */
gboolean mr_request_make (MrRequest *request, const MrRequestParams *params, const MrCancel *cancel,
                          GError **error);
void mr_request_clear (MrRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (MrRequest, mr_request_clear)
