import type { Check } from '../../report/types.js';
import { toProblem } from '../../support/errors.js';

type Finding = Pick<Check, 'message' | 'hint'>;

export function pass(name: string, message: string): Check {
  return { name, outcome: 'pass', message };
}

export function warn(name: string, { message, hint }: Finding): Check {
  return { name, outcome: 'warn', message, hint };
}

export function fail(name: string, { message, hint }: Finding): Check {
  return { name, outcome: 'fail', message, hint };
}

export function about(subject: string, checks: readonly Check[]): Check[] {
  return checks.map((check) => ({ ...check, subject }));
}

/** Collects checks, and lists one that throws as failed, so that the others still run. */
export class Checklist {
  readonly checks: Check[] = [];

  add(...checks: readonly Check[]): void {
    this.checks.push(...checks);
  }

  /** Undefined when `work` failed, which is then listed under `name`. */
  async attempt<T>(name: string, work: () => Promise<T>): Promise<T | undefined> {
    try {
      return await work();
    } catch (error) {
      this.add(fail(name, toProblem(error)));
      return undefined;
    }
  }
}
