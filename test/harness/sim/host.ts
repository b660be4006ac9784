import { createHash } from 'node:crypto';
import type { ExecResult } from '../../../src/ssh/types.js';
import type { Clock } from '../../../src/support/clock.js';
import { decodeText } from '../../../src/support/files.js';
import type { Operation, Requests } from '../../../src/windows/protocol.js';
import type { Attempt, AttemptResult, HostIdentity } from '../../../src/windows/types.js';
import { bootstrapCommand } from '../../../src/windows/wire.js';
import { CTR } from '../fleet/names.js';
import { machineGuid } from '../fleet/objects.js';
import type {
  FleetHost,
  FleetLogEntry,
  Misbehaviour,
  OverrideLayer,
  WinHttpSetting,
} from '../fleet/types.js';
import { packWinHttp, unpackWinHttp } from '../fleet/winhttp.js';
import { Machine } from './host/machine.js';
import { editPolicy, observe, removeFolder, writeSteps } from './host/operations.js';
import { loopbackPull, type SimPull } from './host/pulls.js';
import { runShutdownScripts, shutdownScripts } from './host/shutdown.js';
import { dropped, framed, operationOf, refused, requestOf, ScriptFailure } from './host/wire.js';
import { fetchLikeGo } from './proxy-client.js';

export { operationOf };

const BOOTSTRAP = bootstrapCommand();
const SHUTDOWN_DELAY_MS = 200;
const BOOT_MS = 1000;

export type SimProbe = (
  attempt: Attempt,
  timeoutMs: number,
) => Promise<Pick<AttemptResult, 'stage' | 'status' | 'problem'> & Partial<AttemptResult>>;

export interface SimHostOptions {
  readonly name: string;
  readonly clock: Clock;
  /** What the kubelet's kubeconfig names. */
  readonly apiServer: string;
  readonly log: (entry: FleetLogEntry) => void;
  /** Makes one connection to a proxy. By default every proxy answers 200, with no socket. */
  readonly probe?: SimProbe;
}

/** A Windows node in memory. It logs `powershell`, `antrea-cleanup`, `shutdown` and `boot`. */
export class SimHost implements FleetHost {
  readonly name: string;
  up = true;
  /** Calls that changed the host, restarts aside. */
  writes = 0;
  machine = new Machine();
  pull: SimPull = loopbackPull;

  #boots = 1;
  #how: Misbehaviour = {};
  #breaksNextWrite = false;
  #refusal: { operation: Operation; code: string; message: string } | undefined;
  #lifted: (() => void) | undefined;
  #restart: { done: Promise<void>; cancel: AbortController } | undefined;
  readonly #listeners: ((up: boolean) => void)[] = [];

  constructor(private readonly options: SimHostOptions) {
    this.name = options.name;
  }

  get bootId(): string {
    return String(this.#boots);
  }

  /** From the request for a restart until the next boot. */
  get restarting(): boolean {
    return this.#restart !== undefined;
  }

  get acceptsSsh(): boolean {
    return this.up && !this.#how.sshDown;
  }

  get kubeletHealthy(): boolean {
    return this.up && !this.#kubeletHolds(this.#how.notReadyWhenHolding);
  }

  get pullsFail(): boolean {
    return this.#kubeletHolds(this.#how.pullsFailWhenHolding);
  }

  get podStartMs(): number | undefined {
    return this.#how.podStartMs;
  }

  /** Every kubelet holds the empty text. */
  #kubeletHolds(text: string | undefined): boolean {
    if (typeof text !== 'string') return false;
    return this.machine.service('kubelet').environment.join('\n').includes(text);
  }

  /** Also told when `kubeletHealthy` changes on a running host. */
  onPower(listener: (up: boolean) => void): void {
    this.#listeners.push(listener);
  }

  /** The next write stores the ledger and its first value, then ends without a reply. */
  breakNextWrite(): void {
    this.#breaksNextWrite = true;
  }

  /** The next call of this operation fails as a script does. */
  refuseNext(operation: Operation, code: string, message = 'Access is denied'): void {
    this.#refusal = { operation, code, message };
  }

  refuseNothing(): void {
    this.#refusal = undefined;
  }

  async exec(command: string, stdin: string): Promise<ExecResult> {
    if (command !== BOOTSTRAP) throw new Error(`Not wproxy's bootstrap: ${command.slice(0, 80)}`);
    if (!this.up) return dropped();
    this.#log('powershell', command);
    const request = requestOf(stdin);
    if (!request) return refused('incomplete');
    try {
      const result = await this.#run(operationOf(stdin), request);
      return result ? framed({ result }) : dropped();
    } catch (error) {
      if (!(error instanceof ScriptFailure)) throw error;
      return framed({ error: { code: error.code, message: error.message } });
    }
  }

  reset(): void {
    this.stop();
    this.machine = new Machine();
    this.writes = 0;
    this.#boots = 1;
    this.#how = {};
    this.#breaksNextWrite = false;
    if (!this.up) this.#power(true);
  }

  /** Shows what `model` shows from now on. They share one machine, so neither may be written to. */
  mirror(model: SimHost): void {
    this.machine = model.machine;
    this.#boots = model.#boots;
  }

  /** Abandons a restart in progress, so that no timer is left. */
  stop(): void {
    this.#restart?.cancel.abort();
    this.#restart = undefined;
    this.#lifted?.();
  }

  async machineVariables() {
    const stored = [...this.machine.variables.values()];
    return Object.fromEntries(stored.map(({ name, value, kind }) => [name, { value, kind }]));
  }

  async setMachineVariable(name: string, value: string | null, kind?: string) {
    this.machine.setVariable(name, value, kind);
  }

  async serviceEnvironment(service: string): Promise<Record<string, string>> {
    const { environment } = this.machine.service(service);
    return Object.fromEntries(environment.map((entry) => entry.split(/=(.*)/s, 2)));
  }

  async serviceOverride(service: string, layer: OverrideLayer) {
    return this.machine.service(service).overrides[layer] ?? null;
  }

  async setServiceOverride(service: string, layer: OverrideLayer, entries: string[] | null) {
    this.machine.setOverride(service, layer, entries);
  }

  async rootCertificates() {
    return [...this.machine.certificates];
  }

  async addRootCertificate(derBase64: string) {
    const thumbprint = createHash('sha1').update(derBase64, 'base64').digest('hex');
    this.machine.certificates.add(thumbprint.toUpperCase());
    this.machine.der.set(thumbprint.toUpperCase(), derBase64);
  }

  async fetchAs(service: string, url: string) {
    return fetchLikeGo(url, await this.serviceEnvironment(service), this.machine.stores());
  }

  async intermediateCertificates() {
    return [...this.machine.intermediates];
  }

  async winHttpProxy() {
    return unpackWinHttp(this.machine.winhttp);
  }

  async setWinHttpProxy(setting: WinHttpSetting) {
    this.machine.winhttp = packWinHttp(setting);
  }

  async shutdownScripts() {
    return shutdownScripts(this.machine);
  }

  async readFile(path: string) {
    const bytes = this.machine.file(path);
    return bytes && decodeText(bytes);
  }

  async writeFile(path: string, text: string | null) {
    this.machine.setFile(path, text === null ? null : Buffer.from(text));
  }

  restart(): Promise<void> {
    if (!this.#restart) {
      const cancel = new AbortController();
      const done = this.#cycle(cancel.signal).catch((error) => {
        if (!cancel.signal.aborted) throw error;
      });
      this.#restart = { done, cancel };
    }
    return this.#restart.done;
  }

  async misbehave(how: Misbehaviour) {
    const wasHealthy = this.kubeletHealthy;
    this.#how = how;
    if (this.kubeletHealthy !== wasHealthy) this.#power(this.up);
    if (!how.neverReturns) this.#lifted?.();
  }

  /** Null is a call that ends without a reply. */
  async #run(operation: Operation, request: Requests[Operation]): Promise<object | null> {
    if ('expect' in request) this.#fence(request.expect);
    if (this.#refusal?.operation === operation) {
      const { code, message } = this.#refusal;
      this.#refusal = undefined;
      throw new ScriptFailure(code, message);
    }
    switch (operation) {
      case 'observe':
        return {
          ...this.#identity(),
          computerName: this.name.toUpperCase(),
          bootId: this.bootId,
          ...observe(this.machine, request as Requests['observe'], this.options.apiServer),
          ...(await this.#pulls(request as Requests['observe'])),
        };
      case 'probe':
        return this.#probe(request as Requests['probe']);
      case 'write':
        return this.#write(request as Requests['write']);
      case 'shutdown-script': {
        const edits = request as Requests['shutdown-script'];
        editPolicy(this.machine, edits);
        if (edits.files.length + edits.keys.length > 0 || edits.folder) this.writes++;
        return {};
      }
      case 'uninstall':
        removeFolder(this.machine);
        this.writes++;
        return {};
      case 'restart':
        void this.restart();
        return {};
    }
  }

  async #pulls({ pull }: Requests['observe']) {
    if (!pull) return {};
    if (!this.machine.file(CTR) || !this.machine.services.has('containerd')) return { pulls: [] };
    const environment = await this.serviceEnvironment('containerd');
    const pulls = pull.images.map(async (image) => ({
      image,
      ...(await this.pull(image, environment, this.machine)),
    }));
    return { pulls: await Promise.all(pulls) };
  }

  async #probe({ attempts, timeoutMs }: Requests['probe']) {
    // A proxy that lets everyone through, with no server behind it.
    const answer: SimProbe = async ({ tunnel }) =>
      tunnel
        ? { stage: 'origin', status: null, problem: 'no answer in time' }
        : { stage: 'proxy', status: 200, problem: null };
    const probe = this.options.probe ?? answer;
    const results = await Promise.all(attempts.map((attempt) => probe(attempt, timeoutMs)));
    return {
      results: results.map((result) => ({ head: '', chains: [], ...result })),
      ...this.machine.stores(),
      now: this.options.clock.date().toISOString(),
    };
  }

  #write(request: Requests['write']) {
    const breaks = this.#breaksNextWrite;
    this.#breaksNextWrite = false;
    this.writes++;
    const steps = writeSteps(this.machine, request);
    for (const step of breaks ? steps.slice(0, -1).slice(0, 2) : steps) step();
    return breaks ? null : {};
  }

  #identity(): HostIdentity {
    const guid = machineGuid(Number(/\d+$/.exec(this.name)?.[0] ?? 0));
    return { machine: `${this.name.toUpperCase()}/${guid}`, boot: this.bootId };
  }

  #fence(expect: HostIdentity): void {
    const { machine, boot } = this.#identity();
    if (expect.machine !== machine) {
      throw new ScriptFailure('wrong-machine', `This is ${machine}, not ${expect.machine}`);
    }
    if (expect.boot !== boot) {
      throw new ScriptFailure('wrong-boot', 'The host has restarted since it was observed');
    }
  }

  async #cycle(signal: AbortSignal): Promise<void> {
    const { clock } = this.options;
    await clock.sleep(SHUTDOWN_DELAY_MS, signal);
    if (!this.#how.skipsShutdownScripts) {
      runShutdownScripts(this.machine, this.bootId, (args) => this.#log('antrea-cleanup', args));
    }
    this.#log('shutdown');
    this.#power(false);
    await clock.sleep(BOOT_MS + (this.#how.downtimeMs ?? 0), signal);
    if (this.#how.neverReturns) await new Promise<void>((resolve) => (this.#lifted = resolve));
    signal.throwIfAborted();
    for (const [name, value] of Object.entries(this.#how.policyAtBoot ?? {})) {
      this.machine.setVariable(name, value);
    }
    this.machine.startServices();
    this.#boots++;
    this.#restart = undefined;
    this.#log('boot');
    this.#power(true);
  }

  #power(up: boolean): void {
    this.up = up;
    for (const listener of this.#listeners) listener(up);
  }

  #log(event: FleetLogEntry['event'], detail?: string): void {
    const entry = { at: this.options.clock.date().getTime(), host: this.name, event };
    this.options.log(detail === undefined ? entry : { ...entry, detail });
  }
}
