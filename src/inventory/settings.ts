// Turns the inventory's sections into the settings that the rest of wproxy uses.
import { isMapping } from '../support/yaml/load.js';
import { respell } from './fields.js';
import { Secret } from '../support/secret.js';
import type { InventoryReader } from './reader.js';
import { proxySchema, sections, type ProxyKeys } from './schema.js';
import type {
  AntreaPolicy,
  ClusterSettings,
  Located,
  ProxySettings,
  RolloutSettings,
} from './types.js';

const EVERY_DAY = [0, 1, 2, 3, 4, 5, 6];

export function readCluster(
  reader: InventoryReader,
  data: unknown,
): ClusterSettings | null | undefined {
  const cluster = reader.parse(sections.cluster, data ?? {}, ['cluster']);
  if (cluster?.kubeconfig === undefined) return cluster;
  return { ...cluster, kubeconfig: reader.path(cluster.kubeconfig) };
}

export async function readProxy(
  reader: InventoryReader,
  data: unknown,
  sourceNames: readonly string[],
): Promise<ProxySettings | undefined> {
  const keys = reader.parse(proxySchema(sourceNames), data ?? {}, ['proxy']);
  if (!keys) return undefined;
  if ((keys.source ?? keys.httpProxy ?? keys.httpsProxy) === undefined) {
    reader.refuse(
      ['proxy'],
      data === undefined ? 'is missing or empty' : 'has neither a source nor a URL',
      `Under proxy:, give httpProxy and httpsProxy, or a source: ${sourceNames.join(', ')}. ` +
        'To remove the proxy from the nodes, write source: none.',
    );
    return undefined;
  }
  const locate = <T>(key: keyof ProxyKeys, value: T | undefined): Located<T> | undefined =>
    value === undefined ? undefined : reader.locate(value, ['proxy', key]);
  const items = (key: 'noProxy' | 'extraNoProxy' | 'checkUrls'): Located<string>[] | undefined =>
    keys[key]?.flatMap((item, i) => (item === null ? [] : reader.locate(item, ['proxy', key, i])));
  const url = async (key: 'httpProxy' | 'httpsProxy'): Promise<Located<string> | undefined> => {
    const typed = keys[key];
    const value =
      typeof typed === 'object' ? await reader.trimmedSecret(typed, ['proxy', key]) : typed;
    return locate(key, value);
  };
  const { trustedCA } = keys;
  return withoutUnset({
    source: reader.locate(keys.source ?? 'static', ['proxy', 'source']),
    httpProxy: await url('httpProxy'),
    httpsProxy: await url('httpsProxy'),
    login: await readLogin(reader, keys),
    noProxy: items('noProxy'),
    extraNoProxy: items('extraNoProxy') ?? [],
    trustedCA: locate(
      'trustedCA',
      typeof trustedCA === 'string' ? { file: reader.path(trustedCA) } : trustedCA,
    ),
    checkUrls: items('checkUrls') ?? [],
    ignoreRegistries: keys.ignoreRegistries?.filter((name) => name !== null),
    allowProxiedApiServer: keys.allowProxiedApiServer,
    winhttp: locate('winhttp', keys.winhttp),
    name: locate('name', keys.name),
    namespace: locate('namespace', keys.namespace),
    file: locate('file', keys.file && reader.path(keys.file)),
    kubeconfig: locate('kubeconfig', keys.kubeconfig && reader.path(keys.kubeconfig)),
    context: locate('context', keys.context),
  });
}

async function readLogin(
  reader: InventoryReader,
  keys: ProxyKeys,
): Promise<ProxySettings['login']> {
  const [userAt, passwordAt] = [
    ['proxy', 'user'],
    ['proxy', 'password'],
  ];
  if (!keys.user || !keys.password) {
    const missing = keys.user ? passwordAt : userAt;
    if (keys.user ?? keys.password) {
      reader.refuse(missing, 'is missing', 'Give both user and password, or neither.');
    }
    return undefined;
  }
  const user =
    typeof keys.user === 'string' ? keys.user : await reader.trimmedSecret(keys.user, userAt);
  const password = await reader.secret(keys.password, passwordAt);
  if (user === undefined || password === undefined) return undefined;
  if (/[:\p{Cc}\p{Cs}]|%(40|5c)/iu.test(user)) {
    reader.refuse(
      userAt,
      'has a colon or a control character, or is percent-encoded',
      "Write only the name, as it is, in single quotes: 'CORP\\svc'.",
    );
  }
  if (/\p{Cc}/u.test(password)) {
    reader.refuse(
      passwordAt,
      'has several lines or a control character',
      'Give the password alone.',
    );
  }
  return reader.locate({ user, password: new Secret(password) }, userAt);
}

export function readServices(reader: InventoryReader, data: unknown): string[] | null {
  const items = reader.parse(sections.services, data, ['services']);
  if (!items) return null;
  const byLowerCase = new Map<string, string>();
  for (const typed of items.flatMap((item) => item?.split(',') ?? [])) {
    const name = typed.trim();
    if (name !== '' && !byLowerCase.has(name.toLowerCase())) {
      byLowerCase.set(name.toLowerCase(), name);
    }
  }
  if (byLowerCase.size === 0) {
    reader.refuse(['services'], 'is empty', 'Name a service to verify, or remove the key.');
  }
  return [...byLowerCase.values()];
}

export function readAntrea(reader: InventoryReader, data: unknown): AntreaPolicy | undefined {
  const antrea = reader.parse(sections.antrea, data ?? {}, ['antrea']);
  if (!antrea?.arguments) return antrea && { ...antrea, arguments: null };
  const seen = new Set<string>();
  const named = Object.entries(antrea.arguments).map(([typed, value]) => {
    const name = typed.replace(/^-/, '');
    const at = ['antrea', 'arguments', typed];
    if (!/^[a-z]\w*$/i.test(name)) {
      reader.refuse(at, "is not a parameter's name", 'Use letters and digits, as in OVSRunMode.');
    } else if (seen.has(name.toLowerCase())) {
      reader.refuse(at, 'is given twice', 'Keep one: PowerShell ignores case.');
    }
    seen.add(name.toLowerCase());
    return [name, value] as const;
  });
  return { ...antrea, arguments: Object.fromEntries(named) };
}

export function readRollout(reader: InventoryReader, data: unknown): RolloutSettings | undefined {
  const keys = reader.parse(sections.rollout, data ?? {}, ['rollout']);
  if (!keys) return undefined;
  const { drainTimeout, rebootTimeout, settle, lockDuration, ...others } = keys;
  const { skipWaitForDeleteTimeout, window, ...unchanged } = others;
  const named = window?.days?.flat() ?? EVERY_DAY;
  const days = EVERY_DAY.filter((day) => named.includes(day));
  if (days.length === 0) {
    reader.refuse(['rollout', 'window', 'days'], 'is empty', 'Name a day, or remove the key.');
  }
  const isLimitWritten = isMapping(data) && 'maxUnavailable' in respell(data, ['maxUnavailable']);
  return {
    ...unchanged,
    ...(isLimitWritten && { countsEveryNode: true }),
    drainTimeoutMs: drainTimeout,
    rebootTimeoutMs: rebootTimeout,
    settleMs: settle,
    lockDurationMs: lockDuration,
    ...(skipWaitForDeleteTimeout && { skipWaitForDeleteTimeoutMs: skipWaitForDeleteTimeout }),
    window: window ? { ...window, days } : null,
  };
}

export async function readWebhook(
  reader: InventoryReader,
  data: unknown,
  isOptional = false,
): Promise<Secret | undefined> {
  const at = ['notify', 'webhook'];
  const typed = reader.parse(sections.notify, data, ['notify'])?.webhook;
  if (typeof typed === 'string') reader.secrets.push(new Secret(typed));
  const url =
    typeof typed !== 'object'
      ? typed
      : isOptional
        ? await reader.optionalSecret(typed, at, 'No notification is sent.')
        : await reader.trimmedSecret(typed, at);
  if (url === undefined) return undefined;
  if (/^https?:\/\/\S+$/i.test(url) && URL.canParse(url)) return new Secret(url);
  reader.refuse(at, 'is not a URL', 'Write it as https://host/path, without spaces.');
  return undefined;
}

/** Drops the keys that are undefined, so that spreading the result overrides nothing by accident. */
export function withoutUnset<T extends object>(value: T): T {
  return Object.fromEntries(Object.entries(value).filter(([, item]) => item !== undefined)) as T;
}
