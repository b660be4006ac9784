import type { Located } from '../../inventory/types.js';
import { parseBoolean } from '../../inventory/values.js';
import { readYamlFile } from '../../support/yaml/load.js';
import { WproxyError } from '../../support/errors.js';
import { Field } from '../field.js';
import { withoutInertEntries } from '../no-proxy.js';
import { bundleInText } from '../trusted-ca.js';
import type { Warn } from '../types.js';
import { keySettingProxy } from './foreign-proxy.js';
import { required, USE_NONE, type Source } from './source.js';
import { tanzuAdditions } from './tanzu.js';
import { lookUp } from './variables.js';

const TELLTALE_KEYS = ['TKG_HTTP_PROXY', 'CLUSTER_NAME', 'CLUSTER_PLAN', 'INFRASTRUCTURE_PROVIDER'];
/** What Tanzu uses when the file names no networks. */
const DEFAULT_NETWORKS = {
  SERVICE_CIDR: { ipv4: '100.64.0.0/13', ipv6: 'fd00:100:64::/108' },
  CLUSTER_CIDR: { ipv4: '100.96.0.0/11', ipv6: 'fd00:100:96::/48' },
};
const PROVIDERS = /^(vsphere|aws|azure|oci|docker|tkg-service-vsphere)?$/;
const IP_FAMILIES = /^(ipv[46](, ?ipv[46])?)?$/;
const CLOUD_NETWORK_KEYS: ReadonlyMap<string, string> = new Map([
  ['aws', 'AWS_VPC_CIDR'],
  ['azure', 'AZURE_VNET_CIDR'],
]);

/** The configuration file that a Tanzu Kubernetes Grid cluster was created from. */
export const tkg: Source = {
  keys: ['file'],
  async read(settings, _context, warn) {
    const path = required(settings, 'file', "the path of the cluster's configuration file");
    const file = await readConfiguration(path, warn);
    checkSwitch(file, warn);
    refuseMisplacedProxy(file);
    const authority = ['TKG_PROXY_CA_CERT', 'TKG_CUSTOM_IMAGE_REPOSITORY_CA_CERTIFICATE']
      .map((key) => setting(file, key).text())
      .find(({ value }) => value !== '');
    const listed = withoutInertEntries(setting(file, 'TKG_NO_PROXY').texts(), warn);
    return {
      httpProxy: setting(file, 'TKG_HTTP_PROXY').text(),
      httpsProxy: setting(file, 'TKG_HTTPS_PROXY').text(),
      noProxy: [...listed, ...additions(file, warn)],
      certificates: authority ? await bundleInText(authority, warn) : [],
    };
  },
};

async function readConfiguration(path: string, warn: Warn): Promise<Field> {
  const yaml = await readYamlFile(path, 'the Tanzu cluster configuration');
  yaml.warnings.forEach((warning) => warn(warning));
  const file = new Field(yaml.data, (keys) => (keys.length > 0 ? yaml.where(keys) : path));
  if (TELLTALE_KEYS.some((key) => lookUp(file, key))) return file;
  throw new WproxyError(
    'source-invalid',
    `${path} is not a Tanzu cluster configuration: it has none of ${TELLTALE_KEYS.join(', ')}`,
    'Point proxy.file at the flat file of variables. For a Cluster object, use source capi.',
  );
}

function setting(file: Field, key: string): Field {
  return lookUp(file, key) ?? file.get(key);
}

/** Tanzu's templates go by TKG_HTTP_PROXY alone, whatever TKG_HTTP_PROXY_ENABLED says. */
function checkSwitch(file: Field, warn: Warn): void {
  const enabled = setting(file, 'TKG_HTTP_PROXY_ENABLED').text();
  const on = parseBoolean(enabled.value);
  const https = setting(file, 'TKG_HTTPS_PROXY').text();
  if (setting(file, 'TKG_HTTP_PROXY').text().value !== '') {
    if (on !== false) return;
    warn(
      `${enabled.where}: TKG_HTTP_PROXY_ENABLED is false, but Tanzu uses TKG_HTTP_PROXY whenever it is set, and so does wproxy.`,
    );
  } else if (on === true || https.value !== '') {
    throw new WproxyError(
      'source-invalid',
      `${on ? enabled.where : https.where}: this line turns the proxy on, but TKG_HTTP_PROXY is empty`,
      'Set TKG_HTTP_PROXY. For no proxy, empty TKG_HTTPS_PROXY too and set TKG_HTTP_PROXY_ENABLED to false.',
    );
  }
}

/** A proxy under a mistyped or indented key must not be taken for no proxy. */
function refuseMisplacedProxy(file: Field): void {
  if (setting(file, 'TKG_HTTP_PROXY').text().value !== '') return;
  const key = keySettingProxy(file);
  if (key === undefined) return;
  throw new WproxyError(
    'source-invalid',
    `${file.get(key).where}: this seems to set a proxy, but TKG_HTTP_PROXY is empty`,
    `Write TKG_HTTP_PROXY and TKG_HTTPS_PROXY, each at the start of a line. ${USE_NONE}`,
  );
}

function additions(file: Field, warn: Warn): Located<string>[] {
  const keyword = (key: string, known: RegExp): string => {
    const { value, where } = setting(file, key).text();
    if (!known.test(value.toLowerCase())) {
      warn(
        `${where}: wproxy does not know this value of ${key}, so NO_PROXY may lack Tanzu's entries for it. Check its spelling.`,
      );
    }
    return value.toLowerCase();
  };
  const provider = keyword('INFRASTRUCTURE_PROVIDER', PROVIDERS);
  const family = keyword('TKG_IP_FAMILY', IP_FAMILIES) || 'ipv4';
  const networks = Object.entries(DEFAULT_NETWORKS).map(([key, defaults]) => {
    const { value, where } = setting(file, key).text();
    const usual = Object.entries(defaults).filter(([name]) => family.includes(name));
    return { value: value || usual.map(([, range]) => range).join(','), where };
  });
  const cloudKey = CLOUD_NETWORK_KEYS.get(provider);
  if (cloudKey !== undefined) networks.push(setting(file, cloudKey).text());
  return tanzuAdditions(provider, networks);
}
