import { dirname, resolve } from 'node:path';
import * as z from 'zod/mini';
import { WproxyError } from '../support/errors.js';
import { isGarbled, NOT_UTF8, readText, resolvePath } from '../support/files.js';
import { Secret } from '../support/secret.js';
import { Mistakes } from './mistakes.js';
import type { SecretReference } from './schema.js';
import { isPlainWord } from '../support/spelling.js';
import type { Located } from './types.js';
import type { KeyPath, YamlFile } from '../support/yaml/load.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** Reads the values of one inventory. A method that finds a mistake notes it and gives undefined. */
export class InventoryReader {
  readonly mistakes = new Mistakes();
  /** Every secret that has been looked up so far. */
  readonly secrets: Secret[] = [];
  private readonly folder: string;

  constructor(
    private readonly filePath: string,
    private readonly file: YamlFile,
    readonly env: Environment,
  ) {
    this.folder = dirname(resolve(filePath));
  }

  parse<T>(schema: z.ZodMiniType<T>, value: unknown, at: KeyPath): T | undefined {
    const result = z.safeParse(schema, value, { reportInput: true });
    for (const issue of result.error?.issues ?? []) this.explain(issue, at);
    return result.data;
  }

  /** `cause` continues a sentence that starts with the key's name. */
  refuse(at: KeyPath, cause: string, remedy: string): void {
    this.mistakes.add(this.where(at), `${describe(at)} ${cause}`, remedy);
  }

  where(at: KeyPath): string {
    return this.file.where(at);
  }

  locate<T>(value: T, at: KeyPath): Located<T> {
    return { value, where: this.where(at) };
  }

  path(typed: string): string {
    return resolvePath(this.folder, typed);
  }

  /** Reads a password or a variable's value. White space around it is kept. */
  async secret(reference: SecretReference, at: KeyPath): Promise<string | undefined> {
    const value = await this.lookUp(reference, at);
    if (value !== undefined && value !== value.trim()) {
      this.file.warnings.push(
        `${this.where(at)}: ${describe(at)} starts or ends with white space, which is kept. If that is a mistake, remove it from the file or variable.`,
      );
    }
    return value;
  }

  async trimmedSecret(reference: SecretReference, at: KeyPath): Promise<string | undefined> {
    return (await this.lookUp(reference, at))?.trim();
  }

  /** As `trimmedSecret`, but a missing secret is a warning and not a mistake. */
  async optionalSecret(
    reference: SecretReference,
    at: KeyPath,
    consequence: string,
  ): Promise<string | undefined> {
    const trial = new InventoryReader(this.filePath, this.file, this.env);
    const value = await trial.trimmedSecret(reference, at);
    this.secrets.push(...trial.secrets);
    if (value === undefined) {
      this.file.warnings.push(`${trial.mistakes.toError().message}. ${consequence}`);
    }
    return value;
  }

  private async lookUp(reference: SecretReference, at: KeyPath): Promise<string | undefined> {
    const value = await this.follow(reference, at);
    if (value !== undefined) this.secrets.push(new Secret(value));
    return value;
  }

  private async follow(
    { fromEnv, fromFile }: SecretReference,
    at: KeyPath,
  ): Promise<string | undefined> {
    if (fromEnv !== undefined && fromFile === undefined) return this.secretInEnv(fromEnv, at);
    if (fromFile !== undefined && fromEnv === undefined) return this.secretInFile(fromFile, at);
    this.refuse(
      at,
      'needs exactly one of fromEnv and fromFile',
      'Write {fromEnv: NAME} or {fromFile: path}.',
    );
    return undefined;
  }

  private secretInEnv(name: string, at: KeyPath): string | undefined {
    const value = Object.hasOwn(this.env, name) ? this.env[name] : undefined;
    if (value?.trim() && !isGarbled(value)) return value;
    const fault = value?.trim() ? NOT_UTF8 : `is ${value === undefined ? 'not set' : 'empty'}`;
    // A name that does not look like a variable's is hidden: it may be the secret itself.
    const variable = /^[A-Z_][A-Z\d_]*$/.test(name) ? name : 'a variable';
    this.refuse(
      at,
      `comes from ${variable}, which ${fault}`,
      'Give the bare name of a variable, and set it where wproxy runs. cron sets almost no variables.',
    );
    return undefined;
  }

  private async secretInFile(typed: string, at: KeyPath): Promise<string | undefined> {
    const path = this.path(typed);
    try {
      const text = await readText(path, 'the file');
      const endOfLastLine = `${text}\n`.indexOf('\n', text.trimEnd().length);
      const garbled = text.split('\n').findIndex(isGarbled) + 1;
      if (garbled > 0) {
        this.refuse(
          at,
          `comes from ${path}:${garbled}, which ${NOT_UTF8}`,
          'Save that file as UTF-8.',
        );
      } else if (text.trim() !== '') return text.slice(0, endOfLastLine);
      else this.refuse(at, `comes from ${path}, which is empty`, 'Put the value in that file.');
    } catch (error) {
      if (!(error instanceof WproxyError)) throw error;
      this.refuse(at, `has no value. ${error.message}`, error.hint);
    }
    return undefined;
  }

  private explain(issue: z.core.$ZodIssue, parent: KeyPath): void {
    const at = [...parent, ...(issue.path as KeyPath)];
    if (issue.code === 'unrecognized_keys') {
      const remedies = issue.message.split('\n');
      for (const [index, key] of issue.keys.entries()) {
        const remedy = remedies[index] ?? '';
        if (!mayBeSecret(key, issue.input ?? {}, at)) {
          this.refuse([...at, key], UNKNOWN_KEY, remedy);
        } else {
          this.refuse(
            at,
            'has a key without a value',
            'If that is part of a secret, keep the secret out of the file: write {fromFile: path}.',
          );
        }
      }
      return;
    }
    const meant = issue.code === 'invalid_union' && issue.errors.find((it) => !isWrongKind(it));
    if (meant) meant.forEach((inner) => this.explain(inner, at));
    else this.refuse(at, causeOf(issue), issue.message);
  }
}

export const UNKNOWN_KEY = 'is not a known key';

/** YAML reads `password: {abc}`, and the `abc` of `{password: x,abc}`, as a key without a value. */
function mayBeSecret(key: string, map: Record<string, unknown>, at: KeyPath): boolean {
  const isSecret = (name: unknown): boolean =>
    /^(password|passphrase|webhook|secret)$/.test(String(name));
  return (map[key] ?? null) === null && [at.at(-1), ...Object.keys(map)].some(isSecret);
}

/** Whether a union's option failed only on the value's type, such as a list in place of a map. */
function isWrongKind(issues: readonly z.core.$ZodIssue[]): boolean {
  return issues.every(
    (issue) =>
      issue.path.length === 0 &&
      (issue.code === 'invalid_union'
        ? issue.errors.every(isWrongKind)
        : issue.code === 'invalid_type'),
  );
}

function causeOf({ code, input }: z.core.$ZodIssue): string {
  if (input === undefined || input === null) return 'is missing';
  if (typeof input !== 'string') return `cannot be a ${Array.isArray(input) ? 'list' : 'map'}`;
  if (code !== 'custom') return 'cannot be plain text';
  return /^([\w %./+-]{1,40}|\d{1,2}:\d\d)$/.test(input) ? `cannot be "${input}"` : 'is not valid';
}

/** `hosts[2].ssh.port`. */
function describe(at: KeyPath): string {
  const steps = at.map((step) =>
    typeof step === 'number' ? `[${step}]` : `.${isPlainWord(step) ? step : '…'}`,
  );
  return steps.join('').slice(1) || 'the inventory';
}
