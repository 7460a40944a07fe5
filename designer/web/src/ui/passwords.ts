/** Passwords that stand inside other text, such as a URL or a connection string. */

const BEFORE_HOST = /(:\/\/[^/:@\s]*:)(?!\$\{)[^/\s]+(?=@)/g;
const AS_OPTION =
  /((?:^|[?&;:])[\w.-]*(?:password|pwd|secret|token|api[_-]?key)=)(?!\$\{)(?:\{(?:[^}]|\}\})*\}|[^&;]+)/gi;

/** The text with dots for each of them. One that is an expression is left. */
export function maskPasswords(text: string): string {
  return text.replace(BEFORE_HOST, "$1••••").replace(AS_OPTION, "$1••••");
}
