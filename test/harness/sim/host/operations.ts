/** What the scripts do, done to a Machine. */
import { isDeepStrictEqual } from 'node:util';
import type {
  PolicyEdits,
  Requests,
  ShutdownPolicyQuery,
} from '../../../../src/windows/protocol.js';
import { OVERRIDE_LAYERS } from '../../../../src/windows/types.js';
import { packWinHttp } from '../../fleet/winhttp.js';
import { LEDGER, SYSTEM_ROOT, type Machine } from './machine.js';
import { ScriptFailure } from './wire.js';

export function observe(machine: Machine, request: Requests['observe'], apiServer: string) {
  const asked = request.services.filter((name) => machine.services.has(name.toLowerCase()));
  // The first release names no verification, and hears of no service but those it asks for.
  const others = [...(request.verification ? machine.services : [])]
    .filter(([name]) => !asked.some((each) => each.toLowerCase() === name))
    .filter(([, { overrides }]) =>
      /^(https?|no)_proxy=/im.test(Object.values(overrides).flat().join('\n')),
    )
    .map(([name]) => name);
  return {
    powerShellVersion: '5.1.20348.2849',
    variables: [...machine.variables.values()],
    services: [...asked, ...others].map((name, index) => {
      const service = observeService(machine, name, 1000 + 4 * index, apiServer);
      if (others.includes(name)) return { ...service, running: false, processes: [] };
      if (request.verification !== 'boot') return service;
      const writtenSince = {
        variables: machine.variablesEdited,
        overrides: machine.service(name).edited === true,
      };
      const unread = { environment: null, problem: null, apiServers: [], writtenSince };
      return { ...service, processes: service.processes.map((each) => ({ ...each, ...unread })) };
    }),
    rootCertificates: [...machine.certificates].join(' '),
    intermediateCertificates: [...machine.intermediates].join(' '),
    winhttp: machine.winhttp?.join(' ') ?? '',
    ledger: base64(machine.file(LEDGER)),
    shutdownPolicy: request.shutdownPolicy && observePolicy(machine, request.shutdownPolicy),
  };
}

/** The write as its steps, so that it can break off between any two. */
export function writeSteps(machine: Machine, request: Requests['write']): (() => void)[] {
  const store = (ledger: string) => () => machine.setFile(LEDGER, Buffer.from(ledger, 'base64'));
  // The first release sends neither.
  const { intermediates = [], winhttp = [] } = request;
  for (const { thumbprint, der } of [...request.certificates, ...intermediates]) {
    machine.der.set(thumbprint, der);
  }
  return [
    store(request.ledgerBefore),
    ...request.variables.map(({ name, stored }) => () => {
      machine.setVariable(name, stored?.value ?? null, stored?.kind);
    }),
    ...request.overrides.map(({ service, layer, entries }) => () => {
      if (!machine.services.has(service.toLowerCase())) return;
      machine.setOverride(service, layer, entries.length > 0 ? entries : null);
    }),
    ...intermediates.map(({ thumbprint, present }) => () => {
      machine.intermediates[present ? 'add' : 'delete'](thumbprint);
    }),
    ...request.certificates.map(({ thumbprint, present }) => () => {
      machine.certificates[present ? 'add' : 'delete'](thumbprint);
    }),
    ...winhttp.map((setting) => () => {
      machine.winhttp = packWinHttp(setting);
    }),
    store(request.ledgerAfter),
  ];
}

export function removeFolder(machine: Machine): void {
  for (const path of [`${LEDGER}.new`, LEDGER]) machine.setFile(path, null);
}

export function editPolicy(machine: Machine, { files, keys, folder }: PolicyEdits): void {
  const stale =
    files.find(({ path, before }) => base64(machine.file(`${SYSTEM_ROOT}\\${path}`)) !== before) ??
    keys.find(({ path, before }) => !isDeepStrictEqual(machine.keys.get(path) ?? null, before));
  if (stale) {
    throw new ScriptFailure('shutdown-policy-changed', `${stale.path} changed since it was read`);
  }
  if (folder) machine.folders.add(folder);
  for (const { path, after } of files) {
    machine.setFile(
      `${SYSTEM_ROOT}\\${path}`,
      after === null ? null : Buffer.from(after, 'base64'),
    );
  }
  for (const { path, after } of keys) {
    if (after) machine.keys.set(path, [...after]);
    else machine.keys.delete(path);
  }
}

export function observePolicy(machine: Machine, query: ShutdownPolicyQuery) {
  return {
    systemRoot: SYSTEM_ROOT,
    script: query.script === null ? null : base64(machine.file(query.script)),
    hasFolder: machine.folders.has(query.folder),
    services: ['antrea-agent'].filter((name) => machine.services.has(name)),
    login: 'S-1-5-21-1-2-3-500',
    security: [],
    files: query.files.flatMap((path) => {
      const content = base64(machine.file(`${SYSTEM_ROOT}\\${path}`));
      return content === null ? [] : [{ path, content }];
    }),
    keys: [...machine.keys].map(([path, values]) => ({ path, values })),
  };
}

function observeService(machine: Machine, name: string, pid: number, apiServer: string) {
  const { launchedBy, overrides, environment, unreadable } = machine.service(name);
  const program = name.toLowerCase();
  const block = Buffer.from(`${environment.join('\0')}\0\0`, 'utf16le');
  const kubeconfig = machine.file('C:\\k\\kubeconfig')?.toString() ?? '';
  const server = /server: (\S+)/.exec(kubeconfig)?.[1] ?? apiServer;
  return {
    name,
    automatic: true,
    running: true,
    usesNssm: launchedBy.includes('nssm'),
    overrides: OVERRIDE_LAYERS.flatMap((layer) =>
      overrides[layer] ? [{ layer, entries: overrides[layer] }] : [],
    ),
    processes: [
      {
        name: program,
        pid,
        launchedBy,
        environment: unreadable ? null : base64(block),
        problem: unreadable ? 'Access is denied' : null,
        apiServers: program === 'kubelet' ? [server] : [],
      },
    ],
  };
}

function base64(bytes: Buffer | null): string | null {
  return bytes?.toString('base64') ?? null;
}
