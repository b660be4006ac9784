import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { expect } from 'chai';
import { loadKubeContext } from '../../../src/kubernetes/auth/kubeconfig.js';
import { kubeconfig } from '../../harness/fleet/files.js';
import { refusal } from '../../harness/support/cluster.js';

const TOKEN = 'planted-token';
const POD = { KUBERNETES_SERVICE_HOST: 'fd00::1', KUBERNETES_SERVICE_PORT: '443' };
const config = (name: string) => kubeconfig({ server: `https://${name}.example`, token: TOKEN });

describe('finding the kubeconfig', () => {
  let home: string;
  beforeEach(async () => (home = await mkdtemp(join(tmpdir(), 'wproxy-kube-'))));
  afterEach(() => rm(home, { recursive: true }));

  async function save(name: string, content: string | Buffer) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), content);
    return join(home, name);
  }

  const load = (options: object, env: object = {}) =>
    loadKubeContext({ ...options, env: { HOME: home, ...env } });
  const server = async (options: object, env?: object) => (await load(options, env)).cluster.server;

  it('prefers the given file, then KUBECONFIG, then the home folder, then the pod', async () => {
    await refusal(load({}), 'kubeconfig-missing');
    expect(await server({}, POD)).to.equal('https://[fd00::1]:443');
    await save('.kube/config', config('home'));
    expect(await server({}, POD)).to.equal('https://home.example');
    const env = { KUBECONFIG: await save('listed', config('listed')) };
    expect(await server({}, env)).to.equal('https://listed.example');
    const given = await save('given', config('given'));
    expect(await server({ kubeconfig: given }, env)).to.equal('https://given.example');
  });

  it('never falls back to another cluster than the one asked for', async () => {
    await refusal(load({ context: 'prod' }, POD), 'kubeconfig-missing');
    await save('.kube/config', config('home'));
    await refusal(load({ kubeconfig: join(home, 'typo') }), 'file-missing');
    await refusal(load({}, { KUBECONFIG: join(home, 'typo') }), 'file-missing');
    const { hint } = await refusal(load({ context: 'prod' }), 'kube-context-missing');
    expect(hint).to.include('one of: fleet');
  });

  it('merges files with the first definition winning, and paths from their own file', async () => {
    const files = [
      join(home, 'missing'),
      await save('empty', ''),
      await save('a/users', 'users: [{name: admin, user: {tokenFile: token}}]'),
      await save('first', config('first')),
      await save('second', config('second').replace('context: fleet', 'context: other')),
    ];
    const { cluster, user } = await load({}, { KUBECONFIG: files.join(delimiter) });
    expect(cluster.server).to.equal('https://first.example');
    expect(user).to.deep.equal({ name: 'admin', tokenFile: join(home, 'a', 'token') });
  });

  it('takes the last of a repeated key, and the words of YAML 1.1 for true and false', async () => {
    const path = await save('two', config('a') + config('b'));
    expect(await server({ kubeconfig: path })).to.equal('https://b.example');
    for (const [word, meant] of Object.entries({ yes: true, On: true, N: false, OFF: false })) {
      const text = config('a').replace('verify: true', `verify: ${word}`);
      const { cluster } = await load({ kubeconfig: await save('flag', text) });
      expect(cluster['insecure-skip-tls-verify']).to.equal(meant);
    }
  });

  const crlf = `\uFEFF${config('a').replaceAll('\n', '\r\n')}`;
  for (const [how, bytes] of [
    ['a BOM and CRLF', Buffer.from(crlf)],
    ['UTF-16', Buffer.from(crlf, 'utf16le')],
    ['document markers', Buffer.from(`---\n${config('a')}---\n`)],
  ] as const) {
    it(`reads a file saved with ${how}`, async () => {
      const clean = await load({ kubeconfig: await save('clean', config('a')) });
      expect(await load({ kubeconfig: await save('saved', bytes) })).to.deep.equal(clean);
    });
  }

  for (const [content, cause] of [
    [config('a').replace(TOKEN, `"${TOKEN}" x`), /:\d+: this is not valid YAML/],
    [config('a').replace(TOKEN, `*${TOKEN}`), /is a YAML alias/],
    [config('a').replace(TOKEN, `[${TOKEN}]`), /:\d\d: .*users.0.user.token has the wrong type/],
    [
      config('a').replace('users:', 'users:\n  - {name: admin}'),
      /different entries are named "admin"/,
    ],
    [config('a').replace(/ +token/, '\ttoken'), /:\d+: a tab indents/],
    [
      config('a').replace('apiVersion: ', 'apiVersion:\u00a0'),
      /:1: this line has a no-break space/,
    ],
    [`\`\`\`yaml\n${config('a')}\`\`\``, /:1: this is the fence/],
    [config('a').replace('- name: fleet', '- name:'), /no entry for its cluster "fleet"/],
    [TOKEN, /top level has the wrong type/],
    [config('a').replace('user: admin', 'user: nobody'), /no entry for its user "nobody"/],
    [config('a').replace('server:', 'Server:'), /no server for its cluster "fleet"/],
  ] as const) {
    it(`says ${cause.source}, without quoting the token`, async () => {
      const path = await save('bad', content);
      const { message } = await refusal(load({ kubeconfig: path }), 'kubeconfig-invalid');
      expect(message).to.match(cause).and.include(path).and.not.include(TOKEN);
    });
  }
});
