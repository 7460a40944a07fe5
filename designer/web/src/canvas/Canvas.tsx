import "@xyflow/react/dist/base.css";
import "./canvas.css";
import { ReactFlow, ReactFlowProvider, SelectionMode, useViewportStore } from "@xyflow/react";
import { Maximize, Network, Plus, Workflow, ZoomIn, ZoomOut } from "lucide-react";
import { useEffect, useLayoutEffect, useMemo, useRef, useState, type RefObject } from "react";
import { GRID, type Point } from "../graph/geometry";
import { indexOf, type Job } from "../graph/job";
import { whyLocked } from "../store/edits";
import { useDesigner } from "../store/store";
import { ChoiceList } from "../ui/ChoiceList";
import { Button, classes, Empty, IconButton } from "../ui/controls";
import { Menu, Popup } from "../ui/overlays";
import { arrangeSteps } from "./actions";
import { currentJob, selectedLink, selectedSteps, soleStep } from "./current";
import { drawEdges, drawSteps, keeper, type LinkEdge, type StepNode } from "./drawing";
import { flowHandlers, frameHandlers } from "./gestures";
import { LinkLine } from "./LinkLine";
import { offerSteps } from "./offers";
import { focusCanvas, showOverlay, useCanvas } from "./state";
import { StepCard } from "./StepCard";
import { useKeys } from "./useKeys";
import { LEAST_ZOOM, useViewport, type Viewport } from "./useViewport";

const NODE_TYPES = { step: StepCard };
const EDGE_TYPES = { link: LinkLine };
const SNAP: [number, number] = [GRID, GRID];
const MORE_KEYS = ["Shift", "Control", "Meta"];
const PAN_BUTTONS = [0, 1];
/** A job opens no smaller than this, so that it can be read. */
const READABLE_ZOOM = 0.6;

/** Below this, small print could not be read, and is left out. */
const FAR_ZOOM = 0.4;

function useDrawing(job: Job): { nodes: StepNode[]; edges: LinkEdge[] } {
  const problems = useDesigner((state) => state.analysis?.problems);
  const counts = useDesigner((state) => state.counts);
  const countsOf = useDesigner((state) => state.countsOf);
  const selection = useDesigner((state) => state.selection);
  const link = useDesigner((state) => selectedLink(state)?.key);
  const moving = useCanvas((state) => state.moving);
  const [keep] = useState(() => ({
    steps: keeper<StepNode>(),
    nodes: keeper<StepNode>(),
    edges: keeper<LinkEdge>(),
  }));

  const facts = useMemo(() => ({ problems, counts, countsOf }), [problems, counts, countsOf]);
  const steps = useMemo(() => keep.steps(drawSteps(job, facts)), [keep, job, facts]);
  const lines = useMemo(() => drawEdges(job, facts), [job, facts]);
  const chosen = useMemo(() => {
    const indexes = new Set(selection.map((path) => path[0]));
    return new Set(
      link
        ? [link]
        : [...job.steps, ...job.triggers].filter((each) => indexes.has(indexOf(each))).map(({ key }) => key),
    );
  }, [job, selection, link]);

  return {
    nodes: useMemo(
      () =>
        keep.nodes(
          steps.map((node) => ({
            ...node,
            selected: chosen.has(node.id),
            position: moving?.get(node.id) ?? node.position,
          })),
        ),
      [keep, steps, chosen, moving],
    ),
    edges: useMemo(() => {
      const dragged = new Map(moving && drawEdges(job, facts, moving).map((edge) => [edge.id, edge]));
      const edges = lines.map((edge) => dragged.get(edge.id) ?? edge);
      return keep.edges(
        edges.map((edge) =>
          edge.data && chosen.has(edge.id) ? { ...edge, data: { ...edge.data, chosen: true } } : edge,
        ),
      );
    }, [keep, job, facts, lines, chosen, moving]),
  };
}

function Overlay() {
  const overlay = useCanvas((state) => state.overlay);
  const close = () => {
    showOverlay(null);
    focusCanvas();
  };
  if (!overlay) return null;
  if ("items" in overlay) return <Menu key={overlay.label} {...overlay} onClose={close} />;

  const find = (query: string) =>
    overlay.find(query).map((choice) => ({
      ...choice,
      pick: () => {
        close();
        choice.pick();
      },
    }));
  return (
    <Popup key={overlay.label} at={overlay.at} onClose={close}>
      <div className="canvas-picker">
        <ChoiceList label={overlay.label} find={find} />
      </div>
    </Popup>
  );
}

function Tools({ job, viewport, locked }: { job: Job; viewport: Viewport; locked: boolean }) {
  const add = () => offerSteps(job, viewport.beside(soleStep()));
  const arrange = () => {
    arrangeSteps();
    viewport.fit();
  };
  if (!job.steps.length)
    return (
      <div className="canvas-empty">
        <Empty
          icon={Workflow}
          title="Start with a step that reads"
          actions={
            <Button look="primary" icon={Plus} disabled={locked} onClick={add}>
              Add a step
            </Button>
          }
        >
          Press <kbd>A</kbd> and type what you have, such as csv, copybook or sql, or drag a step in from the
          left. Then drag from the dot on its right side to add the next.
        </Empty>
      </div>
    );
  return (
    <div className="canvas-tools" role="toolbar" aria-label="Canvas tools">
      <IconButton icon={Plus} label="Add a step" keys="A" disabled={locked} onClick={add} />
      <IconButton
        icon={Network}
        label="Arrange all steps"
        keys="Shift+L"
        disabled={locked}
        onClick={arrange}
      />
      <IconButton icon={ZoomOut} label="Zoom out" keys="-" onClick={viewport.zoomOut} />
      <IconButton icon={ZoomIn} label="Zoom in" keys="+" onClick={viewport.zoomIn} />
      <IconButton icon={Maximize} label="Show the whole job" keys="F" onClick={() => viewport.fit()} />
    </div>
  );
}

/** Brings a step into view when it is selected from afar: by a key, a list, the text, or by being added. */
function useFollowSelection(viewport: Viewport): void {
  const selection = useDesigner((state) => state.selection);
  const revealed = useDesigner((state) => state.revealed);
  const known = useRef(currentJob()?.steps.length ?? 0);
  useEffect(() => {
    const [count, last] = [currentJob()?.steps.length ?? 0, selectedSteps().slice(-1)];
    // A job that grows stays all in view for as long as it can be read.
    if (count > known.current && !viewport.holds(last) && viewport.fittingZoom() >= READABLE_ZOOM)
      viewport.fit();
    else if (!document.querySelector(".canvas:active")) viewport.show(last);
    known.current = count;
  }, [viewport, selection, revealed]);
}

/** When a panel takes room from the canvas, a job that was all in view stays so, or else the selection does. */
function useKeepInView(frame: RefObject<HTMLElement | null>, viewport: Viewport): void {
  useEffect(() => {
    let before: DOMRectReadOnly | undefined;
    const observer = new ResizeObserver(([entry]) => {
      const [now, steps] = [entry?.contentRect, currentJob()?.steps ?? []];
      if (before && now && viewport.holds(steps, before) && !viewport.holds(steps, now))
        viewport.fit(READABLE_ZOOM);
      if (before) viewport.show(selectedSteps().slice(-1));
      before = now;
    });
    if (frame.current) observer.observe(frame.current);
    return () => observer.disconnect();
  }, [frame, viewport]);
}

function Diagram({ job }: { job: Job }) {
  const frame = useRef<HTMLDivElement>(null);
  const pointer = useRef<Point | null>(null);
  const viewport = useViewport(frame);
  const locked = useDesigner((state) => !!whyLocked(state));
  const stale = useDesigner((state) => !!state.syntaxError);
  const sole = useDesigner((state) => soleStep(state)?.key);
  const far = useViewportStore(({ transform }) => transform[2] < FAR_ZOOM);
  const [ready, setReady] = useState(false);
  const handlers = useMemo(
    () => ({ flow: flowHandlers(viewport), frame: frameHandlers(viewport) }),
    [viewport],
  );

  useKeys(frame, viewport, pointer);
  useFollowSelection(viewport);
  useKeepInView(frame, viewport);
  useLayoutEffect(() => {
    if (!document.activeElement?.matches(".cm-content, [role=tab]")) focusCanvas();
  }, []);
  useEffect(() => {
    if (ready) viewport.fit(READABLE_ZOOM);
  }, [ready, viewport]);

  return (
    <div className="canvas-frame">
      <div
        ref={frame}
        className={classes("canvas", stale && "stale", far && "far", locked && "locked")}
        role="application"
        aria-label="Canvas"
        aria-activedescendant={sole && `step-${sole}`}
        tabIndex={0}
        style={{ opacity: ready ? undefined : 0 }}
        onPointerDownCapture={({ target }) => target instanceof HTMLInputElement || focusCanvas()}
        onPointerMove={({ clientX, clientY }) => (pointer.current = { x: clientX, y: clientY })}
        onPointerLeave={() => (pointer.current = null)}
        {...handlers.frame}
      >
        <ReactFlow
          {...useDrawing(job)}
          {...handlers.flow}
          nodeTypes={NODE_TYPES}
          edgeTypes={EDGE_TYPES}
          onInit={() => setReady(true)}

          nodesDraggable={!locked}
          nodesConnectable={!locked}
          nodesFocusable={false}
          edgesFocusable={false}
          disableKeyboardA11y
          deleteKeyCode={null}
          multiSelectionKeyCode={MORE_KEYS}
          selectionMode={SelectionMode.Partial}
          panOnDrag={PAN_BUTTONS}
          panOnScroll
          zoomOnDoubleClick={false}
          connectOnClick={false}
          minZoom={LEAST_ZOOM}
          snapToGrid
          snapGrid={SNAP}
        />
      </div>
      <Tools job={job} viewport={viewport} locked={locked} />
      <Overlay />
    </div>
  );
}

export function Canvas() {
  const job = useDesigner(currentJob);
  const path = useDesigner((state) => state.file?.path);
  if (!job) return <div className="canvas-frame" />;
  return (
    <ReactFlowProvider key={path}>
      <Diagram job={job} />
    </ReactFlowProvider>
  );
}
