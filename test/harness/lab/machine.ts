import { readFileSync, watch, type FSWatcher } from 'node:fs';
import { mkdir, rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import pLimit from 'p-limit';
import { kubeconfig, type FleetAccess, type HostEndpoint } from '../fleet/files.js';
import { CTR } from '../fleet/names.js';
import { machineGuid } from '../fleet/objects.js';
import type { FleetLogEntry, Misbehaviour } from '../fleet/types.js';
import { eventually } from '../fleet/wait.js';
import { runShutdownScripts } from './group-policy.js';
import { DESKTOP, KUBELET_KUBECONFIG } from './image.js';
import { WINE } from './install.js';
import { startServer } from './processes.js';
import { ENVIRONMENT_KEY, writeRegistry } from './registry.js';
import { Sshd } from './sshd.js';
import { Wine } from './wine.js';

const CONTROL = 'SYSTEM\\CurrentControlSet\\Control';
const RESTART_REQUEST = 'C:\\lab\\restart-request';
const EVENTS = 'C:\\lab\\events.log';
const ENVIRONMENTS = 'C:\\lab\\environment';
const SERVICE_START_MS = 15_000;
const POLL_MS = 200;

export interface MachineOptions {
  readonly dir: string;
  readonly prefix: string;
  readonly image: string;
  /** The stand-in for containerd's client, on this machine. */
  readonly ctr: string;
  readonly host: HostEndpoint;
  readonly access: FleetAccess;
  /** Called when what this machine's kubelet would report may have changed. */
  readonly onChange: () => void;
}

/** One Windows node's life: boot, restart, and the record of both. */
export class Machine {
  readonly host: HostEndpoint;
  bootId = 0;
  isUp = false;
  misbehaviour: Misbehaviour = {};

  readonly #wine: Wine;
  readonly #sshd: Sshd;
  readonly #inTurn = pLimit(1);
  #entries: FleetLogEntry[] = [];
  #connections = 0;
  #touched = true;
  #power = new AbortController();
  #restarts?: Promise<void>;
  #sshLog?: FSWatcher;

  constructor(private readonly options: MachineOptions) {
    this.host = options.host;
    this.#wine = new Wine(options.prefix);
    this.#sshd = new Sshd(options.dir, options.host);
  }

  /** Makes it a new, running node. One that nothing can have changed is left as it is. */
  async reset(): Promise<void> {
    this.#noteConnections();
    if (this.#touched) {
      await this.stop();
      await this.#inTurn(() => this.#install());
      this.#power = new AbortController();
      this.#restarts = this.#serveRestarts(this.#power.signal);
    }
    this.#touched = false;
  }

  clearLog(): void {
    this.#entries = [];
  }

  async stop(): Promise<void> {
    this.#power.abort();
    await this.#restarts;
    this.isUp = false;
    this.#sshLog?.close();
    await this.#inTurn(() => Promise.all([this.#sshd.stop(), this.#wine.powerOff()]));
  }

  /** Runs `work` while no boot is under way. */
  read<T>(work: (wine: Wine) => Promise<T>): Promise<T> {
    return this.#inTurn(() => work(this.#wine));
  }

  change<T>(work: (wine: Wine) => Promise<T>): Promise<T> {
    this.#touched = true;
    return this.read(work);
  }

  async misbehave(how: Misbehaviour): Promise<void> {
    if (how.sshSilent) throw new Error('Only the simulated fleet has sshSilent');
    await this.change(async () => {
      this.misbehaviour = how;
      await this.#openOrCloseSsh();
    });
    this.options.onChange();
  }

  requestRestart(): Promise<void> {
    return this.change((wine) => wine.writeFile(RESTART_REQUEST, '0\n'));
  }

  /** What the program or service of this name wrote down when it last started in this boot. */
  environmentOf(name: string): Record<string, string> | undefined {
    const entries = this.#text(`${ENVIRONMENTS}\\${name}`)?.split('\0');
    const pairs = entries?.map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1));
    return pairs && Object.fromEntries(pairs.filter((pair) => pair !== undefined));
  }

  record(event: FleetLogEntry['event'], at = Date.now()): void {
    this.#entries.push({ at, host: this.host.name, event });
  }

  log(): FleetLogEntry[] {
    this.#noteConnections();
    const lines = (this.#text(EVENTS) ?? '').matchAll(/^(\d+)\t([\w-]+)\t(.*)$/gm);
    const fromWindows = [...lines].map(([, at, event, detail]) => ({
      at: Number(at),
      host: this.host.name,
      event: event as FleetLogEntry['event'],
      detail,
    }));
    return [...this.#entries, ...fromWindows];
  }

  async #install(): Promise<void> {
    const { image, ctr, access } = this.options;
    this.misbehaviour = {};
    this.bootId = 0;
    await this.#wine.cloneFrom(image);
    await this.#wine.writeFile(CTR, readFileSync(ctr));
    await this.#wine.writeFile(KUBELET_KUBECONFIG, kubeconfig({ ...access.api, token: 'kubelet' }));
    await this.#sshd.configure(this.#wine, access);
    this.#noteConnections();
    this.#sshLog = watch(this.#sshd.logFile, () => this.#noteConnections());
    await this.#boot();
  }

  async #boot(): Promise<void> {
    const wine = this.#wine;
    const { dir, access } = this.options;
    const computer = { ComputerName: this.host.name.toUpperCase() };
    await wine.writeFile(RESTART_REQUEST, null);
    await rm(wine.path(ENVIRONMENTS), { recursive: true });
    await mkdir(wine.path(ENVIRONMENTS));
    await wine.powerOn(dir, `${this.host.name}-wine`);
    await writeRegistry(wine, {
      [`${CONTROL}\\Session Manager\\Memory Management\\PrefetchParameters`]: {
        BootId: ++this.bootId,
      },
      [`${CONTROL}\\ComputerName\\ComputerName`]: computer,
      [`${CONTROL}\\ComputerName\\ActiveComputerName`]: computer,
      'SOFTWARE\\Microsoft\\Cryptography': {
        MachineGuid: machineGuid(access.hosts.indexOf(this.host) + 1),
      },
    });
    startServer(dir, `${this.host.name}-desktop`, [WINE, DESKTOP], wine.env);
    // Not fatal: without its kubelet a host is still up, and its Node just goes stale.
    await eventually(() => this.environmentOf('kubelet'), SERVICE_START_MS);
    // Shown only once SSH answers, but dated before any connection.
    const bootedAt = Date.now();
    if (!this.misbehaviour.sshDown) await this.#sshd.start();
    this.record('boot', bootedAt);
    this.isUp = true;
    this.options.onChange();
  }

  async #serveRestarts(signal: AbortSignal): Promise<void> {
    try {
      for (;;) {
        await delay(POLL_MS, undefined, { signal });
        const request = this.#text(RESTART_REQUEST);
        if (!request?.endsWith('\n')) continue;
        const due = performance.now() + Number(request) * 1000;
        const stands = () => this.#text(RESTART_REQUEST) === request;
        while (stands() && performance.now() < due) await delay(POLL_MS, undefined, { signal });
        if (stands()) await this.#restart(signal);
      }
    } catch (error) {
      if (!signal.aborted) console.error(`${this.host.name} failed to restart:`, error);
    }
  }

  /** Wine keeps running while the host is down, so that tests can still read its registry. */
  async #restart(signal: AbortSignal): Promise<void> {
    await this.change(async (wine) => {
      if (!this.misbehaviour.skipsShutdownScripts) await runShutdownScripts(wine);
      this.isUp = false;
      this.record('shutdown');
      await this.#openOrCloseSsh();
    });
    await delay(this.misbehaviour.downtimeMs ?? 0, undefined, { signal });
    while (this.misbehaviour.neverReturns) await delay(POLL_MS, undefined, { signal });
    await this.change(async (wine) => {
      const { policyAtBoot } = this.misbehaviour;
      if (policyAtBoot) await writeRegistry(wine, { [ENVIRONMENT_KEY]: policyAtBoot });
      await wine.powerOff();
      await this.#boot();
    });
  }

  #openOrCloseSsh(): Promise<void> {
    return this.isUp && !this.misbehaviour.sshDown ? this.#sshd.start() : this.#sshd.stop();
  }

  #noteConnections(): void {
    for (const total = this.#sshd.connections(); this.#connections < total; this.#connections++) {
      this.#touched = true;
      this.record('ssh-connection');
    }
  }

  #text(windowsPath: string): string | undefined {
    try {
      return readFileSync(this.#wine.path(windowsPath), 'utf8');
    } catch {
      return undefined;
    }
  }
}
