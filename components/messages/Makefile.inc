component_sources += \
	components/messages/message-input.c \
	components/messages/message-output.c

libmillrace_a_SOURCES += \
	components/messages/broker.c components/messages/broker.h \
	components/messages/sender.c components/messages/sender.h
