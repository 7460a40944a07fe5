libmillrace_a_SOURCES += \
	engine/expr/check/arrays.c \
	engine/expr/check/assignments.c \
	engine/expr/check/calls.c \
	engine/expr/check/checker.c engine/expr/check/checker.h \
	engine/expr/check/conversions.c \
	engine/expr/check/dates.c \
	engine/expr/check/lambdas.c \
	engine/expr/check/locals.c \
	engine/expr/check/loops.c \
	engine/expr/check/mentions.c engine/expr/check/mentions.h engine/expr/mention.h \
	engine/expr/check/names.c \
	engine/expr/check/operators.c \
	engine/expr/check/pipelines.c \
	engine/expr/check/program.c \
	engine/expr/check/routines.c \
	engine/expr/check/scope.c engine/expr/check/scope.h \
	engine/expr/check/puts.c \
	engine/expr/check/sharing.c \
	engine/expr/check/statements.c \
	engine/expr/check/types.c \
	engine/expr/code.h \
	engine/expr/collections/arrays.c \
	engine/expr/collections/builder.c \
	engine/expr/collections/collection.c engine/expr/collections/collection.h \
	engine/expr/collections/counter.c \
	engine/expr/collections/joiner.c \
	engine/expr/collections/list.c \
	engine/expr/collections/map.c \
	engine/expr/collections/optional.c \
	engine/expr/collections/table.c \
	engine/expr/collections/text-map.c engine/expr/collections/text-map.h \
	engine/expr/completion.c engine/expr/completion.h \
	engine/expr/env.c engine/expr/env.h \
	engine/expr/eval/eval.c engine/expr/eval/eval.h \
	engine/expr/eval/interpret.c engine/expr/eval/interpret.h \
	engine/expr/eval/machine.c engine/expr/eval/machine.h \
	engine/expr/eval/shortcuts.c \
	engine/expr/eval/tree.h \
	engine/expr/eval/vector.c engine/expr/eval/vector.h \
	engine/expr/expr.c engine/expr/expr.h \
	engine/expr/kind.c engine/expr/kind.h \
	engine/expr/library/arithmetic.c \
	engine/expr/library/bigdecimal.c \
	engine/expr/library/biginteger.c \
	engine/expr/library/boxed.c \
	engine/expr/library/cache.c engine/expr/library/cache.h \
	engine/expr/library/calendar.c \
	engine/expr/library/case.c \
	engine/expr/library/cast.c \
	engine/expr/library/characters.c \
	engine/expr/library/charset.c \
	engine/expr/library/compare.c \
	engine/expr/library/date.c \
	engine/expr/library/digest.c \
	engine/expr/library/format.c \
	engine/expr/library/function.c engine/expr/library/function.h \
	engine/expr/library/io/files.c \
	engine/expr/library/io/io.h \
	engine/expr/library/io/paths.c \
	engine/expr/library/io/properties.c \
	engine/expr/library/io/streams.c \
	engine/expr/library/json/from-xml.c engine/expr/library/json/json.h \
	engine/expr/library/json/text.c engine/expr/library/json/values.c \
	engine/expr/library/locale.c \
	engine/expr/library/matcher.h \
	engine/expr/library/math.c \
	engine/expr/library/measures.c \
	engine/expr/library/number-format.c \
	engine/expr/library/number-pattern.c engine/expr/library/number-pattern.h \
	engine/expr/library/object.c \
	engine/expr/library/operators.h \
	engine/expr/library/pattern.c \
	engine/expr/library/platform.c engine/expr/library/platform.h \
	engine/expr/library/random.c \
	engine/expr/library/regex-syntax.c engine/expr/library/regex-syntax.h \
	engine/expr/library/regex.c engine/expr/library/regex.h \
	engine/expr/library/stopping.h \
	engine/expr/library/string-utils.c \
	engine/expr/library/string.c \
	engine/expr/library/system.c \
	engine/expr/library/table.c engine/expr/library/table.h \
	engine/expr/library/talend/date-text.c \
	engine/expr/library/talend/dates.c \
	engine/expr/library/talend/fields.c \
	engine/expr/library/talend/generator.c \
	engine/expr/library/talend/numbers.c \
	engine/expr/library/talend/sequence.c \
	engine/expr/library/talend/strings.c \
	engine/expr/library/talend/talend.h \
	engine/expr/library/talend/type-convert.c \
	engine/expr/library/time/amounts.c \
	engine/expr/library/time/moment.c engine/expr/library/time/moment.h \
	engine/expr/library/time/text.c \
	engine/expr/library/values.c engine/expr/library/values.h \
	engine/expr/library/xml.h \
	engine/expr/objects/array.c engine/expr/objects/array.h \
	engine/expr/objects/blocks.c engine/expr/objects/blocks.h \
	engine/expr/objects/cell.c engine/expr/objects/cell.h \
	engine/expr/objects/class.c engine/expr/objects/class.h \
	engine/expr/objects/exception.c engine/expr/objects/exception.h \
	engine/expr/objects/heap.c engine/expr/objects/heap.h \
	engine/expr/objects/methods.c \
	engine/expr/routine.c engine/expr/routine.h \
	engine/expr/puts.c engine/expr/puts.h \
	engine/expr/sequences.c engine/expr/sequences.h \
	engine/expr/syntax/lexer.c engine/expr/syntax/lexer.h \
	engine/expr/syntax/list.c engine/expr/syntax/list.h \
	engine/expr/syntax/members.c \
	engine/expr/syntax/outline.c \
	engine/expr/syntax/parser.c engine/expr/syntax/parser.h \
	engine/expr/syntax/parsing.h \
	engine/expr/syntax/source.c engine/expr/syntax/source.h \
	engine/expr/syntax/statements.c \
	engine/expr/syntax/types.c \
	engine/expr/utf16.c engine/expr/utf16.h \
	engine/expr/variables.c engine/expr/variables.h
