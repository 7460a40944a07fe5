import { Empty } from "../ui/controls";

export function RunButton() {
  return null;
}

export function RunTab() {
  return <Empty title="Run" />;
}

export function ConsoleTab() {
  return <Empty title="Console" />;
}
