import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'chai';
import { useFleet } from '../harness/fleet/mocha.js';
import { freePort } from '../harness/lab/processes.js';
import { PROXY_CA } from '../harness/support/certificates.js';
import { editInventory, wproxyJson } from '../harness/support/cli.js';
import { expectExit, ONLY_WIN_1, plantPassword, SECRET } from '../harness/support/scenes.js';
import { startWatch } from '../harness/support/watch.js';

describe('watch --listen', () => {
  const fleet = useFleet({ reset: 'once' });

  it("serves the file's metrics and its health, nothing else, and waits for no client", async () => {
    const port = await freePort();
    const get = (path: string, method = 'GET') =>
      fetch(`http://127.0.0.1:${port}${path}`, { method });
    await plantPassword(fleet());
    await writeFile(join(fleet().dir, 'ca.pem'), PROXY_CA.pem);
    await editInventory(fleet(), { 'proxy.trustedCA': 'ca.pem' });
    await fleet().host('win-1').misbehave({ sshDown: true });
    const flags = ['--listen', `127.0.0.1:${port}`, '--metrics-file', 'listen.prom'];
    const watch = startWatch(fleet(), [...ONLY_WIN_1, ...flags]);
    try {
      expect((await watch.result(1)).result).to.equal('failed');
      const metrics = await (await get('/metrics?x')).text();
      expect(metrics)
        .to.equal(await readFile(join(fleet().dir, 'listen.prom'), 'utf8'))
        .and.to.include('{host="win-1",status="failed",code="ssh-unreachable"} 1')
        .and.to.match(new RegExp(`^wproxy_ca_expiry.*${PROXY_CA.thumbprint}"} \\d{10}$`, 'm'))
        .and.not.to.include(SECRET);
      const answers = [get('/healthz'), get('/'), get('/inventory.yaml'), get('/metrics', 'POST')];
      expect((await Promise.all(answers)).map(({ status }) => status)).to.eql([200, 404, 404, 405]);

      const slow = connect(port, '127.0.0.1').on('error', () => undefined);
      await once(slow, 'connect');
      const trickle = setInterval(() => slow.write('G'), 1000);
      slow.resume().on('close', () => clearInterval(trickle));
    } finally {
      expectExit(await watch.stop(), 0);
    }
  });

  it('fails at once for an address that is malformed or taken', async () => {
    const port = await freePort();
    const other = createServer().listen(port, '127.0.0.1');
    try {
      for (const address of ['9464', '127.0.0.1:0', '127.0.0.1:70000', `127.0.0.1:${port}`]) {
        const { code, json } = await wproxyJson(fleet(), ['watch', '--listen', address]);
        expect([code, json.error?.code], address).to.eql([1, 'usage']);
      }
    } finally {
      other.close();
    }
  });
});
