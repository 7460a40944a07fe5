import { Empty } from "../ui/controls";

export function SidePanel() {
  return <Empty title="Settings" />;
}
