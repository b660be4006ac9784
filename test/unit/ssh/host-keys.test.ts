import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import ssh2 from 'ssh2';
import { readText } from '../../../src/support/files.js';
import { newKeyPair } from '../../harness/fleet/files.js';
import { failureOf } from '../../harness/support/failures.js';
import { hashed, HOST_KEY, SAVED_AS, useSandbox } from './fixtures.js';

describe('SSH host keys', () => {
  const box = useSandbox();
  const right = HOST_KEY.public;
  const wrong = newKeyPair().public;

  const refusals: [string, (name: string) => string, string, string][] = [
    ['an unknown key', () => '', 'unknown', 'wproxy trust'],
    ['a key listed for another port', () => `[127.0.0.1]:1 ${right}`, 'unknown', 'accept-new'],
    ['a negated name', (name) => `*,!${name} ${right}`, 'unknown', 'wproxy trust'],
    ['a line commented out', (name) => `#,${name} ${right}`, 'unknown', 'wproxy trust'],
    ['half a line', (name) => `${name} ${right.slice(0, 60)}`, 'unknown', 'wproxy trust'],
    ['an authority', () => `@cert-authority * ${right}`, 'unknown', 'wproxy trust'],
    ['a changed key', (name) => `\n${name} ${wrong}`, 'changed', 'hosts:2'],
    ['a changed, hashed key', (name) => `${hashed(name)} ${wrong}`, 'changed', 'ssh-keygen -R'],
    ['a revoked key', (name) => `${name} ${right}\n@revoked * ${right}`, 'revoked', 'hosts:2'],
  ];
  for (const [what, listing, code, text] of refusals) {
    it(`refuses ${what} before any login is sent`, async () => {
      const { target, name, seen } = await box.server();
      const knownHosts = [box.write('hosts', listing(name))];
      const error = await failureOf(box.logIn({ ...target, knownHosts }));
      expect(error.code).to.equal(`ssh-host-key-${code}`);
      expect(error.message + error.hint).to.include(text);
      expect(seen).to.deep.equal({ connections: 1, logins: [] });
    });

    if (code === 'unknown' && what !== 'an authority') continue;
    it(`refuses ${what} under accept-new too`, async () => {
      const { target, name, seen } = await box.server();
      const before = listing(name);
      const knownHosts = [box.write('hosts', before)];
      const error = await failureOf(
        box.logIn({ ...target, knownHosts, hostKeyChecking: 'accept-new' }),
      );
      expect(error.code).to.equal(`ssh-host-key-${code}`);
      expect(seen.logins).to.deep.equal([]);
      expect(readFileSync(knownHosts[0], 'utf8')).to.equal(before);
    });
  }

  const trusted: Record<string, (name: string) => string> = {
    'a hashed name': (name) => `${hashed(name)} ${right}`,
    'a wildcard': () => `other.example,[127.0.0.?]:* ${right}`,
    'a second key': (name) => `${name} ${wrong}\nnonsense\n${name}\t${right} a comment`,
    'an entry without the port': () => `127.0.0.1 ${right}`,
  };
  for (const [what, listing] of Object.entries(trusted)) {
    it(`trusts ${what}`, async () => {
      const { target, name } = await box.server();
      const knownHosts = [box.path('absent'), box.write('hosts', listing(name))];
      await box.logIn({ ...target, knownHosts });
    });
  }

  it('trusts the global known_hosts, and never adds to it', async () => {
    const [listed, added] = [await box.server(), await box.server()];
    const text = `${listed.name} ${right}\n@cert-authority * ${wrong}\n`;
    const files = {
      knownHosts: [box.path('own')],
      globalKnownHosts: [box.path(''), box.write('global', text)],
    };
    await box.logIn({ ...listed.target, ...files });
    await box.logIn({ ...added.target, ...files, hostKeyChecking: 'accept-new' });
    expect(readFileSync(box.path('global'), 'utf8')).to.equal(text);
    expect(readFileSync(box.path('own'), 'utf8')).to.include(added.name);
  });

  it('refuses a key in RevokedHostKeys, and every key if that file is unusable', async () => {
    const { target, seen } = await box.server();
    const failureWith = (revokedHostKeys: string) =>
      failureOf(box.logIn({ ...target, revokedHostKeys }));
    const revoked = await failureWith(box.write('revoked', `# stolen\n${right.trim()} win-1`));
    expect(revoked.code).to.equal('ssh-host-key-revoked');
    expect(revoked.message).to.include('revoked:2');
    expect((await failureWith(box.path('absent'))).code).to.equal('file-missing');
    const cut = await failureWith(box.write('cut', right.slice(0, 60)));
    expect(cut.message).to.include('cut:1: this is not a public key');
    expect(seen.logins).to.eql([]);
    await box.logIn({ ...target, revokedHostKeys: box.write('others', wrong) });
  });

  it('looks a host up by its HostKeyAlias', async () => {
    const { target } = await box.server();
    const knownHosts = [box.write('hosts', `win-1 ${right}`)];
    await box.logIn({ ...target, knownHosts, hostKeyAlias: 'WIN-1' });
  });

  it('asks for the type of key that it knows, whether or not the name is hashed', async () => {
    const rsa = ssh2.utils.generateKeyPairSync('rsa', { bits: 2048 });
    const { target, name, seen } = await box.server({ hostKeys: [HOST_KEY, rsa] });
    for (const listed of [name, hashed(name)]) {
      const text = `${hashed('other.example')} ${wrong}\n${listed} ${rsa.public}`;
      await box.logIn({ ...target, knownHosts: [box.write('hosts', text)] });
    }
    expect(seen.connections).to.equal(2);
  });

  it('records a new key once, however many connect at the same time', async () => {
    const { target, name } = await box.server();
    const knownHosts = [box.path('new/hosts')];
    const dialer = box.dialer();
    const logIn = () => box.logIn({ ...target, knownHosts, hostKeyChecking: 'accept-new' }, dialer);
    await Promise.all([logIn(), logIn(), logIn()]);
    expect(readFileSync(knownHosts[0], 'utf8')).to.equal(`${name} ${right.trim()}\n`);
  });

  it('does not log in when a new key cannot be recorded', async () => {
    const { target, seen } = await box.server();
    const knownHosts = [`${box.write('file', '')}/hosts`];
    const error = await failureOf(
      box.logIn({ ...target, knownHosts, hostKeyChecking: 'accept-new' }),
    );
    expect(error.message).to.include('Cannot record');
    expect(seen.logins).to.deep.equal([]);
  });

  for (const [format, save] of Object.entries(SAVED_AS)) {
    it(`reads and extends a file saved as ${format}, with no last newline`, async () => {
      const [first, second] = [await box.server(), await box.server()];
      const knownHosts = [box.write('hosts', save(`${first.name} ${right}`))];
      await box.logIn({ ...second.target, knownHosts, hostKeyChecking: 'accept-new' });
      await box.logIn({ ...first.target, knownHosts });
      await box.logIn({ ...second.target, knownHosts });
      expect((await readText(knownHosts[0], 'it')).trim().split(/\n+/)).to.have.length(2);
    });
  }
});
