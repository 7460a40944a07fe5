AC_PREREQ([2.69])
AC_INIT([Millrace], [0.1.0], [], [millrace])
AC_CONFIG_SRCDIR([engine/data/column.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_AWK
AM_PROG_AR
AC_PROG_RANLIB
AC_CHECK_TYPE([__int128], [], [AC_MSG_ERROR([Millrace needs a 64-bit GCC or Clang])])
AC_C_BIGENDIAN([AC_MSG_ERROR([Millrace needs a little-endian processor])])
AC_SEARCH_LIBS([pow], [m])

PKG_CHECK_MODULES([CORE],
  [glib-2.0 >= 2.74 gmodule-no-export-2.0 libuv >= 1.44 libxml-2.0 libpcre2-8 gmp zlib libzstd])
AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([Millrace needs the header of xxHash])])
# Other people's headers are not ours to warn about.
CORE_CFLAGS=$(printf '%s\n' " $CORE_CFLAGS" | sed 's/ -I/ -isystem /g')

# MR_DRIVER(NAME, MODULES): a driver is built if pkg-config knows its library.
AC_DEFUN([MR_DRIVER],
  [PKG_CHECK_MODULES([$1], [$2 glib-2.0], [found=yes], [found=no])
   AS_IF([test $found = no], [AC_MSG_WARN([$2 is missing, so its driver is not built])])
   AM_CONDITIONAL([HAVE_$1], [test $found = yes])])
MR_DRIVER([CURL], [libcurl >= 7.87])
MR_DRIVER([AMQP], [libqpid-proton openssl])
MR_DRIVER([ISAL], [libisal])
MR_DRIVER([NETTLE], [nettle >= 3.4 nettle < 4])
MR_DRIVER([ARCHIVE], [libarchive])
MR_DRIVER([WEB_SERVER], [libmicrohttpd >= 0.9.75])
MR_DRIVER([SQLITE], [sqlite3 >= 3.37])
MR_DRIVER([POSTGRESQL], [libpq >= 14])
MR_DRIVER([MARIADB], [libmariadb >= 3.3])
MR_DRIVER([ODBC], [odbc odbcinst])
MR_DRIVER([XSLT], [libexslt libxslt])

AC_ARG_WITH([driver-packages],
  [AS_HELP_STRING([--with-driver-packages=PREFIX], [say that a missing driver is in the package PREFIXNAME])])
AS_IF([test "$with_driver_packages" != no], [AC_SUBST([DRIVER_PACKAGES], [$with_driver_packages])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AS_IF([test "$enable_werror" = yes], [AC_SUBST([WERROR], [-Werror])])

AM_CONDITIONAL([SANITIZED], [case $CFLAGS in *-fsanitize*) ;; *) false ;; esac])
AM_CONDITIONAL([X86_64], [test "$host_cpu" = x86_64])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
