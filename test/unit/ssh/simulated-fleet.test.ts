import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect } from 'chai';
import { parse } from 'yaml';
import { bootstrapCommand } from '../../../src/windows/wire.js';
import { KEY_FILE } from '../../harness/fleet/files.js';
import type { RunningFleet } from '../../harness/fleet/types.js';
import { startSimFleet } from '../../harness/sim/fleet.js';
import { startProxyServer, type ProxyServer } from '../../harness/sim/proxy-server.js';
import { failureOf } from '../../harness/support/failures.js';
import { never, useSandbox } from './fixtures.js';

describe("the simulated fleet's servers", () => {
  const box = useSandbox();

  describe('sshd', () => {
    let fleet: RunningFleet;
    beforeEach(async () => (fleet = await startSimFleet(box.path(''), 2)));
    afterEach(() => fleet.stop());

    function dial(signal = never(), key = box.path(KEY_FILE)) {
      const { hosts, ssh } = parse(readFileSync(box.path('inventory.yaml'), 'utf8'));
      const files = { privateKeys: [key], knownHosts: [box.path('known_hosts')] };
      return box
        .dialer()
        .connect({ ...box.targetAt(hosts[1].port), ...files, user: ssh.user }, signal);
    }

    it("takes only the fleet's key, and logs logins and commands", async () => {
      expect((await failureOf(dial(never(), box.path('id')))).code).to.equal('ssh-auth-failed');
      await (await dial()).exec(bootstrapCommand(), '', never());
      const log = (await fleet.log()).map(({ host, event }) => `${host} ${event}`);
      expect(log).to.deep.equal(['win-2 ssh-connection', 'win-2 powershell']);
    });

    it('drops its connections at a restart, and then takes new ones', async () => {
      const session = await dial();
      await fleet.host('win-2').restart();
      const error = await failureOf(session.exec(bootstrapCommand(), '', never()));
      expect(error.code).to.equal('ssh-unreachable');
      (await dial()).close();
    });

    it('can be down or silent, until a reset', async () => {
      await fleet.host('win-2').misbehave({ sshDown: true });
      expect((await failureOf(dial())).code).to.equal('ssh-unreachable');
      await fleet.host('win-2').misbehave({ sshSilent: true });
      expect(await dial(AbortSignal.timeout(300)).catch(({ name }) => name)).to.equal(
        'TimeoutError',
      );
      await fleet.reset();
      (await dial()).close();
    });
  });

  describe('proxy', () => {
    let proxy: ProxyServer;
    beforeEach(async () => (proxy = await startProxyServer()));
    afterEach(() => proxy.stop());

    async function ask(line: string): Promise<string> {
      const socket = connect(Number(new URL(proxy.url).port), '127.0.0.1');
      await once(socket, 'connect');
      socket.write(`${line} HTTP/1.0\r\nProxy-Authorization: Basic YTpi\r\n\r\n`);
      return text(socket);
    }

    it('forwards and tunnels to loopback', async () => {
      const origin = await box.listen((socket) => socket.resume().end('HTTP/1.0 200 OK\r\n\r\nhi'));
      expect(await ask(`GET http://127.0.0.1:${origin.port}/`)).to.match(/^HTTP\/1.1 200.*hi$/s);
      expect(await ask(`CONNECT 127.0.0.1:${origin.port}`)).to.match(/^HTTP\/1.1 200.*hi$/s);
    });

    it('refuses a request that names no target', async () => {
      expect(await ask('GET /')).to.match(/^HTTP\/1.1 403/);
      expect(await ask('CONNECT :443')).to.match(/^HTTP\/1.1 403/);
    });
  });
});
