/** Messages that show for a moment, about what has just been done or refused. */
import { create } from "zustand";
import { Banner, type Tone } from "./controls";

const useNotices = create<{ message: string; tone: Tone }[]>(() => []);

export function notify(message: string, tone: Tone = "accent"): void {
  const notice = { message, tone };
  useNotices.setState((notices) => [...notices.filter((each) => each.message !== message), notice], true);
  setTimeout(
    () => useNotices.setState((notices) => notices.filter((each) => each !== notice), true),
    tone === "error" ? 9000 : 3500,
  );
}

export function Notices() {
  return (
    <div className="notices">
      {useNotices().map(({ message, tone }) => (
        <Banner key={message} tone={tone}>
          {message}
        </Banner>
      ))}
    </div>
  );
}
