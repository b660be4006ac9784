import type { ProgressEvent, Reporter, TurnPosition } from '../results/events.js';
import type { Step } from '../results/types.js';
import type { Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import {
  lineDisplay,
  spinnerDisplay,
  type Display,
  type ProgressStream,
  type Row,
} from './displays.js';
import { span } from './document.js';

export interface ProgressOptions {
  readonly stream: ProgressStream;
  readonly clock: Clock;
  readonly mode: 'spinner' | 'lines' | 'quiet';
  readonly verbose: boolean;
  readonly color: boolean;
}

export interface Progress {
  readonly report: Reporter;
  /** Clears the spinner for a prompt or a result. The next activity or step brings it back. */
  pause(): void;
  /** Clears it for good. Only notices are shown after this. */
  stop(): void;
}

const STEPS: Readonly<Record<Step, string>> = {
  observe: 'observing',
  match: 'finding its Node',
  preflight: 'checking the proxy',
  'proxy-test': 'testing the settings that it holds',
  'shutdown-script': 'updating the shutdown script',
  gate: 'checking that it can go down',
  cordon: 'cordoning',
  drain: 'draining',
  write: 'writing the settings',
  restart: 'restarting',
  wait: 'waiting for it to return',
  verify: 'verifying the services',
  settle: 'settling',
  uncordon: 'uncordoning',
  workloads: 'waiting for the evicted pods to be ready again',
};

export async function createProgress(options: ProgressOptions): Promise<Progress> {
  const { stream, clock, mode, verbose, color } = options;
  // ora never finishes clearing a terminal that reports no width.
  const spins = mode === 'spinner' && stream.columns !== 0;
  const display = await (spins ? spinnerDisplay : lineDisplay)(stream, clock, color);
  const narrate = narrator(display, clock);
  let stopped = false;
  const isShown = ({ type }: ProgressEvent): boolean =>
    type === 'notice' || (!stopped && (type === 'remote-call' ? verbose : mode !== 'quiet'));

  return {
    report(event) {
      if (isShown(event)) narrate(event);
    },
    pause: () => display.show(new Map()),
    stop() {
      stopped = true;
      display.show(new Map());
    },
  };
}

function narrator(display: Display, clock: Clock): Reporter {
  const turns = new Map<string, Row & { since: number }>();
  let [ended, sideBySide] = [0, false];

  const showTurns = (total: number): void => {
    sideBySide ||= turns.size > 1;
    const tally = `${ended} of ${total} ended, ${turns.size} in progress`;
    const summary: [string, Row][] =
      sideBySide && turns.size > 0 ? [['', { work: 'Turns:', tally, isSummary: true }]] : [];
    display.show(new Map([...summary, ...turns]));
  };
  const update = (turn: TurnPosition, row: Row): void => {
    if (turn.index === 1 && turns.size === 0) [ended, sideBySide] = [0, false];
    turns.set(turn.host, { ...row, since: turns.get(turn.host)?.since ?? clock.now() });
    showTurns(turn.total);
  };

  return (event) => {
    // Turns with no restart are many and short, so an activity counts them.
    if ('turn' in event && event.turn.inPlace && event.type !== 'putting-back') return;
    switch (event.type) {
      case 'activity': {
        const tally = event.total === undefined ? undefined : `${event.done ?? 0}/${event.total}`;
        // A host gets no `turn-ended` event if a gate ended the run, so drop its row here.
        turns.clear();
        display.show(new Map([['', { work: event.text, tally }]]));
        break;
      }
      case 'step': {
        const restoring = event.turn.restoring ? 'putting it back, ' : '';
        update(event.turn, { work: `${position(event.turn)}: ${restoring}${STEPS[event.step]}` });
        break;
      }
      case 'step-detail': {
        const work = turns.get(event.turn.host)?.work ?? position(event.turn);
        update(event.turn, { work, detail: event.detail });
        break;
      }
      case 'putting-back':
        display.print([
          span('✗ ', 'bad'),
          span(`${position(event.turn)}: ${event.reason}. Putting it back.`),
        ]);
        break;
      case 'turn-ended': {
        const text = event.outcome.restored ? 'put back' : event.text;
        const since = turns.get(event.turn.host)?.since;
        turns.delete(event.turn.host);
        ended += 1;
        showTurns(event.turn.total);
        display.print([
          event.ok ? span('✓ ', 'good') : span('✗ ', 'bad'),
          span(`${position(event.turn)}: ${text}`),
          span(since === undefined ? '' : ` (${formatDuration(clock.now() - since)})`, 'dim'),
        ]);
        break;
      }
      case 'notice':
        display.print([span(event.text, 'warn')]);
        break;
      case 'remote-call': {
        const { target, call, outcome, ms } = event;
        display.print([span(`${target} ${call}: ${outcome} (${formatDuration(ms)})`, 'dim')]);
        break;
      }
      default:
    }
  };
}

function position({ host, index, total }: TurnPosition): string {
  return `Node ${index} of ${total}, ${host}`;
}
