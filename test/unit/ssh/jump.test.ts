import { expect } from 'chai';
import { waitFor } from '../../harness/fleet/wait.js';
import { failureOf } from '../../harness/support/failures.js';
import { useSandbox } from './fixtures.js';

describe('SSH jump hosts', () => {
  const box = useSandbox();

  it('shares one connection to each hop, and ends them with the dialer', async () => {
    const [outer, inner, node] = [await box.server(), await box.server(), await box.server()];
    const dialer = box.dialer();
    const logIn = () =>
      box.logIn({ ...node.target, jump: { ...inner.target, jump: outer.target } }, dialer);
    await Promise.all(Array.from({ length: 15 }, logIn));
    expect([outer, inner, node].map(({ seen }) => seen.connections)).to.deep.equal([1, 1, 15]);
    dialer.close();
    await waitFor('the hops to close', () => outer.sockets.size + inner.sockets.size === 0);
  });

  it('reopens a connection that died', async () => {
    const [jump, node] = [await box.server(), await box.server()];
    const dialer = box.dialer();
    const logIn = () => box.logIn({ ...node.target, jump: jump.target }, dialer);
    await logIn();
    jump.sockets.forEach((socket) => socket.resetAndDestroy());
    await Promise.all([logIn(), logIn(), logIn()]);
    expect(jump.seen.connections).to.equal(2);
  });

  it('verifies the jump host, and does not knock again once it has failed', async () => {
    const [jump, node] = [await box.server(), await box.server()];
    const dialer = box.dialer();
    const target = { ...node.target, jump: { ...jump.target, knownHosts: [] } };
    await failureOf(box.logIn(target, dialer));
    const error = await failureOf(box.logIn(target, dialer));
    expect(error.code).to.equal('ssh-host-key-unknown');
    expect(error.message).to.include(`Jump host: The host key of ${jump.name}`);
    expect(jump.seen).to.deep.equal({ connections: 1, logins: [] });
  });

  it('verifies the node behind it', async () => {
    const [jump, node] = [await box.server(), await box.server()];
    const error = await failureOf(box.logIn({ ...node.target, knownHosts: [], jump: jump.target }));
    expect(error.message).to.include(`The host key of ${node.name}`);
    expect(node.seen.logins).to.deep.equal([]);
  });

  it('gives up on a silent jump host by itself, and tries it again later', async () => {
    const node = await box.server();
    const { port } = await box.listen((socket) => socket.resume());
    const dialer = box.dialer();
    const target = { ...node.target, jump: { ...box.targetAt(port), connectTimeoutMs: 50 } };
    const first = await failureOf(box.logIn(target, dialer));
    expect(first.message).to.equal(`Jump host: Cannot reach 127.0.0.1:${port}: no answer in 50ms`);
    expect(await failureOf(box.logIn(target, dialer))).not.to.equal(first);
  });

  it('lets one node give up without failing the others', async () => {
    const [jump, node] = [await box.server(), await box.server()];
    const abort = new AbortController();
    const silent = await box.listen((socket) => {
      socket.resume();
      abort.abort(new Error('deadline'));
    });
    const dialer = box.dialer();
    const target = { ...box.targetAt(silent.port), jump: jump.target };
    expect(await dialer.connect(target, abort.signal).catch(String)).to.equal('Error: deadline');
    await waitFor('the tunnel to close', () => silent.sockets.size === 0);
    await box.logIn({ ...node.target, jump: jump.target }, dialer);
    expect(jump.seen.connections).to.equal(1);
  });
});
