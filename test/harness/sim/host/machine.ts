/** What a simulated Windows machine stores, and what its services hold since the last boot. */
import type { RegistryValue } from '../../../../src/windows/protocol.js';
import { OVERRIDE_LAYERS, type OverrideLayer } from '../../../../src/windows/types.js';
import { CTR } from '../../fleet/names.js';

export const SYSTEM_ROOT = 'C:\\Windows';
export const LEDGER = `${SYSTEM_ROOT}\\wproxy\\ledger.json`;
export const ANTREA_SCRIPT = 'C:\\k\\antrea\\Clean-AntreaNetwork.ps1';

const ANTREA_STAND_IN = Buffer.from("param($OVSRunMode = 'service')\r\n");

export interface Service {
  /** The wrappers in front of its program. */
  launchedBy: string[];
  overrides: Partial<Record<OverrideLayer, string[]>>;
  /** `NAME=value`, as of the last boot. */
  environment: string[];
  /** Something keeps wproxy from reading its process's memory. */
  unreadable?: boolean;
  /** Its registry keys were written since the last boot. */
  edited?: boolean;
}

export class Machine {
  readonly variables = new Map<string, RegistryValue>();
  readonly services = new Map<string, Service>([
    ['kubelet', { launchedBy: ['nssm'], overrides: {}, environment: [] }],
    ['containerd', { launchedBy: [], overrides: {}, environment: [] }],
    ['antrea-agent', { launchedBy: [], overrides: {}, environment: [] }],
  ]);
  readonly certificates = new Set<string>();
  readonly intermediates = new Set<string>();
  /** The registry value `WinHttpSettings`. */
  winhttp: Buffer | null = null;
  /** Each certificate that a store has held, by its thumbprint. */
  readonly der = new Map<string, string>();
  /** Group Policy's keys, by their path from HKLM. */
  readonly keys = new Map<string, RegistryValue[]>();
  /** Group Policy's folders, by their path from `%SystemRoot%`. */
  readonly folders = new Set<string>();
  /** Some variable was written since the last boot. */
  variablesEdited = false;
  readonly #files = new Map<string, Buffer>();

  constructor() {
    this.setVariable('OS', 'Windows_NT');
    this.setVariable('Path', '%SystemRoot%\\system32;%SystemRoot%', 'ExpandString');
    this.setFile(ANTREA_SCRIPT, ANTREA_STAND_IN);
    this.setFile(CTR, Buffer.from('MZ'));
    this.startServices();
  }

  setVariable(name: string, value: string | null, kind = 'String'): void {
    const key = name.toUpperCase();
    const before = this.variables.get(key);
    this.variablesEdited ||= before
      ? before.value !== value || before.kind !== kind
      : value !== null;
    if (value === null) this.variables.delete(key);
    else this.variables.set(key, { name: this.variables.get(key)?.name ?? name, kind, value });
  }

  service(name: string): Service {
    const service = this.services.get(name.toLowerCase());
    if (!service) throw new Error(`There is no service ${name}`);
    return service;
  }

  setOverride(name: string, layer: OverrideLayer, entries: readonly string[] | null): void {
    const service = this.service(name);
    service.edited = true;
    if (entries) service.overrides[layer] = [...entries];
    else delete service.overrides[layer];
  }

  stores(): { roots: string[]; intermediates: string[] } {
    const content = (store: Set<string>) => [...store].flatMap((each) => this.der.get(each) ?? []);
    return { roots: content(this.certificates), intermediates: content(this.intermediates) };
  }

  file(path: string): Buffer | null {
    return this.#files.get(fileKey(path)) ?? null;
  }

  setFile(path: string, content: Buffer | null): void {
    if (content) this.#files.set(fileKey(path), content);
    else this.#files.delete(fileKey(path));
  }

  startServices(): void {
    const machine = [...this.variables.values()].map(
      ({ name, kind, value }) => `${name}=${kind === 'ExpandString' ? this.#expand(value) : value}`,
    );
    this.variablesEdited = false;
    for (const service of this.services.values()) {
      service.edited = false;
      let entries = machine;
      for (const layer of OVERRIDE_LAYERS) {
        const own = service.overrides[layer];
        const applies = layer === 'Environment' || service.launchedBy.includes('nssm');
        if (own?.length && applies)
          entries = layer === 'AppEnvironment' ? own : [...entries, ...own];
      }
      const byName = new Map(entries.map((entry) => [entry.split('=')[0].toUpperCase(), entry]));
      service.environment = [...byName.values()];
    }
  }

  #expand(value: string): string {
    return value.replace(/%([^%]+)%/g, (whole, name) =>
      /^SystemRoot$/i.test(name)
        ? SYSTEM_ROOT
        : (this.variables.get(name.toUpperCase())?.value ?? whole),
    );
  }
}

function fileKey(path: string): string {
  return path.toLowerCase().replaceAll('/', '\\');
}
