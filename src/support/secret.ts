export const MASK = '***';

/** A password or passphrase. Printing or serialising it shows only a mask. */
export class Secret {
  readonly #value: string;

  constructor(value: string) {
    this.#value = value;
  }

  reveal(): string {
    return this.#value;
  }

  toString(): string {
    return MASK;
  }

  toJSON(): string {
    return MASK;
  }
}

/**
 * Hides the password in one value that may be a URL. Values found on hosts can be malformed, so
 * everything between the user's colon and the last `@` goes, whatever it contains.
 */
export function maskPassword(value: string): string {
  const end = value.lastIndexOf('@');
  const userStart = /^\s*[a-z][a-z\d+.-]*:\/\//i.exec(value)?.[0].length ?? 0;
  const colon = value.indexOf(':', userStart);
  return colon === -1 || colon > end ? value : value.slice(0, colon + 1) + MASK + value.slice(end);
}

/** Hides passwords of URLs inside free text that others wrote, such as a remote error. */
export function maskPasswordsIn(text: string): string {
  return text.replace(/\S+/g, (word) => {
    const start = /[a-z]{1,10}:\/\//i.exec(word)?.index ?? 0;
    return word.slice(0, start) + maskPassword(word.slice(start));
  });
}
