/** Opening and saving the job, and keeping up with its file. The file is only ever replaced by the version
 * that the user has seen, since the server refuses a write that names another. */
import { create } from "zustand";
import { ApiError, ask, isAbort, launch, messageOf, rememberLaunch, stream } from "../api/client";
import { quoteAttribute } from "../document/escape";
import { checkSoon } from "../store/analysis";
import { loadJob, replaceText } from "../store/edits";
import { useDesigner, type DesignerState, type OpenFile } from "../store/store";
import { notify } from "../ui/notices";
import { isJob, listFolder, nameOf, useFolder } from "./folder";

interface Contents {
  text: string;
  version: string;
}

export type Question = { kind: "new" | "save-as" } | { kind: "leave"; then: () => void };

interface Session {
  /** What is on disk, while the user has not said what to do about it. */
  conflict: Contents | "gone" | null;
  question: Question | null;
  /** The first job has been opened, or there is none to open. */
  started: boolean;
}

export const useSession = create<Session>(() => ({ conflict: null, question: null, started: false }));

let watch: AbortController | undefined;
let saving: Promise<unknown> = Promise.resolve();

export function isUnsaved({ file, text }: DesignerState = useDesigner.getState()): boolean {
  return !!file && text !== file.saved;
}

function complain(error: unknown): void {
  if (!isAbort(error)) notify(messageOf(error), "error");
}

function noteOnDisk(path: string, { text, version }: Contents): void {
  const { file } = useDesigner.getState();
  if (file?.path !== path) return;
  useDesigner.setState({ file: { ...file, saved: text, version } });
  useSession.setState({ conflict: null });
}

function isTalend(path: string): boolean {
  return path.endsWith(".item");
}

function read(path: string): Promise<Contents> {
  return ask<Contents>(isTalend(path) ? "import" : "read", { path });
}

async function compareWithDisk(path: string): Promise<void> {
  await saving;
  const disk = await read(path).catch((error: unknown) => {
    if (error instanceof ApiError && error.status === 404) return "gone" as const;
    throw error;
  });
  const state = useDesigner.getState();
  if (state.file?.path !== path) return;
  if (disk === "gone") {
    useSession.setState({ conflict: disk });
  } else if (disk.text === state.file.saved || disk.text === state.text) {
    noteOnDisk(path, disk);
  } else {
    useSession.setState({ conflict: disk });
    if (!isUnsaved(state)) takeFromDisk();
  }
}

async function watchFile({ path, version }: OpenFile): Promise<void> {
  watch?.abort();
  watch = new AbortController();
  for await (const change of stream<{ version: string | null }>("watch", { path, version }, watch.signal))
    if (change.version !== useDesigner.getState().file?.version || useSession.getState().conflict)
      await compareWithDisk(path).catch(complain);
}

function show(path: string, { text, version }: Contents): void {
  const file = { path, saved: text, version, readOnly: isTalend(path) };
  loadJob(file, text);
  checkSoon(0);
  useSession.setState({ conflict: null });
  rememberLaunch("path", path);
  watchFile(file).catch(complain);
}

/** The user's edits stay in the history, one undo away. */
export function takeFromDisk(): void {
  const [{ conflict }, { file }] = [useSession.getState(), useDesigner.getState()];
  if (!file || !conflict || conflict === "gone") return;
  if (file.readOnly) loadJob(file, conflict.text);
  else replaceText(conflict.text);
  noteOnDisk(file.path, conflict);
  notify(`${nameOf(file.path)} has changed on disk, and was loaded again.`);
}

async function write(version: string | null): Promise<boolean> {
  const { file, text } = useDesigner.getState();
  if (!file) return false;
  const written = ask<{ version: string }>("write", { path: file.path, text, version }).then((answer) =>
    noteOnDisk(file.path, { text, version: answer.version }),
  );
  saving = written.catch(() => undefined);
  try {
    await written;
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) await compareWithDisk(file.path).catch(complain);
    notify(`Not saved. ${messageOf(error)}`, "error");
    return false;
  }
}

export function overwriteDisk(): void {
  const { conflict } = useSession.getState();
  if (conflict) void write(conflict === "gone" ? null : conflict.version);
}

/** Gives whether the file now holds the job. */
export async function save(): Promise<boolean> {
  await saving;
  const { file } = useDesigner.getState();
  if (!file?.readOnly) return !file || !isUnsaved() || write(file.version);
  useSession.setState({ question: { kind: "save-as" } });
  return false;
}

/** Makes a file that is not there yet, and opens it. Without a text it is an empty job. */
export async function createJob(path: string, text?: string): Promise<void> {
  text ??= `<job name=${quoteAttribute(nameOf(path).replace(/\.xml$/, ""))} format="1">\n</job>\n`;
  const { version } = await ask<{ version: string }>("write", { path, text, version: null });
  show(path, { text, version });
  await listFolder();
}

/** Does something that closes the job, once the user has said what becomes of unsaved edits. */
export function leave(then: () => void): void {
  if (isUnsaved()) useSession.setState({ question: { kind: "leave", then } });
  else then();
}

export function askForNewJob(): void {
  leave(() => useSession.setState({ question: { kind: "new" } }));
}

let wanted: string | undefined;

async function load(path: string): Promise<void> {
  wanted = path;
  const contents = await read(path);
  if (wanted === path) show(path, contents);
}

export function openJob(path: string): void {
  leave(() => void load(path).catch(complain));
}

/** Opens the job that `millrace design` was given, or the folder's only one. */
export async function startSession(): Promise<void> {
  addEventListener("beforeunload", (event) => {
    if (isUnsaved()) event.preventDefault();
  });
  // The user may have been away to edit a copybook, or to add a file.
  addEventListener("focus", () => {
    void listFolder();
    checkSoon(0);
  });
  const listed = listFolder();
  const named = launch.get("path");
  if (!named) await listed;
  const jobs = useFolder.getState().files.filter(isJob);
  const path = named ?? (jobs.length === 1 ? jobs[0]?.path : undefined);
  if (path) await load(path).catch(complain);
  useSession.setState({ started: true });
}
