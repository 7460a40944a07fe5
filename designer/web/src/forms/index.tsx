/** The side panel: the settings of what is selected, or of the job. */
import "./forms.css";
import { Binary, PanelRightOpen, PanelRightClose, Shuffle } from "lucide-react";
import type { Catalogue, Component, Param, StepFacts } from "../api/types";
import { renameStep } from "../canvas/actions";
import { StepIcon } from "../canvas/icons";
import { attribute, elementAt, type XmlElement } from "../document/parse";
import { RenamingInput } from "../rename/NameInput";
import { usePreferences } from "../shell/preferences";
import { componentNamed, factsOf } from "../store/analysis";
import { openView, reveal, useDesigner } from "../store/store";
import { Banner, Button, Empty, IconButton } from "../ui/controls";
import { useGridCommands } from "./Elements";
import { Field, Help } from "./Field";
import { Form } from "./Form";
import { labelOf } from "./params";
import { ProposalDialog } from "./ProposalDialog";
import { Schemas } from "./Schemas";

const MOST_BANNERS = 3;
const [NARROW, WIDE] = [360, 660];

/** A problem of one of the element's own attributes is at that field instead. */
function Remarks({ element }: { element: XmlElement }) {
  const analysis = useDesigner((state) => state.analysis);
  const [index] = element.path;
  const problems = (analysis?.problems ?? []).filter(
    (problem) =>
      problem.element?.[0] === index &&
      (!problem.attribute || problem.attribute === "id" || problem.element?.length !== element.path.length),
  );
  const notes = analysis?.notes.filter((note) => note.element?.[0] === index) ?? [];
  const remarks = [...problems, ...notes];

  return remarks.slice(0, MOST_BANNERS).map((remark, number) => {
    const inner = remark.element && remark.element.length > element.path.length ? remark.element : undefined;
    const show = inner && (
      <Button look="quiet" onClick={() => reveal(inner, remark.attribute)}>
        Show
      </Button>
    );
    return (
      <Banner key={number} tone={number < problems.length ? "error" : "plain"} actions={show}>
        {remark.message}
      </Banner>
    );
  });
}

function Widener() {
  const wide = usePreferences(({ sideWidth }) => sideWidth > (NARROW + WIDE) / 2);
  return (
    <IconButton
      icon={wide ? PanelRightClose : PanelRightOpen}
      label={wide ? "Narrow the panel" : "Widen the panel"}
      onClick={() => usePreferences.setState({ sideWidth: wide ? NARROW : Math.min(WIDE, innerWidth / 2) })}
    />
  );
}

function SpecialEditor({ element: { name, path: step } }: { element: XmlElement }) {
  if (name === "map")
    return (
      <Button icon={Shuffle} onClick={() => openView({ kind: "map", step })}>
        Open the map editor
      </Button>
    );
  return (
    name === "file-input-ebcdic" && (
      <Button icon={Binary} onClick={() => openView({ kind: "workbench", step })}>
        Open in the workbench
      </Button>
    )
  );
}

/** The job holds its contexts and routines as a step holds its columns. */
function jobParams(catalogue: Catalogue): Param[] {
  return catalogue.others
    .filter(({ name }) => name === "context" || name === "routine")
    .map(({ name, summary, table }) => ({
      name,
      kind: "elements",
      doc: summary,
      required: false,
      main: true,
      table,
    }));
}

function StepForm({
  element,
  component,
  catalogue,
}: {
  element: XmlElement;
  component?: Component;
  catalogue: Catalogue;
}) {
  const table = catalogue.tables[component?.table ?? -1] ?? [];
  const common = catalogue.tables[catalogue.common] ?? [];
  const from = common.find(({ name }) => name === "from");
  const port = component?.inputs[0];
  const hasInput = !!port || attribute(element, "from") !== undefined;

  return (
    <>
      <SpecialEditor element={element} />
      <Form
        element={element}
        table={table}
        common={common}
        except={["id", "from", ...(hasInput ? [] : ["as"])]}
      >
        {from && hasInput && (
          <Field element={element} param={{ ...from, kind: "inlet", required: !port?.optional }} />
        )}
      </Form>
    </>
  );
}

function Settings({
  element,
  facts,
  catalogue,
}: {
  element: XmlElement;
  facts?: StepFacts;
  catalogue: Catalogue;
}) {
  const component = componentNamed(catalogue, element.name);
  const isStep = !component || catalogue.components.includes(component);
  const table = catalogue.tables[component?.table ?? -1] ?? [];

  return (
    <>
      <header className="toolbar forms-head">
        {isStep && <StepIcon component={component} />}
        {isStep ? (
          <RenamingInput
            label="Step name"
            className="forms-name"
            value={attribute(element, "id") ?? facts?.id ?? ""}
            rename={(id) => renameStep(element.path, id)}
          />
        ) : (
          <h2>{labelOf(element.name)}</h2>
        )}
        <Widener />
      </header>
      <div className="forms-body">
        <div className="forms-about">
          {isStep && <code>{element.name}</code>}
          {element.path.length > 0 && <Help text={component?.summary ?? ""} />}
        </div>
        {isStep ? (
          <StepForm element={element} component={component} catalogue={catalogue} />
        ) : (
          <Form element={element} table={element.path.length ? table : [...table, ...jobParams(catalogue)]} />
        )}
      </div>
      <Remarks element={element} />
      {facts && isStep && <Schemas facts={facts} hasInput={!!component?.inputs.length} />}
    </>
  );
}

export function SidePanel() {
  const selection = useDesigner((state) => state.selection);
  const element = useDesigner((state) => elementAt(state.document, state.selection[0] ?? []));
  const facts = useDesigner((state) => factsOf(state.analysis, state.selection[0] ?? []));
  const catalogue = useDesigner((state) => state.catalogue);
  const path = useDesigner((state) => state.file?.path);

  useGridCommands();
  if (selection.length > 1)
    return <Empty title={`${selection.length} are selected`}>Select one to see its settings.</Empty>;
  if (!element || !catalogue) return null;
  return (
    <>
      <Settings
        key={`${path} ${element.name} ${element.path.join()}`}
        element={element}
        facts={facts}
        catalogue={catalogue}
      />
      <ProposalDialog />
    </>
  );
}
