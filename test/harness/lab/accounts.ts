/** The service accounts of deploy/, on the lab's API server. */
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { readKubeconfig } from '../fleet/api.js';
import { kubeconfig } from '../fleet/files.js';
import type { Fleet } from '../fleet/types.js';
import { editInventory } from '../support/cli.js';
import { kubectl } from './kubectl.js';

export const DEPLOY = fileURLToPath(new URL('../../../deploy', import.meta.url));

export async function kubectlOutput(fleet: Fleet, ...args: string[]): Promise<string> {
  const { ok, output } = await kubectl(fleet, ...args);
  expect(ok, output).to.equal(true);
  return output;
}

export async function applyManifests(fleet: Fleet, names: string[]): Promise<void> {
  const files = names.flatMap((name) => ['-f', join(DEPLOY, `${name}.yaml`)]);
  // Pod Security reports a template that is not `restricted` as a warning.
  await kubectlOutput(fleet, 'apply', '--validate=strict', '--warnings-as-errors', ...files);
}

export async function deleteManifests(fleet: Fleet): Promise<void> {
  for (const manifests of [`-f=${join(DEPLOY, 'cronjob.yaml')}`, `-k=${DEPLOY}`]) {
    await kubectlOutput(fleet, 'delete', '--ignore-not-found', manifests);
  }
}

/** Points the inventory at a kubeconfig that holds nothing but this account's token. */
export async function useAccount(fleet: Fleet, account: string): Promise<void> {
  const token = (await kubectlOutput(fleet, 'create', 'token', account, '-n', 'wproxy')).trim();
  const access = { ...(await readKubeconfig(join(fleet.dir, 'kubeconfig'))), token };
  await writeFile(join(fleet.dir, 'account.kubeconfig'), kubeconfig(access));
  await editInventory(fleet, { 'cluster.kubeconfig': './account.kubeconfig' });
}
