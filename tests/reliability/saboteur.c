/* Preloaded into the program, it stands between all its libraries and the files of one folder: it logs each
 * call, and makes the Nth go wrong. disk.py reads the log.
 *
 *   SABOTEUR_FOLDER  the folder, absolute and without links
 *   SABOTEUR_LOG     a file outside it
 *   SABOTEUR_PLAN    one of `plans`, and N, from 0
 *   SABOTEUR_PLAIN   if set, the file system has no nameless files, hard links, special renames or attributes
 *
 * A sync is only logged: the tests are quicker so, and disk.py knows what it would have saved. */
#undef _FORTIFY_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

typedef enum {
  NOTHING,
  ONCE,    /* the call fails with EIO */
  LASTING, /* so do all after it */
  FULL,    /* a write gets halfway, and from then on nothing has room */
  KILL,    /* before the call, or halfway through a write */
  STALL,   /* the process stops itself before the call */
  SHORT,   /* from then on, reads and writes do only a part */
  REFUSE,  /* the Nth reservation of memory fails */
  STARVE,  /* so do all after it */
  N_PLANS,
} Plan;

static const char *const plans[N_PLANS] = { "nothing", "once",  "lasting", "full",  "kill",
                                            "stall",   "short", "refuse",  "starve" };

enum { MOST_DESCRIPTORS = 4096, LOG_DESCRIPTOR = 900 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char *folder;
static Plan plan;
static long calls_left;
static bool is_plain;
static bool watched[MOST_DESCRIPTORS];

#define NEXT(name) ((__typeof__ (&(name))) dlsym (RTLD_NEXT, #name))
#define ALIAS(name, original) extern __typeof__ (name) (name) __attribute__ ((alias (#original)))

__attribute__ ((constructor)) static void
start (void)
{
  const char *wanted = getenv ("SABOTEUR_PLAN");
  int log = (int) syscall (SYS_openat, AT_FDCWD, getenv ("SABOTEUR_LOG"), O_WRONLY | O_CREAT | O_TRUNC, 0600);

  if (!wanted || syscall (SYS_dup3, log, LOG_DESCRIPTOR, O_CLOEXEC) < 0)
    abort ();
  syscall (SYS_close, log);
  while (strncmp (wanted, plans[plan], strlen (plans[plan])) != 0)
    if (++plan == N_PLANS)
      abort ();
  calls_left = strtol (wanted + strlen (plans[plan]), NULL, 10);
  is_plain = getenv ("SABOTEUR_PLAIN");
  folder = getenv ("SABOTEUR_FOLDER");
  unsetenv ("LD_PRELOAD");
}

/* The log */

__attribute__ ((format (printf, 1, 2))) static void
note (const char *format, ...)
{
  char line[3 * PATH_MAX];
  va_list arguments;
  int code = errno;

  va_start (arguments, format);
  syscall (SYS_write, LOG_DESCRIPTOR, line, vsnprintf (line, sizeof line, format, arguments));
  va_end (arguments);
  errno = code;
}

static bool
is_watched (int fd)
{
  return fd >= 0 && fd < MOST_DESCRIPTORS && __atomic_load_n (&watched[fd], __ATOMIC_RELAXED);
}

/* Where a path lies in the folder, as "./a/b", if it does. */
static bool
locate (int at, const char *path, char *inner)
{
  char whole[PATH_MAX], real[PATH_MAX];

  if (!folder)
    return false;
  if (path[0] == '/')
    snprintf (whole, sizeof whole, "%s", path);
  else if (at == AT_FDCWD)
    snprintf (whole, sizeof whole, "./%s", path);
  else
    snprintf (whole, sizeof whole, "/proc/self/fd/%d/%s", at, path);
  for (size_t size = strlen (whole); size > 1 && whole[size - 1] == '/';)
    whole[--size] = '\0';

  char *last = strrchr (whole, '/');
  *last++ = '\0';
  if (!realpath (*whole ? whole : "/", real) || strlen (real) + strlen (last) + 2 > sizeof real)
    return false;
  snprintf (real + strlen (real), strlen (last) + 2, "/%s", last);

  size_t size = strlen (folder);
  return strncmp (real, folder, size) == 0 && (real[size] == '/' || !real[size])
         && snprintf (inner, PATH_MAX, ".%s", real + size) > 0;
}

/* What becomes of a call */

static bool
takes_room (const char *call)
{
  return strstr ("create write link mkdir", call);
}

/* Takes the lock, which `leave` gives back. Gives false, with errno, if the call is to fail. */
static bool
enter (const char *call, size_t *size)
{
  pthread_mutex_lock (&mutex);
  note ("call\t%s\n", call);
  if ((plan >= REFUSE) != (strcmp (call, "reserve") == 0) || plan == NOTHING)
    return true;

  long left = calls_left--;
  bool is_torn = left == 0 && size && *size > 1 && (plan == FULL || plan == KILL) && takes_room (call);
  if (left > 0 || (left < 0 && (plan == ONCE || plan == STALL || plan == REFUSE))
      || (plan == FULL && !takes_room (call)))
    return true;
  note ("mishap\t%s\n", call);
  if (size && (is_torn || plan == SHORT))
    *size -= *size / 2;
  if (is_torn || plan == SHORT)
    return true;
  if (plan == STALL)
    return raise (SIGSTOP) == 0;
  if (plan == KILL)
    raise (SIGKILL);
  errno = plan == FULL ? ENOSPC : plan >= REFUSE ? ENOMEM : EIO;
  return false;
}

static long
leave (long result)
{
  int code = errno;

  pthread_mutex_unlock (&mutex);
  errno = code;
  return result;
}

static int
lack (int code)
{
  errno = code;
  return -1;
}

/* Opening and closing */

static int
open_in (int at, const char *path, int flags, va_list rest)
{
  bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
  int mode = is_nameless || flags & O_CREAT ? va_arg (rest, int) : 0;
  char inner[PATH_MAX];
  bool is_ours = locate (at, path, inner);
  int fd = -1;

  if (is_ours && is_nameless && is_plain)
    return lack (EOPNOTSUPP);
  if (!is_ours || enter (is_nameless || flags & O_CREAT ? "create" : "open", NULL))
    fd = at == AT_FDCWD ? NEXT (open) (path, flags, mode) : NEXT (openat) (at, path, flags, mode);
  if (!is_ours)
    return fd;
  if (fd >= 0 && fd < MOST_DESCRIPTORS) {
    __atomic_store_n (&watched[fd], true, __ATOMIC_RELAXED);
    note ("%s\t%d\t%s\n", is_nameless ? "nameless" : "open", fd, inner);
    if (flags & O_TRUNC)
      note ("truncate\t%d\t0\n", fd);
  }
  return (int) leave (fd);
}

int
open (const char *path, int flags, ...)
{
  va_list rest;

  va_start (rest, flags);
  int fd = open_in (AT_FDCWD, path, flags, rest);
  va_end (rest);
  return fd;
}

int
openat (int at, const char *path, int flags, ...)
{
  va_list rest;

  va_start (rest, flags);
  int fd = open_in (at, path, flags, rest);
  va_end (rest);
  return fd;
}

static void
forget (int fd)
{
  __atomic_store_n (&watched[fd], false, __ATOMIC_RELAXED);
  note ("close\t%d\n", fd);
}

int
close (int fd)
{
  if (!is_watched (fd))
    return NEXT (close) (fd);

  bool succeeds = enter ("close", NULL);
  forget (fd);
  NEXT (close) (fd);
  return (int) leave (succeeds ? 0 : lack (EIO));
}

DIR *
opendir (const char *path)
{
  int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  return fd < 0 ? NULL : fdopendir (fd);
}

int
closedir (DIR *stream)
{
  if (is_watched (dirfd (stream)))
    forget (dirfd (stream));
  return NEXT (closedir) (stream);
}

/* Reading and writing */

static bool
may_list (DIR *stream)
{
  return !is_watched (dirfd (stream)) || leave (enter ("list", NULL));
}

struct dirent *
readdir (DIR *stream)
{
  return may_list (stream) ? NEXT (readdir) (stream) : NULL;
}

struct dirent64 *
readdir64 (DIR *stream)
{
  return may_list (stream) ? NEXT (readdir64) (stream) : NULL;
}

ssize_t
read (int fd, void *buffer, size_t size)
{
  return !is_watched (fd) || leave (enter ("read", &size)) ? NEXT (read) (fd, buffer, size) : -1;
}

ssize_t
pread (int fd, void *buffer, size_t size, off_t offset)
{
  return !is_watched (fd) || leave (enter ("read", &size)) ? NEXT (pread) (fd, buffer, size, offset) : -1;
}

static ssize_t
wrote (int fd, const void *data, ssize_t size, off_t offset)
{
  if (size > 0) {
    note ("write\t%d\t%lld\t%zd\n", fd, (long long) offset, size);
    syscall (SYS_write, LOG_DESCRIPTOR, data, size);
  }
  if (plan == KILL && calls_left < 0)
    raise (SIGKILL);
  return leave (size);
}

ssize_t
write (int fd, const void *data, size_t size)
{
  if (!is_watched (fd))
    return NEXT (write) (fd, data, size);
  if (!enter ("write", &size))
    return leave (-1);

  ssize_t sent = NEXT (write) (fd, data, size);
  return wrote (fd, data, sent, lseek (fd, 0, SEEK_CUR) - sent);
}

ssize_t
pwrite (int fd, const void *data, size_t size, off_t offset)
{
  if (!is_watched (fd))
    return NEXT (pwrite) (fd, data, size, offset);
  return enter ("write", &size) ? wrote (fd, data, NEXT (pwrite) (fd, data, size, offset), offset)
                                : leave (-1);
}

/* The whole of a call that gives 0 for success, and is then logged with the rest of the arguments. */
#define LOGGED(name, call, ...)                                                                              \
  ({                                                                                                         \
    int result = enter (name, NULL) ? (call) : -1;                                                           \
    if (result == 0)                                                                                         \
      note (__VA_ARGS__);                                                                                    \
    (int) leave (result);                                                                                    \
  })

int
ftruncate (int fd, off_t size)
{
  return is_watched (fd)
             ? LOGGED ("truncate", NEXT (ftruncate) (fd, size), "truncate\t%d\t%lld\n", fd, (long long) size)
             : NEXT (ftruncate) (fd, size);
}

int
fsync (int fd)
{
  return is_watched (fd) ? LOGGED ("sync", 0, "sync\t%d\n", fd) : 0;
}

int
syncfs (int fd)
{
  return is_watched (fd) ? LOGGED ("sync", 0, "sync_all\n") : 0;
}

int
flock (int fd, int operation)
{
  return !is_watched (fd) || leave (enter ("lock", NULL)) ? NEXT (flock) (fd, operation) : -1;
}

/* Names */

int
mkdir (const char *path, mode_t mode)
{
  char inner[PATH_MAX];

  return locate (AT_FDCWD, path, inner) ? LOGGED ("mkdir", NEXT (mkdir) (path, mode), "mkdir\t%s\n", inner)
                                        : NEXT (mkdir) (path, mode);
}

static int
remove_by (int (*next) (const char *), const char *path)
{
  char inner[PATH_MAX];

  return locate (AT_FDCWD, path, inner) ? LOGGED ("remove", next (path), "remove\t%s\n", inner) : next (path);
}

int
unlink (const char *path)
{
  return remove_by (NEXT (unlink), path);
}

int
rmdir (const char *path)
{
  return remove_by (NEXT (rmdir), path);
}

/* Millrace links only descriptors, by their names in /proc. */
int
linkat (int from_at, const char *from, int to_at, const char *to, int flags)
{
  char inner[PATH_MAX];

  if (!locate (to_at, to, inner))
    return NEXT (linkat) (from_at, from, to_at, to, flags);
  return is_plain ? lack (EPERM)
                  : LOGGED ("link", NEXT (linkat) (from_at, from, to_at, to, flags), "link\t%s\t%s\n",
                            strrchr (from, '/') + 1, inner);
}

int
renameat2 (int from_at, const char *from, int to_at, const char *to, unsigned flags)
{
  char old[PATH_MAX], new[PATH_MAX];

  if (!locate (from_at, from, old) || !locate (to_at, to, new))
    return NEXT (renameat2) (from_at, from, to_at, to, flags);
  return flags && is_plain ? lack (EINVAL)
                           : LOGGED ("rename", NEXT (renameat2) (from_at, from, to_at, to, flags),
                                     "%s\t%s\t%s\n", flags & RENAME_EXCHANGE ? "swap" : "rename", old, new);
}

int
rename (const char *from, const char *to)
{
  return renameat2 (AT_FDCWD, from, AT_FDCWD, to, 0);
}

int
setxattr (const char *path, const char *name, const void *value, size_t size, int flags)
{
  return is_plain ? lack (ENOTSUP) : NEXT (setxattr) (path, name, value, size, flags);
}

/* The memory that --memory is the budget for; see engine/store/region.c. */
void *
mmap (void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
  bool is_budgeted = folder && flags == (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE);

  return !is_budgeted || leave (enter ("reserve", NULL))
             ? NEXT (mmap) (address, size, protection, flags, fd, offset)
             : MAP_FAILED;
}

ALIAS (open64, open);
ALIAS (openat64, openat);
ALIAS (pread64, pread);
ALIAS (pwrite64, pwrite);
ALIAS (ftruncate64, ftruncate);
ALIAS (fdatasync, fsync);
