import "./run.css";

export { ConsoleTab } from "./ConsoleTab";
export { RunButton } from "./RunButton";
export { RunTab } from "./RunTab";
