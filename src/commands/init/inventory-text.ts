import { homedir } from 'node:os';
import { isAbsolute, relative, sep } from 'node:path';
import { stringify } from 'yaml';
import { WINDOWS_SELECTOR } from '../../kubernetes/nodes.js';
import { type FoundHosts, type HostSearch, INSTANCES } from './find-hosts.js';
import type { CapiCluster, FoundSource, FoundUrl } from './find-source.js';

/** A host name cannot contain a space, so wproxy refuses this until the admin replaces it. */
export const PLACEHOLDER = '<FILL IN>';

const ALIGN =
  "serviceOverrides: align # Rancher copies the proxy into RKE2's service, so change it there too";

export interface Findings {
  readonly name: string;
  /** The inventory's folder. */
  readonly folder: string;
  readonly cluster: { readonly kubeconfig?: string; readonly context?: string };
  readonly identity: string;
  readonly ssh: HostSearch['ssh'];
  readonly source: FoundSource | null;
  readonly capi: CapiCluster | null;
  readonly hosts: FoundHosts;
  readonly extraNoProxy: readonly string[];
  readonly isRancher: boolean;
}

export function inventoryText(findings: Findings): string {
  const sections = {
    cluster: clusterLines(findings),
    proxy: [...sourceLines(findings), ...capiLines(findings)],
    ssh: sshLines(findings),
    hosts: hostLines(findings.hosts),
  };
  const blocks = Object.entries(sections).map(([key, lines]) => [`${key}:`, ...lines].join('\n  '));
  if (findings.isRancher) blocks.push(ALIGN);
  const head = '# Written by `wproxy init`. `wproxy config` checks it, and shows the defaults.';
  const name = `name: ${scalar(findings.name)} # labels reports, metrics and notifications`;
  return `${[head, name, ...blocks].join('\n\n')}\n`;
}

function clusterLines({ folder, cluster: { kubeconfig, context }, identity }: Findings): string[] {
  return [
    ...setting('kubeconfig', kubeconfig && portable(kubeconfig, folder)),
    ...setting('context', context),
    `expect: ${scalar(identity)} # any other cluster is refused`,
  ];
}

function sourceLines({ source, extraNoProxy }: Findings): string[] {
  const listOf = (...entries: string[]): string => `[${[...entries, ...extraNoProxy].join(', ')}]`;
  const extra =
    extraNoProxy.length > 0
      ? `extraNoProxy: ${listOf()} # addresses of the cluster that the source leaves out`
      : '# extraNoProxy: [.corp.example] # added to what the source says';
  switch (source?.kind) {
    case 'openshift':
      return ['source: openshift # the cluster-wide Proxy', extra];
    case 'capi':
      return ['source: capi # the Cluster API Cluster', ...clusterName(source), extra];
    case 'static':
      return [
        source.from === 'flag'
          ? '# Taken from --proxy.'
          : '# Taken from your own proxy variables. Check that they suit the nodes too.',
        ...url('httpProxy', source.httpProxy),
        ...url('httpsProxy', source.httpsProxy),
        ...setting('noProxy', source.noProxy),
        `extraNoProxy: ${listOf('.svc', '.cluster.local')} # add the API server and the cluster's networks`,
      ];
    case undefined:
      return [
        '# No proxy settings were found. Fill them in, or name a source: tkg, configmap or capi.',
        `httpProxy: http://${PLACEHOLDER}:3128`,
        `httpsProxy: http://${PLACEHOLDER}:3128`,
        `noProxy: ${listOf('localhost', '127.0.0.1', '.svc', '.cluster.local')} # add the API server and the cluster's networks`,
      ];
  }
}

function capiLines({ source, capi }: Findings): string[] {
  if (capi === null || (source !== null && source.kind !== 'static')) return [];
  return [
    'Cluster API manages these Nodes. To follow their Cluster, replace the lines above with:',
    'source: capi',
    ...clusterName(capi),
    "context: management # the management cluster's context; kubeconfig names another file",
  ].map((line) => `# ${line}`);
}

function sshLines({ folder, ssh }: Findings): string[] {
  const { user, port, privateKey, proxyJump } = ssh;
  return [
    '# What is left out comes from ~/.ssh/config, the agent and the usual key files.',
    user === undefined ? '# user: Administrator' : `user: ${scalar(user)}`,
    privateKey === undefined
      ? '# privateKey: ~/.ssh/id_ed25519'
      : `privateKey: ${scalar(portable(privateKey, folder))}`,
    ...(port === undefined ? [] : [`port: ${port}`]),
    ...setting('proxyJump', proxyJump),
    'hostKeyChecking: strict # accept-new trusts each host at the first contact',
  ];
}

function hostLines({ lookUp, named }: FoundHosts): string[] {
  if (lookUp === 'configMap') return [`- configMap: ${INSTANCES} # addresses and users`];
  return [
    `- selector: ${WINDOWS_SELECTOR} # every Windows Node, at its InternalIP`,
    ...(named.length > 0
      ? ['# ~/.ssh/config lists these Nodes by name, so wproxy dials them by name.']
      : []),
    ...named.map((name) => `- node: ${scalar(name)}`),
  ];
}

function clusterName({ name, namespace }: CapiCluster): string[] {
  return [...setting('name', name), ...setting('namespace', namespace)];
}

function url(key: string, value: FoundUrl | undefined): string[] {
  return typeof value === 'object'
    ? [`${key}: { fromEnv: ${value.fromEnv} } # it holds credentials, so it is read at each run`]
    : setting(key, value);
}

function setting(key: string, value: string | undefined): string[] {
  return value === undefined ? [] : [`${key}: ${scalar(value)}`];
}

/** Always one line, so that it can also be used in a comment. */
function scalar(value: string): string {
  const text = stringify(value, { lineWidth: 0 }).trimEnd();
  return text.includes('\n') ? JSON.stringify(value) : text;
}

/** A path that still works when someone else checks the folder out. */
function portable(path: string, folder: string): string {
  const bases = [[folder, '.'] as const, [homedir(), '~'] as const];
  for (const [base, prefix] of bases) {
    const steps = relative(base, path).split(sep);
    if (steps[0] !== '..' && !isAbsolute(steps.join(sep))) return [prefix, ...steps].join('/');
  }
  return path;
}
