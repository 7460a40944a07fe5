#include "components/common/login.h"

#include "engine/data/error.h"
#include "engine/io/input.h"

enum { LONGEST_PASSWORD_FILE = 64 << 10 };

const MrParam mr_login_params[] = {
  { .name = "user",
    MR_TEXT (MrLogin, user),
    .main = TRUE,
    .doc = "Who logs in, in place of the URL's user." },
  { .name = "password",
    MR_TEXT (MrLogin, password),
    .main = TRUE,
    .holds = MR_HOLDS_SECRET,
    .doc =
        "In place of the URL's. ${System.getenv(\"NAME\")} keeps it out of the job and the process list." },
  { .name = "password-file",
    MR_PATH (MrLogin, password_file),
    .doc = "A file whose first line is the password, in place of any other." },
  { .name = "password-variable",
    MR_TEXT (MrLogin, password_variable),
    .doc = "An environment variable that has the password, if nothing else gives one." },
  { .name = NULL },
};

static void
override (char **part, const char *text)
{
  if (text && *text) {
    g_free (*part);
    *part = g_strdup (text);
  }
}

MrAddress *
mr_login_address (const MrLogin *login, const char *url, GError **error)
{
  g_autoptr (MrAddress) address = mr_address_parse (url, error);

  if (!address) {
    g_prefix_error (error, "url: ");
    return NULL;
  }
  override (&address->user, login->user);
  override (&address->password, login->password);
  if (!address->password && login->password_variable)
    override (&address->password, g_getenv (login->password_variable));
  if (login->password_file) {
    g_autoptr (GString) text = mr_input_slurp (login->password_file, LONGEST_PASSWORD_FILE, error);

    if (!text) {
      g_prefix_error (error, "password-file: ");
      return NULL;
    }
    text->str[strcspn (text->str, "\r\n")] = '\0';
    override (&address->password,
              text->str + (g_str_has_prefix (text->str, "\uFEFF") ? strlen ("\uFEFF") : 0));
  }
  return g_steal_pointer (&address);
}

gboolean
mr_login_check_url (MrStep *step, const char *url, MrAddressCheck check, GError **error)
{
  const char *written = mr_step_written (step, "url");
  g_autofree char *start = mr_step_fixed_start (step, "url");
  const char *scheme = start ? g_uri_peek_scheme (start) : NULL;
  g_autofree char *known = scheme ? g_strconcat (scheme, "://host", NULL) : g_strdup (start ? NULL : url);
  gboolean is_literal = scheme ? g_uri_peek_scheme (written) != NULL : known && !strstr (written, "${");

  if (!known || !(is_literal || mr_step_contexts_are_final (step)))
    return TRUE;

  g_autoptr (MrAddress) address = mr_login_address (&(MrLogin){ 0 }, known, error);
  return address && check (address, error);
}

void
mr_login_advise (const MrLogin *login, const MrAddress *address, GError **error)
{
  if (!error || !*error || address->password || !login->password_variable)
    return;

  g_autofree char *reason = (*error)->message;
  (*error)->message =
      g_strdup_printf ("%s%s No password was given: put it in the environment variable %s, or "
                       "set the step's password or password-file",
                       reason, g_str_has_suffix (reason, ".") ? "" : ".", login->password_variable);
}
