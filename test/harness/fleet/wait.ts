import { setTimeout as delay } from 'node:timers/promises';

type Check = () => unknown;

/** Whether `check` turned truthy in time. */
export async function eventually(check: Check, ms: number): Promise<boolean> {
  const deadline = performance.now() + ms;
  for (let pause = 10; !(await check()); pause = Math.min(pause * 2, 100)) {
    if (performance.now() > deadline) return false;
    await delay(pause);
  }
  return true;
}

export async function waitFor(what: string, check: Check, ms = 120_000): Promise<void> {
  if (!(await eventually(check, ms))) throw new Error(`Waited ${ms / 1000} s in vain for ${what}`);
}
