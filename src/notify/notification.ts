import { escapeMarkup, printable } from '../report/printable.js';
import type { ProgressEvent } from '../results/events.js';
import { describeHalt, haltHint } from '../results/halts.js';
import type { FleetResult, Halt, RunSummary } from '../results/types.js';
import { count, someOf } from '../support/count.js';
import { maskPasswordsIn } from '../support/secret.js';

/** Slack reads only `text` and `mrkdwn`. The other fields are for other receivers. */
export interface Notification {
  readonly event: 'started' | 'finished' | 'halted';
  readonly text: string;
  readonly mrkdwn: false;
  readonly cluster: string;
  readonly run?: RunSummary;
  readonly halt?: Halt;
}

/** A halt is sent once, when it is made. Later runs that it stops send nothing. */
export function notificationFor(event: ProgressEvent, cluster: string): Notification | null {
  // Escaped as Slack asks, so that a reason such as <!channel> stays text.
  const saying = (text: string): Pick<Notification, 'text' | 'mrkdwn' | 'cluster'> => ({
    text: escapeMarkup(printable(maskPasswordsIn(`wproxy on ${cluster}: ${text}`))),
    mrkdwn: false,
    cluster,
  });
  switch (event.type) {
    case 'run-started': {
      const { run } = event;
      const reason = run.reason === null ? '' : ` Reason: ${run.reason}`;
      return {
        event: 'started',
        ...saying(`${nameOf(run)} was started by ${run.by}.${reason}`),
        run,
      };
    }
    case 'run-ended': {
      const { run, result } = event;
      const text = [`${nameOf(run)} has ended: ${run.result}.`, ...outcomeOf(result)].join(' ');
      return { event: 'finished', ...saying(text), run };
    }
    case 'halted': {
      const halt = { ...event.halt, cause: maskPasswordsIn(event.halt.cause) };
      return { event: 'halted', ...saying(`${describeHalt(halt)}. ${haltHint(halt)}`), halt };
    }
    default:
      return null;
  }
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
