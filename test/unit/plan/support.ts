/** A host as a value: describe one, plan for it, write to it and restart it. */
import { combineDesired, type Desired } from '../../../src/plan/desired.js';
import { changeRequest, undoRequest } from '../../../src/plan/ledger.js';
import { planHost } from '../../../src/plan/plan.js';
import { desiredTarget, previousTarget } from '../../../src/plan/target.js';
import type { Certificate } from '../../../src/proxy/types.js';
import { DIRECT } from '../../../src/proxy/winhttp.js';
import { Secret } from '../../../src/support/secret.js';
import {
  type HostFacts,
  type Ledger,
  OVERRIDE_LAYERS,
  type OverrideLayer,
  type ServiceFacts,
  type StoredValue,
  type WinHttpProxy,
  type WriteRequest,
} from '../../../src/windows/types.js';

export const OLD = 'http://old.example:3128';
export const NEW = 'http://new.example:3128';
export const PLANTED = 'PlantedHeron7';
export const RESTARTS = { restartOnCaChange: true };

export type Layers = Partial<Record<OverrideLayer, readonly string[]>>;
export type Values = Record<string, string | StoredValue>;

export interface Wanted {
  HTTP_PROXY?: string;
  HTTPS_PROXY?: string;
  NO_PROXY?: string;
  env?: Record<string, string>;
  secrets?: Record<string, string>;
  roots?: readonly Certificate[];
  someCAsUnread?: boolean;
  align?: boolean;
  winhttp?: WinHttpProxy;
}

export interface Found {
  registry?: Values;
  roots?: readonly Certificate[];
  intermediates?: readonly Certificate[];
  winhttp?: WinHttpProxy | null;
  /** The kubelet's overrides. containerd has none. */
  layers?: Layers;
}

export function desired({
  env = {},
  secrets = {},
  roots = [],
  someCAsUnread,
  align,
  winhttp,
  ...urls
}: Wanted): Desired {
  const { HTTP_PROXY = null, HTTPS_PROXY = null, NO_PROXY = null } = urls;
  const extra = (values: Record<string, string>, secret: boolean) =>
    Object.entries(values).map(([name, value]) => ({ name, value, secret }));
  return combineDesired(
    {
      env: [...extra(env, false), ...extra(secrets, true)],
      secrets: Object.values(secrets).map((value) => new Secret(value)),
      serviceOverrides: align ? 'align' : 'report',
    },
    {
      variables: { HTTP_PROXY, HTTPS_PROXY, NO_PROXY },
      certificates: roots,
      someCAsUnread,
      winhttp,
      checkUrls: [],
      warnings: [],
    },
  );
}

/** A host that has just booted with these values, and that wproxy has never touched. */
export function host({
  registry = {},
  roots = [],
  intermediates = [],
  winhttp = DIRECT,
  layers = {},
}: Found = {}): HostFacts {
  const blank: HostFacts = {
    machine: 'WIN-1/5f1c9a52',
    boot: '0',
    computerName: 'WIN-1',
    bootId: null,
    powerShellVersion: '5.1',
    variables: new Map(),
    services: [service('kubelet', layers), service('containerd')],
    otherServices: [],
    kubeletServer: null,
    rootCertificates: new Set(roots.map(({ thumbprint }) => thumbprint)),
    intermediateCertificates: new Set(intermediates.map(({ thumbprint }) => thumbprint)),
    winhttp,
    antrea: null,
    ledger: null,
  };
  return restart(edit(blank, registry));
}

export function service(name: string, layers: Layers = {}): ServiceFacts {
  const overrides = OVERRIDE_LAYERS.map((layer) => ({
    layer,
    registryValue: `${name}\\${layer}`,
    entries: layers[layer] ?? [],
  }));
  return {
    name,
    installed: true,
    processes: [{ name, pid: 4, launchedBy: [], environment: new Map() }],
    overrides: overrides.filter(({ entries }) => entries.length > 0),
  };
}

export const expandable = (value: string): StoredValue => ({ value, kind: 'ExpandString' });

/** Changes the registry and leaves the services running. Null deletes. */
export function edit(facts: HostFacts, values: Record<string, Values[string] | null>): HostFacts {
  const variables = new Map(facts.variables);
  for (const [name, value] of Object.entries(values)) {
    const stored = typeof value === 'string' ? { value, kind: 'String' } : value;
    if (stored === null) variables.delete(name.toUpperCase());
    else variables.set(name.toUpperCase(), stored);
  }
  return { ...facts, variables };
}

export function editLayers(facts: HostFacts, layers: Layers): HostFacts {
  const { overrides } = service('kubelet', { ...layersOf(facts), ...layers });
  const [kubelet, ...others] = facts.services;
  return { ...facts, services: [{ ...kubelet, overrides }, ...others] };
}

/** Makes the kubelet hold exactly these values, as a launcher script could. */
export function launchKubelet(facts: HostFacts, values: Record<string, string>): HostFacts {
  const [kubelet, ...others] = facts.services;
  const processes = [{ ...kubelet.processes[0], environment: new Map(Object.entries(values)) }];
  return { ...facts, services: [{ ...kubelet, processes }, ...others] };
}

export function restart(facts: HostFacts): HostFacts {
  const services = facts.services.map((each) => {
    const environment = new Map([...facts.variables].map(([name, { value }]) => [name, value]));
    for (const { layer, entries } of each.overrides) {
      if (layer === 'AppEnvironment') environment.clear();
      for (const [name, ...value] of entries.map((entry) => entry.split('='))) {
        environment.set(name.toUpperCase(), value.join('='));
      }
    }
    return { ...each, processes: each.processes.map((process) => ({ ...process, environment })) };
  });
  return { ...facts, services, boot: String(Number(facts.boot) + 1) };
}

/** Carries out a request in the host's order. With `steps`, it breaks off after that many values. */
export function write(facts: HostFacts, request: WriteRequest, steps = Infinity): HostFacts {
  const { variables, overrides, intermediates, certificates, winhttp } = request.values;
  const place = (
    store: 'rootCertificates' | 'intermediateCertificates',
    list: typeof certificates,
  ) =>
    list.map(({ thumbprint, present }) => (now: HostFacts) => {
      const others = [...now[store]].filter((each) => each !== thumbprint);
      return { ...now, [store]: new Set(present ? [...others, thumbprint] : others) };
    });
  const writes = [
    ...variables.map((each) => (now: HostFacts) => edit(now, { [each.name]: each.stored })),
    ...overrides.map((each) => (now: HostFacts) => editLayers(now, { [each.layer]: each.entries })),
    ...place('intermediateCertificates', intermediates),
    ...place('rootCertificates', certificates),
    ...winhttp.map((each) => (now: HostFacts) => ({ ...now, winhttp: each })),
  ];
  const ledger = steps === Infinity ? request.ledgerAfter : request.ledgerBefore;
  return writes.slice(0, steps).reduce((now, step) => step(now), { ...facts, ledger } as HostFacts);
}

export function plan(wanted: Wanted, facts: HostFacts, policy = RESTARTS) {
  return planHost(desiredTarget(desired(wanted), facts), facts, policy);
}

export function undoPlan(facts: HostFacts) {
  return planHost(previousTarget(ledgerOf(facts), 'change'), facts, RESTARTS);
}

export function change(facts: HostFacts, wanted: Wanted, steps?: number): HostFacts {
  // Stands for the revision, whose hash is slow on purpose.
  const revision = JSON.stringify(wanted).replaceAll(PLANTED, 'secret');
  const stamp = {
    revision: { hash: revision, name: revision },
    previousRevision: undefined,
    rollout: revision,
    restartKey: revision,
    inventory: 'i',
    at: new Date(0),
  };
  return write(facts, changeRequest(plan(wanted, facts), facts, stamp), steps);
}

export function undo(facts: HostFacts, steps?: number): HostFacts {
  return write(
    facts,
    undoRequest(undoPlan(facts), facts, ledgerOf(facts), { scope: 'change' }),
    steps,
  );
}

export function rollBack(facts: HostFacts): HostFacts {
  const back = planHost(previousTarget(ledgerOf(facts), 'rollout'), facts, RESTARTS);
  return write(facts, undoRequest(back, facts, ledgerOf(facts), { scope: 'rollout' }));
}

/** A whole turn for each of the settings, one after another. */
export function synced(facts: HostFacts, ...settings: Wanted[]): HostFacts {
  return settings.reduce((now, wanted) => restart(change(now, wanted)), facts);
}

export function ledgerOf({ ledger }: HostFacts): Ledger {
  if (ledger === null) throw new Error('The host has no ledger');
  return ledger;
}

export function registryOf({ variables }: HostFacts): Values {
  return Object.fromEntries(
    [...variables].map(([name, stored]) => [
      name,
      stored.kind === 'String' ? stored.value : stored,
    ]),
  );
}

export function layersOf({ services: [kubelet] }: HostFacts): Layers {
  return Object.fromEntries(kubelet.overrides.map(({ layer, entries }) => [layer, entries]));
}

export const rootsOf = ({ rootCertificates }: HostFacts) => [...rootCertificates].sort();
export const intermediatesOf = (facts: HostFacts) => [...facts.intermediateCertificates].sort();
