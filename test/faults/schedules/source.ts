/** The settings that schedules choose from, published as OpenShift does and read by wproxy's source. */
import { isDeepStrictEqual } from 'node:util';
import { combineDesired, type Desired } from '../../../src/plan/desired.js';
import { resolveDesiredProxy } from '../../../src/proxy/desired.js';
import type { Run } from '../../../src/rollout/context.js';
import { shownRevision } from '../admin.js';
import {
  BAD,
  desiredFor,
  GOOD,
  NEWER,
  NO_PROXY_AT_ALL,
  WITH_CA,
  WITH_OTHER_CA,
} from '../settings.js';
import { World } from '../world.js';

const PROXIES = '/apis/config.openshift.io/v1/proxies';

/** A variable of `env`, whose value would do harm as PowerShell. */
export const EXTRA = { name: 'EXTRA', value: `'; "$(Planted-Command)" \`n`, secret: false };

export const SETTINGS = {
  good: GOOD,
  bad: BAD,
  newer: NEWER,
  'no proxy': NO_PROXY_AT_ALL,
  'with a CA': WITH_CA,
  'with another CA': WITH_OTHER_CA,
  'with a variable': combineDesired(
    { env: [EXTRA], serviceOverrides: 'report' },
    desiredFor('extra.example').proxy,
  ),
} satisfies Record<string, Desired>;

export type SettingsName = keyof typeof SETTINGS;

const byRevision = new Map<string, SettingsName>();

/** What each revision in a report stands for. All simulated clusters show the same ones. */
export async function settingsByRevision(): Promise<ReadonlyMap<string, SettingsName>> {
  if (byRevision.size > 0) return byRevision;
  const world = new World(1);
  for (const [name, desired] of Object.entries(SETTINGS)) {
    byRevision.set(await shownRevision(world, desired), name as SettingsName);
  }
  return byRevision;
}

/** Only the proxy variables go through the cluster: reading a CA does real I/O, which virtual time cannot wait for. */
export class Source {
  /** Everything that was ever published, the latest last. */
  readonly history: SettingsName[] = [];

  constructor(private readonly world: World) {
    this.publish('good');
  }

  get current() {
    return this.history.at(-1)!;
  }

  publish(name: SettingsName) {
    this.history.push(name);
    const { variables } = SETTINGS[name].proxy;
    const status = variables.HTTP_PROXY
      ? {
          httpProxy: variables.HTTP_PROXY,
          httpsProxy: variables.HTTPS_PROXY,
          noProxy: variables.NO_PROXY,
        }
      : {};

    this.withdraw();
    this.world.api('POST', PROXIES, {
      metadata: { name: 'cluster' },
      spec: status,
    });
    this.world.api('PATCH', `${PROXIES}/cluster/status`, { status });
  }

  withdraw() {
    this.world.cluster.handle('DELETE', `${PROXIES}/cluster`);
  }

  /** Reads through the run's own connection. Undefined if it got what was not published meanwhile. */
  async read({ inventory, cluster, clock }: Run): Promise<SettingsName | undefined> {
    const first = this.history.length - 1;
    const proxy = await resolveDesiredProxy(
      { ...inventory.proxy, source: { value: 'openshift', where: inventory.path } },
      { openCluster: async () => cluster!, env: {}, now: clock.date() },
    );
    const published = this.history.slice(first);
    return published.find((name) =>
      isDeepStrictEqual(SETTINGS[name].proxy.variables, proxy.variables),
    );
  }
}
