import { Handle, Position, type NodeProps } from "@xyflow/react";
import { CircleAlert } from "lucide-react";
import { Fragment, memo, useState } from "react";
import type { Balance } from "../graph/balance";
import { PORT_HEIGHT } from "../graph/geometry";
import { REJECT } from "../graph/job";
import { showDock } from "../store/store";
import { classes, TextInput } from "../ui/controls";
import { counted } from "../ui/format";
import { renameStep } from "./actions";
import { currentJob } from "./current";
import { OUTPUT, TRIGGER_OUT, type StepNode } from "./drawing";
import { StepIcon } from "./icons";
import { focusCanvas, useCanvas } from "./state";

function NameField({ stepKey, id }: { stepKey: string; id: string }) {
  const [name, setName] = useState(id);
  const close = () =>
    useCanvas.setState(({ renaming }) => ({ renaming: renaming === stepKey ? null : renaming }));
  const commit = () => renameStep(currentJob()?.byKey.get(stepKey)?.element.path ?? [], name.trim());

  return (
    <TextInput
      label="Name of the step"
      className="step-name-field nodrag"
      value={name}
      autoFocus
      onChange={setName}
      onFocus={(event) => event.target.select()}
      onBlur={() => {
        if (useCanvas.getState().renaming === stepKey) void commit().then(close);
      }}
      onKeyDown={({ key }) => {
        if (key === "Escape") close();
        if (key === "Escape" || key === "Enter") focusCanvas();
      }}
    />
  );
}

/** A long name is cut in the middle, since names that are alike differ at their ends. */
function Name({ name }: { name: string }) {
  const letters = Array.from(name);
  return (
    <b>
      <span className="clip">{letters.slice(0, -4).join("")}</span>
      {letters.slice(-4).join("")}
    </b>
  );
}

function BalanceLine({ balance: { total, parts }, failure }: { balance: Balance; failure?: string }) {
  return (
    <div className="step-balance" title={failure}>
      {total}
      {parts.map(({ text, bad }, index) => (
        <Fragment key={text}>
          {index ? " + " : " = "}
          <span className={classes(bad && "bad")}>{text}</span>
        </Fragment>
      ))}
      {failure && !parts.some(({ bad }) => bad) && <span className="bad">, failed</span>}
    </div>
  );
}

const Card = memo(function Card({ stepKey, data }: { stepKey: string; data: StepNode["data"] }) {
  const { id, title, subtitle, component, shape, ports, problems, balance, failure } = data;
  const renaming = useCanvas((state) => state.renaming === stepKey);

  return (
    <div
      id={`step-${stepKey}`}
      className={classes("step", problems.length > 0 && "broken", !component && "unknown")}
    >
      <div className="step-head" title={`${id}\n${component?.summary ?? subtitle}`}>
        <StepIcon component={component} />
        <div className="step-words">
          {renaming ? <NameField stepKey={stepKey} id={id} /> : <Name name={title} />}
          <small className="clip">{subtitle}</small>
        </div>
      </div>
      {(["inputs", "outputs"] as const).map((side) =>
        shape[side].map(
          ({ key, label, y }) =>
            label && (
              <span
                key={side + key}
                className={classes(
                  "step-port clip",
                  side,
                  label === REJECT && "bad",
                  label.startsWith("+") && "spare",
                )}
                style={{ top: y - PORT_HEIGHT / 2 }}
                title={label}
              >
                {label}
              </span>
            ),
        ),
      )}
      {ports.map(({ id: port, type, position, x, y, title, shy }) => (
        <Handle
          key={port}
          id={port}
          type={type}
          position={position}
          role="button"
          aria-label={title}
          data-hint={position === Position.Bottom ? (port === TRIGGER_OUT ? "trigger" : REJECT) : undefined}
          className={classes(
            shy && "shy",
            port === OUTPUT + REJECT && "bad",
            !port.includes(":") && "trigger",
          )}
          isConnectableStart={position !== Position.Top}
          style={{ left: x, top: y }}
        />
      ))}
      {problems.length > 0 && (
        <button
          type="button"
          tabIndex={-1}
          className="step-problems"
          aria-label={counted(problems.length, "problem")}
          title={problems.join("\n")}
          onClick={() => showDock("problems")}
        >
          <CircleAlert />
          {problems.length}
        </button>
      )}
      {balance && <BalanceLine balance={balance} failure={failure} />}
    </div>
  );
});

export function StepCard({ id, data }: NodeProps<StepNode>) {
  return <Card stepKey={id} data={data} />;
}
