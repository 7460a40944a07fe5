/** What stands in a preview's way, and what it has done without. */
import { CircleAlert, DatabaseZap, ShieldCheck } from "lucide-react";
import { reveal } from "../store/store";
import { Banner, Button, Empty } from "../ui/controls";
import { refresh } from "./store";
import { stepWithId } from "./target";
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

/** In place of the rows. `selected` is the step that is, and so need not be gone to. */
export function Hindrance(props: { obstacle: Obstacle; effects: string[]; from: string; selected: string }) {
  const { obstacle, effects, from, selected } = props;
  const { kind, step, message } = obstacle;
  const goTo = <GoToButton id={step === selected ? null : step} />;

  return (
    <Empty
      icon={ICONS[kind]}
      title={wordObstacle(obstacle)}
      actions={kind === "server" ? <ConnectButton from={from} /> : goTo}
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
