import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect } from 'chai';
import { readKubeconfig } from '../../harness/fleet/api.js';
import { useFleet } from '../../harness/fleet/mocha.js';
import { startProxyServer } from '../../harness/sim/proxy-server.js';
import { startSocksProxy } from '../../harness/sim/socks-proxy.js';
import { BIN, editInventory, wproxy } from '../../harness/support/cli.js';
import { writeKubeconfig } from '../../harness/support/cluster.js';

describe('a kubeconfig, given to the built CLI', () => {
  const fleet = useFleet();
  const access = () => readKubeconfig(join(fleet().dir, 'kubeconfig'));

  async function use(cluster: object, user?: object) {
    const { server, token } = await access();
    const entry = { server, 'insecure-skip-tls-verify': true, ...cluster };
    const path = await writeKubeconfig(fleet().dir, entry, user ?? { token });
    await editInventory(fleet(), { 'cluster.kubeconfig': path });
  }

  for (const [kind, start] of Object.entries({ HTTP: startProxyServer, SOCKS: startSocksProxy })) {
    it(`finds the library for a proxy-url with ${kind}, which is not in the bundle`, async () => {
      const proxy = await start();
      await use({ 'proxy-url': proxy.url });
      const { code, stderr } = await wproxy(fleet(), ['config']).finally(() => proxy.stop());
      expect(code, stderr).to.equal(0);
    });
  }

  it('is named by config when it is damaged, even if no source needs it', async () => {
    const path = join(fleet().dir, 'pasted');
    await writeFile(path, 'clusters:\n\t- name: a\n');
    await editInventory(fleet(), { 'cluster.kubeconfig': path, proxy: { source: 'none' } });
    const { code, stdout } = await wproxy(fleet(), ['config']);
    expect(stdout).to.include('pasted:2: a tab indents');
    expect(code).to.equal(0);
  });

  it('does not reach the API server through HTTPS_PROXY', async () => {
    const proxy = await startSocksProxy();
    const env = { HTTPS_PROXY: proxy.url, HTTP_PROXY: proxy.url, ALL_PROXY: proxy.url };
    const { code } = await wproxy(fleet(), ['config'], env).finally(proxy.stop);
    expect([code, proxy.asked]).to.deep.equal([0, []]);
  });

  it("finds the library for the system's CAs", async () => {
    const server = (await access()).server.replace('http:', 'https:');
    await use({ server, 'insecure-skip-tls-verify': false });
    expect((await wproxy(fleet(), ['config'])).stderr).to.include('No trusted TLS connection');
  });

  it('lets a plugin ask for a password at a terminal', async () => {
    const script = `case "$KUBERNETES_EXEC_INFO" in *'"interactive":true'*) ;; *) exit 1;; esac
      printf 'Password: ' >&2; read token; echo '{"status":{"token":"'$token'"}}'`;
    await use({}, { exec: { command: 'sh', args: ['-c', script] } });
    const { token } = await access();
    const { dir } = fleet();
    const env = { PATH: process.env.PATH, HOME: dir, NODE: process.execPath, WPROXY: BIN };
    const args = ['--quiet', '--return', '--command', '"$NODE" "$WPROXY" config', '/dev/null'];
    const terminal = spawn('script', args, { cwd: dir, env, timeout: 120_000 });
    let screen = '';
    terminal.stdout.setEncoding('utf8').on('data', (text: string) => {
      screen += text;
      if (screen.endsWith('Password: ')) terminal.stdin.write(`${token}\r`);
    });
    const [code] = await once(terminal, 'close');
    expect(code, screen).to.equal(0);
    expect(screen).to.include('Password: ');
  });
});
