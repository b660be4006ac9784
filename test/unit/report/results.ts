import type { Change, ServiceVerdict } from '../../../src/plan/types.js';
import type { CommandResult } from '../../../src/report/types.js';
import type { FleetResult, HostResult } from '../../../src/results/types.js';
import { PROXY_CA } from '../../harness/support/certificates.js';

export const PROXY = 'http://svc:***@proxy.example:3128';
export const OLD_PROXY = 'http://old.example:8080';
export const DESIRED = { HTTP_PROXY: PROXY, HTTPS_PROXY: null, NO_PROXY: '.svc,.corp.example' };
export const REGISTRY_VALUE = 'HKLM\\SYSTEM\\CurrentControlSet\\Services\\containerd\\Environment';

export const CHANGES: Change[] = [
  { kind: 'env', name: 'HTTP_PROXY', action: 'update', before: OLD_PROXY, after: PROXY },
  { kind: 'env', name: 'HTTPS_PROXY', action: 'remove', before: OLD_PROXY, after: null },
  {
    kind: 'env',
    name: 'NO_PROXY',
    action: 'update',
    before: '.svc,.old.example',
    after: DESIRED.NO_PROXY,
    entries: { added: ['.corp.example'], removed: ['.old.example'] },
  },
  {
    kind: 'certificate',
    name: PROXY_CA.thumbprint,
    action: 'add',
    before: null,
    after: PROXY_CA.subject,
    subject: PROXY_CA.subject,
    expires: PROXY_CA.expires,
  },
];

export function service(name: string, rest: Partial<ServiceVerdict> = {}): ServiceVerdict {
  return { name, state: 'current', processes: [{ name, pid: 412 }], differences: [], ...rest };
}

export const OVERRIDDEN = service('containerd', {
  state: 'overridden',
  differences: [
    { variable: 'HTTP_PROXY', holds: OLD_PROXY, wanted: PROXY, overriddenBy: REGISTRY_VALUE },
  ],
});

export function host(name: string, rest: Partial<HostResult> = {}): HostResult {
  return {
    name,
    address: `${name}.example`,
    port: 22,
    user: 'Administrator',
    node: name,
    status: 'in-sync',
    changes: [],
    services: [service('kubelet'), service('containerd')],
    restarted: false,
    restarts: Number(rest.restarted ?? 0),
    restartReasons: [],
    blockers: [],
    ...rest,
  };
}

export function drifted(name: string, rest: Partial<HostResult> = {}) {
  return host(name, {
    status: 'drift',
    changes: CHANGES,
    restartReasons: ['variables change'],
    ...rest,
  });
}

export function failed(name: string, message = 'Connection refused') {
  const error = { step: 'observe', code: 'ssh-unreachable', message, hint: 'Start sshd.' } as const;
  return host(name, { status: 'failed', node: null, services: [], error });
}

export function fleet(
  command: FleetResult['command'],
  result: FleetResult['result'],
  hosts: HostResult[],
  rest: Partial<FleetResult> = {},
): FleetResult {
  return { command, result, desired: DESIRED, warnings: [], hosts, ...rest };
}

/** One result of every kind, with `text` wherever a user's or a host's words can stand. */
export function everyKind(text: string): CommandResult[] {
  const problem = { code: 'some-code', message: text, hint: text };
  const base = { result: 'in-sync', warnings: [text] } as const;
  const change = {
    name: text,
    action: 'update',
    before: `old ${text}`,
    after: text,
    reason: text,
  } as const;
  const hosts = [
    drifted(text, {
      node: `node ${text}`,
      changes: [
        { ...change, kind: 'env' },
        { ...change, kind: 'env', entries: { added: [text], removed: [] } },
        { ...change, kind: 'certificate', subject: text, expires: PROXY_CA.expires },
        { ...change, kind: 'service-override', service: text, registryValue: text },
        { ...change, kind: 'shutdown-script' },
      ],
      services: [OVERRIDDEN, service(text, { state: 'unreadable', detail: text })],
      blockers: [{ pod: text, cause: 'budget', message: text, hint: text, temporary: true }],
    }),
    failed('win-2', text),
    host('win-3', { status: 'deferred', deferred: problem }),
    host('win-4'),
  ];
  const since = '2026-03-01T02:00:00Z';
  const halts = [{ revisions: ['abc'], host: text, cause: text, since }];
  const turns = [
    {
      host: text,
      node: text,
      goal: 'sync',
      phase: 'stuck',
      owner: text,
      since,
      cordoned: true,
    } as const,
  ];
  return [
    ...(['diff', 'sync', 'verify', 'rollback'] as const).map((command) =>
      fleet(command, 'failed', hosts, { warnings: [text], desired: { [text]: text } }),
    ),
    {
      ...base,
      command: 'status',
      lock: { identity: text, since },
      revision: null,
      halted: true,
      halts,
      turns,
      progress: null,
    },
    { ...base, command: 'halt', halt: halts[0], lock: { identity: text, since } },
    { ...base, command: 'resume', lifted: halts, abandoned: turns },
    {
      ...base,
      command: 'config',
      inventory: text,
      source: 'static',
      desired: DESIRED,
      certificates: [{ thumbprint: PROXY_CA.thumbprint, subject: text, expires: PROXY_CA.expires }],
      settings: { 'rollout.settle': '30s', 'antrea.script': text },
      hosts,
    },
    {
      ...base,
      command: 'doctor',
      result: 'failed',
      checks: [
        { name: 'inventory', outcome: 'pass', message: text },
        { name: 'ssh', subject: text, outcome: 'fail', message: text, hint: text },
      ],
    },
    {
      ...base,
      command: 'doctor-url',
      url: text,
      verdicts: [{ client: 'Go', proxied: false, entry: text, reason: text }],
    },
    { ...base, command: 'init', inventory: text, source: 'openshift', nodes: [text], next: [text] },
    { command: 'error', result: 'failed', warnings: [], error: problem, desired: {}, hosts: [] },
  ];
}
