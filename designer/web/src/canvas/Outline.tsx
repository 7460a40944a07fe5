/** The subjobs and their steps in the order of the file, which is the order in which they get their turn. */
import { ArrowDown, ArrowUp, ListOrdered } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { captionOf } from "../graph/caption";
import { indexOf, subjobsOf, type Job, type Step } from "../graph/job";
import { select, useDesigner } from "../store/store";
import { classes, Empty, IconButton } from "../ui/controls";
import { reorderSteps } from "./actions";
import { currentJob } from "./current";
import { StepIcon } from "./icons";

/** Moves whole subjobs past the next subjob, and other steps past the next step of theirs. */
export function moveInOrder(job: Job, steps: Step[], by: number): void {
  const subjobs = subjobsOf(job);
  const home = subjobs.find((members) => members.some((step) => steps.includes(step)));
  if (!home) return;
  const units = home.every((step) => steps.includes(step)) ? subjobs : home.map((step) => [step]);
  const isMoved = (unit: Step[]) => unit.some((step) => steps.includes(step));
  const passed =
    by < 0 ? units[units.findIndex(isMoved) - 1]?.[0] : units[units.findLastIndex(isMoved) + 1]?.at(-1);
  if (passed) reorderSteps(steps.map(indexOf), indexOf(passed) + (by < 0 ? 0 : 1));
}

interface LineProps {
  job: Job;
  steps: Step[];
  name: string;
  selected: boolean;
  heading?: boolean;
  children: ReactNode;
}

function Line({ job, steps, name, selected, heading, children }: LineProps) {
  const onKeyDown = (event: KeyboardEvent<HTMLElement>) => {
    const by = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    const lines = [...document.querySelectorAll<HTMLElement>(".outline-name")];
    if (event.altKey) moveInOrder(job, steps, by);
    else lines[lines.indexOf(event.currentTarget) + by]?.focus();
  };
  return (
    <div className={classes("outline-line", heading && "heading", selected && "selected")}>
      <button
        type="button"
        className="outline-name"
        tabIndex={heading ? 0 : -1}
        onKeyDown={onKeyDown}
        onClick={() => select(steps.map(({ element }) => element.path))}
      >
        {children}
      </button>
      {selected && (
        <>
          <IconButton
            icon={ArrowUp}
            label={`Move ${name} earlier`}
            keys="Alt+Up"
            onClick={() => moveInOrder(job, steps, -1)}
          />
          <IconButton
            icon={ArrowDown}
            label={`Move ${name} later`}
            keys="Alt+Down"
            onClick={() => moveInOrder(job, steps, 1)}
          />
        </>
      )}
    </div>
  );
}

export function Outline() {
  const job = useDesigner(currentJob);
  const selected = new Set(useDesigner((state) => state.selection).map((path) => path[0]));
  if (!job?.steps.length) return <Empty icon={ListOrdered} title="No steps yet" />;

  return (
    <div className="outline">
      <p className="muted">
        Subjobs run in this order, unless a trigger starts them. Branches get each row in this order.
      </p>
      {subjobsOf(job).map((steps, index) => {
        const trigger = job.triggers.find(({ target }) => steps.includes(target));
        const whole = steps.length > 1 && steps.every((step) => selected.has(indexOf(step)));
        return (
          <section key={steps[0]?.key} aria-label={`Subjob ${index + 1}`}>
            <Line job={job} steps={steps} name={`subjob ${index + 1}`} selected={whole} heading>
              <span className="caption clip">
                Subjob {index + 1}
                {trigger && `, on ${trigger.on} of ${captionOf(job, trigger.source).title}`}
              </span>
            </Line>
            {steps.map((step) => (
              <Line
                key={step.key}
                job={job}
                steps={[step]}
                name={captionOf(job, step).title}
                selected={!whole && selected.has(indexOf(step))}
              >
                <StepIcon component={step.component} />
                <span className="clip">{captionOf(job, step).title}</span>
              </Line>
            ))}
          </section>
        );
      })}
    </div>
  );
}
