/** A sync with nothing to change does not test the proxy, and so would miss a revoked password. */
import type { Desired } from '../../plan/desired.js';
import type { FleetResult } from '../../results/types.js';
import type { Run } from '../../rollout/context.js';
import { testHeldSettings } from '../../rollout/preflight/in-use.js';
import type { Cause } from '../../state/problems.js';
import type { Clock } from '../../support/clock.js';
import { toProblem } from '../../support/errors.js';

/** Gives each host its turn, one at each interval. */
export class Rota {
  #dueAt = -Infinity;
  /** In the order of their last turns: each host, and the registries that it has reached. */
  #hosts = new Map<string, Set<string>>();

  constructor(
    private readonly intervalMs: number,
    private readonly clock: Clock,
  ) {}

  next(names: readonly string[]): string | undefined {
    if (this.clock.now() < this.#dueAt) return undefined;
    this.#dueAt = this.clock.now() + this.intervalMs;
    this.#hosts = new Map([...this.#hosts].filter(([name]) => names.includes(name)));
    return names.find((name) => !this.#hosts.has(name)) ?? [...this.#hosts.keys()][0];
  }

  take(name: string): Set<string> {
    const reached = this.#hosts.get(name) ?? new Set();
    this.#hosts.delete(name);
    this.#hosts.set(name, reached);
    return reached;
  }
}

/**
 * Has one host test the settings that it holds. A host that has failed this test goes first, also
 * without a `rota`, because no other can show that its problem is over.
 */
export async function withHeldTest(
  run: Run,
  result: FleetResult,
  { desired, causes, rota }: { desired: Desired; causes: readonly Cause[]; rota?: Rota },
): Promise<FleetResult> {
  const failing = causes.flatMap(({ step, hosts }) => (step === 'proxy-test' ? hosts : []));
  const sound = result.hosts.filter(({ error }) => !error);
  const name =
    sound.find((host) => failing.includes(host.name))?.name ??
    rota?.next(sound.filter(({ deferred }) => !deferred).map((host) => host.name));
  const member = run.hosts.find((host) => host.name === name);
  if (!member) return result;

  run.report({ type: 'activity', text: `Testing the settings that ${member.name} holds` });
  const reached = rota?.take(member.name);
  const problem = await testHeldSettings(run, member, desired, reached).catch(toProblem);
  if (!problem) return result;
  const failure = { status: 'failed', error: { step: 'proxy-test', ...problem } } as const;
  const hosts = result.hosts.map((host) => (host.name === name ? { ...host, ...failure } : host));
  return { ...result, result: 'failed', hosts };
}
