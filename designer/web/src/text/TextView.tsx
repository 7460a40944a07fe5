import "./text.css";
import { useEffect, useRef } from "react";
import { useDesigner } from "../store/store";
import { mountEditor } from "./editor";

export function TextView() {
  const parent = useRef<HTMLDivElement>(null);
  const path = useDesigner((state) => state.file?.path);
  const readOnly = useDesigner((state) => !!state.file?.readOnly);
  useEffect(() => (parent.current ? mountEditor(parent.current, readOnly) : undefined), [path, readOnly]);
  return <div ref={parent} className="text-view" />;
}
