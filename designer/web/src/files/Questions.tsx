/** What the user is asked about files: in dialogs, and in a banner over the job. */
import { useState } from "react";
import { ApiError, messageOf } from "../api/client";
import { attribute, lineAt } from "../document/parse";
import { showText, usePreferences } from "../shell/preferences";
import { undo } from "../store/edits";
import { useDesigner } from "../store/store";
import { Banner, Button, TextInput } from "../ui/controls";
import { Dialog } from "../ui/overlays";
import { folderOf, nameOf } from "./folder";
import { createJob, overwriteDisk, save, takeFromDisk, useSession } from "./session";

function close(): void {
  useSession.setState({ question: null });
}

/** A Talend job is saved beside its .item file, where the paths in it still lead to the same files. */
function NameDialog({ imports }: { imports: boolean }) {
  const { file, text, document } = useDesigner.getState();
  const [name, setName] = useState(imports ? (attribute(document?.root, "name") ?? "") : "");
  const [refusal, setRefusal] = useState("");
  const path = (imports ? folderOf(file?.path ?? "") : "") + name.trim().replace(/(\.xml)?$/, ".xml");
  const submit = () => {
    if (imports && name.includes("/")) setRefusal("It must stay in the folder of the Talend job.");
    else
      createJob(path, imports ? text : undefined).then(close, (error: unknown) =>
        setRefusal(
          error instanceof ApiError && error.status === 409 ? `${path} is there already.` : messageOf(error),
        ),
      );
  };

  return (
    <Dialog
      title={imports ? "Save as a Millrace job" : "New job"}
      onClose={close}
      onSubmit={submit}
      actions={
        <Button type="submit" look="primary" disabled={!name.trim()}>
          {imports ? "Save" : "Create"}
        </Button>
      }
    >
      <TextInput
        label="Name of the job"
        placeholder="Name of the job"
        value={name}
        aria-invalid={!!refusal}
        onFocus={(event) => event.target.select()}
        onChange={(value) => {
          setName(value);
          setRefusal("");
        }}
      />
      {refusal ? (
        <p role="alert" className="files-refusal">
          {refusal}
        </p>
      ) : (
        <p className="muted">
          {name.trim() ? `It is saved as ${path}.` : "A job is one XML file in this folder."}
          {imports && " The Talend file stays as it is."}
        </p>
      )}
    </Dialog>
  );
}

function LeaveDialog({ then }: { then: () => void }) {
  const path = useDesigner((state) => state.file?.path ?? "");
  const finish = (goOn: boolean) => {
    close();
    if (goOn) then();
  };
  return (
    <Dialog
      title={`Save ${nameOf(path)}?`}
      onClose={close}
      onSubmit={() => void save().then(finish)}
      actions={
        <>
          <Button look="danger" onClick={() => finish(true)}>
            Discard edits
          </Button>
          <Button type="submit" look="primary">
            Save
          </Button>
        </>
      }
    >
      <p>It has edits that are not saved.</p>
    </Dialog>
  );
}

export function FileDialogs() {
  const question = useSession((session) => session.question);
  if (!question) return null;
  return question.kind === "leave" ? (
    <LeaveDialog then={question.then} />
  ) : (
    <NameDialog imports={question.kind === "save-as"} />
  );
}

function SyntaxBanner() {
  const error = useDesigner((state) => state.syntaxError);
  const line = useDesigner(({ text, syntaxError }) => (syntaxError ? lineAt(text, syntaxError.offset) : 0));
  const drawn = useDesigner((state) => !!state.document);
  const canUndo = useDesigner((state) => state.past.length > 0);
  const hidden = usePreferences((preferences) => preferences.mode === "canvas");
  if (!error) return null;
  return (
    <Banner
      tone="warning"
      actions={
        <>
          {hidden && <Button onClick={showText}>Show the text</Button>}
          {canUndo && <Button onClick={undo}>Undo</Button>}
        </>
      }
    >
      Line {line}: {error.message} {drawn && "The canvas shows the job as it last could be read."}
    </Banner>
  );
}

export function FileBanners() {
  const file = useDesigner((state) => state.file);
  const conflict = useSession((session) => session.conflict);
  if (!file) return null;
  const name = nameOf(file.path);

  if (file.readOnly)
    return (
      <Banner tone="accent" actions={<Button onClick={() => void save()}>Save as a Millrace job</Button>}>
        This is a Talend job. It can be previewed and run, but not changed.
      </Banner>
    );
  return (
    <>
      {conflict === "gone" && (
        <Banner tone="warning" actions={<Button onClick={overwriteDisk}>Write it again</Button>}>
          {name} is no longer on disk.
        </Banner>
      )}
      {conflict && conflict !== "gone" && (
        <Banner
          tone="warning"
          actions={
            <>
              <Button onClick={takeFromDisk} title="Undo brings your edits back">
                Load the file
              </Button>
              <Button look="danger" onClick={overwriteDisk}>
                Replace it with mine
              </Button>
            </>
          }
        >
          {name} has changed on disk, and you have unsaved edits.
        </Banner>
      )}
      <SyntaxBanner />
    </>
  );
}
