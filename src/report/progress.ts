import type { ProgressEvent, Reporter, TurnPosition } from '../rollout/events.js';
import type { Step } from '../rollout/results.js';
import type { Clock } from '../support/clock.js';
import { formatDuration } from '../support/duration.js';
import { lineDisplay, spinnerDisplay, type Display, type ProgressStream } from './displays.js';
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
    pause: () => display.clear(),
    stop() {
      stopped = true;
      display.clear();
    },
  };
}

function narrator(display: Display, clock: Clock): Reporter {
  let turn: { host: string; since: number; work: string } | null = null;
  const current = (host: string): typeof turn => (turn?.host === host ? turn : null);

  return (event) => {
    switch (event.type) {
      case 'activity': {
        const tally = event.total === undefined ? undefined : `${event.done ?? 0}/${event.total}`;
        display.show(event.text, { tally });
        break;
      }
      case 'step': {
        const { host, restoring } = event.turn;
        const work = `${position(event.turn)}: ${restoring ? 'putting it back, ' : ''}${STEPS[event.step]}`;
        turn = { host, work, since: current(host)?.since ?? clock.now() };
        display.show(work);
        break;
      }
      case 'step-detail': {
        const work = current(event.turn.host)?.work ?? position(event.turn);
        display.show(work, { detail: event.detail });
        break;
      }
      case 'turn-ended': {
        const since = current(event.turn.host)?.since;
        turn = null;
        display.clear();
        display.print([
          event.ok ? span('✓ ', 'good') : span('✗ ', 'bad'),
          span(`${position(event.turn)}: ${event.text}`),
          span(since === undefined ? '' : ` (${formatDuration(clock.now() - since)})`, 'dim'),
        ]);
        break;
      }
      case 'restart-requested':
      case 'changing-in-place':
      case 'changed-in-place':
      case 'run-started':
      case 'run-ended':
      case 'turn-abandoned':
      case 'halted':
        break;
      case 'notice':
        display.print([span(event.text, 'warn')]);
        break;
      case 'remote-call': {
        const { target, call, outcome, ms } = event;
        display.print([span(`${target} ${call}: ${outcome} (${formatDuration(ms)})`, 'dim')]);
        break;
      }
    }
  };
}

function position({ host, index, total }: TurnPosition): string {
  return `Node ${index} of ${total}, ${host}`;
}
