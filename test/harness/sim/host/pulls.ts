/** What `scripts/lib/pulls.ps1` does, with a function in place of ctr.exe. */
import type { RawPull } from '../../../../src/windows/protocol.js';
import { INSIDE, OUTSIDE } from '../../fleet/names.js';
import { getLikeGo } from '../proxy-client.js';
import type { Machine } from './machine.js';

/** Tries one image with containerd's environment. */
export type SimPull = (
  image: string,
  environment: Record<string, string>,
  machine: Machine,
) => Promise<Omit<RawPull, 'image'>>;

/** Fetches for real from the fleet's own names, and looks up no other. */
export const loopbackPull: SimPull = async (image, environment, machine) => {
  const [, registry, name, object] = /^([^/]+)\/([^:@]+)[:@](.+)$/.exec(image)!;
  const get = async (url: string): Promise<string> => {
    const { hostname } = new URL(url);
    if (![INSIDE, OUTSIDE].includes(hostname)) throw new Error(`lookup ${hostname}: no such host`);
    const { status, text, location, body } = await getLikeGo(url, environment, machine.stores());
    if (location) return get(location);
    if (status !== 200) throw new Error(`unexpected status: ${status} ${text}`);
    return body;
  };
  let fetched: RawPull['fetched'] = 'nothing';
  try {
    const { config } = JSON.parse(await get(`https://${registry}/v2/${name}/manifests/${object}`));
    fetched = 'manifest';
    await get(`https://${registry}/v2/${name}/blobs/${config.digest}`);
    return { fetched: 'config', problem: null };
  } catch (error) {
    return { fetched, problem: `ctr: ${(error as Error).message}\n` };
  }
};
