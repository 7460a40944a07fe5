import { useEffect, useState } from "react";
import { ask, messageOf } from "./client";

interface Asked<Answer> {
  /** The latest answer, which stays while the next is awaited. */
  answer?: Answer;
  error?: string;
  waiting: boolean;
}

/** For an effect: starts `work` after `delay` ms, and gives the clean-up that stops it. */
export function startLater(delay: number, work: (signal: AbortSignal) => void): () => void {
  const stop = new AbortController();
  const timer = setTimeout(() => work(stop.signal), delay);
  return () => {
    clearTimeout(timer);
    stop.abort();
  };
}

/** Asks anew, after `delay` ms, whenever the request's content changes. A null request asks nothing. */
export function useAnswer<Answer>(name: string, request: object | null, delay = 0): Asked<Answer> {
  const body = request && JSON.stringify(request);
  const [last, setLast] = useState<{ body?: string; answer?: Answer; error?: string }>({});

  useEffect(() => {
    if (body === null) return;
    return startLater(delay, (signal) => {
      ask<Answer>(name, JSON.parse(body) as object, signal).then(
        (answer) => setLast({ body, answer }),
        (error: unknown) => {
          if (!signal.aborted) setLast({ body, error: messageOf(error) });
        },
      );
    });
  }, [name, body, delay]);

  return body === null
    ? { waiting: false }
    : { answer: last.answer, error: last.error, waiting: last.body !== body };
}
