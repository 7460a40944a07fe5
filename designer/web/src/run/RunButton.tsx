import { Play, Square } from "lucide-react";
import { showDock, useDesigner } from "../store/store";
import { useCommands } from "../ui/commands";
import { Button } from "../ui/controls";
import { counted } from "../ui/format";
import { notify } from "../ui/notices";
import { isRunning, startRun, stopRun, useRun } from "./store";

function runUnlessBroken(): void {
  const { syntaxError, analysis, analysedText, text } = useDesigner.getState();
  const problems = syntaxError ? 1 : analysedText === text ? (analysis?.problems.length ?? 0) : 0;
  if (!problems) return void startRun();
  notify(`The job has ${counted(problems, "problem")} to put right before it can run.`, "warning");
  showDock("problems");
}

export function RunButton() {
  const running = useRun(isRunning);
  const stopping = useRun((run) => run.phase === "stopping");
  useCommands([
    { title: "Run", group: "Job", keys: ["Ctrl+Enter"], run: runUnlessBroken },
    { title: "Stop the run", group: "Job", keys: ["Ctrl+."], run: stopRun },
  ]);
  return running ? (
    <Button icon={Square} look="danger" title="Stop the run (Ctrl+.)" onClick={stopRun}>
      {stopping ? "Stop at once" : "Stop"}
    </Button>
  ) : (
    <Button
      icon={Play}
      look="primary"
      title="Run the job, and write its outputs (Ctrl+Enter)"
      onClick={runUnlessBroken}
    >
      Run
    </Button>
  );
}
