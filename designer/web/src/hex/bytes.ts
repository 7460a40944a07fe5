/** Bytes as the engine sends them, and ranges of them. */

/** Offsets from 0. `to` is the first byte after the range. */
export interface ByteRange {
  from: number;
  to: number;
}

export function fromHex(hex: string): Uint8Array {
  return Uint8Array.from({ length: hex.length / 2 }, (_, i) => parseInt(hex.slice(2 * i, 2 * i + 2), 16));
}

export function hexOf(byte: number): string {
  return byte.toString(16).toUpperCase().padStart(2, "0");
}

/** "C1 C2 40". */
export function spellBytes(bytes: Uint8Array): string {
  return Array.from(bytes, hexOf).join(" ");
}

export function holds(range: ByteRange, offset: number): boolean {
  return range.from <= offset && offset < range.to;
}

/** The character of each byte in ASCII, where it has one that can be seen. */
export const ASCII = Array.from({ length: 256 }, (_, byte) =>
  byte >= 0x20 && byte < 0x7f ? String.fromCharCode(byte) : "",
);
