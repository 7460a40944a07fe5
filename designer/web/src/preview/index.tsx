import "./preview.css";

export { PreviewTab } from "./PreviewTab";
export { RejectsTab } from "./RejectsTab";
export { showRunRejects } from "./store";
export type { RejectSample } from "./types";
