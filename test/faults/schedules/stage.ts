/** A fleet on which the acts of a schedule are played, under the eyes of the invariants. */
import { toProblem } from '../../../src/support/errors.js';
import { PROXY_CA } from '../../harness/support/certificates.js';
import { BUDGETS } from '../../harness/support/workloads.js';
import { suffering } from '../faults.js';
import type { Process, ProcessOptions } from '../process.js';
import { World } from '../world.js';
import { COMMANDS, type Result } from './commands.js';
import { AUTOSCALER_HOLD, type InvariantNumber, INVARIANTS, ZONE } from './invariants.js';
import { MISHAPS, registerNode } from './mishaps.js';
import { PLOTS } from './plots.js';
import {
  type Act,
  type Blow,
  INVENTORIES,
  type Inventory,
  type Mishap,
  type Schedule,
} from './schedule.js';
import { EXTRA, SETTINGS, type SettingsName, Source } from './source.js';
import { HARMS, Troubles } from './troubles.js';
import { Actor, Witness } from './witness.js';

const FIRST_HOUR = { days: [1], start: 12 * 60, end: 13 * 60, timeZone: 'UTC' };
/** Every poll until a time-out costs CPU, so a node gets little more than it needs. */
const SPARE_MS = 30_000;
export const POLL_MS = 3000;
const PROMPT_MS = 90_000;
export const LARGE_FLEET = 'more than 20 nodes';

export interface Violation {
  invariant: InvariantNumber | 'convergence';
  how: string;
}

export class Stage {
  readonly world: World;
  readonly source: Source;
  readonly witness: Witness;
  readonly troubles: Troubles;
  readonly downtimeMs: number;
  /** What the disruption budget allows. */
  readonly evictionsAtOnce: number;
  readonly violations: Violation[] = [];
  /** The faults, mishaps, commands and plots that came to pass. */
  readonly happened = new Set<string>();
  readonly #repairs = new Set<() => unknown>();
  #rivalRuns = 0;

  constructor(
    private readonly schedule: Schedule,
    revisions: ReadonlyMap<string, SettingsName>,
  ) {
    const { waves, antrea, downtimeMs = 0, window, caInPlace, adminsHost } = schedule;
    const { harm, noBudget, limitWrittenOut, plot } = schedule;
    const thirdHost = schedule.thirdHost ?? (plot && 'thirdHost' in PLOTS[plot]);
    const more = waves?.more ?? 0;
    const world = new World(waves ? waves.canary + 3 + more : thirdHost ? 3 : 2, {
      ...(waves && {
        maxUnavailable: { count: waves.maxUnavailable + more },
        canary: waves.canary,
      }),
      rebootTimeoutMs: downtimeMs + SPARE_MS,
      drainTimeoutMs: SPARE_MS,
      window: window ? FIRST_HOUR : null,
      restartOnCaChange: !caInPlace,
      countsEveryNode: limitWrittenOut,
    });
    if (!antrea)
      world.inventory = {
        ...world.inventory,
        antrea: { ...world.inventory.antrea, cleanup: 'off' },
      };
    this.world = world;
    this.downtimeMs = downtimeMs;
    this.evictionsAtOnce = noBudget ? world.hosts.length : 1 + more;
    world.api('PATCH', `${BUDGETS}/web`, { spec: { maxUnavailable: this.evictionsAtOnce } });
    if (world.hosts.length > 20) this.happened.add(LARGE_FLEET);
    if (harm) this.happened.add(harm);
    if (plot) this.happened.add(plot);
    for (const [index, { name }] of world.hosts.entries()) {
      if (waves?.zones)
        world.patchNode(name, { metadata: { labels: { [ZONE]: `zone-${index % 2}` } } });
      world.host(name).onPower((up) => up && registerNode(this, name));
    }
    if (adminsHost) {
      const { machine } = world.host(adminsHost);
      machine.certificates.add(PROXY_CA.thumbprint);
      machine.setVariable(EXTRA.name, "the admin's own");
      machine.startServices();
      world.patchNode(adminsHost, { metadata: { annotations: { [AUTOSCALER_HOLD]: 'true' } } });
    }
    this.source = new Source(world);
    this.witness = new Witness(world, revisions);
    for (const host of this.witness.hosts) {
      host.immune = this.#isImmune(host.name);
      host.failsTurnOnBad = !host.immune && !(harm && HARMS[harm].late);
    }
    this.troubles = new Troubles(this.witness, schedule);
    for (const [number, [, ...parts]] of Object.entries(INVARIANTS)) {
      const broken = (how: string) => this.broken(Number(number) as InvariantNumber, how);
      this.witness.listeners.push(...parts.map((part) => part(this.witness, broken)));
    }
  }

  broken(invariant: Violation['invariant'], how: string) {
    this.witness.note(`BROKEN (${invariant}): ${how}`);
    this.violations.push({ invariant, how });
  }

  /** Null if the run was killed. */
  async perform(act: Act): Promise<Result | null> {
    const { world, witness, source } = this;
    const { command, publish, mishap, inventory: path = 'all' } = act;
    if (publish) source.publish(publish);
    if (mishap) this.#befall(mishap, 'win-1');
    if (command === 'halt' || command === 'rollback') witness.mayHalt = true;
    // Once a rival has taken a host twice, wproxy leaves that host alone until a resume.
    if (path === 'rival' && ++this.#rivalRuns > 1) witness.mayHalt = true;

    const inventory: Inventory = INVENTORIES[path](world.hosts.map(({ name }) => name));
    const { hosts } = inventory;
    const renames = this.schedule.sharedNames && path !== 'all';
    const names = renames ? hosts.map((_, index) => `host-${index + 1}`) : hosts;
    const limit = names.filter((_, index) => hosts[index] === act.limit);
    const actor = new Actor(command, witness.tick(), (self) =>
      world.start({
        inventory: { path, hosts, names },
        limit: limit.length > 0 ? limit : undefined,
        maxRestarts: act.maxRestarts,
        rollout: act.oneAtATime ? { maxUnavailable: { count: 1 } } : {},
        confirm: act.prompt && (() => this.#answer(act.prompt === 'answered late')),
        minSleepMs: this.schedule.pollsOften ? 0 : POLL_MS,
        hooks: this.troubles.hooksFor(self),
        tap: witness.tap(self),
        ...combined((act.blows ?? []).flatMap((blow) => this.#hooksFor(blow))),
      }),
    );
    const read = async () => {
      const name = inventory.settings ?? (await source.read(actor.process.run));
      if (!name) this.broken(4, `${actor.name} read settings that nobody published`);
      actor.settings ??= name;
      return SETTINGS[name ?? 'no proxy'];
    };

    this.happened.add(command);
    witness.running.add(actor);
    if (witness.running.size > 1 || act.blows?.length) witness.disturbRuns();
    witness.note(`${actor.name} starts: ${command}, inventory ${path}, source ${source.current}`);
    const result = await actor.process
      .unlessKilled<Result>(COMMANDS[command](actor.process.run, read))
      .catch((error): Result => ({ result: 'failed', warnings: [], error: toProblem(error) }));
    // Whatever a run leaves in flight ends with its process.
    actor.process.kill();
    witness.ended(actor, result);
    return result;
  }

  /** Mends every mishap that still lasts, the latest first. */
  mendAll() {
    this.witness.note('everything is mended');
    for (const repair of [...this.#repairs].reverse()) repair();
    this.#repairs.clear();
  }

  #isImmune(host: string) {
    const { foolsCanaries, canary = 0 } = this.schedule.waves ?? {};
    return !!foolsCanaries && this.world.hosts.slice(0, canary).some(({ name }) => name === host);
  }

  async #answer(yes: boolean) {
    if (yes) await this.world.clock.sleep(PROMPT_MS);
    return yes;
  }

  #befall({ name, host: named, forMs }: Mishap, inHand: string) {
    const host = named ?? inHand;
    this.witness.note(`mishap: ${name} (${host})`);
    this.happened.add(name);
    this.witness.disturbRuns();
    const repair = MISHAPS[name](this, host);
    if (!repair) return;
    this.#repairs.add(repair);
    if (forMs === undefined) return;
    void this.world.clock.sleep(forMs).then(() => {
      if (!this.#repairs.delete(repair)) return;
      this.witness.note(`mended: ${name} (${host})`);
      this.witness.disturbRuns();
      repair();
    });
  }

  #hooksFor(blow: Blow) {
    const { at, time = 1, restoring, skip = 0, delivered = false, fault, forMs, mishap } = blow;
    let [begun, fallen, befallen] = [0, false, false];
    let inHand = 'win-1';
    let firstCall = at === 'start' ? 0 : Infinity;
    const when = ({ calls }: Process) => calls.length > firstCall + skip;
    const strike = fault && suffering({ fault, delivered, forMs, when });
    const onEvent: ProcessOptions['onEvent'] = (event, { calls, run }) => {
      if (event.type !== 'step') return;
      const member = run.allHosts.find(({ name }) => name === event.turn.host);
      if (member) inHand = this.witness.hostAt(member).name;
      const counts = event.step === at && (event.turn.restoring || !restoring);
      if (counts && ++begun === time) firstCall = calls.length;
    };
    const follow =
      (arrived: boolean): NonNullable<ProcessOptions['onDelivered']> =>
      (call, process) => {
        if (!(strike ? strike.struck() : when(process))) return;
        if (fault && !fallen) {
          const lasting = forMs ? ` for ${forMs} ms` : '';
          this.witness.note(
            `${process.run.identity}: ${fault}${lasting} ${delivered ? 'after' : 'at'} ${call.name}`,
          );
          this.happened.add(fault);
          // One call's own deadline can use up all of the short time that a node gets here.
          const outlasts = fault === 'SSH silent' || fault === 'API time-out';
          if (outlasts || (fault === 'SSH reset' && forMs)) this.witness.mayHalt = true;
        }
        fallen = true;
        if (!mishap || befallen || arrived !== delivered) return;
        befallen = true;
        this.#befall(mishap, inHand);
      };
    return [strike?.options ?? {}, { onEvent, onCall: follow(false), onDelivered: follow(true) }];
  }
}

/** Every hook sees every call, and the first verdict counts. */
function combined(all: ProcessOptions[]): ProcessOptions {
  return {
    onCall: (call, process) => all.map((each) => each.onCall?.(call, process)).find(Boolean),
    onDelivered: (call, process) => all.forEach((each) => each.onDelivered?.(call, process)),
    onEvent: (event, process) => all.forEach((each) => each.onEvent?.(event, process)),
  };
}
