/** What stands in a preview's way, and what it has done without. */
import { CircleAlert, DatabaseZap, ShieldCheck } from "lucide-react";
import { reveal } from "../store/store";
import { Banner, Button, Empty } from "../ui/controls";
import { refresh } from "./store";
import { choose, stepWithId, type Target } from "./target";
import type { Obstacle, Preview } from "./types";
import { sentence, wordCut, wordObstacle } from "./wording";

const ICONS = { effect: ShieldCheck, server: DatabaseZap, problem: CircleAlert, failure: CircleAlert };

export function ConnectButton({ from }: { from: string }) {
  return <Button onClick={() => void refresh(from, true)}>Connect and preview</Button>;
}

function GoToButton({ id }: { id: string | null }) {
  const step = id === null ? undefined : stepWithId(id);
  return step && <Button onClick={() => reveal(step.element.path)}>Go to {id}</Button>;
}

function WayOut({ obstacle: { kind, step }, target }: { obstacle: Obstacle; target: Target }) {
  const input = target.choices.find(({ isInput }) => isInput);
  if (kind === "server") return <ConnectButton from={target.chosen.from} />;
  if (step !== target.step) return <GoToButton id={step} />;
  return input && <Button onClick={() => choose(target, input.from)}>Preview its input</Button>;
}

/** In place of the rows. */
export function Hindrance({
  obstacle,
  effects,
  target,
}: {
  obstacle: Obstacle;
  effects: string[];
  target: Target;
}) {
  const { kind, message } = obstacle;
  return (
    <Empty
      icon={ICONS[kind]}
      title={wordObstacle(obstacle)}
      actions={<WayOut obstacle={obstacle} target={target} />}
    >
      {kind === "server"
        ? "It is reached only when you ask, and nothing there is changed."
        : kind === "effect"
          ? `${sentence(message)} Run the job to see what follows it.`
          : message}
      {kind === "failure" && effects.length > 0 && (
        <span className="preview-aside">
          A run would first come to {effects.join(", ")}, which a preview leaves out.
        </span>
      )}
    </Empty>
  );
}

/** Above the rows: what may make them differ from a run's. */
export function Caveats({ preview: { obstacle, cuts, leftOut } }: { preview: Preview }) {
  const lookups = cuts.filter(({ lookup }) => lookup);
  return (
    <>
      {obstacle && (
        <Banner tone="error" actions={<GoToButton id={obstacle.step} />}>
          {wordObstacle(obstacle)}, so rows may be missing: {obstacle.message}
        </Banner>
      )}
      {lookups.length > 0 && (
        <Banner tone="warning">
          Rows are looked up in only {lookups.map(wordCut).join(" and ")}, so some may miss a match that a run
          would find.
        </Banner>
      )}
      {leftOut.map(({ step, message }) => (
        <Banner key={step} tone="warning" actions={<GoToButton id={step} />}>
          These rows may depend on what comes of {step}, which was left out: {message}
        </Banner>
      ))}
    </>
  );
}
