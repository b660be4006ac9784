import { expect } from 'chai';
import type { TurnRecord } from '../../../src/state/turn-record.js';
import {
  type HostState,
  nextAction,
  type Outcome,
  type Situation,
} from '../../../src/rollout/turn/transitions.js';

const RECORD: TurnRecord = {
  host: 'win-1',
  goal: 'sync',
  phase: 'draining',
  owner: 'me',
  since: '2030-01-07T12:00:00.000Z',
  revision: 'first',
  machine: 'WIN-1/guid',
  boot: '1',
  staleBootIds: ['1'],
  services: ['kubelet'],
  wasReady: true,
  stoppedServices: [],
  cordoned: true,
};
const HOST: HostState = {
  rebooted: false,
  write: 'none',
  arrived: false,
  healthy: false,
  correction: null,
  currentBoot: { boot: '2', staleBootIds: ['2'] },
};
const CALM = {
  times: 1,
  identity: 'me',
  halted: false,
  resumed: false,
  released: false,
  stopRequested: false,
};

type More = Partial<Situation & HostState & TurnRecord>;

/** `sync writing` and an outcome give `restart, sync restarting`: the move, and the record then. */
function decide(state: string, type: Outcome['type'], more: More = {}) {
  const [goal, phase] = state.split(' ');
  const record = { ...RECORD, goal, phase, ...more } as TurnRecord;
  const last = { type, host: { ...HOST, ...more } } as Outcome;
  const decision = nextAction(record, { ...CALM, last, ...more });
  const move = 'action' in decision ? decision.action : `end ${decision.ending}`;
  const after = `${decision.record.goal} ${decision.record.phase}`;
  return { ...decision, move, text: after === state ? move : `${move}, ${after}` };
}

const [halted, released, rebooted] = [{ halted: true }, { released: true }, { rebooted: true }];
const third = { times: 3 };

// prettier-ignore
const TABLE: [state: string, outcome: Outcome['type'], more: More, decision: string][] = [
  ['sync draining', 'admitted', {}, 'drain'],
  ['sync draining', 'taken-over', {}, 'release'],
  ['sync draining', 'taken-over', released, 'end unchanged'],
  ['sync writing', 'taken-over', {}, 'observe'],
  ['sync restarting', 'taken-over', {}, 'observe'],
  ['restore stuck', 'taken-over', halted, 'observe'],
  ['restore stuck', 'taken-over', { resumed: true }, 'observe'],
  ['restore stuck', 'taken-over', {}, 'halt'],

  ['sync draining', 'drained', {}, 'write, sync writing'],
  ['sync draining', 'drained', { stopRequested: true }, 'release'],
  ['sync draining', 'drained', { stopRequested: true, ...released }, 'end deferred'],
  ['restore writing', 'drained', { stopRequested: true }, 'write'],
  ['sync restarting', 'drained', {}, 'restart'],
  ['sync draining', 'not-drained', {}, 'release'],
  ['sync draining', 'not-drained', released, 'end unchanged'],
  ['sync draining', 'not-drained', { stopRequested: true, ...released }, 'end deferred'],
  ['restore writing', 'not-drained', {}, 'end stuck'],
  ['sync restarting', 'gate-shut', {}, 'end deferred'],

  ['sync writing', 'written', {}, 'restart, sync restarting'],
  ['sync restarting', 'restarting', {}, 'verify'],
  ['sync writing', 'uncordoned', {}, 'observe'],
  ['sync restarting', 'uncordoned', {}, 'drain'],
  ['rollback writing', 'uncordoned', {}, 'drain'],
  ['restore writing', 'uncordoned', third, 'end stuck'],
  ['sync writing', 'no-answer', {}, 'observe'],
  ['sync writing', 'no-answer', third, 'end stuck'],
  ['sync restarting', 'no-answer', {}, 'observe'],
  ['sync restarting', 'no-answer', third, 'verify'],
  ['sync restarting', 'refused', {}, 'halt'],
  ['sync restarting', 'refused', halted, 'observe, sync writing'],
  ['sync writing', 'refused', { ...halted, ...third }, 'end stuck'],
  ['restore writing', 'refused', halted, 'end stuck'],
  ['sync writing', 'undone', {}, 'release'],
  ['sync writing', 'undone', released, 'end aborted'],
  ['sync writing', 'undone', { retryOf: 'old' }, 'end stuck, restore stuck'],

  ['sync writing', 'observed', {}, 'release'],
  ['sync writing', 'observed', { ...rebooted, ...released }, 'end aborted'],
  ['sync writing', 'observed', { retryOf: 'old' }, 'end stuck, restore stuck'],
  ['sync writing', 'observed', { write: 'made' }, 'undo-write'],
  ['sync writing', 'observed', { write: 'undone' }, 'undo-write'],
  ['sync writing', 'observed', { write: 'made', ...rebooted }, 'verify, sync restarting'],
  ['sync writing', 'observed', { write: 'undone', ...rebooted }, 'observe, restore writing'],
  ['restore writing', 'observed', rebooted, 'drain'],
  ['restore writing', 'observed', { arrived: true, ...rebooted }, 'verify, restore restarting'],
  ['rollback writing', 'observed', {}, 'drain'],
  ['sync restarting', 'observed', {}, 'drain'],
  ['sync restarting', 'observed', rebooted, 'verify'],
  ['sync stuck', 'observed', {}, 'drain, sync restarting'],
  ['sync stuck', 'observed', halted, 'drain, restore writing'],
  ['restore stuck', 'observed', halted, 'drain, restore restarting'],
  ['sync stuck', 'observed', rebooted, 'verify, sync restarting'],
  ['restore stuck', 'observed', rebooted, 'end stuck'],
  ['restore stuck', 'observed', { healthy: true, ...rebooted }, 'verify, restore restarting'],
  ['restore stuck', 'observed', { correction: 'new', ...rebooted }, 'drain, sync writing'],
  ['sync writing', 'out-of-reach', {}, 'end stuck'],
  ['sync restarting', 'out-of-reach', {}, 'halt'],
  ['sync restarting', 'out-of-reach', halted, 'end stuck, sync stuck'],

  ['sync restarting', 'healthy', {}, 'release'],
  ['sync restarting', 'healthy', released, 'end done'],
  ['rollback restarting', 'healthy', released, 'end done'],
  ['restore restarting', 'healthy', released, 'end restored'],
  ['sync restarting', 'unhealthy', { wasReady: false, provenElsewhere: true }, 'halt'],
  ['sync restarting', 'unhealthy', halted, 'observe, restore writing'],
  ['rollback restarting', 'unhealthy', {}, 'halt'],
  ['restore restarting', 'unhealthy', halted, 'end stuck, restore stuck'],
  ['sync restarting', 'not-ready', { provenElsewhere: true }, 'halt'],
  ['sync restarting', 'not-ready', { wasReady: false }, 'halt'],
  ['sync restarting', 'not-ready', halted, 'observe, restore writing'],
  ['sync restarting', 'not-ready', { wasReady: false, provenElsewhere: true }, 'observe, restore writing'],
  ['restore restarting', 'not-ready', halted, 'end stuck, restore stuck'],

  ['sync draining', 'node-gone', released, 'end lost'],
  ['sync restarting', 'node-gone', {}, 'halt'],
  ['restore writing', 'node-gone', {}, 'halt'],
  ['sync stuck', 'node-gone', halted, 'release'],
];

describe('nextAction', () => {
  for (const [state, outcome, more, decision] of TABLE) {
    it(`${state}, ${outcome} ${JSON.stringify(more)}: ${decision}`, () => {
      expect(decide(state, outcome, more).text).to.equal(decision);
    });
  }

  it('makes a turn that it takes over its own', () => {
    expect(decide('sync restarting', 'taken-over', { owner: 'dead' }).record.owner).to.equal('me');
  });

  it('names the current boot before it writes again, and remembers what a correction replaces', () => {
    expect(decide('restore writing', 'observed', rebooted).record).to.deep.include(
      HOST.currentBoot,
    );
    const { record } = decide('restore stuck', 'observed', { correction: 'new', ...rebooted });
    expect(record).to.include({ revision: 'new', retryOf: 'first', boot: '2' });
    expect(decide('sync writing', 'observed', { retryOf: 'old' }).record.revision).to.equal('old');
  });

  describe('in every state, after every outcome', () => {
    const choices = {
      goal: ['sync', 'restore', 'rollback'],
      phase: ['draining', 'writing', 'restarting', 'stuck'],
      type: [...new Set(TABLE.map(([, outcome]) => outcome))],
      write: ['none', 'made', 'undone'],
      times: [1, 3],
      ...Object.fromEntries(
        ['halted', 'released', 'stopRequested', 'rebooted'].map((flag) => [flag, [false, true]]),
      ),
    };
    const cases = Object.entries(choices)
      .reduce<object[]>(
        (all, [key, values]) =>
          all.flatMap((each) => values.map((value) => ({ ...each, [key]: value }))),
        [{}],
      )
      .map((each) => {
        const given = each as Required<More> & { type: Outcome['type'] };
        return { given, ...decide(`${given.goal} ${given.phase}`, given.type, given) };
      });
    type Case = (typeof cases)[number];

    function expectAlways(when: (each: Case) => boolean, then: (each: Case) => boolean) {
      const those = cases.filter(when);
      expect(those).to.have.length.above(0);
      expect(those.find((each) => !then(each))?.given).to.equal(undefined);
    }

    it('writes only after a drain, and with that phase on record', () =>
      expectAlways(
        ({ move }) => move === 'write',
        ({ given, record }) => given.type === 'drained' && record.phase === 'writing',
      ));

    it('restarts only after a drain or a write, and with that phase on record', () =>
      expectAlways(
        ({ move }) => move === 'restart',
        ({ given, record }) =>
          ['drained', 'written'].includes(given.type) && record.phase === 'restarting',
      ));

    it('releases a node that may have restarted only when it is healthy or gone', () =>
      expectAlways(
        ({ move, given }) =>
          move === 'release' &&
          ['restarting', 'stuck'].includes(given.phase) &&
          given.type !== 'undone',
        ({ given }) => ['healthy', 'node-gone'].includes(given.type),
      ));

    it('restores an unhealthy node only once the halt is stored', () =>
      expectAlways(
        ({ given, record }) =>
          ['unhealthy', 'not-ready'].includes(given.type) && record.goal !== given.goal,
        ({ given }) => given.halted,
      ));

    it('halts and releases once', () =>
      expectAlways(
        ({ move }) => move === 'halt' || move === 'release',
        ({ move, given }) => !(move === 'halt' ? given.halted : given.released),
      ));
  });
});
