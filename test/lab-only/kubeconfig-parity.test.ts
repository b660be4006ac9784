import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { openTransport } from '../../src/kubernetes/transport.js';
import {
  installKubernetes,
  installSystemPackages,
  withInstallLock,
} from '../harness/lab/install.js';
import { attempt } from '../harness/lab/processes.js';
import { NEVER, refusal } from '../harness/support/cluster.js';
import { choices, filesFor, formsOn, type Choice } from './kubeconfigs/generate.js';
import { seenIn, setStage, type Stage } from './kubeconfigs/stage.js';

const SEED = 11;
const CASES = 70;

type Client = (env: NodeJS.ProcessEnv) => Promise<object | string>;

describe('generated kubeconfigs, against the real kubectl', function () {
  this.timeout(600_000);
  let bin: string;
  let stage: Stage;

  before(async () => {
    bin = await withInstallLock(() => installSystemPackages().then(installKubernetes));
    stage = await setStage(await mkdtemp(join(tmpdir(), 'wproxy-kubeconfigs-')));
  });
  after(async () => {
    stage.stop();
    await rm(stage.dir, { recursive: true });
  });

  /** `get --raw` would drop the path of the server, which no other command does. */
  const kubectl: Client = async (env) => {
    const { output } = await attempt(join(bin, 'kubectl'), ['version', '-ojson'], { env });
    if (/failed to verify certificate/.test(output)) return 'untrusted';
    return seenIn(output) ?? expect.fail(output);
  };

  const wproxy: Client = async (env) => {
    const transport = await openTransport({ env });
    try {
      const request = { method: 'GET', path: '/version?timeout=32s' } as const;
      const { body } = await transport.send(request, NEVER);
      return seenIn(body) ?? expect.fail(body);
    } catch (error) {
      return /No trusted TLS/.test(String(error)) ? 'untrusted' : String(error);
    } finally {
      transport.close();
    }
  };

  /** Saves the files afresh, since a client may write to them. */
  async function save(choice: Choice, forms = formsOn(stage)) {
    const folder = await mkdtemp(join(stage.dir, 'case-'));
    const paths = [];
    for (const text of filesFor(forms, choice)) {
      paths.push(join(folder, `config-${paths.length}`));
      await writeFile(paths.at(-1)!, text);
    }
    stage.identityProvider.refreshes = 0;
    return {
      PATH: process.env.PATH,
      HOME: folder,
      KUBECONFIG: paths.join(delimiter),
      SSL_CERT_FILE: join(stage.dir, 'root.crt'),
      SSL_CERT_DIR: join(stage.dir, 'no-certificates'),
    };
  }

  async function outcome(client: Client, env: NodeJS.ProcessEnv) {
    stage.tunnels.length = 0;
    const seen = await client(env);
    if (typeof seen === 'string') return seen;
    const { refreshes } = stage.identityProvider;
    return { ...seen, tunnels: [...new Set(stage.tunnels)], refreshes };
  }

  it('show the same identity to the same server by the same route, or distrust it alike', async () => {
    const forms = formsOn(stage);
    const worked = new Set<string>();
    for (const choice of fc.sample(choices(forms), {
      seed: SEED,
      numRuns: CASES,
      unbiased: true,
    })) {
      const theirs = await outcome(kubectl, await save(choice));
      const env = await save(choice);
      const ours = await outcome(wproxy, env);
      expect(ours, JSON.stringify(choice)).to.deep.equal(theirs);
      expect(ours === 'untrusted', JSON.stringify(choice)).to.equal(choice.trust === 'stranger');
      if (stage.identityProvider.refreshes > 0) {
        expect(await outcome(kubectl, env), 'kubectl on the file that we wrote').to.eql(theirs);
      }
      if (ours !== 'untrusted') for (const pair of Object.entries(choice)) worked.add(`${pair}`);
    }
    const all = Object.entries(forms).flatMap(([part, its]) =>
      Object.keys(its).map((form) => `${part},${form}`),
    );
    expect(all.filter((form) => !worked.has(form))).to.deep.equal(['trust,stranger']);
  });

  /** The plainest kubeconfig, with this added to its cluster and with this user. */
  function saveWith(cluster: object, user: object) {
    const forms = formsOn(stage);
    Object.assign(forms.trust['root as data'], cluster);
    Object.assign(forms.login, { token: user });
    const firsts = Object.entries(forms).map(([part, its]) => [part, Object.keys(its)[0]]);
    return save(Object.fromEntries(firsts), forms);
  }

  const token = { token: 'written' };
  const exec = { apiVersion: 'client.authentication.k8s.io/v1', command: '../plugin' };
  it('are refused by both with a CA and insecure-skip-tls-verify', async () => {
    const env = await saveWith({ 'insecure-skip-tls-verify': true }, token);
    expect(await kubectl(env).catch(String)).to.include('insecure flag is not allowed');
    expect(await wproxy(env).catch(String)).to.include('insecure-skip-tls-verify');
  });

  for (const [complaint, cluster, user] of [
    ['both specified', { 'certificate-authority': '../stranger.crt' }, token],
    ['more than one authentication method', {}, { ...token, username: 'a', password: 'b' }],
    ['cannot support interactive mode', {}, { exec: { ...exec, interactiveMode: 'Always' } }],
  ] as const) {
    it(`work, as the manual says, where kubectl refuses with "${complaint}"`, async () => {
      const env = await saveWith(cluster, user);
      expect(await kubectl(env).catch(String)).to.include(complaint);
      expect(await wproxy(env))
        .to.have.property('authorization')
        .that.matches(/^Bearer/);
    });
  }

  it('are refused, as the manual says, for a missing token file that kubectl passes over', async () => {
    const env = await saveWith({}, { ...token, tokenFile: 'absent' });
    expect(await kubectl(env)).to.include({ authorization: 'Bearer written' });
    await refusal(openTransport({ env }), 'file-missing');
  });
});
