// Packs many strings into one, in the format that `../windows/src/packed_strings.rs` describes.

const ZERO = 48;
const COLON = 58;

export const packOne = (text: string) => `${text.length}:${text}`;

export const pack = (texts: readonly string[]) => texts.map(packOne).join('');

export function unpack(packed: string, into: string[] = []): string[] {
  for (let at = 0; at < packed.length;) {
    let length = 0;
    for (let code; (code = packed.charCodeAt(at++)) !== COLON;) length = length * 10 + code - ZERO;
    into.push(packed.slice(at, (at += length)));
  }
  return into;
}
