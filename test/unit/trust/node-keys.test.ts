import { expect } from 'chai';
import type { Cluster, ClusterNode } from '../../../src/kubernetes/types.js';
import { NodeKey } from '../../../src/state/node-keys.js';
import type { SshTarget } from '../../../src/ssh/types.js';
import { systemClock } from '../../../src/support/clock.js';
import { createWindowsHost } from '../../../src/windows/host.js';
import { fingerprintOf, newKeyPair } from '../../harness/fleet/files.js';
import { failureOf } from '../../harness/support/failures.js';
import { HOST_KEY, useSandbox } from '../ssh/fixtures.js';

describe("a Node's host key", () => {
  const box = useSandbox();
  let node: ClusterNode;
  const cluster: Pick<Cluster, 'updateNode'> = {
    async updateNode(_name, decide) {
      const annotations = { ...node.annotations, ...decide(node)?.annotations };
      return (node = { ...node, annotations } as ClusterNode);
    },
  };
  const perNode = (target: SshTarget, pin = new NodeKey(node, cluster)): SshTarget => ({
    ...target,
    hostKeyChecking: 'per-node',
    pin,
  });
  const refusalOf = async (target: SshTarget) => (await failureOf(box.logIn(target))).code;
  const stranger = () => box.server({ hostKeys: [newKeyPair()] });
  beforeEach(() => (node = { name: 'win-1', uid: 'first', annotations: {} } as ClusterNode));

  it('stays that of the run which stored one first', async () => {
    const late = perNode((await stranger()).target);
    await box.logIn(perNode((await box.server()).target));
    expect(await refusalOf(late)).to.equal('ssh-host-key-changed');
    expect(node.annotations['wproxy/host-key']).to.include(fingerprintOf(HOST_KEY.public));
  });

  it('holds for the rest of a run that may not store it', async () => {
    const [other, pin] = [await stranger(), new NodeKey(node, null)];
    await box.logIn(perNode((await box.server()).target, pin));
    expect(await refusalOf(perNode(other.target, pin))).to.equal('ssh-host-key-changed');
    expect([other.seen.logins, node.annotations]).to.eql([[], {}]);
  });

  it('is not stored for a refused login, a revoked key or a Node that was replaced', async () => {
    const { target } = await box.server();
    const closed = await box.server({ authenticate: (request) => request.reject() });
    expect(await refusalOf(perNode(closed.target))).to.equal('ssh-auth-failed');
    const knownHosts = [box.write('hosts', `@revoked * ${HOST_KEY.public}`)];
    expect(await refusalOf(perNode({ ...target, knownHosts }))).to.equal('ssh-host-key-revoked');
    const outdated = perNode(target);
    node = { ...node, uid: 'second' };
    expect(await refusalOf(outdated)).to.equal('ssh-host-key-unknown');
    expect(node.annotations).to.eql({});
  });

  it('lets no key in while its record is damaged', async () => {
    const { target, seen } = await box.server();
    node = { ...node, annotations: { 'wproxy/host-key': 'first' } };
    expect(await refusalOf(perNode(target))).to.equal('ssh-host-key-changed');
    expect(seen.connections).to.equal(0);
  });

  describe('at the address that the Node has after a restart', () => {
    async function follow(server: { target: SshTarget }) {
      const target = perNode({ ...server.target, address: '127.0.0.9', knownHosts: [] });
      const dialer = box.dialer();
      const host = createWindowsHost({ name: 'win-1', target, dialer, clock: systemClock });
      host.follow({ from: '127.0.0.9', to: '127.0.0.1' });
      await host.connect().finally(() => host.close());
    }

    it('is the only one accepted', async () => {
      const same = await box.server();
      await box.logIn(perNode(same.target));
      await follow(same);
      expect((await failureOf(follow(await stranger()))).code).to.equal('ssh-host-key-changed');
    });

    it('is never taken for the first time', async () => {
      expect((await failureOf(follow(await box.server()))).code).to.equal('ssh-host-key-unknown');
    });
  });
});
