component_sources += \
	components/network/ftp-close.c \
	components/network/ftp-connection.c \
	components/network/ftp-delete.c \
	components/network/ftp-exists.c \
	components/network/ftp-get.c \
	components/network/ftp-list.c \
	components/network/ftp-put.c \
	components/network/ftp-rename.c \
	components/network/ftp-truncate.c \
	components/network/http-request.c \
	components/network/send-mail.c

libmillrace_a_SOURCES += \
	components/network/ftp-choice.c components/network/ftp-choice.h \
	components/network/ftp-params.c components/network/ftp-params.h \
	components/network/mail-text.c components/network/mail-text.h \
	components/network/request-params.c components/network/request-params.h \
	components/network/route-params.c components/network/route-params.h
