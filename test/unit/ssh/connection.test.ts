import { expect } from 'chai';
import sinon from 'sinon';
import { waitFor } from '../../harness/fleet/wait.js';
import { startSshServer, type PortState } from '../../harness/sim/ssh-server.js';
import { failureOf } from '../../harness/support/failures.js';
import { CLIENT_KEY, HOST_KEY, never, useSandbox } from './fixtures.js';

describe('SSH connections', () => {
  const box = useSandbox();
  const reason = new Error('deadline');

  it('carries large text both ways, and survives the reset that Windows closes with', async () => {
    let state: PortState = 'open';
    const server = await startSshServer({
      hostKey: HOST_KEY.private,
      user: 'CORP\\admin',
      clientKey: CLIENT_KEY.public,
      state: () => state,
      onLogin: () => undefined,
      exec: (command, stdin) => ({ stdout: stdin, stderr: command, exitCode: 3 }),
    });
    try {
      const target = box.targetAt(server.port, `127.0.0.1 ${HOST_KEY.public}`);
      const session = await box.dialer().connect(target, never());
      for (const text of ['é€😀'.repeat(400_000), '']) {
        const { stdout, ...rest } = await session.exec('command', text, never());
        expect(stdout === text).to.equal(true);
        expect(rest).to.deep.equal({ stderr: 'command', exitCode: 3 });
      }
      session.close();
      session.close();
      expect((await failureOf(session.exec('', '', never()))).code).to.equal('ssh-unreachable');
      state = 'down';
      expect((await failureOf(box.logIn(target))).code).to.equal('ssh-unreachable');
    } finally {
      await server.stop();
    }
    const error = await failureOf(box.logIn(box.targetAt(server.port)));
    expect(error.message).to.equal(
      `Cannot reach 127.0.0.1:${server.port}: the connection was refused`,
    );
  });

  it('resolves with what had arrived when the connection drops', async () => {
    const { target } = await box.server({
      exec: (channel, socket) =>
        channel.once('data', () => channel.write('half', () => socket.end())),
    });
    const session = await box.dialer().connect(target, never());
    const result = await session.exec('restart', 'script', never());
    expect(result).to.deep.equal({ stdout: 'half', stderr: '', exitCode: null });
  });

  it('resolves when the connection is reset during a command', async () => {
    const { target } = await box.server({
      exec: (channel, socket) => channel.once('data', () => socket.resetAndDestroy()),
    });
    const session = await box.dialer().connect(target, never());
    expect((await session.exec('restart', 'script', never())).exitCode).to.equal(null);
  });

  it('points at the account when the connection is reset during the login', async () => {
    const { target } = await box.server({ authenticate: (_, socket) => socket.resetAndDestroy() });
    const error = await failureOf(box.logIn(target));
    expect(error.code).to.equal('ssh-unreachable');
    expect(error.hint).to.include('cannot resolve the account');
  });

  it('reports a port that speaks something else', async () => {
    const { port } = await box.listen((socket) => socket.end('HTTP/1.1 400 Bad Request\r\n\r\n'));
    expect((await failureOf(box.logIn(box.targetAt(port)))).code).to.equal('ssh-unreachable');
  });

  it('refuses a server that has only weak algorithms', async () => {
    const { target } = await box.server({ algorithms: { kex: ['diffie-hellman-group14-sha1'] } });
    expect((await failureOf(box.logIn(target))).code).to.equal('ssh-incompatible');
  });

  it('hangs up on a silent host when the signal aborts', async () => {
    const abort = new AbortController();
    const { port, sockets } = await box.listen((socket) => {
      socket.resume();
      abort.abort(reason);
    });
    const dialling = box.dialer().connect(box.targetAt(port), abort.signal);
    expect(await dialling.catch((error) => error)).to.equal(reason);
    await waitFor('the socket to close', () => sockets.size === 0);
  });

  it('hangs up on a silent command when its signal aborts, and only then', async () => {
    const [dialling, running] = [new AbortController(), new AbortController()];
    const { target, sockets } = await box.server({ exec: () => running.abort(reason) });
    const session = await box.dialer().connect(target, dialling.signal);
    dialling.abort();
    expect(await session.exec('', '', running.signal).catch((error) => error)).to.equal(reason);
    await waitFor('the socket to close', () => sockets.size === 0);
  });

  describe('when keepalives go unanswered for two minutes', () => {
    let timers: sinon.SinonFakeTimers;
    beforeEach(
      () => void (timers = sinon.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })),
    );
    afterEach(() => timers.restore());
    // No answer can arrive while the timers run.
    const slowNode = () =>
      box.server({
        exec: (channel) => {
          timers.tick(120_000);
          channel.exit(0);
          channel.end('late');
        },
      });

    it("leaves a node's command to its own deadline", async () => {
      const session = await box.dialer().connect((await slowNode()).target, never());
      expect(await session.exec('', '', never())).to.include({ stdout: 'late', exitCode: 0 });
      session.close();
    });

    it('gives up on a jump host, which no deadline covers', async () => {
      const [jump, node] = [await box.server(), await box.server()];
      await box.logIn({ ...node.target, jump: jump.target });
      timers.tick(120_000);
      await waitFor('the jump host to be dropped', () => jump.sockets.size === 0);
    });
  });

  it("cuts off the largest output when a run's hosts together print too much", async () => {
    const dialer = box.dialer();
    // Each stays below the limit for one command, and never ends.
    const noisy = await box.server({
      exec: (channel) => channel.write(Buffer.alloc(13 * 1024 * 1024)),
    });
    const sessions = await Promise.all(
      [1, 2, 3, 4].map(() => dialer.connect(noisy.target, never())),
    );
    const outputs = sessions.map((session) => session.exec('', '', never()));
    const { code, message } = await failureOf(Promise.race(outputs));
    expect(code).to.equal('ssh-output-too-large');
    expect(message).to.include('together sent over 48 MB');
    await box.logIn((await box.server()).target, dialer);
    for (const session of sessions) session.close();
  });

  it('gives up on endless output', async () => {
    const { target } = await box.server({
      exec: (channel) => channel.write(Buffer.alloc(17 * 1024 * 1024)),
    });
    expect((await failureOf(box.logIn(target))).code).to.equal('ssh-output-too-large');
  });
});
