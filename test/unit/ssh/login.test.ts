import { createPublicKey, generateKeyPairSync, randomUUID, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect } from 'chai';
import sinon from 'sinon';
import ssh2, { type AuthContext, type ParsedKey } from 'ssh2';
import { loadKeyFile } from '../../../src/ssh/key-file.js';
import { resolveTargets } from '../../../src/ssh/targets.js';
import { Secret } from '../../../src/support/secret.js';
import { newKeyPair, type KeyPair } from '../../harness/fleet/files.js';
import { presentsKey } from '../../harness/sim/ssh-server.js';
import { failureOf } from '../../harness/support/failures.js';
import { CLIENT_KEY, SAVED_AS, useSandbox } from './fixtures.js';

describe('SSH logins', () => {
  const box = useSandbox();
  const secret = 'pl4nted-s3cret';
  const locked = ssh2.utils.generateKeyPairSync('ecdsa', {
    bits: 256,
    passphrase: secret,
    cipher: 'aes256-ctr',
    rounds: 1,
  });
  const taking = (key: KeyPair) => (request: AuthContext) =>
    presentsKey(request, key.public) ? request.accept() : request.reject(['publickey']);

  afterEach(() => sinon.restore());

  async function agentHolding(...pairs: KeyPair[]) {
    const keys = pairs.map((pair) => ssh2.utils.parseKey(pair.private, secret) as ParsedKey);
    const server = createServer((socket) => {
      const agent = new ssh2.AgentProtocol(false);
      agent.on('identities', (request) => agent.getIdentitiesReply(request, keys));
      agent.on('sign', (request, wanted: ParsedKey, data) => {
        const key = keys.find((held) => held.getPublicSSH().equals(wanted.getPublicSSH()));
        agent.signReply(request, (key as ParsedKey).sign(data));
      });
      socket.pipe(agent).pipe(socket);
    });
    box.track(server);
    const path = process.platform === 'win32' ? `\\\\.\\pipe\\${randomUUID()}` : box.path('agent');
    await once(server.listen(path), 'listening');
    return box.dialer({ SSH_AUTH_SOCK: path });
  }

  for (const [format, save] of Object.entries(SAVED_AS)) {
    it(`uses a key saved as ${format}`, async () => {
      const { target } = await box.server();
      await box.logIn({ ...target, privateKeys: [box.write('key', save(CLIENT_KEY.private))] });
    });
  }

  it('goes past keys that are missing, locked or not accepted', async () => {
    const { target } = await box.server();
    const others = [box.write('a', locked.private), box.write('b', newKeyPair().private)];
    await box.logIn({ ...target, privateKeys: [box.path('no'), ...others, ...target.privateKeys] });
  });

  it('decrypts a key once for all hosts', async () => {
    const { target } = await box.server({ authenticate: taking(locked) });
    const parse = sinon.spy(ssh2.utils, 'parseKey');
    const privateKeys = [box.write('key', locked.private)];
    const dialer = box.dialer();
    const logIn = () =>
      box.logIn({ ...target, privateKeys, passphrase: new Secret(secret) }, dialer);
    await Promise.all([logIn(), logIn(), logIn()]);
    expect(parse.args.filter(([, passphrase]) => passphrase === secret)).to.have.length(1);
  });

  const pkcs8 = ({ privateKey }: { privateKey: KeyObject }, passphrase?: string) =>
    privateKey.export({
      type: 'pkcs8',
      format: 'pem',
      ...(passphrase && { cipher: 'aes-256-cbc', passphrase }),
    });
  const pairs = {
    Ed25519: generateKeyPairSync('ed25519'),
    ECDSA: generateKeyPairSync('ec', { namedCurve: 'P-384' }),
    RSA: generateKeyPairSync('rsa', { modulusLength: 2048 }),
  };
  for (const [type, pair] of Object.entries(pairs)) {
    it(`reads ${type} in PKCS #8, encrypted or not`, async () => {
      for (const typed of [undefined, secret]) {
        const path = box.write('key', pkcs8(pair, typed));
        const { key } = await loadKeyFile(path, new Secret(secret));
        expect(createPublicKey(key!.getPrivatePEM()).equals(pair.publicKey)).to.equal(true);
      }
    });
  }

  const unusable: [string, string | Buffer, string?][] = [
    ['no passphrase is set', pkcs8(pairs.ECDSA, secret)],
    ['the passphrase is wrong', pkcs8(pairs.ECDSA, secret), `${secret}!`],
    ['PPK 3', 'PuTTY-User-Key-File-3: ssh-ed25519\nEncryption: none\n'],
    ['a public key', CLIENT_KEY.public],
    ['damaged', CLIENT_KEY.private.slice(0, 200)],
    ['not a private key', 'some text'],
    ['is empty', ''],
    ['no passphrase', locked.private],
    ['passphrase is wrong', locked.private, `${secret}!`],
  ];
  for (const [cause, content, typed] of unusable) {
    it(`says "${cause}" of such a key, without dialling`, async () => {
      const { target, seen } = await box.server();
      const privateKeys = [box.write('key', content)];
      const passphrase = typed === undefined ? undefined : new Secret(typed);
      const error = await failureOf(box.logIn({ ...target, privateKeys, passphrase }));
      expect(error.code).to.equal('ssh-key-unusable');
      expect(error.message).to.include(cause).and.include(privateKeys[0]).and.not.include(secret);
      expect(seen.connections).to.equal(0);
    });
  }

  const hardware = Buffer.from('\0\0\0\x1ask-ssh-ed25519@openssh.com').toString('base64');
  const forOpenSsh = {
    'a hardware key': { '.ssh/id_ed25519_sk': `sk-ssh-ed25519@openssh.com ${hardware}` },
    'a certificate': { '.ssh/id_ecdsa': newKeyPair().private, '.ssh/id_ecdsa-cert.pub': '' },
    'a smart card': { '.ssh/config': 'PKCS11Provider /usr/lib/card.so' },
    Kerberos: { '.ssh/config': 'GSSAPIAuthentication yes' },
  };
  for (const [what, files] of Object.entries(forOpenSsh)) {
    it(`asks for OpenSSH's ssh for ${what}`, async () => {
      const { address, port, knownHosts } = (await box.server()).target;
      for (const [name, text] of Object.entries(files)) box.write(name, text);
      const request = { address, port, knownHosts: knownHosts[0], connectTimeoutMs: 30_000 };
      const [target] = (await resolveTargets([request])).targets;
      const error = await failureOf(box.logIn(target, box.dialer({ PATH: box.path('empty') })));
      expect(error.code).to.equal('ssh-client-failed');
    });
  }

  it('sends a wrong password once, and never shows it', async () => {
    const { target, seen } = await box.server({
      authenticate: (request) =>
        request.method === 'password' && request.password === secret
          ? request.accept()
          : request.reject(['password', 'keyboard-interactive']),
    });
    const withPassword = (typed: string) =>
      box.logIn({ ...target, privateKeys: [], password: new Secret(typed) });
    const error = await failureOf(withPassword(`${secret}!`));
    expect(error.code).to.equal('ssh-auth-failed');
    expect(error.message + error.hint)
      .to.include('CORP\\admin')
      .and.not.include(secret);
    expect(seen.logins).to.deep.equal(['none', 'password']);
    await withPassword(secret);
  });

  it('answers a keyboard-interactive prompt with the password', async () => {
    const { target } = await box.server({
      authenticate: (request) => {
        if (request.method !== 'keyboard-interactive') {
          return request.reject(['keyboard-interactive']);
        }
        request.prompt([{ prompt: 'Password:', echo: false }], ([answer]) =>
          answer === secret ? request.accept() : request.reject(),
        );
      },
    });
    await box.logIn({ ...target, password: new Secret(secret) });
  });

  it('reports an expired password at once', async () => {
    const { target } = await box.server({
      authenticate: (request) =>
        request.method === 'password'
          ? request.requestChange('Expired', () => undefined)
          : request.reject(['password']),
    });
    const error = await failureOf(box.logIn({ ...target, password: new Secret(secret) }));
    expect(error.message).to.include('the password has expired');
  });

  describe('through an agent', () => {
    // RSA, because its signatures need no conversion between the agent's format and the wire's.
    const held = ssh2.utils.generateKeyPairSync('rsa', {
      bits: 2048,
      passphrase: secret,
      cipher: 'aes256-ctr',
      rounds: 1,
    });
    const takingHeld = (request: AuthContext) =>
      request.method === 'publickey' && request.key.algo === 'ssh-rsa'
        ? request.accept()
        : request.reject(['publickey']);

    it('tries its keys in turn', async () => {
      const { target } = await box.server({ authenticate: takingHeld });
      await box.logIn({ ...target, privateKeys: [] }, await agentHolding(newKeyPair(), held));
    });

    it('offers first the key that a locked file names', async () => {
      const { target, seen } = await box.server({ authenticate: takingHeld });
      const privateKeys = [box.write('key', held.private)];
      await box.logIn({ ...target, privateKeys }, await agentHolding(newKeyPair(), held));
      expect(seen.logins).to.deep.equal(['none', 'publickey', 'publickey']);
    });

    it('offers a key once that is also on disk', async () => {
      const { target, seen } = await box.server({ authenticate: takingHeld });
      await box.logIn(target, await agentHolding(CLIENT_KEY, held));
      expect(seen.logins).to.deep.equal(['publickey', 'publickey', 'publickey']);
    });

    for (const place of ['a file', 'the agent']) {
      for (const steps of [
        'publickey,password',
        'password,publickey',
        'publickey,keyboard-interactive',
        'keyboard-interactive,publickey',
      ]) {
        it(`logs in by ${steps}, with the key in ${place}`, async () => {
          const left = steps.split(',');
          const authenticate = (request: AuthContext) => {
            const done = (isRight: boolean) => {
              if (isRight) left.shift();
              if (left.length === 0) request.accept();
              else request.reject([left[0] as 'password'], isRight);
            };
            if (request.method !== left[0]) done(false);
            else if (request.method === 'password') done(request.password === secret);
            else if (request.method === 'keyboard-interactive') {
              request.prompt([{ prompt: 'Password:', echo: false }], ([it]) => done(it === secret));
            } else if (request.method === 'publickey' && request.signature) done(true);
            else request.accept();
          };
          const { target } = await box.server({ authenticate });
          const privateKeys = place === 'a file' ? target.privateKeys : [];
          const dialer = place === 'a file' ? box.dialer() : await agentHolding(held);
          await box.logIn({ ...target, privateKeys, password: new Secret(secret) }, dialer);
          expect(left).to.eql([]);
        });
      }
    }

    it('offers no other key under IdentitiesOnly', async () => {
      const { target } = await box.server({ authenticate: takingHeld });
      const dialer = await agentHolding(held);
      const error = await failureOf(box.logIn({ ...target, identitiesOnly: true }, dialer));
      expect(error.message).to.include('0 agent key(s)');
    });

    it('says when it did not answer', async () => {
      const { target } = await box.server();
      const dialer = box.dialer({ SSH_AUTH_SOCK: box.path('no-agent') });
      const error = await failureOf(box.logIn({ ...target, privateKeys: [] }, dialer));
      expect(error.code).to.equal('ssh-auth-failed');
      expect(error.message).to.include('the agent, which did not answer');
    });
  });
});
