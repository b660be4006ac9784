/** What a schedule is, and how one is drawn. A missing field means that nothing special happens. */
import fc from 'fast-check';
import type { Step } from '../../../src/results/types.js';
import { type FaultName, FAULTS } from '../faults.js';
import type { CommandName } from './commands.js';
import { type MishapName, MISHAPS } from './mishaps.js';
import { PLOTS } from './plots.js';
import { SETTINGS, type SettingsName } from './source.js';
import { HARMS } from './troubles.js';

/** Each picks from the fleet's hosts. `rival` shares one with `all` and `west`, and has settings of its own. */
export const INVENTORIES = {
  all: (hosts) => ({ hosts }),
  east: (hosts) => ({ hosts: hosts.slice(0, -1) }),
  west: (hosts) => ({ hosts: hosts.slice(-1) }),
  rival: (hosts) => ({ hosts: hosts.slice(1), settings: 'newer' }),
} satisfies Record<string, (hosts: string[]) => Inventory>;

export interface Inventory {
  hosts: string[];
  settings?: SettingsName;
}

export interface Mishap {
  name: MishapName;
  /** By default, the host whose turn it is. */
  host?: string;
  /** By default, one that can be mended lasts until the last act has ended. */
  forMs?: number;
}

/** A fault of one call, a mishap at the moment of that call, or both. */
export interface Blow {
  /** Falls once the run has begun this step: by default, for the first time. */
  at: Step | 'start';
  time?: number;
  /** Only the steps that put a failed node back count. */
  restoring?: boolean;
  /** Calls to let pass first. */
  skip?: number;
  /** The call takes effect first. */
  delivered?: boolean;
  fault?: FaultName;
  forMs?: number;
  mishap?: Mishap;
}

/** One run of wproxy, and what happens just before it. */
export interface Act {
  /** Begins this long after the act before it began. By default it waits for all earlier ones. */
  afterMs?: number;
  publish?: SettingsName;
  mishap?: Mishap;
  command: CommandName;
  inventory?: keyof typeof INVENTORIES;
  limit?: string;
  maxRestarts?: number;
  /** Runs with `maxUnavailable: 1`, whatever earlier runs had. */
  oneAtATime?: boolean;
  /** The next act begins while a late answer is awaited. */
  prompt?: 'declined' | 'answered late';
  blows?: Blow[];
}

/** The canaries and three more hosts, whose turns may run side by side. */
export interface Waves {
  maxUnavailable: number;
  canary: number;
  zones?: boolean;
  /** The bad value does the canaries no harm. */
  foolsCanaries?: boolean;
  /** This many more hosts, with room for them in each wave. */
  more?: number;
}

/** The defaults are cheap: two hosts, no Antrea, and runs that poll every few seconds. */
export interface Schedule {
  thirdHost?: boolean;
  waves?: Waves;
  harm?: keyof typeof HARMS;
  /** No disruption budget keeps the pods from being evicted all at once. */
  noBudget?: boolean;
  /** The inventory has the key `maxUnavailable`, so that every unavailable node counts. */
  limitWrittenOut?: boolean;
  antrea?: boolean;
  pollsOften?: boolean;
  downtimeMs?: number;
  /** Restarts are allowed for an hour from the start, so that a clock that jumps matters. */
  window?: boolean;
  caInPlace?: boolean;
  /** An admin has put the CA on this host, and holds off the autoscaler there. */
  adminsHost?: string;
  /** Each inventory but `all` calls its hosts `host-1`, `host-2` and so on. */
  sharedNames?: boolean;
  /** Is played around the acts. */
  plot?: keyof typeof PLOTS;
  acts: Act[];
}

export function actsOf({ plot, acts }: Schedule): Act[] {
  return plot ? [...PLOTS[plot].before, ...acts, ...PLOTS[plot].after] : acts;
}

export const STEPS = 'observe gate cordon drain write restart wait verify settle uncordon'.split(
  ' ',
) as Step[];

const oneOf = fc.constantFrom;
const host = oneOf('win-1', 'win-2');
const keyOf = <T extends object>(table: T) => oneOf(...(Object.keys(table) as (keyof T)[]));

/** Shrinks towards undefined. */
function sometimes<T>(percent: number, value: fc.Arbitrary<T>) {
  return fc.oneof(
    { withCrossShrink: true },
    { weight: 100 - percent, arbitrary: fc.constant(undefined) },
    { weight: percent, arbitrary: value },
  );
}

const flag = (percent: number) => sometimes(percent, fc.constant(true));

const mishap = fc.record<Mishap>({
  name: fc.oneof(oneOf('stray reboot', 'uncordon'), keyOf(MISHAPS), keyOf(MISHAPS)),
  host: sometimes(25, host),
  forMs: sometimes(50, oneOf(20_000, 100_000)),
});

const anyBlow = fc.record<Blow>({
  // Most can go wrong between the write and the boot.
  at: fc.oneof(oneOf<Blow['at']>('start', ...STEPS), oneOf('write', 'restart', 'wait')),
  time: sometimes(25, oneOf(2, 2, 2, 3)),
  restoring: flag(10),
  skip: sometimes(50, fc.oneof(fc.nat(4), fc.nat(8), fc.nat(25))),
  delivered: flag(60),
  fault: sometimes(75, fc.oneof(keyOf(FAULTS), keyOf(FAULTS), oneOf('killed', 'SSH reset'))),
  forMs: sometimes(35, oneOf(3000, 25_000, 70_000)),
  mishap: sometimes(55, mishap),
});

/** The host has done the work, the run never hears of it, and something else happens just then. */
const lostReply = fc.record<Blow>({
  at: oneOf('write', 'write', 'restart'),
  restoring: flag(20),
  delivered: fc.constant(true),
  fault: oneOf('SSH reset', 'SSH silent'),
  forMs: sometimes(30, oneOf(3000, 25_000)),
  mishap,
});

const blow = fc.oneof({ weight: 5, arbitrary: anyBlow }, { weight: 1, arbitrary: lostReply });

const act = fc.record<Act>({
  afterMs: sometimes(25, fc.nat(60_000)),
  publish: sometimes(55, fc.oneof(oneOf('good', 'bad', 'bad'), keyOf(SETTINGS))),
  mishap: sometimes(20, mishap),
  command: fc.oneof(
    { withCrossShrink: true },
    { weight: 65, arbitrary: fc.constant('sync') },
    { weight: 25, arbitrary: oneOf('rollback', 'rollback', 'resume', 'halt') },
    { weight: 12, arbitrary: oneOf('diff', 'status', 'resume', 'resume --all', 'uninstall') },
  ),
  inventory: sometimes(25, oneOf('east', 'west', 'rival')),
  limit: sometimes(10, host),
  maxRestarts: sometimes(15, fc.nat(2)),
  oneAtATime: flag(20),
  prompt: sometimes(20, oneOf('declined', 'answered late', 'answered late')),
  blows: fc.array(blow, { maxLength: 3 }),
});

const waves = fc.record<Waves>({
  maxUnavailable: oneOf(2, 3),
  canary: oneOf(1, 1, 2),
  zones: flag(30),
  foolsCanaries: flag(60),
  more: sometimes(4, fc.constant(19)),
});

export const schedules = fc.record<Schedule>({
  thirdHost: flag(35),
  antrea: flag(10),
  pollsOften: flag(10),
  // The longest outlasts a dead run's lock.
  downtimeMs: sometimes(40, oneOf(5000, 5000, 35_000)),
  window: flag(20),
  caInPlace: flag(30),
  adminsHost: sometimes(30, host),
  acts: fc.array(act, { minLength: 1, maxLength: 5 }),
  waves: sometimes(10, waves),
  sharedNames: flag(30),
  plot: sometimes(20, keyOf(PLOTS)),
  harm: sometimes(50, keyOf(HARMS)),
  noBudget: flag(50),
  limitWrittenOut: flag(30),
});
