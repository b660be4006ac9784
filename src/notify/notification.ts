import { escapeMarkup, printable } from '../support/printable.js';
import type { ProgressEvent } from '../results/events.js';
import { describeHalt, haltHint } from '../results/halts.js';
import type { FleetResult, Halt, RunSummary, StandingProblem } from '../results/types.js';
import { count, someOf } from '../support/count.js';
import { maskPasswordsIn } from '../support/secret.js';

/** Slack reads only `text` and `mrkdwn`. The other fields are for other receivers. */
export interface Notification {
  readonly event: 'started' | 'finished' | 'halted' | 'failed' | 'recovered';
  readonly text: string;
  readonly mrkdwn: false;
  readonly cluster: string;
  readonly run?: RunSummary;
  readonly halt?: Halt;
  readonly problem?: StandingProblem;
}

/** A halt is sent once, when it is made. Later runs that it stops send nothing. */
export function notificationFor(event: ProgressEvent, cluster: string): Notification | null {
  switch (event.type) {
    case 'run-started': {
      const { run } = event;
      const reason = run.reason === null ? '' : ` Reason: ${run.reason}`;
      return {
        event: 'started',
        ...saying(cluster, `${nameOf(run)} was started by ${run.by}.${reason}`),
        run,
      };
    }
    case 'run-ended': {
      const { run, result } = event;
      const text = [`${nameOf(run)} has ended: ${run.result}.`, ...outcomeOf(result)].join(' ');
      return { event: 'finished', ...saying(cluster, text), run };
    }
    case 'halted': {
      const halt = { ...event.halt, cause: maskPasswordsIn(event.halt.cause) };
      return {
        event: 'halted',
        ...saying(cluster, `${describeHalt(halt)}. ${haltHint(halt)}`),
        halt,
      };
    }
    default:
      return null;
  }
}

export function failureNotice(problem: StandingProblem, cluster: string): Notification {
  const lines = `${problem.message}\n${problem.hint}`.split('\n');
  return { event: 'failed', ...saying(cluster, ...lines), problem };
}

export function recoveryNotice(problem: StandingProblem, cluster: string): Notification {
  const head = `This problem, which began at ${problem.since}, is over:`;
  return { event: 'recovered', ...saying(cluster, head, ...problem.message.split('\n')), problem };
}

/** Escaped as Slack asks, so that a reason such as <!channel> stays text. */
function saying(
  cluster: string,
  ...lines: string[]
): Pick<Notification, 'text' | 'mrkdwn' | 'cluster'> {
  const plain = (text: string): string => escapeMarkup(printable(maskPasswordsIn(text)));
  return {
    text: `wproxy on ${plain(cluster)}: ${lines.map(plain).join('\n')}`,
    mrkdwn: false,
    cluster,
  };
}

function nameOf({ command, revision }: RunSummary): string {
  return `The ${command}${revision === null ? '' : ` of revision ${revision}`}`;
}

function outcomeOf({ hosts, error, deferred }: FleetResult): string[] {
  const groups = {
    changed: hosts.filter(({ status }) => status === 'changed'),
    failed: hosts.filter(({ status }) => status === 'failed'),
    'put back': hosts.filter(({ restored }) => restored),
    'still to do': hosts.filter(({ status }) => status === 'drift' || status === 'deferred'),
  };
  const sentences = Object.entries(groups)
    .filter(([, group]) => group.length > 0)
    .map(([what, group]) => {
      return `${count(group.length, 'host')} ${what}: ${someOf(group.map(({ name }) => name))}.`;
    });
  const stop = error ?? deferred;
  return stop ? [...sentences, `${stop.message}.`] : sentences;
}
