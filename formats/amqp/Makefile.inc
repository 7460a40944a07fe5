libmillrace_a_SOURCES += \
	formats/amqp/atom.c formats/amqp/atom.h \
	formats/amqp/message.c formats/amqp/message.h \
	formats/amqp/writer.c formats/amqp/writer.h
