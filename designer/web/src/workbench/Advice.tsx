/** What stands in the way of reading the file, and what to do about it. */
import { Wand2 } from "lucide-react";
import { useState } from "react";
import { useAnswer } from "../api/useAnswer";
import { attribute, type XmlElement } from "../document/parse";
import { labelOf } from "../forms/params";
import { Banner, Button } from "../ui/controls";
import { usePart, type Bench, type Diagnosis, type Summary } from "./bench";
import type { Subject } from "./subject";

const LINES_AROUND = 3;

/** The lines of a copybook around the place that a problem starts with, as in `accounts.cpy:12: …`. */
function Excerpt({ problem }: { problem: string }) {
  const [, path, line] = /^(.+?):(\d+):/.exec(problem) ?? [];
  const { answer } = useAnswer<{ text: string }>("read", path ? { path } : null);
  const first = Math.max(1, Number(line) - LINES_AROUND);
  const lines = answer?.text.split(/\r\n?|\n/).slice(first - 1, Number(line) + LINES_AROUND);
  if (!lines) return null;

  return (
    <div className="workbench-excerpt mono" role="group" aria-label={path}>
      {lines.map((text, index) => (
        <div key={index} aria-current={first + index === Number(line)}>
          <span>{first + index}</span>
          {text}
        </div>
      ))}
    </div>
  );
}

export function Problems({ step, summary }: { step: XmlElement; summary: Summary }) {
  const [first = ""] = summary.problems;
  const isDescribed = attribute(step, "copybook") ?? attribute(step, "xc2j") ?? step.children[0];

  if (!isDescribed)
    return <Banner tone="accent">Name a copybook on the left to see the fields of these bytes.</Banner>;
  return (
    <>
      {summary.problems.slice(0, 3).map((problem, index) => (
        <Banner key={index} tone="error">
          {problem}
        </Banner>
      ))}
      <Excerpt key={first} problem={first} />
    </>
  );
}

/** The engine names options as the command line has them, but here they are attributes. */
function withNames(text: string) {
  return text.split(/--([a-z-]+)/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

interface AdviceProps {
  bench: Bench;
  subject: Subject;
  step: XmlElement;
  summary: Summary;
  onApplied: () => void;
}

export function Advice({ bench, subject, step, summary, onApplied }: AdviceProps) {
  const { answer, waiting } = usePart<Diagnosis>(bench, { want: "diagnosis" });
  const [isUnfolded, setUnfolded] = useState(false);
  const cure = Object.entries(answer?.cure ?? {}).filter(
    ([name, value]) => value !== (attribute(step, name) ?? null),
  );
  const words = cure.map(([name, value]) => `${labelOf(name).toLowerCase()} ${value ?? "worked out"}`);
  const apply = () => {
    subject.change((draft) => cure.forEach(([name, value]) => draft.set(step.path, name, value)));
    onApplied();
  };

  return (
    <>
      {!!summary.notes?.length && <Banner>{summary.notes.join(". ")}</Banner>}
      {!!answer?.causes.length && (
        <Banner
          tone="warning"
          actions={
            <>
              <Button look="quiet" aria-expanded={isUnfolded} onClick={() => setUnfolded(!isUnfolded)}>
                {isUnfolded ? "Less" : "More"}
              </Button>
              {cure.length > 0 && (
                <Button icon={Wand2} disabled={waiting || subject.isLocked} onClick={apply}>
                  Read with {words.join(", ")}
                </Button>
              )}
            </>
          }
        >
          {summary.standIn &&
            `No rule says which 01 level each record is, so all are read as ${summary.standIn}. `}
          {summary.isUnframed && "No record format fits, so the file is cut into records of one length. "}
          {withNames(answer.causes.join(" "))}
          {isUnfolded && (
            <span className="workbench-findings muted">{withNames(answer.findings.join("\n"))}</span>
          )}
        </Banner>
      )}
    </>
  );
}
