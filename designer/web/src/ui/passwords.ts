/** Passwords that stand inside other text, such as a URL or a connection string. */

const BEFORE_HOST = /(:\/\/[^/:@\s]*:)(?!\$\{)[^/\s]+(?=@)/g;
const AS_OPTION =
  /((?:^|[?&;:])[\w.-]*(?:password|pwd|secret|token|api[_-]?key)=)(?!\$\{)(?:\{(?:[^}]|\}\})*\}|[^&;]+)/gi;

/** The text with dots for each of them. One that is an expression is left. */
export function maskPasswords(text: string): string {
  return text.replace(BEFORE_HOST, "$1••••").replace(AS_OPTION, "$1••••");
}

/** What a context variable or a header is called if it holds one. */
export const SECRET_NAME = /pass|pwd|secret|token|authorization|api[_-]?key/i;

const TAG_OR_ATTRIBUTE = /<[\w-]|([\w-]+)\s*=\s*(?:"([^"<]*)"|'([^'<]*)')/g;

/** Where they stand in the text of a job, which need not be well formed. */
export function findPasswordsInXml(xml: string): { from: number; to: number }[] {
  const spans = [];
  let hasSecretName = false;
  for (const { 0: whole, 1: name, 2: double, 3: single, index } of xml.matchAll(TAG_OR_ATTRIBUTE)) {
    const value = double ?? single ?? "";
    const start = index + whole.length - 1 - value.length;
    if (name === undefined || name === "name") hasSecretName = SECRET_NAME.test(value);
    const isSecret =
      /(^|-)(password|token)$/.test(name ?? "") || (hasSecretName && /^(default|value)$/.test(name ?? ""));
    if (isSecret && value && !value.includes("${")) spans.push({ from: start, to: start + value.length });
    else
      for (const pattern of [BEFORE_HOST, AS_OPTION])
        for (const { 0: found, 1: before = "", index: at } of value.matchAll(pattern))
          spans.push({ from: start + at + before.length, to: start + at + found.length });
  }
  return spans;
}
