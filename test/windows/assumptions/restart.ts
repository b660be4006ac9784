import assert from 'node:assert/strict';
import type { FleetResult } from '../../../src/results/types.js';
import { type Assumption, describeFailure, NotShown } from '../assumption.js';
import type { NodeUnderTest } from '../node.js';
import type { Trial } from '../trial.js';

const ALREADY_SCHEDULED = 1190;
/** A week away, so that a request that cannot be cancelled leaves time to do it by hand. */
const DISTANT_RESTART = '/r /t 604800';
const CANCEL_BY_HAND = 'Run shutdown /a on the node.';
/** Their messages repeat what the hook printed, which may be any secret. */
const HOOK_FAILURES = ['before-node-failed', 'after-node-failed'];

async function exitCode(node: NodeUnderTest, program: string, args: string): Promise<number> {
  return (await node.run<{ code: number }>('program', { program, arguments: args })).code;
}

function requireRestart(command: string, { result, hosts, error, deferred }: FleetResult): void {
  const problem = hosts[0]?.error ?? hosts[0]?.deferred ?? error ?? deferred;
  const isShown = problem && !HOOK_FAILURES.includes(problem.code);
  const words = isShown ? `: ${problem.message}. ${problem.hint}` : '.';
  const why = problem ? `, with ${problem.code}${words}` : '.';
  assert.ok(result === 'changed' && hosts[0].restarted, `The ${command} ended as ${result}${why}`);
}

async function afterTurn(trial: Trial) {
  const { result, facts } = await trial.sync();
  if (result.result !== 'changed') throw new NotShown('The turn did not end well.');
  return facts;
}

function requireShutdownScript(trial: Trial): void {
  if (!trial.hasShutdownScript) {
    throw new NotShown("The inventory, or another's cleanup script, keeps wproxy's off this node.");
  }
}

export const SECOND_REQUEST: Assumption = {
  id: 'second-request',
  claim: 'A second request to restart ends with 1190, and shutdown /a cancels the first',
  labStandIn: 'shutdown.exe',
  async check(node) {
    const shutdown = (args: string) =>
      exitCode(node, 'shutdown.exe', args).catch((error) =>
        assert.fail(`${describeFailure(error)} ${CANCEL_BY_HAND}`),
      );
    const first = await shutdown(DISTANT_RESTART);
    if (first === ALREADY_SCHEDULED) throw new NotShown('Someone has scheduled a shutdown.');
    assert.ok(first === 0, `The first request ended with ${first}.`);
    try {
      const second = await shutdown(DISTANT_RESTART);
      assert.ok(second === ALREADY_SCHEDULED, `The second request ended with ${second}.`);
    } finally {
      const cancelled = await shutdown('/a');
      assert.ok(cancelled === 0, `Cancelling ended with ${cancelled}. ${CANCEL_BY_HAND}`);
    }
  },
};

/** In the order in which they must run. */
export const RESTART: Assumption<Trial>[] = [
  {
    id: 'turn',
    claim: 'wproxy sync sets a scratch variable, restarts the node and verifies it',
    check: async (trial) => requireRestart('sync', (await trial.sync()).result),
  },
  {
    id: 'boot-rises',
    claim: 'BootId rises at a restart',
    labStandIn: 'a restart',
    async check(trial) {
      const [before, after] = [trial.before.bootId, (await afterTurn(trial)).bootId];
      if (before === null) throw new NotShown('The node keeps no BootId.');
      assert.ok(Number(after) > Number(before), `It went from ${before} to ${after}.`);
    },
  },
  {
    id: 'quiet-boot',
    claim:
      "Nothing writes a machine variable or a service's key after the boot, as verification: boot needs",
    labStandIn: 'a restart',
    async check(trial) {
      await afterTurn(trial);
      const { windows, workspace } = trial.node;
      const request = { services: workspace.inventory.services, antrea: null };
      const { services } = await windows.observe({ ...request, verification: 'boot' });
      for (const { name, processes } of services) {
        for (const { writtenSince } of processes) {
          assert.ok(!writtenSince?.variables, 'A machine variable was written after the boot.');
          assert.ok(!writtenSince?.overrides, `The key of ${name} was written after its start.`);
        }
      }
    },
  },
  {
    id: 'shutdown-script',
    claim: "Windows runs wproxy's shutdown script at a restart, and the cleanup in it succeeds",
    labStandIn: 'Group Policy',
    async check(trial) {
      requireShutdownScript(trial);
      const lastRun = (await afterTurn(trial)).antrea?.lastRun;
      assert.ok(lastRun?.boot === trial.before.boot, 'The script left no record of this shutdown.');
      assert.ok(lastRun.error === null, `The script says: ${lastRun.error}.`);
    },
  },
  {
    id: 'policy-refresh',
    claim: "A refresh of Group Policy keeps wproxy's shutdown script registered",
    wineLacks: 'has no Group Policy',
    async check(trial) {
      requireShutdownScript(trial);
      await afterTurn(trial);
      const code = await exitCode(trial.node, 'gpupdate.exe', '/target:computer /force /wait:90');
      if (code !== 0) throw new NotShown(`gpupdate ended with ${code}.`);
      const registration = (await trial.observe()).antrea?.registration;
      assert.ok(registration === 'current', `The registration is now ${registration}.`);
    },
  },
  {
    id: 'rollback',
    claim: 'wproxy rollback restarts the node again, with the variables that it had before',
    async check(trial) {
      // A sync can fail and still leave its values, for example beside a service's own proxy.
      if (!(await trial.canRollBack())) throw new NotShown('The turn is open, or left no value.');
      const result = await trial.rollBack();
      await afterTurn(trial);
      requireRestart('rollback', result);
      const { variables, services } = await trial.observe();
      const { variable } = trial.node;
      for (const name of ['HTTP_PROXY', 'HTTPS_PROXY', 'NO_PROXY', variable]) {
        const [was, is] = [trial.before.variables, variables].map((all) => all.get(name)?.value);
        assert.ok(was === is, `${name} is not what it was.`);
      }
      for (const { name, processes } of services) {
        const isHeld = processes.some(({ environment }) => environment?.has(variable));
        assert.ok(!isHeld, `${name} still holds the scratch variable.`);
      }
    },
  },
  {
    id: 'as-found',
    claim: 'No halt or open turn is left, and the shutdown scripts are as they were',
    check: (trial) => trial.tidyUp(),
  },
];
