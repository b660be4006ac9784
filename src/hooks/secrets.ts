/** Keeps passwords out of what a hook is given, and out of what it has printed. */
import { unescape } from 'node:querystring';
import type { HookSettings } from '../inventory/types.js';
import type { Desired } from '../plan/desired.js';
import { MASK, maskPasswordsIn } from '../support/secret.js';

/** A shorter secret is not searched for inside other text, where it could appear by chance. */
const DISTINCTIVE_LENGTH = 6;
const PASSWORD_IN_URL = /:\/\/[^\s/:]*:\S*@/;
const CREDENTIALS = /^\w+:\/\/(?:[^:@]*:)?(.+)@/;

/** The inventory's secrets, and the password of each URL in the settings. Longest first. */
export function secretsOf(hooks: HookSettings, desired: Desired | null): string[] {
  const referenced = hooks.secrets.map((secret) => secret.reveal().trim());
  const values = [...referenced, ...(desired?.variables ?? []).flatMap(({ value }) => value ?? [])];
  const passwords = values.flatMap((value) => CREDENTIALS.exec(value)?.[1] ?? []);
  const all = [...referenced, ...passwords, ...passwords.map((password) => unescape(password))];
  return all.toSorted((a, b) => b.length - a.length);
}

export function withoutSecrets(
  env: NodeJS.ProcessEnv,
  secrets: readonly string[],
): NodeJS.ProcessEnv {
  const distinctive = secrets.filter(isDistinctive);
  const isSecret = (name: string, value: string): boolean =>
    secrets.includes(value.trim()) ||
    distinctive.some((secret) => value.includes(secret)) ||
    PASSWORD_IN_URL.test(value) ||
    // A proxy's URL needs no scheme, and its user name may be a token.
    (/proxy$/i.test(name) && value.includes('@'));
  return Object.fromEntries(
    Object.entries(env).filter(([name, value = '']) => !isSecret(name, value)),
  );
}

export function masked(output: string, secrets: readonly string[]): string {
  const hide = (text: string, secret: string): string => text.replaceAll(secret, MASK);
  return maskPasswordsIn(secrets.filter(isDistinctive).reduce(hide, output));
}

function isDistinctive(secret: string): boolean {
  return secret.length >= DISTINCTIVE_LENGTH;
}
