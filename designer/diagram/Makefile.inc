millrace_SOURCES += \
	designer/diagram/arrange.c \
	designer/diagram/diagram.c designer/diagram/diagram.h \
	designer/diagram/mermaid.c \
	designer/diagram/svg.c
