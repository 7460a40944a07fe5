import { Empty } from "../ui/controls";

export function PreviewTab() {
  return <Empty title="Preview" />;
}

export function RejectsTab() {
  return <Empty title="Rejects" />;
}
