import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { expect } from 'chai';
import type { SshTarget } from '../../../src/ssh/types.js';
import { waitFor } from '../../harness/fleet/wait.js';
import { failureOf } from '../../harness/support/failures.js';
import { useSandbox } from './fixtures.js';

describe('the way to an sshd', () => {
  const box = useSandbox();
  const through = (target: SshTarget, script: string, tokens = {}): SshTarget => ({
    ...target,
    proxyCommand: {
      command: `"${process.execPath}" "${box.write('tunnel.cjs', script)}" %h %p %r`,
      tokens: { p: String(target.port), r: 'ops', ...tokens },
    },
  });

  describe('by a ProxyCommand', () => {
    it('carries the session', async () => {
      const { target } = await box.server();
      const script = `const [, , host, port] = process.argv;
        process.stdin.pipe(require('net').connect(port, host)).pipe(process.stdout)`;
      await box.logIn({
        ...through(target, script),
        port: 1,
        hostKeyAlias: `[127.0.0.1]:${target.port}`,
      });
    });

    it('fails with the last words of the program', async () => {
      const script = 'console.error("The token has expired"); process.exit(3)';
      const error = await failureOf(box.logIn(through(box.targetAt(1), script)));
      expect(error.code).to.equal('ssh-unreachable');
      expect(error.message).to.include('ProxyCommand ended: The token has expired');
    });

    it('ends a program that hangs, even if it ignores SIGTERM', async () => {
      const { port, sockets } = await box.listen((socket) => socket.resume());
      const script = `process.on('SIGTERM', () => {}); require('net').connect(${port}, '127.0.0.1')`;
      const deadline = new AbortController();
      const login = box.dialer().connect(through(box.targetAt(1), script), deadline.signal);
      await waitFor('the program to start', () => sockets.size === 1, 20_000);
      deadline.abort(new Error('too late'));
      expect(await login.catch(String)).to.include('too late');
      await waitFor('the program to end', () => sockets.size === 0, 20_000);
    });

    for (const name of [
      'a;b',
      '$(b)',
      '`b`',
      'a|b',
      '-oX',
      'a -oX',
      'a\\',
      'a"b',
      'a\nb',
      '$HOME',
    ]) {
      it(`is not run for the name ${JSON.stringify(name)}`, async () => {
        const script = `require('fs').writeFileSync(${JSON.stringify(box.path('ran'))}, '')`;
        for (const target of [
          through(box.targetAt(1), script, { r: name }),
          through({ ...box.targetAt(1), address: name }, script),
        ]) {
          expect((await failureOf(box.logIn(target))).code).to.equal('ssh-client-failed');
        }
        expect(existsSync(box.path('ran'))).to.equal(false);
      });
    }
  });

  describe('that turns connections away', () => {
    it('is tried again', async () => {
      const { target } = await box.server();
      const words = ['Not allowed at this time\r\n', 'Exceeded MaxStartups\r\n'];
      const { port } = await box.listen((socket) => {
        if (words.length > 0) socket.end(words.pop()!);
        else socket.pipe(connect(target.port, '127.0.0.1').on('error', () => {})).pipe(socket);
      });
      await box.logIn({ ...target, port, hostKeyAlias: `[127.0.0.1]:${target.port}` });
    });

    it('fails with its words', async () => {
      const { port } = await box.listen((socket) => socket.end('Not allowed at this time\r\n'));
      const error = await failureOf(box.logIn({ ...box.targetAt(port), connectTimeoutMs: 500 }));
      expect(error.code).to.equal('ssh-unreachable');
      expect(error.message + error.hint).to.match(/"Not allowed at this time".*MaxStartups/);
    });
  });
});
