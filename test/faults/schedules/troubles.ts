/** What ails the hosts, their pods and the admin's hooks: the bad value's harm, and passing troubles. */
import type { Hooks } from '../../../src/rollout/gates/hooks.js';
import type { HookName } from '../../../src/inventory/types.js';
import type { Misbehaviour } from '../../harness/fleet/types.js';
import { PODS, podStatus } from '../../harness/support/workloads.js';
import type { Schedule } from './schedule.js';
import { isBad } from './values.js';
import type { Actor, HostFile, Witness } from './witness.js';

const BAD = 'bad.example';
const HOOK_MS = 2000;
const DIES_AFTER_MS = 1000;

/** How the bad value shows, other than by a Node that boots NotReady. */
export const HARMS = {
  'DaemonSet pod fails': { late: false },
  'afterNode fails': { late: false },
  'NotReady after the uncordon': { late: true },
  'pods cannot pull': { late: true },
} satisfies Record<string, { late: boolean }>;

export class Troubles {
  /** Hooks that fail whatever the settings. */
  readonly failingHooks = new Set<HookName>();
  readonly #added = new Set<{ host: HostFile; how: Misbehaviour }>();

  constructor(
    private readonly witness: Witness,
    private readonly schedule: Schedule,
  ) {
    for (const host of witness.hosts) this.#apply(host);
    if (schedule.harm === 'DaemonSet pod fails') this.#failDaemonSet();
    if (schedule.harm === 'NotReady after the uncordon') this.#dieAfterUncordon();
  }

  /** Returns what mends it. */
  add(name: string, how: Misbehaviour) {
    const trouble = { host: this.witness.host(name), how };
    this.#added.add(trouble);
    this.#apply(trouble.host);
    return () => void (this.#added.delete(trouble) && this.#apply(trouble.host));
  }

  hooksFor(actor: Actor): Hooks {
    const { witness, failingHooks } = this;
    const judgesValue = this.schedule.harm === 'afterNode fails';
    const fails = (name: HookName, host: HostFile) =>
      failingHooks.has(name) ||
      (judgesValue && name === 'afterNode' && isBad(host.held) && !host.immune);
    return {
      has: () => judgesValue || failingHooks.size > 0,
      check: async () => undefined,
      async run(name, { node }, signal) {
        await actor.process.run.clock.sleep(HOOK_MS, signal);
        const host = witness.host(node!);
        const failed = fails(name, host);
        actor.of(host).refusedBy = failed ? name : null;
        if (failed) witness.note(`${actor.name} hears ${name} fail on ${host.name}`);
        return failed ? `The hook ${name} exited with 1` : null;
      },
    };
  }

  #apply(host: HostFile) {
    const { harm, downtimeMs = 0 } = this.schedule;
    const harmful = (when: typeof harm) => (harm === when && !host.immune ? BAD : undefined);
    const added = [...this.#added].filter((each) => each.host === host).map(({ how }) => how);
    const usual = {
      downtimeMs,
      notReadyWhenHolding: harmful(undefined),
      pullsFailWhenHolding: harmful('pods cannot pull'),
    };
    void host.sim.misbehave(Object.assign(usual, ...added));
  }

  #failDaemonSet() {
    const { world, hosts } = this.witness;
    for (const host of hosts.filter(({ immune }) => !immune)) {
      host.sim.onPower((up) => {
        const agent = this.witness.podsOf('node-agent').find((pod) => pod.node === host.name);
        if (up && agent)
          world.api(
            'PATCH',
            `${PODS}/${agent.name}/status`,
            podStatus('Running', !isBad(host.held)),
          );
      });
    }
  }

  /** The next boot mends it. */
  #dieAfterUncordon() {
    const { world, listeners } = this.witness;
    const repairs = new Map<HostFile, () => void>();
    const die = async (host: HostFile) => {
      await world.clock.sleep(DIES_AFTER_MS);
      if (host.immune || !isBad(host.held) || repairs.has(host)) return;
      repairs.set(host, this.add(host.name, { notReadyWhenHolding: BAD }));
    };
    listeners.push({
      released: (_, host) => void die(host),
      booted(host) {
        repairs.get(host)?.();
        repairs.delete(host);
      },
    });
  }
}
