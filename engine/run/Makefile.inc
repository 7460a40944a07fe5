libmillrace_a_SOURCES += \
	engine/run/action.c \
	engine/run/ancestry.c \
	engine/run/attempts.c engine/run/attempts.h \
	engine/run/balance.c engine/run/balance.h \
	engine/run/bind.c \
	engine/run/chain.c \
	engine/run/child.c engine/run/child.h \
	engine/run/cluster-hooks.h \
	engine/run/cluster/assignment.c \
	engine/run/cluster/bounds.c engine/run/cluster/bounds.h \
	engine/run/cluster/cluster.h \
	engine/run/cluster/parcels.c engine/run/cluster/parcels.h \
	engine/run/cluster/pass.c engine/run/cluster/pass.h \
	engine/run/cluster/post.c engine/run/cluster/post.h \
	engine/run/cluster/refusals.c \
	engine/run/cluster/snapshot.c engine/run/cluster/snapshot.h \
	engine/run/cluster/spread.c \
	engine/run/cluster/wire.c engine/run/cluster/wire.h \
	engine/run/commit.c engine/run/commit.h \
	engine/run/component.h \
	engine/run/contexts.c \
	engine/run/declared.c engine/run/declared.h \
	engine/run/deliver.c \
	engine/run/elements.c \
	engine/run/endless.c engine/run/endless.h \
	engine/run/endless-check.c \
	engine/run/event.h \
	engine/run/exchange.c engine/run/exchange.h \
	engine/run/fill.c engine/run/fill.h \
	engine/run/finding.c engine/run/finding.h \
	engine/run/flows.c \
	engine/run/graph.c \
	engine/run/job.c \
	engine/run/layout.c \
	engine/run/ledgers.c \
	engine/run/node.c engine/run/node.h \
	engine/run/param.c engine/run/param.h \
	engine/run/partition.c engine/run/partition.h \
	engine/run/paths.c engine/run/paths.h \
	engine/run/pieces.c \
	engine/run/plan.c engine/run/plan.h \
	engine/run/preview.c engine/run/preview.h \
	engine/run/preview-caps.c \
	engine/run/preview-guard.c \
	engine/run/previewer.h \
	engine/run/proposal.c engine/run/proposal.h \
	engine/run/prune.c \
	engine/run/publish.c \
	engine/run/rebind.c engine/run/rebind.h \
	engine/run/rejects.c engine/run/rejects.h \
	engine/run/routines.c \
	engine/run/row-by-row.c \
	engine/run/run.c engine/run/run.h \
	engine/run/scheduler.c \
	engine/run/sequels.c engine/run/sequels.h \
	engine/run/setting.c engine/run/setting.h \
	engine/run/settle.c \
	engine/run/shared.c engine/run/shared.h \
	engine/run/sketch.c engine/run/sketch.h \
	engine/run/step.c \
	engine/run/split.c engine/run/split.h \
	engine/run/state.c engine/run/state.h \
	engine/run/step-paths.c engine/run/step-paths.h \
	engine/run/subjob.c \
	engine/run/task.c engine/run/task.h \
	engine/run/template.c engine/run/template.h \
	engine/run/todos.c \
	engine/run/trace.c engine/run/trace.h \
	engine/run/transaction.c engine/run/transaction.h \
	engine/run/triggers.c \
	engine/run/turn.c \
	engine/run/rename/changes.c engine/run/rename/columns.c engine/run/rename/labels.c \
	engine/run/rename/origins.c engine/run/rename/rename.c engine/run/rename/rename.h \
	engine/run/rename/renaming.h \
	engine/run/survey.c engine/run/survey.h \
	engine/run/visible.c \
	engine/run/vet.c engine/run/vet.h
