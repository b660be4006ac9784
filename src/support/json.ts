/** Undefined for bad JSON, whose error would quote the text and any password in it. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
