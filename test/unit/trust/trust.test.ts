import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import ssh2 from 'ssh2';
import { render } from '../../../src/report/render.js';
import type { TrustResult } from '../../../src/report/types.js';
import type { SshTarget } from '../../../src/ssh/types.js';
import { systemClock } from '../../../src/support/clock.js';
import { readFingerprints } from '../../../src/commands/trust/fingerprints.js';
import { trust, type TrustRequest } from '../../../src/commands/trust/trust.js';
import { fingerprintOf, newKeyPair } from '../../harness/fleet/files.js';
import { failureOf } from '../../harness/support/failures.js';
import { HOST_KEY, SAVED_AS, useSandbox } from '../ssh/fixtures.js';

describe('trusting host keys', () => {
  const box = useSandbox();
  const text = (result: TrustResult) => render(result, 'text', { color: false, columns: null });
  const statuses = ({ keys }: TrustResult) => keys.map(({ status }) => status);
  const recorded = () => readFileSync(box.path('hosts'), 'utf8');
  beforeEach(() => box.write('hosts', ''));

  async function newHost(hostKeys = [HOST_KEY]) {
    const server = await box.server({ hostKeys });
    return { ...server, target: { ...server.target, knownHosts: [box.path('hosts')] } };
  }

  function run(targets: SshTarget[], more: Partial<TrustRequest> = {}) {
    return trust({
      hosts: targets.map((target, index) => ({ name: `win-${index + 1}`, target })),
      reader: box.dialer(),
      confirm: async () => true,
      ...{ parallel: 4, clock: systemClock, report() {} },
      ...more,
    });
  }

  it('asks about each jump host before it logs in there, and logs in to no node', async () => {
    const [outer, inner] = [await newHost(), await newHost()];
    const nodes = [await newHost(), await newHost()];
    const jump = { ...inner.target, jump: outer.target };
    const targets = nodes.map(({ target }) => ({ ...target, jump }));
    const asked: unknown[] = [];
    const result = await run(targets, {
      async confirm(question, preview) {
        expect(text(preview)).to.include(fingerprintOf(HOST_KEY.public));
        asked.push([question, ...[outer, inner].map(({ seen }) => seen.logins.length > 0)]);
        return true;
      },
    });
    expect(asked).to.eql([
      ['Record 1 host key?', false, false],
      ['Record 1 host key?', true, false],
      ['Record 2 host keys?', true, true],
    ]);
    expect(statuses(result)).to.eql(Array(4).fill('recorded'));
    expect(nodes.flatMap(({ seen }) => seen.logins)).to.eql([]);
    await box.logIn(targets[1]);
  });

  it('goes no further than a jump host that is declined, even under accept-new', async () => {
    const [gate, node] = [await newHost(), await newHost()];
    const jump = { ...gate.target, hostKeyChecking: 'accept-new' as const };
    const result = await run([{ ...node.target, jump }], { confirm: async () => false });
    expect([result.result, ...statuses(result)]).to.eql(['deferred', 'unknown', 'not-read']);
    expect([gate.seen.logins, node.seen.connections, recorded()]).to.eql([[], 0, '']);
  });

  it('records one key under a HostKeyAlias that two hosts share', async () => {
    const hosts = [await newHost(), await newHost(), await newHost([newKeyPair()])];
    const result = await run(hosts.map(({ target }) => ({ ...target, hostKeyAlias: 'Pool' })));
    expect(recorded()).to.equal(`pool ${HOST_KEY.public.trim()}\n`);
    expect(result.keys[2].error?.code).to.equal('ssh-host-key-changed');
  });

  it('finds the listed key when the host prefers another type', async () => {
    const rsa = ssh2.utils.generateKeyPairSync('rsa', { bits: 2048 });
    const [listed, unlisted] = [await newHost([HOST_KEY, rsa]), await newHost()];
    const fingerprints = new Set([fingerprintOf(rsa.public)]);
    const result = await run([listed.target, unlisted.target], { fingerprints });
    expect([result.result, ...statuses(result)]).to.eql(['failed', 'recorded', 'failed']);
    expect(text(result)).to.include(
      `no key of this host. The host presents ${fingerprintOf(HOST_KEY.public)}`,
    );
    expect(recorded()).to.equal(`${listed.name} ${rsa.public.trim()}\n`);
    await box.logIn(listed.target);
  });

  it('records the key of a host under an authority', async () => {
    box.write('hosts', `@cert-authority * ${newKeyPair().public}\n`);
    const { target } = await newHost();
    await run([target]);
    await box.logIn(target);
  });

  it('names each host whose key it cannot record, and records the others', async () => {
    const { target } = await newHost();
    const silent = await box.listen((socket) => socket.resume());
    const result = await run([
      { ...target, hostKeyAlias: '*' },
      { ...target, knownHosts: ['/dev/null'] },
      { ...target, knownHosts: [`${box.path('hosts')}/below`] },
      { ...target, revokedHostKeys: box.write('revoked', HOST_KEY.public) },
      { ...target, port: silent.port, connectTimeoutMs: 50 },
      target,
    ]);
    expect(text(result)).to.match(
      /pattern[^]*no known_hosts[^]*Cannot rec[^]*revoked[^]*no answer/,
    );
    expect(statuses(result)).to.eql([...Array(5).fill('failed'), 'recorded']);
    expect(recorded().trim().split('\n')).to.have.length(1);
  });
});

describe('a list of fingerprints', () => {
  const box = useSandbox();
  const [a, b] = ['a', 'b'].map((it) => createHash('sha256').update(it).digest('base64'));
  const [A, B] = [a, b].map((digest) => `SHA256:${digest.slice(0, -1)}`);
  const read = async (content: string | Buffer) => [
    ...(await readFingerprints(box.write('list', content))),
  ];
  const KEYGEN = `256 ${A} nt authority\\system@WIN-1 (ED25519)\n3072 ${B} [10.0.0.2]:22 (RSA)\n`;

  const forms = {
    'the output of ssh-keygen -l': KEYGEN,
    'bare digests, padded or not': `${a}\n${b.slice(0, -1)}`,
    'a table': `Keys of prod\n\n"Host";"Key"\n"win-1";"${A}"\nwin-2,${B.replace('SHA', 'sha')}`,
    'pictures from -lv': `256 ${A} x (RSA)\n+---[RSA 256]---+\n| .o+ |\n+----[SHA256]---+\n${B}`,
    ...Object.fromEntries(Object.entries(SAVED_AS).map(([form, save]) => [form, save(KEYGEN)])),
  };
  for (const [form, content] of Object.entries(forms)) {
    it(`is read from ${form}`, async () => expect(await read(content)).to.eql([A, B]));
  }

  it('leaves out what is commented out', async () => {
    expect(await read(`#${B}\n${A} # was ${B}`)).to.eql([A]);
  });

  const mistakes = {
    'one that is cut short': [`${A}\n${B.slice(0, 30)}...`, 'list:2: '],
    'only MD5': [`256 MD5:${'ab:'.repeat(15)}ab win-1 (ED25519)`, 'holds no SHA256'],
    nothing: ['\n', 'holds no SHA256'],
  };
  for (const [what, [content, message]] of Object.entries(mistakes)) {
    it(`is refused with ${what}`, async () => {
      const error = await failureOf(read(content));
      expect(error.code).to.equal('fingerprints-invalid');
      expect(error.message).to.include(message);
    });
  }
});
