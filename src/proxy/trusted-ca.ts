import type { Located, ProxySettings } from '../inventory/types.js';
import { WproxyError } from '../support/errors.js';
import { readBytes } from '../support/files.js';
import { readConfigMap } from './cluster-object.js';
import type { Field } from './field.js';
import type { Certificate, SourceContext, Warn } from './types.js';

const USUAL_KEY = 'ca-bundle.crt';

/** The certificates that the inventory's own `proxy.trustedCA` names. */
export async function readTrustedCA(
  setting: ProxySettings['trustedCA'],
  context: SourceContext,
  warn: Warn,
): Promise<Certificate[]> {
  if (setting === undefined) return [];
  const { value, where } = setting;
  if ('text' in value) {
    return bundleInText({ value: value.text, where: `${where}: proxy.trustedCA` }, warn);
  }
  if ('file' in value) {
    const bytes = await readBytes(value.file, `the trusted CA (${where})`);
    return bundleIn(bytes, value.file, warn);
  }
  const configMap = await readConfigMap(
    await context.openCluster(),
    { name: value.configMap, namespace: value.namespace },
    `Check the name and the namespace at ${where}.`,
  );
  return bundleInConfigMap(configMap, value.key, warn);
}

/** If no key is given, uses the ConfigMap's only key, or else `ca-bundle.crt`. */
export function bundleInConfigMap(
  root: Field,
  wanted: string | undefined,
  warn: Warn,
): Promise<Certificate[]> {
  const sections = [root.get('data'), root.get('binaryData')];
  const keys = sections.flatMap((section) => section.keys());
  const key = wanted ?? (keys.length === 1 ? keys[0] : undefined) ?? USUAL_KEY;
  const section = sections.find((each) => each.keys().includes(key));
  if (section === undefined) {
    throw new WproxyError(
      'ca-invalid',
      `${root.where} has no key ${key} (it has ${keys.join(', ') || 'none'})`,
      'Put the certificates under that key, or name another with proxy.trustedCA.key.',
    );
  }
  return bundleInText(section.get(key).text(), warn);
}

export function bundleInText(
  { value, where }: Located<string>,
  warn: Warn,
): Promise<Certificate[]> {
  return bundleIn(Buffer.from(value), where, warn);
}

/** Loaded only when there is a bundle, because node:crypto is slow to start. */
async function bundleIn(bytes: Buffer, where: string, warn: Warn): Promise<Certificate[]> {
  const { readBundle } = await import('./bundle.js');
  return readBundle(bytes, where, warn);
}
