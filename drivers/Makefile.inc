# A driver is built if configure found its library; see engine/io/driver.h.
driverexecdir = $(pkglibdir)
driverexec_PROGRAMS =

if HAVE_AMQP
driverexec_PROGRAMS += drivers/amqp.so
drivers_amqp_so_SOURCES = drivers/amqp.c drivers/amqp-wire.c drivers/amqp-wire.h
drivers_amqp_so_CFLAGS = $(AM_CFLAGS) $(AMQP_CFLAGS)
drivers_amqp_so_LDFLAGS = -shared -pthread
drivers_amqp_so_LDADD = $(AMQP_LIBS)
endif

if HAVE_ARCHIVE
driverexec_PROGRAMS += drivers/archive.so
drivers_archive_so_SOURCES = drivers/archive.c
drivers_archive_so_CFLAGS = $(AM_CFLAGS) $(ARCHIVE_CFLAGS)
drivers_archive_so_LDFLAGS = -shared
drivers_archive_so_LDADD = $(ARCHIVE_LIBS)
endif

if HAVE_CURL
driverexec_PROGRAMS += drivers/curl.so
drivers_curl_so_SOURCES = drivers/curl.c
drivers_curl_so_CFLAGS = $(AM_CFLAGS) $(CURL_CFLAGS)
drivers_curl_so_LDFLAGS = -shared
drivers_curl_so_LDADD = $(CURL_LIBS)
endif

if HAVE_ISAL
driverexec_PROGRAMS += drivers/isal.so
drivers_isal_so_SOURCES = drivers/isal.c
drivers_isal_so_CFLAGS = $(AM_CFLAGS) $(ISAL_CFLAGS)
drivers_isal_so_LDFLAGS = -shared
drivers_isal_so_LDADD = $(ISAL_LIBS)
endif

if HAVE_NETTLE
driverexec_PROGRAMS += drivers/nettle.so
drivers_nettle_so_SOURCES = drivers/nettle.c
drivers_nettle_so_CFLAGS = $(AM_CFLAGS) $(NETTLE_CFLAGS)
drivers_nettle_so_LDFLAGS = -shared
drivers_nettle_so_LDADD = $(NETTLE_LIBS)
endif

if HAVE_POSTGRESQL
driverexec_PROGRAMS += drivers/postgresql.so
drivers_postgresql_so_SOURCES = drivers/postgresql/connection.c \
	drivers/postgresql/copy.c drivers/postgresql/copy.h drivers/postgresql/cursor.c \
	drivers/postgresql/cursor.h drivers/errand.c drivers/errand.h \
	drivers/postgresql/link.c drivers/postgresql/link.h drivers/postgresql/login.c \
	drivers/postgresql/parameters.c drivers/postgresql/parameters.h drivers/postgresql/statement.c \
	drivers/postgresql/statement.h drivers/postgresql/types.c drivers/postgresql/types.h
drivers_postgresql_so_CFLAGS = $(AM_CFLAGS) $(POSTGRESQL_CFLAGS)
drivers_postgresql_so_LDFLAGS = -shared -pthread
drivers_postgresql_so_LDADD = $(POSTGRESQL_LIBS)
endif

if HAVE_MARIADB
driverexec_PROGRAMS += drivers/mariadb.so
drivers_mariadb_so_SOURCES = drivers/mariadb/connection.c drivers/mariadb/login.c drivers/mariadb/mariadb.h \
	drivers/mariadb/read.c drivers/mariadb/write.c drivers/sql-common.h
drivers_mariadb_so_CFLAGS = $(AM_CFLAGS) $(MARIADB_CFLAGS:-I%=-isystem %)
drivers_mariadb_so_LDFLAGS = -shared
drivers_mariadb_so_LDADD = $(MARIADB_LIBS)
endif

if HAVE_ODBC
driverexec_PROGRAMS += drivers/odbc.so
drivers_odbc_so_SOURCES = drivers/errand.c drivers/errand.h drivers/odbc/calls.c drivers/odbc/connection.c \
	drivers/odbc/odbc.h drivers/odbc/products.c drivers/odbc/read.c drivers/odbc/write.c drivers/sql-common.h
drivers_odbc_so_CFLAGS = $(AM_CFLAGS) $(ODBC_CFLAGS)
drivers_odbc_so_LDFLAGS = -shared -pthread
drivers_odbc_so_LDADD = $(ODBC_LIBS)
endif

if HAVE_XSLT
driverexec_PROGRAMS += drivers/xslt.so
drivers_xslt_so_SOURCES = drivers/xslt.c
drivers_xslt_so_CFLAGS = $(AM_CFLAGS) $(XSLT_CFLAGS)
drivers_xslt_so_LDFLAGS = -shared
drivers_xslt_so_LDADD = $(XSLT_LIBS)
endif

if HAVE_SQLITE
driverexec_PROGRAMS += drivers/sqlite.so
drivers_sqlite_so_SOURCES = drivers/sqlite/connection.c drivers/sqlite/read.c drivers/sqlite/sqlite.h \
	drivers/sqlite/write.c
drivers_sqlite_so_CFLAGS = $(AM_CFLAGS) $(SQLITE_CFLAGS)
drivers_sqlite_so_LDFLAGS = -shared
drivers_sqlite_so_LDADD = $(SQLITE_LIBS)
endif

if HAVE_WEB_SERVER
driverexec_PROGRAMS += drivers/web-server.so
drivers_web_server_so_SOURCES = drivers/web-server.c
drivers_web_server_so_CFLAGS = $(AM_CFLAGS) $(WEB_SERVER_CFLAGS)
drivers_web_server_so_LDFLAGS = -shared
drivers_web_server_so_LDADD = $(WEB_SERVER_LIBS)
endif

BUILT_SOURCES += engine/io/driver-folder.h
CLEANFILES += engine/io/driver-folder.h
engine/io/driver-folder.h: Makefile
	$(AM_V_GEN)$(MKDIR_P) engine/io && printf '#define %s "%s"\n' \
		MR_DRIVER_FOLDER '$(driverexecdir)' MR_DRIVER_PACKAGES '$(DRIVER_PACKAGES)' >$@
