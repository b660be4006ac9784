import type { Halt, ResumeResult, StatusResult, TurnSummary } from '../rollout/results.js';
import { count } from '../support/count.js';
import {
  line,
  message,
  remedy,
  section,
  span,
  type Document,
  type Line,
  type Span,
} from './document.js';
import { hostLabel } from './host-list.js';

const GOALS: Readonly<Record<TurnSummary['goal'], string>> = {
  sync: 'a sync',
  restore: 'putting the previous values back',
  rollback: 'a rollback',
};

export function describeStatus(result: StatusResult): Document {
  const { lock, halts, turns } = result;
  const lift = { hint: 'Change the desired settings, or mend the cause and run "wproxy resume".' };
  return {
    sections: [
      ...section('Lock', [line(lock ? `Held by ${lock.identity} since ${lock.since}` : 'Free')]),
      ...section('Halted', halts.length > 0 ? [...halts.map(haltLine), ...remedy(lift)] : []),
      ...section('Turns in progress', turns.map(turnLine)),
    ],
    summary: result.error ? null : statusSummary(result),
  };
}

export function describeResume({ lifted, abandoned, error, deferred }: ResumeResult): Document {
  const done = [
    lifted.length > 0 && `Lifted ${count(lifted.length, 'halt')}: the next sync carries on.`,
    abandoned.length > 0 && `Abandoned ${count(abandoned.length, 'turn')}.`,
  ].filter(Boolean);
  const nothing = (error ?? deferred) ? null : span('There is no halt to lift.');
  return {
    sections: [
      ...section('Lifted', lifted.map(haltLine)),
      ...section('Abandoned', abandoned.map(abandonedLine)),
    ],
    summary: done.length > 0 ? span(done.join(' '), 'good') : nothing,
  };
}

function statusSummary({ lock, halts, turns }: StatusResult): Span {
  if (halts.length > 0) return span('The rollout is halted.', 'bad');
  if (turns.some(({ phase }) => phase === 'stuck')) return span('A node is stuck.', 'bad');
  if (lock) return span('A run holds the lock.', 'warn');
  if (turns.length > 0) return span('A turn was cut short. The next sync finishes it.', 'warn');
  return span('No halt, and no turn in progress.', 'good');
}

function haltLine({ host, cause, since }: Halt): Line {
  return message(span('!', 'warn'), `${host}: ${cause}`, [line(`since ${since}`, 'dim')]);
}

function turnLine({ host, node, goal, phase, owner, since, cordoned }: TurnSummary): Line {
  return {
    spans: [
      span(`${hostLabel({ name: host, node })}: `),
      span(phase, phase === 'stuck' ? 'bad' : 'warn'),
      span(`, during ${GOALS[goal]}`),
    ],
    details: [
      line(`started by ${owner} at ${since}${cordoned ? '; cordoned by wproxy' : ''}`, 'dim'),
    ],
  };
}

function abandonedLine(turn: TurnSummary): Line {
  const hint = `It stays cordoned. Once it is well, run "kubectl uncordon ${turn.node ?? ''}".`;
  return {
    ...turnLine(turn),
    details: turn.cordoned && turn.node !== null ? remedy({ hint }) : [],
  };
}
