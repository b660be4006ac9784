import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import type { AuthContext } from 'ssh2';
import type { Cluster, ClusterNode } from '../../../src/kubernetes/types.js';
import { createDialer } from '../../../src/ssh/dialer.js';
import { resolveTargets } from '../../../src/ssh/targets.js';
import type { SshTarget } from '../../../src/ssh/types.js';
import { NodeKey } from '../../../src/state/node-keys.js';
import { systemClock } from '../../../src/support/clock.js';
import { Secret } from '../../../src/support/secret.js';
import { createWindowsHost } from '../../../src/windows/host.js';
import { newKeyPair } from '../../harness/fleet/files.js';
import { failureOf } from '../../harness/support/failures.js';
import { HOST_KEY, useSandbox } from './fixtures.js';

describe('SSH passwords', () => {
  const box = useSandbox();
  const password = new Secret('pl4nted-s3cret');
  let answers: boolean[];
  beforeEach(() => (answers = []));
  const refusals = () => answers.filter((wasAccepted) => !wasAccepted).length;

  async function host(accepts: () => boolean | Promise<boolean>, hostKeys = [HOST_KEY]) {
    const authenticate = async (request: AuthContext) => {
      if (request.method !== 'password') return request.reject(['password']);
      const isRight = await accepts();
      answers.push(isRight);
      return isRight ? request.accept() : request.reject(['password']);
    };
    const { target } = await box.server({ authenticate, hostKeys });
    return { ...target, privateKeys: [], password };
  }
  const fleet = (size: number, accepts: (n: number) => boolean | Promise<boolean>) =>
    Promise.all(Array.from({ length: size }, (_, n) => host(() => accepts(n))));
  const logInAll = (targets: SshTarget[], dialer = box.dialer()) =>
    Promise.all(targets.map((it) => box.logIn(it, dialer).then(() => 'ok', String)));

  describe('that are stale', () => {
    it('are refused three times in a run, however the account is spelled', async () => {
      const users = ['CORP\\ops', 'ops@corp.example', 'OPS'];
      const targets = (await fleet(30, () => false)).map((it, n) => ({
        ...it,
        user: users[n % 3],
      }));
      const outcomes = await logInAll(targets);
      expect(refusals()).to.equal(3);
      expect(outcomes.filter((text) => text.includes('was not sent'))).to.have.length(27);
      await logInAll(targets);
      expect(refusals(), 'after a second run').to.equal(6);
    });

    it('are refused three times if they change during the run', async () => {
      let isValid = true;
      const [targets, dialer] = [await fleet(12, () => sleep(5, isValid)), box.dialer()];
      expect(await logInAll(targets, dialer)).to.eql(Array(12).fill('ok'));
      isValid = false;
      await logInAll(targets, dialer);
      expect(refusals()).to.equal(3);
    });

    it('are sent three times to a host that is polled', async () => {
      const [target, dialer] = [await host(() => false), box.dialer()];
      for (let poll = 0; poll < 6; poll++) await logInAll([target], dialer);
      expect(refusals()).to.equal(3);
    });
  });

  it('go to one host first', async () => {
    let sent = 0;
    const sentBeforeAnswer: number[] = [];
    const accepts = async () => {
      sent++;
      await sleep(100);
      return sentBeforeAnswer.push(sent) > 0;
    };
    await logInAll(await fleet(4, accepts));
    expect(sentBeforeAnswer[0]).to.equal(1);
  });

  it('reach the other hosts if two refuse, and hosts that refuse only while they boot', async () => {
    const outcomes = await logInAll(await fleet(8, (n) => n > 1));
    expect(outcomes.slice(2)).to.eql(Array(6).fill('ok'));
    // The hosts answer in any order, so the last answer may have been a refusal.
    answers = [];
    const dialer = box.dialer();
    for (const target of await fleet(4, () => answers.at(-1) === false)) {
      await failureOf(box.logIn(target, dialer));
      await box.logIn(target, dialer);
    }
  });

  it('do not time a host out that waits behind one that never answers', async () => {
    const dialer = box.dialer();
    const connect = (target: SshTarget, connectTimeoutMs: number) => {
      const options = { name: 'win', dialer, clock: systemClock };
      const windows = createWindowsHost({ ...options, target: { ...target, connectTimeoutMs } });
      return windows.connect().finally(() => windows.close());
    };
    let onAsked = () => {};
    const asked = new Promise<void>((resolve) => (onAsked = resolve));
    const silent = failureOf(connect(await host(() => new Promise(() => onAsked())), 2500));
    await asked;
    await connect(await host(() => true), 1500);
    expect((await silent).code).to.equal('ssh-unreachable');
  });

  describe('and a key that is not on record', () => {
    const dryRun = () => createDialer({ env: {}, readOnly: true });
    let node: ClusterNode;
    beforeEach(() => (node = { name: 'win-1', uid: 'first', annotations: {} } as ClusterNode));
    const cluster: Pick<Cluster, 'updateNode'> = {
      updateNode: async (_name, decide) => (node = { ...node, ...decide(node) } as ClusterNode),
    };
    const unlisted = (target: SshTarget): SshTarget => ({
      ...target,
      knownHosts: [box.path('hosts')],
      hostKeyAlias: 'win-1',
      hostKeyChecking: 'accept-new',
    });
    const perNode = (target: SshTarget, writer: typeof cluster | null): SshTarget => ({
      ...unlisted(target),
      hostKeyChecking: 'per-node',
      pin: new NodeKey(node, writer),
    });
    const twoMachines = () => Promise.all([host(() => true), host(() => true, [newKeyPair()])]);

    it('make even a dry run record the key under accept-new', async () => {
      const [first, second] = await twoMachines();
      await box.logIn(unlisted(first), dryRun());
      const error = await failureOf(box.logIn(unlisted(second), dryRun()));
      expect([error.code, answers]).to.eql(['ssh-host-key-changed', [true]]);
    });

    it('leave known_hosts alone in a dry run if a key logs in', async () => {
      box.write('hosts', '');
      await box.logIn(unlisted({ ...(await box.server()).target, password }), dryRun());
      expect(readFileSync(box.path('hosts'), 'utf8')).to.equal('');
    });

    it('are not sent if the key cannot be recorded', async () => {
      const target = {
        ...unlisted(await host(() => true)),
        knownHosts: [`${box.write('a', '')}/b`],
      };
      expect((await failureOf(box.logIn(target, dryRun()))).message).to.include('Cannot record');
      expect(answers).to.eql([]);
    });

    it('never count /dev/null as a record', async () => {
      box.write('.ssh/config', 'UserKnownHostsFile /dev/null');
      const { targets } = await resolveTargets([{ address: 'a', password, connectTimeoutMs: 1 }]);
      expect(targets[0].knownHosts).to.eql([box.path('.ssh/known_hosts')]);
    });

    it('store the key on the Node first', async () => {
      const target = await host(() => 'wproxy/host-key' in node.annotations);
      await box.logIn(perNode(target, cluster));
    });

    it("hold later runs to a dry run's key, until the Node is replaced", async () => {
      const [first, second] = await twoMachines();
      await box.logIn(perNode(first, null), dryRun());
      await failureOf(box.logIn(perNode(second, null), dryRun()));
      const error = await failureOf(box.logIn(perNode(second, cluster)));
      expect([error.code, answers, node.annotations]).to.eql(['ssh-host-key-changed', [true], {}]);
      node = { ...node, uid: 'second' };
      await box.logIn(perNode(second, null), dryRun());
    });

    it('are not sent to a new Node if known_hosts has another key', async () => {
      box.write('hosts', `win-1 ${newKeyPair().public}`);
      const error = await failureOf(box.logIn(perNode(await host(() => true), cluster)));
      expect([error.code, answers, node.annotations]).to.eql(['ssh-host-key-changed', [], {}]);
    });
  });
});
