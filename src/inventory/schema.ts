// The shape of the inventory file. inventory.schema.json is generated from it.
import * as z from 'zod/mini';
import { isUserName, parseDestination, parseJumpHosts } from '../ssh/destination.js';
import { parsePort } from '../support/endpoint.js';
import {
  choice,
  duration,
  flag,
  line,
  list,
  matching,
  optional,
  parsed,
  section,
  withDefault,
} from './fields.js';
import {
  parseDays,
  parsePositiveCount,
  parsePositiveShare,
  parseShare,
  parseTimeOfDay,
  parseTimeZone,
} from './values.js';

// URLs are refused, because reports show paths and a URL may hold a password.
const PATH = /^(?![a-z]+:\/\/)\P{Cc}+$/iu;
const PATH_REMEDY =
  'Write the path of a file, not a URL, on one line, in single quotes if it holds a \\.';
const path = matching(PATH, PATH_REMEDY);
const name = line('a name');
const namespace = matching(
  /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/,
  'Write the name of a namespace: lower-case letters, digits and dashes.',
);
const objectName = matching(
  /^[a-z\d][a-z\d.-]{0,252}$/,
  'Write the name of a Kubernetes object: lower-case letters, digits, dots and dashes.',
);
const timeout = duration('more than 0s, at most 7d', (ms) => ms > 0);

const SECRET_FORMS = '{fromEnv: NAME} or {fromFile: path}';
const variableName = line('the name of an environment variable');

function secret(remedy?: string): z.ZodMiniType<SecretReference> {
  const fromEnv = optional(variableName, 'The environment variable that holds it.');
  const fromFile = optional(line('a path'), 'The file that holds it.');
  return section({ fromEnv, fromFile }, remedy);
}

export interface SecretReference {
  readonly fromEnv?: string;
  readonly fromFile?: string;
}

const cluster = z.union(
  [
    parsed('Write `none`, or a map.', (text) => (/^none$/i.test(text) ? null : undefined), {
      enum: ['none'],
    }),
    section({
      kubeconfig: optional(
        path,
        "Default: KUBECONFIG, ~/.kube/config, then the pod's service account.",
      ),
      context: optional(name, "Default: the kubeconfig's current context."),
      expect: optional(
        name,
        "The API server's URL or the UID of kube-system. Any other cluster is refused.",
      ),
      lockNamespace: withDefault(namespace, 'kube-system', "The namespace of the lock's Lease."),
      windowsOperator: withDefault(
        choice(['defer', 'take-over']),
        'defer',
        "What to do on nodes that OpenShift's Windows operator manages.",
      ),
    }),
  ],
  'Write `none`, or a map.',
);

const texts = list(z.string('Write text.'), 'Write a list, or one line of text.');
const REGISTRY_FORM = 'Write one registry in each item, like old.example or *.old.example:5000.';
const registries = list(
  z
    .string(REGISTRY_FORM)
    .check(z.regex(/^(https?:\/\/)?[\w.*?-]+(:\d+)?(\/[^\s,]*)?$/, REGISTRY_FORM)),
  REGISTRY_FORM,
);
const secretUrl = z.union([z.string(), secret()], `Write a URL, ${SECRET_FORMS}.`);

const proxyKeys = {
  httpProxy: optional(secretUrl, 'HTTP_PROXY, for the static source.'),
  httpsProxy: optional(secretUrl, 'HTTPS_PROXY, for the static source.'),
  user: optional(
    z.union([z.string(), secret()], `Write a user's name, ${SECRET_FORMS}.`),
    "The proxy's user, for any source. wproxy percent-encodes it into the URLs.",
  ),
  password: optional(
    secret(`Keep it out of the file: write ${SECRET_FORMS}.`),
    "That user's password, not encoded.",
  ),
  noProxy: optional(texts, 'NO_PROXY, for the static source.'),
  extraNoProxy: optional(texts, "Entries added to the source's NO_PROXY."),
  trustedCA: optional(
    z.union(
      [
        parsed(PATH_REMEDY, parseBundle),
        section({
          configMap: objectName,
          namespace: optional(namespace, "The ConfigMap's namespace."),
          key: optional(name, 'The key that holds the certificates.'),
        }),
      ],
      'Write a path, or {configMap: name, namespace: name, key: name}.',
    ),
    "Certificates for the nodes to trust: a PEM or DER file, the PEM text itself, or a ConfigMap's key.",
  ),
  checkUrls: optional(texts, 'URLs that a node must reach through the new proxy.'),
  ignoreRegistries: optional(registries, 'Registries that a change may make unreachable.'),
  allowProxiedApiServer: withDefault(flag, false, "Lets the kubelet's API traffic be proxied."),
  winhttp: optional(flag, 'Also manages the WinHTTP proxy. Default: false.'),
  name: optional(objectName, 'The object that the source reads.'),
  namespace: optional(namespace, 'The namespace of the object that the source reads.'),
  file: optional(path, 'The file that the source reads.'),
  kubeconfig: optional(path, "The management cluster's kubeconfig, for the capi source."),
  context: optional(name, "The management cluster's context, for the capi source."),
};

/** A path, or the certificates themselves: PEM, or base64 that is too long for a file's name. */
function parseBundle(text: string): string | { text: string } | undefined {
  if (/--BEGIN |^(?!\/)[\sA-Za-z\d+/=]{256,}$/.test(text)) return { text };
  return PATH.test(text) ? text : undefined;
}

export type ProxyKeys = z.output<z.ZodMiniObject<typeof proxyKeys>> & { readonly source?: string };

export function proxySchema(sourceNames: readonly string[]): z.ZodMiniType<ProxyKeys> {
  const source = optional(choice(sourceNames), 'Where the settings come from. Default: static.');
  return section({ source, ...proxyKeys });
}

export const envValue = z.union(
  [z.string().register(z.globalRegistry, { type: ['string', 'number', 'boolean'] }), secret()],
  `Write text, ${SECRET_FORMS}.`,
);

const sshKeys = {
  user: optional(
    parsed("Write a user's name, in single quotes if it holds a \\: 'CORP\\admin'.", (text) =>
      isUserName(text) ? text : undefined,
    ),
    'An administrator of the host.',
  ),
  port: optional(
    parsed('Write a port from 1 to 65535.', parsePort, {
      type: 'integer',
      minimum: 1,
      maximum: 65_535,
    }),
    'The port of sshd.',
  ),
  privateKey: optional(line('the path of the key file'), 'The key file to log in with.'),
  passphrase: optional(
    secret(`Keep it out of the file: write passphraseEnv: NAME, or ${SECRET_FORMS}.`),
    'Unlocks the key file.',
  ),
  passphraseEnv: optional(variableName, 'Short for passphrase: {fromEnv: NAME}.'),
  password: optional(
    secret(`Keep it out of the file: write passwordEnv: NAME, or ${SECRET_FORMS}.`),
    "The user's password.",
  ),
  passwordEnv: optional(variableName, 'Short for password: {fromEnv: NAME}.'),
  knownHosts: optional(path, 'The file of trusted host keys.'),
  hostKeyChecking: optional(
    choice(['strict', 'accept-new', 'per-node'], { yes: 'strict', true: 'strict' }),
    "What to do with an unknown host's key: refuse it (strict), record it in known_hosts (accept-new), or record it on the Node (per-node).",
  ),
  proxyJump: optional(
    parsed('Write [user@]host[:port], several separated by commas, or none.', parseJumps),
    'Jump hosts, as for OpenSSH, or none.',
  ),
  config: optional(path, 'The OpenSSH client configuration, or none. Default: ~/.ssh/config.'),
  client: optional(
    choice(['auto', 'openssh']),
    "The built-in client unless the host's set-up needs OpenSSH (auto), or always your own ssh (openssh).",
  ),
  connectTimeout: optional(timeout, 'How long connecting may take. Default: 20s.'),
};
const ssh = section(sshKeys);
export type SshKeys = z.output<typeof ssh>;

function parseJumps(text: string): string | undefined {
  if (/^none$/i.test(text)) return 'none';
  return parseJumpHosts(text) && text.replace(/\s*,\s*/g, ',');
}

const antrea = section({
  cleanup: withDefault(
    // Tools that speak YAML 1.1 rewrite `off` as `false`.
    choice(['auto', 'required', 'off', 'absent'], { false: 'off', no: 'off' }),
    'auto',
    "Whether Antrea's cleanup is registered as a shutdown script.",
  ),
  script: withDefault(
    matching(
      /^[a-z]:[\\/][^\p{Cc}"<>|?*]+$/iu,
      "Write a full path on the node: 'C:\\k\\clean.ps1'.",
    ),
    'C:\\k\\antrea\\Clean-AntreaNetwork.ps1',
    "Antrea's script, on the node.",
  ),
  arguments: optional(
    z.record(
      z.string(),
      parsed('Write one line of text, true or false.', parseArgument, {
        type: ['string', 'number', 'boolean'],
      }),
      'Write a map from parameter to value: {OVSRunMode: container}.',
    ),
    "The script's parameters, by name.",
  ),
});

function parseArgument(text: string): string | boolean | undefined {
  if (/^\$?(true|false)$/i.test(text)) return /true/i.test(text);
  return /\p{Cc}/u.test(text) ? undefined : text;
}

const DAYS = 'Write days such as mon, Saturday or mon-fri.';
const timeOfDay = parsed('Write a time on the 24-hour clock, such as "22:00".', parseTimeOfDay);

const rollout = section({
  drainTimeout: withDefault(timeout, '10m', 'How long a drain may take.'),
  rebootTimeout: withDefault(
    timeout,
    '20m',
    'How long a node may take to come back after a restart.',
  ),
  settle: withDefault(
    duration('at most 7d', () => true),
    '30s',
    'How long a restarted node is watched before it is uncordoned.',
  ),
  lockDuration: withDefault(
    duration('whole seconds from 2s to 7d', (ms) => ms >= 2000 && ms % 1000 === 0),
    '2m',
    'How long the lock stays held after a run dies.',
  ),
  minAvailable: withDefault(
    parsed('Write a whole number, or a percentage up to 100%.', parseShare, {
      type: ['integer', 'string'],
    }),
    1,
    'How many Windows nodes must stay available: a number or a percentage.',
  ),
  maxUnavailable: withDefault(
    parsed(
      'Write a whole number from 1, or a percentage over 0% and up to 100%.',
      parsePositiveShare,
      {
        type: ['integer', 'string'],
      },
    ),
    1,
    'How many Windows nodes may be unavailable at once: a number or a percentage.',
  ),
  canary: withDefault(
    parsed('Write a whole number, 1 or more.', parsePositiveCount, { type: ['integer', 'string'] }),
    1,
    'How many nodes must succeed, one at a time, before several restart together.',
  ),
  window: optional(
    section({
      days: optional(
        list(parsed(DAYS, parseDays), DAYS),
        'The days on which the window opens. Default: all.',
      ),
      start: timeOfDay,
      end: timeOfDay,
      timeZone: withDefault(
        parsed('Write UTC or an IANA name, such as Europe/Berlin.', parseTimeZone),
        'UTC',
        'An IANA time zone.',
      ),
      exceptUnavailable: optional(
        flag,
        'Lets a NotReady node be restarted outside the window. Default: false.',
      ),
    }),
    'When nodes may be restarted. Default: at any time.',
  ),
  deleteEmptyDirData: withDefault(flag, false, 'Lets a drain evict pods with emptyDir volumes.'),
  evictUnmanagedPods: withDefault(flag, false, 'Lets a drain evict pods without a controller.'),
  waitForBudgets: optional(
    flag,
    'Cordons the node and waits, even if a PodDisruptionBudget allows no eviction at all. Default: false.',
  ),
  skipWaitForDeleteTimeout: optional(
    timeout,
    'Lets a drain skip a pod that is still terminating this long after its grace period.',
  ),
  restartOnCaChange: withDefault(flag, true, 'Restarts a node whose certificates changed.'),
  revision: optional(
    parsed(
      'Write the 12 characters that wproxy diff shows as the revision.',
      (text) => (/^[\da-f]{12}$/i.test(text) ? text.toLowerCase() : undefined),
      { type: ['string', 'number'] },
    ),
    'The only revision that may be rolled out. Default: any.',
  ),
});

const DESTINATION =
  "Write one host as [user@]host[:port], without a password. Quote IPv6: '[fd00::1]:22'.";
const destination = parsed(DESTINATION, parseDestination);

const hostMap = section({
  name: optional(
    matching(/^[^\p{Cc},:@]{1,253}$/u, 'Write a name on one line, without tabs or , : @.'),
    'Default: the address.',
  ),
  address: optional(destination, '[user@]host[:port]. Default: the name.'),
  node: optional(matching(/^[\w.-]{1,253}$/, "Write the Node's name."), "The host's Node."),
  selector: optional(line('a label selector'), 'Finds the Windows Nodes with these labels.'),
  configMap: optional(objectName, "Finds the hosts in OpenShift's windows-instances ConfigMap."),
  namespace: optional(namespace, 'The namespace of configMap.'),
  ansible: optional(path, 'Finds the hosts in an Ansible inventory.'),
  group: optional(name, 'The Ansible group. Default: all.'),
  ssh: optional(
    ssh,
    'SSH settings for this entry. They may also be written directly in the entry.',
  ),
  ...sshKeys,
});
export type HostKeys = z.output<typeof hostMap>;
export const hostEntry = z.union([destination, hostMap], DESTINATION);

const SERVICES = 'Write the names of Windows services: [kubelet, containerd].';
const services = list(matching(/^[^\p{Cc}\\/]{1,256}$/u, SERVICES), SERVICES);

const COMMAND = 'Write the program and its arguments as a list: [./check.sh, --quick].';
const word = matching(/^[^\0]+$/, COMMAND);
const command = z.union([z.array(z.nullable(word)), word], COMMAND);

/** The top-level keys, except for `proxy`, whose schema depends on the sources. */
export const sections = {
  name: optional(
    matching(/^\P{Cc}{1,100}$/u, 'Write a name of at most 100 characters, on one line.'),
    'Labels reports, metrics, history and notifications.',
  ),
  cluster: optional(cluster, 'How to reach Kubernetes, or none for hosts outside it.'),
  env: optional(
    z.record(z.string(), envValue),
    'Other machine-wide environment variables to manage.',
  ),
  ssh: optional(ssh, 'How to reach every host. What is left out comes from ~/.ssh/config.'),
  services: optional(services, 'The services to verify. Default: the well-known node services.'),
  serviceOverrides: withDefault(
    choice(['report', 'align']),
    'report',
    "What to do when a service's own environment overrides the proxy variables.",
  ),
  verification: withDefault(
    choice(['process', 'boot']),
    'process',
    "How services are verified: by reading their processes' memory, or by the time of the boot.",
  ),
  antrea: optional(antrea, "Antrea's network cleanup at shutdown."),
  rollout: optional(rollout, 'How and when nodes are restarted.'),
  hooks: optional(
    section({
      beforeNode: optional(command, 'Runs before a node is cordoned. A failure defers the run.'),
      afterNode: optional(
        command,
        "Runs before a node is uncordoned. A failure restores the node's previous settings.",
      ),
    }),
    'Commands that run on this machine, with no shell.',
  ),
  notify: optional(
    section({ webhook: optional(secretUrl, 'Gets a JSON POST when a run starts, halts or ends.') }),
    'Where notifications go.',
  ),
  hosts: z.nonoptional(
    optional(
      list(hostEntry, DESTINATION),
      'The hosts: addresses, Node selectors, ConfigMaps or Ansible inventories.',
    ),
  ),
};
