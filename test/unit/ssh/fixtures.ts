import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo, type Server, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import ssh2, { type AuthContext, type ServerChannel } from 'ssh2';
import { createDialer } from '../../../src/ssh/dialer.js';
import type { SshTarget } from '../../../src/ssh/types.js';
import { newKeyPair, type KeyPair } from '../../harness/fleet/files.js';
import { presentsKey } from '../../harness/sim/ssh-server.js';

export const HOST_KEY = newKeyPair();
export const CLIENT_KEY = newKeyPair();

export const SAVED_AS: Record<string, (text: string) => Buffer> = {
  'UTF-8 with a BOM and CRLF': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`),
  'UTF-16 with CRLF': (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
  'padded lines': (text) => Buffer.from(`\n${text.replace(/^.+$/gm, '  $& ')}\n`),
};

export const never = () => new AbortController().signal;

export function hashed(name: string): string {
  const salt = randomBytes(20);
  return `|1|${salt.toString('base64')}|${createHmac('sha1', salt).update(name).digest('base64')}`;
}

export interface ServerOptions {
  hostKeys?: KeyPair[];
  algorithms?: ssh2.Algorithms;
  authenticate?: (request: AuthContext, socket: Socket) => void;
  exec?: (channel: ServerChannel, socket: Socket) => void;
}

/** For each test: a folder that is also the home folder, and servers and dialers that it ends. */
export function useSandbox() {
  const cleanUps: (() => unknown)[] = [];
  let home = '';

  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), 'wproxy-ssh-'));
    const original = process.env;
    const { HOME, USERPROFILE } = original;
    Object.assign(original, { HOME: home, USERPROFILE: home });
    cleanUps.push(() => {
      for (const [name, value] of Object.entries({ HOME, USERPROFILE })) {
        if (value === undefined) delete original[name];
        else original[name] = value;
      }
      rmSync(home, { recursive: true, force: true });
    });
  });

  afterEach(async () => {
    for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
  });

  const path = (name: string) => join(home, name);

  function write(name: string, content: string | Buffer): string {
    mkdirSync(dirname(path(name)), { recursive: true });
    writeFileSync(path(name), content, { mode: 0o600 });
    return path(name);
  }

  function track(server: Server): Set<Socket> {
    const sockets = new Set<Socket>();
    server.on('connection', (socket) => {
      sockets.add(socket);
      socket.on('error', () => undefined).on('close', () => sockets.delete(socket));
    });
    cleanUps.push(() => {
      sockets.forEach((socket) => socket.destroy());
      return new Promise((resolve) => server.close(resolve));
    });
    return sockets;
  }

  async function listen(onConnection: (socket: Socket) => void) {
    const server = createServer({ noDelay: true }, onConnection);
    const sockets = track(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return { port: (server.address() as AddressInfo).port, sockets };
  }

  /** An SSH server that records what it is sent, and the target that reaches it. */
  async function server(options: ServerOptions = {}) {
    const { hostKeys = [HOST_KEY], authenticate = acceptClientKey, algorithms } = options;
    const seen = { connections: 0, logins: [] as string[] };
    const { port, sockets } = await listen((socket) => {
      seen.connections++;
      socket.setMaxListeners(0);
      // Like sshd, it does not give up on a silent client.
      const config = {
        hostKeys: hostKeys.map((key) => key.private),
        algorithms,
        keepaliveInterval: 3_600_000,
      };
      new ssh2.Server(config, (client) => {
        client.on('error', () => undefined);
        client.on('authentication', (request) => {
          seen.logins.push(request.method);
          authenticate(request, socket);
        });
        client.on('session', (accept) =>
          accept().on('exec', (start) => (options.exec ?? echo)(start(), socket)),
        );
        client.on('tcpip', (accept, reject, { destPort }) => {
          const onward = connect(destPort, '127.0.0.1', () => onward.pipe(accept()).pipe(onward));
          onward.on('error', () => reject());
          socket.on('close', () => onward.destroy());
        });
      }).injectSocket(socket);
    });
    const name = `[127.0.0.1]:${port}`;
    return { seen, sockets, name, target: targetAt(port, `${name} ${hostKeys[0].public}\n`) };
  }

  function targetAt(port: number, knownHosts = ''): SshTarget {
    return {
      address: '127.0.0.1',
      port,
      user: 'CORP\\admin',
      privateKeys: [write('id', CLIENT_KEY.private)],
      knownHosts: [write(`known_hosts.${port}`, knownHosts)],
      hostKeyChecking: 'strict',
      connectTimeoutMs: 30_000,
    };
  }

  function dialer(env: NodeJS.ProcessEnv = {}) {
    const made = createDialer({ env });
    cleanUps.push(() => made.close());
    return made;
  }

  /** Logs in and proves the session by running a command. */
  async function logIn(target: SshTarget, using = dialer()): Promise<void> {
    const session = await using.connect(target, never());
    try {
      expect((await session.exec('echo', 'hello', never())).stdout).to.equal('hello');
    } finally {
      session.close();
    }
  }

  return { path, write, track, listen, server, targetAt, dialer, logIn };
}

function acceptClientKey(request: AuthContext): void {
  if (presentsKey(request, CLIENT_KEY.public)) request.accept();
  else request.reject(['publickey']);
}

function echo(channel: ServerChannel): void {
  channel.pipe(channel, { end: false });
  channel.on('end', () =>
    channel.write('', () => {
      channel.exit(0);
      channel.end();
    }),
  );
}
