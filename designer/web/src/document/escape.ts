/** Between values and their spelling in XML. */

export const ENTITIES = new Map([
  ["&lt;", "<"],
  ["&gt;", ">"],
  ["&amp;", "&"],
  ["&quot;", '"'],
  ["&apos;", "'"],
]);

const SPELLINGS = new Map([...ENTITIES].map(([entity, character]) => [character, entity]));

/** What `&…;` stands for, or undefined if it stands for nothing. */
export function resolveReference(reference: string): string | undefined {
  const digits = /^&#(x[\da-fA-F]+|\d+);$/.exec(reference)?.[1];
  if (!digits) return ENTITIES.get(reference);
  const code = Number(`0${digits}`);
  return code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

export function plainLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

export function decodeText(raw: string): string {
  return plainLineEnds(raw).replace(/&[^&;]*;/g, (reference) => resolveReference(reference) ?? reference);
}

export function decodeAttribute(raw: string): string {
  return /[&\t\r\n]/.test(raw) ? decodeText(raw.replace(/\r\n|[\t\r\n]/g, " ")) : raw;
}

function spell(character: string): string {
  return SPELLINGS.get(character) ?? `&#${character.charCodeAt(0)};`;
}

/** The value with its quotes, which are `preferred` unless the other kind saves escaping. */
export function quoteAttribute(value: string, preferred = '"'): string {
  const other = preferred === '"' ? "'" : '"';
  const quote = value.includes(preferred) && !value.includes(other) ? other : preferred;
  return quote + value.replace(/[&<]|[^ -\uffff]/g, spell).replaceAll(quote, spell) + quote;
}

export function encodeText(value: string, lineEnd: string): string {
  return value.replace(/[&<]|(?<=]])>|[^\t\n -\uffff]/g, spell).replaceAll("\n", lineEnd);
}
