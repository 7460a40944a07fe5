import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../api/client";
import { openView } from "../store/store";
import { Button, Empty } from "../ui/controls";

/** Keeps a fault in one part from taking down the page, and the unsaved job with it. */
export class Guard extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: messageOf(error) };
  }

  override render() {
    const retry = () => {
      openView(null);
      this.setState({ fault: undefined });
    };
    if (this.state.fault === undefined) return this.props.children;
    return (
      <Empty
        icon={CircleAlert}
        title="This part of the page has failed"
        actions={<Button onClick={retry}>Try again</Button>}
      >
        {this.state.fault}. Your edits are still here, and can be saved.
      </Empty>
    );
  }
}
