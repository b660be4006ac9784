import type { FleetHost, OverrideLayer } from '../fleet/types.js';
import { waitFor } from '../fleet/wait.js';
import { shutdownScripts } from './group-policy.js';
import { POWERSHELL } from './image.js';
import type { Machine } from './machine.js';
import { ENVIRONMENT_KEY, readRegistry, SERVICES_KEY, writeRegistry } from './registry.js';
import type { Wine } from './wine.js';

const SERVICE_START_MS = 20_000;

/** `posted` resolves once the machine's kubelet has nothing more to tell the API server. */
export function labHost(machine: Machine, posted: () => Promise<void>): FleetHost {
  const { name } = machine.host;
  const valuesOf = (key: string) =>
    machine.read(async (wine) => (await readRegistry(wine, key)).get('') ?? {});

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

    async rootCertificates() {
      const list = await machine.read((wine) =>
        withRootStore(wine, 'ReadOnly', '$store.Certificates.Thumbprint'),
      );
      return list.match(/\b[\dA-F]{40}\b/g) ?? [];
    },

    async addRootCertificate(derBase64) {
      const der = `[Convert]::FromBase64String('${Buffer.from(derBase64, 'base64').toString('base64')}')`;
      const add = `$store.Add([Security.Cryptography.X509Certificates.X509Certificate2]::new(${der}))`;
      await machine.change((wine) => withRootStore(wine, 'ReadWrite', add));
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

function withRootStore(wine: Wine, access: string, statement: string): Promise<string> {
  const script = `
    $ErrorActionPreference = 'Stop'
    $store = [Security.Cryptography.X509Certificates.X509Store]::new('Root', 'LocalMachine')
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
