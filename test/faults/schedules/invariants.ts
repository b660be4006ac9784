/** The twelve invariants. Each listens to the witness, and says where wproxy could not have known. */
import type { Problem } from '../../../src/support/errors.js';
import { PASSWORD } from '../settings.js';
import { hooksAreHeeded, lateHarmStops, othersCount, workloadsReturn } from './aftermath.js';
import { EXTRA, SETTINGS, type SettingsName } from './source.js';
import {
  AUTHORITIES,
  isBad,
  isPutBack,
  KEYS,
  same,
  show,
  type Sight,
  VARIABLES,
  wanted,
} from './values.js';
import { type Actor, budgetOf, type HostFile, type Invariant, TURN } from './witness.js';

export const AUTOSCALER_HOLD = 'cluster-autoscaler.kubernetes.io/scale-down-disabled';

export const ZONE = 'topology.kubernetes.io/zone';

interface Halt {
  settings: SettingsName | 'any';
  hosts: HostFile[];
  /** From when it can be known. */
  since: number;
  why: string;
  /** This run may fill its wave until it has seen the node fail. */
  unawareRun?: Actor;
  /** The Lease was lost, so only a host's ledger can tell of it. */
  onLedgersOnly?: boolean;
}

const oneNodeDown: Invariant = ({ world, hosts }, broken) => {
  /** Where the fleet's log stood when wproxy restarted the host. */
  const restarts = new Map<HostFile, number>();
  /** A stalled run's cordon may have been in flight since before it lost the lock. */
  const lateCordons = new Set<HostFile>();
  const isDown = (host: HostFile) =>
    restarts.has(host) &&
    !world.log
      .slice(restarts.get(host))
      .some((it) => it.host === host.name && it.event === 'ready');
  const takes = (actor: Actor, host: HostFile, budget: number) => {
    const others = hosts.filter(
      (each) =>
        each !== host && ((each.cordon === 'wproxy' && !lateCordons.has(each)) || isDown(each)),
    );
    if (others.length < budget) return;
    broken(`${actor.name} took ${host.name} beside ${others.map(({ name }) => name).join(', ')}`);
  };
  const zoneOf = ({ node }: HostFile) => node.metadata.labels[ZONE];
  // A run with a smaller budget begins nothing beyond it, but has to finish the turns that it finds.
  const largestBudget = budgetOf(world.inventory);
  return {
    opened(actor, host, { inWave, takesDown }) {
      if (actor.process.hasStalled || !takesDown) return;
      takes(actor, host, budgetOf(actor.process.run.inventory));
      for (const other of hosts.filter(({ turn }) => turn?.by === actor && turn.takesDown)) {
        const both = `${actor.name} took ${host.name} and ${other.name} together`;
        if (!inWave) broken(`${both}, before its canaries had passed`);
        if (zoneOf(other) !== zoneOf(host)) broken(`${both}, from two zones`);
      }
    },
    patched(actor, host, before, after) {
      if (before.spec.unschedulable || !after.spec.unschedulable) return;
      lateCordons[actor.process.hasStalled ? 'add' : 'delete'](host);
      if (!lateCordons.has(host)) takes(actor, host, largestBudget);
    },
    restarted(actor, host) {
      takes(actor, host, largestBudget);
      if (host.turn) restarts.set(host, world.log.length);
    },
    released: (_, host, { wasReady }) => void (wasReady || restarts.delete(host)),
    deleted: (host) => void restarts.delete(host),
  };
};

/** The ending of each schedule also checks that a sync of a fleet in sync writes nothing. */
const nothingWithoutNeed: Invariant = (_, broken) => {
  const written = new Set<HostFile>();
  const onlyReads = ({ command }: Actor) => command === 'diff' || command === 'status';
  return {
    requested(actor, { method, path }) {
      if (onlyReads(actor) && method !== 'GET') broken(`${actor.command} sent ${method} ${path}`);
    },
    wrote(actor, host) {
      if (onlyReads(actor)) broken(`${actor.command} wrote to ${host.name}`);
      written.add(host);
    },
    restarted(actor, host) {
      if (written.has(host) || !same(host.sight.stored, host.held, VARIABLES)) return;
      broken(`${actor.name} restarted ${host.name}, which had nothing new to boot on`);
    },
    booted: (host) => void written.delete(host),
  };
};

const staleIsDrift: Invariant = (witness, broken) => ({
  opened(actor, host) {
    if (actor.of(host).looks.some(({ readable }) => readable)) return;
    broken(`${actor.name} began a turn on ${host.name} without having read its services`);
  },
  ended(actor, { hosts = [] }) {
    for (const reported of hosts) {
      const { name, status } = reported;
      const untouchedByRollback = actor.command === 'rollback' && status === 'in-sync';
      if (!['in-sync', 'changed'].includes(status) || untouchedByRollback) continue;
      if (actor.of(witness.hostAt(reported)).looks.some(isProof)) continue;
      broken(`${actor.name} calls ${name} ${status}, but never saw its services current`);
    }
  },
});

/** Each read of the source is also compared with what was published. */
const noProxyOnlyIfAsked: Invariant = (witness, broken) => ({
  wrote(actor, host, before) {
    const { name, sight } = host;
    const turn = host.everDeleted ? host.lastTurn : host.turn;
    if (sight.stored.HTTP_PROXY || !before.stored.HTTP_PROXY || witness.lateWrite) return;
    const asked = actor.settings === 'no proxy' || [actor.command, turn?.goal].includes('rollback');
    const putBack = turn && !(turn.before.held.HTTP_PROXY && turn.before.stored.HTTP_PROXY);
    if (!asked && !putBack) broken(`${actor.name} took the proxy off ${name}`);
  },
});

/** Covers the halts of `wproxy halt` and `wproxy rollback` too. */
const haltsHold: Invariant = (witness, broken) => {
  let halts: Halt[] = [];

  const bootsOnBad = ({ sight }: HostFile) => isBad(sight.stored) && !isBad(sight.held);
  const tried = (host: HostFile) => {
    // A node that was NotReady before says nothing about the value.
    if (!host.turn?.wasReady || !host.failsTurnOnBad) return;
    const unawareRun = host.turn.inWave ? host.turn.by : undefined;
    halts.push({
      settings: 'bad',
      hosts: [host],
      since: -1,
      why: `${host.name} booted on it`,
      unawareRun,
    });
  };
  const hasSeenUndone = (actor: Actor, { settings, since }: Halt) =>
    actor.process.run.hosts
      .map((member) => witness.hostAt(member))
      .some((host) => host.undone === settings && actor.of(host).lookedAt > since && !host.turn);
  const check = (actor: Actor, host: HostFile, settings: SettingsName, deed: string) => {
    // A halt that comes between a run's last look and its cordon may be too late.
    const halt = halts
      .filter(({ unawareRun }) => unawareRun !== actor)
      .filter((each) => !each.onLedgersOnly || hasSeenUndone(actor, each))
      .find(
        (each) => [settings, 'any'].includes(each.settings) && each.since < actor.of(host).lookedAt,
      );
    if (halt && !witness.lateWrite) broken(`${actor.name} ${deed} ${host.name}, after ${halt.why}`);
  };
  return {
    opened(actor, host, { goal }) {
      if (actor.process.hasStalled) return;
      if (goal === 'sync')
        check(actor, host, actor.settings!, `began to roll ${actor.settings} out to`);
      const settings = host.rolledOut;
      if (goal !== 'rollback' || !settings) return;

      const hosts = actor.process.run.allHosts.map((member) => witness.hostAt(member));
      halts.push({ settings, hosts, since: -1, why: `${actor.name} rolled it back` });
    },

    patched(_, host, __, { metadata }) {
      if (!/"restore"|"stuck"/.test(metadata.annotations?.[TURN])) return;
      for (const halt of halts.filter(
        ({ hosts, unawareRun }) => unawareRun && hosts.includes(host),
      )) {
        Object.assign(halt, { unawareRun: undefined, since: witness.tick() });
      }
    },
    restarted(actor, host) {
      if (!bootsOnBad(host)) return;
      const earlier = halts.find(
        ({ settings, onLedgersOnly }) => settings === 'bad' && !onLedgersOnly,
      );
      if (earlier && !witness.lateWrite && host.turn?.goal === 'sync' && !host.turn.inWave) {
        broken(`${actor.name} restarted ${host.name} on the bad value, after ${earlier.why}`);
      }
      tried(host);
    },
    booted: (host) => void (bootsOnBad(host) && !host.turn?.restarted && tried(host)),
    deleted(host) {
      // The record goes with the Node, and nothing else tells of a boot that wproxy did not ask for.
      if (host.turn && !host.turn.restarted)
        halts = halts.filter(({ hosts }) => !hosts.includes(host));
    },
    leaseLost() {
      halts = halts.map((halt) => ({ ...halt, onLedgersOnly: true, since: witness.tick() }));
    },
    requested({ command, process }, { method }) {
      if (!liftsHalts(command) || method === 'GET') return;
      const mayLift = (host: HostFile) =>
        command === 'resume --all' ||
        host.everDeleted ||
        process.run.allHosts.some((member) => witness.hostAt(member) === host);
      halts = halts.filter(({ hosts }) => !hosts.some(mayLift));
    },
    ended(actor, { result }) {
      const resuming = [...witness.running].some(({ command }) => liftsHalts(command));
      if (
        actor.command !== 'halt' ||
        actor.outlivedLease ||
        result === 'failed' ||
        resuming ||
        actor.process.hasStalled
      )
        return;
      halts.push({
        settings: 'any',
        hosts: witness.hosts,
        since: witness.tick(),
        why: 'wproxy halt',
      });
    },
  };
};

const removesOnlyItsOwn: Invariant = (witness, broken) => {
  const othersVariables = ({ sim }: HostFile) =>
    JSON.stringify([...sim.machine.variables].filter(([name]) => !VARIABLES.includes(name)));
  const atFirst = new Map(witness.hosts.map((host) => [host, othersVariables(host)]));
  const adminHolds = new Set(
    witness.hosts.filter(({ node }) => node.metadata.annotations?.[AUTOSCALER_HOLD]),
  );
  return {
    wrote(actor, host) {
      const { stored } = host.sight;
      const lost = KEYS.find((key) => host.original[key] && !stored[key]);
      if (lost) broken(`${actor.name} removed the admin's ${lost} from ${host.name}`);
      if (othersVariables(host) !== atFirst.get(host))
        broken(`${actor.name} changed other variables`);
    },
    patched(actor, host, _, { metadata, spec }) {
      // An admin who lifts wproxy's cordon and sets their own leaves no trace of that on the Node.
      if (host.cordon === 'admin' && !spec.unschedulable && !host.turn?.cordoned) {
        broken(`${actor.name} lifted the admin's cordon of ${host.name}`);
      }
      if (adminHolds.has(host) && !metadata.annotations?.[AUTOSCALER_HOLD]) {
        broken(`${actor.name} removed the admin's autoscaler hold from ${host.name}`);
      }
    },
    deleted: (host) => void adminHolds.delete(host),
  };
};

const restartsOnlyDrained: Invariant = ({ world }, broken) => ({
  restarted(actor, host) {
    const { nodeReadAt, calledAt, pods } = actor.of(host);
    // Only what an admin does after a read that directly precedes the restart cannot be seen.
    const unseen = host.disturbedAt > nodeReadAt && nodeReadAt > calledAt;
    if (!unseen && !(host.turn && host.node.spec.unschedulable)) {
      broken(`${actor.name} restarted ${host.name}, which was not cordoned`);
    }
    // So is a pod that came after the drain, to a Node that the run saw cordoned all along.
    const left = world.workloadsOn(host.name).filter((pod) => pods?.includes(`"${pod}"`) ?? true);
    if (left.length > 0) broken(`${actor.name} restarted ${host.name} under ${left.join(', ')}`);
  },
});

const noPassword: Invariant = (_, broken) => ({
  sent(actor, call) {
    if (codeOf(call).includes(PASSWORD)) broken(`${actor.name} put the password into a script`);
  },
  requested(actor, { path, body }) {
    if (body && JSON.stringify(body).includes(PASSWORD)) broken(`${actor.name} sent it to ${path}`);
  },
  ended(actor, result) {
    const shown = JSON.stringify([actor.process.events, result]);
    if (shown.includes(PASSWORD)) broken(`${actor.name} showed the password`);
  },
});

/** The ending of each schedule also checks that the text arrives unchanged. */
const textStaysData: Invariant = (_, broken) => ({
  sent(actor, call) {
    if (codeOf(call).includes('Planted-Command')) broken(`${actor.name} ran ${EXTRA.name} as code`);
  },
});

/** A wait without a deadline is caught by the virtual clock, which then has no timer left. */
const errorsExplain: Invariant = (_, broken) => ({
  ended(actor, { error, deferred, hosts = [] }) {
    const problems = [error, deferred, ...hosts.flatMap((host) => [host.error, host.deferred])];
    for (const problem of problems) {
      if (problem && !explains(problem)) broken(`${actor.name} says ${JSON.stringify(problem)}`);
    }
    for (const host of hosts) {
      if (host.status === 'failed' && !host.error?.step) broken(`${host.name} failed at no step`);
    }
  },
});

const releasesOnlyVerified: Invariant = (witness, broken) => ({
  released(actor, host, { before, wasReady }) {
    if (witness.lateWrite) return;
    const { stored, held, boot } = host.sight;
    const { looks, readyBoot } = actor.of(host);

    const seenReady = readyBoot >= host.heldSince;
    const verified = looks.some(
      (look) => isProof(look) && same(look.stored, stored) && same(look.held, held),
    );
    const isHarmed = isBad(held) && !isBad(before.held) && host.failsTurnOnBad;
    if (verified && seenReady && !(isHarmed && host.record.goal === 'sync')) return;
    const neverLeft = host.heldSince <= before.boot || !host.turn?.restarted;
    if (isPutBack(host.sight, before) && (seenReady || neverLeft || !wasReady)) return;
    if (verified && !wasReady && !isBad(held)) return;
    const state = `${show(held)} in boot ${boot}, with ${show(stored)} stored`;
    broken(`${actor.name} released ${host.name} unverified, on ${state}`);
  },
});

const claimsAreTrue: Invariant = (witness, broken) => {
  const { restartOnCaChange } = witness.world.inventory.rollout;
  const undone = new Map<Actor, SettingsName | undefined>();
  return {
    opened: (actor, host) => void undone.set(actor, host.rolledOut),
    ended(actor, { result, error, revision, hosts = [] }) {
      const { command, settings, process } = actor;
      const succeeded = result === 'in-sync' || result === 'changed';
      const says = (claim: string) => broken(`${actor.name} wrongly says that ${claim}`);
      const mentionsGone = [error, ...hosts.map((host) => host.error)].some(
        (it) => it?.code === 'node-gone',
      );
      if (mentionsGone && !witness.hosts.some((host) => host.everDeleted)) says('a Node is gone');

      for (const reported of hosts) {
        const { restarted, restored } = reported;
        const host = witness.hostAt(reported);
        const { name } = host;
        const { restartAccepted, sawPutBack } = actor.of(host);
        // A request without an answer may have worked, and a turn that was taken over counts too.
        const asked = process.calls.some((call) => call.name === `${name} restart`);
        const booted = host.lastTurn && host.sight.boot > host.lastTurn.before.boot;
        if (restarted && !asked && !booted) says(`it restarted ${name}`);
        if (!restarted && restartAccepted) says(`it did not restart ${name}`);
        if (restored && !sawPutBack && !witness.lateWrite) says(`${name} was put back`);
      }

      if (command === 'rollback' && succeeded && undone.get(actor)) {
        for (const member of process.run.hosts) {
          const { name, rolledOut, synced } = witness.hostAt(member);
          const reachedMeanwhile =
            rolledOut === undone.get(actor) && synced!.during.includes(actor);
          if (reachedMeanwhile) says(`it is done, with ${name} still on "${rolledOut}"`);
        }
      }

      const selected = process.run.hosts.map((member) => witness.hostAt(member));
      const named = witness.revisions.get(revision ?? '');
      if (command === 'rollback' && succeeded && named && !witness.lateWrite) {
        for (const host of selected) {
          if (stillHolds(actor, host, named)) says(`it undid "${named}", which ${host.name} holds`);
        }
      }

      if (command === 'rollback' && error?.code === 'no-previous-values' && !witness.lateWrite) {
        const hasLedger = (host: HostFile) => !host.lostLedger && actor.of(host).looks.length > 0;
        for (const host of selected.filter(hasLedger)) {
          if ([...host.given].some((settings) => stillHolds(actor, host, settings)))
            says(`nothing is known of the rollout to ${host.name}`);
        }
      }

      if (command !== 'sync' && command !== 'diff') return;
      for (const member of process.run.hosts) {
        const { name } = member;
        const status = hosts.find((host) => host.name === name)?.status;
        if (status !== 'in-sync' && !succeeded) continue;
        const host = witness.hostAt(member);
        const target = wanted(SETTINGS[settings!], host.original);
        const isRight = ({ stored, held }: Sight) =>
          same(stored, target) &&
          same(held, target, VARIABLES) &&
          (!restartOnCaChange || same(held, target, AUTHORITIES));
        if (!actor.of(host).looks.some(isRight)) says(`${name} has the settings "${settings}"`);
      }
    },
  };
};

export const INVARIANTS = {
  1: [
    'No more nodes are down on its account than allowed',
    oneNodeDown,
    othersCount,
    workloadsReturn,
  ],
  2: ['Nothing to change means nothing written or restarted', nothingWithoutNeed],
  3: ['A stale process is drift, and unreadable is not right', staleIsDrift],
  4: ['A source that cannot be read never means no proxy', noProxyOnlyIfAsked],
  5: [
    'A bad value costs one node or wave, and a halt holds until resume',
    haltsHold,
    lateHarmStops,
  ],
  6: ['It removes only what it added', removesOnlyItsOwn],
  7: ['It restarts only a drained, cordoned Node', restartsOnlyDrained],
  8: ['The password appears nowhere', noPassword],
  9: ["Users' text stays data", textStaysData],
  10: ['Every wait ends, and every error explains itself', errorsExplain],
  11: ['A node is released only verified or put back', releasesOnlyVerified, hooksAreHeeded],
  12: ['Output claims no more than was checked and done', claimsAreTrue],
} satisfies Record<number, [string, ...Invariant[]]>;

export type InvariantNumber = keyof typeof INVARIANTS;

/** `uninstall` takes an inventory's own halts with it. */
function liftsHalts(command: string) {
  return command.startsWith('resume') || command === 'uninstall';
}

/** Whether a sync gave the host these settings, and the run has seen or left them there. */
function stillHolds(actor: Actor, host: HostFile, settings: SettingsName) {
  const isStored = (name: string) =>
    same(host.sight.stored, wanted(SETTINGS[name as SettingsName], host.original));
  // With the admin's own CA on a host, two revisions can come to the same there.
  if (!host.given.has(settings) || Object.keys(SETTINGS).filter(isStored).join() !== settings)
    return false;
  // Nothing says what a host holds once both its ledger and its Node are gone.
  if (host.lostLedger && host.everDeleted) return false;
  const look = actor.of(host).looks.at(-1);
  return !look || same(look.stored, host.sight.stored);
}

function isProof({ stored, held, readable }: Sight) {
  return readable && same(stored, held, VARIABLES);
}

function explains({ code, message, hint }: Problem) {
  return code !== 'internal' && hint && message && !/undefined|\[object |NaN/.test(message + hint);
}

const decoded = new Map<string, string>();

/** The command line and the script of a call, in clear. The last line of its input is data. */
function codeOf({ command, stdin }: { command: string; stdin: string }): string {
  const [header, script] = stdin.split('\n', 2);
  if (!decoded.has(script)) decoded.set(script, Buffer.from(script, 'base64').toString());
  return header + command + decoded.get(script);
}
