import type { RolloutSettings } from '../../src/inventory/types.js';
import type { ApiRequest, ApiTransport } from '../../src/kubernetes/types.js';
import { createCluster } from '../../src/kubernetes/cluster.js';
import { identityOf } from '../../src/kubernetes/identity.js';
import { Machines } from '../../src/kubernetes/machines.js';
import type { Desired } from '../../src/plan/desired.js';
import type { ProgressEvent } from '../../src/results/events.js';
import { inspect } from '../../src/commands/inspect/inspect.js';
import type { FleetResult } from '../../src/results/types.js';
import { rollback } from '../../src/commands/rollback/rollback.js';
import type { Run } from '../../src/rollout/context.js';
import { sync } from '../../src/commands/sync/sync.js';
import type { ExecResult, SshDialer, SshTarget } from '../../src/ssh/types.js';
import type { Clock } from '../../src/support/clock.js';
import { WproxyError } from '../../src/support/errors.js';
import { createWindowsHost } from '../../src/windows/host.js';
import { operationOf } from '../harness/sim/host.js';
import { GOOD, LOCK_MS } from './settings.js';
import type { World } from './world.js';

const LATENCY_MS = { ssh: 300, api: 5 };
const DROPPED = { stdout: '', stderr: '', exitCode: null };
const NEVER_ABORTED = new AbortController().signal;
const NEVER = new Promise<never>(() => undefined);

export interface RemoteCall {
  channel: 'ssh' | 'api';
  /** `win-1 write`, `PATCH /api/v1/nodes/win-1`. */
  name: string;
}

export type HttpReply = Awaited<ReturnType<ApiTransport['send']>>;

/** Sees what a call carries and does. `answered` is false if the process will not get the reply. */
export interface Tap {
  api(
    request: ApiRequest,
    deliver: () => Promise<HttpReply>,
    answered: boolean,
  ): Promise<HttpReply>;
  exec(
    call: { host: string; command: string; stdin: string },
    deliver: () => Promise<ExecResult>,
    answered: boolean,
  ): Promise<ExecResult>;
}

/** What becomes of a call. With `delivered`, it takes effect and only the answer is spoilt. */
export interface Verdict {
  /** A number is the API server's own Status with that code. */
  answer: 'reset' | 'silence' | number | HttpReply;
  delivered: boolean;
}

export interface ProcessOptions {
  command?: 'sync' | 'rollback' | 'diff';
  desired?: Desired;
  /** What the source says when it is read again. */
  latest?: () => Desired;
  /** An inventory that holds only some of the world's hosts, and may have other `names` and DNS `addresses` for them. */
  inventory?: { path: string; hosts: string[]; names?: string[]; addresses?: string[] };
  /** Settings in which its inventory differs from the world's. */
  rollout?: Partial<RolloutSettings>;
  limit?: string[];
  maxRestarts?: number;
  ignoreWindow?: boolean;
  confirm?: Run['confirm'];
  hooks?: Run['hooks'];
  /** Sees each call as it leaves. May kill or stall the process, or spoil the call. */
  onCall?: (call: RemoteCall, process: Process) => Verdict | void;
  /** Sees each call that has taken effect, before its answer arrives. */
  onDelivered?: (call: RemoteCall, process: Process) => void;
  onEvent?: (event: ProgressEvent, process: Process) => void;
  tap?: Tap;
  /** In place of `LOCK_MS`. */
  lockMs?: number;
  /** No pause is shorter, so that a long wait costs fewer polls. */
  minSleepMs?: number;
}

/** One run of wproxy, whose every contact with the world can be cut, delayed or spoilt. */
export class Process {
  readonly events: ProgressEvent[] = [];
  readonly calls: RemoteCall[] = [];
  /** Everything that it sent to the API server. */
  readonly sent: ApiRequest[] = [];
  readonly dialled: SshTarget[] = [];
  readonly run: Run;
  result: FleetResult | null = null;
  readonly #stop = new AbortController();
  readonly #death = new AbortController();
  #stalledUntil = 0;
  #watchesStalledUntil = 0;
  #ended: Promise<FleetResult | null> | undefined;

  constructor(
    readonly world: World,
    identity: string,
    private readonly options: ProcessOptions,
  ) {
    const clock = this.#clock();
    const cluster = createCluster({ transport: this.#transport(), clock });
    const dialer = this.#dialer();
    const listed = world.hosts.filter(
      ({ name }) => options.inventory?.hosts.includes(name) ?? true,
    );
    const allHosts = listed.map(({ name: own, address: ip }, index) => {
      const address = options.inventory?.addresses?.[index] ?? ip;
      const name = options.inventory?.names?.[index] ?? own;
      const summary = { name, address, port: 22, user: 'Administrator', node: null };
      const target = { ...summary, address: ip, connectTimeoutMs: 20_000 } as unknown as SshTarget;
      return { ...summary, windows: createWindowsHost({ name, target, dialer, clock }) };
    });
    this.run = {
      inventory: {
        ...world.inventory,
        path: options.inventory?.path ?? world.inventory.path,
        rollout: { ...world.inventory.rollout, ...options.rollout },
      },
      allHosts,
      hosts: allHosts.filter(({ name }) => options.limit?.includes(name) ?? true),
      cluster,
      machines: new Machines([async () => cluster]),
      lock: cluster.lease({
        namespace: 'kube-system',
        name: 'wproxy',
        durationMs: options.lockMs ?? LOCK_MS,
      }),
      archive: cluster.lease({
        namespace: 'kube-system',
        name: 'wproxy-history',
        durationMs: LOCK_MS,
      }),
      revisionKey: () => identityOf(cluster),
      runId: identity,
      identity,
      parallel: 32,
      maxRestarts: options.maxRestarts ?? Infinity,
      ignoreWindow: options.ignoreWindow,
      named: options.limit,
      confirm: options.confirm,
      hooks: options.hooks,
      stop: this.#stop.signal,
      clock,
      report: (event) => {
        if (this.#death.signal.aborted) return;
        this.events.push(event);
        options.onEvent?.(event, this);
      },
    };
  }

  /** Starts the command. Resolves with null when the process is killed. */
  get ended() {
    this.#ended ??= this.unlessKilled(this.#command()).then((result) => (this.result = result));
    return this.#ended;
  }

  /** For any other work that is done with `run`. */
  unlessKilled<T>(work: Promise<T>) {
    return new Promise<T | null>((resolve, reject) => {
      this.#death.signal.addEventListener('abort', () => resolve(null));
      work.then(resolve, reject);
    });
  }

  get hasStalled() {
    return this.#stalledUntil > 0;
  }

  kill() {
    this.#death.abort();
  }

  interrupt() {
    this.#stop.abort();
  }

  /** Freezes the process, and any call in flight, as a suspended laptop does. */
  stall(ms: number) {
    this.#stalledUntil = this.world.clock.now() + ms;
  }

  /** Until then, a gateway passes on nothing of any watch. */
  stallWatches(ms: number) {
    this.#watchesStalledUntil = this.world.clock.now() + ms;
  }

  #command() {
    const { command = 'sync', desired = GOOD, latest = () => desired } = this.options;
    if (command === 'diff') return inspect('diff', this.run, desired);
    if (command === 'rollback') return rollback(this.run, desired);
    return sync(this.run, desired, async () => latest());
  }

  async #awake() {
    const { clock } = this.world;
    while (clock.now() < this.#stalledUntil) await clock.sleep(this.#stalledUntil - clock.now());
    if (this.#death.signal.aborted) await NEVER;
  }

  #clock(): Clock {
    const { clock } = this.world;
    const { minSleepMs = 0 } = this.options;
    return {
      now: () => clock.now(),
      date: () => clock.date(),
      sleep: (ms, signal) =>
        clock.sleep(Math.max(ms, minSleepMs), signal).finally(() => this.#awake()),
    };
  }

  /** A call that has left cannot be recalled, so it is delivered whatever its signal says by then. */
  async #exchange<T>(
    call: RemoteCall,
    deliver: (answered: boolean) => Promise<T>,
    spoil: (verdict: Verdict) => T,
  ) {
    await this.#awake();
    this.calls.push(call);
    const verdict = this.options.onCall?.(call, this);
    await this.world.clock.sleep(LATENCY_MS[call.channel]);
    await this.#awake();
    let answer: T | undefined;
    if (!verdict || verdict.delivered) {
      answer = await deliver(!verdict);
      this.options.onDelivered?.(call, this);
    }
    await this.#awake();
    if (!verdict) return answer!;
    return verdict.answer === 'silence' ? NEVER : spoil(verdict);
  }

  #transport(): ApiTransport {
    const direct = this.world.cluster.transport();
    return {
      ...direct,
      stream: async (path, signal) => {
        const { lines, ...head } = await direct.stream(path, signal);
        return { ...head, lines: this.#unlessStalled(lines) };
      },
      send: (request) => {
        this.sent.push(request);
        const deliver = () => direct.send(request, NEVER_ABORTED);
        return this.#exchange(
          { channel: 'api', name: `${request.method} ${request.path}` },
          (answered) => this.options.tap?.api(request, deliver, answered) ?? deliver(),
          ({ answer }) => (typeof answer === 'object' ? answer : statusReply(Number(answer))),
        );
      },
    };
  }

  async *#unlessStalled(lines: AsyncIterable<string>) {
    for await (const line of lines) {
      if (this.world.clock.now() < this.#watchesStalledUntil) await NEVER;
      yield line;
    }
  }

  #dialer(): SshDialer {
    const refuse = (): never => {
      throw new WproxyError('ssh-unreachable', 'The connection was reset', 'Try again.');
    };
    return {
      close: () => undefined,
      connect: async (target) => {
        this.dialled.push(target);
        const host = this.world.hosts.find(({ address }) => address === target.address) ?? refuse();
        const call = (name: string) => ({ channel: 'ssh', name: `${host.name} ${name}` }) as const;
        const boot = await this.#exchange(
          call('connect'),
          async () => (host.acceptsSsh ? host.bootId : null),
          refuse,
        );
        if (boot === null) refuse();
        return {
          close: () => undefined,
          exec: (command, stdin) =>
            this.#exchange(
              call(operationOf(stdin)),
              async (answered) => {
                if (!host.up || host.bootId !== boot) return DROPPED;
                const deliver = () => host.exec(command, stdin);
                const sent = { host: host.name, command, stdin };
                return this.options.tap?.exec(sent, deliver, answered) ?? deliver();
              },
              () => DROPPED,
            ),
        };
      },
    };
  }
}

function statusReply(code: number): HttpReply {
  return {
    status: code,
    body: JSON.stringify({ kind: 'Status', code, message: 'a planted fault' }),
  };
}
