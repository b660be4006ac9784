/** Keeps the facts that the invariants are judged by. None comes from wproxy's own reports. */
import type { HookName, Inventory } from '../../../src/inventory/types.js';
import type { ApiRequest } from '../../../src/kubernetes/types.js';
import { isReady, type Json } from '../../harness/sim/cluster/resources.js';
import { operationOf, type SimHost } from '../../harness/sim/host.js';
import type { HttpReply, Process, Tap } from '../process.js';
import type { World } from '../world.js';
import type { CommandName, Result } from './commands.js';
import { EXTRA, SETTINGS, type SettingsName } from './source.js';
import {
  AUTHORITIES,
  isPutBack,
  same,
  show,
  type Sight,
  storedOn,
  type Values,
  VARIABLES,
  wanted,
} from './values.js';

export const TURN = 'wproxy/turn';

/** From the moment that wproxy's record appears on a Node until it goes, or only awaits workloads. */
export interface Turn {
  by: Actor;
  /** Its run's canaries had passed, so that other turns may run beside it. */
  inWave: boolean;
  goal: string;
  /** For a node that is put back after its turn, the values are those from before that turn. */
  before: Sight;
  /** False for a change that needs no restart. */
  takesDown: boolean;
  wasReady: boolean;
  cordoned: boolean;
  restarted: boolean;
}

export class HostFile {
  /** What wproxy has no record of having put there. */
  original: Values;
  held: Values;
  /** The first boot that had these variables. */
  heldSince = 1;
  turn: Turn | null = null;
  /** Outlasts the record. */
  lastTurn: Turn | null = null;
  /** What wproxy last stored of that turn. */
  record: Json | null = null;
  cordon: 'wproxy' | 'admin' | null = null;
  /** When an admin last uncordoned or deleted the Node. */
  disturbedAt = -1;
  everDeleted = false;
  /** The bad value does it no harm. */
  immune = false;
  /** The bad value's harm shows before the uncordon. */
  failsTurnOnBad = true;
  /** The last change that a sync made, and the runs that were under way then. */
  synced: { settings: SettingsName; during: Actor[] } | null = null;
  /** The settings that syncs have changed it to since it was last rolled back. */
  readonly given = new Set<SettingsName>();
  /** The settings that the last write took off it, as its ledger can tell. */
  undone: SettingsName | undefined;
  lostLedger = false;

  constructor(
    private readonly world: World,
    readonly sim: SimHost,
  ) {
    this.held = this.original = storedOn(sim.machine);
  }

  get name() {
    return this.sim.name;
  }

  get node(): Json | null {
    return this.world.cluster.store.get('nodes', undefined, this.name) ?? null;
  }

  /** The settings that a sync gave it, if it still has them. */
  get rolledOut() {
    const settings = this.synced?.settings;
    const kept = settings && same(this.sight.stored, wanted(SETTINGS[settings], this.original));
    return kept ? settings : undefined;
  }

  /** What wproxy added is the admin's from now on. */
  loseLedger() {
    const { stored } = this.sight;
    const added = [EXTRA.name, ...AUTHORITIES].map((key) => [key, stored[key]]);
    this.original = { ...this.original, ...Object.fromEntries(added) };
    this.undone = undefined;
    this.lostLedger = true;
  }

  get sight(): Sight {
    const { machine, bootId } = this.sim;
    const readable = !machine.service('kubelet').unreadable;
    return { stored: storedOn(machine), held: this.held, boot: Number(bootId), readable };
  }
}

/** What one run has been told of one host. A run cannot be blamed for what it could not know. */
export class Knowledge {
  /** Since its own last change to the host. */
  looks: Sight[] = [];
  lookedAt = -1;
  /** When it last ran anything there. */
  calledAt = -1;
  nodeReadAt = -1;
  /** The latest boot that it saw the Node Ready in. */
  readyBoot = 0;
  sawNotReady = false;
  /** Its last list of pods, unless it has seen the Node schedulable since. */
  pods: string | null = null;
  restartAccepted = false;
  sawPutBack = false;
  /** The last hook that it ran there, if that failed. */
  refusedBy: HookName | null = null;
}

/** One run of wproxy. */
export class Actor {
  /** The first that it read. */
  settings: SettingsName | undefined;
  /** How many nodes it has released after a boot. */
  passed = 0;
  /** What it stored on the Lease may be lost. */
  outlivedLease = false;
  /** No fault, mishap or other run has got in its way. */
  isUndisturbed = true;
  readonly #knowledge = new Map<string, Knowledge>();

  readonly process: Process;

  constructor(
    readonly command: CommandName,
    readonly startedAt: number,
    start: (actor: Actor) => Process,
  ) {
    this.process = start(this);
  }

  get name() {
    return this.process.run.identity;
  }

  of({ name }: { name: string }) {
    if (!this.#knowledge.has(name)) this.#knowledge.set(name, new Knowledge());
    return this.#knowledge.get(name)!;
  }
}

/** What a run did, or what befell a host. It is told before the files are brought up to date. */
export interface Listener {
  sent?(actor: Actor, call: { command: string; stdin: string }): void;
  requested?(actor: Actor, request: ApiRequest): void;
  wrote?(actor: Actor, host: HostFile, before: Sight): void;
  restarted?(actor: Actor, host: HostFile): void;
  opened?(actor: Actor, host: HostFile, turn: Turn): void;
  patched?(actor: Actor, host: HostFile, before: Json, after: Json): void;
  released?(actor: Actor, host: HostFile, turn: Turn): void;
  ended?(actor: Actor, result: Result): void;
  booted?(host: HostFile): void;
  deleted?(host: HostFile): void;
  leaseLost?(): void;
}

export type Invariant = (witness: Witness, broken: (how: string) => void) => Listener;

export class Witness {
  readonly hosts: HostFile[];
  readonly running = new Set<Actor>();
  readonly listeners: Listener[] = [];
  /** For people to read when a schedule fails. */
  readonly story: string[] = [];
  /** Something has happened for which wproxy may rightly halt. */
  mayHalt = false;
  /** A stalled run's write has landed on a host that others may have released since. */
  lateWrite = false;
  /** The wall clock has jumped, so that nothing is known to be recent. */
  timeHasLeapt = false;
  #ticks = 0;

  constructor(
    readonly world: World,
    readonly revisions: ReadonlyMap<string, SettingsName>,
  ) {
    this.hosts = world.hosts.map((sim) => new HostFile(world, sim));
    for (const host of this.hosts) {
      let boot = host.sim.bootId;
      host.sim.onPower(() => {
        if (boot !== host.sim.bootId) this.#booted(host);
        boot = host.sim.bootId;
      });
    }
  }

  get idle() {
    return this.running.size === 0;
  }

  /** Orders moments that virtual time does not tell apart. */
  tick() {
    return ++this.#ticks;
  }

  host(name: string) {
    return this.hosts.find((host) => host.name === name)!;
  }

  /** For a host in an inventory or a report, which may have another name there. */
  hostAt({ address }: { address: string }) {
    return this.host(this.world.hosts.find((host) => host.address === address)!.name);
  }

  podsOf(app: 'web' | 'node-agent') {
    return this.world.cluster.store
      .list('pods')
      .filter(({ metadata }) => metadata.labels?.app === app && !metadata.deletionTimestamp)
      .map(({ metadata, spec, status }) => ({
        name: metadata.name as string,
        node: spec.nodeName as string | undefined,
        ready: status.conditions?.[0].status === 'True',
        cannotPull: !!status.containerStatuses?.[0].state.waiting,
      }));
  }

  disturbRuns() {
    for (const actor of this.running) actor.isUndisturbed = false;
  }

  note(text: string) {
    this.story.push(`${(this.world.clock.now() / 1000).toFixed(2).padStart(8)}  ${text}`);
  }

  adminChangedCordon(name: string, cordoned: boolean) {
    const host = this.host(name);
    host.cordon = cordoned ? 'admin' : null;
    if (!cordoned) host.disturbedAt = this.tick();
  }

  adminDeletedNode(name: string) {
    const host = this.host(name);
    this.#tell((each) => each.deleted?.(host));
    if (host.turn) this.mayHalt = true;
    Object.assign(host, { turn: null, cordon: null, everDeleted: true, disturbedAt: this.tick() });
  }

  adminLostLease() {
    this.#tell((each) => each.leaseLost?.());
    for (const actor of this.running) actor.outlivedLease = true;
    // The resumes go with it, so what was undone and then resumed is halted again.
    this.mayHalt = true;
  }

  /** `result` is null for a run that was killed. */
  ended(actor: Actor, result: Result | null) {
    this.running.delete(actor);
    const problem = result?.error ?? result?.deferred;
    const hosts = (result?.hosts ?? []).map(
      ({ name, status, error }) => `; ${name} ${error ? `${error.code} at ${error.step}` : status}`,
    );
    const ending = problem ? `${problem.code} (${problem.message})` : (result?.result ?? 'killed');
    this.note(`${actor.name} ends: ${ending}${hosts.join('')}`);
    if (result) this.#tell((each) => each.ended?.(actor, result));
  }

  tap(actor: Actor): Tap {
    return {
      exec: async (call, deliver, answered) => {
        const host = this.host(call.host);
        const { sight, sim } = host;
        const { writes, restarting } = sim;
        this.#tell((each) => each.sent?.(actor, call));
        const reply = await deliver();
        const known = actor.of(host);
        const operation = operationOf(call.stdin);
        if (operation === 'observe' && answered) {
          known.looks.push(sight);
          known.sawPutBack ||= !!host.turn && isPutBack(sight, host.turn.before);
          known.lookedAt = this.tick();
        }
        if (sim.writes > writes) this.#wrote(actor, host, sight, operation);
        if (sim.restarting && !restarting) this.#restarted(actor, host, answered);
        known.calledAt = this.tick();
        return reply;
      },
      api: async (request, deliver, answered) => {
        const name = request.method === 'PATCH' && /\/nodes\/([^/?]+)/.exec(request.path)?.[1];
        const before = name && this.host(name).node;
        const reply = await deliver();
        if (reply.status >= 300) return reply;
        this.#tell((each) => each.requested?.(actor, request));
        if (name) this.#patched(actor, this.host(name), before, JSON.parse(reply.body));
        if (answered) this.#learn(actor, request, reply);
        return reply;
      },
    };
  }

  #wrote(actor: Actor, host: HostFile, before: Sight, operation: string) {
    const { stored } = host.sight;
    if (operation === 'write') {
      this.note(`${actor.name} writes ${show(stored)} to ${host.name}`);
      if (actor.process.hasStalled) this.lateWrite = this.mayHalt = true;
    }
    this.#tell((each) => each.wrote?.(actor, host, before));
    if (operation === 'uninstall') {
      host.loseLedger();
      host.given.clear();
    }
    if (operation === 'write') this.#follow(actor, host, before);
    if (same(stored, before.stored)) return;
    actor.of(host).looks = [];
    if (actor.command === 'sync')
      host.synced = { settings: actor.settings!, during: [...this.running] };
  }

  #follow({ command, settings }: Actor, host: HostFile, before: Sight) {
    const { stored } = host.sight;
    const { goal = command } = JSON.parse(host.node?.metadata.annotations?.[TURN] ?? '{}');
    const matches = (values: Values) => (name: SettingsName) =>
      same(values, wanted(SETTINGS[name], host.original));
    const hasChanged = !same(stored, before.stored);
    host.undone =
      goal !== 'sync' && hasChanged ? [...host.given].findLast(matches(before.stored)) : undefined;
    if (goal === 'rollback') host.given.clear();
    if (goal === 'sync' && hasChanged && settings && matches(stored)(settings))
      host.given.add(settings);
  }

  #restarted(actor: Actor, host: HostFile, answered: boolean) {
    this.note(`${actor.name} restarts ${host.name}`);
    this.#tell((each) => each.restarted?.(actor, host));
    if (host.turn) host.turn.restarted = true;
    actor.of(host).looks = [];
    if (answered) actor.of(host).restartAccepted = true;
  }

  #patched(actor: Actor, host: HostFile, before: Json, after: Json) {
    const [old, stored] = [before, after].map(({ metadata }) =>
      JSON.parse(metadata.annotations?.[TURN] ?? 'null'),
    );
    const [was, now] = [old, stored].map((record) => record?.phase !== 'returning' && record);
    const [wasCordoned, cordoned] = [before, after].map(({ spec }) => !!spec.unschedulable);
    if (
      `${old?.goal} ${old?.phase} ${wasCordoned}` !== `${stored?.goal} ${stored?.phase} ${cordoned}`
    ) {
      const record = stored ? `${stored.goal} ${stored.phase}` : 'no turn';
      this.note(`${actor.name} leaves ${host.name} ${cordoned ? '' : 'un'}cordoned, ${record}`);
    }
    if (now) host.record = now;
    if (now && !was) {
      const { inventory } = actor.process.run;
      const wasReady = isReady(before) && !actor.of(host).sawNotReady;
      const undone = now.goal === 'restore' ? host.lastTurn : null;
      const turn = {
        by: actor,
        inWave: budgetOf(inventory) > 1 && actor.passed >= inventory.rollout.canary,
        goal: now.goal,
        before: { ...(undone?.before ?? host.sight), boot: host.sight.boot },
        takesDown: !now.inPlace,
        wasReady,
        cordoned: false,
        restarted: false,
      };
      this.#tell((each) => each.opened?.(actor, host, turn));
      host.turn = host.lastTurn = turn;
    }
    this.#tell((each) => each.patched?.(actor, host, before, after));
    if (cordoned !== wasCordoned) host.cordon = cordoned ? 'wproxy' : null;
    if (host.turn && host.cordon === 'wproxy') host.turn.cordoned = true;
    if (was && !now) {
      this.#tell((each) => each.released?.(actor, host, host.turn!));
      if (host.sight.boot > host.turn!.before.boot) actor.passed++;
      host.turn = null;
    }
  }

  #learn(actor: Actor, { method, path }: ApiRequest, { body }: HttpReply) {
    if (method === 'GET' && path.startsWith('/api/v1/pods')) {
      const only = /nodeName%3D([\w-]+)/.exec(path)?.[1];
      for (const host of this.hosts)
        if ((only ?? host.name) === host.name) actor.of(host).pods = body;
    }
    if (!path.startsWith('/api/v1/nodes')) return;
    const answer = JSON.parse(body);
    for (const node of answer.items ?? [answer]) {
      const known = actor.of(node.metadata);
      known.nodeReadAt = this.tick();
      if (isReady(node)) known.readyBoot = Number(node.status.nodeInfo.bootID);
      else known.sawNotReady = true;
      if (!node.spec.unschedulable) known.pods = null;
    }
  }

  #booted(host: HostFile) {
    const { stored, boot } = host.sight;
    this.note(`${host.name} boots on ${show(stored)}`);
    this.#tell((each) => each.booted?.(host));
    if (!same(stored, host.held, VARIABLES)) host.heldSince = boot;
    host.held = stored;
  }

  #tell(call: (listener: Listener) => void) {
    this.listeners.forEach(call);
  }
}

/** Schedules give `maxUnavailable` as a count. */
export function budgetOf({ rollout }: Inventory) {
  return (rollout.maxUnavailable as { count: number }).count;
}
