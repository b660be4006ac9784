import { unescape } from 'node:querystring';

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

const SCHEME = /^\s*[a-z][a-z\d+.-]*:\/\//i;

/**
 * Hides the password in a proxy's URL, or the user name if it stands alone, since it is then a
 * token. Values on hosts can be malformed, so everything up to the last `@` is hidden.
 */
export function maskCredentials(url: string): string {
  const end = url.lastIndexOf('@');
  const userStart = SCHEME.exec(url)?.[0].length ?? 0;
  if (end <= userStart) return url;
  const passwordStart = url.indexOf(':', userStart) + 1;
  const start = passwordStart > 0 && passwordStart < end ? passwordStart : userStart;
  return url.slice(0, start) + MASK + url.slice(end);
}

/** The same for a value that may not be a URL. A mail address, or an `@` in a path, is shown. */
export function maskPassword(value: string): string {
  const scheme = SCHEME.exec(value)?.[0] ?? '';
  const credentials = value.slice(scheme.length, Math.max(value.lastIndexOf('@'), 0));
  const isSecret = credentials.includes(':') || (scheme !== '' && /^[^/]*(@|$)/.test(credentials));
  return isSecret ? maskCredentials(value) : value;
}

/** Hides passwords of URLs inside free text that others wrote, such as a remote error. */
export function maskPasswordsIn(text: string): string {
  return text.replace(/\S+/g, (word) => {
    const start = /[a-z]{1,10}:\/\//i.exec(word)?.index ?? 0;
    return word.slice(0, start) + maskPassword(word.slice(start));
  });
}

const CREDENTIALS = /^\w+:\/\/(?:([^:@]*):)?(.+)@/;

/** These secrets, and the login of each URL among them or `values`: as typed, decoded and as sent. */
export function knownSecrets(
  secrets: readonly Secret[],
  values: readonly (string | null)[],
): string[] {
  const revealed = secrets.map((secret) => secret.reveal().trim());
  const logins = [...revealed, ...values].flatMap((value) => {
    const [, user, password] = CREDENTIALS.exec(value ?? '') ?? [];
    if (password === undefined) return [];
    const basic = unescape(user === undefined ? `${password}:` : `${user}:${password}`);
    return [password, unescape(password), Buffer.from(basic).toString('base64')];
  });
  return [...new Set([...revealed, ...logins])].sort((a, b) => b.length - a.length);
}

/** Hides each of `knownSecrets`, and each word that holds one percent-encoded. */
export function maskSecretsIn(text: string, secrets: readonly string[]): string {
  return maskAsTyped(text, secrets).replace(/\S+/g, (word) => {
    const decoded = unescape(word);
    return decoded === word || maskAsTyped(decoded, secrets) === decoded ? word : MASK;
  });
}

/** A short secret counts only where it stands as a word. */
function maskAsTyped(text: string, secrets: readonly string[]): string {
  return secrets.reduce((rest, secret) => {
    if (isDistinctive(secret)) return rest.replaceAll(secret, MASK);
    const literal = secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    return rest.replace(new RegExp(`(?<![A-Za-z\\d])${literal}(?![A-Za-z\\d])`, 'g'), MASK);
  }, text);
}

/** A shorter secret could appear inside other text by chance. */
export function isDistinctive(secret: string): boolean {
  return secret.length >= 6;
}
