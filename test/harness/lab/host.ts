import type { FleetHost, OverrideLayer } from '../fleet/types.js';
import { waitFor } from '../fleet/wait.js';
import { packWinHttp, unpackWinHttp } from '../fleet/winhttp.js';
import { shutdownScripts } from './group-policy.js';
import { POWERSHELL } from './image.js';
import type { Machine } from './machine.js';
import { ENVIRONMENT_KEY, readRegistry, SERVICES_KEY, writeRegistry } from './registry.js';
import type { Wine } from './wine.js';

const SERVICE_START_MS = 20_000;
const CONNECTIONS_KEY =
  'SOFTWARE\\Microsoft\\Windows\\CurrentVersion\\Internet Settings\\Connections';

/** `posted` resolves once the machine's kubelet has nothing more to tell the API server. */
export function labHost(machine: Machine, posted: () => Promise<void>): Omit<FleetHost, 'fetchAs'> {
  const { name } = machine.host;
  const valuesOf = (key: string) =>
    machine.read(async (wine) => (await readRegistry(wine, key)).get('') ?? {});
  const thumbprintsIn = async (store: string) => {
    const list = await machine.read((wine) =>
      withStore(wine, store, 'ReadOnly', '$store.Certificates.Thumbprint'),
    );
    return list.match(/\b[\dA-F]{40}\b/g) ?? [];
  };

  return {
    async machineVariables() {
      const values = Object.entries(await valuesOf(ENVIRONMENT_KEY));
      return Object.fromEntries(
        values.map(([variable, { kind, data }]) => [variable, { value: String(data), kind }]),
      );
    },

    setMachineVariable: (variable, data, kind = 'String') =>
      machine.change((wine) =>
        writeRegistry(wine, {
          [ENVIRONMENT_KEY]: { [variable]: data === null ? null : { kind, data } },
        }),
      ),

    async serviceEnvironment(service) {
      const read = () => machine.read(async () => machine.environmentOf(service));
      await waitFor(`${service} to start on ${name}`, read, SERVICE_START_MS);
      return (await read()) ?? {};
    },

    async serviceOverride(service, layer) {
      const value = (await valuesOf(overrideKey(service, layer)))[layer];
      return value ? [value.data].flat().map(String) : null;
    },

    setServiceOverride: (service, layer, entries) =>
      machine.change((wine) =>
        writeRegistry(wine, { [overrideKey(service, layer)]: { [layer]: entries } }),
      ),

    rootCertificates: () => thumbprintsIn('Root'),
    intermediateCertificates: () => thumbprintsIn('CA'),

    async addRootCertificate(derBase64) {
      const der = `[Convert]::FromBase64String('${Buffer.from(derBase64, 'base64').toString('base64')}')`;
      const add = `$store.Add([Security.Cryptography.X509Certificates.X509Certificate2]::new(${der}))`;
      await machine.change((wine) => withStore(wine, 'Root', 'ReadWrite', add));
    },

    async winHttpProxy() {
      const value = (await valuesOf(CONNECTIONS_KEY)).WinHttpSettings;
      return unpackWinHttp(value ? Buffer.from(String(value.data), 'hex') : null);
    },

    async setWinHttpProxy(setting) {
      const WinHttpSettings = { kind: 'Binary', data: packWinHttp(setting).toString('hex') };
      await machine.change((wine) =>
        writeRegistry(wine, { [CONNECTIONS_KEY]: { WinHttpSettings } }),
      );
    },

    shutdownScripts: async () => (await machine.read(shutdownScripts)).map(({ path }) => path),

    async readFile(path) {
      const bytes = await machine.read((wine) => wine.readFile(path));
      return bytes && (bytes.includes(0) ? decodeUtf16(bytes) : bytes.toString());
    },

    writeFile: (path, text) => machine.change((wine) => wine.writeFile(path, text)),

    async restart() {
      const { bootId } = machine;
      await machine.requestRestart();
      await waitFor(`${name} to return`, () => machine.bootId > bootId && machine.isUp);
      await machine.read(posted);
    },

    async misbehave(how) {
      await machine.misbehave(how);
      await posted();
    },
  };
}

function overrideKey(service: string, layer: OverrideLayer): string {
  return `${SERVICES_KEY}\\${service}${layer === 'Environment' ? '' : '\\Parameters'}`;
}

function withStore(wine: Wine, name: string, access: string, statement: string): Promise<string> {
  const script = `
    $ErrorActionPreference = 'Stop'
    $store = [Security.Cryptography.X509Certificates.X509Store]::new('${name}', 'LocalMachine')
    $store.Open('${access}')
    ${statement}
    $store.Close()`;
  const encoded = Buffer.from(script, 'utf16le').toString('base64');
  return wine.run([POWERSHELL, '-NoProfile', '-NonInteractive', '-EncodedCommand', encoded]);
}

/** Group Policy's ini files are UTF-16. Line endings stay as they are. */
function decodeUtf16(bytes: Buffer): string {
  return new TextDecoder('utf-16le').decode(bytes);
}
