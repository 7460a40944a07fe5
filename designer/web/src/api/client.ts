/** Questions to the server: `POST /api/NAME` with a JSON object. Aborting one ends its work there. */

/** What the server put after the `#` of the page's address. It is kept for reloads, and out of the history. */
export const launch = new URLSearchParams(location.hash.slice(1) || (sessionStorage.getItem("launch") ?? ""));
sessionStorage.setItem("launch", launch.toString());
history.replaceState(null, "", location.pathname);

export function rememberLaunch(name: string, value: string): void {
  launch.set(name, value);
  sessionStorage.setItem("launch", launch.toString());
}

export class ApiError extends Error {
  /** `status` is 0 if the server could not be reached. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

async function post(name: string, request: object, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(`/api/${name}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${launch.get("token") ?? ""}`, "Content-Type": "application/json" },
    body: JSON.stringify(request),
    signal,
  }).catch((error: unknown) => {
    throw isAbort(error)
      ? error
      : new ApiError("Millrace does not answer. Is `millrace design` still running?", 0);
  });
  if (response.ok) return response;
  const body = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(body.error ?? response.statusText, response.status);
}

function unlessError(answer: unknown, status: number): unknown {
  if (answer && typeof answer === "object" && "error" in answer && typeof answer.error === "string")
    throw new ApiError(answer.error, status);
  return answer;
}

/** Asks for one JSON value. `{"error": …}` is thrown as an ApiError. */
export async function ask<Answer>(name: string, request: object = {}, signal?: AbortSignal): Promise<Answer> {
  const response = await post(name, request, signal);
  return unlessError(await response.json(), response.status) as Answer;
}

/** Asks for JSON lines, and gives each as it comes. */
export async function* stream<Line>(
  name: string,
  request: object,
  signal?: AbortSignal,
): AsyncGenerator<Line> {
  const response = await post(name, request, signal);
  if (!response.body) return;
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  try {
    for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
      const lines = piece.value.split("\n");
      lines[0] = rest + (lines[0] ?? "");
      rest = lines.pop() ?? "";
      for (const line of lines) if (line) yield unlessError(JSON.parse(line), response.status) as Line;
    }
    if (rest) yield unlessError(JSON.parse(rest), response.status) as Line;
  } finally {
    reader.cancel().catch(() => undefined);
  }
}
