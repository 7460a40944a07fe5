/** Turns what was found out about a file into a job that reads it. */
import { Workflow } from "lucide-react";
import { useState } from "react";
import { messageOf } from "../api/client";
import { Draft } from "../document/draft";
import type { JobDocument, XmlElement } from "../document/parse";
import { nameOf } from "../files/folder";
import { createJob, leave } from "../files/session";
import { useDesigner } from "../store/store";
import { Button, TextInput } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import type { Summary } from "./bench";

interface MakeJobProps {
  document: JobDocument;
  step: XmlElement;
  summary: Summary;
}

/** A job that runs every night should not have to work its format out. */
function textOf({ document, step, summary }: MakeJobProps, name: string): string {
  const draft = new Draft(document);
  draft.set([], "name", name);
  if (summary.isDecided)
    for (const [param, value] of Object.entries(summary.workedOut)) draft.set(step.path, param, value);
  return draft.document.text;
}

function NameDialog({ onClose, ...props }: MakeJobProps & { onClose: () => void }) {
  const [name, setName] = useState(nameOf(props.summary.file ?? "").replace(/\..*/, ""));
  const [refusal, setRefusal] = useState("");
  const stem = name.trim().replace(/\.xml$/, "");
  const submit = () => {
    if (stem.includes("/"))
      setRefusal("It is saved at the top of the folder, from where it names its files.");
    else
      createJob(`${stem}.xml`, textOf(props, stem)).catch((error: unknown) => setRefusal(messageOf(error)));
  };

  return (
    <Dialog
      title="Make a job"
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" look="primary" disabled={!stem}>
          Create
        </Button>
      }
    >
      <TextInput
        label="Name of the job"
        value={name}
        aria-invalid={!!refusal}
        onFocus={(event) => event.target.select()}
        onChange={(value) => {
          setName(value);
          setRefusal("");
        }}
      />
      <p role={refusal ? "alert" : undefined} className={refusal ? "workbench-refusal" : "muted"}>
        {refusal || `It is saved as ${stem}.xml, with one step that reads the file as it is shown here.`}
      </p>
    </Dialog>
  );
}

export function MakeJob(props: MakeJobProps) {
  const hasJob = useDesigner((state) => !!state.file);
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button
        look={hasJob ? undefined : "primary"}
        icon={Workflow}
        onClick={() => leave(() => setAsking(true))}
      >
        Make a job
      </Button>
      {isAsking && <NameDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}
