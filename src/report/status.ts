import type {
  Halt,
  HaltResult,
  HostProgress,
  ResumeResult,
  StatusResult,
  TurnSummary,
} from '../results/types.js';
import { appliesTo, FINISH_ROLLBACK_HINT, haltHint, leadingHalt } from '../results/halts.js';
import { count } from '../support/count.js';
import {
  groupBy,
  line,
  list,
  message,
  remedy,
  section,
  span,
  type Document,
  type Line,
  type Span,
} from './document.js';
import { toTheSecond, userOf } from './heading.js';
import { hostItems } from './host-list.js';

const GOALS: Readonly<Record<TurnSummary['goal'], string>> = {
  sync: 'a sync',
  restore: 'putting the previous values back',
  rollback: 'a rollback',
};

const STATES: Readonly<Record<HostProgress['state'], Span>> = {
  failed: span('Failed', 'bad'),
  'to-do': span('To do', 'warn'),
  done: span('Done', 'good'),
};

export function describeStatus(result: StatusResult): Document {
  const { halts, turns, revision } = result;
  const binding = halts.filter((halt) => appliesTo(halt, revision));
  const leading = leadingHalt(halts, revision);
  return {
    sections: [
      ...section('Progress', progressLines(result)),
      ...section('Lock', [line(describeLock(result))]),
      ...section(
        'Halted',
        leading ? [...binding.map(haltLine), ...remedy({ hint: haltHint(leading) })] : [],
      ),
      ...section(
        'Halts of other settings',
        halts.filter((halt) => !binding.includes(halt)).map(haltLine),
      ),
      ...section(
        'Turns in progress',
        groupBy(turns, ({ goal, phase, owner, cordoned }) => [goal, phase, owner, cordoned]).map(
          turnLine,
        ),
      ),
      ...section('Problem', problemLines(result)),
    ],
    summary: result.error ? null : statusSummary(result),
  };
}

export function describeHalt({ halt, lock }: HaltResult): Document {
  const running = lock ? ` The run of ${lock.identity} first finishes the nodes in progress.` : '';
  const effect = `No further node starts until wproxy resume.${running}`;
  return {
    sections: section('Halted', [haltLine(halt)]),
    summary: span(effect, 'warn'),
  };
}

export function describeResume({ lifted, abandoned, error, deferred }: ResumeResult): Document {
  const done = [
    lifted.length > 0 && `Lifted ${count(lifted.length, 'halt')}.`,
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

function progressLines({ progress, revision: today, hosts }: StatusResult): Line[] {
  if (!progress) return [];
  const { goal, revision, done, toDo, failed } = progress;
  const counts = `${done} done, ${toDo} to do, ${failed} failed`;
  if (goal === 'rollback') {
    return [
      line(`Rollback of revision ${revision}: ${counts}`),
      ...hostLines(hosts),
      ...(toDo + failed > 0 ? remedy({ hint: FINISH_ROLLBACK_HINT }) : []),
    ];
  }
  const outdated = today !== null && today !== revision;
  return [
    line(`Rollout of revision ${revision}: ${counts}`),
    ...hostLines(hosts),
    ...(outdated
      ? [line(`Today's settings are revision ${today}. wproxy diff shows who has them.`, 'dim')]
      : []),
  ];
}

/** The hosts in each state, with the revision that they hold. */
function hostLines(hosts: readonly HostProgress[]): Line[] {
  return Object.entries(STATES).flatMap(([state, label]) =>
    groupBy(
      hosts.filter((host) => host.state === state),
      ({ revision }) => revision,
    ).map((group) => {
      const [{ revision }] = group;
      const held = revision === null ? 'no revision' : `revision ${revision}`;
      return {
        spans: [label, span(`, holding ${held}: `), list(hostItems(group).join(', '))],
        flows: true,
      };
    }),
  );
}

/** A halt has a section of its own. */
function problemLines({ problem }: StatusResult): Line[] {
  if (!problem || (problem.code === 'halted' && problem.hosts.length === 0)) return [];
  const since = line(`since ${toTheSecond(problem.since)}`, 'dim');
  return [message(span('!', 'bad'), problem.message, [since, ...remedy(problem)])];
}

function describeLock({ lock }: StatusResult): string {
  if (!lock) return 'Free';
  const held = `Held by ${lock.identity} since ${toTheSecond(lock.since)}`;
  if (lock.renewed === undefined) return held;
  const renewed = toTheSecond(lock.renewed);
  return lock.lapsed
    ? `Lapsed: ${lock.identity} last renewed it at ${renewed}. The next run takes it over.`
    : `${held}, and last renewed at ${renewed}`;
}

function statusSummary({ problem, lock, halted, turns, progress }: StatusResult): Span {
  const left = progress?.goal === 'rollback' ? progress.toDo + progress.failed : 0;
  if (halted && left > 0) {
    return span(`The rollout is halted, and its rollback has ${count(left, 'host')} left.`, 'bad');
  }
  if (halted) return span('The rollout is halted.', 'bad');
  if (turns.some(({ phase }) => phase === 'stuck')) return span('A node is stuck.', 'bad');
  if (problem) return span('A problem stands, until a sync finds it mended.', 'bad');
  if (lock && !lock.lapsed) return span('A run holds the lock.', 'warn');
  if (turns.length > 0) return span('A turn was cut short. The next sync finishes it.', 'warn');
  return span('No halt applies, and no turn is in progress.', 'good');
}

function haltLine({ host, cause, since, by, revisions }: Halt): Line {
  const scope = by === 'halt' ? 'every revision' : `revision ${revisions.join(' and ')}`;
  return message(span('!', 'warn'), by ? cause : `${host}: ${cause}`, [
    line(`since ${toTheSecond(since)}, for ${scope}`, 'dim'),
  ]);
}

function turnLine(turns: readonly [TurnSummary, ...TurnSummary[]]): Line {
  const [{ goal, phase, owner, cordoned }] = turns;
  const since = turns.map((turn) => turn.since).sort()[0] ?? '';
  const hosts = hostItems(turns.map(({ host, node }) => ({ name: host, node })));
  const cordon = cordoned ? '; cordoned by wproxy' : '';
  return {
    spans: [
      list(hosts.join(', ')),
      span(': '),
      span(phase, phase === 'stuck' ? 'bad' : 'warn'),
      span(`, during ${GOALS[goal]}`),
    ],
    details: [line(`started by ${userOf(owner)} at ${toTheSecond(since)}${cordon}`, 'dim')],
  };
}

function abandonedLine(turn: TurnSummary): Line {
  const hint = `It stays cordoned. Once the node is healthy, run "kubectl uncordon ${turn.node ?? ''}".`;
  return {
    ...turnLine([turn]),
    details: turn.cordoned && turn.node !== null ? remedy({ hint }) : [],
  };
}
