/** Situations that the behaviour tests put a fleet in. */
import { expect } from 'chai';
import type { Fleet } from '../fleet/types.js';
import { waitFor } from '../fleet/wait.js';
import { admin, PROXY_PATH, startPod } from './cluster.js';
import { tracesIn } from './evidence.js';
import { ownedBy, podObject, PODS } from './workloads.js';

export const ONLY_WIN_1 = ['--limit', 'win-1'];

/** Letters only, so that it shows through any escaping of the password around it. */
export const SECRET = 'CorrectHorseBattery';
/** What a URL may hold, and cmd.exe or PowerShell would act on. */
export const PASSWORD = `a%23b$c'd&e;$(exit)!${SECRET}%25TEMP%25`;

interface Output {
  stdout: string;
  stderr: string;
}

/** The variables that the cluster's Proxy asks for. */
export async function wanted(fleet: Fleet) {
  const { status } = await admin(fleet, 'GET', PROXY_PATH);
  return {
    HTTP_PROXY: status.httpProxy as string,
    HTTPS_PROXY: status.httpsProxy as string,
    NO_PROXY: status.noProxy as string,
  };
}

export async function setProxy(fleet: Fleet, settings: Record<string, string | null>) {
  await admin(fleet, 'PATCH', PROXY_PATH, { spec: settings });
  await admin(fleet, 'PATCH', `${PROXY_PATH}/status`, { status: settings });
}

export async function plantPassword(fleet: Fleet, password = PASSWORD): Promise<void> {
  const address = (await wanted(fleet)).HTTP_PROXY.replace(/^http:\/\/(.*@)?/, '');
  const url = `http://svc:${password}@${address}`;
  await setProxy(fleet, { httpProxy: url, httpsProxy: url });
}

export async function expectNoLeak(fleet: Fleet, ...outputs: Output[]): Promise<void> {
  const printed = outputs.flatMap(({ stdout, stderr }) => [stdout, stderr]);
  for (const text of [...printed, await tracesIn(fleet)]) {
    expect(text).not.to.match(new RegExp(SECRET, 'i'));
  }
}

/** Keeps a drain of win-1 from ending, with a pod that takes until `release` to terminate. */
export async function holdDrain(fleet: Fleet) {
  const path = `${PODS}/slow`;
  await startPod(fleet, podObject('slow', { ...ownedBy(), finalizers: ['tests.example/hold'] }));
  return {
    evicted: () =>
      waitFor('the eviction', async () => {
        return (await admin(fleet, 'GET', path)).metadata.deletionTimestamp;
      }),
    release: () => admin(fleet, 'PATCH', path, { metadata: { finalizers: null } }),
  };
}

/** Fails with what the run printed. */
export function expectExit(run: Output & { code: number | null }, code: number): void {
  expect(run.code, `${run.stderr}${run.stdout}`).to.equal(code);
}
