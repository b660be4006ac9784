import { messageOf } from '../support/errors.js';
import { shorten } from '../support/shorten.js';
import type { ProgressEvent } from '../results/events.js';
import type { Step } from '../results/types.js';
import type { Run } from '../rollout/context.js';

type Entry = readonly [reason: string, text: string, type?: 'Warning'];

const MAX_TEXT_LENGTH = 600;

const STEPS: Partial<Record<Step, Entry>> = {
  cordon: ['ProxyCordon', 'Cordoning'],
  drain: ['ProxyDrain', 'Draining'],
  write: ['ProxyWrite', 'Writing settings'],
  restart: ['ProxyRestart', 'Restarting'],
  wait: ['ProxyWait', 'Waiting for the node to return'],
  verify: ['ProxyVerify', "Checking the services' processes"],
  settle: ['ProxySettle', 'Letting the node settle'],
  uncordon: ['ProxyUncordon', 'Releasing the node'],
};

const IN_PLACE = {
  values: ['ProxyWrite', 'Wrote settings that need no restart'],
  'script-registered': ['ProxyShutdownScript', 'Registered the Antrea cleanup'],
  'script-removed': ['ProxyShutdownScript', 'Removed the Antrea cleanup'],
} as const;

/** Records Kubernetes Events in order and in the background: no rollout waits for, or fails on, one. */
export class NodeEvents {
  #sent: Promise<void> = Promise.resolve();
  #failure: string | null = null;

  constructor(
    private readonly run: Pick<Run, 'cluster' | 'identity' | 'ignoreWindow' | 'reason'>,
  ) {}

  hear(event: ProgressEvent): void {
    const { cluster, identity, ignoreWindow, reason: why } = this.run;
    const entry = 'turn' in event && event.turn.inPlace ? inPlaceEntryFor(event) : entryFor(event);
    if (!cluster || !entry || !('subject' in event) || !event.subject?.node) return;
    const { node, goal, revision } = event.subject;
    const [reason, text, type = 'Normal'] = entry;
    const about = [
      goal,
      `revision ${revision}`,
      `by ${identity}`,
      ignoreWindow && 'with --ignore-window',
      why && `reason: ${why}`,
    ];
    const message = `${shorten(text, MAX_TEXT_LENGTH)} (${about.filter(Boolean).join(', ')})`;
    this.#sent = this.#sent
      .then(() => cluster.recordEvent(node, { type, reason, message }))
      .catch((error: unknown) => {
        this.#failure ??= messageOf(error);
      });
  }

  /** Waits for the last Event, and returns a warning if any was lost. */
  async finish(): Promise<string[]> {
    await this.#sent;
    return this.#failure === null ? [] : [`Some Events were not recorded: ${this.#failure}`];
  }
}

/** A turn with no restart is short, so only what it wrote and a failure get an Event. */
function inPlaceEntryFor(event: ProgressEvent): Entry | undefined {
  if (event.type === 'wrote-in-place') return IN_PLACE[event.change];
  return event.type === 'turn-ended' && !event.ok ? entryFor(event) : undefined;
}

function entryFor(event: ProgressEvent): Entry | undefined {
  switch (event.type) {
    case 'step':
      return STEPS[event.step];
    case 'halted':
      return ['ProxyHalted', `Halted the rollout: ${event.halt.cause}`, 'Warning'];
    case 'turn-abandoned':
      return ['ProxyAbandoned', 'Abandoned the turn without uncordoning the node', 'Warning'];
    case 'turn-ended':
      return event.ok ? ['ProxyDone', event.text] : ['ProxyFailed', event.text, 'Warning'];
    default:
      return undefined;
  }
}
