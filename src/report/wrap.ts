const WIDE =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\uff00-\uff60\u{20000}-\u{3fffd}]/u;
/** Characters after which a list, URL or registry path may be wrapped. */
const JOINTS = ',@/\\';

/**
 * Where to cut text into rows of at most `width` columns: at a space, else after a joint, else
 * anywhere. Only the spaces at a cut are left out.
 */
export function wrap(text: string, width: number): [start: number, end: number][] {
  const rows: [number, number][] = [];
  let start = 0;
  do {
    const end = rowEnd(text, start, width);
    rows.push([start, start + text.slice(start, end).trimEnd().length]);
    start = end;
    while (text[start] === ' ') start++;
  } while (start < text.length);
  return rows;
}

function rowEnd(text: string, start: number, width: number): number {
  if ((text.length - start) * 2 <= width) return text.length;
  let used = 0;
  let afterWord = 0;
  let afterJoint = 0;
  for (let index = start; index < text.length;) {
    const character = String.fromCodePoint(text.codePointAt(index) ?? 0);
    if (character === ' ') afterWord = index;
    used += WIDE.test(character) ? 2 : 1;
    if (used > width && index > start) {
      return [afterWord, afterJoint].find((at) => at > start) ?? index;
    }
    index += character.length;
    if (JOINTS.includes(character)) afterJoint = index;
  }
  return text.length;
}
