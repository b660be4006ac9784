import { generateKeyPairSync } from 'node:crypto';
import { expect } from 'chai';
import { wproxy } from '../harness/support/cli.js';
import { useSandbox } from '../unit/ssh/fixtures.js';

/** Fails these calls with the words that Node.js uses after `setFips(true)`. */
const UNSUPPORTED = `const crypto = require('node:crypto');
  const unsupported = () => { throw new Error('error:0308010C:digital envelope routines::unsupported'); };`;
const WITHOUT = {
  scrypt: `${UNSUPPORTED} crypto.scryptSync = crypto.scrypt = unsupported;`,
  ed25519: `${UNSUPPORTED} const { sign } = crypto;
    crypto.sign = (hash, ...rest) => (hash ? sign(hash, ...rest) : unsupported());`,
};
const ED25519 = 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA';

describe('a Node.js in FIPS mode', () => {
  const box = useSandbox();

  async function diff(lacking: keyof typeof WITHOUT, change?: (server: { name: string }) => void) {
    const server = await box.server({ exec: (channel) => channel.resume().close() });
    const { port, privateKeys, knownHosts } = server.target;
    const ssh = { privateKey: privateKeys[0], knownHosts: knownHosts[0] };
    const inventory = {
      cluster: 'none',
      proxy: { source: 'none' },
      ssh,
      hosts: [`127.0.0.1:${port}`],
    };
    change?.(server);
    const args = ['diff', '-i', box.write('inventory.yaml', JSON.stringify(inventory))];
    const NODE_OPTIONS = `--require ${box.write('fips.cjs', WITHOUT[lacking])}`;
    const { stdout, stderr } = await wproxy({ dir: box.path('') }, args, {
      NODE_OPTIONS,
      PATH: '',
    });
    const said = (stdout + stderr).replace(/\s+/g, ' ');
    expect(said).not.to.include('a bug in wproxy');
    return { said, logins: server.seen.logins };
  }

  it('logs in with ECDSA keys', async () => {
    expect((await diff('ed25519')).said).to.include('did not answer the observe call');
  });

  it('is named for an Ed25519 key file', async () => {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    expect((await diff('ed25519', () => box.write('id', pem))).said).to.include('FIPS mode');
  });

  it('does not take a host whose Ed25519 key is on record for an impostor', async () => {
    const { said, logins } = await diff('ed25519', ({ name }) =>
      box.write(`known_hosts.${name.split(':')[1]}`, `${name} ${ED25519}`),
    );
    expect(said).to.include('FIPS mode').and.not.include('intercepting');
    expect(logins).to.eql([]);
  });

  it('is named if scrypt is missing', async () => {
    expect((await diff('scrypt')).said).to.include('FIPS mode');
  });
});
