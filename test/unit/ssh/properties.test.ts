import { expect } from 'chai';
import fc from 'fast-check';
import { parseJumpHosts } from '../../../src/ssh/destination.js';
import { loadKeyFile } from '../../../src/ssh/key-file.js';
import { KnownHosts } from '../../../src/ssh/known-hosts.js';
import { resolveTargets } from '../../../src/ssh/targets.js';
import { formatEndpoint } from '../../../src/support/endpoint.js';
import { WproxyError } from '../../../src/support/errors.js';
import { matchesGlob } from '../../../src/support/glob.js';
import { CLIENT_KEY, hashed, HOST_KEY, useSandbox } from './fixtures.js';

describe('SSH parsers, on generated input', () => {
  const box = useSandbox();
  const runs = { seed: 22, numRuns: 300 };
  const key = HOST_KEY.public.split(' ')[1];
  const madeOf = (...pieces: string[]) => fc.string({ unit: fc.constantFrom(...pieces) });
  const soupOf = (...pieces: string[]) =>
    fc.array(fc.oneof({ weight: 6, arbitrary: fc.constantFrom(...pieces) }, fc.string()), {
      maxLength: 30,
      size: 'max',
    });

  it('matches wildcards as a regular expression does', () => {
    const agrees = (pattern: string, text: string) => {
      const expression = `^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`;
      expect(matchesGlob(pattern, text)).to.equal(new RegExp(expression).test(text));
    };
    fc.assert(fc.property(madeOf(...'ab*?'), madeOf(...'ab'), agrees), runs);
    expect(matchesGlob(`${'*a'.repeat(100)}b`, 'a'.repeat(1000))).to.equal(false);
  });

  it('finds a hashed name, and no other', () => {
    const name = fc.string({ unit: 'grapheme', maxLength: 100, size: 'max' });
    const isFound = (listed: string) => {
      const files = [new KnownHosts('hosts', `${hashed(listed)} ${HOST_KEY.public}`)];
      expect(KnownHosts.judge(files, listed, key).kind).to.equal('trusted');
      expect(KnownHosts.judge(files, `${listed}x`, key).kind).to.equal('unknown');
    };
    fc.assert(fc.property(name, isFound), runs);
  });

  it('trusts no unlisted key and loses no good line, whatever else known_hosts holds', () => {
    const noise = soupOf('\n', ' ', '*', '!', ',', '|1|', '@revoked', 'win-1', ' ssh-rsa AAAA');
    const holds = (pieces: string[]) => {
      const verdict = (text: string) => KnownHosts.judge([new KnownHosts('', text)], 'win-1', key);
      expect(verdict(pieces.join('')).kind).not.to.equal('trusted');
      expect(verdict(`${pieces.join('')}\nwin-1 ${HOST_KEY.public}`).kind).to.equal('trusted');
    };
    fc.assert(fc.property(noise, holds), runs);
  });

  it('reads back any list of jump hosts', () => {
    const hop = fc.record({
      user: fc.constantFrom('a', 'CORP\\a', 'a@corp.example'),
      address: fc.oneof(fc.ipV4(), fc.ipV6(), fc.constant('jump.example')),
      port: fc.integer({ min: 1, max: 65535 }),
    });
    fc.assert(
      fc.property(fc.array(hop, { minLength: 1 }), (hops) => {
        const text = hops.map((each) => `${each.user}@${formatEndpoint(each)}`).join(', ');
        expect(parseJumpHosts(text)).to.deep.equal(hops.map((each) => ({ ...each })));
      }),
      runs,
    );
  });

  it('resolves or refuses any configuration', async () => {
    const keywords = ['Host', 'Match', 'HostName', 'User', 'Port', 'ProxyJump', 'IdentityFile'];
    const lines = keywords.map((keyword) => `\n${keyword} `);
    const soup = soupOf(...lines, 'win-1', 'host ', '22', '%h', '${', ...'*!"\\#=, ');
    const holds = async (pieces: string[]) => {
      const config = box.write('config', pieces.join(''));
      await resolveTargets([{ address: 'win-1', config, connectTimeoutMs: 1 }]).then(
        ({ targets }) => expect(targets[0].port).to.be.within(1, 65535),
        (error) => expect(error).to.be.instanceOf(WproxyError),
      );
    };
    await fc.assert(fc.asyncProperty(soup, holds), runs);
  });

  it('loads or explains any damaged key', async () => {
    const text = CLIENT_KEY.private;
    const holds = async (at: number, cut: number, inserted: string) => {
      const path = box.write('key', text.slice(0, at) + inserted + text.slice(at + cut));
      const loaded = await loadKeyFile(path);
      if (loaded.key) expect(loaded.key.isPrivateKey()).to.equal(true);
      else expect(loaded.problem?.code).to.equal('ssh-key-unusable');
    };
    await fc.assert(fc.asyncProperty(fc.nat(text.length), fc.nat(8), fc.string(), holds), runs);
  });
});
