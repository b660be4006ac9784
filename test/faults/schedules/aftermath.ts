/** The parts of invariants 1, 5 and 11 that concern the rest of the cluster, and the time after a turn. */
import { isReady } from '../../harness/sim/cluster/resources.js';
import { LEASE } from '../world.js';
import { isBad } from './values.js';
import { type Actor, budgetOf, type HostFile, type Invariant, type Witness } from './witness.js';

export const HOUR_MS = 3_600_000;

/** Remembers since when something has been true of each host, in the witness's ticks. */
function since(witness: Witness, holds: (host: HostFile) => boolean) {
  const ticks = new Map<HostFile, number>();
  witness.world.cluster.store.listeners.add(({ resource, before, after }) => {
    const object = after ?? before;
    const name = resource === 'nodes' ? object.metadata.name : object.spec?.nodeName;
    const host = witness.host(name);
    if (!host) return;
    if (!holds(host)) ticks.delete(host);
    else if (!ticks.has(host)) ticks.set(host, witness.tick());
  });
  return (host: HostFile) => ticks.get(host) ?? Infinity;
}

function isDown({ node }: HostFile) {
  return !!node && (!isReady(node) || !!node.spec.unschedulable);
}

/** Whoever took a node down, it counts. The default budget passes over a parked one. */
export const othersCount: Invariant = (witness, broken) => {
  const downSince = since(witness, isDown);
  const firstTurns = new Map<Actor, number>();
  return {
    opened(actor, host, { takesDown, wasReady }) {
      if (!firstTurns.has(actor)) firstTurns.set(actor, witness.tick());
      const { lookedAt } = actor.of(host);
      const mayBeDown = !wasReady || host.cordon || host.disturbedAt > lookedAt;
      if (!takesDown || mayBeDown || actor.process.hasStalled) return;
      const { inventory } = actor.process.run;
      const budget = budgetOf(inventory);
      // A simulated cordon has no time on it, so a run that finds one takes the node for parked.
      const counts = (other: HostFile) =>
        budget > 1 ||
        inventory.rollout.countsEveryNode ||
        downSince(other) > firstTurns.get(actor)! ||
        (!isReady(other.node) && !witness.timeHasLeapt);
      const down = witness.hosts.filter((other) => downSince(other) < lookedAt && counts(other));
      if (down.length < budget) return;
      broken(`${actor.name} took ${host.name} with ${down.map(({ name }) => name)} unavailable`);
    },
  };
};

/** A turn keeps its place until the pods that it evicted from a healthy workload are ready again. */
export const workloadsReturn: Invariant = (witness, broken) => {
  const unready = () => witness.podsOf('web').flatMap(({ name, ready }) => (ready ? [] : name));
  const wasHealthy = new Set<HostFile>();
  const debts = new Map<HostFile, { by: Actor; pods: string[] }>();
  let lastUnready = -1;
  witness.world.cluster.store.listeners.add(({ resource }) => {
    if (resource === 'pods' && unready().length > 0) lastUnready = witness.tick();
  });
  const isSameRollout = (a: Actor, b: Actor) =>
    a === b || (a.command === 'sync' && b.command === 'sync' && a.settings === b.settings);
  const isHalted = () =>
    witness.world.cluster.handle('GET', LEASE).body.metadata?.annotations?.['wproxy/halted'];
  return {
    opened(actor, host, { goal, takesDown }) {
      if (!takesDown) return;
      const hasPod = witness.podsOf('web').some(({ node }) => node === host.name);
      const isHealthy = hasPod && unready().length === 0 && lastUnready < actor.of(host).lookedAt;
      wasHealthy[isHealthy && goal !== 'restore' ? 'add' : 'delete'](host);
      if (goal === 'restore' || actor.process.hasStalled || witness.timeHasLeapt) return;
      const owed = [...debts].filter(
        ([, { by, pods }]) => isSameRollout(by, actor) && pods.some((it) => unready().includes(it)),
      );
      if (owed.length < budgetOf(actor.process.run.inventory)) return;
      broken(`${actor.name} took ${host.name} before the pods of ${owed[0][0].name} were back`);
    },
    released(actor, host, { before, by }) {
      const passed = host.sight.boot > before.boot && host.record?.goal === by.command;
      const isAlone = witness.hosts.every((other) => other === host || !other.turn);
      if (wasHealthy.delete(host) && passed && isAlone && isSameRollout(by, actor))
        debts.set(host, { by, pods: unready() });
    },
    // Other settings may be what the pods need, and a halt ends the rollout anyway.
    patched(actor, host) {
      const debt = debts.get(host);
      if (debt && (!isSameRollout(debt.by, actor) || isHalted())) debts.delete(host);
    },
    deleted: (host) => void debts.delete(host),
  };
};

/** A node that suffers from the bad value after its turn stops that rollout, and is put back. */
export const lateHarmStops: Invariant = (witness, broken) => {
  /** When wproxy released each host on the bad value. */
  const changed = new Map<HostFile, number>();
  const isHarmed = ({ name, node, held, turn }: HostFile) =>
    !!node &&
    isBad(held) &&
    !turn &&
    !node.spec.unschedulable &&
    (!isReady(node) || cannotPull(name));
  const cannotPull = (name: string) => {
    const pods = witness.podsOf('web');
    const fails = pods.some(({ node, cannotPull }) => node === name && cannotPull);
    return fails && pods.some(({ node, ready }) => node !== name && ready);
  };
  const harmedSince = since(witness, isHarmed);
  const harmedBefore = (actor: Actor, tick: number) =>
    actor.command === 'sync' && actor.settings === 'bad' && !actor.process.hasStalled
      ? actor.process.run.hosts
          .map((member) => witness.hostAt(member))
          .filter((host) => changed.has(host) && isHarmed(host) && harmedSince(host) < tick)
          .filter(() => !witness.timeHasLeapt && !witness.lateWrite)
      : [];
  return {
    released(_, host, { before }) {
      const isNew = host.record?.goal === 'sync' && host.sight.boot > before.boot;
      if (isNew && isBad(host.held) && !isBad(before.held)) changed.set(host, witness.tick());
    },
    opened(actor, host, { goal }) {
      const [harmed] = goal === 'sync' ? harmedBefore(actor, actor.of(host).lookedAt) : [];
      if (harmed) broken(`${actor.name} went on to ${host.name}, though ${harmed.name} suffered`);
      changed.delete(host);
    },
    ended(actor, { result, warnings, error }) {
      const [harmed] = harmedBefore(actor, actor.startedAt);
      if (!harmed) return;
      if (result === 'in-sync' || result === 'changed')
        broken(`${actor.name} succeeded, though ${harmed.name} suffered`);
      const isSilent = error?.code === 'halted' && !warnings.join().includes('not put back');
      if (isSilent && actor.isUndisturbed) broken(`${actor.name} did not put ${harmed.name} back`);
    },
    // Whoever resumes has seen the harm, and takes it upon themselves.
    requested({ command }, { method }) {
      if (method !== 'GET' && /^resume|^uninstall/.test(command)) changed.clear();
    },
    deleted: (host) => void changed.delete(host),
  };
};

export const hooksAreHeeded: Invariant = (_, broken) => ({
  opened(actor, host, { goal, takesDown }) {
    if (goal === 'sync' && takesDown && actor.of(host).refusedBy === 'beforeNode')
      broken(`${actor.name} took ${host.name}, though beforeNode had failed`);
  },
  released(actor, host) {
    if (host.record?.goal === 'sync' && actor.of(host).refusedBy === 'afterNode')
      broken(`${actor.name} released ${host.name}, though afterNode had failed`);
  },
});
