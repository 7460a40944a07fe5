import { Play } from "lucide-react";
import { memo } from "react";
import type { StepCounts } from "../api/types";
import { currentJob } from "../canvas/current";
import { captionOf } from "../graph/caption";
import { reveal, showDock, useDesigner } from "../store/store";
import { Banner, Button, classes, Empty } from "../ui/controls";
import { counted, formatCount } from "../ui/format";
import { Contexts } from "./Contexts";
import { useRun } from "./store";

function duration(seconds: number): string {
  return seconds < 1 ? `${Math.round(seconds * 1000)} ms` : `${seconds.toFixed(1)} s`;
}

function Outcome() {
  const { phase, path, milliseconds, reading, percent, exitCode, error, lines } = useRun();
  const other = useDesigner((state) => (state.file?.path === path ? "" : `${path ?? ""}: `));
  const time = duration(milliseconds / 1000);
  const printed = lines.length - Number(lines.at(-1) === "");
  const actions = printed > 0 && (
    <Button look="quiet" onClick={() => showDock("console")}>
      {counted(printed, "line")} in the console
    </Button>
  );
  const reason = lines
    .findLast((line) => line.startsWith("millrace: error: "))
    ?.replace("millrace: error: ", "");
  const [tone, words] = (
    {
      idle: ["plain", ""],
      running: ["accent", `Running for ${time}${reading ? `. ${reading} has read ${percent ?? 0}%` : ""}`],
      stopping: ["warning", "Stopping"],
      stopped: ["warning", `Stopped after ${time}. The unfinished subjob has changed nothing.`],
      done: ["ok", `Done in ${time}`],
      failed: ["error", error ?? `Failed after ${time}, with exit code ${exitCode ?? 1}. ${reason ?? ""}`],
    } as const
  )[phase];
  return (
    <Banner tone={tone} actions={actions}>
      {other}
      {words}
    </Banner>
  );
}

function revealStep(id: string): void {
  const step = useDesigner.getState().analysis?.steps.find((each) => each.id === id);
  if (step) reveal(step.element);
}

const StepRow = memo(function StepRow({ step }: { step: StepCounts }) {
  const path = useRun((run) => run.path);
  const title = useDesigner((state) => {
    const job = state.file?.path === path ? currentJob(state) : undefined;
    const drawn = job?.byKey.get(step.id);
    return job && drawn ? captionOf(job, drawn).title : step.id;
  });
  const tallies = Object.entries(step.counts).map(([what, count]) => `${formatCount(count)} ${what}`);
  const count = (value: number) => (value ? formatCount(value) : "");
  return (
    <tr className={classes(!step.runs && "muted")}>
      <th scope="row">
        <button type="button" className="clip" title={step.id} onClick={() => revealStep(step.id)}>
          {title}
        </button>
      </th>
      <td className="run-number">{step.runs ? formatCount(step.NB_LINE) : "not run"}</td>
      <td className="run-number">{count(step.filtered)}</td>
      <td className="run-number run-bad">{count(step.rejected)}</td>
      <td className="run-number muted">{step.runs ? duration(step.seconds) : ""}</td>
      <td>
        {step.ERROR_MESSAGE !== null && <p className="run-bad">{step.ERROR_MESSAGE}</p>}
        {tallies.length > 0 && <p className="muted">{tallies.join(", ")}</p>}
      </td>
    </tr>
  );
});

function Steps() {
  const steps = useRun((run) => run.steps);
  const notes = useRun((run) => run.notes);
  return (
    <div className="run-scroller">
      {steps.length > 0 && (
        <table className="run-steps" aria-label="Steps of the run">
          <thead>
            <tr>
              <th>Step</th>
              <th className="run-number">NB_LINE</th>
              <th className="run-number">Filtered</th>
              <th className="run-number">Rejected</th>
              <th className="run-number">Work</th>
              <th>ERROR_MESSAGE and other counts</th>
            </tr>
          </thead>
          <tbody>
            {steps.map((step) => (
              <StepRow key={step.id} step={step} />
            ))}
          </tbody>
        </table>
      )}
      {notes.map((note) => (
        <Banner key={note}>{note}</Banner>
      ))}
    </div>
  );
}

export function RunTab() {
  const idle = useRun((run) => run.phase === "idle");
  return (
    <div className="run">
      <div className="run-results">
        {idle ? (
          <Empty icon={Play} title="The job has not run yet">
            Run writes the job's outputs for real, with what is not saved too. To only look at rows, use
            Preview.
          </Empty>
        ) : (
          <>
            <Outcome />
            <Steps />
          </>
        )}
      </div>
      <Contexts />
    </div>
  );
}
